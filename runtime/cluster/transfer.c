#include "runtime/cluster/transfer.h"

#include "runtime/cluster/agreement.h"
#include "runtime/cluster/progress.h"

#include <stdlib.h>

static void end_task(Transfer *transfer, const Failure *failure)
{
    free(transfer->packed);
    task_finish(transfer->task, failure);
}

static void start_transfer(Task *task, const Failure *failure)
{
    Transfer *transfer = task->data;
    if (failure) {
        end_task(transfer, failure);
        return;
    }
    const Use *use = task->uses;
    const Storage *storage = use->storage;
    Message *message = &transfer->message;
    bool has_gaps = !box_is_contiguous(&use->box, &storage->frame);
    /* A reduction into scattered elements packs those too. */
    size_t copies = (size_t)has_gaps + (transfer->reduction != UPDATE_NONE);
    transfer->packed = copies ? malloc(copies * message->bytes) : NULL;
    if (copies && !transfer->packed) {
        Failure shortage;
        failure_set(&shortage, WHET_NO_MEMORY, "no memory for a message of %zu bytes",
                    message->bytes);
        end_task(transfer, &shortage);
        return;
    }
    message->data = copies ? transfer->packed : storage_address(storage, &use->box);
    if (message->sending && has_gaps)
        box_copy(message->data, &use->box, storage->host, &storage->frame, &use->box,
                 storage->element_bytes);
    progress_start(transfer);
}

static void unpack(const Transfer *transfer)
{
    const Box *box = &transfer->task->uses->box;
    const Storage *storage = transfer->task->uses->storage;
    char *values = transfer->packed;
    if (transfer->reduction) {
        if (box_is_contiguous(box, &storage->frame)) {
            kernel_combine(transfer->reduction, storage->type, storage_address(storage, box),
                           values, box_volume(box));
            return;
        }
        values += transfer->message.bytes;
        box_copy(values, box, storage->host, &storage->frame, box, storage->element_bytes);
        kernel_combine(transfer->reduction, storage->type, values, transfer->packed,
                       box_volume(box));
    }
    box_copy(storage->host, &storage->frame, values, box, box, storage->element_bytes);
}

void transfer_finish(Transfer *transfer, const Diagnostic *cause)
{
    const Message *message = &transfer->message;
    if (message->state != MESSAGE_DONE) {
        end_task(transfer, &(Failure){WHET_FAILED, *cause});
        return;
    }
    if (!message->sending && transfer->packed)
        unpack(transfer);
    Place *host = transfer->cluster->runtime->places;
    place_count(host, message->sending ? TALLY_MESSAGES_SENT : TALLY_MESSAGES_RECEIVED, 1);
    place_count(host, message->sending ? TALLY_BYTES_SENT : TALLY_BYTES_RECEIVED,
                (int64_t)message->bytes);
    end_task(transfer, NULL);
}

static void queue(Cluster *cluster, const Use *use, int peer, Channel channel, Update reduction)
{
    static const TaskKind kind = {.start = start_transfer};
    bool sending = use->mode == WHET_READ;
    Correspondent *correspondent = &cluster->correspondents[peer];
    uint32_t number = (sending ? correspondent->sent : correspondent->received)[channel]++;
    Task *task =
        task_new(cluster->runtime, &kind, sending ? "send" : "receive", 1, sizeof(Transfer));
    task->uses[0] = *use;
    task->job.is_urgent = true; /* another rank waits for it, and it takes no time */
    *(Transfer *)task->data = (Transfer){
        .cluster = cluster,
        .task = task,
        .message = {.sending = sending,
                    .peer = peer,
                    .tag = agreement_tag(cluster, channel, number),
                    .bytes = (size_t)box_volume(&use->box) * use->storage->element_bytes},
        .reduction = reduction,
    };
    task_submit(task);
}

void transfer_send(Cluster *cluster, Storage *storage, const Box *box, int to, Channel channel)
{
    queue(cluster, &(Use){storage, *box, WHET_READ}, to, channel, UPDATE_NONE);
}

void transfer_receive(Cluster *cluster, Storage *storage, const Box *box, int from, Channel channel,
                      Update reduction)
{
    queue(cluster, &(Use){storage, *box, reduction ? WHET_READ_WRITE : WHET_WRITE}, from, channel,
          reduction);
}

void transfer_broadcast(Cluster *cluster, Storage *storage, const Box *box, int root)
{
    int size = cluster->size, place = (cluster->rank - root + size) % size;
    int reach = ranks_tree_reach(place, size);
    if (place)
        transfer_receive(cluster, storage, box, (place - reach + root) % size, CHANNEL_COMMON,
                         UPDATE_NONE);
    for (int step = reach / 2; step; step /= 2)
        if (place + step < size)
            transfer_send(cluster, storage, box, (place + step + root) % size, CHANNEL_COMMON);
}

void transfer_reduce(Cluster *cluster, Storage *storage, const Box *box, Update reduction,
                     int count)
{
    int rank = cluster->rank, reach = ranks_tree_reach(rank, count);
    for (int step = 1; step < reach && rank + step < count; step *= 2)
        transfer_receive(cluster, storage, box, rank + step, CHANNEL_COMMON, reduction);
    if (rank && rank < count)
        transfer_send(cluster, storage, box, rank - reach, CHANNEL_COMMON);
}
