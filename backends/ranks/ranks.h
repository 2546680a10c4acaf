/* Messages between the processes that `mpirun` or `srun` started, on a communicator of our own.
 *
 * With no launcher there is one rank, and MPI is never loaded. Waiting sleeps. A Ranks is for one
 * thread at a time.
 *
 * Failure spreads: after ranks_fail on any rank, or a wait for a rank that has closed, messages
 * under way end and new ones are refused on every rank, with the first cause. */
#ifndef WHET_BACKENDS_RANKS_H
#define WHET_BACKENDS_RANKS_H

#include "backends/system/files.h"
#include "backends/system/watch.h"

#include <stdint.h>

typedef struct Ranks Ranks;

typedef struct {
    int rank, size;
    int host_rank, host_size; /* among those that share this machine */
    int host;                 /* the lowest of their ranks, which names the machine */
    int tag_count;            /* tags run from 0 to below this, at least 32000 */
    bool any_thread;          /* false: only the thread that started MPI may use a Ranks */
} RankFacts;

enum { RANK_ANY = -1, RANK_NONE = -2, TAG_COLLECTIVE = -1 };

/* How many processes the launcher started: 1 if there is none. It only reads the environment. */
int ranks_launched(void);

/* The same, for the processes on this machine, with this one's place among them. */
typedef struct {
    int rank, size;
} HostShare;

HostShare ranks_launched_here(void);

/* Deals out `count` devices: each goes to one rank, unless there are too few to go round. */
bool ranks_takes_device(HostShare share, int device, int count);

/* Every rank calls these. MPI is started unless the program has done so, and is then finalised at
 * exit. Closing waits for all ranks, and fails if the ranks have, or if a message was never
 * received. `watch` follows every wait; an interruption fails the ranks. */
Ranks *ranks_open(Watch watch, Diagnostic *diagnostic);
bool ranks_close(Ranks *ranks, Diagnostic *diagnostic);

const RankFacts *ranks_facts(const Ranks *ranks);

/* Tells every rank, which reports "rank N: cause". Only the first failure counts. */
void ranks_fail(Ranks *ranks, const char *cause);

/* A few words outside all tags, which need no receive: ranks_poll hands them to the listener, if
 * there is one. They are dropped after a failure. */
typedef struct {
    uint64_t words[3];
} Remark;

typedef void RemarkListener(void *context, int from, const Remark *remark);
void ranks_listen(Ranks *ranks, RemarkListener *listener, void *context);
void ranks_remark(Ranks *ranks, int to, const Remark *remark);

typedef enum { MESSAGE_PENDING, MESSAGE_DONE, MESSAGE_LOST } MessageState;

/* The caller's, and like its data it stays in place until it is no longer pending. */
typedef struct Message {
    bool sending;
    int peer, tag; /* another rank; those of one peer and tag arrive in order */
    void *data;
    size_t bytes;                           /* a receive names the exact size, or probes first */
    void (*ended)(struct Message *message); /* called by ranks_poll; or NULL */
    void *context;

    MessageState state;
    size_t arrived; /* the bytes that were sent to a receive */
    struct Message *next;
} Message;

/* A message that is refused is not pending, and `ended` is not called. */
bool ranks_start(Ranks *ranks, Message *message, Diagnostic *diagnostic);

/* Moves messages on, without waiting. Returns false once the ranks have failed; pending messages
 * still need polling until they end. */
bool ranks_poll(Ranks *ranks, Diagnostic *diagnostic);

/* How long to sleep before polling again, when nothing has happened for `idle` seconds. */
double ranks_patience(double idle);
void ranks_pause(double idle);

typedef struct {
    int peer, tag;
    size_t bytes;
} Envelope;

/* Polls, and looks for a message that waits to be received; `from` may be RANK_ANY. The peer
 * found is RANK_NONE if there is none. It fails if none can ever come. */
bool ranks_probe(Ranks *ranks, int from, int tag, Envelope *found, Diagnostic *diagnostic);

/* Start and wait in one. */
bool ranks_send(Ranks *ranks, int to, int tag, const void *data, size_t bytes,
                Diagnostic *diagnostic);
bool ranks_receive(Ranks *ranks, int from, int tag, void *data, size_t bytes,
                   Diagnostic *diagnostic);

/* In a binomial tree of `size` places, how many a place's subtree may hold. Its parent is that far
 * before it, and its children are at each lower power of two after it. */
int ranks_tree_reach(int place, int size);

/* Collectives wait. All ranks call them in one order, and they work on one rank too. */

bool ranks_broadcast(Ranks *ranks, int root, void *data, size_t bytes, Diagnostic *diagnostic);

/* `all` has `bytes` for each rank, and ours are in their place already. */
bool ranks_all_gather(Ranks *ranks, void *all, size_t bytes, Diagnostic *diagnostic);

/* If `diagnostic` holds an error on any rank, all get that of the lowest, and false. The ranks
 * themselves stay usable. */
bool ranks_agree(Ranks *ranks, Diagnostic *diagnostic);

#endif
