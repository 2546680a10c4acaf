#include "apps/bench/contender.h"

#include "autotune/data/element.h"
#include "autotune/measure/lock.h"
#include "autotune/measure/targets.h"
#include "autotune/space/random.h"
#include "backends/system/watch.h"

#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ALIGNMENT = 64, LEAST_BYTES = 1 << 19 /* which a device's peak writes to */ };
static const double ROUND_SECONDS = 0.05;
static const double LONG_SECONDS = 0.5; /* a call that gains nothing from one before it */

/* The target's device, as this backend knows it. */
static bool find_device(Bench *bench, const char *backend, Device *device)
{
    *device = bench->device;
    if (!*backend || strcmp(backend, device->backend) == 0)
        return true;
    DeviceList devices = {0};
    target_list(backend_named(backend), &bench->arena, &devices, &bench->diagnostic);
    for (int i = 0; i < devices.count; i++)
        if (strcmp(devices.items[i].model, device->model) == 0) {
            *device = devices.items[i];
            return true;
        }
    return diagnose(&bench->diagnostic, NO_POSITION, "no %s driver offers this device", backend);
}

static bool open_accelerator(Trial *trial, const char *backend)
{
    Bench *bench = trial->bench;
    Device device;
    if (!find_device(bench, backend, &device))
        return false;
    trial->accelerator = (device.target.language == LANGUAGE_CUDA
                              ? accelerator_cuda
                              : accelerator_opencl)(&bench->arena, &device, &bench->diagnostic);
    return trial->accelerator;
}

static double relative_error(const Slot *slot, const void *expected, const void *actual)
{
    double error = 0, magnitude = 0;
    for (int64_t i = 0; i < slot->elements; i++) {
        double value = element_real(slot->type, expected, i);
        double difference = fabs(value - element_real(slot->type, actual, i));
        error = isnan(difference) ? INFINITY : fmax(error, difference);
        magnitude = fmax(magnitude, fabs(value));
    }
    return error > 0 ? error / magnitude : 0;
}

static void *allocate(Trial *trial, size_t bytes)
{
    void *memory = NULL;
    if (posix_memalign(&memory, ALIGNMENT, bytes))
        diagnose(&trial->bench->diagnostic, NO_POSITION, "there is too little memory");
    return memory;
}

void *trial_place(Trial *trial, const void *values, size_t bytes)
{
    Accelerator *accelerator = trial->accelerator;
    void *array =
        accelerator ? accelerator->upload(accelerator, values, bytes) : allocate(trial, bytes);
    if (array && !accelerator)
        memcpy(array, values, bytes);
    return array;
}

static bool place(Trial *trial, int index, const void *values, size_t bytes)
{
    trial->arrays[index] = trial_place(trial, values, bytes);
    return trial->arrays[index];
}

static bool place_arguments(Trial *trial)
{
    const Problem *problem = trial->job->problem;
    trial->arrays = ARENA_NEW(&trial->bench->arena, void *, problem->slot_count);
    trial->spares = ARENA_NEW(&trial->bench->arena, void *, problem->slot_count);
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (slot->kind == ARGUMENT_ARRAY &&
            !place(trial, i, problem_initial(problem, slot), slot->bytes))
            return false;
    }
    return true;
}

/* Their values vary, as memory may treat pages that are all alike in a cheaper way. */
static bool place_halves(Trial *trial)
{
    Type type = trial->job->type == TYPE_F64 ? TYPE_F64 : TYPE_F32;
    size_t bytes = trial->job->total_bytes / 2 + LEAST_BYTES;
    void *values = allocate(trial, bytes);
    Random random = {1};
    for (int64_t i = 0; values && i < (int64_t)bytes / type_bytes(type); i++)
        element_set_real(type, values, i, random_fraction(&random));
    trial->arrays = ARENA_NEW(&trial->bench->arena, void *, 2);
    bool placed = values && place(trial, 0, values, bytes) && place(trial, 1, values, bytes);
    free(values);
    return placed;
}

static bool settle_result(Trial *trial, int index, bool is_whet, Reply *reply)
{
    const Slot *slot = &trial->job->problem->slots[index];
    Accelerator *accelerator = trial->accelerator;
    void *shared = problem_result(trial->job->problem, slot);
    void *own = accelerator ? allocate(trial, slot->bytes) : trial->arrays[index];
    bool fetched =
        own && (!accelerator ||
                accelerator->download(accelerator, own, trial->arrays[index], slot->bytes));
    if (fetched && is_whet)
        memcpy(shared, own, slot->bytes);
    else if (fetched)
        reply->error = fmax(reply->error, relative_error(slot, own, shared));
    if (accelerator)
        free(own);
    return fetched;
}

static bool finish(Trial *trial)
{
    return !trial->accelerator || trial->accelerator->finish(trial->accelerator);
}

static bool restore_in_outs(Trial *trial)
{
    const Problem *problem = trial->job->problem;
    Accelerator *accelerator = trial->accelerator;
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (slot->kind != ARGUMENT_ARRAY || slot->role != ARRAY_INOUT)
            continue;
        const void *initial = problem_initial(problem, slot);
        if (!accelerator) {
            memcpy(trial->arrays[i], initial, slot->bytes);
            continue;
        }
        if (!trial->spares[i])
            trial->spares[i] = accelerator->upload(accelerator, initial, slot->bytes);
        if (!trial->spares[i] ||
            !accelerator->copy(accelerator, trial->arrays[i], trial->spares[i], slot->bytes))
            return false;
    }
    return finish(trial);
}

/* A device's calls are queued back to back, so the clock sees its time and no launch's latency.
 * The suite's kernels, fed their own results, would sink into denormal numbers or overflow, so each
 * of their calls starts from fresh data. */
static bool time_calls(Trial *trial, const Peer *peer, int calls, double *seconds)
{
    bool is_fresh = trial->job->row->in_suite, ok = true;
    int burst = is_fresh ? 1 : calls;
    *seconds = 0;
    for (int done = 0; ok && done < calls; done += burst) {
        ok = !is_fresh || restore_in_outs(trial);
        double start = clock_seconds();
        for (int i = 0; ok && i < burst; i++)
            ok = peer->call(trial);
        ok = ok && finish(trial);
        *seconds += (clock_seconds() - start) / calls;
    }
    return ok;
}

static bool first_call(Trial *trial, const Peer *peer, bool is_whet, Reply *reply)
{
    const Job *job = trial->job;
    setenv("OMP_NUM_THREADS", arena_format(&trial->bench->arena, "%d", job->threads), 1);
    if ((peer->backend && !open_accelerator(trial, peer->backend)) || !peer->open(trial))
        return false;
    snprintf(reply->label, sizeof reply->label, "%s", trial->label);
    bool computes = peer->work == WORK_KERNEL || peer->work == WORK_CHECK;
    if (!(computes ? place_arguments : place_halves)(trial) ||
        !time_calls(trial, peer, 1, &reply->seconds))
        return false;
    for (int i = 0; computes && i < job->problem->slot_count; i++)
        if (slot_is_written(&job->problem->slots[i]) && !settle_result(trial, i, is_whet, reply))
            return false;
    return true;
}

/* The first calls wake the threads and fill the caches, and tell how many calls fill a round. */
static bool time_round(Trial *trial, const Peer *peer, double *seconds)
{
    int calls = 1;
    for (; time_calls(trial, peer, calls, seconds); calls *= 2)
        if (*seconds * calls > ROUND_SECONDS / 8)
            return *seconds > LONG_SECONDS ||
                   time_calls(trial, peer, (int)ceil(ROUND_SECONDS / *seconds), seconds);
    return false;
}

static void serve(Trial *trial, const Peer *peer, bool is_whet, int socket)
{
    Reply reply = {0};
    reply.ok = first_call(trial, peer, is_whet, &reply);
    /* The parent's mallopt has stopped glibc from raising these limits, as it does in any other
     * program. Left low, they would have each call map its temporaries afresh. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    for (char request = 0;; reply.ok = time_round(trial, peer, &reply.seconds)) {
        reply.diagnostic = trial->bench->diagnostic;
        if (send(socket, &reply, sizeof reply, MSG_NOSIGNAL) < 0)
            return;
        ssize_t received = 0;
        while ((received = recv(socket, &request, 1, 0)) < 0 && errno == EINTR)
            continue;
        if (received <= 0)
            return;
    }
}

static void await_reply(Contender *contender)
{
    Reply *reply = &contender->reply;
    if (poll(&(struct pollfd){contender->socket, POLLIN, 0}, 1, 1000 * contender->timeout) == 0)
        reply->ok = diagnose(&reply->diagnostic, NO_POSITION,
                             "it took over %d s, and was stopped; --timeout allows more",
                             contender->timeout);
    else if (recv(contender->socket, reply, sizeof *reply, 0) != (ssize_t)sizeof *reply)
        reply->ok = diagnose(&reply->diagnostic, NO_POSITION, "its process died");
    if (!reply->ok) {
        contender_end(contender);
        return;
    }
    kill(contender->process, SIGSTOP);
    waitid(P_PID, (id_t)contender->process, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
}

static Contender start(Bench *bench, const Job *job, const Peer *peer, int form, bool is_whet)
{
    Contender contender = {peer, .timeout = bench->timeout,
                           .seconds = ARENA_NEW(&bench->arena, double, bench->rounds)};
    int sockets[2] = {-1, -1};
    pid_t child = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ? -1 : fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve(&(Trial){bench, job, .form = form}, peer, is_whet, sockets[1]);
        _exit(0);
    }
    if (child < 0) {
        diagnose(&contender.reply.diagnostic, NO_POSITION, "cannot fork: %s", strerror(errno));
        close(sockets[0]);
    }
    close(sockets[1]);
    if (child > 0) {
        contender.process = child;
        contender.socket = sockets[0];
        await_reply(&contender);
    }
    return contender;
}

/* The first call would disturb another whet that is timing. */
Contender contender_start(Bench *bench, const Job *job, const Peer *peer, int form, bool is_whet)
{
    Contender contender = {peer};
    Lock lock;
    if (!lock_open(&lock, &contender.reply.diagnostic))
        return contender;
    if (lock_share(&lock, &bench->device, (Watch){0}, &contender.reply.diagnostic))
        contender = start(bench, job, peer, form, is_whet);
    lock_release(&lock);
    lock_close(&lock);
    return contender;
}

void contender_time(Contender *contender, int round)
{
    if (!contender->process)
        return;
    kill(contender->process, SIGCONT);
    send(contender->socket, "", 1, MSG_NOSIGNAL);
    await_reply(contender);
    contender->seconds[round] = contender->reply.seconds;
}

void contender_end(Contender *contender)
{
    if (!contender->process)
        return;
    kill(contender->process, SIGKILL);
    waitpid(contender->process, NULL, 0);
    close(contender->socket);
    contender->process = 0;
}
