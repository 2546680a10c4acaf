#include "apps/whet/comparison.h"
#include "apps/whet/interrupt.h"
#include "apps/whet/tuning.h"

#include "autotune/search/search.h"
#include "autotune/tuning/settings.h"
#include "autotune/tuning/sizes.h"
#include "autotune/tuning/words.h"
#include "core/base/letters.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_COMBINATIONS = 1000 };

typedef struct {
    const char *kernel, *target;
    const char *sizes;   /* a JSON object */
    const char *failure; /* to open the setup; or NULL */
    Setup setup;
} Combination;

typedef struct {
    Call *call;
    NameList targets;
    Settings settings;
    LIST(Combination) combinations;
    NameList failures; /* that the user has been told of */
    Comparison comparison;
} Sweep;

static void add_name(Arena *arena, NameList *list, const char *name)
{
    if (!name_list_has(*list, name))
        LIST_PUSH(arena, *list, name);
}

static NameList list_targets(Arena *arena, NameList options)
{
    NameList targets = {0};
    for (int i = 0; i < options.count; i++)
        for (char *rest = arena_format(arena, "%s", options.items[i]); rest;) {
            const char *name = letters_trim(strsep(&rest, ","));
            if (*name)
                add_name(arena, &targets, name);
        }
    if (options.count == 0)
        add_name(arena, &targets, "cpu");
    return targets;
}

/* Takes the call's diagnostic, so that the sweep can go on, and tells of it unless it has already.
 */
static const char *take_failure(Sweep *sweep, const char *target)
{
    Call *call = sweep->call;
    const char *failure = arena_format(&call->arena, "%s", call->diagnostic.text);
    call->diagnostic = (Diagnostic){0};
    if (!name_list_has(sweep->failures, failure))
        call_note(call, "%s: %s", target, failure);
    add_name(&call->arena, &sweep->failures, failure);
    return failure;
}

static void add_combination(Sweep *sweep, SetupOptions options, const char *sizes)
{
    Call *call = sweep->call;
    Combination combination = {options.kernel, options.target, sizes};
    if (strcmp(options.target, "cpu") != 0)
        options.instruction_set = options.language = NULL;
    Setup *setup = &combination.setup;
    if (settings_open_setup(&sweep->settings, setup, &options, &call->diagnostic))
        combination.sizes = sizes_json(&call->arena, setup->kernel, setup->sizes);
    else
        combination.failure = take_failure(sweep, options.target);
    if (setup->kernel)
        combination.kernel = arena_format(&call->arena, "%s", setup->kernel->name);
    LIST_PUSH(&call->arena, sweep->combinations, combination);
}

/* Each --size gives the kernel a set of sizes, unless it names none of them or repeats a set. The
 * defaults serve if none does. */
static bool plan_kernel(Sweep *sweep, const char *kernel)
{
    Call *call = sweep->call;
    NameList typed = call->arguments.sizes, seen = {0};
    for (int i = 0; i < typed.count + (seen.count == 0); i++) {
        SetupOptions options = call_setup_options(call);
        options.kernel = kernel;
        options.sizes = (NameList){0};
        if (i < typed.count)
            LIST_PUSH(&call->arena, options.sizes, typed.items[i]);
        const char *sizes;
        if (!settings_narrow_sizes(&sweep->settings, &options, &sizes, &call->diagnostic))
            return false;
        if ((i < typed.count && options.sizes.count == 0) || name_list_has(seen, sizes))
            continue;
        LIST_PUSH(&call->arena, seen, sizes);
        for (int k = 0; k < sweep->targets.count; k++) {
            options.target = sweep->targets.items[k];
            add_combination(sweep, options, sizes);
        }
    }
    return true;
}

/* Whatever is wrong with the call itself is found before any time is spent. */
static bool plan(Sweep *sweep)
{
    Call *call = sweep->call;
    const Arguments *arguments = &call->arguments;
    NameList kernels = {0};
    for (int i = 0; i < arguments->operands.count; i++)
        add_name(&call->arena, &kernels, arguments->operands.items[i]);
    if (sweep->targets.count == 0)
        return diagnose(&call->diagnostic, NO_POSITION,
                        "--target names no target; write --target cpu,fpga:u280");
    if (arguments->data && kernels.count > 1)
        return diagnose(&call->diagnostic, NO_POSITION,
                        "--data holds one kernel's files; for several kernels, give --size");
    if (fmax(arguments->sizes.count, 1) * kernels.count * sweep->targets.count > MOST_COMBINATIONS)
        return diagnose(
            &call->diagnostic, NO_POSITION,
            "a sweep takes at most %d combinations of kernel, sizes and target; split it",
            MOST_COMBINATIONS);
    if (!search_check_strategy(&call->arena, arguments->strategy, &call->diagnostic))
        return false;
    for (int i = 0; i < kernels.count; i++)
        if (!plan_kernel(sweep, kernels.items[i]))
            return false;

    /* A knob may be meant for a target that has failed. */
    if (sweep->failures.count > 0)
        sweep->settings.knobs.count = 0;
    return settings_check_used(&sweep->settings, &call->diagnostic);
}

static void print_failure(const Combination *combination, const char *failure)
{
    json_t *object =
        json_pack("{so so sn so so sn s[]}", "kernel", json_from_text(combination->kernel),
                  "target", json_from_text(combination->target), "device", "sizes",
                  json_loads(combination->sizes, 0, NULL), "message", json_from_text(failure),
                  "best", "variants");
    json_dumpf(object, stdout, JSON_STYLE);
    json_decref(object);
}

static bool search(Call *call, History *history)
{
    TuneOptions options =
        tuning_options(call, (TuneOptions){.budget.seconds = USUAL_TUNING_SECONDS});
    call_note_schedule(call);
    return variants_open(&call->variants, &call->setup, call->setup.sizes) &&
           tuning_run(call, &options, history);
}

static ExitStatus run_combination(Sweep *sweep, Combination *combination)
{
    Call *call = sweep->call;
    call->arguments.target = combination->target;
    call->setup = combination->setup;
    combination->setup = (Setup){0};
    ComparisonRow row = {
        combination->kernel, words_settings_of_text(&call->arena, combination->sizes),
        combination->target, strcmp(combination->target, "cpu") == 0, combination->failure};
    History history = {0};
    bool finished = !row.failure && search(call, &history);
    bool has_results = history.entries.count > 0 || history.earlier;
    progress_clear(&call->progress);
    if (interrupt_signal())
        interrupt_heeded();
    if (has_results)
        finished &= (call->json ? tuning_print_json : summary_print)(call, &history);
    if (has_results && !call->json)
        putchar('\n');
    fflush(stdout);
    if (interrupt_signal() && !finished)
        row.failure = "interrupted";
    else if (call->diagnostic.failed)
        row.failure = take_failure(sweep, combination->target);
    if (!has_results && call->json)
        print_failure(combination, row.failure ? row.failure : "there is no variant");
    finished &= comparison_add(&sweep->comparison, row, &history);

    ExitStatus status = !finished ? EXIT_MISTAKE : history.winner ? EXIT_OK : EXIT_INVALID;
    history_release(&history);
    variants_close(&call->variants);
    setup_close(&call->setup);
    call->variants = (Variants){0};
    call->setup = (Setup){0};
    return status;
}

static ExitStatus run_all(Sweep *sweep)
{
    Call *call = sweep->call;
    ExitStatus worst = EXIT_OK;
    int count = sweep->combinations.count;
    for (int i = 0; i < count && (i == 0 || !interrupt_signal()); i++) {
        Combination *combination = &sweep->combinations.items[i];
        call->progress.tuning = (TuneProgress){0};
        call->progress.subject =
            arena_format(&call->arena, "%s on %s (%d of %d): ", combination->kernel,
                         combination->target, i + 1, count);
        if (call->json)
            fputs(i ? ",\n" : "[", stdout);
        ExitStatus status = run_combination(sweep, combination);
        worst = status > worst ? status : worst;
    }
    if (call->json)
        puts("]");
    else
        comparison_print(&sweep->comparison);
    return worst;
}

static ExitStatus run_sweep(Call *call)
{
    Sweep sweep = {call, list_targets(&call->arena, call->arguments.targets),
                   .settings.arena = &call->arena, .comparison.arena = &call->arena};
    ExitStatus status =
        plan(&sweep) && call_open_database(call, DATABASE_RECORD) ? run_all(&sweep) : EXIT_MISTAKE;
    for (int i = 0; i < sweep.combinations.count; i++)
        setup_close(&sweep.combinations.items[i].setup);
    return status;
}

const Command sweep_command = {
    .name = "sweep",
    .operand = "KERNEL...",
    .summary = "tune kernels at several sizes on several targets, and compare them",
    .description =
        "Tunes every combination of a kernel, a --size and a target of the list in --target, and\n"
        "ends in one table with the basis of every time. A size or knob applies where it exists,\n"
        "KERNEL.NAME restricts it, and the budget is for each combination. A target that fails\n"
        "does not stop the others; the status is then the worst that `tune` would have given.\n"
        "Under mpirun or srun, the ranks share the variants of each combination.",
    .example = "whet sweep gemm_f32 magic_per --target fpga:u280,fpga:zcu102,cpu",
    .options = OPTIONS_VARIANTS | OPTIONS_SEARCH | OPTIONS_COUNTING | OPTION_SHORTLIST |
               OPTION_TIMEOUT | OPTION_DB | OPTION_JSON,
    .spreads = true,
    .run = run_sweep,
};
