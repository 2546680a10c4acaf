#include "autotune/tuning/examine.h"

#include "autotune/tuning/history.h"
#include "autotune/tuning/workload.h"

#include <math.h>

bool examine_begin(const Setup *setup, const Candidate *candidate, VariantRecord *record)
{
    *record = (VariantRecord){.timeout = workload_timeout(setup)};
    if (!candidate->generated.code)
        outcome_fail(&record->outcome, STATUS_REJECTED, "%s", candidate->generated.refusal);
    else if (candidate->built)
        record->outcome = *candidate->built;
    return record->outcome.status == STATUS_OK;
}

bool examine_time(const Setup *setup, Tester *tester, const Candidate *candidate,
                  double best_seconds, VariantRecord *record)
{
    /* By another objective than time, a slow variant may win. */
    double best = setup->counters.has_objective ? 0 : best_seconds;
    if (!tester_time(tester, candidate->generated.code, best, &record->outcome, setup->diagnostic))
        return false;
    record->outrun_by = record->outcome.cut_off ? best : 0;
    return true;
}

bool examine_count(const Setup *setup, Tester *tester, const Candidate *candidate, Arena *arena,
                   VariantRecord *record)
{
    Counts counts;
    for (int i = 0; i < MOST_COUNTERS; i++)
        counts.values[i] = NAN;
    if (!history_is_counted(setup, record) &&
        !tester_count(tester, candidate->generated.code, &record->outcome, &counts,
                      setup->diagnostic))
        return false;
    if (setup->counters.count && record->outcome.status == STATUS_OK)
        record->counters = counts_merge(arena, record->counters, &setup->counters, &counts);
    return true;
}
