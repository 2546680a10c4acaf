/* libwhet beside hand-written OpenCL host code, on the same OpenCL C. A round sends the inputs,
 * makes the calls and fetches the result; buffers and kernels are made before. */
#include "apps/bench/by_hand.h"
#include "apps/bench/sources.h"
#include "apps/bench/table.h"
#include "autotune/measure/targets.h"
#include "autotune/tuning/words.h"
#include "backends/system/watch.h"
#include "runtime/whet.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double least_speed = 1 / 1.03;

typedef struct {
    HostProgram program;
    const char *arguments, *global, *regions;
} Subject;

/* A `columns` of 0 is n. */
static const Subject subjects[] = {
    {{"saxpy", 1 << 24, 1}, "size n, in f32 x[n][1], inout f32 y[n][1]", "n", "x[i], y[i]"},
    {{"heat", 2048, 0, true, 1, 40},
     "size n, in f32 before[n][n], out f32 after[n][n]",
     "n, n",
     "before[i - 1 : i + 1], after[i]"},
    {{"nbody", 2048, 4, false, ALL_ROWS, 8},
     "size n, in f32 before[n][4], out f32 after[n][4]",
     "n",
     "after[i]"},
};

enum { LIBWHET, BY_HAND, SIDES };

typedef struct {
    Bench *bench;
    HostProgram program;
    Arena arena;
    float *values[SIDES][2];
    ByHand hand;
    whet_runtime *runtime;
    whet_kernel *kernel;
    whet_array *arrays[2];
} Contest;

static bool check(const Contest *contest, bool succeeded)
{
    return succeeded || diagnose(&contest->bench->diagnostic, NO_POSITION, "%s", whet_error());
}

static bool open_library(Contest *contest, const Subject *subject, int devices)
{
    int index = contest->bench->device.index;
    contest->runtime = whet_open(arena_format(
        &contest->arena, devices == 1 ? "opencl:%d" : "opencl:%d,opencl:%d", index, index + 1));
    whet_set(contest->runtime, "split", "even");
    contest->kernel =
        whet_load_opencl(contest->runtime, source_host_kernels, subject->program.entry,
                         subject->arguments, subject->global, NULL, subject->regions);
    for (int i = 0; i < 2; i++)
        contest->arrays[i] = whet_wrap(contest->runtime, WHET_F32, 2,
                                       (int64_t[]){contest->program.n, contest->program.columns},
                                       contest->values[LIBWHET][i]);
    return check(contest, whet_wait(contest->runtime) == WHET_OK);
}

static bool run_library(Contest *contest)
{
    for (int step = 0; step == 0 || step < contest->program.steps; step++)
        WHET_CALL(contest->kernel, WHET_ALL, contest->arrays[step % 2],
                  contest->arrays[1 - step % 2]);
    return check(contest,
                 whet_access(contest->arrays[host_program_result(&contest->program)], WHET_READ));
}

static int64_t bytes_moved(const Contest *contest, int side)
{
    return side == BY_HAND ? contest->hand.bytes
                           : whet_counter(contest->runtime, "bytes_to_device", NULL) +
                                 whet_counter(contest->runtime, "bytes_from_device", NULL);
}

static bool play(Contest *contest, int side, double *seconds, int64_t *bytes)
{
    for (int array = 0; array < 2; array++) {
        if (side == LIBWHET && !check(contest, whet_access(contest->arrays[array], WHET_WRITE)))
            return false;
        for (int64_t i = 0; i < contest->program.n * contest->program.columns; i++)
            contest->values[side][array][i] = (float)((i * 7919 + array) % 1009) / 1009;
    }
    int64_t before = bytes_moved(contest, side);
    double start = clock_seconds();
    bool ran = side == LIBWHET ? run_library(contest)
                               : by_hand_run(&contest->hand, contest->values[side],
                                             &contest->bench->diagnostic);
    *seconds = clock_seconds() - start;
    *bytes = bytes_moved(contest, side) - before;
    return ran;
}

static bool results_agree(const Contest *contest)
{
    int result = host_program_result(&contest->program);
    const float *ours = contest->values[LIBWHET][result],
                *theirs = contest->values[BY_HAND][result];
    for (int64_t i = 0; i < contest->program.n * contest->program.columns; i++)
        if (!(fabsf(ours[i] - theirs[i]) <= 1e-6F))
            return diagnose(&contest->bench->diagnostic, NO_POSITION,
                            "libwhet's result differs from the hand-written program's");
    return true;
}

/* The sides take turns to go first. A round before the first builds the kernels. */
static bool hold(Contest *contest)
{
    Bench *bench = contest->bench;
    Arena *arena = &contest->arena;
    int rounds = bench->rounds;
    double *seconds[SIDES] = {ARENA_NEW(arena, double, rounds + 1),
                              ARENA_NEW(arena, double, rounds + 1)};
    double *ratios = ARENA_NEW(arena, double, rounds + 1);
    int64_t bytes[SIDES];
    for (int round = 0; round <= rounds; round++) {
        for (int turn = 0; turn < SIDES; turn++) {
            int side = (round + turn) % SIDES;
            if (!play(contest, side, &seconds[side][round], &bytes[side]))
                return false;
        }
        if (!results_agree(contest))
            return false;
        ratios[round] = seconds[BY_HAND][round] / seconds[LIBWHET][round];
    }
    double ratio = quantile(ratios + 1, rounds, 0.5),
           share = (double)bytes[LIBWHET] / (double)bytes[BY_HAND];
    table_row(row_of_times(arena, "libwhet", seconds[LIBWHET] + 1, rounds));
    Row row = row_of_times(arena, "hand-written", seconds[BY_HAND] + 1, rounds);
    row.ratio = words_figure(arena, ratio);
    row.goal = (Goal){ratio, bench->sizes ? 0 : least_speed};
    table_row(row);
    table_row((Row){"bytes moved by hand", arena_format(arena, "%" PRId64, bytes[BY_HAND])});
    table_row((Row){"bytes moved by libwhet", arena_format(arena, "%" PRId64, bytes[LIBWHET]),
                    .ratio = words_figure(arena, share), .goal = {share, 1, .at_most = true}});
    return true;
}

static bool compare(Bench *bench, const Case *self, const Subject *subject, int devices)
{
    Contest contest = {bench, subject->program};
    HostProgram *program = &contest.program;
    const char *size =
        bench->sizes ? strstr(arena_format(&bench->arena, ",%s", bench->sizes), ",n=") : NULL;
    if (size)
        program->n =
            (int64_t)fmin((double)program->n, 2 * ceil(strtod(size + strlen(",n="), NULL) / 2));
    program->columns = program->columns ? program->columns : program->n;
    table_heading("%s: %s at n=%" PRId64 ", %d call%s on %d device%s, with the transfers",
                  self->name, program->entry, program->n, program->steps ? program->steps : 1,
                  program->steps ? "s" : "", devices, words_plural(devices));
    for (int i = 0; i < 2 * SIDES; i++)
        contest.values[i / 2][i % 2] =
            ARENA_NEW(&contest.arena, float, program->n * program->columns);
    bool held = by_hand_open(&contest.hand, program, source_host_kernels, bench->device.index,
                             devices, &bench->diagnostic) &&
                open_library(&contest, subject, devices) && hold(&contest);
    by_hand_close(&contest.hand);
    if (contest.runtime)
        held = check(&contest, whet_close(contest.runtime) == WHET_OK) && held;
    arena_release(&contest.arena);
    return held;
}

bool run_host_code(Bench *bench, const Case *self)
{
    if (strcmp(bench->device.backend, "opencl") != 0)
        return true;
    Device next;
    bool has_twin = target_find(arena_format(&bench->arena, "opencl:%d", bench->device.index + 1),
                                0, &next, &(Diagnostic){0}) &&
                    strcmp(next.model, bench->device.model) == 0;
    for (int i = 0; i < COUNT_OF(subjects); i++)
        if (strstr(self->name, subjects[i].program.entry))
            return compare(bench, self, &subjects[i], 1) &&
                   (!has_twin || compare(bench, self, &subjects[i], 2));
    return true;
}
