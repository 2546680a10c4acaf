#include "autotune/measure/targets.h"
#include "core/base/plain_locale.h"
#include "core/base/quantity.h"
#include "runtime/kernel/queue.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

void engine_list(Arena *arena, DeviceList *devices)
{
    USE_PLAIN_LOCALE();
    static const char *const names[] = {"cpu", "cuda", "opencl"};
    for (int i = 0; i < COUNT_OF(names); i++)
        backend_named(names[i])->describe(arena, devices, &(Diagnostic){0});
}

static FpgaMode chosen_mode(const Device *device)
{
    const char *card = getenv("WHET_CARD"), *emulation = getenv("XCL_EMULATION_MODE");
    if (emulation && *emulation && device->target.board.vendor == VENDOR_AMD)
        return strcmp(emulation, "hw_emu") ? FPGA_SOFTWARE_EMULATION : FPGA_HARDWARE_EMULATION;
    return card && *card ? FPGA_CARD : FPGA_SIMULATION;
}

static bool find_device(const char *target, int threads, Device *device, Diagnostic *diagnostic)
{
    const char *slash = strncmp(target, "fpga:", 5) ? NULL : strrchr(target, '/');
    uint64_t unit = 0;
    bool has_unit = slash && quantity_whole(slash + 1, 0, INT_MAX - 1, &unit);
    Arena arena = {0};
    bool found = target_find_here(
        has_unit ? arena_format(&arena, "%.*s", (int)(slash - target), target) : target, threads,
        device, diagnostic);
    arena_release(&arena);
    if (found && device->target.family == FAMILY_FPGA) {
        device->fpga_mode = chosen_mode(device);
        device->fpga_unit = has_unit ? (int)unit + 1 : 0;
    }
    return found;
}

Engine *engine_open(const char *target, int threads, Diagnostic *diagnostic)
{
    USE_PLAIN_LOCALE();
    Engine *engine = malloc(sizeof *engine);
    if (!engine) {
        diagnose(diagnostic, NO_POSITION, "out of memory");
        return NULL;
    }
    *engine = (Engine){.holders = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (find_device(target, threads, &engine->device, &engine->diagnostic)) {
        engine->backend = backend_named(engine->device.backend);
        engine->is_processor = engine->device.target.family == FAMILY_CPU;
        engine->context =
            engine->backend->open(&engine->device, PURPOSE_SERVE, &engine->diagnostic);
    }
    if (engine->context)
        return engine;
    diagnose(diagnostic, NO_POSITION, "%s", engine->diagnostic.text);
    free(engine);
    return NULL;
}

void engine_close(Engine *engine)
{
    if (!engine || atomic_fetch_sub(&engine->holders, 1) > 1)
        return;
    engine->backend->close(engine->context);
    free(engine);
}

const Device *engine_device(const Engine *engine)
{
    return &engine->device;
}

void engine_enter(Engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    engine->diagnostic.failed = false;
    if (engine->backend->enter)
        engine->backend->enter(engine->context);
}

bool engine_leave(Engine *engine, bool succeeded, Diagnostic *diagnostic)
{
    if (!succeeded)
        diagnose(diagnostic, NO_POSITION, "%s", engine->diagnostic.text);
    if (engine->backend->leave)
        engine->backend->leave(engine->context);
    pthread_mutex_unlock(&engine->lock);
    return succeeded;
}

Buffer engine_allocate(Engine *engine, size_t bytes, Diagnostic *diagnostic)
{
    engine_enter(engine);
    Buffer buffer = engine->backend->allocate(engine->context, bytes);
    engine_leave(engine, buffer, diagnostic);
    return buffer;
}

void engine_release(Engine *engine, Buffer buffer)
{
    if (!buffer)
        return;
    engine_enter(engine);
    engine->backend->release(engine->context, buffer);
    engine_leave(engine, true, NULL);
}

bool engine_fill(Engine *engine, Buffer buffer, size_t offset, uint8_t byte, size_t bytes,
                 Diagnostic *diagnostic)
{
    engine_enter(engine);
    return engine_leave(engine, engine->backend->fill(engine->context, buffer, offset, byte, bytes),
                        diagnostic);
}

bool engine_wait(Engine *engine, Diagnostic *diagnostic)
{
    if (engine->is_processor)
        return true;
    engine_enter(engine);
    return engine_leave(engine, engine->backend->wait(engine->context, &(double){0}), diagnostic);
}

bool engine_await_uploads(Engine *engine, Diagnostic *diagnostic)
{
    if (!engine->backend->await_uploads)
        return true;
    engine_enter(engine);
    return engine_leave(engine, engine->backend->await_uploads(engine->context), diagnostic);
}

/* A box in bytes: a run, repeated along each axis. */
typedef struct {
    size_t bytes;
    int count;
    struct {
        size_t extent, to, from;
    } axes[LIMIT_RANK]; /* the innermost first */
} Runs;

static Runs join_dimensions(const CopyEnd *to, const CopyEnd *from, int rank,
                            const int64_t *extents, size_t element_bytes)
{
    Runs runs = {element_bytes};
    for (int i = rank - 1; i >= 0; i--) {
        size_t extent = (size_t)extents[i], to_step = (size_t)to->strides[i] * element_bytes,
               from_step = (size_t)from->strides[i] * element_bytes;
        __typeof__(runs.axes[0]) *inner = &runs.axes[runs.count ? runs.count - 1 : 0];
        if (extent <= 1 || (!runs.count && to_step == runs.bytes && from_step == runs.bytes))
            runs.bytes *= extent;
        else if (runs.count && to_step == inner->to * inner->extent &&
                 from_step == inner->from * inner->extent)
            inner->extent *= extent;
        else
            runs.axes[runs.count++] = (__typeof__(*inner)){extent, to_step, from_step};
    }
    return runs;
}

static bool copy_runs(Engine *engine, const Runs *runs, int axis, Rows to, Rows from)
{
    if (axis <= 0) {
        to.pitch = axis ? runs->bytes : runs->axes[0].to;
        from.pitch = axis ? runs->bytes : runs->axes[0].from;
        return (engine->backend->copy_rows)(engine->context, to, from, runs->bytes,
                                            axis ? 1 : runs->axes[0].extent);
    }
    for (size_t i = 0; i < runs->axes[axis].extent; i++) {
        if (!copy_runs(engine, runs, axis - 1, to, from))
            return false;
        to.offset += runs->axes[axis].to;
        from.offset += runs->axes[axis].from;
    }
    return true;
}

bool engine_copy(Engine *engine, CopyEnd to, CopyEnd from, int rank, const int64_t *extents,
                 int element_bytes, Diagnostic *diagnostic)
{
    Runs runs = join_dimensions(&to, &from, rank, extents, (size_t)element_bytes);
    Rows target = {to.buffer, to.is_host, (size_t)(to.offset * element_bytes)};
    Rows source = {from.buffer, from.is_host, (size_t)(from.offset * element_bytes),
                   .is_lent = from.is_lent};
    if (!runs.bytes)
        return true;
    if (engine->is_processor)
        return copy_runs(engine, &runs, runs.count - 1, target, source);
    engine_enter(engine);
    return engine_leave(engine, copy_runs(engine, &runs, runs.count - 1, target, source),
                        diagnostic);
}
