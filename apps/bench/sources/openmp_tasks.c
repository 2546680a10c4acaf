/* `openmp_tasks WIDTH COUNT` runs the graph of task_cases.c, and prints its seconds and its sum. */
#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int word_count, char **words)
{
    if (word_count != 3)
        return 2;
    long width = strtol(words[1], NULL, 10), count = strtol(words[2], NULL, 10);
    uint32_t *cells = calloc(2 * (size_t)(width + 2), sizeof *cells), sum = 0;
    double seconds = 0;
#pragma omp parallel
#pragma omp single
    {
        double start = omp_get_wtime();
        for (long task = 0; task < count; task++) {
            long row = task / width % 2, cell = task % width;
            const uint32_t *from = cells + row * (width + 2) + cell;
            uint32_t *to = cells + !row * (width + 2) + cell + 1;
#pragma omp task firstprivate(from, to) depend(in : from[0], from[1], from[2]) depend(out : to[0])
            *to = from[0] + 3 * from[1] + 5 * from[2] + 1;
        }
#pragma omp taskwait
        seconds = omp_get_wtime() - start;
    }
    for (long i = 0; i < 2 * (width + 2); i++)
        sum = 31 * sum + cells[i];
    free(cells);
    printf("%.9f %" PRIu32 "\n", seconds, sum);
    return 0;
}
