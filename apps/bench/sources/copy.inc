/* Reads and writes BYTES in all, shared among the threads. */
#include <string.h>

void peer(const char *from, char *to)
{
    const size_t share = BYTES / 2 / THREADS;
#pragma omp parallel for num_threads(THREADS)
    for (int thread = 0; thread < THREADS; thread++)
        memcpy(to + thread * share, from + thread * share, share);
}
