/* What saving and restoring share: the arrays named, and acting as one across the ranks. */
#ifndef WHET_RUNTIME_CHECKPOINT_TOGETHER_H
#define WHET_RUNTIME_CHECKPOINT_TOGETHER_H

#include "runtime/checkpoint/file.h"
#include "runtime/cluster/state.h"

/* Each step does nothing more on this rank once `failure` is set, but meets the others still. */
typedef struct {
    whet_runtime *runtime;
    Cluster *cluster; /* NULL for one rank */
    int rank, size;
    const char *function, *path;
    int count;
    const whet_named *named;
    SavedArray *described; /* for each of those */
    Arena arena;
    CheckpointFile file;
    Failure failure;
} Checkpointing;

/* Waits for all tasks, and checks the arguments, also against the other ranks'. */
bool together_begin(Checkpointing *work, int64_t step);

/* Whether no rank has failed. If one has, all get its failure. */
bool together_agree(Checkpointing *work);

/* Every rank's `bytes` at `ours`, in the order of ranks; NULL on failure. */
void *together_gather(Checkpointing *work, const void *ours, size_t bytes);

/* Replaces each of `count` numbers by its sum over the ranks. */
bool together_add(Checkpointing *work, uint64_t *sums, int count);

/* Where some elements of a named array's storage are in memory, and in the file's array `saved`. */
SavedPart together_part(const whet_named *named, const Box *piece, int saved);

/* Waits until the host may use them. */
bool together_access(Checkpointing *work, Storage *storage, const Box *piece, whet_mode mode);

/* Frees all, and reports as the public functions do. */
whet_status together_end(Checkpointing *work);

#endif
