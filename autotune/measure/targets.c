#include "autotune/measure/targets.h"

#include "autotune/worker/worker.h"
#include "backends/fpga/fpga.h"
#include "core/base/text.h"
#include "core/ir/walk.h"
#include "dsl/board_file.h"

#include <stdlib.h>
#include <string.h>

enum { DRIVER_SECONDS = 120, LIMIT_THREADS = 4096 };

static bool receive_devices(Worker *worker, const Backend *backend, Arena *arena,
                            DeviceList *devices, Diagnostic *diagnostic)
{
    Request request = {.kind = REQUEST_LIST, .payload_bytes = strlen(backend->name) + 1};
    Reply reply;
    if (!worker_ask(worker, &request, backend->name, (Patience){.seconds = DRIVER_SECONDS}, &reply,
                    diagnostic))
        return false;
    if (reply.outcome.status == STATUS_REJECTED)
        return diagnose(diagnostic, NO_POSITION, "%s", reply.outcome.message);
    if (reply.outcome.status != STATUS_OK)
        return diagnose(diagnostic, NO_POSITION, "the %s driver cannot list its devices: %s",
                        backend->name, reply.outcome.message);
    for (size_t i = 0; i < reply.payload_bytes / sizeof(Device); i++) {
        Device device;
        if (!protocol_receive(worker->socket, &device, sizeof device))
            return diagnose(diagnostic, NO_POSITION, "the %s driver crashed", backend->name);
        LIST_PUSH(arena, *devices, device);
    }
    return true;
}

bool target_list(const Backend *backend, Arena *arena, DeviceList *devices, Diagnostic *diagnostic)
{
    if (!backend->has_driver)
        return backend->describe(arena, devices, diagnostic);
    /* PoCL hides its device if it cannot write to its cache, which is under the home folder. */
    Cache cache;
    CachePath scratch;
    Diagnostic no_cache = {0};
    const char *settings[2] = {0};
    if (cache_open(&cache, &no_cache) && cache_scratch(&cache, &scratch, &no_cache))
        settings[0] = arena_format(arena, "POCL_CACHE_DIR=%s", scratch.text);
    Worker worker = {0};
    bool listed = worker_start(&worker, -1, settings, diagnostic) &&
                  receive_devices(&worker, backend, arena, devices, diagnostic);
    worker_stop(&worker);
    if (settings[0])
        folder_remove(scratch.text);
    return listed;
}

static void note_choices(Diagnostic *diagnostic, bool with_fp64)
{
    Arena arena = {0};
    DeviceList devices = {0};
    for (int i = 0; backend_at(i); i++)
        if (backend_at(i)->describe)
            target_list(backend_at(i), &arena, &devices, &(Diagnostic){0});
    Text text = {.arena = &arena};
    for (int i = 0; i < devices.count; i++) {
        const Device *device = &devices.items[i];
        if (with_fp64 && !device->target.fp64)
            continue;
        text_append(&text, "%s%s", text.length ? ", " : "", device->backend);
        if (device->target.family != FAMILY_CPU)
            text_append(&text, ":%d", device->index);
        text_append(&text, " (%s)", device->model);
    }
    diagnose_note(diagnostic, NO_POSITION, "the targets here%s are %s",
                  with_fp64 ? " with f64" : "", text_string(&text));
    arena_release(&arena);
}

static bool find(const char *name, bool here, Arena *arena, Device *device, Diagnostic *diagnostic)
{
    int length = (int)strcspn(name, ":");
    const Backend *backend = backend_named(arena_format(arena, "%.*s", length, name));
    const char *digits = name[length] ? name + length + 1 : "0";
    if (!backend || !*digits || digits[strspn(digits, "0123456789")])
        return diagnose(diagnostic, NO_POSITION,
                        "unknown target '%s'; a target is cpu, opencl[:N], cuda[:N] or fpga:BOARD",
                        name);
    DeviceList devices = {0};
    Diagnostic absence = {0};
    if (!(here ? backend->describe(arena, &devices, &absence)
               : target_list(backend, arena, &devices, &absence)))
        return diagnose(diagnostic, NO_POSITION, "there is no target '%s': %s", name, absence.text);
    long index = strtol(digits, NULL, 10);
    if (index >= devices.count)
        return diagnose(diagnostic, NO_POSITION,
                        "there is no target '%s': %s has %d device%s, numbered from 0", name,
                        backend->name, devices.count, devices.count == 1 ? "" : "s");
    *device = devices.items[index];
    return true;
}

static bool find_board(const char *board, Device *device, Diagnostic *diagnostic)
{
    Target target;
    if (!board_file_load(board, &target, diagnostic))
        return false;
    *device = fpga_device(&target);
    return true;
}

static bool find_target(const char *name, bool here, int threads, Device *device,
                        Diagnostic *diagnostic)
{
    if (threads < 0 || threads > LIMIT_THREADS)
        return diagnose(diagnostic, NO_POSITION, "cannot use %d threads; give from 1 to %d",
                        threads, LIMIT_THREADS);
    if (strchr(name, ',') && !strchr(name, '/'))
        return diagnose(diagnostic, NO_POSITION,
                        "--target: only `whet sweep` takes a list; give one target, not '%s'",
                        name);
    if (strncmp(name, "fpga", 4) == 0 && (name[4] == ':' || !name[4]))
        return find_board(name + 4 + (name[4] == ':'), device, diagnostic);
    Arena arena = {0};
    bool found = find(name, here, &arena, device, diagnostic);
    arena_release(&arena);
    if (!found)
        note_choices(diagnostic, false);
    else if (threads && device->target.family == FAMILY_CPU)
        device->target.threads = threads;
    return found;
}

bool target_find(const char *name, int threads, Device *device, Diagnostic *diagnostic)
{
    return find_target(name, false, threads, device, diagnostic);
}

bool target_find_here(const char *name, int threads, Device *device, Diagnostic *diagnostic)
{
    return find_target(name, true, threads, device, diagnostic);
}

static bool is_f64(const Expr *expr, void *context)
{
    (void)context;
    return expr->type == TYPE_F64;
}

bool target_suits(const Device *device, const Kernel *kernel, Diagnostic *diagnostic)
{
    if (device->target.fp64 || !stmt_find_expr(kernel->body, is_f64, NULL))
        return true;
    diagnose(diagnostic, kernel->position, "%s uses f64, which %s:%d (%s) lacks", kernel->name,
             device->backend, device->index, device->model);
    note_choices(diagnostic, true);
    return false;
}
