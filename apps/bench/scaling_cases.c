/* That ten times the statements, rows or variants cost about ten times as much. Times are the
 * processor's, which other work on the machine changes little. */
#include "apps/bench/programs.h"
#include "apps/bench/sources.h"
#include "apps/bench/table.h"
#include "autotune/search/search.h"
#include "autotune/tuning/words.h"
#include "backends/fpga/model/estimate.h"
#include "core/base/text.h"
#include "core/print/print.h"
#include "dsl/board_file.h"
#include "dsl/kernel_file.h"

#include <string.h>
#include <time.h>

/* The lesser counts, at the usual number of rounds. */
enum { STATEMENTS = 2000, ROWS = 30000, VARIANTS = 10000, USUAL_ROUNDS = 15 };

/* Larger tables miss the caches more often, so the time may grow somewhat faster than the count. */
enum { GROWTH = 10, MOST_TIME_GROWTH = 20, MOST_BYTES_FOR_A_VARIANT = 500 };

static int count_of(const Bench *bench, int usual, bool is_greater)
{
    return usual * bench->rounds / USUAL_ROUNDS * (is_greater ? GROWTH : 1);
}

static void print_growth(Bench *bench, const char *subject, const double seconds[2])
{
    Arena *arena = &bench->arena;
    double growth = seconds[1] / seconds[0];
    table_row((Row){subject, words_time(arena, seconds[1]),
                    .rate = arena_format(arena, "from %s", words_time(arena, seconds[0])),
                    .ratio = words_figure(arena, growth),
                    .goal = {growth, MOST_TIME_GROWTH, .at_most = true}});
}

static bool generate(KernelFile *file, const Target *target, Unit *unit)
{
    static const int64_t sizes[] = {64};
    KernelSpace *space = kernel_file_space(file, target, sizes, &unit->diagnostic);
    Schedule *schedule = NULL;
    if (space)
        kernel_file_trace(file, unit, space, NULL, &schedule);
    const Program *program = schedule ? lower(schedule, &(LowerOptions){.sizes = sizes}) : NULL;
    if (program)
        print_program(unit, program, "entry");
    if (program && target->family == FAMILY_FPGA)
        estimate_design(unit, program, NULL);
    kernel_space_release(space);
    return program;
}

static bool time_generation(Bench *bench, const Target *target, const char *form, int count,
                            double *seconds)
{
    const char *path = program_input(bench, "long_kernel.lua",
                                     arena_format(&bench->arena, "local form, count = '%s', %d %s",
                                                  form, count, source_long_kernels));
    clock_t start = clock();
    Unit unit = {0};
    KernelFile *file = path ? kernel_file_open(path, &bench->diagnostic) : NULL;
    bool generated =
        file && (generate(file, target, &unit) ||
                 diagnose(&bench->diagnostic, NO_POSITION, "%s", unit.diagnostic.text));
    unit_release(&unit);
    kernel_file_close(file);
    *seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    return generated;
}

static bool compare_lengths(Bench *bench, const Target *target, const char *title)
{
    static const char *const forms[] = {"stores",    "interleaved", "variables",
                                        "exchanges", "conditions",  "loops",
                                        "unrolled",  "distributed", "packed"};
    for (int i = 0; i < COUNT_OF(forms); i++) {
        double seconds[2];
        for (int size = 0; size < 2; size++)
            if (!time_generation(bench, target, forms[i], count_of(bench, STATEMENTS, size),
                                 &seconds[size]))
                return false;
        print_growth(bench, arena_format(&bench->arena, "%s: %s", title, forms[i]), seconds);
    }
    return true;
}

bool run_statement_scaling(Bench *bench, const Case *self)
{
    table_heading("%s: from a kernel file to source, at %d statements and at %d", self->name,
                  count_of(bench, STATEMENTS, true), count_of(bench, STATEMENTS, false));
    Target target = bench->device.target, board;
    if (target.family != FAMILY_CPU)
        return compare_lengths(bench, &target, bench->target);
    target.language = LANGUAGE_FORTRAN;
    return compare_lengths(bench, &bench->device.target, "C") &&
           compare_lengths(bench, &target, "Fortran") &&
           board_file_load("u280", &board, &bench->diagnostic) &&
           compare_lengths(bench, &board, "HLS and its estimate");
}

static const char *write_recording(Bench *bench, bool is_t4, int rows)
{
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_append(&text, is_t4 ? "{\"results\": [" : "a,b,c,time_ms\n");
    for (int row = 0; row < rows; row++)
        text_append(&text,
                    is_t4
                        ? "{\"configuration\": {\"a\": %d, \"b\": %d, \"c\": %d}, \"invalidity\": "
                          "\"correct\", \"times\": {\"runtimes\": [%d]}}%s\n"
                        : "%d,%d,%d,%d%s\n",
                    row % 100, row / 100 % 20, row / 2000, 1 + row % 1009 * 7 % 1009,
                    !is_t4           ? ""
                    : row + 1 < rows ? ","
                                     : "]}");
    const char *path = program_input(bench, is_t4 ? "rows.T4.json" : "rows.csv", text.bytes);
    arena_release(&arena);
    return path;
}

/* With a strategy, it tries a tenth of the rows. */
static bool compare_replays(Bench *bench, bool is_t4, const char *strategy)
{
    double seconds[2];
    for (int size = 0; size < 2; size++) {
        int rows = count_of(bench, ROWS, size);
        const char *path = write_recording(bench, is_t4, rows);
        const char *budget = arena_format(&bench->arena, "%d", strategy ? rows / 10 : 1);
        Execution execution = {0};
        if (!path || !program_run(bench,
                                  WORDS(bench->whet, "replay", path, "--budget", budget,
                                        "--strategy", strategy ? strategy : "random"),
                                  &execution))
            return false;
        seconds[size] = execution.processor_seconds;
    }
    print_growth(bench,
                 strategy ? arena_format(&bench->arena, "trying a tenth by %s", strategy)
                 : is_t4  ? "reading T4"
                          : "reading CSV",
                 seconds);
    return true;
}

bool run_row_scaling(Bench *bench, const Case *self)
{
    table_heading("%s: `whet replay` of %d rows and of %d", self->name, count_of(bench, ROWS, true),
                  count_of(bench, ROWS, false));
    bool ran = compare_replays(bench, false, NULL) && compare_replays(bench, true, NULL);
    for (int i = 0; ran && search_strategy_name(i); i++)
        ran = compare_replays(bench, false, search_strategy_name(i));
    return ran;
}

bool run_variant_scaling(Bench *bench, const Case *self)
{
    Arena *arena = &bench->arena;
    int counts[] = {count_of(bench, VARIANTS, false), count_of(bench, VARIANTS, true)};
    table_heading("%s: `whet tune` of %d variants and of %d", self->name, counts[1], counts[0]);
    const char *kernel = program_input(bench, "many_variants.lua", source_many_variants);
    Execution tuned[2], resumed[2], listed[2];
    for (int size = 0; size < 2; size++) {
        const char *database = arena_format(arena, "%s/many-%d.db", bench->folder, size);
        const char *const *tune =
            WORDS(bench->whet, "tune", kernel, "--strategy", "random", "--db", database, "--budget",
                  arena_format(arena, "%d", counts[size]));
        tuned[size] = (Execution){.watch_memory = true};
        resumed[size] = listed[size] = (Execution){0};
        if (!kernel || !program_run(bench, tune, &tuned[size]) ||
            !program_run(bench, tune, &resumed[size]) ||
            !program_run(bench, WORDS(bench->whet, "results", "--db", database, "--format", "csv"),
                         &listed[size]))
            return false;
    }
    print_growth(bench, "tuning",
                 (double[]){tuned[0].processor_seconds, tuned[1].processor_seconds});
    print_growth(bench, "the same again, from the database",
                 (double[]){resumed[0].processor_seconds, resumed[1].processor_seconds});
    print_growth(bench, "listing them as CSV",
                 (double[]){listed[0].processor_seconds, listed[1].processor_seconds});
    double each = (tuned[1].peak_bytes - tuned[0].peak_bytes) / (counts[1] - counts[0]);
    table_row((Row){"the peak of whet and its workers",
                    arena_format(arena, "%.0f MB", 1e-6 * tuned[1].peak_bytes),
                    .rate = arena_format(arena, "from %.0f MB", 1e-6 * tuned[0].peak_bytes)});
    table_row((Row){"for each further variant", arena_format(arena, "%.0f B", each),
                    .goal = {each, MOST_BYTES_FOR_A_VARIANT, .at_most = true}});
    int looks = tuned[1].descriptors.count, early = tuned[1].descriptors.items[looks / 5];
    int late = tuned[1].descriptors.items[looks * 9 / 10];
    table_row((Row){"their open files, late in the run", arena_format(arena, "%d", late),
                    .rate = arena_format(arena, "from %d", early),
                    .goal = {late, early, .at_most = true}});
    table_note("each variant is generated and recorded, and a tenth are rejected; all share eight "
               "programs, which are built and timed once");
    return true;
}
