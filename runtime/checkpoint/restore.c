/* The ranks check the whole file between them, and only then does each read what it is to hold. */
#include "runtime/checkpoint/together.h"
#include "runtime/cluster/directory.h"
#include "runtime/sequence/sequence.h"

#include <string.h>

typedef struct {
    Checkpointing *work;
    const whet_named *named;
    int saved;
} Restoring;

static bool open_alike(Checkpointing *work)
{
    bool is_open = checkpoint_file_open(&work->file, work->path, &work->failure);
    uint64_t ours = is_open ? work->file.table_sum : 0;
    const uint64_t *sums = together_gather(work, &ours, sizeof ours);
    for (int rank = 0; sums && rank < work->size; rank++)
        if (sums[rank] != ours && (is_open || work->failure.status == WHET_UNAVAILABLE))
            failure_set(&work->failure, WHET_FAILED,
                        "%s: the ranks do not all see the same checkpoint; keep it in a folder "
                        "that they share",
                        work->path);
    return together_agree(work);
}

static const char *describe(Arena *arena, const SavedArray *array)
{
    const char *text = type_name(array_core_type((whet_type)array->type));
    for (uint32_t i = 0; i < array->rank; i++)
        text = arena_format(arena, "%s[%lld]", text, (long long)array->shape[i]);
    return text;
}

/* Its index in the file, or -1. */
static int find(Checkpointing *work, const SavedArray *wanted)
{
    for (int i = 0; i < work->file.count; i++) {
        const SavedArray *saved = &work->file.arrays[i];
        if (strcmp(saved->name, wanted->name) != 0)
            continue;
        if (saved->type == wanted->type && saved->rank == wanted->rank &&
            !memcmp(saved->shape, wanted->shape, sizeof saved->shape))
            return i;
        failure_set(&work->failure, WHET_INVALID,
                    "%s: the checkpoint's '%s' is %s, but the program's is %s", work->path,
                    wanted->name, describe(&work->arena, saved), describe(&work->arena, wanted));
        return -1;
    }
    failure_set(&work->failure, WHET_INVALID,
                "%s: the checkpoint has no array '%s'; it may be another program's", work->path,
                wanted->name);
    return -1;
}

static bool verify(Checkpointing *work)
{
    const CheckpointFile *file = &work->file;
    uint64_t *sums = ARENA_NEW(&work->arena, uint64_t, file->count + 1);
    for (int i = 0; i < file->count && !work->failure.status; i++)
        checkpoint_file_sum(file, i, work->rank, work->size, &sums[i], &work->failure);
    bool fine = together_agree(work) && together_add(work, sums, file->count);
    for (int i = 0; fine && i < file->count; i++)
        fine = checkpoint_file_compare(file, i, sums[i], &work->failure);
    return fine;
}

static void read_piece(void *context, const Box *piece, int rank)
{
    const Restoring *restoring = context;
    Checkpointing *work = restoring->work;
    Storage *storage = restoring->named->array->storage;
    if (cluster_is_implicit(work->runtime))
        directory_claim(work->cluster, storage, piece, rank);
    if ((rank != work->rank && rank != EVERY_RANK) ||
        !together_access(work, storage, piece, WHET_WRITE))
        return;
    SavedPart part = together_part(restoring->named, piece, restoring->saved);
    checkpoint_file_read(&work->file, &part, &work->failure);
}

static bool restore(Checkpointing *work)
{
    Restoring *all = ARENA_NEW(&work->arena, Restoring, work->count + 1);
    for (int i = 0; i < work->count && !work->failure.status; i++)
        all[i] = (Restoring){work, &work->named[i], find(work, &work->described[i])};
    if (!verify(work))
        return false;
    if (work->cluster)
        cluster_begin(work->cluster);
    for (int i = 0; i < work->count; i++) {
        const whet_array *array = work->named[i].array;
        if (cluster_is_implicit(work->runtime) && !array->storage->is_wrapped)
            directory_visit_homes(work->cluster, array->storage, &array->box, read_piece, &all[i]);
        else
            read_piece(&all[i], &array->box, EVERY_RANK);
    }
    if (work->cluster)
        cluster_end(work->cluster);
    return together_agree(work);
}

/* Only a missing file may give WHET_UNAVAILABLE, or a program would start afresh over its own
 * checkpoint. */
static whet_status as_fault(whet_status status)
{
    return status == WHET_UNAVAILABLE ? WHET_FAILED : status;
}

whet_status whet_restore(whet_runtime *runtime, const char *path, int64_t *step, int count,
                         const whet_named *arrays)
{
    whet_status status = sequence_enter_unrecorded(runtime, "whet_restore");
    if (status)
        return as_fault(status);
    Checkpointing work = {runtime, .function = "whet_restore", path, count, arrays};
    if (!together_begin(&work, 0))
        return as_fault(together_end(&work));
    if (open_alike(&work) && restore(&work) && step)
        *step = work.file.step;
    return together_end(&work);
}
