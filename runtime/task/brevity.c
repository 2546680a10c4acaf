#include "runtime/task/brevity.h"

/* In seconds. It takes a streak of brief runs to earn the least credit. */
static const double handover = 3e-6, least_credit = 1e-4, most_credit = 1e-2, most_debt = 1;

static unsigned index_of(uintptr_t sort)
{
    return (unsigned)((uint64_t)sort * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BREVITY_BITS));
}

bool brevity_holds(const Brevity *brevity, uintptr_t sort)
{
    unsigned index = index_of(sort);
    return brevity->accounts[index].sort == sort && brevity->accounts[index].credit > least_credit;
}

void brevity_learn(Brevity *brevity, uintptr_t sort, double seconds, bool was_in_place)
{
    unsigned index = index_of(sort);
    double before = brevity->accounts[index].sort == sort ? brevity->accounts[index].credit : 0;
    double lowest = was_in_place ? -most_debt : before < 0 ? before : 0;
    double credit = before + handover - seconds;
    brevity->accounts[index].sort = sort;
    brevity->accounts[index].credit = credit < lowest        ? lowest
                                      : credit > most_credit ? most_credit
                                                             : credit;
}
