/* The messages and collectives that an application queues itself. */
#include "runtime/cluster/agreement.h"
#include "runtime/cluster/transfer.h"
#include "runtime/heap.h"

/* What a rank has sent to itself. */
struct Parcel {
    Storage *storage;
    Parcel *next;
};

typedef enum { COLLECTIVE_BROADCAST = 1, COLLECTIVE_GATHER, COLLECTIVE_REDUCE } Collective;

static whet_status check_explicit(const whet_array *array, const char *function)
{
    whet_status status = array_enter_unrecorded(array, function);
    if (status)
        return status;
    whet_runtime *runtime = array->storage->runtime;
    if (runtime->cluster && runtime->cluster->mode == CLUSTER_EXPLICIT)
        return WHET_OK;
    return runtime_fail(runtime, WHET_INVALID,
                        "%s is for explicit ranks; call whet_set(runtime, \"cluster\", "
                        "\"explicit\") first",
                        function);
}

static whet_status check_peer(const whet_array *array, const char *function, int rank)
{
    whet_status status = check_explicit(array, function);
    return status ? status : cluster_check_rank(array->storage->runtime, function, rank);
}

static Cluster *cluster_of(const whet_array *array)
{
    return array->storage->runtime->cluster;
}

static int64_t bytes_of(const whet_array *array)
{
    return box_volume(&array->box) * (int64_t)array->storage->element_bytes;
}

static void copy_parcel(Task *task, const Failure *failure)
{
    const Use *use = &task->uses[0];
    const Storage *storage = use->storage;
    char *packed = task->uses[1].storage->host;
    if (!failure && use->mode == WHET_READ)
        box_copy(packed, &use->box, storage->host, &storage->frame, &use->box,
                 storage->element_bytes);
    else if (!failure)
        box_copy(storage->host, &storage->frame, packed, &use->box, &use->box,
                 storage->element_bytes);
    task_finish(task, failure);
}

static void queue_copy(const whet_array *array, Storage *parcel, bool sending)
{
    static const TaskKind kind = {.start = copy_parcel};
    Task *task = task_new(parcel->runtime, &kind, sending ? "send" : "receive", 2, 0);
    task->uses[0] = (Use){array->storage, array->box, sending ? WHET_READ : WHET_WRITE};
    task->uses[1] = (Use){parcel, parcel->frame, sending ? WHET_WRITE : WHET_READ};
    task_submit(task);
}

static whet_status send_to_self(Cluster *cluster, const whet_array *array)
{
    Failure failure;
    Box frame = box_of_shape(1, &(int64_t){bytes_of(array)});
    Storage *storage = storage_new(cluster->runtime, TYPE_U8, &frame, &failure);
    if (!storage)
        return runtime_fail(cluster->runtime, failure.status, "whet_send: %s",
                            failure.diagnostic.text);
    Parcel **end = &cluster->parcels;
    while (*end)
        end = &(*end)->next;
    *end = heap_copy(&(Parcel){storage}, sizeof(Parcel));
    queue_copy(array, storage, true);
    return WHET_OK;
}

static void drop_parcel(Cluster *cluster)
{
    Parcel *parcel = cluster->parcels;
    cluster->parcels = parcel->next;
    storage_release(parcel->storage);
    free(parcel);
}

void cluster_drop_parcels(whet_runtime *runtime)
{
    Cluster *cluster = runtime->cluster;
    if (!cluster)
        return;
    if (cluster->parcels)
        runtime_fail(runtime, WHET_INVALID,
                     "rank %d closed without receiving a message from itself", cluster->rank);
    while (cluster->parcels)
        drop_parcel(cluster);
}

static whet_status receive_from_self(Cluster *cluster, const whet_array *array)
{
    if (!cluster->parcels || box_volume(&cluster->parcels->storage->frame) != bytes_of(array))
        return runtime_fail(cluster->runtime, WHET_INVALID,
                            "whet_receive: to receive from itself, a rank must first have queued "
                            "a send of as many bytes");
    queue_copy(array, cluster->parcels->storage, false);
    drop_parcel(cluster);
    return WHET_OK;
}

static whet_status queue_message(whet_array *array, int peer, bool sending)
{
    const char *function = sending ? "whet_send" : "whet_receive";
    if (peer == WHET_NOBODY)
        return check_explicit(array, function);
    whet_status status = check_peer(array, function, peer);
    if (status)
        return status;
    Cluster *cluster = cluster_of(array);
    cluster_begin(cluster);
    if (peer == cluster->rank)
        status = sending ? send_to_self(cluster, array) : receive_from_self(cluster, array);
    else if (sending)
        transfer_send(cluster, array->storage, &array->box, peer, CHANNEL_PAIR);
    else
        transfer_receive(cluster, array->storage, &array->box, peer, CHANNEL_PAIR, UPDATE_NONE);
    cluster_end(cluster);
    return status;
}

whet_status whet_send(whet_array *array, int to)
{
    return queue_message(array, to, true);
}

whet_status whet_receive(whet_array *array, int from)
{
    return queue_message(array, from, false);
}

static Cluster *begin_collective(const whet_array *array, Collective collective, int detail)
{
    Cluster *cluster = cluster_of(array);
    cluster_begin(cluster);
    agreement_add(cluster, collective);
    agreement_add(cluster, detail);
    agreement_add(cluster, array->storage->type);
    agreement_add(cluster, box_volume(&array->box));
    return cluster;
}

whet_status whet_broadcast(whet_array *array, int root)
{
    whet_status status = check_peer(array, "whet_broadcast", root);
    if (status)
        return status;
    Cluster *cluster = begin_collective(array, COLLECTIVE_BROADCAST, root);
    transfer_broadcast(cluster, array->storage, &array->box, root);
    cluster_end(cluster);
    return WHET_OK;
}

/* Blocks go round a ring, so that each link carries each block once. */
whet_status whet_all_gather(whet_array *array)
{
    whet_status status = check_explicit(array, "whet_all_gather");
    if (status)
        return status;
    Cluster *cluster = begin_collective(array, COLLECTIVE_GATHER, 0);
    int size = cluster->size, rank = cluster->rank;
    for (int step = 0; step < size - 1; step++) {
        Box out = cluster_block(cluster, &array->box, (rank - step + size) % size);
        Box in = cluster_block(cluster, &array->box, (rank - step - 1 + size) % size);
        if (!box_is_empty(&out))
            transfer_send(cluster, array->storage, &out, (rank + 1) % size, CHANNEL_COMMON);
        if (!box_is_empty(&in))
            transfer_receive(cluster, array->storage, &in, (rank - 1 + size) % size, CHANNEL_COMMON,
                             UPDATE_NONE);
    }
    cluster_end(cluster);
    return WHET_OK;
}

whet_status whet_all_reduce(whet_array *array, whet_reduction reduction)
{
    static const Update updates[] = {
        [WHET_SUM] = UPDATE_ADD, [WHET_MIN] = UPDATE_MIN, [WHET_MAX] = UPDATE_MAX};
    whet_status status = check_explicit(array, "whet_all_reduce");
    if (status)
        return status;
    if (reduction < WHET_SUM || reduction > WHET_MAX)
        return runtime_fail(array->storage->runtime, WHET_INVALID,
                            "whet_all_reduce: %d is not WHET_SUM, WHET_MIN or WHET_MAX", reduction);
    Cluster *cluster = begin_collective(array, COLLECTIVE_REDUCE, (int)reduction);
    transfer_reduce(cluster, array->storage, &array->box, updates[reduction], cluster->size);
    transfer_broadcast(cluster, array->storage, &array->box, 0);
    cluster_end(cluster);
    return WHET_OK;
}
