#include "apps/whet/tuning.h"

#include "autotune/fpga/campaign.h"
#include "autotune/tuning/recall.h"

static ExitStatus run_best(Call *call)
{
    if (!call_open_variants(call) || !call_open_database(call, DATABASE_CONSULT))
        return EXIT_MISTAKE;
    History history = {0};
    ExitStatus status = EXIT_MISTAKE;
    bool recalled = recall_history(&history, call->database, &call->variants, RECALL_SAME_DATA);
    campaign_mark_front(&history);
    if (recalled && tuning_print(call, &history))
        status = history.winner ? EXIT_OK : EXIT_INVALID;
    if (status == EXIT_INVALID && history.entries.count == 0)
        diagnose(&call->diagnostic, (Position){call->arguments.database, 0},
                 "no result is recorded for %s as it is now, with these sizes, threads%s and "
                 "target; run `whet tune` with the same options",
                 call->setup.kernel->name, call->setup.counters.count ? ", counters" : "");
    history_release(&history);
    return status;
}

const Command best_command = {
    .name = "best",
    .operand = "KERNEL",
    .summary = "print the recorded winner, running nothing",
    .description =
        "Prints what `whet tune` found with the same options. Results count only while their\n"
        "knobs still generate the code that was run, for the same compiler, device and data.\n"
        "The status is 1 if there is no valid one.",
    .example = "whet best magic_per --threads 1 --json",
    .options = OPTIONS_VARIANTS | OPTION_OBJECTIVE | OPTION_DB | OPTION_JSON,
    .run = run_best,
};
