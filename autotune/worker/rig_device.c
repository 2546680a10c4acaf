/* Arrays in a device's memory, each between two guard zones. Their initial and expected values stay
 * on the device too, so that a variant costs no large transfer. */
#include "autotune/data/judge.h"
#include "autotune/worker/rig.h"
#include "autotune/worker/screen.h"
#include "backends/system/watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ZONE_BYTES = 16 * VIEW_ALIGNMENT,
    SCREEN_BYTES = 1 << 20, /* a smaller array is quicker to fetch than to compare in place */
};

typedef struct {
    Buffer whole, view; /* with the zones, and without */
    size_t bytes;
    uint8_t canary;
} Guarded;

typedef struct {
    Guarded working;
    Buffer initial, expected;
} DeviceArray;

typedef struct {
    DeviceArray *arrays;
    LIST(Guarded) temporaries; /* past `used` they are kept for a later variant */
    int used;
    int argument_room;
    Screen screen;
    void *fetched; /* room for the largest array, untouched until it is needed */
} DeviceRig;

static void release_guarded(Rig *rig, Guarded *guarded)
{
    if (guarded->view)
        rig->backend->release_view(rig->context, guarded->view);
    if (guarded->whole)
        rig->backend->release(rig->context, guarded->whole);
    *guarded = (Guarded){0};
}

static bool allocate_guarded(Rig *rig, Guarded *guarded, size_t bytes, uint8_t canary)
{
    const Backend *backend = rig->backend;
    *guarded = (Guarded){.bytes = bytes, .canary = canary};
    guarded->whole = backend->allocate(rig->context, bytes + 2 * ZONE_BYTES);
    if (guarded->whole && backend->fill(rig->context, guarded->whole, 0, canary, ZONE_BYTES) &&
        backend->fill(rig->context, guarded->whole, ZONE_BYTES + bytes, canary, ZONE_BYTES))
        guarded->view = backend->view(rig->context, guarded->whole, ZONE_BYTES, bytes);
    if (!guarded->view)
        release_guarded(rig, guarded);
    return guarded->view;
}

/* The copy ends as the working array does, with a word of canary, for the screen reads whole words.
 */
static Buffer upload_copy(Rig *rig, const Guarded *working, const void *values)
{
    const Backend *backend = rig->backend;
    Buffer copy = backend->allocate(rig->context, working->bytes + 8);
    return copy && backend->fill(rig->context, copy, working->bytes, working->canary, 8) &&
                   backend->upload(rig->context, copy, 0, values, working->bytes)
               ? copy
               : NULL;
}

static const void *device_read(Rig *rig, int index)
{
    DeviceRig *state = rig->state;
    const Guarded *working = &state->arrays[index].working;
    return rig->backend->download(rig->context, state->fetched, working->whole, ZONE_BYTES,
                                  working->bytes)
               ? state->fetched
               : NULL;
}

/* What an application with its arrays on the host would add to each call. Each transfer is made
 * after one like it, so that neither side's memory is touched for the first time. */
static bool time_transfers(Rig *rig, int index)
{
    DeviceRig *state = rig->state;
    const Slot *slot = &rig->problem.slots[index];
    double ignored;
    if (slot_is_written(slot))
        memset(state->fetched, 0, slot->bytes);
    if (!rig->kind->restore(rig, index) || !rig->backend->wait(rig->context, &ignored))
        return false;
    double start = clock_seconds();
    bool moved = (slot->role == ARRAY_OUTPUT ||
                  rig->backend->upload(rig->context, state->arrays[index].working.whole, ZONE_BYTES,
                                       problem_initial(&rig->problem, slot), slot->bytes)) &&
                 (!slot_is_written(slot) || device_read(rig, index)) &&
                 rig->backend->wait(rig->context, &ignored);
    rig->transfer_seconds += clock_seconds() - start;
    return moved;
}

static bool open_array(Rig *rig, int index)
{
    const Slot *slot = &rig->problem.slots[index];
    DeviceArray *array = &((DeviceRig *)rig->state)->arrays[index];
    if (!allocate_guarded(rig, &array->working, slot->bytes,
                          slot_is_written(slot) ? OUTPUT_CANARY : INPUT_CANARY))
        return false;
    array->initial = upload_copy(rig, &array->working, problem_initial(&rig->problem, slot));
    array->expected = array->initial;
    if (array->initial && slot_is_written(slot) && slot->bytes >= SCREEN_BYTES)
        array->expected = upload_copy(rig, &array->working, problem_expected(&rig->problem, slot));
    return array->expected && time_transfers(rig, index);
}

static bool device_open(Rig *rig)
{
    const Problem *problem = &rig->problem;
    DeviceRig *state = ARENA_NEW(&rig->arena, DeviceRig, 1);
    rig->state = state;
    state->arrays = ARENA_NEW(&rig->arena, DeviceArray, problem->slot_count);
    size_t largest = ZONE_BYTES;
    for (int i = 0; i < problem->slot_count; i++)
        largest = problem->slots[i].bytes > largest ? problem->slots[i].bytes : largest;
    state->fetched = malloc(largest);
    if (!state->fetched)
        return diagnose(&rig->diagnostic, NO_POSITION, "out of memory");
    for (int i = 0; i < problem->slot_count; i++)
        if (problem->slots[i].kind == ARGUMENT_ARRAY && !open_array(rig, i))
            return diagnose_note(&rig->diagnostic, NO_POSITION,
                                 "validating keeps up to three copies of '%s', of %.3g GB each, on "
                                 "the device, which has %.3g GB",
                                 problem->slots[i].name, 1e-9 * (double)problem->slots[i].bytes,
                                 1e-9 * (double)rig->opening.device.memory_bytes);
    return true;
}

static bool device_restore(Rig *rig, int index)
{
    const DeviceArray *array = &((DeviceRig *)rig->state)->arrays[index];
    return rig->backend->copy(rig->context, array->working.whole, ZONE_BYTES, array->initial,
                              array->working.bytes);
}

/* A temporary starts as NaNs, so that a variant cannot live on what an earlier one left there. */
static bool prepare_temporary(Rig *rig, int index, size_t bytes)
{
    DeviceRig *state = rig->state;
    if (index == state->temporaries.count)
        LIST_PUSH(&rig->arena, state->temporaries, (Guarded){0});
    Guarded *temporary = &state->temporaries.items[index];
    if (temporary->bytes != bytes) {
        release_guarded(rig, temporary);
        if (!allocate_guarded(rig, temporary, bytes, OUTPUT_CANARY))
            return false;
    }
    rig->arguments[rig->problem.slot_count + index].buffer = temporary->view;
    return rig->backend->fill(rig->context, temporary->whole, ZONE_BYTES, INPUT_CANARY, bytes);
}

static bool device_prepare(Rig *rig, const Code *code, Placement placement)
{
    (void)placement;
    DeviceRig *state = rig->state;
    int count = rig->problem.slot_count + code->temporaries.count;
    if (count > state->argument_room) {
        rig->arguments = ARENA_NEW(&rig->arena, Value, count);
        state->argument_room = count;
    }
    for (int i = 0; i < rig->problem.slot_count; i++) {
        const Slot *slot = &rig->problem.slots[i];
        rig->arguments[i] = slot->kind == ARGUMENT_ARRAY
                                ? (Value){.buffer = state->arrays[i].working.view}
                                : slot->value;
        if (slot_is_written(slot) && !device_restore(rig, i))
            return false;
    }
    for (state->used = 0; state->used < code->temporaries.count; state->used++)
        if (!prepare_temporary(rig, state->used, (size_t)code->temporaries.items[state->used]))
            return false;
    double ignored;
    return rig->backend->wait(rig->context, &ignored);
}

static bool judge_zones(Rig *rig, const Guarded *guarded, const Slot *slot, Outcome *outcome)
{
    void *zone = ((DeviceRig *)rig->state)->fetched;
    const int64_t offsets[] = {-ZONE_BYTES, (int64_t)guarded->bytes};
    for (int i = 0; i < COUNT_OF(offsets) && outcome->status == STATUS_OK; i++) {
        if (!rig->backend->download(rig->context, zone, guarded->whole,
                                    (size_t)(ZONE_BYTES + offsets[i]), ZONE_BYTES))
            return false;
        judge_zone(slot, zone, ZONE_BYTES, offsets[i], guarded->canary, outcome);
    }
    return true;
}

static bool judge_contents(Rig *rig, int index, Outcome *outcome)
{
    DeviceRig *state = rig->state;
    const Slot *slot = &rig->problem.slots[index];
    const DeviceArray *array = &state->arrays[index];
    bool clean = outcome->status != STATUS_OK;
    if (!clean && slot->bytes >= SCREEN_BYTES &&
        !screen_compare(&state->screen, rig, slot, array->working.view, array->expected, &clean))
        return false;
    const void *actual = clean ? NULL : device_read(rig, index);
    if (actual)
        judge_array(&rig->problem, slot, actual, outcome);
    return clean || actual;
}

/* Wrong values come last, as they alone leave the rig fit for the next variant. */
static bool device_judge(Rig *rig, Reply *reply)
{
    DeviceRig *state = rig->state;
    Outcome *outcome = &reply->outcome;
    for (int i = 0; i < state->used; i++) {
        const Guarded *temporary = &state->temporaries.items[i];
        Slot slot = {.type = TYPE_U8, .elements = (int64_t)temporary->bytes};
        snprintf(slot.name, sizeof slot.name, "the bytes of temporary %d", i + 1);
        if (!judge_zones(rig, temporary, &slot, outcome))
            return false;
    }
    for (int i = 0; i < rig->problem.slot_count; i++) {
        const Slot *slot = &rig->problem.slots[i];
        if (slot->kind == ARGUMENT_ARRAY &&
            (!judge_zones(rig, &state->arrays[i].working, slot, outcome) ||
             (!slot_is_written(slot) && !judge_contents(rig, i, outcome))))
            return false;
    }
    bool intact = outcome->status == STATUS_OK;
    for (int i = 0; i < rig->problem.slot_count; i++)
        if (slot_is_written(&rig->problem.slots[i]) && !judge_contents(rig, i, outcome))
            return false;
    reply->unharmed = intact;
    return true;
}

const RigKind rig_device = {device_open, device_prepare, device_restore, device_judge, device_read};
