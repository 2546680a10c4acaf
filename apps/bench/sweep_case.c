/* How much sooner two ranks finish a sweep whose time goes into compiling. */
#include "apps/bench/programs.h"
#include "apps/bench/table.h"
#include "autotune/tuning/words.h"
#include "backends/system/files.h"
#include "backends/system/process.h"

#include <limits.h>

enum { VARIANTS_A_ROUND = 5 };

/* A random search tries the same variants on any number of ranks. Each run starts from nothing. */
static bool sweep_on(Bench *bench, int ranks, double *seconds, json_t **tried)
{
    Arena *arena = &bench->arena;
    const char *folder = arena_format(arena, "%s/fresh", bench->folder);
    Execution execution = {0};
    bool ran =
        folder_make(folder, &bench->diagnostic) &&
        program_run(bench,
                    WORDS(MPIRUN, "-x", "WHET_ROOFLINE=0", "-x",
                          arena_format(arena, "WHET_CACHE=%s/cache", folder), "--use-hwthread-cpus",
                          "--bind-to", "hwthread", "-n", arena_format(arena, "%d", ranks),
                          bench->whet, "sweep", "kinetic_per", "--size", "n1=19,n2=13,n3=11",
                          "--strategy", "random", "--budget",
                          arena_format(arena, "%d", VARIANTS_A_ROUND * bench->rounds), "--db",
                          arena_format(arena, "%s/whet.db", folder), "--json"),
                    &execution);
    folder_remove(folder);
    json_t *result = ran ? json_loads(execution.output, 0, NULL) : NULL, *variant;
    size_t i;
    *tried = json_object();
    json_array_foreach(json_object_get(json_array_get(result, 0), "variants"), i, variant)
        json_object_set(*tried, words_settings(arena, json_object_get(variant, "knobs")),
                        json_object_get(variant, "status"));
    json_decref(result);
    *seconds = execution.seconds;
    return ran;
}

bool run_spread_sweep(Bench *bench, const Case *self)
{
    Arena *arena = &bench->arena;
    table_heading("%s: `mpirun whet sweep` of a small kinetic_per, with one core for each rank",
                  self->name);
    char path[PATH_MAX];
    if (!process_find_program("mpirun", path, sizeof path) || bench->host.target.threads < 2) {
        table_note("skipped: this needs mpirun and two cores");
        return true;
    }
    double seconds[2];
    json_t *tried[2] = {0};
    bool ran =
        sweep_on(bench, 1, &seconds[0], &tried[0]) && sweep_on(bench, 2, &seconds[1], &tried[1]) &&
        (json_equal(tried[0], tried[1]) ||
         diagnose(&bench->diagnostic, NO_POSITION, "the two sweeps tried different variants"));
    if (ran) {
        double gain = seconds[0] / seconds[1];
        table_row((Row){arena_format(arena, "1 rank, %zu variants", json_object_size(tried[0])),
                        words_time(arena, seconds[0])});
        table_row((Row){"2 ranks, the same variants", words_time(arena, seconds[1]),
                        .ratio = words_figure(arena, gain), .goal = {gain, 1.8}});
    }
    json_decref(tried[0]);
    json_decref(tried[1]);
    return ran;
}
