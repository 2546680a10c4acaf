/* What tuning itself costs, in time and in memory, from an empty database and cache. */
#include "apps/bench/job.h"
#include "apps/bench/programs.h"
#include "apps/bench/sources.h"
#include "apps/bench/table.h"
#include "autotune/tuning/words.h"
#include "backends/backend.h"
#include "backends/system/files.h"

#include <stdlib.h>
#include <string.h>

/* Counts of variants for each round that was asked for. */
enum { COST_VARIANTS = 12, FEW_VARIANTS = 1, MANY_VARIANTS = 16 };

static json_t *tune_afresh(Bench *bench, const char *kernel, const char *sizes, int variants,
                           Execution *execution)
{
    static const char *const caches[] = {"WHET_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"};
    Arena *arena = &bench->arena;
    const char *folder = arena_format(arena, "%s/fresh", bench->folder), *usual[COUNT_OF(caches)];
    if (!folder_make(folder, &bench->diagnostic))
        return NULL;
    for (int i = 0; i < COUNT_OF(caches); i++) {
        usual[i] = getenv(caches[i]) ? arena_format(arena, "%s", getenv(caches[i])) : NULL;
        setenv(caches[i], arena_format(arena, "%s/%d", folder, i), 1);
    }
    json_t *result = program_whet(bench,
                                  WORDS("tune", kernel, "--size", sizes, "--budget",
                                        arena_format(arena, "%d", variants), "--db",
                                        arena_format(arena, "%s/whet.db", folder)),
                                  execution);
    for (int i = 0; i < COUNT_OF(caches); i++)
        if (usual[i])
            setenv(caches[i], usual[i], 1);
        else
            unsetenv(caches[i]);
    folder_remove(folder);
    return result;
}

/* Builds a variant's source as whet would, but alone. */
static bool compile_alone(Bench *bench, const char *kernel, json_t *knobs, double *seconds)
{
    Arena *arena = &bench->arena;
    Execution execution = {0};
    json_t *shown = program_whet(
        bench,
        WORDS("show", kernel, "--knob", words_settings(arena, knobs), "--db", bench->database),
        &execution);
    const char *text = json_string_value(json_object_get(shown, "text"));
    const char *source = text ? program_input(bench, "alone.c", text) : NULL;
    json_decref(shown);
    if (!source)
        return false;
    const char *name = json_string_value(json_object_get(knobs, COMPILER_KNOB));
    NameList line = {0};
    const char *const *parts[] = {
        WORDS(device_compiler(&bench->host, name)->path), backend_named("cpu")->flags,
        WORDS(source, "-o", arena_format(arena, "%s/alone.so", bench->folder))};
    for (int i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *word = parts[i]; *word; word++)
            LIST_PUSH(arena, line, *word);
    LIST_PUSH(arena, line, NULL);
    bool built = program_run(bench, line.items, &execution);
    *seconds = execution.seconds;
    return built;
}

static bool compare_with_compiler(Bench *bench, const char *kernel, const json_t *variants,
                                  double whet_seconds)
{
    Arena *arena = &bench->arena;
    double *seconds = ARENA_NEW(arena, double, bench->rounds), mean = 0;
    for (int i = 0; i < bench->rounds; i++) {
        json_t *variant = json_array_get(variants, i * json_array_size(variants) / bench->rounds);
        if (!compile_alone(bench, kernel, json_object_get(variant, "knobs"), &seconds[i]))
            return false;
        mean += seconds[i] / bench->rounds;
    }
    table_row((Row){"one compiler run on its source (mean)", words_time(arena, mean),
                    .ratio = words_figure(arena, mean / whet_seconds),
                    .goal = {mean / whet_seconds, .bound = 2}});
    return true;
}

bool run_variant_cost(Bench *bench, const Case *self)
{
    Arena *arena = &bench->arena;
    table_heading("%s: a small kernel's whole cost, from the start of `whet tune` to its end",
                  self->name);
    const char *kernel = program_input(bench, "small_kernel.lua", source_small_kernel);
    Execution execution = {0};
    json_t *result =
        kernel ? tune_afresh(bench, kernel, "n=65536", COST_VARIANTS * bench->rounds, &execution)
               : NULL;
    if (!result)
        return false;
    const json_t *variants = json_object_get(result, "variants");
    int timed = 0;
    for (size_t i = 0; i < json_array_size(variants); i++)
        timed += json_is_number(json_object_get(json_array_get(variants, i), "seconds"));
    const Target *target = &bench->device.target;
    double rate = timed / execution.seconds;
    table_row((Row){arena_format(arena, "whet, for each of %d variants (mean)", timed),
                    words_time(arena, 1 / rate),
                    .rate = arena_format(arena, "%s a second", words_figure(arena, rate)),
                    .goal = {rate, .bound = target->is_cpu ? 0 : 5}});
    bool ok =
        target->family != FAMILY_CPU || compare_with_compiler(bench, kernel, variants, 1 / rate);
    json_decref(result);
    return ok;
}

bool run_memory(Bench *bench, const Case *self)
{
    static const double COPIES = 4, ALLOWANCE = 100; /* of the arrays, and megabytes */
    Arena *arena = &bench->arena;
    static const Case subject = {"magic_per", .sizes = "n=124,ndat=17160"};
    Job job;
    bool opened = job_open(&job, bench, &subject);
    job_close(&job);
    if (!opened)
        return false;
    double arrays = 1e-6 * (double)job.total_bytes;
    table_heading("%s: the peak of whet and its workers, sampled while tuning %s at %s", self->name,
                  job.kernel, job.option);
    const int counts[] = {FEW_VARIANTS * bench->rounds, MANY_VARIANTS * bench->rounds};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        Execution execution = {.watch_memory = true};
        json_t *result = tune_afresh(bench, job.kernel, job.option, counts[i], &execution);
        if (!result)
            return false;
        double megabytes = 1e-6 * execution.peak_bytes;
        table_row((Row){arena_format(arena, "%zu variants",
                                     json_array_size(json_object_get(result, "variants"))),
                        arena_format(arena, "%.0f MB", megabytes),
                        .goal = {megabytes, COPIES * arrays + ALLOWANCE, .at_most = true}});
        json_decref(result);
    }
    table_note("the goal is %.0f times the arrays' %s MB, plus %.0f MB; compilers are not counted",
               COPIES, words_figure(arena, arrays), ALLOWANCE);
    return true;
}
