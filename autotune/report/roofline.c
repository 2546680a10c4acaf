#include "autotune/report/roofline.h"

#include "autotune/tuning/words.h"

#include <string.h>

bool roofline_needs_peak(const ProblemRecord *problem)
{
    return problem->flops > 0 && problem->precision;
}

bool roofline_find(Database *database, const ProblemRecord *problem, double seconds,
                   Roofline *roofline)
{
    *roofline = (Roofline){.is_measured = strncmp(problem->target, "fpga:", 5) != 0,
                           .precision = problem->precision};
    Limits *limits = &roofline->limits;
    if (!limits_find(database, problem, limits))
        return false;
    bool computes = roofline_needs_peak(problem);
    if (!computes)
        limits->flops_per_second = 0;
    if (seconds <= 0 || limits->bytes_per_second <= 0 ||
        (computes && limits->flops_per_second <= 0))
        return true;
    double moving = (double)problem->bytes / limits->bytes_per_second;
    double computing = computes ? problem->flops / limits->flops_per_second : 0;
    roofline->is_memory_bound = moving >= computing;
    roofline->seconds = roofline->is_memory_bound ? moving : computing;
    roofline->share = roofline->seconds / seconds;
    return true;
}

json_t *roofline_json(const Roofline *roofline)
{
    if (roofline->share <= 0)
        return json_null();
    double peak = roofline->limits.flops_per_second;
    return json_pack("{sf sf ss ss sf so}", "share", roofline->share, "seconds", roofline->seconds,
                     "limit", roofline->is_memory_bound ? "memory" : "compute", "source",
                     roofline->is_measured ? "measured" : "board", "bytes_per_second",
                     roofline->limits.bytes_per_second, "flops_per_second",
                     peak > 0 ? json_real(peak) : json_null());
}

const char *roofline_words(Arena *arena, const Roofline *roofline)
{
    const Limits *limits = &roofline->limits;
    const char *limit =
        roofline->is_memory_bound
            ? arena_format(arena, "memory: %s %s GB/s%s",
                           roofline->is_measured ? "a copy of this size moves" : "its banks give",
                           words_figure(arena, limits->bytes_per_second / 1e9),
                           limits->flops_per_second > 0 ? "" : " (no flops are counted)")
            : arena_format(arena, "compute: %s multiply-adds peak at %s GFLOP/s",
                           roofline->precision,
                           words_figure(arena, limits->flops_per_second / 1e9));
    double percent = 100 * roofline->share;
    return arena_format(arena, "%.*f%% of the %s roofline (%s), limited by %s",
                        percent < 0.095 ? 2 : percent < 9.5, percent,
                        roofline->is_measured ? "measured" : "board's",
                        words_time(arena, roofline->seconds), limit);
}
