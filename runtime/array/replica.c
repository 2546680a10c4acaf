#include "runtime/array/replica.h"

#include "runtime/array/coherence.h"
#include "runtime/cluster/cluster.h"
#include "runtime/runtime.h"
#include "runtime/timeline.h"

#include <inttypes.h>

/* Rows are held from a multiple of so many bytes, so that elements are aligned as in the whole.
 * Long rows settle for the widest load, as each one more takes much memory. */
enum { ROW_ALIGNMENT = 256, LONG_ROW_ALIGNMENT = 16 };

static int64_t bytes_of(const Storage *storage, const Box *box)
{
    return box_volume(box) * (int64_t)storage->element_bytes;
}

static int64_t room_left(const Place *place)
{
    return place->capacity - place->tallies[TALLY_BYTES_HELD];
}

static bool copy_box(Place *place, const Storage *storage, const Box *box, CopyEnd ends[2],
                     const Box *frames[2], Failure *failure)
{
    int64_t extents[LIMIT_RANK], strides[2][LIMIT_RANK];
    for (int i = 0; i < box->rank; i++)
        extents[i] = box->ranges[i].end - box->ranges[i].first;
    CopyEnd placed[2];
    for (int i = 0; i < 2; i++) {
        box_strides(frames[i], strides[i]);
        placed[i] = ends[i];
        placed[i].offset = box_offset(box, frames[i]);
        placed[i].strides = strides[i];
    }
    Diagnostic diagnostic = {0};
    return place_check(place, failure) &&
           (engine_copy(place->engine, placed[0], placed[1], box->rank, extents,
                        (int)storage->element_bytes, &diagnostic) ||
            failure_set(failure, WHET_FAILED, "%s: %s", place->name, diagnostic.text));
}

bool replica_transfer(Place *place, Storage *storage, const Box *box, bool to_device,
                      Failure *failure)
{
    const Replica *replica = &storage->replicas[place->index];
    Timeline *timeline = place->runtime->timeline;
    CopyEnd ends[2];
    const Box *frames[2];
    ends[to_device] = (CopyEnd){storage->host, true, .is_lent = to_device && !timeline};
    frames[to_device] = &storage->frame;
    ends[!to_device] = (CopyEnd){replica->buffer};
    frames[!to_device] = &replica->frame;

    double started = timeline_now(timeline);
    if (!copy_box(place, storage, box, ends, frames, failure))
        return false;
    place_count(place, TALLY_TRANSFERS, 1);
    place_count(place, to_device ? TALLY_BYTES_TO_DEVICE : TALLY_BYTES_FROM_DEVICE,
                bytes_of(storage, box));
    if (timeline) {
        BoxText region = box_text(box);
        timeline_add(timeline, &(Event){"transfer", to_device ? "to device" : "from device",
                                        started, .device = place->name, .region = region.text,
                                        .array = storage->number, .bytes = bytes_of(storage, box)});
    }
    return true;
}

static bool fill(Place *place, const Replica *replica, const Box *box, uint8_t byte,
                 Failure *failure)
{
    const Storage *storage = replica->storage;
    size_t offset = (size_t)box_offset(box, &replica->frame) * storage->element_bytes;
    Diagnostic diagnostic = {0};
    return engine_fill(place->engine, replica->buffer, offset, byte, (size_t)bytes_of(storage, box),
                       &diagnostic) ||
           failure_set(failure, WHET_FAILED, "%s: %s", place->name, diagnostic.text);
}

bool replica_clear(Place *place, Storage *storage, const Box *box, Failure *failure)
{
    return fill(place, &storage->replicas[place->index], box, 0, failure);
}

static void unlink_replica(Place *place, Replica *replica)
{
    *(replica->newer ? &replica->newer->older : &place->newest) = replica->older;
    *(replica->older ? &replica->older->newer : &place->oldest) = replica->newer;
}

static void link_as_newest(Place *place, Replica *replica)
{
    replica->newer = NULL;
    replica->older = place->newest;
    *(place->newest ? &place->newest->newer : &place->oldest) = replica;
    place->newest = replica;
}

static void release_buffer(Place *place, Replica *replica)
{
    engine_release(place->engine, replica->buffer);
    place_count(place, TALLY_BYTES_HELD, -bytes_of(replica->storage, &replica->frame));
    replica->buffer = NULL;
}

static void evict(Place *place, Replica *replica)
{
    coherence_withdraw(place, replica->storage);
    unlink_replica(place, replica);
    release_buffer(place, replica);
    place_count(place, TALLY_EVICTIONS, 1);
}

static bool evict_oldest(Place *place)
{
    Replica *replica = place->oldest;
    while (replica && replica->is_pinned)
        replica = replica->newer;
    if (replica)
        evict(place, replica);
    return replica;
}

/* The driver may run out before the capacity is reached, as others use the device too. */
static Buffer allocate(Place *place, int64_t bytes, Diagnostic *refusal)
{
    if (bytes > place->capacity)
        return NULL;
    do {
        *refusal = (Diagnostic){0};
        Buffer buffer = bytes <= room_left(place)
                            ? engine_allocate(place->engine, (size_t)bytes, refusal)
                            : NULL;
        if (buffer) {
            place_count(place, TALLY_BYTES_HELD, bytes);
            return buffer;
        }
    } while (evict_oldest(place));
    return NULL;
}

/* Gives a replica a new buffer, whose frame holds the old one's. */
static bool grow(Place *place, Replica *replica, const Box *frame, Failure *failure)
{
    Replica grown = {replica->storage, .frame = *frame};
    Diagnostic refusal = {0};
    grown.buffer = allocate(place, bytes_of(replica->storage, frame), &refusal);
    if (!grown.buffer)
        return failure_set(failure, WHET_NO_MEMORY, "%s", refusal.text);
    bool ready =
        !place->runtime->options.poison || fill(place, &grown, frame, POISON_BYTE, failure);
    if (ready && replica->buffer)
        ready = copy_box(place, replica->storage, &replica->frame,
                         (CopyEnd[]){{grown.buffer}, {replica->buffer}},
                         (const Box *[]){frame, &replica->frame}, failure);
    if (!ready) {
        release_buffer(place, &grown);
        return false;
    }
    if (replica->buffer)
        release_buffer(place, replica);
    else
        link_as_newest(place, replica);
    replica->buffer = grown.buffer;
    replica->frame = *frame;
    return true;
}

static Box frame_of_rows(const Storage *storage, Range rows)
{
    Box frame = storage->frame;
    int64_t row_bytes = bytes_of(storage, &frame) / frame.ranges[0].end;
    rows.first = rows.first > 0 ? rows.first : 0;
    while (rows.first * row_bytes %
           (row_bytes > ROW_ALIGNMENT ? LONG_ROW_ALIGNMENT : ROW_ALIGNMENT))
        rows.first--;
    frame.ranges[0] =
        (Range){rows.first, rows.end < frame.ranges[0].end ? rows.end : frame.ranges[0].end};
    return frame;
}

/* The rows that all uses of one storage need. */
static Box least_frame(const Storage *storage, const Use *uses, int count)
{
    Box hull = {.rank = storage->frame.rank};
    for (int i = 0; i < count; i++)
        if (uses[i].storage == storage)
            hull = box_hull(&hull, &uses[i].box);
    return frame_of_rows(storage, hull.ranges[0]);
}

/* A frame that will seldom have to grow. A rank holds only its share of an array. */
static Box roomy_frame(const Place *place, const Replica *replica, const Box *least)
{
    const Storage *storage = replica->storage;
    if (!cluster_is_implicit(place->runtime) &&
        bytes_of(storage, &storage->frame) <= place->capacity / 4)
        return storage->frame;
    if (!replica->buffer)
        return *least;
    Range old = replica->frame.ranges[0], rows = box_hull(least, &replica->frame).ranges[0];
    int64_t slack = (old.end - old.first) / 4;
    return frame_of_rows(storage, (Range){rows.first - (rows.first < old.first ? slack : 0),
                                          rows.end + (rows.end > old.end ? slack : 0)});
}

static bool reserve(Place *place, const Use *uses, int count, bool is_tight, Failure *failure)
{
    for (int i = 0; i < count; i++) {
        Replica *replica = &uses[i].storage->replicas[place->index];
        if (replica->buffer && box_contains(&replica->frame, &uses[i].box)) {
            unlink_replica(place, replica);
            link_as_newest(place, replica);
            continue;
        }
        Box frame = least_frame(uses[i].storage, uses, count);
        if (!is_tight)
            frame = roomy_frame(place, replica, &frame);
        if (!grow(place, replica, &frame, failure))
            return false;
    }
    return true;
}

static void pin(const Place *place, const Use *uses, int count, bool is_pinned)
{
    for (int i = 0; i < count; i++)
        uses[i].storage->replicas[place->index].is_pinned = is_pinned;
}

int64_t replicas_least_bytes(const Use *uses, int count)
{
    int64_t needed = 0;
    for (int i = 0; i < count; i++) {
        Box before = i ? least_frame(uses[i].storage, uses, i) : (Box){1};
        Box with = least_frame(uses[i].storage, uses, i + 1);
        needed += bytes_of(uses[i].storage, &with) - bytes_of(uses[i].storage, &before);
    }
    return needed;
}

static bool refuse(const Place *place, const Use *uses, int count, Failure *failure)
{
    const char *refusal = failure->diagnostic.text;
    return failure_set(failure, WHET_NO_MEMORY,
                       "the arrays need %" PRId64 " bytes, and the device has %" PRId64 "%s%s; "
                       "split the call across devices, or call it on views of fewer rows",
                       replicas_least_bytes(uses, count), place->capacity,
                       *refusal ? ", but: " : "", refusal);
}

bool replicas_reserve(Place *place, const Use *uses, int count, Failure *failure)
{
    pthread_mutex_lock(&place->lock);
    pin(place, uses, count, true);
    bool reserved = reserve(place, uses, count, false, failure);
    if (!reserved && failure->status == WHET_NO_MEMORY) {
        for (int i = 0; i < count; i++)
            if (uses[i].storage->replicas[place->index].buffer)
                evict(place, &uses[i].storage->replicas[place->index]);
        reserved = reserve(place, uses, count, true, failure);
    }
    pin(place, uses, count, false);
    pthread_mutex_unlock(&place->lock);
    if (!reserved && failure->status == WHET_NO_MEMORY)
        refuse(place, uses, count, failure);
    return reserved;
}

bool replicas_make_room(Place *place, const Use *uses, int count)
{
    pthread_mutex_lock(&place->lock);
    pin(place, uses, count, true);
    bool evicted = evict_oldest(place);
    pin(place, uses, count, false);
    pthread_mutex_unlock(&place->lock);
    return evicted;
}

void replicas_drop(Storage *storage)
{
    for (int i = 1; i < storage->runtime->place_count; i++) {
        Place *place = &storage->runtime->places[i];
        Replica *replica = &storage->replicas[i];
        pthread_mutex_lock(&place->lock);
        if (replica->buffer) {
            unlink_replica(place, replica);
            release_buffer(place, replica);
        }
        pthread_mutex_unlock(&place->lock);
    }
}
