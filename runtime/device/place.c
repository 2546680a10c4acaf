#include "runtime/device/place.h"

#include "backends/ranks/ranks.h"
#include "core/base/quantity.h"
#include "runtime/heap.h"
#include "runtime/runtime.h"

#include <stdio.h>

static const char blanks[] = " \t\r\n";

/* Gives the next name in a list, without blanks, and moves past its comma. NULL after the last. */
static const char *next_name(const char **list, size_t *length)
{
    if (!*list)
        return NULL;
    const char *name = *list + strspn(*list, blanks), *end = name + strcspn(name, ",");
    *list = *end ? end + 1 : NULL;
    while (end > name && strchr(blanks, end[-1]))
        end--;
    *length = (size_t)(end - name);
    return name;
}

/* "opencl" is "opencl:0". */
static Place *find_place(const whet_runtime *runtime, const char *name, size_t length)
{
    for (Place *place = runtime->places; place < runtime->places + runtime->place_count; place++)
        if (!strncmp(place->name, name, length) && !place->is_spare &&
            (!place->name[length] || !strcmp(place->name + length, ":0")))
            return place;
    return NULL;
}

static Place *add_place(whet_runtime *runtime, const char *name, Engine *engine)
{
    Place *place = &runtime->places[runtime->place_count];
    *place = (Place){runtime, runtime->place_count++, heap_copy(name, strlen(name) + 1),
                     .engine = engine, .lock = PTHREAD_MUTEX_INITIALIZER};
    return place;
}

static const char *numbered_name(Arena *arena, const Device *device)
{
    return device->target.family == FAMILY_CPU
               ? "cpu"
               : arena_format(arena, "%s:%d", device->backend, device->index);
}

/* A mock is one core with a memory of its own, for testing with no driver. NULL for other names. */
static const char *mock_name(Arena *arena, const char *name)
{
    uint64_t number = 0;
    if (strcmp(name, "mock") != 0 &&
        (strncmp(name, "mock:", 5) != 0 || !quantity_whole(name + 5, 0, LIMIT_PLACES, &number)))
        return NULL;
    return arena_format(arena, "mock:%d", (int)number);
}

static whet_status open_named(whet_runtime *runtime, Arena *arena, const char *name)
{
    if (!*name)
        return runtime_fail(NULL, WHET_INVALID, "whet_open: the list of devices has an empty name");
    Place *place = find_place(runtime, name, strlen(name));
    if (!place) {
        if (runtime->place_count == LIMIT_PLACES)
            return runtime_fail(NULL, WHET_INVALID, "whet_open: give at most %d devices",
                                LIMIT_PLACES - 1);
        Diagnostic diagnostic = {0};
        const char *mock = mock_name(arena, name);
        Engine *engine = engine_open(mock ? "cpu" : name, mock ? 1 : 0, &diagnostic);
        if (!engine)
            return runtime_fail(NULL, WHET_UNAVAILABLE, "whet_open: %s", diagnostic.text);
        const Device *device = engine_device(engine);
        if (mock)
            name = mock;
        else if (device->target.family != FAMILY_FPGA)
            name = numbered_name(arena, device);
        place = find_place(runtime, name, strlen(name));
        if (place)
            engine_close(engine);
        else
            place = add_place(runtime, name, engine);
    }
    if (runtime->listed & PLACE_BIT(place->index))
        return runtime_fail(NULL, WHET_INVALID, "whet_open: %s is named twice", place->name);
    runtime->listed |= PLACE_BIT(place->index);
    return WHET_OK;
}

/* An OpenCL device that is the processor, or a GPU that CUDA drives, is no further hardware. */
static bool is_further_hardware(const DeviceList *devices, int index)
{
    const Device *device = &devices->items[index];
    static const uint8_t unknown[sizeof device->uuid];
    bool is_known = memcmp(device->uuid, unknown, sizeof unknown) != 0;
    for (int i = 1; i < index && is_known; i++)
        if (!memcmp(devices->items[i].uuid, device->uuid, sizeof unknown))
            return false;
    return !device->target.is_cpu;
}

/* The ranks on a machine share its devices out. One that is no further hardware is kept as a spare,
 * for kernels that are OpenCL C. */
static void open_defaults(whet_runtime *runtime, Arena *arena)
{
    DeviceList devices = {0};
    engine_list(arena, &devices);
    const Device *spare = NULL;
    runtime->listed = PLACE_BIT(0);
    int count = 0;
    for (int i = 1; i < devices.count; i++)
        count += is_further_hardware(&devices, i);
    for (int i = 1, dealt = 0; i < devices.count && runtime->place_count < LIMIT_PLACES - 1; i++) {
        const Device *device = &devices.items[i];
        if (!is_further_hardware(&devices, i)) {
            spare = !spare || (spare->target.is_cpu && !device->target.is_cpu) ? device : spare;
            continue;
        }
        if (!ranks_takes_device(ranks_launched_here(), dealt++, count))
            continue;
        const char *name = numbered_name(arena, device);
        Engine *engine = engine_open(name, 0, &(Diagnostic){0});
        if (engine)
            runtime->listed |= PLACE_BIT(add_place(runtime, name, engine)->index);
    }
    if (spare)
        add_place(runtime, numbered_name(arena, spare), NULL)->is_spare = true;
}

/* Lists that are parted by semicolons go to the ranks on a machine in turn. */
static const char *list_of_this_rank(Arena *arena, const char *lists)
{
    int count = 1;
    for (const char *end = strchr(lists, ';'); end; end = strchr(end + 1, ';'))
        count++;
    for (int skipped = ranks_launched_here().rank % count; skipped; skipped--)
        lists = strchr(lists, ';') + 1;
    return arena_format(arena, "%.*s", (int)strcspn(lists, ";"), lists);
}

whet_status places_open(whet_runtime *runtime, const char *devices)
{
    runtime->places = HEAP_NEW(Place, LIMIT_PLACES);
    Diagnostic diagnostic = {0};
    Engine *processor = engine_open("cpu", 1, &diagnostic);
    if (!processor)
        return runtime_fail(NULL, WHET_UNAVAILABLE, "whet_open: %s", diagnostic.text);
    add_place(runtime, "cpu", processor);
    if (!devices || !devices[strspn(devices, blanks)])
        devices = getenv("WHET_DEVICES");
    if (devices && !devices[strspn(devices, blanks)])
        devices = NULL;

    Arena arena = {0};
    if (!devices)
        open_defaults(runtime, &arena);
    else
        devices = list_of_this_rank(&arena, devices);
    whet_status status = WHET_OK;
    size_t length;
    for (const char *name = next_name(&devices, &length); name && !status;
         name = next_name(&devices, &length))
        status = open_named(runtime, &arena, arena_format(&arena, "%.*s", (int)length, name));
    arena_release(&arena);
    return status;
}

void place_set_capacity(Place *place)
{
    int64_t allowed = place->runtime->options.device_memory;
    int64_t present = engine_device(place->engine)->memory_bytes;
    place->capacity = present > 0 ? present : INT64_MAX;
    if (allowed && allowed < place->capacity)
        place->capacity = allowed;
}

void place_open_spare(Place *place)
{
    if (place->engine)
        return;
    Engine *engine = engine_open(place->name, 0, &(Diagnostic){0});
    place->engine = engine;
    if (engine)
        place_set_capacity(place);
}

void places_close(whet_runtime *runtime)
{
    for (int i = 0; i < runtime->place_count; i++) {
        engine_close(runtime->places[i].engine);
        pthread_mutex_destroy(&runtime->places[i].lock);
        free(runtime->places[i].name);
    }
    free(runtime->places);
}

static void refuse_name(whet_runtime *runtime, const char *name, size_t length)
{
    Arena arena = {0};
    NameList names = {0};
    for (int i = 0; i < runtime->place_count; i++)
        if (!runtime->places[i].is_spare)
            LIST_PUSH(&arena, names, runtime->places[i].name);
    runtime_fail(runtime, WHET_UNAVAILABLE,
                 "the device '%.*s' is not open; name it in whet_open, or use one of %s",
                 (int)length, name, name_list_join(&arena, names));
    arena_release(&arena);
}

uint64_t places_named(whet_runtime *runtime, const char *names)
{
    uint64_t places = 0;
    size_t length;
    for (const char *name = next_name(&names, &length); name; name = next_name(&names, &length)) {
        const Place *place = find_place(runtime, name, length);
        if (!place) {
            refuse_name(runtime, name, length);
            return 0;
        }
        places |= PLACE_BIT(place->index);
    }
    return places;
}

static bool lose(Place *place, const Diagnostic *cause, Failure *failure)
{
    place->is_lost = true;
    return failure_set(failure, WHET_FAILED, "%s has failed: %s", place->name, cause->text);
}

bool place_settle(Place *place, Failure *failure)
{
    int64_t launched = place->launched;
    if (launched == place->settled)
        return true;
    Diagnostic diagnostic = {0};
    bool settled = engine_wait(place->engine, &diagnostic) || lose(place, &diagnostic, failure);
    place->settled = launched;
    return settled;
}

bool place_await_uploads(Place *place, Failure *failure)
{
    Diagnostic diagnostic;
    diagnostic.failed = false;
    return engine_await_uploads(place->engine, &diagnostic) || lose(place, &diagnostic, failure);
}

bool place_check(const Place *place, Failure *failure)
{
    return !place->is_lost ||
           failure_set(failure, WHET_FAILED, "%s failed earlier, and what it alone held is lost",
                       place->name);
}

double place_presumed_speed(const Place *place)
{
    const Device *device = engine_device(place->engine);
    if (device->target.family == FAMILY_FPGA)
        return device->fpga_mode == FPGA_CARD ? 1 : 0.01;
    return device->target.is_cpu ? 1 : 10;
}

static const Place *listed_place(const whet_runtime *runtime, int index)
{
    for (int i = 0; runtime && i < runtime->place_count; i++)
        if (runtime->listed & PLACE_BIT(i) && !index--)
            return &runtime->places[i];
    return NULL;
}

int whet_device_count(const whet_runtime *runtime)
{
    return runtime ? __builtin_popcountll(runtime->listed) : 0;
}

const char *whet_device_name(const whet_runtime *runtime, int index)
{
    const Place *place = index < 0 ? NULL : listed_place(runtime, index);
    return place ? place->name : NULL;
}

const char *whet_device_model(const whet_runtime *runtime, int index)
{
    const Place *place = index < 0 ? NULL : listed_place(runtime, index);
    return place ? engine_device(place->engine)->model : NULL;
}
