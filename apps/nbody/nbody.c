/* A cloud of bodies that falls in on itself. Each step is one call, split across all devices and
 * ranks. Every part reads all the bodies, so whet gathers them between steps; the velocities stay
 * where they are. */
#include "apps/example/example.h"

#include <math.h>
#include <stdlib.h>

static int64_t n = 4096, steps = 10;
static const double duration = 0.1, softening = 0.01;

static double cloud(int64_t body, int64_t field)
{
    return field < 3 ? example_noise(body, field) : 1.0 / (double)n;
}

static void accelerate(const double *bodies, const double *body, double *velocity, double dt)
{
    for (const double *other = bodies; other < bodies + 4 * n; other += 4) {
        double apart[] = {other[0] - body[0], other[1] - body[1], other[2] - body[2]};
        double square = softening + apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
        double strength = other[3] / (square * sqrt(square));
        for (int axis = 0; axis < 3; axis++)
            velocity[axis] += dt * strength * apart[axis];
    }
}

static double *serial(void)
{
    double *bodies = example_plain(n, 4, cloud), dt = duration / (double)steps;
    double *velocities = example_allocate(3 * n, sizeof *velocities);
    for (int64_t step = 0; step < steps; step++) {
        for (int64_t i = 0; i < n; i++)
            accelerate(bodies, &bodies[4 * i], &velocities[3 * i], dt);
        for (int64_t i = 0; i < n; i++)
            for (int axis = 0; axis < 3; axis++)
                bodies[4 * i + axis] += dt * velocities[3 * i + axis];
    }
    free(bodies);
    return velocities;
}

int main(int count, char **words)
{
    (void)count;
    const Option options[] = {
        {"size", "bodies", &n, 1000000}, {"steps", "of time", &steps, 10000}, {0}};
    whet_runtime *whet = example_open(words, "implicit", options);
    whet_kernel *attract = whet_load(whet, KERNELS "/attract.lua");
    whet_array *bodies[] = {example_matrix(whet, WHET_F32, n, 4, cloud),
                            whet_new(whet, WHET_F32, 2, (int64_t[]){n, 4})};
    whet_array *velocities = whet_new(whet, WHET_F32, 2, (int64_t[]){n, 3});

    for (int64_t step = 0; step < steps; step++)
        WHET_CALL(attract, WHET_ALL, duration / (double)steps, softening, bodies[step % 2],
                  bodies[1 - step % 2], velocities);

    example_wait(whet);
    return example_check(whet, velocities, serial, 1e-4);
}
