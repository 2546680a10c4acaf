#include "apps/whet/tuning.h"

enum { USUAL_COUNT = 20 };

static bool all_pass(const History *history)
{
    for (int i = 0; i < history->entries.count; i++) {
        Status status = history->entries.items[i].status;
        if (status != STATUS_OK && status != STATUS_REJECTED)
            return false;
    }
    return history->winner;
}

static ExitStatus run_check(Call *call)
{
    call->arguments.database = call->arguments.objective = NULL;
    call->arguments.counters = (NameList){0};
    if (!call_open_variants(call) || !call_open_database(call, DATABASE_RECORD))
        return EXIT_MISTAKE;
    TuneOptions options = {.budget.count = USUAL_COUNT, .strategy = "random", .untimed = true};
    History history = {0};
    ExitStatus status = EXIT_MISTAKE;
    if (tuning_search(call, options, &history))
        status = all_pass(&history) ? EXIT_OK : EXIT_INVALID;
    history_release(&history);
    return status;
}

const Command check_command = {
    .name = "check",
    .operand = "KERNEL",
    .summary = "validate a seeded sample of variants, timing nothing",
    .description =
        "Validates the schedule's first guesses and a random sample, 20 variants in all or\n"
        "--budget, against the unscheduled algorithm and any expected files of --data. Nothing\n"
        "is timed or recorded. The status is 1 if a variant is wrong, crashes, hangs or does not\n"
        "build, or if the schedule rejects them all.",
    .example = "whet check magic_per --size n=13,ndat=65 --budget 50 --seed 2",
    .options = OPTIONS_VARIANTS | OPTIONS_SEARCH | OPTION_TIMEOUT | OPTION_JSON,
    .run = run_check,
};
