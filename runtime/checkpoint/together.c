#include "runtime/checkpoint/together.h"

#include "backends/system/key.h"
#include "runtime/cluster/agreement.h"
#include "runtime/cluster/progress.h"
#include "runtime/task/scheduler.h"

#include <string.h>

bool together_agree(Checkpointing *work)
{
    Failure *failure = &work->failure;
    if (!work->cluster)
        return !failure->status;
    Diagnostic shared = {0}; /* led by the status, as a digit */
    if (failure->status)
        diagnose(&shared, NO_POSITION, "%d%s", failure->status, failure->diagnostic.text);
    Ranks *ranks = progress_borrow(work->cluster);
    bool agreed = ranks_agree(ranks, &shared);
    progress_return(work->cluster);
    if (agreed)
        return true;
    bool has_status = shared.text[0] > '0' && shared.text[0] <= '9';
    return failure_set(failure, has_status ? (whet_status)(shared.text[0] - '0') : WHET_FAILED,
                       "%s", shared.text + has_status);
}

void *together_gather(Checkpointing *work, const void *ours, size_t bytes)
{
    char *all = arena_allocate(&work->arena, bytes * (size_t)work->size + 1);
    memcpy(all + bytes * (size_t)work->rank, ours, bytes);
    if (!work->cluster)
        return all;
    Diagnostic diagnostic = {0};
    if (!ranks_all_gather(progress_borrow(work->cluster), all, bytes, &diagnostic)) {
        failure_set(&work->failure, WHET_FAILED, "%s", diagnostic.text);
        all = NULL;
    }
    progress_return(work->cluster);
    return all;
}

bool together_add(Checkpointing *work, uint64_t *sums, int count)
{
    const uint64_t *all = together_gather(work, sums, sizeof *sums * (size_t)count);
    for (int i = 0; all && i < count; i++) {
        sums[i] = 0;
        for (int rank = 0; rank < work->size; rank++)
            sums[i] += all[(size_t)rank * (size_t)count + (size_t)i];
    }
    return all;
}

static bool refuse(Checkpointing *work, int index, const char *cause)
{
    const char *name = work->named[index].name;
    return failure_set(&work->failure, WHET_INVALID, "%s: array %d ('%.64s') %s", work->function,
                       index + 1, name ? name : "", cause);
}

static bool describe(Checkpointing *work, int index)
{
    const whet_named *named = &work->named[index];
    const whet_array *array = named->array;
    SavedArray *saved = &work->described[index];
    if (!named->name || !*named->name || strlen(named->name) >= SAVED_NAME_BYTES)
        return refuse(work, index, "needs a name of 1 to 63 bytes");
    for (int i = 0; i < index; i++)
        if (!strcmp(work->described[i].name, named->name))
            return refuse(work, index, "has the name of an earlier one");
    if (!array || array->storage->runtime != work->runtime)
        return refuse(work, index, array ? "belongs to another runtime" : "is NULL");
    if (!named->first != !named->whole)
        return refuse(work, index, "needs both `first` and `whole`, or neither");
    if (named->first && cluster_is_implicit(work->runtime))
        return refuse(work, index, "is shared by implicit ranks; leave `first` and `whole` NULL");
    *saved = (SavedArray){.type = whet_element_type(array), .rank = (uint32_t)array->rank};
    memcpy(saved->name, named->name, strlen(named->name));
    for (int i = 0; i < array->rank; i++) {
        int64_t extent = whet_extent(array, i);
        saved->shape[i] = named->whole ? named->whole[i] : extent;
        if (named->first && (named->first[i] < 0 || saved->shape[i] < extent ||
                             named->first[i] > saved->shape[i] - extent))
            return refuse(work, index, "sticks out of the whole that it is a part of");
    }
    return true;
}

static bool check_arguments(Checkpointing *work)
{
    if (!work->path || !*work->path)
        return failure_set(&work->failure, WHET_INVALID, "%s: it needs a path", work->function);
    if (work->count < 0 || work->count > LIMIT_SAVED_ARRAYS || (work->count && !work->named))
        return failure_set(&work->failure, WHET_INVALID, "%s: it needs a list of 0 to %d arrays",
                           work->function, LIMIT_SAVED_ARRAYS);
    work->described = ARENA_NEW(&work->arena, SavedArray, work->count + 1);
    for (int i = 0; i < work->count; i++)
        if (!describe(work, i))
            return false;
    return true;
}

static bool check_alike(Checkpointing *work, int64_t step)
{
    Key key = {0};
    key_add(&key, &step, sizeof step);
    key_add_text(&key, work->function);
    key_add_text(&key, work->path);
    key_add(&key, work->described, sizeof(SavedArray) * (size_t)work->count);
    for (int i = 0; i < work->count; i++)
        key_add_text(&key, work->named[i].first ? "part" : "all");
    const Key *keys = together_gather(work, &key, sizeof key);
    for (int rank = 1; keys && rank < work->size; rank++)
        if (!key_equal(&keys[0], &keys[rank]))
            return failure_set(&work->failure, WHET_INVALID,
                               "%s: ranks 0 and %d differ in the path, the step, or the arrays' "
                               "names, types or shapes; give all the same",
                               work->function, rank);
    return keys;
}

bool together_begin(Checkpointing *work, int64_t step)
{
    whet_runtime *runtime = work->runtime;
    work->file.descriptor = -1;
    work->size = 1;
    Cluster *cluster = runtime->cluster;
    if (cluster && cluster->size > 1) {
        work->cluster = cluster;
        work->rank = cluster->rank;
        work->size = cluster->size;
        cluster_begin(cluster);
        agreement_add(cluster, -1);
        cluster_end(cluster);
    }
    runtime_wait(runtime);
    /* After a failure the arrays may not be what the program takes them for. */
    pthread_mutex_lock(&runtime->lock);
    work->failure = runtime->failure;
    pthread_mutex_unlock(&runtime->lock);
    if (!work->failure.status)
        check_arguments(work);
    return together_agree(work) && check_alike(work, step);
}

SavedPart together_part(const whet_named *named, const Box *piece, int saved)
{
    const whet_array *array = named->array;
    SavedPart part = {saved, *piece, storage_address(array->storage, piece)};
    box_strides(&array->storage->frame, part.strides);
    for (int i = 0; i < piece->rank; i++) {
        int64_t shift =
            (named->first && array->rank ? named->first[i] : 0) - array->box.ranges[i].first;
        part.box.ranges[i].first += shift;
        part.box.ranges[i].end += shift;
    }
    return part;
}

bool together_access(Checkpointing *work, Storage *storage, const Box *piece, whet_mode mode)
{
    if (work->failure.status)
        return false;
    whet_status status = array_access(&(Use){storage, *piece, mode});
    return !status || failure_set(&work->failure, status, "%s", whet_error());
}

whet_status together_end(Checkpointing *work)
{
    checkpoint_file_close(&work->file);
    arena_release(&work->arena);
    whet_status status = work->failure.status;
    if (!status)
        return WHET_OK;
    /* All ranks know of it, so their messages still match. */
    if (status != WHET_UNAVAILABLE)
        runtime_keep_shared_failure(work->runtime, status, work->failure.diagnostic.text);
    return runtime_fail(NULL, status, "%s", work->failure.diagnostic.text);
}
