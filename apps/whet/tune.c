#include "apps/whet/tuning.h"

static ExitStatus run_tune(Call *call)
{
    if (!call_open_variants(call) || !call_open_database(call, DATABASE_RECORD))
        return EXIT_MISTAKE;
    History history = {0};
    ExitStatus status = EXIT_MISTAKE;
    if (tuning_search(call, (TuneOptions){.budget.seconds = USUAL_TUNING_SECONDS}, &history))
        status = history.winner ? EXIT_OK : EXIT_INVALID;
    history_release(&history);
    return status;
}

const Command tune_command = {
    .name = "tune",
    .operand = "KERNEL",
    .summary = "search, validate, time and record variants, and print the winner",
    .description =
        "Searches the kernel's knobs for 30 seconds, or for --budget. Each variant is built,\n"
        "validated against the unscheduled algorithm, timed and recorded, and the fastest are\n"
        "timed again side by side. What the database holds counts as spent, so the same command\n"
        "resumes or answers at once, and a larger budget goes on from there.\n"
        "For an FPGA, 1000 designs go through the model, and the fastest is validated by\n"
        "simulation. --basis report or measured takes the best few on to the vendor's tools.\n"
        "Under mpirun or srun, the ranks share the variants.",
    .example = "whet tune gemm_f32 --size m=960,n=960,k=960 --threads 1 --budget 2m",
    .options = OPTIONS_VARIANTS | OPTIONS_SEARCH | OPTIONS_COUNTING | OPTION_SHORTLIST |
               OPTION_TIMEOUT | OPTION_DB | OPTION_JSON,
    .spreads = true,
    .run = run_tune,
};
