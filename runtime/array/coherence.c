#include "runtime/array/coherence.h"

#include "runtime/array/replica.h"
#include "runtime/heap.h"
#include "runtime/runtime.h"

#include <inttypes.h>

/* A bit for each place where an element is valid. With none, it is spoiled. */
typedef uint64_t State;

#define HOST PLACE_BIT(0)
#define UNTOUCHED PLACE_BIT(LIMIT_PLACES) /* still zero, which a device can set for itself */

typedef struct {
    Box box;
    State state;
} Piece;

typedef LIST(Piece) PieceList;

void coherence_start(Storage *storage)
{
    bool is_plain = storage->is_wrapped || storage->runtime->listed == HOST;
    State state = is_plain ? HOST : HOST | UNTOUCHED;
    box_map_start(&storage->states, &storage->frame, &state, sizeof state);
    atomic_init(&storage->is_plain, is_plain);
}

static bool is_plain(const Storage *storage)
{
    return atomic_load_explicit(&storage->is_plain, memory_order_acquire);
}

static void read_states(Storage *storage, const Box *box, BoxReader *reader, void *context)
{
    pthread_mutex_lock(&storage->lock);
    box_map_read(&storage->states, box, reader, context);
    pthread_mutex_unlock(&storage->lock);
}

/* A change of state, of the elements that have the state `only` if that is not 0. */
typedef struct {
    State only, kept, added;
} Change;

static void apply_change(void *context, const Box *piece, void *value)
{
    (void)piece;
    const Change *change = context;
    State *state = value;
    if (!change->only || *state == change->only)
        *state = (*state & change->kept) | change->added;
}

static void copy_state(void *context, const Box *piece, const void *value)
{
    (void)piece;
    *(State *)context = *(const State *)value;
}

static void change_states(Storage *storage, const Box *box, Change change)
{
    pthread_mutex_lock(&storage->lock);
    box_map_update(&storage->states, box, apply_change, &change);
    State everywhere = 0;
    if (storage->states.cell_count == 1)
        box_map_read(&storage->states, &storage->frame, copy_state, &everywhere);
    atomic_store_explicit(&storage->is_plain, everywhere == HOST, memory_order_release);
    pthread_mutex_unlock(&storage->lock);
}

/* What a place lacks of a box. */
typedef struct {
    State place;
    State owners; /* the other devices that alone hold a part */
    int64_t elements, elements_off_host;
    bool is_spoiled;
} Survey;

static void add_to_survey(void *context, const Box *piece, const void *value)
{
    Survey *survey = context;
    State state = *(const State *)value;
    if (state & survey->place)
        return;
    survey->is_spoiled |= !state;
    if (!(state & UNTOUCHED))
        survey->elements += box_volume(piece);
    if (!(state & HOST)) {
        survey->owners |= state;
        survey->elements_off_host += box_volume(piece);
    }
}

static Survey survey_of(const Place *place, const Use *use)
{
    Survey survey = {PLACE_BIT(place->index)};
    read_states(use->storage, &use->box, add_to_survey, &survey);
    return survey;
}

/* Pieces with all of the bits `with` and none of `without`. */
typedef struct {
    State with, without;
    PieceList pieces;
} Gathering;

/* Makes one box of two that lie side by side. */
static bool extend(Box *box, const Box *next)
{
    Box hull = box_hull(box, next);
    if (box_volume(&hull) != box_volume(box) + box_volume(next))
        return false;
    *box = hull;
    return true;
}

static void add_to_gathering(void *context, const Box *piece, const void *value)
{
    Gathering *gathering = context;
    State state = *(const State *)value;
    if ((state & gathering->with) != gathering->with || (state & gathering->without))
        return;
    PieceList *pieces = &gathering->pieces;
    HEAP_PUSH(*pieces, (Piece){*piece, state & UNTOUCHED});
    for (Piece *last = &pieces->items[pieces->count - 1];
         pieces->count > 1 && last[-1].state == last->state && extend(&last[-1].box, &last->box);
         last--)
        pieces->count--;
}

static PieceList gather(Storage *storage, const Box *box, State with, State without)
{
    Gathering gathering = {with, without};
    read_states(storage, box, add_to_gathering, &gathering);
    return gathering.pieces;
}

/* With the owner's lock held, so that nothing is brought twice. */
static bool bring_to_host(Place *owner, Storage *storage, const Box *box, Failure *failure)
{
    PieceList pieces = gather(storage, box, PLACE_BIT(owner->index), HOST);
    bool brought = true;
    for (int i = 0; i < pieces.count && brought; i++) {
        brought = replica_transfer(owner, storage, &pieces.items[i].box, false, failure);
        if (brought)
            change_states(storage, &pieces.items[i].box, (Change){0, ~(State)0, HOST});
    }
    free(pieces.items);
    return brought;
}

static bool bring_to_device(Place *place, const Use *use, Failure *failure)
{
    Storage *storage = use->storage;
    State own = PLACE_BIT(place->index);
    PieceList pieces = gather(storage, &use->box, HOST, own);
    bool brought = true;
    for (int i = 0; i < pieces.count && brought; i++) {
        const Piece *piece = &pieces.items[i];
        if (piece->state == UNTOUCHED && box_is_contiguous(&piece->box, &storage->frame))
            brought = replica_clear(place, storage, &piece->box, failure);
        else
            brought = replica_transfer(place, storage, &piece->box, true, failure);
        if (brought)
            change_states(storage, &piece->box, (Change){0, ~(State)0, own});
    }
    free(pieces.items);
    return brought;
}

static const char spoiled_words[] = "spoiled by an earlier failure: ";

static bool refuse_spoiled(const Use *use, Failure *failure)
{
    Storage *storage = use->storage;
    pthread_mutex_lock(&storage->lock);
    failure_set(failure, WHET_FAILED, "array %" PRId64 " %s is %s%s", storage->number,
                box_text(&use->box).text, spoiled_words, storage->spoiled_by);
    pthread_mutex_unlock(&storage->lock);
    return false;
}

static Place *take_place(whet_runtime *runtime, State *places)
{
    Place *place = &runtime->places[__builtin_ctzll(*places)];
    *places &= *places - 1;
    return place;
}

static bool fetch(Place *place, const Use *use, Failure *failure)
{
    Survey survey = survey_of(place, use);
    if (survey.owners) {
        bool brought = true;
        while (survey.owners) {
            Place *owner = take_place(place->runtime, &survey.owners);
            pthread_mutex_lock(&owner->lock);
            brought &= bring_to_host(owner, use->storage, &use->box, failure);
            pthread_mutex_unlock(&owner->lock);
        }
        if (!brought)
            return false;
        survey = survey_of(place, use); /* as an eviction may have failed meanwhile */
    }
    if (survey.is_spoiled)
        return refuse_spoiled(use, failure);
    return !place->index || bring_to_device(place, use, failure);
}

bool coherence_fetch(Place *place, const Use *uses, int count, Failure *failure)
{
    for (const Use *use = uses; use < uses + count; use++)
        if (use->mode & WHET_READ && (place->index || !is_plain(use->storage)) &&
            !fetch(place, use, failure))
            return false;
    return true;
}

/* Each owner's lock is taken, lest an eviction there write old values over the new. */
static void set_state(const Place *place, const Use *use, State state)
{
    for (State owners = survey_of(place, use).owners; owners;) {
        Place *owner = take_place(place->runtime, &owners);
        pthread_mutex_lock(&owner->lock);
        change_states(use->storage, &use->box, (Change){PLACE_BIT(owner->index), 0, state});
        pthread_mutex_unlock(&owner->lock);
    }
    change_states(use->storage, &use->box, (Change){0, 0, state});
}

static void poison_host(const Storage *storage, Box box)
{
    if (box_is_contiguous(&box, &storage->frame)) {
        memset(storage_address(storage, &box), POISON_BYTE,
               (size_t)box_volume(&box) * storage->element_bytes);
        return;
    }
    Box slice = box_first_slice(&box);
    do
        poison_host(storage, slice);
    while (box_next_slice(&box, &slice));
}

bool coherence_acquire(Place *place, const Use *uses, int count, Failure *failure)
{
    bool poisons = place->index && place->runtime->options.poison;
    if (!coherence_fetch(place, uses, count, failure) ||
        (poisons && !place_await_uploads(place, failure)))
        return false;
    for (const Use *use = uses; use < uses + count; use++) {
        if (!(use->mode & WHET_WRITE) || (!place->index && is_plain(use->storage)))
            continue;
        set_state(place, use, PLACE_BIT(place->index));
        if (poisons)
            poison_host(use->storage, use->box);
    }
    return true;
}

/* A chain of failures names only its first cause. */
static void note_cause(Storage *storage, const Failure *cause)
{
    const char *text = cause->diagnostic.text, *words = strstr(text, spoiled_words);
    if (words)
        text = words + strlen(spoiled_words);
    pthread_mutex_lock(&storage->lock);
    free(storage->spoiled_by);
    storage->spoiled_by = heap_copy(text, strlen(text) + 1);
    pthread_mutex_unlock(&storage->lock);
}

void coherence_spoil(const Use *use, const Failure *cause)
{
    note_cause(use->storage, cause);
    set_state(use->storage->runtime->places, use, 0);
}

int64_t coherence_missing_bytes(const Place *place, const Use *uses, int count)
{
    int64_t bytes = 0;
    for (const Use *use = uses; use < uses + count; use++) {
        if (!(use->mode & WHET_READ))
            continue;
        Survey survey = survey_of(place, use);
        int64_t elements = survey.elements + (place->index ? survey.elements_off_host : 0);
        bytes += elements * (int64_t)use->storage->element_bytes;
    }
    return bytes;
}

void coherence_withdraw(Place *place, Storage *storage)
{
    Failure failure;
    if (!bring_to_host(place, storage, &storage->frame, &failure)) {
        runtime_keep_failure(place->runtime, failure.status, failure.diagnostic.text);
        note_cause(storage, &failure);
    }
    change_states(storage, &storage->frame, (Change){0, ~PLACE_BIT(place->index), 0});
}
