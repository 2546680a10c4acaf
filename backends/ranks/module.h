/* What whet-mpi.so offers: the few calls of MPI that whet needs, free of any one MPI's types. It is
 * the only file of whet's that is linked to MPI. */
#ifndef WHET_BACKENDS_RANKS_MODULE_H
#define WHET_BACKENDS_RANKS_MODULE_H

#include "backends/ranks/ranks.h"

/* A communicator, and the messages that are under way on it. */
typedef struct Link Link;

/* Functions return MPI's error code, which is 0 for success. */
typedef struct {
    int (*open)(Link **link, RankFacts *facts);
    void (*close)(Link *link);
    int (*start)(Link *link, Message *message);

    /* Sets `found->peer` to RANK_NONE if nothing waits. A negative `from` or `tag` matches all. */
    int (*probe)(Link *link, int from, int tag, Envelope *found);

    /* Forgets the messages that have ended, and chains them through `next`. */
    int (*collect)(Link *link, Message **ended);

    /* Those that no message has matched yet end as MESSAGE_LOST. */
    void (*cancel_receives)(Link *link);

    void (*explain)(int error, char *text, size_t size);
} MpiModule;

/* The name changes with the layout, so that a module of another release is refused. */
#define MPI_MODULE_ENTRY "whet_mpi_module_1"
const MpiModule *whet_mpi_module_1(void);

#endif
