/* Random programs give on any number of ranks what plain loops give. */
#include "tests/cluster/scene.h"

#include <stdio.h>
#include <stdlib.h>

/* Calls take views of one shape and alignment, as each other would be a build of its own. */
enum { ARRAYS = 3, ROWS = 21, COLUMNS = 24, SIDE = 12, ALIGNMENT = 4, STEPS = 60 };

typedef uint32_t Grid[ROWS][COLUMNS];

typedef struct {
    int index;
    int64_t first[2], shape[2];
} Patch;

static whet_runtime *runtime;
static whet_kernel *stencil, *turn, *sums;
static whet_array *arrays[ARRAYS];
static Grid expected[ARRAYS], wrapped, saved[ARRAYS];
static bool has_saved;
static const char *checkpoint;
static uint64_t seed, state;

static int64_t below(int64_t bound)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return (int64_t)(state >> 33) % bound;
}

static whet_kernel *load(const char *result_rows, const char *statement)
{
    char text[640];
    snprintf(text, sizeof text,
             "local whet = require 'whet'\n"
             "local k = whet.kernel 'step'\n"
             "local n = k:size('n', 12)\n"
             "local x, y = k:input('x', whet.u32, {n, n}), k:inout('y', whet.u32, {%s, n})\n"
             "k:algorithm(function()\n"
             "  for i in whet.loop('i', 0, n) do for j in whet.loop('j', 0, n) do %s end end\n"
             "end)\n" PLAIN_ENDING,
             result_rows, statement);
    return whet_load_lua(runtime, text);
}

static Patch any_patch(int index)
{
    Patch patch = {index, {below(ROWS), below(COLUMNS)}};
    patch.shape[0] = 1 + below(ROWS - patch.first[0]);
    patch.shape[1] = 1 + below(COLUMNS - patch.first[1]);
    return below(8) ? patch : (Patch){index, {0, 0}, {ROWS, COLUMNS}};
}

static Patch kernel_patch(int index, int64_t rows)
{
    int64_t row = below(ROWS - rows + 1);
    return (Patch){index, {row, ALIGNMENT * below((COLUMNS - SIDE) / ALIGNMENT + 1)}, {rows, SIDE}};
}

static whet_array *view_of(const Patch *patch)
{
    return whet_view(arrays[patch->index], patch->first, patch->shape);
}

static uint32_t *expected_at(const Patch *patch)
{
    return &expected[patch->index][patch->first[0]][patch->first[1]];
}

static void random_call(void)
{
    int kind = (int)below(3), from = (int)below(ARRAYS);
    Patch in = kernel_patch(from, SIDE);
    Patch out = kernel_patch((from + 1 + (int)below(ARRAYS - 1)) % ARRAYS, kind == 2 ? 1 : SIDE);
    whet_kernel *kernel = (whet_kernel *[]){stencil, turn, sums}[kind];
    require_ok(WHET_CALL(kernel, below(3) ? WHET_ALL : WHET_ANY, view_of(&in), view_of(&out)));
    uint32_t *x = expected_at(&in), *y = expected_at(&out);
    if (kernel == stencil)
        scene_stencil_plainly(SIDE, SIDE, COLUMNS, x, y);
    for (int i = 0; kernel != stencil && i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            if (kernel == turn)
                y[i * COLUMNS + j] = 5 * y[i * COLUMNS + j] + x[j * COLUMNS + i];
            else
                y[j] += x[i * COLUMNS + j];
}

typedef struct {
    Patch in, out;
    bool reads_out;
} Stirring;

static int stir(void *context, void *const *data)
{
    const Stirring *stirring = context;
    const uint32_t *in = data[0];
    uint32_t *out = data[1], mixed = 1;
    for (int64_t i = 0; i < stirring->in.shape[0]; i++)
        for (int64_t j = 0; j < stirring->in.shape[1]; j++)
            mixed = 31 * mixed + in[i * COLUMNS + j];
    for (int64_t i = 0; i < stirring->out.shape[0]; i++)
        for (int64_t j = 0; j < stirring->out.shape[1]; j++)
            out[i * COLUMNS + j] = mixed =
                17 * mixed + 1 + (stirring->reads_out ? out[i * COLUMNS + j] : 0);
    return 0;
}

static void random_task(void)
{
    Stirring stirring = {.in = any_patch((int)below(ARRAYS))};
    stirring.out = any_patch((int)below(ARRAYS));
    stirring.reads_out = below(2);
    whet_use uses[] = {{view_of(&stirring.in), WHET_READ},
                       {view_of(&stirring.out), stirring.reads_out ? WHET_READ_WRITE : WHET_WRITE}};
    require_ok(whet_task(runtime, "stir", stir, &stirring, sizeof stirring, 2, uses));
    stir(&stirring, (void *[]){expected_at(&stirring.in), expected_at(&stirring.out)});
}

static void compare(const Patch *patch, const uint32_t *found)
{
    char text[96];
    snprintf(text, sizeof text, "seed %d: rank %d has other values in array %d", (int)seed, rank,
             patch->index);
    for (int64_t i = 0; i < patch->shape[0]; i++)
        launch_require(!memcmp(found + i * COLUMNS, expected_at(patch) + i * COLUMNS,
                               sizeof *found * (size_t)patch->shape[1]),
                       text, __FILE__, __LINE__);
}

static void access_patch(Patch patch, whet_mode mode, int only)
{
    void *address = NULL;
    if (only >= 0)
        require_ok(whet_access_on(view_of(&patch), mode, only, &address));
    else
        address = whet_access(view_of(&patch), mode);
    launch_require(!address == (only >= 0 && only != rank), whet_error(), __FILE__, __LINE__);
    if (address && mode & WHET_READ)
        compare(&patch, address);
    for (int64_t i = 0; mode & WHET_WRITE && i < patch.shape[0] * patch.shape[1]; i++) {
        int64_t at = i / patch.shape[1] * COLUMNS + i % patch.shape[1];
        expected_at(&patch)[at] = (uint32_t)below(1 << 30);
        if (address)
            ((uint32_t *)address)[at] = expected_at(&patch)[at];
    }
}

static void save_or_restore(void)
{
    whet_named named[] = {{"a", arrays[0]}, {"b", arrays[1]}, {"c", arrays[2]}};
    if (has_saved && below(2)) {
        require_ok(whet_restore(runtime, checkpoint, NULL, ARRAYS, named));
        memcpy(expected, saved, sizeof saved);
    } else {
        require_ok(whet_checkpoint(runtime, checkpoint, 0, ARRAYS, named));
        memcpy(saved, expected, sizeof saved);
        has_saved = true;
    }
}

static void renew(int index)
{
    require_ok(whet_free(arrays[index]));
    if (index == 0) {
        compare(&(Patch){0, {0, 0}, {ROWS, COLUMNS}}, *wrapped);
        arrays[0] = whet_wrap(runtime, WHET_U32, 2, SHAPE(ROWS, COLUMNS), wrapped);
    } else {
        arrays[index] = whet_new(runtime, WHET_U32, 2, SHAPE(ROWS, COLUMNS));
        memset(expected[index], 0, sizeof(Grid));
    }
}

static void random_step(void)
{
    int64_t choice = below(200);
    int index = (int)below(ARRAYS);
    whet_mode mode = (whet_mode)(1 + below(3));
    int64_t tile[] = {1 + below(ROWS + 3), 1 + below(COLUMNS + 3)}, only = below(size);
    if (choice < 90)
        random_call();
    else if (choice < 160)
        random_task();
    else if (choice < 190)
        access_patch(any_patch(index), mode, choice < 175 ? -1 : (int)only);
    else if (choice < 196)
        require_ok(whet_distribute(arrays[index], tile));
    else if (choice < 198)
        renew(index);
    else
        save_or_restore();
}

static void play_programs(const char *path)
{
    runtime = scene_open(NULL, "implicit");
    checkpoint = path;
    stencil = scene_stencil(runtime);
    turn = load("n", "y[i][j] = 5 * y[i][j] + x[j][i]");
    sums = load("1", "y[0][j] = y[0][j] + x[i][j]");
    for (seed = 1; seed <= (support_full() ? 400 : 20); seed++) {
        state = seed;
        for (int i = 0; i < ARRAYS; i++)
            renew(i);
        for (int step = 0; step < STEPS; step++)
            random_step();
        for (int i = 1; i < ARRAYS; i++)
            access_patch((Patch){i, {0, 0}, {ROWS, COLUMNS}}, WHET_READ, -1);
    }
    require((whet_counter(runtime, "messages_received", NULL) > 100) == (size > 1));
    require(whet_counter(runtime, "calls", NULL) > 100);
    require_ok(whet_close(runtime));
    compare(&(Patch){0, {0, 0}, {ROWS, COLUMNS}}, *wrapped);
}

static void programs_give_the_serial_result(void **unused)
{
    (void)unused;
    setenv("WHET_DEVICES", "cpu; mock:0; cpu,mock:0", 1);
    for (int ranks = 1; ranks <= 5; ranks++)
        if (ranks == 1 || ranks == 4 || support_full())
            launch(ranks, "programs", scratch_path("checkpoint"));
}

static void ranks_may_drive_opencl(void **unused)
{
    (void)unused;
    if (!support_full())
        skip();
    setenv("WHET_DEVICES", "opencl; cpu,opencl; mock:0,mock:1", 1);
    launch(3, "programs", scratch_path("checkpoint"));
}

int main(int count, char **arguments)
{
    launch_play_scene(count, arguments, &(Scene){"programs", play_programs}, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_give_the_serial_result),
        cmocka_unit_test(ranks_may_drive_opencl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
