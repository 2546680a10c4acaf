/* libwhet across ranks, as ranks/heat.c measures it. */
#include "apps/bench/programs.h"
#include "apps/bench/table.h"
#include "autotune/tuning/words.h"
#include "backends/system/process.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int64_t rows, columns; /* of each rank */
    int steps;
} Plate;

static int64_t size_named(const Bench *bench, const char *start, int64_t otherwise)
{
    const char *found = bench->sizes ? strstr(bench->sizes, start) : NULL;
    return found ? strtol(found + strlen(start), NULL, 10) : otherwise;
}

static Plate plate_for(const Bench *bench, int64_t rows, int64_t columns, int steps)
{
    return (Plate){size_named(bench, "rows=", rows), size_named(bench, "columns=", columns), steps};
}

/* NULL, with a note, if it cannot run here. */
static const char *find_heat(Bench *bench, int cores)
{
    const char *program = arena_format(&bench->arena, "%s-bench-heat", bench->whet);
    char path[PATH_MAX];
    if (!access(program, X_OK) && process_find_program("mpirun", path, sizeof path) &&
        bench->host.target.threads >= cores)
        return program;
    table_note("skipped: this needs a build with MPI, mpirun%s", cores > 1 ? " and two cores" : "");
    return NULL;
}

/* Returns what it printed. A timed job has a core for each rank. The others are for their memory,
 * which should not depend on whether the cache says that a variant has been validated. */
static char *run_heat(Bench *bench, const char *program, int ranks, Plate plate, int rounds)
{
    Arena *arena = &bench->arena;
    Execution execution = {0};
    bool ran = program_run(
        bench,
        WORDS("env", rounds ? "WHET_VALIDATE=1" : "WHET_VALIDATE=0", MPIRUN,
              rounds ? "--use-hwthread-cpus" : "--oversubscribe", "--bind-to",
              rounds ? "hwthread" : "none", "-n", arena_format(arena, "%d", ranks), program,
              arena_format(arena, "%lld", (long long)plate.rows),
              arena_format(arena, "%lld", (long long)plate.columns),
              arena_format(arena, "%d", plate.steps), arena_format(arena, "%d", rounds)),
        &execution);
    return ran ? (char *)execution.output : NULL;
}

static bool time_forms(Bench *bench, const char *program, Plate plate, bool has_goal)
{
    static const char *const names[] = {"libwhet, implicit", "libwhet, explicit", "MPI by hand",
                                        "MPI by hand, overlapping"};
    enum { FORMS = COUNT_OF(names), FIRST_BY_HAND = 2 };
    Arena *arena = &bench->arena;
    char *output = run_heat(bench, program, 2, plate, bench->rounds);
    if (!output)
        return false;
    Row rows[FORMS];
    double bytes[FORMS], median[FORMS], *seconds = ARENA_NEW(arena, double, bench->rounds);
    for (int i = 0; i < FORMS; i++) {
        strtod(output, &output);
        bytes[i] = strtod(output, &output);
        for (int round = 0; round < bench->rounds; round++)
            seconds[round] = strtod(output, &output);
        rows[i] = row_of_times(arena, names[i], seconds, bench->rounds);
        rows[i].rate = arena_format(arena, "%.0f bytes", bytes[i]);
        median[i] = quantile(seconds, bench->rounds, 0.5);
    }
    double by_hand = fmin(median[FIRST_BY_HAND], median[FIRST_BY_HAND + 1]);
    for (int i = 0; i < FORMS; i++) {
        if (i < FIRST_BY_HAND) {
            rows[i].ratio = words_figure(arena, by_hand / median[i]);
            rows[i].goal = (Goal){by_hand / median[i], has_goal ? 0.95 : 0};
        }
        table_row(rows[i]);
    }
    double excess = fmax(bytes[0], bytes[1]) / bytes[FIRST_BY_HAND];
    table_row((Row){"bytes sent, over those by hand", .ratio = words_figure(arena, excess),
                    .goal = {excess, 1, .at_most = true}});
    table_note("ratios are speeds over the faster form by hand; all four results agree");
    return true;
}

bool run_heat_on_ranks(Bench *bench, const Case *self)
{
    bool is_small = strstr(self->name, "small");
    Plate plate = is_small ? plate_for(bench, 256, 512, 400) : plate_for(bench, 2048, 2048, 40);
    table_heading("%s: a step on 2 ranks, each with one core and %lld x %lld cells", self->name,
                  (long long)plate.rows, (long long)plate.columns);
    const char *program = find_heat(bench, 2);
    return !program || time_forms(bench, program, plate, !is_small && !bench->sizes);
}

bool run_weak_scaling(Bench *bench, const Case *self)
{
    enum { MOST_RANKS = 16 };
    Arena *arena = &bench->arena;
    Plate plate = plate_for(bench, 2048, 2048, 4);
    table_heading("%s: implicit heat with %lld x %lld cells for each rank; the largest rank's peak "
                  "memory, and its messages in a step",
                  self->name, (long long)plate.rows, (long long)plate.columns);
    const char *program = find_heat(bench, 1);
    double first_peak = 0;
    for (int ranks = 1; program && ranks <= MOST_RANKS; ranks *= 2) {
        char *output = run_heat(bench, program, ranks, plate, 0);
        if (!output)
            return false;
        double messages = strtod(output, &output), bytes = strtod(output, &output);
        double peak = strtod(output, &output);
        first_peak = ranks == 1 ? peak : first_peak;
        table_row((Row){arena_format(arena, "%d rank%s", ranks, ranks > 1 ? "s" : ""),
                        arena_format(arena, "%.1f MB", 1e-6 * peak),
                        arena_format(arena, "%g messages", messages),
                        arena_format(arena, "%.0f bytes", bytes),
                        words_figure(arena, peak / first_peak),
                        {peak / first_peak, ranks > 1 && !bench->sizes ? 1.1 : 0, true}});
    }
    if (program)
        table_note("ratios are of memory, over one rank's; validating a variant, which a first run "
                   "does on data of one rank's size, is left out");
    return true;
}
