/* The benchmark's scratch folder, which goes however the benchmark ends. */
#ifndef WHET_BENCH_SCRATCH_H
#define WHET_BENCH_SCRATCH_H

#include "apps/bench/bench.h"

/* Sets the bench's folder, or its diagnostic. */
bool scratch_open(Bench *bench);
void scratch_close(const Bench *bench);

#endif
