#include "apps/bench/job.h"

#include "apps/bench/programs.h"
#include "autotune/data/element.h"
#include "core/base/text.h"
#include "core/print/print.h"

#include <inttypes.h>
#include <string.h>

/* The case's sizes, each replaced by the user's where there is one of that name. */
static const char *chosen_sizes(Bench *bench, const char *sizes)
{
    Arena *arena = &bench->arena;
    const char *given = arena_format(arena, ",%s", bench->sizes ? bench->sizes : "");
    Text option = {.arena = arena};
    for (char *rest = arena_format(arena, "%s", sizes); rest;) {
        const char *size = strsep(&rest, ",");
        const char *found =
            strstr(given, arena_format(arena, ",%.*s=", (int)strcspn(size, "="), size));
        size = found ? found + 1 : size;
        text_append(&option, "%s%.*s", option.length ? "," : "", (int)strcspn(size, ","), size);
    }
    return text_string(&option);
}

bool job_open(Job *job, Bench *bench, const Case *row)
{
    Arena *arena = &bench->arena;
    int cores = bench->host.target.threads;
    *job = (Job){
        .row = row,
        .kernel = arena_format(arena, "%.*s", (int)strcspn(row->name, "-"), row->name),
        .option = chosen_sizes(bench, row->sizes),
        .threads = row->threads && row->threads < cores ? row->threads : cores,
        .setup = ARENA_NEW(arena, Setup, 1),
        .workload = ARENA_NEW(arena, Workload, 1),
    };
    job->tuned_for = row->other_sizes ? chosen_sizes(bench, row->other_sizes) : job->option;
    job->standard = strcmp(job->option, row->sizes) == 0;
    job->path = row->file ? program_input(bench, "kernel.lua", row->file) : job->kernel;
    SetupOptions options = {.kernel = job->path, .target = "cpu"};
    LIST_PUSH(arena, options.sizes, job->option);
    if (!job->path || !setup_open(job->setup, &options, &bench->diagnostic) ||
        !workload_open(job->workload, job->setup, job->setup->sizes, NULL))
        return false;
    job->sizes = job->setup->sizes;
    job->problem = &job->workload->problem;
    job->total_bytes = (size_t)job->problem->traffic_bytes;
    job->flops = workload_outline(job->setup, arena, job->sizes).flops;
    for (int i = job->problem->slot_count - 1; i >= 0; i--)
        if (slot_is_written(&job->problem->slots[i]))
            job->type = job->problem->slots[i].type;
    return true;
}

void job_close(Job *job)
{
    workload_close(job->workload);
    setup_close(job->setup);
}

const char *job_arguments(const Job *job, Arena *arena, bool with_sizes)
{
    Text text = {.arena = arena};
    for (int i = 0; i < job->problem->slot_count; i++) {
        const Slot *slot = &job->problem->slots[i];
        const char *comma = text.length ? ", " : "";
        if (slot->kind == ARGUMENT_ARRAY)
            text_append(&text, "%sarrays[%d]", comma, i);
        else if (type_is_real(slot->type))
            text_append(&text, "%s%a", comma, element_real(slot->type, &slot->value, 0));
        else if (slot->kind == ARGUMENT_SCALAR)
            text_append(&text, "%s%" PRId64, comma, element_integer(slot->type, &slot->value, 0));
        else if (with_sizes)
            text_append(&text, "%s%" PRId64, comma, slot->value.i64);
    }
    return text_string(&text);
}

const char *job_parameters(const Job *job, Arena *arena)
{
    Text text = {.arena = arena};
    for (int i = 0; i < job->problem->slot_count; i++) {
        const Slot *slot = &job->problem->slots[i];
        text_append(&text, "%s%s", i ? ", " : "",
                    slot->kind == ARGUMENT_ARRAY ? "void *" : print_c_type(slot->type));
    }
    return text_string(&text);
}
