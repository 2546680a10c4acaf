#include "autotune/report/winner.h"

#include "autotune/report/probe.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN_SECONDS = 20 };

static bool save_source(const History *history, const Variants *variants)
{
    Arena arena = {0};
    Point point = entry_point(history->winner);
    Generated generated;
    bool saved =
        variants_generate(variants, &arena, &point, &generated) &&
        (!generated.code || records_save_source(history->database, &generated.key,
                                                print_file(&arena, &generated.code->source, 1)));
    arena_release(&arena);
    return saved;
}

/* They are measured anew beside each new winner, so one bad moment does not lower them for good. */
static bool save_limits(const History *history, const Setup *setup, double budget_seconds,
                        Diagnostic *failure)
{
    const char *setting = getenv("WHET_ROOFLINE");
    bool is_set = setting && *setting;
    bool wanted = is_set
                      ? strcmp(setting, "0") != 0
                      : budget_seconds >= SHORT_RUN_SECONDS || history->spent >= SHORT_RUN_SECONDS;
    return !wanted || probe_limits(history->database, setup, &history->problem,
                                   is_set || !history->winner->cached, failure);
}

bool winner_document(const History *history, const Variants *variants, double budget_seconds,
                     Diagnostic *failure)
{
    const Setup *setup = variants->setup;
    if (setup->device.target.family != FAMILY_FPGA)
        return !history->winner || save_limits(history, setup, budget_seconds, failure);
    for (; history; history = history->earlier)
        if (history->winner &&
            !(save_source(history, variants) &&
              probe_limits(history->database, setup, &history->problem, false, failure)))
            return false;
    return true;
}
