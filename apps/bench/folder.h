/* The benchmark's scratch folder, which goes however the benchmark ends. */
#ifndef WHET_BENCH_FOLDER_H
#define WHET_BENCH_FOLDER_H

#include "apps/bench/bench.h"

/* Sets the bench's folder, or its diagnostic. */
bool bench_folder_open(Bench *bench);
void bench_folder_close(const Bench *bench);

#endif
