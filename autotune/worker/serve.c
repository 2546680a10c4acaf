#include "autotune/worker/serve.h"

#include "autotune/counters/meter.h"
#include "autotune/worker/rig.h"
#include "backends/system/watch.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* A sample lasts at least this long. A device needs more, to hide the start of its first launch. */
static const double HOST_SAMPLE_SECONDS = 1e-4, DEVICE_SAMPLE_SECONDS = 5e-4;
enum { TICKS_PER_SAMPLE = 100 };

/* While counting, batches grow to this, so that a device is seldom idle between them. */
static const double COUNTED_BATCH_SECONDS = 2e-3;

typedef struct {
    Arena arena; /* holds the code */
    const Code *code;
    Module *module;
} Loaded;

typedef struct {
    Rig rig;
    Meter meter;
    Loaded loaded[LIMIT_LOADED];
    bool in_place; /* some array is in-out */
    bool fresh;    /* no call has run since the arrays were prepared */
    double sample_seconds, clock_overhead;
} Server;

static bool fail(Server *server, Status status, Reply *reply)
{
    return outcome_fail(&reply->outcome, status, "%s", server->rig.diagnostic.text);
}

static void study_clock(Server *server)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    server->sample_seconds = DEVICE_SAMPLE_SECONDS;
    if (server->rig.kind != &rig_host)
        return;
    server->sample_seconds =
        fmax(HOST_SAMPLE_SECONDS, TICKS_PER_SAMPLE * 1e-9 * (double)tick.tv_nsec);

    /* What a timed interval with nothing in it measures: the least of a few means. */
    server->clock_overhead = INFINITY;
    for (int attempt = 0; attempt < 5; attempt++) {
        double start = clock_seconds(), end = start;
        for (int i = 0; i < 100; i++)
            end = clock_seconds();
        server->clock_overhead = fmin(server->clock_overhead, (end - start) / 100);
    }
}

static bool open_rig(Server *server, Bytes payload)
{
    Rig *rig = &server->rig;
    Problem *problem = &rig->problem;
    memcpy(&rig->opening, payload.data, sizeof rig->opening);
    size_t slot_bytes = payload.size - sizeof rig->opening;
    problem->slots = arena_copy(&rig->arena, (const Opening *)payload.data + 1, slot_bytes);
    problem->slot_count = (int)(slot_bytes / sizeof(Slot));
    problem->memory =
        mmap(NULL, rig->opening.memory_bytes, PROT_READ, MAP_SHARED, WORKER_MEMORY, 0);
    if (problem->memory == MAP_FAILED)
        return diagnose(&rig->diagnostic, NO_POSITION, "cannot map the data: %s", strerror(errno));
    for (int i = 0; i < problem->slot_count; i++)
        server->in_place |=
            slot_is_written(&problem->slots[i]) && problem->slots[i].role == ARRAY_INOUT;

    const Device *device = &rig->opening.device;
    rig->kind = device->target.family == FAMILY_GPU ? &rig_device : &rig_host;
    meter_open(&server->meter, &rig->arena, device, &rig->opening.counters);
    rig->backend = backend_named(device->backend);
    rig->context = rig->backend->open(device, PURPOSE_RUN, &rig->diagnostic);
    study_clock(server);
    return rig->context && rig->kind->open(rig);
}

/* The old module goes last: it is often in the same library, which then stays loaded. */
static bool load(Server *server, Loaded *place, Bytes payload)
{
    Rig *rig = &server->rig;
    Loaded loaded = {0};
    payload.data = arena_copy(&loaded.arena, payload.data, payload.size);
    loaded.code = code_unpack(&loaded.arena, &payload);
    CachePath path = cache_path(&rig->opening.cache, &loaded.code->key);
    loaded.module = rig->backend->load(rig->context, loaded.code, path.text);
    if (place->module)
        rig->backend->unload(rig->context, place->module);
    arena_release(&place->arena);
    *place = loaded;
    return loaded.module;
}

static bool launch(Server *server, Module *module, Reply *reply)
{
    Rig *rig = &server->rig;
    int returned = rig->backend->launch(rig->context, module, rig->arguments);
    if (returned == RETURN_OK)
        return true;
    reply->outcome.returned = returned;
    reply->unharmed = returned == LAUNCH_TOO_LARGE;
    if (returned < 0)
        return fail(server, reply->unharmed ? STATUS_REJECTED : STATUS_CRASHED, reply);
    if (returned == RETURN_BAD_SIZE)
        return outcome_fail(&reply->outcome, STATUS_REJECTED, "it does not accept these sizes");
    if (returned == RETURN_NO_MEMORY)
        return outcome_fail(&reply->outcome, STATUS_REJECTED, "it cannot allocate its temporaries");
    return outcome_fail(&reply->outcome, STATUS_WRONG, "it returned %d, not 0", returned);
}

static bool restore_in_place(Server *server, Reply *reply)
{
    Rig *rig = &server->rig;
    for (int i = 0; i < rig->problem.slot_count && !server->fresh; i++) {
        const Slot *slot = &rig->problem.slots[i];
        if (slot_is_written(slot) && slot->role == ARRAY_INOUT && !rig->kind->restore(rig, i))
            return fail(server, STATUS_CRASHED, reply);
    }
    return true;
}

/* The mean time of `batch` calls. An in-place kernel gets its data back before each, off the clock,
 * so its calls are timed one by one. Without a module, all is done but the calls. */
static bool take_sample(Server *server, Module *module, int64_t batch, double *mean, Reply *reply)
{
    Rig *rig = &server->rig;
    int64_t intervals = server->in_place ? batch : 1;
    double total = 0;
    for (int64_t i = 0; i < intervals; i++) {
        if (!restore_in_place(server, reply))
            return false;
        server->fresh = false;
        for (int64_t call = batch / intervals; module && call > 0; call--)
            if (!launch(server, module, reply))
                return false;
        double seconds;
        if (!rig->backend->wait(rig->context, &seconds))
            return fail(server, STATUS_CRASHED, reply);
        total += seconds - server->clock_overhead;
    }
    *mean = fmax(total / (double)batch, 1e-10);
    return true;
}

/* A batch must last long enough twice running, as one interruption can make any batch do so. */
static bool choose_batch(Server *server, Module *module, Reply *reply)
{
    reply->batch = 1;
    for (int long_enough = 0; long_enough < 2;) {
        double start = clock_seconds(), mean;
        if (!take_sample(server, module, reply->batch, &mean, reply))
            return false;
        double shortfall = server->sample_seconds / (clock_seconds() - start);
        long_enough = shortfall > 1 ? 0 : long_enough + 1;
        if (shortfall > 1)
            reply->batch = (int64_t)ceil((double)reply->batch * fmin(1.2 * shortfall, 100));
    }
    return true;
}

static void call(Server *server, const Request *request, Reply *reply)
{
    Module *module = server->loaded[request->module].module;
    double warm_until = clock_seconds() + request->warm_seconds, mean;
    reply->batch = request->batch;
    bool fine = request->batch || choose_batch(server, module, reply);
    for (bool cold = request->warm_seconds > 0; fine && cold; cold = clock_seconds() < warm_until)
        fine = take_sample(server, module, reply->batch, &mean, reply);
    for (int i = 0; fine && i < request->count; i++)
        fine = take_sample(server, module, reply->batch, &reply->samples[i], reply);
    if (server->rig.backend->transferred)
        reply->outcome.transfer_seconds = server->rig.backend->transferred(server->rig.context);
    fesetenv(FE_DFL_ENV); /* a variant's flush-to-zero must reach neither the judge nor the next */
}

static bool count_stretch(Server *server, Module *module, Counts *counts, Reply *reply)
{
    int64_t calls = 0, batch = 1;
    bool fine;
    meter_start(&server->meter);
    do {
        double start = clock_seconds(), mean;
        fine = take_sample(server, module, batch, &mean, reply);
        calls += batch;
        batch *= clock_seconds() - start < COUNTED_BATCH_SECONDS ? 2 : 1;
    } while (fine && !meter_is_ready(&server->meter));
    *counts = meter_stop(&server->meter, calls);
    return fine;
}

/* Energy cannot be read around each call. So what it takes to give an in-place kernel its data back
 * is counted by itself, and taken off. */
static void count(Server *server, const Request *request, Reply *reply)
{
    Module *module = server->loaded[request->module].module;
    Counts restoring = {0};
    double mean;
    bool fine = (request->warm_seconds == 0 || take_sample(server, module, 1, &mean, reply)) &&
                (!server->in_place || count_stretch(server, NULL, &restoring, reply)) &&
                count_stretch(server, module, &reply->counts, reply);
    const Counters *counters = &server->rig.opening.counters;
    for (int i = 0; fine && i < counters->count; i++) {
        double *value = &reply->counts.values[i];
        *value -= restoring.values[i] > 0 ? restoring.values[i] : 0;
        if (*value <= 0)
            *value = counter_is_energy(counters->items[i].name) ? NAN : 0;
    }
    fesetenv(FE_DFL_ENV);
}

/* Through the descriptor, as the mapping is read-only to keep variants from the master copy. */
static bool fetch(Rig *rig, bool as_expected)
{
    for (int i = 0; i < rig->problem.slot_count; i++) {
        const Slot *slot = &rig->problem.slots[i];
        if (!slot_is_written(slot))
            continue;
        const char *values = rig->kind->read(rig, i);
        size_t offset = as_expected ? slot->expected : slot->result;
        for (size_t done = 0; values && done < slot->bytes;) {
            ssize_t count =
                pwrite(WORKER_MEMORY, values + done, slot->bytes - done, (off_t)(offset + done));
            if (count <= 0)
                return diagnose(&rig->diagnostic, NO_POSITION, "cannot hand over '%s': %s",
                                slot->name, strerror(errno));
            done += (size_t)count;
        }
    }
    return !rig->diagnostic.failed;
}

/* Returns the reply's payload. */
static const void *answer(Server *server, const Request *request, Bytes payload, Arena *arena,
                          Reply *reply)
{
    Rig *rig = &server->rig;
    Loaded *loaded = &server->loaded[request->module];
    DeviceList devices = {0};
    switch (request->kind) {
    case REQUEST_LIST:
        if (!backend_named(payload.data)->describe(arena, &devices, &rig->diagnostic))
            fail(server, STATUS_REJECTED, reply);
        reply->payload_bytes = (size_t)devices.count * sizeof(Device);
        break;
    case REQUEST_PROBE:
        memcpy(&rig->opening, payload.data, sizeof rig->opening);
        meter_open(&server->meter, &rig->arena, &rig->opening.device, &rig->opening.counters);
        reply->payload_bytes = sizeof rig->opening.counters;
        return &rig->opening.counters;
    case REQUEST_OPEN:
        if (!open_rig(server, payload))
            fail(server, STATUS_REJECTED, reply);
        reply->outcome.transfer_seconds = rig->transfer_seconds;
        break;
    case REQUEST_LOAD:
        if (!load(server, loaded, payload))
            fail(server, STATUS_BUILD_FAILED, reply);
        break;
    case REQUEST_PREPARE:
        server->fresh = true;
        if (!rig->kind->prepare(rig, loaded->code, request->placement))
            fail(server, STATUS_REJECTED, reply);
        break;
    case REQUEST_CALL:
        call(server, request, reply);
        break;
    case REQUEST_COUNT:
        count(server, request, reply);
        break;
    case REQUEST_JUDGE:
        if (!rig->kind->judge(rig, reply))
            fail(server, STATUS_CRASHED, reply);
        break;
    case REQUEST_FETCH:
        if (!fetch(rig, request->as_expected))
            fail(server, STATUS_CRASHED, reply);
        break;
    }
    return devices.items;
}

void worker_serve(void)
{
    static Server server;
    Request request;
    for (bool connected = true;
         connected && protocol_receive(WORKER_SOCKET, &request, sizeof request);) {
        Arena arena = {0};
        void *payload = arena_allocate(&arena, request.payload_bytes);
        connected = protocol_receive(WORKER_SOCKET, payload, request.payload_bytes);
        if (connected) {
            Reply reply = {0};
            server.rig.diagnostic.failed = false;
            const void *result =
                answer(&server, &request, (Bytes){payload, request.payload_bytes}, &arena, &reply);
            connected = protocol_send(WORKER_SOCKET, &reply, sizeof reply) &&
                        protocol_send(WORKER_SOCKET, result, reply.payload_bytes);
        }
        arena_release(&arena);
    }
}
