/* C that reads like something simpler than it is. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static const int terms = 3;
static int lookup[2] = {5, 9};

void corners(int n, unsigned seed, const int *in, int *out)
{
    for (unsigned i = 0; i < n; i++) {
        int *result = out + 12 * i, value = in[i], limit = value & 1 ? -1 : 3, round;
        for (round = 0; round != limit; round++)
            if (in[(i + round) % n] & 1 && round > 4)
                break;
        result[0] = round;
        size_t place;
        for (place = 0; place < SIZE_MAX; place++)
            if (in[place] == value || place > 3)
                break;
        result[1] = place;

        result[2] = in[(i + 2 * seed) % n];
        result[3] = (int)(i * 1664525u) % 7 + ((int)(i * 1664525u) < 0) + (int)(i << 24) / 256;
        result[4] = i * n * n % 13 + (size_t)i * i * i * i * i % 11;
        result[5] = (i & 1 ? i * 2654435761u : i) / 3;
        result[6] = (int)((unsigned)value << 31) / 3;
        unsigned count = value & 7;
        result[7] = (value >> count) ^ ((unsigned)value >> count);

        result[8] = 1000 * fmodf(value % 1000, 0.1f);
        result[9] = fmaxf(0, sqrtf(value % 1000));
        _Bool is_odd = value & 1;
        result[10] = lookup[is_odd];
        unsigned sum = i, stride = value;
        for (int term = 0; term < terms; term++) {
            result[10] += term;
            sum += stride;
        }
        result[11] = sum / 3;
    }
}

void planes(size_t count, float *grid)
{
    for (size_t z = 0; z < count; z++) {
        int start = z * 4225;
        for (int i = 0; i < 4225; i++)
            grid[start + i] *= 2;
    }
}

void diagonal(short order, float matrix[order][order])
{
    for (int i = 0; i < order; i++)
        matrix[i][i] = 1;
}
