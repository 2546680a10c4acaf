/* How fast the FPGA model is, and what it finds. No figure here is a measurement of a board. */
#include "apps/bench/programs.h"
#include "apps/bench/table.h"
#include "autotune/space/space.h"
#include "autotune/tuning/sizes.h"
#include "autotune/tuning/words.h"
#include "backends/fpga/model/estimate.h"
#include "backends/system/watch.h"
#include "dsl/board_file.h"
#include "dsl/kernel_file.h"

#include <stdlib.h>

enum { DESIGNS_PER_ROUND = 20 };

typedef struct {
    int designs;
    double model_seconds, whole_seconds;
} Pace;

static void time_designs(KernelFile *file, const KernelSpace *listed, Space *space, int count,
                         Pace *pace)
{
    Random random = {1};
    for (int i = 0; i < count; i++) {
        Point point = space_sample(space, &random);
        KnobValue values[POINT_MAX_KNOBS];
        point_values(listed->knobs, &point, values);
        Unit unit = {0};
        Schedule *schedule = NULL;
        double start = clock_seconds();
        const Program *program =
            kernel_file_trace(file, &unit, listed, values, &schedule) == TRACE_OK
                ? lower(schedule, &(LowerOptions){.sizes = listed->sizes})
                : NULL;
        if (program) {
            double lowered = clock_seconds();
            estimate_design(&unit, program, NULL);
            double end = clock_seconds();
            pace->designs++;
            pace->model_seconds += end - lowered;
            pace->whole_seconds += end - start;
        }
        unit_release(&unit);
    }
}

static bool time_kernel(Bench *bench, const char *name, const Target *target, Pace *pace)
{
    KernelFile *file = kernel_file_open(name, &bench->diagnostic);
    KernelSpace *listed =
        file ? kernel_file_space(file, target,
                                 sizes_default(&bench->arena, kernel_file_signature(file)),
                                 &bench->diagnostic)
             : NULL;
    Space *space =
        listed ? space_create(&bench->arena, listed->knobs, listed->constraints, &bench->diagnostic)
               : NULL;
    if (space)
        time_designs(file, listed, space, DESIGNS_PER_ROUND * bench->rounds, pace);
    kernel_space_release(listed);
    kernel_file_close(file);
    return space && (pace->designs > 0 || diagnose(&bench->diagnostic, NO_POSITION,
                                                   "every design of %s was refused", name));
}

static void print_pace(Arena *arena, const char *subject, double seconds, double goal)
{
    table_row((Row){subject, words_time(arena, seconds),
                    .rate = arena_format(arena, "%s a second", words_figure(arena, 1 / seconds)),
                    .goal = {1 / seconds, goal}});
}

bool run_model_speed(Bench *bench, const Case *self)
{
    static const char *const kernels[] = {"gemm_f32", "magic_per", "laplace"};
    Arena *arena = &bench->arena;
    table_heading("%s: random designs for the U280, on one thread (means)", self->name);
    Target target;
    if (!board_file_load("u280", &target, &bench->diagnostic))
        return false;
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        Pace pace = {0};
        if (!time_kernel(bench, kernels[i], &target, &pace))
            return false;
        print_pace(arena, arena_format(arena, "%s: the model, of %d", kernels[i], pace.designs),
                   pace.model_seconds / pace.designs, 1000);
        print_pace(arena, "  with tracing, scheduling and lowering",
                   pace.whole_seconds / pace.designs, 0);
    }
    return true;
}

/* Runs whet on other targets than the bench's. */
static json_t *run_on(Bench *bench, const char *targets, const char *const *words,
                      Execution *execution)
{
    const char *usual = bench->target;
    bench->target = targets;
    json_t *result = program_whet(bench, words, execution);
    bench->target = usual;
    return result;
}

bool run_board_sweep(Bench *bench, const Case *self)
{
    static const char boards[] = "fpga:u280,fpga:u55c,fpga:u250,fpga:zcu102";
    Arena *arena = &bench->arena;
    table_heading(
        "%s: `whet sweep gemm_f32 magic_per --target %s`, from an empty database and cache",
        self->name, boards);
    const char *usual =
        getenv("WHET_CACHE") ? arena_format(arena, "%s", getenv("WHET_CACHE")) : NULL;
    setenv("WHET_CACHE", arena_format(arena, "%s/sweep-cache", bench->folder), 1);
    Execution execution = {0};
    json_t *results = run_on(bench, boards,
                             WORDS("sweep", "gemm_f32", "magic_per", "--db",
                                   arena_format(arena, "%s/sweep.db", bench->folder)),
                             &execution);
    if (usual)
        setenv("WHET_CACHE", usual, 1);
    else
        unsetenv("WHET_CACHE");
    if (!results)
        return false;
    size_t designs = 0;
    for (size_t i = 0; i < json_array_size(results); i++)
        designs += json_array_size(json_object_get(json_array_get(results, i), "variants"));
    table_row((Row){arena_format(arena, "%zu designs, with the winners validated", designs),
                    words_time(arena, execution.seconds),
                    .rate = arena_format(arena, "%s a second",
                                         words_figure(arena, (double)designs / execution.seconds)),
                    .goal = {execution.seconds, 60, .at_most = true}});
    json_decref(results);
    return true;
}

/* The model's time for the validated winner on the U280; 0 on a failure. */
static double tune_on_u280(Bench *bench, const char *kernel, const char *sizes)
{
    Execution execution = {0};
    json_t *result =
        run_on(bench, "fpga:u280", WORDS("tune", kernel, "--size", sizes, "--db", bench->database),
               &execution);
    json_t *best = json_object_get(result, "best");
    double seconds = json_number_value(json_object_get(best, "seconds"));
    if (seconds > 0) {
        table_note("%s at %s: %s", kernel, sizes,
                   words_settings(&bench->arena, json_object_get(best, "knobs")));
        table_note("%g MHz, %s", json_number_value(json_object_get(best, "clock_mhz")),
                   words_settings(&bench->arena, json_object_get(best, "resources")));
    }
    json_decref(result);
    return seconds;
}

bool run_board_speeds(Bench *bench, const Case *self)
{
    enum { SIDE = 1024, WIDTH = 7680, HEIGHT = 4320, COLOURS = 3 };
    Arena *arena = &bench->arena;
    table_heading("%s: the winners on the U280, by the model; nothing here ran on a board",
                  self->name);
    Target target;
    if (!board_file_load("u280", &target, &bench->diagnostic))
        return false;
    double seconds =
        tune_on_u280(bench, "gemm_f32", arena_format(arena, "m=%d,n=%d,k=%d", SIDE, SIDE, SIDE));
    if (seconds == 0)
        return false;
    double gigaflops = 2e-9 * SIDE * SIDE * SIDE / seconds, peak = 0;
    table_row((Row){"gemm_f32 (model)", words_time(arena, seconds),
                    .rate = arena_format(arena, "%s GFLOP/s", words_figure(arena, gigaflops)),
                    .goal = {gigaflops, 450}});

    seconds =
        tune_on_u280(bench, "laplace", arena_format(arena, "width=%d,height=%d", WIDTH, HEIGHT));
    if (seconds == 0)
        return false;
    for (int i = 0; i < target.board.bank_count; i++)
        peak += target.board.banks[i].kind == BANK_HBM ? target.board.banks[i].bytes_per_second : 0;
    /* The image once in and once out: halos that a design reads twice do not count. */
    double speed = 2.0 * WIDTH * HEIGHT * COLOURS / seconds;
    table_row((Row){"laplace (model), over the peak of all HBM", words_time(arena, seconds),
                    .rate = arena_format(arena, "%s GB/s", words_figure(arena, 1e-9 * speed)),
                    .ratio = words_figure(arena, speed / peak), .goal = {speed / peak, 0.5}});
    return true;
}
