/* whet's own contender: a kernel tuned, exported and built as a user would. */
#ifndef WHET_BENCH_EXPORTED_H
#define WHET_BENCH_EXPORTED_H

#include "apps/bench/peer.h"

/* Returns the contender for the bench's target, and says what won and how long it took to find.
 * NULL on failure. */
const Peer *exported_prepare(Bench *bench, const Job *job, const char **tuning);

#endif
