/* Samples of the shipped kernels' gpu variants under Oclgrind, which checks every access against
 * its buffer and looks for races. The backend runs in this process, on buffers of the exact size.
 */
#include "autotune/data/problem.h"
#include "autotune/space/space.h"
#include "backends/build.h"
#include "dsl/kernel_file.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

#define OCLGRIND "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

enum { ATTEMPTS = 40 };

static const Backend *backend;
static Device device;
static Cache cache;

static void start_oclgrind(void)
{
    if (access(OCLGRIND, R_OK))
        skip();
    setenv("OCL_ICD_VENDORS", OCLGRIND, 1);
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_MAX_ERRORS", "1000000", 1);
    setenv("OCLGRIND_LOG", scratch_path("log"), 1);
    Arena arena = {0};
    DeviceList devices = {0};
    Diagnostic diagnostic = {0};
    backend = backend_named("opencl");
    if (!backend->describe(&arena, &devices, &diagnostic) || !cache_open(&cache, &diagnostic))
        fail_msg("%s", diagnostic.text);
    device = devices.items[0];
    assert_contains(device.model, "Oclgrind");
    arena_release(&arena);
}

/* Returns Oclgrind's log, which it starts anew with each context. */
static const char *simulate(const Code *code, const Problem *problem)
{
    Diagnostic diagnostic = {0};
    Context *context = backend->open(&device, PURPOSE_RUN, &diagnostic);
    CachePath path = cache_path(&cache, &code->key);
    Module *module = context && build_here(backend, context, &cache, code, &diagnostic)
                         ? backend->load(context, code, path.text)
                         : NULL;
    if (!module)
        fail_msg("%s", diagnostic.text);

    Value arguments[64];
    int count = 0;
    assert_true(problem->slot_count + code->temporaries.count <= COUNT_OF(arguments));
    for (; count < problem->slot_count; count++) {
        const Slot *slot = &problem->slots[count];
        arguments[count] = slot->value;
        if (slot->kind != ARGUMENT_ARRAY)
            continue;
        arguments[count].buffer = backend->allocate(context, slot->bytes);
        assert_true(backend->upload(context, arguments[count].buffer, 0,
                                    problem_initial(problem, slot), slot->bytes));
    }
    for (int i = 0; i < code->temporaries.count; i++)
        arguments[count++].buffer = backend->allocate(context, (size_t)code->temporaries.items[i]);
    if (backend->launch(context, module, arguments) || !backend->wait(context, &(double){0}))
        fail_msg("%s", diagnostic.text);
    while (count--)
        if (count >= problem->slot_count || problem->slots[count].kind == ARGUMENT_ARRAY)
            backend->release(context, arguments[count].buffer);
    backend->unload(context, module);
    backend->close(context);
    return support_read(scratch_path("log"));
}

static void oclgrind_reports_planted_faults(void **state)
{
    (void)state;
    start_oclgrind();
    const char *cases[][2] = {{"t[0] = get_local_id(0);", "data race"},
                              {"t[get_local_id(0) + 1] = 0;", "Invalid write"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Code code = {.entry = "f", .compiler = ""};
        code.source.code =
            arena_format(&arena, "__kernel void f(__global int *t) { %s }", cases[i][0]);
        LIST_PUSH(&arena, code.passes, (Pass){"f", {4, 1, 1}, 0});
        LIST_PUSH(&arena, code.launches, (Launch){.groups = {1, 1, 1}});
        LIST_PUSH(&arena, code.temporaries, 16);
        code_set_key(&code, &device);
        assert_contains(simulate(&code, &(Problem){0}), cases[i][1]);
        arena_release(&arena);
    }
}

/* Returns whether the point gave a variant. */
static bool simulate_point(KernelFile *file, const KernelSpace *space, Point point,
                           const Problem *problem)
{
    Unit unit = {0};
    KnobValue values[POINT_MAX_KNOBS];
    point_values(space->knobs, &point, values);
    Schedule *schedule;
    const Program *program = kernel_file_trace(file, &unit, space, values, &schedule) == TRACE_OK
                                 ? lower(schedule, &(LowerOptions){.sizes = space->sizes})
                                 : NULL;
    const Code *code =
        program ? code_emit(&unit.arena, &device, &unit, program, space->sizes, NULL) : NULL;
    const char *log = code ? simulate(code, problem) : "";
    if (*log) {
        for (int i = 0; i < space->knobs.count; i++)
            print_message("%s: value %d\n", space->knobs.items[i].name, point.choice[i] + 1);
        fail_msg("%s: %.900s", schedule->kernel->name, log);
    }
    unit_release(&unit);
    return code;
}

static void simulate_kernel(KernelFile *file)
{
    const int64_t awkward[] = {37, support_full() ? 19 : 9, support_full() ? 21 : 5};
    Unit unit = {0};
    Diagnostic diagnostic = {0};
    Schedule *reference;
    assert_int_equal(kernel_file_trace_reference(file, &unit, &device.target, &reference),
                     TRACE_OK);
    int count = kernel_size_count(reference->kernel);
    int64_t *sizes = UNIT_NEW(&unit, int64_t, count);
    for (int i = 0; i < count; i++)
        sizes[i] = awkward[i % COUNT_OF(awkward)];
    Problem problem;
    KernelSpace *knobs = kernel_file_space(file, &device.target, sizes, &diagnostic);
    Space *space =
        knobs ? space_create(&unit.arena, knobs->knobs, knobs->constraints, &diagnostic) : NULL;
    if (!space || !problem_open(&problem, &unit, reference->kernel,
                                &(ProblemOptions){.sizes = sizes}, &diagnostic))
        fail_msg("%s", diagnostic.text);

    Random random = {1};
    int wanted = support_full() ? 12 : 1, simulated = 0;
    for (int i = 0; i < ATTEMPTS && simulated < wanted; i++)
        simulated += simulate_point(file, knobs, space_sample(space, &random), &problem);
    assert_true(simulated > 0);
    problem_close(&problem);
    kernel_space_release(knobs);
    unit_release(&unit);
}

static void shipped_variants_run_clean(void **state)
{
    (void)state;
    start_oclgrind();
    Arena arena = {0};
    NameList names = kernel_file_shipped(&arena);
    int kernels = 0;
    for (int i = 0; i < names.count; i++) {
        KernelFile *file = kernel_file_open(names.items[i], &(Diagnostic){0});
        assert_non_null(file);
        if (kernel_file_has_schedule(file, FAMILY_GPU)) {
            /* Schedules offer a processor other variants than a GPU. */
            for (int is_cpu = 0; is_cpu < 2; is_cpu++) {
                device.target.is_cpu = is_cpu;
                simulate_kernel(file);
            }
            kernels++;
        }
        kernel_file_close(file);
    }
    assert_true(kernels > 0);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_variants_run_clean),
        cmocka_unit_test(oclgrind_reports_planted_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
