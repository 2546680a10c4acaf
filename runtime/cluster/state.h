/* What the files of runtime/cluster/ and runtime/checkpoint/ share. */
#ifndef WHET_RUNTIME_CLUSTER_STATE_H
#define WHET_RUNTIME_CLUSTER_STATE_H

#include "backends/ranks/ranks.h"
#include "runtime/cluster/cluster.h"

/* Messages between two ranks are matched by their order in a channel. */
typedef enum {
    CHANNEL_COMMON, /* for what all ranks queue in one order */
    CHANNEL_PAIR,   /* for whet_send and whet_receive */
    CHANNEL_COUNT
} Channel;

typedef struct {
    uint32_t sent[CHANNEL_COUNT], received[CHANNEL_COUNT]; /* queued so far */
    int under_way;                                         /* under `transport` */
} Correspondent;

typedef struct Transfer Transfer;
typedef struct Parcel Parcel;

enum { HISTORY_LENGTH = 1 << 15, LIMIT_ARRIVALS = 32 };

struct Cluster {
    whet_runtime *runtime;
    ClusterMode mode;
    int rank, size, tag_count;
    bool any_thread;
    Correspondent *correspondents;

    /* The application's, which queues one thing at a time. */
    pthread_mutex_t queueing;
    int64_t directories, homes;   /* given out so far */
    Parcel *parcels;              /* sent to ourselves, the oldest first */
    Use arrivals[LIMIT_ARRIVALS]; /* for the present call */
    int arrival_count;            /* past the limit if there are more */

    /* See agreement.c. */
    uint64_t digest;
    _Atomic uint64_t operations;
    _Atomic uint32_t history[HISTORY_LENGTH];

    /* See progress.c. */
    pthread_mutex_t transport; /* held to use `ranks` */
    Ranks *ranks;
    Transfer *ended;
    double last_news;

    pthread_mutex_t lock; /* for these; no other is taken under it */
    pthread_cond_t wake;
    Transfer *waiting; /* to be started */
    Diagnostic cause;
    bool is_dozing, is_closing, has_thread;
    pthread_t thread;

    atomic_int active; /* transfers that have begun and not ended */
};

/* The rows of `box` that are a rank's. */
Box cluster_block(const Cluster *cluster, const Box *box, int rank);
int64_t cluster_block_start(int64_t extent, int rank, int size);

/* Around whatever a public function queues. */
void cluster_begin(Cluster *cluster);
void cluster_end(Cluster *cluster);

/* It reports as the public functions do. */
whet_status cluster_check_rank(whet_runtime *runtime, const char *function, int rank);

#endif
