/* Records what is shown beside a winner later, when its kernel and its device may be out of reach.
 */
#ifndef WHET_AUTOTUNE_WINNER_H
#define WHET_AUTOTUNE_WINNER_H

#include "autotune/tuning/history.h"

/* That is the device's limits, and for an FPGA the source, which no finals have recorded. Limits
 * take a few seconds to measure, so a short run goes without unless $WHET_ROOFLINE says otherwise.
 * If one cannot be measured the run still stands, and `failure` tells why. */
bool winner_document(const History *history, const Variants *variants, double budget_seconds,
                     Diagnostic *failure);

#endif
