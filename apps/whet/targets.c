#include "apps/whet/boards.h"

#include "autotune/measure/targets.h"
#include "autotune/tuning/words.h"
#include "autotune/worker/probe.h"

#include <stdio.h>

static json_t *describe(const char *target, const Device *device)
{
    json_t *compilers = json_array();
    for (const Compiler *each = device->compilers;
         each < device->compilers + device->compiler_count; each++)
        json_array_append_new(compilers, json_pack("{ss so so}", "name", each->name, "version",
                                                   json_from_text(each->version), "path",
                                                   json_from_text(each->path)));
    return json_pack("{ss sb so so si sI sb so so*}", "target", target, "available", true, "device",
                     json_from_text(device->model), "driver", json_from_text(device->driver),
                     "threads", device->target.threads, "memory_bytes",
                     (json_int_t)device->memory_bytes, "fp64", device->target.fp64, "compilers",
                     compilers, "missing",
                     device->missing.failed ? json_from_text(device->missing.text) : NULL);
}

static void print_device(const char *target, const Device *device)
{
    const Target *facts = &device->target;
    printf("%-9s %s\n%9s ", target, device->model, "");
    if (facts->family == FAMILY_CPU)
        printf("%d thread%s, %d-bit vectors", facts->threads, words_plural(facts->threads),
               8 * facts->vector_bytes);
    else
        printf("%s, %d compute unit%s", device->driver, facts->threads,
               words_plural(facts->threads));
    printf(", %.1f GiB%s\n", (double)device->memory_bytes / (1 << 30),
           facts->fp64 ? "" : ", no f64");
    for (int i = 0; i < device->compiler_count; i++)
        printf("%9s %s: %s\n", "", device->compilers[i].name, device->compilers[i].version);
    if (*device->fortran.name)
        printf("%9s %s: %s\n", "", device->fortran.name, device->fortran.version);
    else if (facts->family == FAMILY_CPU)
        printf("%9s missing: %s\n", "", FORTRAN_MISSING);
    if (device->missing.failed)
        printf("%9s missing: %s\n", "", device->missing.text);
}

/* Cycles stand for all of the processor's own events. */
static void add_counters(Call *call, const Device *device, json_t *description)
{
    const char *names =
        device->target.family == FAMILY_CPU ? "PAPI_TOT_CYC," ENERGY_COUNTER : ENERGY_COUNTER;
    Counters counters;
    if (!counters_parse(&counters, &names, 1, NULL, &call->diagnostic) ||
        !counters_probe(&counters, device, &(Diagnostic){0}))
        return;
    json_t *states = json_object();
    for (const Counter *each = counters.items; each < counters.items + counters.count; each++) {
        const char *state =
            *each->missing ? arena_format(&call->arena, "missing: %s", each->missing) : "readable";
        json_object_set_new(states, each->name, json_from_text(state));
        if (!call->json)
            printf("%9s %s: %s\n", "", each->name, state);
    }
    json_object_set_new(description, "counters", states);
}

static void list_backend(Call *call, const Backend *backend, json_t *targets)
{
    DeviceList devices = {0};
    Diagnostic missing = {0};
    if (!target_list(backend, &call->arena, &devices, &missing)) {
        json_array_append_new(targets, json_pack("{ss sb so}", "target", backend->name, "available",
                                                 false, "missing", json_from_text(missing.text)));
        if (!call->json)
            printf("%-9s missing: %s\n", backend->name, missing.text);
    }
    for (int i = 0; i < devices.count; i++) {
        const Device *device = &devices.items[i];
        const char *target = backend->has_driver
                                 ? arena_format(&call->arena, "%s:%d", backend->name, device->index)
                                 : backend->name;
        json_t *description = describe(target, device);
        if (!call->json)
            print_device(target, device);
        add_counters(call, device, description);
        json_array_append_new(targets, description);
    }
}

static ExitStatus run_targets(Call *call)
{
    json_t *targets = json_array();
    for (int i = 0; backend_at(i); i++)
        if (backend_at(i)->describe)
            list_backend(call, backend_at(i), targets);
    boards_list(call, targets);
    if (call->json)
        command_print_json(targets);
    else
        json_decref(targets);
    return EXIT_OK;
}

const Command targets_command = {
    .name = "targets",
    .summary = "list the devices, boards and tools found, and what is missing",
    .description =
        "Lists what --target can name on this machine, and what to install for the rest.",
    .example = "whet targets",
    .options = OPTION_JSON,
    .run = run_targets,
};
