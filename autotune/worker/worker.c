#include "autotune/worker/worker.h"

#include "backends/system/companion.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool worker_find_program(char path[PATH_MAX], Diagnostic *diagnostic)
{
    const char *named = getenv("WHET_WORKER");
    if (named && *named)
        snprintf(path, PATH_MAX, "%s", named);
    else
        companion_find("whet-worker", path);
    return access(path, X_OK) == 0 ||
           diagnose(diagnostic, (Position){path, 0},
                    "cannot run the worker: %s; build or install whet again, or name it in "
                    "WHET_WORKER",
                    strerror(errno));
}

bool worker_start(Worker *worker, int memory, const char *const *settings, Diagnostic *diagnostic)
{
    char path[PATH_MAX];
    int ends[2];
    if (!worker_find_program(path, diagnostic))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return diagnose(diagnostic, NO_POSITION, "cannot start a worker: %s", strerror(errno));
    Command command = {.arguments = (const char *[]){path, "serve", NULL},
                       .settings = settings,
                       .descriptors = {ends[1], memory},
                       .descriptor_count = memory < 0 ? 1 : 2};
    worker->running = process_start(&worker->process, &command, diagnostic);
    worker->socket = ends[0];
    close(ends[1]);
    if (!worker->running)
        close(ends[0]);
    return worker->running;
}

void worker_stop(Worker *worker)
{
    if (!worker->running)
        return;
    process_stop(&worker->process);
    close(worker->socket);
    worker->running = false;
}

static void explain_death(Worker *worker, Outcome *outcome)
{
    Process *process = &worker->process;
    process_finish(process, 0.5);
    char end[128];
    process_describe_end(process, end, sizeof end);
    int length = process->length < 400 ? (int)process->length : 400;
    while (length && process->text[length - 1] == '\n')
        length--;
    outcome_fail(outcome, STATUS_CRASHED, "it %s%s%.*s", end, length ? ", after printing: " : "",
                 length, process->text);
}

typedef enum { WAIT_REPLY, WAIT_DEATH, WAIT_LATE, WAIT_INTERRUPTED } Wait;

static Wait await_reply(Worker *worker, Patience patience, Diagnostic *diagnostic)
{
    double deadline = patience.seconds > 0 ? clock_seconds() + patience.seconds : INFINITY;
    for (;;) {
        if (!watch_continues(patience.watch, patience.activity, diagnostic))
            return WAIT_INTERRUPTED;
        /* A reply that is there counts, however late we come to look for it. */
        double left = worker->process.id ? deadline - clock_seconds() : 0;
        bool alive = worker->process.id != 0;
        if (process_poll(&worker->process, 1, worker->socket, left))
            return WAIT_REPLY;
        if (left <= 0)
            return alive ? WAIT_LATE : WAIT_DEATH;
    }
}

bool worker_ask(Worker *worker, const Request *request, const void *payload, Patience patience,
                Reply *reply, Diagnostic *diagnostic)
{
    worker->process.length = 0;
    Wait wait = protocol_send(worker->socket, request, sizeof *request) &&
                        protocol_send(worker->socket, payload, request->payload_bytes)
                    ? await_reply(worker, patience, diagnostic)
                    : WAIT_DEATH;
    if (wait == WAIT_REPLY && !protocol_receive(worker->socket, reply, sizeof *reply))
        wait = WAIT_DEATH;
    if (wait != WAIT_REPLY)
        *reply = (Reply){0};
    if (wait == WAIT_DEATH)
        explain_death(worker, &reply->outcome);
    if (wait == WAIT_LATE)
        outcome_fail(&reply->outcome, STATUS_TIMEOUT, "it did not finish in %.3g s",
                     patience.seconds);
    if (wait == WAIT_INTERRUPTED || (reply->outcome.status != STATUS_OK && !reply->unharmed))
        worker_stop(worker);
    return wait != WAIT_INTERRUPTED;
}
