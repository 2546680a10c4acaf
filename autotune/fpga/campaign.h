/* Tuning for an FPGA, where a bitstream takes hours. The model surveys thousands of designs; the
 * fastest are validated by simulation; and, as far as the basis asks, those are synthesised, ranked
 * by their reports, and linked. Each basis has a history of its own. */
#ifndef WHET_AUTOTUNE_FPGA_CAMPAIGN_H
#define WHET_AUTOTUNE_FPGA_CAMPAIGN_H

#include "autotune/tuning/tune.h"

enum { USUAL_DESIGNS = 1000, USUAL_SHORTLIST = 4, MOST_SHORTLIST = 64 };

/* The model cannot rank existing source, so each of its designs is simulated and synthesised. */
enum { USUAL_SOURCE_DESIGNS = 16 };

/* As tune(). `history` is that of the last basis reached, and leads to the earlier ones. */
bool campaign_run(Variants *variants, Database *database, const TuneOptions *options,
                  History *history);

/* Marks the designs that no other beats in both time and utilisation. */
void campaign_mark_front(History *history);

#endif
