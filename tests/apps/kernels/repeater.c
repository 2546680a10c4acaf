/* Fails if calls of an export keep faulting pages in. */
#include <stdint.h>
#include <sys/resource.h>

int reversed(int64_t n, double *x);

enum { ELEMENTS = 1 << 17, PAGES = ELEMENTS * sizeof(double) / 4096, COLD_CALLS = 2, CALLS = 8 };

static double values[ELEMENTS];

static long faults_in(int calls)
{
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    while (calls--)
        if (reversed(ELEMENTS, values))
            return PAGES;
    getrusage(RUSAGE_SELF, &after);
    return after.ru_minflt - before.ru_minflt;
}

int main(void)
{
    faults_in(COLD_CALLS);
    return faults_in(CALLS) >= PAGES / 2;
}
