/* The code of random kernels under random schedules gives what the interpreter gives for the plain
 * kernel: for fixed sizes and for any, by GCC, by Clang, as Fortran, on the OpenCL and CUDA
 * devices, and in Oclgrind, which also finds races; and so do FPGA designs, in simulation. */
#include "backends/build.h"
#include "backends/fpga/fpga.h"
#include "dsl/board_file.h"
#include "tests/property/execute.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CPU_TRIALS = 40,
    CPU_BATCH = 20,
    FORTRAN_TRIALS = 20,
    DEVICE_TRIALS = 5,
    SIMULATED_TRIALS = 60,
    HLS_TRIALS = 40,
    FEWEST_TO_JUDGE = 40,
    LARGEST_GROUP = 128, /* more items take the simulator minutes */
    BUILD_SECONDS = 600
};

typedef struct {
    const char *name, *backend, *compiler;
    const char *simulator; /* an OpenCL library that logs what it finds wrong */
    const char *board;
} Platform;

typedef struct {
    Trial trial;
    Target target;
    const Code *code; /* NULL if there is nothing to run */
    bool is_general;
} Variant;

/* An odd number of threads, and vectors of every width. */
static Target vary_target(Target target, uint64_t seed)
{
    if (target.family == FAMILY_CPU) {
        target.threads = 3;
        target.vector_bytes = seed % 5 < 2 ? 16 << seed % 5 : target.vector_bytes;
        return target;
    }
    target.is_cpu &= seed % 3 == 0;
    if (target.group_size > LARGEST_GROUP)
        target.group_size = LARGEST_GROUP;
    return target;
}

/* An access outside an on-chip memory would otherwise go unseen. */
static const Code *with_bounds_checked(Unit *unit, const Code *code)
{
    static const char *flags[] = {"-O0", "-fsanitize=bounds", "-fsanitize-undefined-trap-on-error"};
    Code *checked = arena_copy(&unit->arena, code, sizeof *code);
    checked->flags = (NameList){flags, COUNT_OF(flags), COUNT_OF(flags)};
    return checked;
}

/* Nothing but the standard is allowed, and every subscript is checked. */
static const Code *with_fortran_checked(Unit *unit, const Code *code)
{
    static const char *flags[] = {"-std=f2008", "-ffree-line-length-132", "-fcheck=bounds"};
    Code *checked = arena_copy(&unit->arena, code, sizeof *code);
    checked->flags = (NameList){flags, COUNT_OF(flags), COUNT_OF(flags)};
    return checked;
}

static void generate(Variant *variant, Tally *tally, uint64_t seed, const Device *device,
                     const char *compiler)
{
    Trial *trial = &variant->trial;
    variant->target = vary_target(device->target, seed);
    /* A device refuses most random schedules only when they are lowered. */
    bool must_lower = device->target.family != FAMILY_CPU && seed % 4;
    if (!trial_open(trial, tally, seed, &variant->target, false) || !trial->expected[0] ||
        !(device->target.family == FAMILY_FPGA && seed % 5 == 0
              ? trial_schedule_automatically(trial)
              : trial_schedule(trial, must_lower)))
        return;
    trial_focus(trial, 0);
    variant->is_general = chance(&trial->random, device->target.family == FAMILY_FPGA ? 10 : 50);
    LowerOptions options = {.sizes = variant->is_general ? NULL : trial->sizes[0]};
    const Program *program = lower(trial->schedule, &options);
    if (program)
        variant->code =
            code_emit(&trial->unit.arena, device, &trial->unit, program, trial->sizes[0], compiler);
    if (variant->code && device->target.language == LANGUAGE_HLS)
        variant->code = with_bounds_checked(&trial->unit, variant->code);
    /* The checks keep loops from becoming vectors, so half go without. */
    if (variant->code && device->target.language == LANGUAGE_FORTRAN && seed % 2)
        variant->code = with_fortran_checked(&trial->unit, variant->code);
    tally->lowered += variant->code != NULL;
}

static bool is_built_ahead(const Target *target)
{
    return target->family == FAMILY_CPU || target->language == LANGUAGE_HLS;
}

static void run(Runner *runner, const Cache *cache, Variant *variant)
{
    Trial *trial = &variant->trial;
    const Backend *backend = runner->backend;
    trial_focus(trial, 0);
    Module *module = NULL;
    if (is_built_ahead(&variant->target) ||
        build_here(backend, runner->context, cache, variant->code, &runner->diagnostic))
        module = backend->load(runner->context, variant->code,
                               cache_path(cache, &variant->code->key).text);
    if (!module) {
        trial_fail(trial, runner->diagnostic.text);
        runner->diagnostic = (Diagnostic){0};
        return;
    }
    /* A device's launches are worked out for one set of sizes. */
    int sets = variant->is_general && runner->is_host ? SIZE_SETS : 1;
    for (int set = 0; set < sets; set++) {
        trial_focus(trial, set);
        if (trial->expected[set] && !execute_trial(runner, trial, set, variant->code, module))
            break;
    }
    backend->unload(runner->context, module);
}

static bool build_together(const Device *device, const Cache *cache, Variant *variants, int count,
                           Diagnostic *diagnostic)
{
    const Code *codes[CPU_BATCH];
    BuildResult results[CPU_BATCH];
    int built = 0;
    for (int i = 0; i < count; i++)
        if (variants[i].code)
            codes[built++] = variants[i].code;
    alarm(0);
    Builder builder = {.device = device, .cache = cache, .processes = 1, .timeout = BUILD_SECONDS};
    if (!build_all(&builder, codes, built, results, diagnostic))
        return false;
    for (int i = 0, next = 0; i < count; i++) {
        if (!variants[i].code || results[next++].status == BUILD_OK)
            continue;
        trial_focus(&variants[i].trial, 0);
        trial_fail(&variants[i].trial, results[next - 1].message);
        variants[i].code = NULL;
    }
    return true;
}

static void choose_simulator(const char *library)
{
    setenv("OCL_ICD_VENDORS", library, true);
    setenv("OCLGRIND_DATA_RACES", "1", true);
    setenv("OCLGRIND_NUM_THREADS", "1", true);
    /* The optimiser makes calls that the simulator does not know. */
    setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable", true);
    setenv("OCLGRIND_LOG", scratch_write("oclgrind.log", ""), true);
}

static const char *simulator_log(void)
{
    return support_read(scratch_path("oclgrind.log"));
}

static void run_batch(Tally *tally, uint64_t first_seed, int count, const void *context)
{
    const Platform *platform = context;
    Runner runner = {.backend = backend_named(platform->backend), .is_host = platform->compiler};
    Arena arena = {0};
    DeviceList devices = {0};
    Cache cache;
    setenv("OMP_NUM_THREADS", "3", true);
    setenv("OMP_WAIT_POLICY", "passive", true);
    if (platform->simulator)
        choose_simulator(platform->simulator);
    Target board = {0};
    if (platform->board && board_file_load(platform->board, &board, &runner.diagnostic))
        LIST_PUSH(&arena, devices, fpga_device(&board));
    else if (!runner.backend->describe(&arena, &devices, &runner.diagnostic) ||
             (platform->compiler && !device_compiler(&devices.items[0], platform->compiler)))
        return;
    Device *device = &devices.items[0];
    if (platform->compiler && !strcmp(platform->compiler, FORTRAN_COMPILER))
        device->target.language = LANGUAGE_FORTRAN;
    Variant *variants = ARENA_NEW(&arena, Variant, count);
    for (int i = 0; i < count; i++)
        generate(&variants[i], tally, first_seed + (uint64_t)i, device, platform->compiler);

    runner.context = runner.backend->open(device, PURPOSE_RUN, &runner.diagnostic);
    if (!runner.context || !cache_open(&cache, &runner.diagnostic) ||
        (is_built_ahead(&device->target) &&
         !build_together(device, &cache, variants, count, &runner.diagnostic))) {
        trial_fail(&variants[0].trial, runner.diagnostic.text);
        return;
    }
    for (int i = 0; i < count; i++) {
        size_t logged = platform->simulator ? strlen(simulator_log()) : 0;
        if (variants[i].code)
            run(&runner, &cache, &variants[i]);
        const char *finding = platform->simulator ? simulator_log() + logged : "";
        if (*finding)
            trial_fail(&variants[i].trial, arena_format(&arena, "%.900s", finding));
    }
}

/* WHET_PROPERTY_ONLY names the one platform to run, such as gcc, oclgrind or hls. */
static void check_platform(Platform platform, int trials)
{
    const char *only = getenv("WHET_PROPERTY_ONLY");
    if (only && strcmp(only, platform.name) != 0)
        skip();
    Tally tally = trial_campaign(trials, CPU_BATCH, run_batch, &platform);
    if (!tally.trials)
        skip();
    if (tally.trials >= FEWEST_TO_JUDGE)
        assert_true(tally.lowered > tally.trials / 3 && tally.compared >= tally.lowered);
}

static void by_gcc(void **state)
{
    (void)state;
    check_platform((Platform){"gcc", "cpu", "gcc", NULL}, CPU_TRIALS);
}

static void by_clang(void **state)
{
    (void)state;
    check_platform((Platform){"clang", "cpu", "clang", NULL}, CPU_TRIALS);
}

static void as_fortran(void **state)
{
    (void)state;
    check_platform((Platform){"fortran", "cpu", FORTRAN_COMPILER, NULL}, FORTRAN_TRIALS);
}

static void on_opencl(void **state)
{
    (void)state;
    check_platform((Platform){"opencl", "opencl", NULL, NULL}, DEVICE_TRIALS);
}

static void on_cuda(void **state)
{
    (void)state;
    check_platform((Platform){"cuda", "cuda", NULL, NULL}, SIMULATED_TRIALS);
}

static void in_oclgrind(void **state)
{
    (void)state;
    const char *library = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
    check_platform((Platform){"oclgrind", "opencl", NULL, library}, SIMULATED_TRIALS);
}

static void as_hls(void **state)
{
    (void)state;
    check_platform((Platform){"hls", "fpga", .board = "u280"}, HLS_TRIALS);
}

static void for_altera(void **state)
{
    (void)state;
    check_platform((Platform){"altera", "fpga", .board = "ia420f"}, DEVICE_TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(by_gcc),     cmocka_unit_test(by_clang),
                                       cmocka_unit_test(as_fortran), cmocka_unit_test(on_opencl),
                                       cmocka_unit_test(on_cuda),    cmocka_unit_test(in_oclgrind),
                                       cmocka_unit_test(as_hls),     cmocka_unit_test(for_altera)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
