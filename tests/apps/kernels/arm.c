/* Runs a scheduled kernel and its plain algorithm on the same seeded arrays. The test defines
 * SCHEDULED and PLAIN as calls, in which ARRAY(number, type) stands for each array. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ELEMENTS = 1 << 15, MOST_ARRAYS = 20, NODES = 50 };
enum Type { float_type, double_type, int32_t_type, uint8_t_type };

static struct {
    enum Type type;
    void *values;
} arrays[2][MOST_ARRAYS];
static int side;

static void *seeded(int number, enum Type type)
{
    void *values = calloc(ELEMENTS, sizeof(double));
    uint32_t state = (uint32_t)number;
    for (int i = 0; i < ELEMENTS; i++) {
        state = state * 1664525 + 1013904223;
        double fraction = (state >> 8) / 16777216.0;
        if (type == float_type)
            ((float *)values)[i] = (float)(fraction + 0.5);
        else if (type == double_type)
            ((double *)values)[i] = fraction + 0.5;
        else if (type == int32_t_type)
            ((int32_t *)values)[i] = (int32_t)(fraction * NODES);
        else
            ((uint8_t *)values)[i] = (uint8_t)(fraction * 256);
    }
    arrays[side][number].type = type;
    return arrays[side][number].values = values;
}

static double element(int which, int number, int index)
{
    const void *values = arrays[which][number].values;
    enum Type type = arrays[which][number].type;
    if (type == float_type || type == double_type)
        return type == float_type ? ((const float *)values)[index]
                                  : ((const double *)values)[index];
    return type == int32_t_type ? ((const int32_t *)values)[index]
                                : ((const uint8_t *)values)[index];
}

#define ARRAY(number, type) seeded(number, type##_type)

#ifndef SCHEDULED
#define SCHEDULED (seeded(0, float_type) != NULL)
#define PLAIN SCHEDULED
#endif

int main(void)
{
    int status = SCHEDULED;
    side = 1;
    status |= PLAIN;
    for (int number = 0; number < MOST_ARRAYS && arrays[0][number].values; number++) {
        double error = 0, largest = 0;
        for (int i = 0; i < ELEMENTS; i++) {
            double difference = fabs(element(0, number, i) - element(1, number, i));
            error = isnan(difference) ? INFINITY : fmax(error, difference);
            largest = fmax(largest, fabs(element(1, number, i)));
        }
        if (error > largest * (arrays[0][number].type == float_type ? 3e-5 : 1e-12)) {
            printf("array %d differs by %g of %g\n", number, error, largest);
            status = 1;
        }
    }
    return status;
}
