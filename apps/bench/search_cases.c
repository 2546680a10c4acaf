/* How well the strategies search recorded spaces, and how fast spaces are counted. */
#include "apps/bench/programs.h"
#include "apps/bench/sources.h"
#include "apps/bench/table.h"
#include "autotune/formats/replay.h"
#include "autotune/tuning/words.h"
#include "backends/system/watch.h"

#include <glob.h>
#include <string.h>

enum { BUDGETS = 3, SEEDS = 20, HINT_SEEDS = 1000 /* where those of the hints' runs start */ };
static const int budgets[BUDGETS] = {50, 100, 200};
static const double goals[BUDGETS] = {0.93, 0.98, 0.995};

/* Fractions of the optimum: the median over the seeds, after each budget. */
typedef struct {
    double after[BUDGETS];
} Score;

typedef struct {
    const Recording *recording;
    Space *space;
    Score cold;
    RecordedRows runs[SEEDS]; /* of the default strategy, as hints for other devices */
} Subject;

typedef LIST(Subject) Subjects;

static RecordedRows replay(Arena *arena, const Subject *subject, const char *strategy, int seed,
                           const Subject *hints, int evaluations)
{
    KnobList knobs = subject->recording->knobs;
    Search *search = search_create(arena, subject->space, strategy, seed, &(Diagnostic){0});
    if (hints)
        replay_hint(search, knobs, 0, hints->recording, hints->runs[seed - 1]);
    return replay_run(arena, search, knobs, subject->recording, evaluations);
}

static Score score(const Subject *subject, const char *strategy, const Subject *hints,
                   int evaluations)
{
    double fractions[BUDGETS][SEEDS], optimum = recorded_best(subject->recording->rows)->cost;
    for (int s = 0; s < SEEDS; s++) {
        Arena arena = {0};
        RecordedRows tried = replay(&arena, subject, strategy, s + 1, hints, evaluations);
        for (int b = BUDGETS - 1; b >= 0; b--) {
            tried.count = tried.count < budgets[b] ? tried.count : budgets[b];
            fractions[b][s] = recorded_best(tried) ? optimum / recorded_best(tried)->cost : 0;
        }
        arena_release(&arena);
    }
    Score result;
    for (int b = 0; b < BUDGETS; b++)
        result.after[b] = quantile(fractions[b], SEEDS, 0.5);
    return result;
}

static bool read_subjects(Bench *bench, Subjects *subjects)
{
    Arena *arena = &bench->arena;
    glob_t files = {0};
    if (glob(arena_format(arena, "%s/*.csv", bench->spaces), 0, NULL, &files))
        diagnose(&bench->diagnostic, (Position){bench->spaces, 0},
                 "it holds no .csv file; give --spaces a folder of recorded spaces");
    for (size_t i = 0; i < files.gl_pathc && !bench->diagnostic.failed; i++) {
        const Recording *recording = recording_read(arena, files.gl_pathv[i], &bench->diagnostic);
        if (recording && recorded_best(recording->rows))
            LIST_PUSH(arena, *subjects,
                      (Subject){recording,
                                .space = space_create(arena, recording->knobs,
                                                      recording->constraints, &bench->diagnostic)});
    }
    globfree(&files);
    return !bench->diagnostic.failed;
}

static void note_score(const char *name, Score result)
{
    table_note("%-34s %.3f / %.3f / %.3f", name, result.after[0], result.after[1], result.after[2]);
}

static void print_fraction(Arena *arena, const char *subject, double fraction, double goal)
{
    table_row(
        (Row){subject, arena_format(arena, "%.3f", fraction), .goal = {fraction, .bound = goal}});
}

static void print_cold_starts(Arena *arena, Subjects subjects)
{
    for (int i = 0; search_strategy_name(i); i++) {
        Score mean = {0};
        for (int s = 0; s < subjects.count; s++) {
            Score result =
                score(&subjects.items[s], search_strategy_name(i), NULL, budgets[BUDGETS - 1]);
            for (int b = 0; b < BUDGETS; b++)
                mean.after[b] += result.after[b] / subjects.count;
            if (i == 0)
                subjects.items[s].cold = result;
        }
        if (i > 0) {
            note_score(arena_format(arena, "mean of --strategy %s", search_strategy_name(i)), mean);
            continue;
        }
        for (int b = 0; b < BUDGETS; b++)
            print_fraction(arena, arena_format(arena, "mean after %d evaluations", budgets[b]),
                           mean.after[b], goals[b]);
        for (int s = 0; s < subjects.count; s++)
            note_score(basename(subjects.items[s].recording->path), subjects.items[s].cold);
    }
}

/* The runs that are timed here later serve as hints. */
static void print_cost(Arena *arena, Subjects subjects)
{
    double slowest = 0;
    for (Subject *subject = subjects.items; subject < subjects.items + subjects.count; subject++) {
        double start = clock_seconds(), points = 0;
        for (int s = 0; s < SEEDS; s++) {
            Arena scratch = {0};
            RecordedRows run =
                replay(&scratch, subject, NULL, HINT_SEEDS + s, NULL, budgets[BUDGETS - 1]);
            run.items = arena_copy(arena, run.items, sizeof(RecordedRow) * (size_t)run.count);
            subject->runs[s] = run;
            points += run.count;
            arena_release(&scratch);
        }
        slowest = fmax(slowest, (clock_seconds() - start) / points);
    }
    table_row((Row){"choosing a point, in the slowest space",
                    arena_format(arena, "%.2f ms", 1e3 * slowest),
                    .goal = {1e3 * slowest, 5, .at_most = true}});
}

static bool share_a_space(const Recording *first, const Recording *second)
{
    bool same = first != second && first->knobs.count == second->knobs.count &&
                first->rows.count == second->rows.count;
    for (int k = 0; same && k < first->knobs.count; k++)
        same = knob_find(second->knobs, first->knobs.items[k].name) >= 0;
    return same;
}

static void print_warm_starts(Arena *arena, Subjects subjects)
{
    NameList harms = {0};
    double warm = 0, cold[2] = {0};
    int pairs = 0;
    const Subject *end = subjects.items + subjects.count;
    for (const Subject *to = subjects.items; to < end; to++)
        for (const Subject *from = subjects.items; from < end; from++) {
            if (!share_a_space(from->recording, to->recording))
                continue;
            double fraction = score(to, NULL, from, budgets[0]).after[0];
            warm += fraction;
            cold[0] += to->cold.after[0];
            cold[1] += to->cold.after[1];
            pairs++;
            if (fraction < to->cold.after[0] - 0.005)
                LIST_PUSH(arena, harms,
                          arena_format(arena, "%s from %s: %.3f, against %.3f cold",
                                       basename(to->recording->path),
                                       basename(from->recording->path), fraction,
                                       to->cold.after[0]));
        }
    if (pairs == 0)
        return;
    print_fraction(arena,
                   arena_format(arena, "warm, after %d: mean of %d pairs", budgets[0], pairs),
                   warm / pairs, cold[1] / pairs);
    table_note("each is given one run of %d evaluations on the other device; the goal is its own "
               "figure after %d cold, and after %d that is %.3f",
               budgets[BUDGETS - 1], budgets[1], budgets[0], cold[0] / pairs);
    for (int i = 0; i < harms.count; i++)
        table_note("harmed: %s", harms.items[i]);
}

bool run_search(Bench *bench, const Case *self)
{
    table_heading("%s: the optimum over the best time found, as medians of %d seeds", self->name,
                  SEEDS);
    if (!bench->spaces) {
        table_note("not run: give a folder of recorded spaces with --spaces");
        return true;
    }
    Subjects subjects = {0};
    if (!read_subjects(bench, &subjects))
        return false;
    print_cold_starts(&bench->arena, subjects);
    print_cost(&bench->arena, subjects);
    print_warm_starts(&bench->arena, subjects);
    return true;
}

static bool time_count(Bench *bench, const char *path, int runs, double seconds_goal,
                       double megabytes_goal)
{
    Arena *arena = &bench->arena;
    Execution execution = {0};
    double *seconds = ARENA_NEW(arena, double, runs), count = 0;
    for (int i = 0; i < runs; i++) {
        json_t *result = program_whet(bench, WORDS("space", path), &execution);
        bool exact = json_is_true(json_object_get(result, "exact"));
        count = json_number_value(json_object_get(result, "count"));
        json_decref(result);
        if (!exact)
            return diagnose(&bench->diagnostic, (Position){path, 0}, "its count is not exact");
        seconds[i] = execution.seconds;
    }
    Row row = row_of_times(arena, arena_format(arena, "%s, %.0f points", basename(path), count),
                           seconds, runs);
    row.goal = (Goal){quantile(seconds, runs, 0.5), seconds_goal, .at_most = true};
    table_row(row);
    double megabytes = 1e-6 * execution.peak_bytes;
    if (megabytes_goal > 0)
        table_row((Row){"its peak memory", arena_format(arena, "%.0f MB", megabytes),
                        .goal = {megabytes, megabytes_goal, .at_most = true}});
    return true;
}

bool run_spaces(Bench *bench, const Case *self)
{
    table_heading("%s: `whet space`, from its start to its end; goals are in seconds and MB",
                  self->name);
    const char *large = program_input(bench, "large.T1.json", source_large_space);
    if (!large || !time_count(bench, large, (bench->rounds + 4) / 5, 5, 200))
        return false;
    if (!bench->t1)
        table_note("give a T1 file with --t1 to time it too");
    return !bench->t1 || time_count(bench, bench->t1, bench->rounds, 0.1, 0);
}
