/* Each rank writes what it holds into one new file, which takes the old one's name only when all of
 * it is on the disk. No elements pass between ranks. */
#include "runtime/checkpoint/together.h"
#include "runtime/cluster/directory.h"
#include "runtime/sequence/sequence.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Checkpointing *work;
    int array;
} Saving;

static bool check_system(Checkpointing *work, bool succeeded, const char *path, const char *remedy)
{
    if (!succeeded && !work->failure.status)
        failure_set(&work->failure, WHET_FAILED, "%s: cannot write the checkpoint: %s%s", path,
                    strerror(errno), remedy);
    return !work->failure.status;
}

static bool check_parts(Checkpointing *work, int index)
{
    const whet_named *named = &work->named[index];
    Box ours = together_part(named, &named->array->box, index).box;
    const Box *boxes = together_gather(work, &ours, sizeof ours);
    if (!boxes)
        return false;
    Box whole = saved_frame(&work->described[index]);
    int64_t missing = box_volume(&whole);
    for (int rank = 0; rank < work->size && !work->failure.status; rank++) {
        missing -= box_volume(&boxes[rank]);
        if (rank > work->rank && box_intersect(&ours, &boxes[rank], NULL))
            failure_set(&work->failure, WHET_INVALID,
                        "whet_checkpoint: the parts of '%s' on ranks %d and %d overlap; save views "
                        "without the ghost cells",
                        named->name, work->rank, rank);
    }
    if (missing > 0 && !work->failure.status)
        failure_set(&work->failure, WHET_INVALID,
                    "whet_checkpoint: the ranks' parts of '%s' leave out some of the whole",
                    named->name);
    return together_agree(work);
}

static bool plan(Checkpointing *work, int64_t step)
{
    work->file.path = work->path;
    work->file.step = step;
    if (checkpoint_file_plan(&work->file, work->count, &work->failure)) {
        memcpy(work->file.arrays, work->described, sizeof(SavedArray) * (size_t)work->count);
        checkpoint_file_place(&work->file, &work->failure);
    }
    bool fine = together_agree(work);
    for (int i = 0; fine && i < work->count; i++)
        fine = !work->named[i].first || check_parts(work, i);
    return fine;
}

static void create(Checkpointing *work, const char *partial)
{
    struct stat old;
    bool exists = !stat(work->path, &old);
    if (exists && !S_ISREG(old.st_mode)) {
        failure_set(&work->failure, WHET_INVALID,
                    "%s: this is not a file, so a checkpoint cannot replace it", work->path);
        return;
    }
    unlink(partial); /* so that a rank left from a killed run writes to another file */
    work->file.descriptor =
        open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? old.st_mode & 0666 : 0666);
    check_system(work, work->file.descriptor >= 0, work->path, "");
}

static void write_piece(void *context, const Box *piece, int rank)
{
    const Saving *saving = context;
    Checkpointing *work = saving->work;
    const whet_named *named = &work->named[saving->array];
    if (rank != work->rank || !together_access(work, named->array->storage, piece, WHET_READ))
        return;
    SavedPart part = together_part(named, piece, saving->array);
    checkpoint_file_write(&work->file, &part, &work->failure);
}

static bool write_elements(Checkpointing *work, const char *partial)
{
    if (work->rank) {
        work->file.descriptor = open(partial, O_WRONLY | O_CLOEXEC);
        check_system(work, work->file.descriptor >= 0, work->path,
                     "; all ranks must see the same folder");
    }
    uint64_t *sums = ARENA_NEW(&work->arena, uint64_t, work->count + 1);
    for (int i = 0; i < work->count; i++) {
        const whet_array *array = work->named[i].array;
        Saving saving = {work, i};
        if (cluster_is_implicit(work->runtime))
            directory_visit_holders(work->cluster, array->storage, &array->box, write_piece,
                                    &saving);
        else
            write_piece(&saving, &array->box, work->named[i].first ? work->rank : 0);
        sums[i] = work->file.arrays[i].sum;
    }
    if (work->rank && !work->failure.status)
        check_system(work, !fsync(work->file.descriptor), work->path, "");
    if (!together_agree(work) || !together_add(work, sums, work->count))
        return false;
    for (int i = 0; i < work->count; i++)
        work->file.arrays[i].sum = sums[i];
    return true;
}

static void commit(Checkpointing *work, const char *partial)
{
    if (!checkpoint_file_write_table(&work->file, &work->failure) ||
        !check_system(work, !fsync(work->file.descriptor) && !rename(partial, work->path),
                      work->path, ""))
        return;
    /* The new name must reach the disk too. Where a folder cannot be synced, either file is whole.
     */
    int folder = open(dirname(arena_format(&work->arena, "%s", work->path)), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static void save(Checkpointing *work)
{
    char target[PATH_MAX];
    struct stat facts;
    if (!lstat(work->path, &facts) && S_ISLNK(facts.st_mode) && realpath(work->path, target))
        work->path = arena_format(&work->arena, "%s", target); /* so that the link stays */
    const char *partial = arena_format(&work->arena, "%s.partial", work->path);
    if (work->rank == 0)
        create(work, partial);
    if (together_agree(work) && write_elements(work, partial)) {
        if (work->rank == 0)
            commit(work, partial);
        together_agree(work);
    }
    if (work->failure.status && work->rank == 0 && work->file.descriptor >= 0)
        unlink(partial);
}

whet_status whet_checkpoint(whet_runtime *runtime, const char *path, int64_t step, int count,
                            const whet_named *arrays)
{
    whet_status status = sequence_enter_unrecorded(runtime, "whet_checkpoint");
    if (status)
        return status;
    Checkpointing work = {runtime, .function = "whet_checkpoint", path, count, arrays};
    if (together_begin(&work, step) && plan(&work, step))
        save(&work);
    return together_end(&work);
}
