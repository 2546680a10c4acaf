#include "backends/fpga/model/estimate.h"

#include <math.h>
#include <stdlib.h>

static int compare_designs(const void *first, const void *second)
{
    const Estimate *a = *(const Estimate *const *)first, *b = *(const Estimate *const *)second;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    if (a->utilisation != b->utilisation)
        return a->utilisation < b->utilisation ? -1 : 1;
    return a < b ? -1 : a > b;
}

void estimate_pareto_front(const Estimate *estimates, int count, bool *on_front)
{
    Arena arena = {0};
    const Estimate **sorted = ARENA_NEW(&arena, const Estimate *, count);
    for (int i = 0; i < count; i++)
        sorted[i] = &estimates[i];
    qsort((void *)sorted, (size_t)count, sizeof(const Estimate *), compare_designs);
    double smallest = INFINITY;
    for (int i = 0; i < count; i++) {
        bool is_better = sorted[i]->fits && sorted[i]->utilisation < smallest;
        on_front[sorted[i] - estimates] = is_better;
        if (is_better)
            smallest = sorted[i]->utilisation;
    }
    arena_release(&arena);
}
