/* The buffers in which devices hold storages. */
#ifndef WHET_RUNTIME_REPLICA_H
#define WHET_RUNTIME_REPLICA_H

#include "runtime/array/array.h"
#include "runtime/device/place.h"

/* What is not valid is overwritten with this under the option `poison`: NaN, or -1. */
enum { POISON_BYTE = 0xff };

struct Replica {
    Storage *storage;
    Buffer buffer; /* NULL if there is none */
    Box frame;     /* what it holds: some rows of the first dimension, whole */
    bool is_pinned;
    Replica *newer, *older;
};

/* On a device's own thread: sees that its buffers hold the boxes of these uses, valid or not. It
 * evicts others, those used longest ago first, if memory is short. */
bool replicas_reserve(Place *place, const Use *uses, int count, Failure *failure);

/* The memory that this takes, at the least. */
int64_t replicas_least_bytes(const Use *uses, int count);

/* Likewise on its own thread: evicts one buffer that these uses do not need, if there is one. */
bool replicas_make_room(Place *place, const Use *uses, int count);

/* Frees a storage's buffers on every device, saving nothing. */
void replicas_drop(Storage *storage);

/* Copies a box between the host and a device's buffer, and counts it. A device may go on reading
 * the host's memory until place_await_uploads. */
bool replica_transfer(Place *place, Storage *storage, const Box *box, bool to_device,
                      Failure *failure);

/* Sets a box, which has no gaps in the buffer, to zero. */
bool replica_clear(Place *place, Storage *storage, const Box *box, Failure *failure);

#endif
