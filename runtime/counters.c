#include "runtime/runtime.h"

#include <string.h>

static const char *const tally_names[TALLY_COUNT] = {
    [TALLY_CALLS] = "calls",
    [TALLY_LAUNCHES] = "launches",
    [TALLY_TASKS] = "tasks",
    [TALLY_TRANSFERS] = "transfers",
    [TALLY_BYTES_TO_DEVICE] = "bytes_to_device",
    [TALLY_BYTES_FROM_DEVICE] = "bytes_from_device",
    [TALLY_BYTES_HELD] = "bytes_held",
    [TALLY_EVICTIONS] = "evictions",
    [TALLY_MESSAGES_SENT] = "messages_sent",
    [TALLY_MESSAGES_RECEIVED] = "messages_received",
    [TALLY_BYTES_SENT] = "bytes_sent",
    [TALLY_BYTES_RECEIVED] = "bytes_received",
};

static void refuse_counter(whet_runtime *runtime, const char *counter)
{
    Arena arena = {0};
    NameList names = {0};
    for (int i = 0; i < TALLY_COUNT; i++)
        LIST_PUSH(&arena, names, tally_names[i]);
    runtime_fail(runtime, WHET_INVALID, "there is no counter '%s'; the counters are %s", counter,
                 name_list_join(&arena, names));
    arena_release(&arena);
}

int64_t whet_counter(whet_runtime *runtime, const char *counter, const char *device)
{
    if (runtime_enter(runtime, "whet_counter"))
        return -1;
    int tally = 0;
    while (tally < TALLY_COUNT && (!counter || strcmp(counter, tally_names[tally]) != 0))
        tally++;
    if (tally == TALLY_COUNT) {
        refuse_counter(runtime, counter ? counter : "");
        return -1;
    }
    uint64_t places = device ? places_named(runtime, device) : ~UINT64_C(0);
    int64_t total = 0;
    for (int i = 0; i < runtime->place_count; i++)
        if (places & PLACE_BIT(i))
            total += runtime->places[i].tallies[tally];
    return places ? total : -1;
}
