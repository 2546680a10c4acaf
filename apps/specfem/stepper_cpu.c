#include "stepper.h"

#include "plain.h"
#include "support.h"
#ifndef OPENCL_DEVICE
#include "tuned.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    __typeof__(newmark_predict_plain) *predict;
    __typeof__(sem_elastic_plain) *forces;
    __typeof__(newmark_correct_plain) *correct;
} Kernels;

typedef struct {
    Stepper base;
    Kernels kernels;
    const Block *block;
    Fields fields;
} Processor;

void stepper_check(int status)
{
    static const char *const causes[] = {"it does not take these sizes", "memory ran out",
                                         "the device failed"};
    if (status)
        fail("a kernel did not run: %s", causes[status - 1]);
}

static void advance(Stepper *stepper, Step *steps, int count)
{
    const Processor *self = (Processor *)stepper;
    const Block *block = self->block;
    float *displ = self->fields.displ, *veloc = self->fields.veloc, *accel = self->fields.accel;
    for (Step *step = steps; step < steps + count; step++) {
        stepper_check(self->kernels.predict(block->nglob, block->dt, displ, veloc, accel));
        memcpy(&accel[3 * block->source], step->force, sizeof step->force);
        stepper_check(self->kernels.forces(block->nspec, block->nglob, block->ibool,
                                           EACH_PROPERTY(block->properties), displ, accel));
        stepper_check(
            self->kernels.correct(block->nglob, block->dt, block->inverse_mass, veloc, accel));
        memcpy(step->recorded, &displ[3 * block->receiver], sizeof step->recorded);
    }
}

static void fetch(Stepper *stepper)
{
    (void)stepper; /* the steps work in place */
}

static void close_processor(Stepper *stepper)
{
    free(stepper);
}

static Stepper *open_processor(const Block *block, Fields fields, Kernels kernels,
                               const char *place)
{
    Processor *self = allocate(1, sizeof *self);
    *self = (Processor){{"", advance, fetch, close_processor}, kernels, block, fields};
    snprintf(self->base.place, sizeof self->base.place, "%s", place);
    return &self->base;
}

Stepper *stepper_plain(const Block *block, Fields fields)
{
    Kernels kernels = {newmark_predict_plain, sem_elastic_plain, newmark_correct_plain};
    return open_processor(block, fields, kernels, "one core");
}

#ifndef OPENCL_DEVICE
Stepper *stepper_tuned(const Block *block, Fields fields)
{
    Kernels kernels = {newmark_predict, sem_elastic, newmark_correct};
    return open_processor(block, fields, kernels, "OpenMP's threads");
}
#endif
