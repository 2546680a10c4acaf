/* Which jobs are so brief that handing them to another core costs more than running them. */
#ifndef WHET_RUNTIME_BREVITY_H
#define WHET_RUNTIME_BREVITY_H

#include <stdbool.h>
#include <stdint.h>

enum { BREVITY_BITS = 8 };

/* An account for each sort of job, of the time that running it in place has saved. A sort loses its
 * account to another that hashes alike. A zeroed one is empty. */
typedef struct {
    struct {
        uintptr_t sort;
        double credit;
    } accounts[1 << BREVITY_BITS];
} Brevity;

/* False for the sort 0. */
bool brevity_holds(const Brevity *brevity, uintptr_t sort);

/* A long run in place held the application up, and must be repaid by brief ones. */
void brevity_learn(Brevity *brevity, uintptr_t sort, double seconds, bool was_in_place);

#endif
