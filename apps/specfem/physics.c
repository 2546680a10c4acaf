#include "physics.h"

#include <math.h>

enum { QUADRATURE_POINTS = 400 };

static const double PEAK_FORCE = 1e10;

double source_force(double time)
{
    double phase = M_PI * (time - SOURCE_PEAK) / PERIOD;
    return time > 0 && time < SOURCE_END
               ? PEAK_FORCE * (1 - 2 * phase * phase) * exp(-phase * phase)
               : 0;
}

/* Stokes's solution (Aki and Richards, Quantitative Seismology, section 4.2). On this line it has
 * the P-wave, no S-wave, and a near field that lasts from the arrival of one to that of the other.
 */
double exact_displacement(double distance, double time)
{
    double p_delay = distance / P_SPEED, near_field = 0;
    double width = (distance / S_SPEED - p_delay) / QUADRATURE_POINTS;
    for (int i = 0; i < QUADRATURE_POINTS; i++) {
        double delay = p_delay + (i + 0.5) * width;
        near_field += delay * source_force(time - delay) * width;
    }
    return (source_force(time - p_delay) / (P_SPEED * P_SPEED) +
            2 * near_field / (distance * distance)) /
           (4 * M_PI * DENSITY * distance);
}

/* With no source the elastic forces are mass times acceleration, which gives the strain energy. The
 * last term belongs to the scheme, and vanishes with the step. */
double wave_energy(const Block *block, Fields fields)
{
    double total = 0, dt = block->dt;
    for (int64_t i = 0; i < 3 * block->nglob; i++) {
        double u = fields.displ[i], v = fields.veloc[i], a = fields.accel[i];
        total += (v * v - u * a - dt * dt / 4 * a * a) / (2 * block->inverse_mass[i]);
    }
    return total;
}

Peak highest_peak(const double *samples, int count, double dt)
{
    int top = 1;
    for (int i = 2; i < count - 1; i++)
        top = samples[i] > samples[top] ? i : top;
    double slope = (samples[top + 1] - samples[top - 1]) / 2;
    double shift = slope / (2 * samples[top] - samples[top - 1] - samples[top + 1]);
    return (Peak){(top + shift) * dt, samples[top] + slope * shift / 2};
}
