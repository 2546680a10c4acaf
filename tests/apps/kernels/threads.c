/* Calls the exports of scale.lua and sums.lua from several threads at once. */
#include "both.h"
#include "plain.h"

#include <pthread.h>
#include <stddef.h>

enum { THREADS = 4, ROWS = 5, N = 3001, ROUNDS = 20 };

static void *call(void *values)
{
    double *x = values, sums[ROWS], plain[ROWS];
    for (int round = 0; round < ROUNDS; round++) {
        if (row_sums(ROWS, N, x, sums) != 0 || row_sums_plain(ROWS, N, x, plain) != 0 ||
            scale(ROWS, x, sums) != 0)
            return x;
        for (int row = 0; row < ROWS; row++)
            if (plain[row] != 2 * N * x[0] || sums[row] != plain[row] + 2.5 * x[0])
                return x;
    }
    return NULL;
}

int main(void)
{
    static double x[THREADS][ROWS * N];
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) {
        for (int i = 0; i < ROWS * N; i++)
            x[t][i] = t + 1;
        pthread_create(&threads[t], NULL, call, x[t]);
    }
    int failures = 0;
    for (int t = 0; t < THREADS; t++) {
        void *failed;
        pthread_join(threads[t], &failed);
        failures += failed != NULL;
    }
    return failures;
}
