/* Loop nests in C, as they stand in a program. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SIDE 24

double field[SIDE][SIDE + 2];
static int rounds;
void report(const char *title);

static inline double squared(double value)
{
    return value * value;
}

void rank_update(int n, int m, double alpha, double c[n][n], double a[n][m])
{
    int i, j, k;
    for (i = 0; i < n; i++)
        for (k = 0; k < m; k++)
            for (j = 0; j <= i; j++)
                c[i][j] += alpha * a[i][k] * a[j][k];
}

double distance(size_t count, const double *first, const double *second)
{
    double sum = 0;
    for (const double *end = first + count; first < end; first++)
        sum += squared(*first - *second++);
    return sqrt(sum);
}

void heat(int depth, int rows, int columns, const float *restrict from, float *restrict to)
{
    for (int z = 1; z < depth - 1; z++)
        for (int y = rows - 2; y > 0; y--)
            for (int x = 1; x <= columns - 2; ++x) {
                int at = (z * rows + y) * columns + x;
                to[at] = fmaxf(from[at - rows * columns], from[at + rows * columns]) +
                         0.5 * (from[at + columns] - from[at - 1]);
            }
}

void relax(void)
{
    for (int round = 0; round < rounds % 5; round++)
        for (int i = 1; i < SIDE; i++)
            for (int j = 0; j < SIDE; j += 2)
                field[i][j] = (field[i - 1][j] + field[i][j + 2]) / 2;
}

void scaled_block(int rows, int columns, float *block, int stride)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            block[i * stride + j] *= 2;
}

void filter(int count, int taps, const float *signal, const float *weights, float *filtered)
{
    for (int i = 0; i <= count - taps; i++) {
        float sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum += signal[i + tap] * weights[tap];
        filtered[i] = sum;
    }
}

int main(void)
{
    relax();
    report("relaxed");
    return 0;
}
