/* The source, and what theory says of its wave. */
#ifndef SPECFEM_PHYSICS_H
#define SPECFEM_PHYSICS_H

#include "block.h"

/* The source's main period: that of a P-wave four elements long. */
#define PERIOD (4 * ELEMENT_LENGTH / P_SPEED)
#define SOURCE_PEAK (1.4 * PERIOD)
#define SOURCE_END (2 * SOURCE_PEAK)

/* The force at the source, which points at the receiver: a Ricker wavelet, and then nothing. */
double source_force(double time);

/* The displacement along the force's line, at that distance in rock that has no faces. */
double exact_displacement(double distance, double time);

/* The energy that Newmark's steps conserve while the source is quiet. */
double wave_energy(const Block *block, Fields fields);

typedef struct {
    double time, height;
} Peak;

/* The highest of samples `dt` apart, interpolated. */
Peak highest_peak(const double *samples, int count, double dt);

#endif
