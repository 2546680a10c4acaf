/* Which memories hold the current value of each element, and the copies that keep it so.
 *
 * Data passes through the host, so an element is valid either there, and perhaps on devices too, or
 * on one device alone. Callers run inside a task whose uses cover what they ask for. */
#ifndef WHET_RUNTIME_COHERENCE_H
#define WHET_RUNTIME_COHERENCE_H

#include "runtime/array/array.h"
#include "runtime/device/place.h"

void coherence_start(Storage *storage);

/* Makes what the uses read valid at a place, and then what they write valid there alone. On a
 * device, its own thread calls this, after replicas_reserve, and the task must not finish
 * before place_await_uploads. */
bool coherence_acquire(Place *place, const Use *uses, int count, Failure *failure);

/* The first half of that. What is not spoiled reaches the host even if it fails. */
bool coherence_fetch(Place *place, const Use *uses, int count, Failure *failure);

/* Reading these elements fails until they are written anew. */
void coherence_spoil(const Use *use, const Failure *cause);

/* The bytes that coherence_fetch would move, counting twice those that take two copies. */
int64_t coherence_missing_bytes(const Place *place, const Use *uses, int count);

/* With the place's lock held: makes the device's copy needless, by bringing to the host what is
 * only there. What cannot be brought is spoiled. */
void coherence_withdraw(Place *place, Storage *storage);

#endif
