#include "apps/bench/exported.h"

#include "apps/bench/programs.h"
#include "autotune/tuning/shipped.h"
#include "autotune/tuning/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *exported_folder(Bench *bench, const Job *job)
{
    return arena_format(&bench->arena, "%s/threads-%d%s%s", bench->folder, job->threads,
                        job->knob || job->budget ? "-baseline" : "",
                        job->tuned_for == job->option ? "" : "-other");
}

static const char *exported_file(Bench *bench, const Job *job, const char *extension)
{
    return arena_format(&bench->arena, "%s/%s.%s", exported_folder(bench, job), job->kernel,
                        extension);
}

static json_t *run_whet(Bench *bench, const Job *job, const char *command, const char *option,
                        const char *value, Execution *execution)
{
    Arena *arena = &bench->arena;
    const char *words[12] = {command, job->path, "--size", job->tuned_for,
                             option,  value,     "--db",   bench->database};
    int count = 8;
    if (bench->device.target.family == FAMILY_CPU)
        words[count++] = arena_format(arena, "--threads=%d", job->threads);
    if (bench->isa)
        words[count++] = arena_format(arena, "--isa=%s", bench->isa);
    if (job->knob)
        words[count] = arena_format(arena, "--knob=%s", job->knob);
    return program_whet(bench, words, execution);
}

static bool is_new(Bench *bench, const Job *job)
{
    const char *key = arena_format(&bench->arena, "%s %s %d %s", job->kernel, job->tuned_for,
                                   job->threads, job->knob ? job->knob : "");
    for (int i = 0; i < bench->tuned.count; i++)
        if (strcmp(bench->tuned.items[i], key) == 0)
            return false;
    LIST_PUSH(&bench->arena, bench->tuned, key);
    return true;
}

static bool keep_winner(Bench *bench, const Job *job, json_t *result)
{
    if (!bench->winners || job->knob || job->row->file || bench->isa)
        return true;
    const Target *target = &bench->device.target;
    const char *line =
        shipped_line(&bench->arena, job->kernel, &bench->device,
                     target->family == FAMILY_CPU ? job->threads : target->threads,
                     json_incref(json_object_get(result, "sizes")),
                     json_incref(json_object_get(json_object_get(result, "best"), "knobs")));
    FILE *file = fopen(bench->winners, "a");
    if (file)
        fprintf(file, "%s\n", line);
    return (file && fclose(file) == 0) ||
           diagnose(&bench->diagnostic, (Position){bench->winners, 0},
                    "cannot add to this file: %s; name another in --knobs", strerror(errno));
}

static const char *tune(Bench *bench, const Job *job)
{
    Execution execution = {0};
    const char *budget = job->budget ? job->budget : case_budget(bench, job->row);
    bool recall = strcmp(budget, "0") == 0 || (!job->budget && !is_new(bench, job));
    json_t *result = recall ? run_whet(bench, job, "best", "--db", bench->database, &execution)
                            : run_whet(bench, job, "tune", "--budget", budget, &execution);
    if (!result || !keep_winner(bench, job, result)) {
        json_decref(result);
        return NULL;
    }
    const json_t *variants = json_object_get(result, "variants");
    size_t count = json_array_size(variants), recorded = 0;
    for (size_t i = 0; i < count; i++)
        recorded += json_is_true(json_object_get(json_array_get(variants, i), "cached"));
    Arena *arena = &bench->arena;
    const char *knobs =
        words_settings(arena, json_object_get(json_object_get(result, "best"), "knobs"));
    json_decref(result);
    if (recall)
        return arena_format(arena, "as recorded earlier: %s", knobs);
    return arena_format(
        arena, "%zu variants in %.0f s%s: %s", count - recorded, execution.seconds,
        recorded ? arena_format(arena, ", after %zu recorded earlier", recorded) : "", knobs);
}

/* A JobCall. A device's buffers are passed as pointers are. */
static const char *write_caller(Bench *bench, const Job *job)
{
    Arena *arena = &bench->arena;
    bool on_cpu = bench->device.target.family == FAMILY_CPU;
    const char *name = arena_format(arena, "%s%s", job->kernel, on_cpu ? "" : "_enqueue");
    return program_input(bench, "caller.c",
                         arena_format(arena,
                                      "#include <stdint.h>\nint %s(%s%s);\n"
                                      "int call(void *state, void **arrays) { return %s(%s%s); }\n",
                                      name, on_cpu ? "" : "void *, ", job_parameters(job, arena),
                                      name, on_cpu ? "" : "state, ",
                                      job_arguments(job, arena, true)));
}

/* Takes the command that the export advises, and has it make a shared object. */
static bool build(Bench *bench, const Job *job, const char *advice)
{
    const char *source = exported_file(bench, job, "c"), *caller = write_caller(bench, job);
    NameList line = {0};
    for (char *rest = arena_format(&bench->arena, "%s -lm -fPIC -shared -o", advice); rest;) {
        const char *word = strsep(&rest, " ");
        if (strcmp(word, "-c") != 0 && strcmp(word, "PROGRAM.c") != 0)
            LIST_PUSH(&bench->arena, line, strcmp(word, basename(source)) == 0 ? source : word);
    }
    LIST_PUSH(&bench->arena, line, exported_file(bench, job, "so"));
    LIST_PUSH(&bench->arena, line, caller);
    LIST_PUSH(&bench->arena, line, NULL);
    return caller && program_run(bench, line.items, &(Execution){0});
}

static bool open_on_cpu(Trial *trial)
{
    trial->label = "exported";
    return trial_load(trial, exported_file(trial->bench, trial->job, "so"), "call");
}

static bool open_on_device(Trial *trial)
{
    typedef int Open(void **state, void *queue);
    Bench *bench = trial->bench;
    if (!trial_load(trial, exported_file(bench, trial->job, "so"),
                    arena_format(&bench->arena, "%s_open", trial->job->kernel)))
        return false;
    int status = ((Open *)trial->entry)(&trial->state, trial->accelerator->queue);
    return status ? diagnose(&bench->diagnostic, NO_POSITION, "opening it returned %d", status)
                  : open_on_cpu(trial);
}

const Peer *exported_prepare(Bench *bench, const Job *job, const char **tuning)
{
    static const Peer on_cpu = {"whet", WORK_KERNEL, NULL, 1, open_on_cpu, trial_run};
    static const Peer on_device = {"whet", WORK_KERNEL, "", 1, open_on_device, trial_run};
    *tuning = tune(bench, job);
    json_t *export = *tuning ? run_whet(bench, job, "export", "--out", exported_folder(bench, job),
                                        &(Execution){0})
                             : NULL;
    bool built = export && build(bench, job, json_string_value(json_object_get(export, "build")));
    json_decref(export);
    if (!built)
        return NULL;
    return bench->device.target.family == FAMILY_CPU ? &on_cpu : &on_device;
}
