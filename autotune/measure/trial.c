#include "autotune/measure/trial.h"

#include "backends/cpu/cpu.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For a worker's own work, such as copying large arrays, however short the limit for a call is. */
enum { CHORE_SECONDS = 300, DRIVER_LOAD_SECONDS = 10, COUNTING_SECONDS = 5 };

/* Waking threads always costs them a short wait; another program's turn on a core lasts longer. */
static const double LEAST_WAIT_SECONDS = 5e-4, LEAST_DISTURBANCE = 0.03;

/* On a machine that is always busy, retakes add this share to the time spent measuring. */
static const double RETAKE_SHARE = 0.2;

static bool halt(Trial *trial)
{
    trial->halted = true;
    return false;
}

Station *trial_station(const Trial *trial)
{
    const Device *device = &trial->tester->device;
    const Compiler *compiler = device_compiler(device, trial->code->compiler);
    if (compiler == &device->fortran)
        return &trial->tester->stations[LIMIT_COMPILERS];
    return &trial->tester->stations[compiler ? compiler - device->compilers : 0];
}

void station_close(Station *station)
{
    worker_stop(&station->worker);
    if (*station->scratch.text)
        folder_remove(station->scratch.text);
    *station = (Station){0};
}

/* The user's own choice of binding holds. Idle threads soon sleep, to leave the cores to the other
 * worker and to the compilers. */
static void add_openmp_settings(Arena *arena, NameList *settings, int threads)
{
    LIST_PUSH(arena, *settings, arena_format(arena, "OMP_NUM_THREADS=%d", threads));
    LIST_PUSH(arena, *settings, "OMP_DYNAMIC=false");
    LIST_PUSH(arena, *settings, "KMP_BLOCKTIME=1");
    LIST_PUSH(arena, *settings, "GOMP_SPINCOUNT=30000");
    if (threads > 1 && threads <= cpu_usable_threads() && !getenv("OMP_PROC_BIND") &&
        !getenv("OMP_PLACES")) {
        LIST_PUSH(arena, *settings, "OMP_PROC_BIND=spread");
        LIST_PUSH(arena, *settings, "OMP_PLACES=cores");
    }
}

static bool start_worker(Tester *tester, Station *station, Arena *arena, Diagnostic *diagnostic)
{
    NameList settings = {0};
    if (tester->device.target.family == FAMILY_CPU) {
        add_openmp_settings(arena, &settings, tester->device.target.threads);
    } else {
        /* PoCL unpacks each binary into a cache of its own, which has no bound. */
        if (!cache_scratch(&tester->cache, &station->scratch, diagnostic))
            return false;
        LIST_PUSH(arena, settings, arena_format(arena, "POCL_CACHE_DIR=%s", station->scratch.text));
    }
    LIST_PUSH(arena, settings, NULL);
    return worker_start(&station->worker, tester->problem->descriptor, settings.items, diagnostic);
}

static bool open_station(Tester *tester, Station *station, Diagnostic *diagnostic)
{
    station_close(station);
    Arena arena = {0};
    const Problem *problem = tester->problem;
    size_t slot_bytes = (size_t)problem->slot_count * sizeof(Slot);
    Request request = {.kind = REQUEST_OPEN, .payload_bytes = sizeof(Opening) + slot_bytes};
    Opening *opening = arena_allocate(&arena, request.payload_bytes);
    *opening =
        (Opening){tester->device, tester->cache, problem->memory_bytes, tester->options.counters};
    memcpy(opening + 1, problem->slots, slot_bytes);

    Reply reply;
    Patience patience = {CHORE_SECONDS, tester->options.watch, "starting a worker"};
    bool answered = start_worker(tester, station, &arena, diagnostic) &&
                    worker_ask(&station->worker, &request, opening, patience, &reply, diagnostic);
    arena_release(&arena);
    if (!answered)
        return false;
    if (reply.outcome.status != STATUS_OK)
        return diagnose(diagnostic, NO_POSITION, "cannot start a worker on %s: %s",
                        tester->device.model, reply.outcome.message);
    if (tester->transfer_seconds == 0)
        tester->transfer_seconds = reply.outcome.transfer_seconds;
    return true;
}

static bool ask(Trial *trial, const Request *request, const void *payload, double seconds,
                Reply *reply)
{
    Tester *tester = trial->tester;
    Patience patience = {seconds, tester->options.watch, "running"};
    if (!worker_ask(&trial_station(trial)->worker, request, payload, patience, reply,
                    trial->diagnostic))
        return halt(trial);
    if (reply->outcome.transfer_seconds > 0)
        tester->transfer_seconds = reply->outcome.transfer_seconds;
    if (reply->outcome.status != STATUS_OK)
        *trial->outcome = reply->outcome;
    else
        trial->outcome->transfer_seconds = tester->transfer_seconds;
    return reply->outcome.status == STATUS_OK;
}

/* The time limit for a request that may take `extra` seconds besides one call. */
static double limit_with(const Trial *trial, double extra)
{
    double timeout = trial->tester->options.timeout;
    return timeout > 0 ? timeout + extra : 0;
}

/* Sets the request's module, starting a worker and loading the variant as needed. */
static bool find_module(Trial *trial, Request *request)
{
    Tester *tester = trial->tester;
    Station *station = trial_station(trial);
    if (!station->worker.running && !open_station(tester, station, trial->diagnostic))
        return halt(trial);
    for (request->module = 0; request->module < LIMIT_LOADED; request->module++)
        if (key_equal(&station->loaded[request->module], &trial->code->key))
            return true;

    request->module = station->oldest;
    station->oldest = (station->oldest + 1) % LIMIT_LOADED;
    station->loaded[request->module] = trial->code->key;
    Arena arena = {0};
    Bytes packed = code_pack(&arena, trial->code);
    Request load = {.kind = REQUEST_LOAD, .module = request->module, .payload_bytes = packed.size};
    Reply reply;
    bool on_host = tester->device.target.family == FAMILY_CPU;
    bool loaded = ask(trial, &load, packed.data,
                      limit_with(trial, on_host ? 1 : DRIVER_LOAD_SECONDS), &reply);
    arena_release(&arena);
    return loaded;
}

static bool do_chore(Trial *trial, Request request)
{
    Reply reply;
    return find_module(trial, &request) &&
           ask(trial, &request, NULL, limit_with(trial, CHORE_SECONDS), &reply);
}

static bool prepare(Trial *trial, Placement placement)
{
    if (!do_chore(trial, (Request){.kind = REQUEST_PREPARE, .placement = placement}))
        return false;
    Station *station = trial_station(trial);
    station->prepared = trial->code->key;
    station->timed_placement = placement == PLACEMENT_TIMED;
    return true;
}

static bool build(Trial *trial)
{
    if (!tester_build(trial->tester, &trial->code, 1, trial->outcome, trial->diagnostic))
        return halt(trial);
    return trial->outcome->status == STATUS_OK;
}

static bool load(Trial *trial)
{
    Tester *tester = trial->tester;
    if (!lock_share(&tester->lock, &tester->device, tester->options.watch, trial->diagnostic))
        return halt(trial);
    bool loaded = find_module(trial, &(Request){0});
    lock_release(&tester->lock);
    return loaded;
}

bool trial_begin(Trial *trial)
{
    const Cache *cache = &trial->tester->cache;
    *trial->outcome = (Outcome){0};
    if (cache_has(cache, &trial->code->key)) {
        if (load(trial) || trial->halted)
            return !trial->halted;
        /* Entries are not synced to the disk, so a power cut can leave one damaged. */
        cache_forget(cache, &trial->code->key);
    }
    return build(trial) && load(trial);
}

static double seconds_kept_waiting(const Trial *trial)
{
    return trial->tester->has_own_cores
               ? process_seconds_kept_waiting(&trial_station(trial)->worker.process)
               : 0;
}

static bool call(Trial *trial, Request request, double limit, Reply *reply)
{
    if (!find_module(trial, &request))
        return false;
    double waited = -seconds_kept_waiting(trial), elapsed = -clock_seconds();
    if (ask(trial, &request, NULL, limit, reply)) {
        elapsed += clock_seconds();
        waited += seconds_kept_waiting(trial);
        bool disturbed = waited > LEAST_WAIT_SECONDS && waited > LEAST_DISTURBANCE * elapsed;
        trial->disturbance = disturbed ? waited / elapsed : 0;
        trial->tester->retake_seconds =
            fmin(trial->tester->retake_seconds + RETAKE_SHARE * elapsed, MOST_RETAKE_SECONDS);
        return true;
    }
    if (trial->outcome->status == STATUS_TIMEOUT)
        outcome_fail(trial->outcome, STATUS_TIMEOUT,
                     "a call did not finish in %g s; --timeout sets the limit",
                     trial->tester->options.timeout);
    return false;
}

bool trial_call(Trial *trial, Placement placement, double limit)
{
    double timeout = trial->tester->options.timeout;
    bool cuts = limit > 0 && (timeout <= 0 || limit < timeout);
    Reply reply;
    if (!prepare(trial, placement))
        return false;
    if (call(trial, (Request){REQUEST_CALL, .count = 1, .batch = 1}, cuts ? limit : timeout,
             &reply)) {
        trial->call_seconds = reply.samples[0];
        return true;
    }
    trial->outcome->cut_off = cuts && trial->outcome->status == STATUS_TIMEOUT;
    if (trial->outcome->cut_off)
        outcome_fail(trial->outcome, STATUS_TIMEOUT,
                     "cut off after %.3g s, far slower than the best so far; it may be correct",
                     limit);
    return false;
}

bool trial_judge(Trial *trial)
{
    const Problem *problem = trial->tester->problem;
    assert(problem->has_expected);
    if (!do_chore(trial, (Request){.kind = REQUEST_JUDGE}))
        return false;
    return !problem->disagreement.failed ||
           outcome_fail(trial->outcome, STATUS_WRONG, "%s", problem->disagreement.text);
}

bool trial_fetch(Trial *trial)
{
    return do_chore(trial, (Request){.kind = REQUEST_FETCH,
                                     .as_expected = !trial->tester->problem->has_expected});
}

bool trial_recheck(Trial *trial, Placement placement)
{
    if (trial_call(trial, placement, 0) && trial_judge(trial))
        return true;
    Outcome *outcome = trial->outcome;
    bool misaligned =
        placement == PLACEMENT_MISALIGNED && trial->tester->device.target.family == FAMILY_CPU;
    size_t used = strlen(outcome->message);
    snprintf(outcome->message + used, sizeof outcome->message - used, " (on a later call%s)",
             misaligned ? ", with pointers aligned to one element only" : "");
    return false;
}

bool trial_validate(Trial *trial)
{
    return trial_call(trial, PLACEMENT_GUARDED, 0) && trial_judge(trial) &&
           trial_recheck(trial, PLACEMENT_MISALIGNED);
}

static bool prepare_for_timing(Trial *trial)
{
    const Station *station = trial_station(trial);
    bool has_own_needs = trial->code->temporaries.count || trial->code->alignment;
    bool ready = station->worker.running && station->timed_placement &&
                 (!has_own_needs || key_equal(&station->prepared, &trial->code->key));
    return ready || prepare(trial, PLACEMENT_TIMED);
}

bool trial_sample(Trial *trial, double warm_seconds, int count, double *samples)
{
    if (!prepare_for_timing(trial))
        return false;

    /* An in-place kernel's arrays are copied back before each call, at 1 GB/s at the very least. */
    double each = trial->call_seconds + 1e-9 * (double)trial->tester->problem->traffic_bytes;
    Request request = {REQUEST_CALL, .count = count, .batch = trial->batch,
                       .warm_seconds = warm_seconds};
    double calmest = INFINITY;
    for (int attempt = 0; !attempt || (calmest > 0 && trial->tester->retake_seconds > 0);
         attempt++) {
        Reply reply;
        double start = clock_seconds();
        if (!call(trial, request, limit_with(trial, 0.5 + 2 * (count + 2) * each), &reply))
            return false;
        if (attempt)
            trial->tester->retake_seconds -= clock_seconds() - start;
        if (trial->disturbance < calmest) {
            calmest = trial->disturbance;
            trial->batch = reply.batch;
            memcpy(samples, reply.samples, (size_t)count * sizeof *samples);
        }
    }
    trial->disturbance = calmest;
    return true;
}

bool trial_count(Trial *trial, Counts *counts)
{
    Request request = {REQUEST_COUNT, .warm_seconds = trial->call_seconds < 1 ? 1e-9 : 0};
    Reply reply;
    if (!prepare_for_timing(trial) ||
        !call(trial, request, limit_with(trial, COUNTING_SECONDS + 4 * trial->call_seconds),
              &reply))
        return false;
    *counts = reply.counts;
    const char *objective = counters_objective(&trial->tester->options.counters);
    if (!objective || !isnan(counts->values[0]))
        return true;
    diagnose(trial->diagnostic, NO_POSITION,
             "the counter '%s' showed nothing of the kernel's calls, so it cannot rank them; give "
             "another --objective",
             objective);
    return halt(trial);
}
