#include "apps/bench/exported.h"

#include "apps/bench/programs.h"
#include "autotune/tuning/words.h"

#include <string.h>

static const char *exported_file(Bench *bench, const Job *job, const char *extension)
{
    return arena_format(&bench->arena, "%s/%s.%s", bench->folder, job->shape->kernel, extension);
}

static json_t *run_whet(Bench *bench, const Job *job, const char *command, const char *option,
                        const char *value, Execution *execution)
{
    const char *threads = arena_format(&bench->arena, "%d", job->threads);
    bool on_cpu = bench->device.target.family == FAMILY_CPU;
    return program_whet(bench,
                        WORDS(command, job->shape->kernel, "--size", job->option, option, value,
                              "--db", bench->database, on_cpu ? "--threads" : NULL, threads),
                        execution);
}

static const char *tune(Bench *bench, const Job *job)
{
    Execution execution = {0};
    bool recall = strcmp(bench->budget, "0") == 0;
    json_t *result = recall ? run_whet(bench, job, "best", "--db", bench->database, &execution)
                            : run_whet(bench, job, "tune", "--budget", bench->budget, &execution);
    if (!result)
        return NULL;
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

/* Takes the command that the export advises, and has it make a shared object. */
static bool build(Bench *bench, const Job *job, const char *advice)
{
    const char *source = exported_file(bench, job, "c");
    NameList line = {0};
    for (char *rest = arena_format(&bench->arena, "%s -lm -fPIC -shared -o", advice); rest;) {
        const char *word = strsep(&rest, " ");
        if (strcmp(word, "-c") != 0 && strcmp(word, "PROGRAM.c") != 0)
            LIST_PUSH(&bench->arena, line, strcmp(word, basename(source)) == 0 ? source : word);
    }
    LIST_PUSH(&bench->arena, line, exported_file(bench, job, "so"));
    LIST_PUSH(&bench->arena, line, NULL);
    return program_run(bench, line.items, &(Execution){0});
}

static bool load(Trial *trial, const char *suffix)
{
    Bench *bench = trial->bench;
    trial->label = "exported";
    return trial_load(trial, exported_file(bench, trial->job, "so"),
                      arena_format(&bench->arena, "%s%s", trial->job->shape->kernel, suffix));
}

static bool returned_zero(Trial *trial, int status)
{
    return status == 0 ||
           diagnose(&trial->bench->diagnostic, NO_POSITION, "the export returned %d", status);
}

static bool open_on_cpu(Trial *trial)
{
    return load(trial, "");
}

static bool call_on_cpu(Trial *trial)
{
    typedef int Two(int64_t, int64_t, void *, void *);
    typedef int Three(int64_t, int64_t, int64_t, void *, void *, void *);
    const int64_t *n = trial->job->sizes;
    void **a = trial->arrays;
    return returned_zero(trial, trial->job->shape->count == 2
                                    ? ((Two *)trial->entry)(n[0], n[1], a[0], a[1])
                                    : ((Three *)trial->entry)(n[0], n[1], n[2], a[0], a[1], a[2]));
}

static bool open_on_device(Trial *trial)
{
    typedef int Open(void **state, void *queue);
    return load(trial, "_open") &&
           returned_zero(trial, ((Open *)trial->entry)(&trial->state, trial->accelerator->queue)) &&
           load(trial, "_enqueue");
}

static bool call_on_device(Trial *trial)
{
    typedef int Two(void *, int64_t, int64_t, void *, void *);
    typedef int Three(void *, int64_t, int64_t, int64_t, void *, void *, void *);
    const int64_t *n = trial->job->sizes;
    void **a = trial->arrays, *state = trial->state;
    return returned_zero(trial,
                         trial->job->shape->count == 2
                             ? ((Two *)trial->entry)(state, n[0], n[1], a[0], a[1])
                             : ((Three *)trial->entry)(state, n[0], n[1], n[2], a[0], a[1], a[2]));
}

const Peer *exported_prepare(Bench *bench, const Job *job, const char **tuning)
{
    static const Peer on_cpu = {"whet", WORK_KERNEL, NULL, 1, open_on_cpu, call_on_cpu};
    static const Peer on_device = {"whet", WORK_KERNEL, "", 1, open_on_device, call_on_device};
    *tuning = tune(bench, job);
    json_t *export =
        *tuning ? run_whet(bench, job, "export", "--out", bench->folder, &(Execution){0}) : NULL;
    bool built = export && build(bench, job, json_string_value(json_object_get(export, "build")));
    json_decref(export);
    if (!built)
        return NULL;
    return bench->device.target.family == FAMILY_CPU ? &on_cpu : &on_device;
}
