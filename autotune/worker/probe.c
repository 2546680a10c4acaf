#include "autotune/worker/probe.h"

#include "autotune/worker/worker.h"

#include <stdio.h>

enum { PROBE_SECONDS = 60 };

bool counters_probe(Counters *counters, const Device *device, Diagnostic *diagnostic)
{
    if (counters->count == 0)
        return true;
    Opening opening = {.device = *device, .counters = *counters};
    Request request = {.kind = REQUEST_PROBE, .payload_bytes = sizeof opening};
    Worker worker = {0};
    Reply reply;
    bool asked = worker_start(&worker, -1, NULL, diagnostic) &&
                 worker_ask(&worker, &request, &opening, (Patience){.seconds = PROBE_SECONDS},
                            &reply, diagnostic);
    if (asked && (reply.outcome.status != STATUS_OK ||
                  !protocol_receive(worker.socket, counters, sizeof *counters))) {
        *counters = opening.counters;
        for (int i = 0; i < counters->count; i++)
            snprintf(counters->items[i].missing, sizeof counters->items[i].missing,
                     "the worker that tried it failed: %.300s", reply.outcome.message);
    }
    worker_stop(&worker);
    return asked;
}
