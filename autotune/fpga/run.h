/* One validated call of an FPGA design, as near to the hardware as the basis asks. */
#ifndef WHET_AUTOTUNE_FPGA_RUN_H
#define WHET_AUTOTUNE_FPGA_RUN_H

#include "autotune/tuning/variants.h"
#include "autotune/tuning/workload.h"

typedef struct {
    Basis basis;     /* the caller sets this, */
    bool avoids_xrt; /* and this, for a plain simulation on the model's basis */
    Outcome outcome; /* whose times are of that basis, and never a simulation's own */
    DesignRecord design;
    const char *ran_on; /* "software emulation" */
    const char *note;   /* for the user; or NULL */
} DesignRun;

/* As tester_run, for a workload that has its expected values. Texts live in `arena`. */
bool design_run(Workload *workload, const Generated *generated, Arena *arena, DesignRun *run);

#endif
