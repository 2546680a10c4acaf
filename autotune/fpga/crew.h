/* Takes batches of designs through the model on every core. A Lua state serves one thread, so each
 * further thread opens the kernel for itself. */
#ifndef WHET_AUTOTUNE_FPGA_CREW_H
#define WHET_AUTOTUNE_FPGA_CREW_H

#include "autotune/database/records.h"
#include "autotune/tuning/variants.h"

typedef struct Crew Crew;

/* The crew lives in `arena`, and works for the variants, which must outlive it. */
Crew *crew_open(Arena *arena, Variants *variants);
void crew_close(Crew *crew);

/* Fills in a record for each point. Their texts last until the next call. False for a mistake in
 * the kernel's file. */
bool crew_estimate(Crew *crew, const Point *points, int count, VariantRecord *records);

#endif
