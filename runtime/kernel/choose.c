/* Which variant a call gets: a recorded winner, a winner of tuning now, or a first guess. Whichever
 * it is, it has been validated as the very code that will run. */
#include "autotune/fpga/hardware.h"
#include "autotune/tuning/recall.h"
#include "autotune/tuning/tune.h"
#include "autotune/tuning/workload.h"
#include "autotune/worker/worker.h"
#include "backends/build.h"
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/queue.h"
#include "runtime/kernel/recorded.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FAULTS = 4 }; /* variants of one schedule that may fail to build or to validate */

typedef struct {
    PreparedKernel *prepared;
    const KernelPolicy *policy;
    Setup setup;
    ProblemRecord outline;
    Cache cache;
    WinnerList winners;
    bool has_tuned;
    Workload workload; /* opened by the first variant that has to be validated */
    int faults;
    Diagnostic first_fault;
} Chooser;

static bool is_loaded(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        dlclose(handle);
    return handle;
}

/* The threads of two OpenMP runtimes in one process spin in each other's way. */
static void keep_to_one_openmp(Device *device)
{
    bool has_threads = device->target.threads > 1;
    const char *name = dlsym(RTLD_DEFAULT, "__kmpc_fork_call")    ? "clang"
                       : dlsym(RTLD_DEFAULT, "GOMP_parallel")     ? "gcc"
                       : has_threads && is_loaded("libomp.so.5")  ? "clang"
                       : has_threads && is_loaded("libgomp.so.1") ? "gcc"
                                                                  : "";
    const Compiler *compiler = device_compiler(device, name);
    if (!compiler)
        return;
    device->compilers[0] = *compiler;
    device->compiler_count = 1;
}

/* With `dense`, as if each array were a buffer of its own. */
static KernelUse use_for(Chooser *chooser, bool dense)
{
    const KernelPart *part = chooser->prepared->part;
    const Layout *layout = &chooser->prepared->layout;
    KernelUse use = {.without_source = !layout->uses_source};
    if (!layout->is_restricted || (dense && part_is_whole(part)))
        return use;
    Arena *arena = &chooser->setup.arena;
    const Kernel *signature = part->sized->kernel->signature;
    ArrayWindow *windows = ARENA_NEW(arena, ArrayWindow, signature->arguments.count);
    for (int i = 0; i < signature->arguments.count; i++) {
        if (!signature->arguments.items[i].array)
            continue;
        windows[i] = layout->passages[i].window;
        if (dense)
            window_make_dense(&windows[i]);
    }
    Restriction restriction = {chooser->setup.sizes,
                               part->range,
                               sized_of(part->sized)->reach,
                               windows,
                               layout->takes_offsets && !dense,
                               layout->is_unaligned && !dense};
    use.restriction = arena_copy(arena, &restriction, sizeof restriction);
    return use;
}

const char *kernel_policy_database(const KernelPolicy *policy)
{
    const char *path = policy->database ? policy->database : getenv("WHET_DB");
    return path && *path ? path : "whet.db";
}

static bool recall_winners(Chooser *chooser)
{
    Setup *setup = &chooser->setup;
    Database *database = database_open(kernel_policy_database(chooser->policy), DATABASE_CONSULT,
                                       (Watch){0}, setup->diagnostic);
    bool read = database && recorded_winners(database, &setup->arena, setup, &chooser->outline,
                                             &chooser->winners);
    database_close(database);
    return read;
}

/* Source with no algorithm and no knobs has nothing to be compared with. */
static bool is_sole_variant(const Variants *variants)
{
    return !variants->listed->knobs.count && !kernel_file_has_algorithm(variants->setup->file);
}

static bool tune_now(Chooser *chooser)
{
    const KernelPolicy *policy = chooser->policy;
    Setup setup = chooser->setup;
    Kernel renamed = *setup.kernel;
    KernelUse use = use_for(chooser, true);
    renamed.name = arena_format(&chooser->setup.arena, "%s%s", renamed.name,
                                use.restriction ? PART_SUFFIX : "");
    renamed.flops = use.restriction ? NULL : renamed.flops;
    setup.kernel = &renamed;
    kernel_file_use(setup.file, use);
    TuneOptions options = {
        .budget = {policy->tune_seconds > 0 ? 0 : policy->tune_count, policy->tune_seconds},
        .seed = 1,
        .progress = &(TuneProgress){0}};
    Variants variants;
    History history = {0};
    Database *database = NULL;
    bool tuned = variants_open(&variants, &setup, setup.sizes);
    if (tuned && !is_sole_variant(&variants)) {
        database = database_open(kernel_policy_database(policy), DATABASE_RECORD, (Watch){0},
                                 setup.diagnostic);
        tuned = database && tune(&variants, database, &options, &history);
    }
    chooser->has_tuned = history.winner;
    history_release(&history);
    database_close(database);
    variants_close(&variants);
    /* A schedule that does not suit a part is no mistake: another is tried. */
    if (!tuned && database && use.restriction)
        *setup.diagnostic = (Diagnostic){0};
    return !setup.diagnostic->failed && recall_winners(chooser);
}

static bool wants_tuning(const Chooser *chooser)
{
    for (int i = 0; i < chooser->winners.count; i++)
        if (chooser->winners.items[i].has_our_threads)
            return false;
    return chooser->policy->tune_seconds > 0 || chooser->policy->tune_count > 0;
}

/* These two are false only if nothing can be tried any more. */
static bool build(Chooser *chooser, const Code *code, Outcome *outcome)
{
    const Setup *setup = &chooser->setup;
    char helper[PATH_MAX] = "";
    Builder builder = {&setup->device, &chooser->cache, 1, workload_timeout(setup), helper};
    BuildResult result = {0};
    if (!cache_has(&chooser->cache, &code->key) &&
        !((!chooser->prepared->engine->backend->compile ||
           worker_find_program(helper, setup->diagnostic)) &&
          build_all(&builder, &code, 1, &result, setup->diagnostic)))
        return false;
    if (result.status != BUILD_OK)
        outcome_fail(outcome, STATUS_BUILD_FAILED, "%s", result.message);
    return true;
}

static bool validate(Chooser *chooser, const Code *code, Outcome *outcome)
{
    const Setup *setup = &chooser->setup;
    Workload *workload = &chooser->workload;
    Key receipt = code->key;
    key_add_text(&receipt, chooser->outline.algorithm.text);
    key_add_text(&receipt, chooser->outline.sizes);
    key_add(&receipt, &chooser->outline.threads, sizeof chooser->outline.threads);
    if (cache_has(&chooser->cache, &receipt))
        return true;
    if (!workload->setup &&
        !(workload_open(workload, setup, setup->sizes, NULL) && workload_expect(workload) &&
          workload_start(workload, &setup->device, (Watch){0})))
        return diagnose_note(
            setup->diagnostic, NO_POSITION,
            "that was in validating %s on data of whet's own, before its first call",
            setup->kernel->name);
    if (!tester_check(workload->tester, code, outcome, setup->diagnostic))
        return false;
    if (outcome->status == STATUS_OK) /* without it, the next run only validates again */
        cache_write(&chooser->cache, &receipt, &(Bytes){"valid", 5}, 1, &(Diagnostic){0});
    return true;
}

/* Linking a design takes hours, which no call should spend. */
static bool find_image(Chooser *chooser, const Code **code, Outcome *outcome)
{
    Setup *setup = &chooser->setup;
    FpgaMode mode = chooser->prepared->engine->device.fpga_mode;
    if (mode != FPGA_CARD && mode != FPGA_HARDWARE_EMULATION)
        return true;
    Goal goal = mode == FPGA_CARD ? GOAL_HARDWARE : GOAL_EMULATION;
    VendorJob job = {*code};
    if (!vendor_has_built(&chooser->cache, &setup->device, *code, goal)) {
        outcome_fail(outcome, STATUS_REJECTED,
                     "it has not been linked; `whet %s` does that, for whole calls at these sizes",
                     mode == FPGA_CARD ? "tune --basis measured" : "run --basis report");
        return true;
    }
    if (!hardware_build(setup, goal, &job, 1, &setup->arena))
        return false;
    if (job.result.status != BUILD_OK)
        hardware_failure(&job, outcome);
    *code = hardware_code(&setup->arena, &job);
    return true;
}

static const char *origin_of(const Chooser *chooser, const Winner *winner)
{
    if (!winner)
        return "guess";
    return chooser->has_tuned ? "tuned" : winner->distance == 0 ? "recorded" : "nearest";
}

/* `winner` is NULL for a guess. */
static bool try_point(Chooser *chooser, Variants *variants, const Point *point,
                      const Winner *winner)
{
    PreparedKernel *prepared = chooser->prepared;
    Arena *arena = &chooser->setup.arena;
    Generated generated;
    if (!variants_generate(variants, arena, point, &generated))
        return false;
    const Code *code = generated.code;
    const char *knobs = variants_knobs(variants, arena, point);
    Outcome outcome = {0};
    if (code && prepared->layout.uses_source && !part_is_whole(prepared->part))
        code = source_for_part(arena, code, prepared, &generated.refusal);
    bool is_trusted = chooser->policy->skip_validation || is_sole_variant(variants) ||
                      (code && winner && winner->distance == 0 && winner->is_validated &&
                       key_equal(&winner->code, &code->key));
    if (!code)
        outcome_fail(&outcome, STATUS_REJECTED, "%s", generated.refusal);
    else if (!find_image(chooser, &code, &outcome) ||
             (outcome.status == STATUS_OK && !build(chooser, code, &outcome)) ||
             (outcome.status == STATUS_OK && !is_trusted && !validate(chooser, code, &outcome)))
        return false;
    if (outcome.status != STATUS_OK) {
        chooser->faults += outcome.status != STATUS_REJECTED;
        diagnose(&chooser->first_fault, NO_POSITION, "the first that was tried, %s, is `%s`: %s",
                 knobs, status_name(outcome.status), outcome.message);
        return true;
    }
    prepared->code = code_copy(&prepared->arena, code);
    prepared->facts =
        (VariantFacts){arena_format(&prepared->arena, "%s", knobs), origin_of(chooser, winner),
                       code->launches.count ? code->launches.count : 1};
    return true;
}

static bool goes_on(const Chooser *chooser)
{
    return !chooser->prepared->code && chooser->faults < MOST_FAULTS;
}

static bool try_schedule(Chooser *chooser, KernelUse use)
{
    Setup *setup = &chooser->setup;
    kernel_file_use(setup->file, use);
    chooser->faults = 0;
    Variants variants;
    bool going = variants_open(&variants, setup, setup->sizes);
    for (int i = 0; going && goes_on(chooser) && i < chooser->winners.count; i++) {
        const Winner *winner = &chooser->winners.items[i];
        Point point;
        if (use.schedules == SCHEDULES_OWN && recorded_point(&variants, winner->knobs, &point))
            going = try_point(chooser, &variants, &point, winner);
    }
    PointList guesses = {0};
    if (going && goes_on(chooser))
        guesses = recall_guesses(&variants, &setup->arena);
    for (int i = 0; going && goes_on(chooser) && i < guesses.count; i++) {
        bool is_new = true;
        for (int j = 0; j < i; j++)
            is_new &= memcmp(&guesses.items[i], &guesses.items[j], sizeof(Point)) != 0;
        going = !is_new || try_point(chooser, &variants, &guesses.items[i], NULL);
    }
    going = going && variants_sound(&variants);
    variants_close(&variants);
    return going;
}

/* The kernel's own schedule was written for whole arrays, and need not suit every size or part. */
static bool try_schedules(Chooser *chooser)
{
    Setup *setup = &chooser->setup;
    KernelUse use = use_for(chooser, false);
    bool has_second =
        use.without_source && kernel_file_has_schedule(setup->file, setup->device.target.family);
    if (!try_schedule(chooser, use)) {
        if (!has_second || !use.restriction ||
            (chooser->workload.setup && !chooser->workload.tester))
            return false;
        diagnose(&chooser->first_fault, NO_POSITION, "%s", setup->diagnostic->text);
        *setup->diagnostic = (Diagnostic){0};
    }
    use.schedules = SCHEDULES_AUTOMATIC;
    if (!chooser->prepared->code && has_second && !try_schedule(chooser, use))
        return false;
    return chooser->prepared->code ||
           diagnose(setup->diagnostic, NO_POSITION,
                    "no variant of %s works on %s with sizes %s; %s", setup->kernel->name,
                    chooser->outline.target, chooser->outline.sizes, chooser->first_fault.text);
}

bool variant_choose(PreparedKernel *prepared, const KernelPolicy *policy, Diagnostic *diagnostic)
{
    const LoadedKernel *kernel = prepared->part->sized->kernel;
    Chooser chooser = {prepared, policy};
    Setup *setup = &chooser.setup;
    *setup = (Setup){.diagnostic = diagnostic,
                     .file = kernel->file,
                     .kernel = kernel->signature,
                     .device = prepared->engine->device,
                     .sizes = sized_of(prepared->part->sized)->sizes,
                     .native_files = prepared->layout.uses_source ? native_files_open() : NULL};
    setup->device.fpga_mode = FPGA_SIMULATION; /* for validating: the card is the application's */
    if (!prepared->layout.uses_source)
        keep_to_one_openmp(&setup->device);
    chooser.outline = workload_outline(setup, &setup->arena, setup->sizes);
    bool chosen = cache_open(&chooser.cache, diagnostic) && recall_winners(&chooser) &&
                  (!wants_tuning(&chooser) || tune_now(&chooser)) && try_schedules(&chooser);
    workload_close(&chooser.workload);
    kernel_file_use(kernel->file, (KernelUse){0});
    native_files_close(setup->native_files);
    arena_release(&setup->arena);
    return chosen;
}
