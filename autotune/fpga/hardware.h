/* Running a design through the vendor's tools and runtime. */
#ifndef WHET_AUTOTUNE_FPGA_HARDWARE_H
#define WHET_AUTOTUNE_FPGA_HARDWARE_H

#include "autotune/tuning/workload.h"
#include "backends/fpga/vendor/driver.h"

/* vendor_build for the setup's board, on every core. Steps have no time limit but the user's. */
bool hardware_build(const Setup *setup, Goal goal, VendorJob *jobs, int count, Arena *arena);

/* Sets the outcome from a job that failed. */
void hardware_failure(const VendorJob *job, Outcome *outcome);

/* The job's code with its image, for a tester whose device is a card or an emulator. */
const Code *hardware_code(Arena *arena, const VendorJob *job);

/* Opens the workload's tester in this mode. `cycles` are the design's, or 0, and tell how long an
 * emulator may take. */
bool hardware_start(Workload *workload, FpgaMode mode, int64_t cycles);

/* The linker may have lowered the clock, and a measured time tells the cycles. */
void hardware_note_clock(const VendorJob *job, const Outcome *measured, DesignRecord *design);

/* "C simulation" */
const char *hardware_mode_name(const Device *device, FpgaMode mode);

#endif
