/* Newmark's steps, with one set of kernels. */
#ifndef SPECFEM_STEPPER_H
#define SPECFEM_STEPPER_H

#include "block.h"

typedef struct {
    float force[3];    /* at the source */
    float recorded[3]; /* the receiver's displacement afterwards */
} Step;

typedef struct Stepper Stepper;
struct Stepper {
    char place[200]; /* where it runs */

    /* Returns when the steps are done. */
    void (*advance)(Stepper *stepper, Step *steps, int count);
    /* Brings the fields that it was opened with up to date. */
    void (*fetch)(Stepper *stepper);
    void (*close)(Stepper *stepper);
};

/* With the kernels that were tuned for the target of this build. */
Stepper *stepper_tuned(const Block *block, Fields fields);

/* With the algorithms as they are written, on one thread of the processor. */
Stepper *stepper_plain(const Block *block, Fields fields);

/* Ends the program unless a kernel returned 0. */
void stepper_check(int status);

/* An array of the properties, as arguments of sem_elastic. */
#define EACH_PROPERTY(of)                                                                          \
    (of)[0], (of)[1], (of)[2], (of)[3], (of)[4], (of)[5], (of)[6], (of)[7], (of)[8],               \
        (of)[JACOBIAN], (of)[KAPPA], (of)[MU]

#endif
