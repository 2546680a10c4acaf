#include "autotune/tuning/workload.h"

#include "autotune/data/algorithm_key.h"
#include "autotune/measure/reference.h"
#include "autotune/tuning/sizes.h"
#include "autotune/tuning/variants.h"
#include "autotune/tuning/words.h"

#include <math.h>
#include <string.h>

/* Results are shared among searches, so the data does not follow their seeds. */
enum { DATA_SEED = 1 };

enum { USUAL_TIMEOUT = 60, LONGEST_TIMEOUT = 3600, TIMEOUT_IN_REFERENCES = 20 };

static bool fill_data(void *context, Problem *problem, Diagnostic *diagnostic)
{
    Workload *workload = context;
    void **buffers = UNIT_NEW(&workload->unit, void *, problem->slot_count);
    for (int i = 0; i < problem->slot_count; i++)
        if (problem->slots[i].kind == ARGUMENT_ARRAY)
            buffers[i] = problem_initial(problem, &problem->slots[i]);
    return kernel_file_make_data(workload->setup->file, workload->sizes, DATA_SEED, buffers,
                                 diagnostic);
}

/* The first values are the file's, whatever the options restrict them to. */
static bool choose_first_variant(Workload *workload)
{
    Setup setup = *workload->setup;
    setup.options.knobs = (NameList){0};
    Arena *arena = &workload->unit.arena;
    Variants variants;
    Generated generated = {0};
    Point point;
    int any[POINT_MAX_KNOBS];
    memset(any, -1, sizeof any);
    bool chosen = variants_open(&variants, &setup, workload->sizes) &&
                  space_complete(variants.space, any, &point) &&
                  variants_generate(&variants, arena, &point, &generated);
    workload->first = (FirstVariant){
        &workload->setup->device,
        generated.code,
        chosen ? words_settings_of_text(arena, variants_knobs(&variants, arena, &point)) : "",
        {setup.options.timeout > 0 ? setup.options.timeout : LONGEST_TIMEOUT, setup.options.watch}};
    variants_close(&variants);
    key_add_text(&workload->problem.key, generated.key.text);
    return generated.code ||
           diagnose(setup.diagnostic, setup.kernel->position,
                    "with no algorithm and no expected files, the reference is the variant with "
                    "each knob's first value (%s), and that is rejected: %s; list values that "
                    "work first",
                    workload->first.knobs, chosen ? generated.refusal : "there is none");
}

bool workload_open(Workload *workload, const Setup *setup, const int64_t *sizes, const char *folder)
{
    *workload = (Workload){.setup = setup, .sizes = sizes, .folder = folder};
    const Schedule *reference = setup_trace_reference(setup, &workload->unit);
    if (!reference)
        return false;
    workload->algorithm = reference->kernel;
    ProblemOptions options = {
        .sizes = sizes,
        .folder = folder,
        .seed = DATA_SEED,
        .fill = kernel_file_has_data(setup->file) ? fill_data : NULL,
        .context = workload,
    };
    workload->has_problem = problem_open(&workload->problem, &workload->unit, workload->algorithm,
                                         &options, setup->diagnostic);
    if (!workload->has_problem || kernel_file_has_algorithm(setup->file))
        return workload->has_problem;
    workload->reference =
        adoption_has_files(&workload->problem) ? REFERENCE_FILES : REFERENCE_FIRST_VARIANT;
    return workload->reference == REFERENCE_FILES || choose_first_variant(workload);
}

void workload_close(Workload *workload)
{
    if (workload->tester)
        tester_close(workload->tester);
    if (workload->has_problem)
        problem_close(&workload->problem);
    unit_release(&workload->unit);
}

bool workload_expect(Workload *workload)
{
    const Setup *setup = workload->setup;
    Problem *problem = &workload->problem;
    if (problem->has_expected)
        return true;
    if (workload->reference == REFERENCE_FILES)
        return adopt_expected_files(problem, setup->kernel, setup->diagnostic);
    if (workload->reference == REFERENCE_FIRST_VARIANT)
        return adopt_first_variant(problem, setup->kernel, &workload->first, setup->diagnostic);
    return reference_compute(problem, &workload->unit, workload->algorithm, setup->options.watch,
                             setup->diagnostic);
}

double workload_timeout(const Setup *setup)
{
    return setup->options.timeout > 0 ? setup->options.timeout : USUAL_TIMEOUT;
}

bool workload_start(Workload *workload, const Device *device, Watch watch)
{
    const Setup *setup = workload->setup;
    TesterOptions options = {
        .timeout = workload_timeout(setup), .watch = watch, .counters = setup->counters};
    if (setup->options.timeout == 0) {
        /* An algorithm without a time was too slow to be timed. */
        double reference = workload->problem.reference_seconds;
        options.timeout = reference > 0 || workload->reference != REFERENCE_ALGORITHM
                              ? fmax(USUAL_TIMEOUT, TIMEOUT_IN_REFERENCES * reference)
                              : LONGEST_TIMEOUT;
    }
    if (workload->tester)
        tester_close(workload->tester);
    workload->tester = tester_open(device, &workload->problem, &options, setup->diagnostic);
    return workload->tester;
}

static double count_flops(const Setup *setup, const int64_t *sizes)
{
    if (!setup->kernel->flops)
        return 0;
    const Expr *flops = kernel_file_evaluate(setup->file, sizes, setup->kernel->flops);
    if (flops->kind == EXPR_INTEGER)
        return (double)flops->integer;
    return flops->kind == EXPR_REAL ? flops->real : 0;
}

/* The widest floating type among the arrays. */
static const char *find_precision(const Kernel *kernel)
{
    const char *precision = NULL;
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        if (argument->kind == ARGUMENT_ARRAY && argument->array->type == TYPE_F64)
            return "f64";
        if (argument->kind == ARGUMENT_ARRAY && argument->array->type == TYPE_F32)
            precision = "f32";
    }
    return precision;
}

ProblemRecord workload_outline(const Setup *setup, Arena *arena, const int64_t *sizes)
{
    const Device *device = &setup->device;
    ProblemRecord record = {
        .kernel = setup->kernel->name,
        .target = device_target_name(arena, device),
        .device = device->model,
        .driver = device->driver,
        .threads = device->target.threads,
        .sizes = sizes_json(arena, setup->kernel, sizes),
        .flops = count_flops(setup, sizes),
        .precision = find_precision(setup->kernel),
    };
    Unit unit = {0};
    const Schedule *reference = setup_trace_reference(setup, &unit);
    if (reference)
        record.algorithm = algorithm_key(reference->kernel);
    unit_release(&unit);
    return record;
}

static void set_key(ProblemRecord *record, const Key *contents, const Device *device)
{
    const char *fields[] = {contents->text,  record->kernel, record->sizes,
                            device->backend, record->device, record->driver};
    for (int i = 0; i < COUNT_OF(fields); i++)
        key_add_text(&record->key, fields[i]);
    key_add(&record->key, &record->threads, sizeof record->threads);
}

ProblemRecord workload_record(const Workload *workload, Arena *arena)
{
    ProblemRecord record = workload_outline(workload->setup, arena, workload->sizes);
    record.data = workload->folder;
    record.reference = workload->reference;
    record.bytes = workload->problem.traffic_bytes;
    record.reference_seconds = workload->problem.reference_seconds;
    set_key(&record, &workload->problem.key, &workload->setup->device);
    return record;
}

static int64_t count_bytes(const Setup *setup, const int64_t *sizes)
{
    Unit unit = {0};
    const Schedule *reference = setup_trace_reference(setup, &unit);
    const Kernel *kernel = reference ? reference->kernel : NULL;
    double total = 0;
    for (int i = 0; kernel && i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        if (argument->kind != ARGUMENT_ARRAY)
            continue;
        const Array *array = argument->array;
        double bytes = type_bytes(array->type) * array_crossings(kernel, array);
        for (int k = 0; k < array->rank; k++) {
            const Expr *extent = kernel_evaluate(&unit, kernel, sizes, array->shape[k]);
            bytes *= extent->kind == EXPR_INTEGER ? fmax((double)extent->integer, 0) : 0;
        }
        total += bytes;
    }
    unit_release(&unit);
    return (int64_t)fmin(total, 1e18);
}

bool workload_identify(const Setup *setup, const int64_t *sizes, const char *folder, Arena *arena,
                       ProblemRecord *record)
{
    if (setup->device.target.family == FAMILY_FPGA && !folder && !setup->native_files) {
        *record = workload_outline(setup, arena, sizes);
        record->bytes = count_bytes(setup, sizes);
        set_key(record, &record->algorithm, &setup->device);
        return true;
    }
    Workload workload;
    bool opened = workload_open(&workload, setup, sizes, folder);
    if (opened)
        *record = workload_record(&workload, arena);
    workload_close(&workload);
    return opened;
}
