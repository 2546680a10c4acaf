/* A table of Vitis HLS results, with the model's estimate for each row. */
#ifndef WHET_BENCH_CALIBRATION_H
#define WHET_BENCH_CALIBRATION_H

#include "apps/bench/bench.h"
#include "backends/fpga/model/estimate.h"

typedef struct {
    const char *kernel, *tool, *settings;
    double cycles;
    Resources resources;
    Estimate estimate;
} Synthesised;

typedef LIST(Synthesised) SynthesisedList;

/* Reads the rows of hls_results.csv, in the bench's calibration folder, that have results. A
 * kernel is NAME.lua in that folder, or else one of apps/bench/sources. */
bool calibration_read(Bench *bench, SynthesisedList *rows);

#endif
