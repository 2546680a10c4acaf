/* Random programs of calls, splits, views, tasks and host accesses, over poisoned devices, give the
 * results that their steps give one after another in plain C. */
#include "autotune/space/random.h"
#include "core/base/arena.h"
#include "tests/runtime/harness.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Each shape of call is a build, so calls have one shape, at any place in the arrays. */
enum { ARRAYS = 4, ROWS = 32, COLUMNS = 16, TILE_ROWS = 6, TILE_COLUMNS = 8, STEPS = 120 };

typedef struct {
    const char *devices;
    const char *const *places; /* up to a NULL */
    const char *device_memory;
    unsigned samples; /* a bit for each that is used */
    bool has_failures;
    bool is_aligned; /* tiles start at multiples of 16 bytes, which spares a device some builds */
} Setting;

typedef struct {
    const Setting *setting;
    uint64_t seed;
    Random random;
    whet_runtime *runtime;
    whet_kernel *const *kernels;
    whet_array *arrays[ARRAYS];
    uint32_t wrapped[ARRAYS][ROWS * COLUMNS], expected[ARRAYS][ROWS * COLUMNS];
    bool spoiled[ARRAYS][ROWS * COLUMNS];
    int mistakes, comparisons;
} Program;

typedef struct {
    int array;
    int64_t first[2], shape[2];
} Tile;

static int below(Program *program, int64_t limit)
{
    return random_below(&program->random, (int)limit);
}

static void expect(Program *program, bool holds, const char *what)
{
    if (!holds && !program->mistakes++)
        print_error("seed %d: %s (%s)\n", (int)program->seed, what, whet_error());
}

static Tile place_tile(Program *program, int64_t rows, int64_t columns)
{
    Tile tile = {.shape = {rows, columns}};
    tile.array = below(program, ARRAYS);
    tile.first[0] = below(program, ROWS - rows + (rows > 0));
    tile.first[1] = below(program, COLUMNS - columns + 1);
    if (program->setting->is_aligned)
        tile.first[1] &= ~3;
    return tile;
}

static Tile any_tile(Program *program)
{
    int rows = below(program, 4) ? below(program, ROWS / 2) : ROWS;
    return place_tile(program, rows, below(program, 3) ? 1 + below(program, COLUMNS) : COLUMNS);
}

static bool overlap(Tile a, Tile b)
{
    bool meet = a.array == b.array;
    for (int i = 0; i < 2; i++)
        meet &= a.first[i] < b.first[i] + b.shape[i] && b.first[i] < a.first[i] + a.shape[i];
    return meet;
}

static Tile tile_apart(Program *program, Tile other, int64_t rows, int64_t columns)
{
    Tile tile;
    do
        tile = place_tile(program, rows, columns);
    while (overlap(tile, other));
    return tile;
}

static int64_t index_of(Tile tile, int64_t element)
{
    return (tile.first[0] + element / tile.shape[1]) * COLUMNS + tile.first[1] +
           element % tile.shape[1];
}

static uint32_t *expected_at(Program *program, Tile tile)
{
    return &program->expected[tile.array][tile.first[0] * COLUMNS + tile.first[1]];
}

static bool is_spoiled(const Program *program, Tile tile)
{
    for (int64_t i = 0; i < tile.shape[0] * tile.shape[1]; i++)
        if (program->spoiled[tile.array][index_of(tile, i)])
            return true;
    return false;
}

static void set_spoiled(Program *program, Tile tile, bool spoiled)
{
    for (int64_t i = 0; i < tile.shape[0] * tile.shape[1]; i++)
        program->spoiled[tile.array][index_of(tile, i)] = spoiled;
}

/* A view of a view. */
static whet_array *view_of(Program *program, Tile tile)
{
    int64_t skipped = below(program, tile.first[0] + 1);
    whet_array *outer =
        whet_view(program->arrays[tile.array], LONGS(skipped, 0), LONGS(ROWS - skipped, COLUMNS));
    whet_array *view = whet_view(outer, LONGS(tile.first[0] - skipped, tile.first[1]), tile.shape);
    whet_free(outer);
    return view;
}

static void make_array(Program *program, int index)
{
    bool is_wrapped = index % 2;
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        uint32_t value = is_wrapped ? (uint32_t)random_next(&program->random) : 0;
        program->expected[index][i] = program->wrapped[index][i] = value;
        program->spoiled[index][i] = false;
    }
    program->arrays[index] = is_wrapped
                                 ? whet_wrap(program->runtime, WHET_U32, 2, LONGS(ROWS, COLUMNS),
                                             program->wrapped[index])
                                 : whet_new(program->runtime, WHET_U32, 2, LONGS(ROWS, COLUMNS));
}

static void free_array(Program *program, int index)
{
    bool is_wrapped = index % 2,
         fails = is_wrapped && is_spoiled(program, (Tile){index, {0}, {ROWS, COLUMNS}});
    expect(program, whet_free(program->arrays[index]) == (fails ? WHET_FAILED : WHET_OK), "free");
    for (int i = 0; i < ROWS * COLUMNS && is_wrapped; i++)
        expect(program,
               program->spoiled[index][i] ||
                   program->wrapped[index][i] == program->expected[index][i],
               "wrapped memory");
}

static void step_call(Program *program)
{
    const Setting *setting = program->setting;
    Sample sample;
    do
        sample = (Sample)below(program, SAMPLE_COUNT);
    while (!(setting->samples & 1U << sample));
    int place_count = 0;
    while (setting->places[place_count])
        place_count++;
    const char *where = setting->places[below(program, place_count)];
    Tile from = place_tile(program, TILE_ROWS, TILE_COLUMNS);
    Tile to = tile_apart(program, from, sample == SAMPLE_TOTAL ? 1 : TILE_ROWS, TILE_COLUMNS);
    whet_array *x = view_of(program, from), *y = view_of(program, to);
    uint32_t a = (uint32_t)random_next(&program->random);
    whet_kernel *kernel = program->kernels[sample];
    expect(program,
           !(sample == SAMPLE_MIX ? WHET_CALL(kernel, where, a, x, y)
                                  : WHET_CALL(kernel, where, x, y)),
           "call");
    whet_free(x);
    whet_free(y);
    sample_apply(sample, TILE_ROWS, TILE_COLUMNS, COLUMNS, a, expected_at(program, from),
                 expected_at(program, to));
    if (setting->has_failures)
        set_spoiled(program, to,
                    is_spoiled(program, from) ||
                        (sample != SAMPLE_ROLL && is_spoiled(program, to)));
}

typedef struct {
    Tile from, to;
    whet_mode mode;
} Scatter;

/* Its tiles may overlap. */
static int scatter(void *context, void *const *data)
{
    const Scatter *job = context;
    const uint32_t *from = data[0];
    uint32_t *to = data[1], sum = 1;
    for (int64_t i = 0; i < job->from.shape[0]; i++)
        for (int64_t j = 0; j < job->from.shape[1]; j++)
            sum = 31 * sum + from[i * COLUMNS + j];
    for (int64_t i = 0; i < job->to.shape[0]; i++)
        for (int64_t j = 0; j < job->to.shape[1]; j++)
            to[i * COLUMNS + j] = sum++ + (job->mode & WHET_READ ? to[i * COLUMNS + j] : 0);
    return 0;
}

static void step_task(Program *program)
{
    Scatter job;
    job.from = any_tile(program);
    job.to = any_tile(program);
    job.mode = below(program, 2) ? WHET_WRITE : WHET_READ_WRITE;
    bool fails = program->setting->has_failures && !below(program, 10);
    whet_use uses[] = {{view_of(program, job.from), WHET_READ},
                       {view_of(program, job.to), job.mode}};
    expect(program,
           !whet_task(program->runtime, "scatter", fails ? harness_fail : scatter, &job, sizeof job,
                      2, uses),
           "task");
    scatter(&job, (void *[]){expected_at(program, job.from), expected_at(program, job.to)});
    set_spoiled(program, job.to,
                fails || is_spoiled(program, job.from) ||
                    (job.mode & WHET_READ && is_spoiled(program, job.to)));
}

static void access_tile(Program *program, Tile tile, whet_mode mode)
{
    uint32_t *values = whet_access(view_of(program, tile), mode),
             *expected = expected_at(program, tile);
    expect(program, !values == (mode & WHET_READ && is_spoiled(program, tile)), "access");
    if (!values)
        return;
    set_spoiled(program, tile, false);
    for (int64_t i = 0; i < tile.shape[0]; i++)
        for (int64_t at = i * COLUMNS; at < i * COLUMNS + tile.shape[1]; at++) {
            program->comparisons += mode == WHET_READ;
            expect(program, mode == WHET_WRITE || values[at] == expected[at], "an element");
            if (mode & WHET_WRITE)
                values[at] = expected[at] = (uint32_t)random_next(&program->random);
        }
}

static void *run_program(void *argument)
{
    Program *program = argument;
    program->random = (Random){program->seed};
    for (int i = 0; i < ARRAYS; i++)
        make_array(program, i);
    for (int step = 0; step < STEPS; step++) {
        int choice = below(program, 100);
        if (choice < 75) {
            step_call(program);
        } else if (choice < 90) {
            step_task(program);
        } else if (choice < 98) {
            Tile tile = any_tile(program);
            access_tile(program, tile, (whet_mode)(1 + below(program, 3)));
        } else {
            free_array(program, step % ARRAYS);
            make_array(program, step % ARRAYS);
        }
    }
    for (int i = 0; i < ARRAYS; i++) {
        for (int row = 0; row < ROWS; row += 4)
            access_tile(program, (Tile){i, {row, 0}, {4, COLUMNS}}, WHET_READ);
        free_array(program, i);
    }
    return NULL;
}

/* Several threads run programs on one runtime at once. */
static void check_programs(const Setting *setting, int threads, int rounds)
{
    whet_runtime *runtime = harness_open(setting->devices);
    if (setting->device_memory)
        assert_done(whet_set(runtime, "device_memory", setting->device_memory));
    whet_kernel *kernels[SAMPLE_COUNT];
    for (int i = 0; i < SAMPLE_COUNT; i++)
        kernels[i] = sample_load(runtime, (Sample)i);
    Program *programs = calloc((size_t)threads, sizeof *programs);
    pthread_t handles[threads];
    int mistakes = 0, comparisons = 0;
    for (int round = 0; round < rounds * (support_full() ? 50 : 1) && !mistakes; round++) {
        for (int i = 0; i < threads; i++) {
            programs[i] = (Program){setting, (uint64_t)(round * threads + i), .runtime = runtime,
                                    .kernels = kernels};
            assert_int_equal(pthread_create(&handles[i], NULL, run_program, &programs[i]), 0);
        }
        for (int i = 0; i < threads; i++) {
            pthread_join(handles[i], NULL);
            mistakes += programs[i].mistakes;
            comparisons += programs[i].comparisons;
        }
    }
    free(programs);
    assert_int_equal(mistakes, 0);
    assert_true(comparisons > 1000);
    assert_int_equal(whet_wait(runtime), setting->has_failures ? WHET_FAILED : WHET_OK);
    assert_true(whet_counter(runtime, "bytes_from_device", NULL) > 0);
    assert_int_equal(whet_counter(runtime, "evictions", NULL) > 0, setting->device_memory != NULL);
    assert_int_equal(whet_counter(runtime, "bytes_held", NULL), 0);
    assert_done(whet_close(runtime));
}

static const char mocks[] = "mock:0,mock:1,mock:2";
static const char *const mock_places[] = {
    "cpu", "mock:0", "mock:1", "mock:2", WHET_ANY, WHET_ALL, "cpu,mock:0,mock:2", NULL,
};

enum { ALL_SAMPLES = (1 << SAMPLE_COUNT) - 1 };

static void test_ample_memory(void **state)
{
    (void)state;
    check_programs(&(Setting){mocks, mock_places, NULL, ALL_SAMPLES}, 1, 30);
}

/* An array has 2048 bytes, and a call may need two whole. */
static void test_scarce_memory_from_threads(void **state)
{
    (void)state;
    check_programs(&(Setting){mocks, mock_places, "2200", ALL_SAMPLES}, 3, 10);
    check_programs(&(Setting){mocks, mock_places, "9000", ALL_SAMPLES}, 3, 10);
}

static void test_failures(void **state)
{
    (void)state;
    check_programs(&(Setting){mocks, mock_places, "4000", 1 << SAMPLE_MIX, .has_failures = true}, 2,
                   15);
}

static void test_opencl(void **state)
{
    (void)state;
    static const char *const places[] = {"opencl:0", "opencl:1", "cpu", WHET_ALL, NULL};
    static const char devices[] = "opencl:0,opencl:1";
    Setting full = {devices, places, "4000", ALL_SAMPLES};
    Setting few_builds = {devices, places + 2, "4000", 1 << SAMPLE_BLUR, .is_aligned = true};
    check_programs(support_full() ? &full : &few_builds, 2, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ample_memory),
        cmocka_unit_test(test_scarce_memory_from_threads),
        cmocka_unit_test(test_failures),
        cmocka_unit_test(test_opencl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
