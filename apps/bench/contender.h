/* One form of a peer, in a child process that is stopped except while it is timed, so that its idle
 * threads cannot spin. The benchmark itself loads no driver and starts no thread, so it may fork.
 */
#ifndef WHET_BENCH_CONTENDER_H
#define WHET_BENCH_CONTENDER_H

#include "apps/bench/peer.h"

#include <sys/types.h>

typedef struct {
    bool ok;
    Diagnostic diagnostic; /* not ok, and no diagnostic: the form makes no sense here */
    char label[128];
    double error;   /* its largest difference from whet's output, over the largest magnitude */
    double seconds; /* of one call, in the last round */
} Reply;

typedef struct {
    const Peer *peer;
    pid_t process; /* 0 once it has ended */
    int socket;
    int timeout; /* seconds, for each reply */
    Reply reply;
    double *seconds; /* of each round */
} Contender;

/* Opens the form and calls it once. Whet's own contender leaves its results in the job's problem,
 * and the others compare theirs with them. */
Contender contender_start(Bench *bench, const Job *job, const Peer *peer, int form, bool is_whet);

/* Does nothing once the contender has failed. */
void contender_time(Contender *contender, int round);

void contender_end(Contender *contender);

#endif
