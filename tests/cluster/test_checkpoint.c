/* Checkpoints: their format, their damage, and restarts after a rank is killed. */
#include "backends/system/files.h"
#include "runtime/checkpoint/file.h"
#include "tests/cluster/scene.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The library's writes come here, so that a process can die, or find the disk full, in any one. */
static int writes_left = -1;
static bool dies;

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    if (writes_left < 0 || writes_left-- > 0)
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    syscall(SYS_pwrite64, fd, buf, n / 2, offset);
    if (dies)
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

enum { ROWS = 12, COLUMNS = 12, STEPS = 12, STEPS_BETWEEN = 4 };

static const char *setting(const char *name, const char *otherwise)
{
    return getenv(name) ? getenv(name) : otherwise;
}

/* With TEST_DEATH="RANK STEP WRITES", that rank dies at that step: in the checkpoint after so many
 * writes, or at once if they are -1. */
static void arrange_death(int64_t step)
{
    char *rest = (char *)setting("TEST_DEATH", "-1 0 0");
    long victim = strtol(rest, &rest, 10), when = strtol(rest, &rest, 10);
    if (victim != rank || when != step)
        return;
    writes_left = (int)strtol(rest, NULL, 10);
    dies = true;
    if (writes_left < 0)
        raise(SIGKILL);
}

static void play_run(const char *path)
{
    whet_runtime *runtime = scene_open(setting("TEST_DEVICES", "cpu"), "implicit");
    whet_kernel *stencil = scene_stencil(runtime);
    uint32_t plain[2][ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        plain[0][i] = (uint32_t)(i * i);
    whet_array *grids[] = {whet_new(runtime, WHET_U32, 2, SHAPE(ROWS, COLUMNS)),
                           whet_new(runtime, WHET_U32, 2, SHAPE(ROWS, COLUMNS))};
    whet_named state = {"grid", grids[0]};
    int64_t step = 0;
    if (whet_restore(runtime, path, &step, 1, &state) == WHET_UNAVAILABLE)
        memcpy(whet_access(grids[0], WHET_WRITE), plain[0], sizeof plain[0]);
    if (rank == 0)
        dprintf(STDOUT_FILENO, "from step %d\n", (int)step);
    while (step < STEPS) {
        require_ok(WHET_CALL(stencil, WHET_ALL, grids[step % 2], grids[1 - step % 2]));
        arrange_death(++step);
        if (step % STEPS_BETWEEN == 0)
            require_ok(whet_checkpoint(runtime, path, step, 1, &state));
    }
    for (int i = 0; i < STEPS; i++)
        scene_stencil_plainly(ROWS, COLUMNS, COLUMNS, plain[i % 2], plain[1 - i % 2]);
    require(!memcmp(whet_access(grids[0], WHET_READ), plain[0], sizeof plain[0]));
    require_ok(whet_close(runtime));
}

static Bytes contents(Arena *arena, const char *path)
{
    Bytes bytes;
    assert_true(file_read(arena, path, &bytes, &(Diagnostic){0}));
    return bytes;
}

static void assert_same_files(const char *first, const char *second)
{
    Arena arena = {0};
    Bytes a = contents(&arena, first), b = contents(&arena, second);
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
    arena_release(&arena);
}

static void kill_and_restart(int ranks, const char *death, int ranks_after, const char *start)
{
    const char *path = scratch_path("run.checkpoint"), *calm = scratch_path("calm.checkpoint");
    if (access(calm, F_OK))
        launch(1, "run", calm);
    remove(path);
    setenv("TEST_DEATH", death, 1);
    Process killed = launch_try(ranks, "run", path);
    unsetenv("TEST_DEATH");
    assert_false(process_succeeded(&killed));
    assert_true(ranks == 1 ? killed.status == SIGKILL : !!strstr(killed.text, "signal 9"));
    Process restarted = launch(ranks_after, "run", path);
    assert_contains(restarted.text, start);
    assert_same_files(path, calm);
    assert_int_equal(access(scratch_path("run.checkpoint.partial"), F_OK), -1);
}

static void one_process_survives_a_death_in_any_write(void **unused)
{
    (void)unused;
    kill_and_restart(1, "0 4 0", 1, "from step 0");
    for (int writes = 0; writes < 4; writes++) {
        char death[16];
        snprintf(death, sizeof death, "0 8 %d", writes);
        kill_and_restart(1, death, 1, "from step 4");
    }
}

static void killed_ranks_restart_as_another_number(void **unused)
{
    (void)unused;
    kill_and_restart(3, "1 10 -1", 2, "from step 8");
    kill_and_restart(2, "1 8 0", 3, "from step 4");
    kill_and_restart(3, "0 12 2", 1, "from step 8");
}

static void a_restart_may_use_other_devices(void **unused)
{
    (void)unused;
    const char *devices = support_full() ? "opencl" : "mock:0,mock:1";
    whet_runtime *runtime = whet_open(devices);
    if (!runtime)
        skip();
    whet_close(runtime);
    const char *path = scratch_path("moved.checkpoint");
    setenv("TEST_DEATH", "0 6 -1", 1);
    launch_try(1, "run", path);
    unsetenv("TEST_DEATH");
    setenv("TEST_DEVICES", devices, 1);
    Process restarted = launch(1, "run", path);
    unsetenv("TEST_DEVICES");
    assert_contains(restarted.text, "from step 4");
    assert_same_files(path, scratch_path("calm.checkpoint"));
}

/* Each rank holds some columns between ghost columns. It saves if there is no file. */
static void play_parts(const char *path)
{
    enum { LENGTH = 7 };
    whet_runtime *runtime = scene_open("cpu", "explicit");
    int64_t first = whet_block_start(runtime, LENGTH, rank), step = 0;
    int64_t width = whet_block_start(runtime, LENGTH, rank + 1) - first;
    whet_array *ghosted = whet_new(runtime, WHET_I16, 2, SHAPE(2, width + 2));
    whet_array *own = whet_view(ghosted, SHAPE(0, 1), SHAPE(2, width));
    whet_named named[] = {{"field", own, SHAPE(0, first), SHAPE(2, LENGTH)},
                          {"time", whet_new(runtime, WHET_F64, 0, NULL)}};
    bool is_new = whet_restore(runtime, path, &step, 2, named) == WHET_UNAVAILABLE;
    int16_t *values = whet_access(own, WHET_READ_WRITE);
    double *time = whet_access(named[1].array, WHET_READ_WRITE);
    require(is_new || (step == 5 && *time == 0.25));
    *time = 0.25;
    for (int64_t i = 0; i < 2 * width; i++) {
        int16_t *value = &values[i / width * (width + 2) + i % width];
        int16_t wanted = (int16_t)(i / width * LENGTH + first + i % width - 3);
        require(is_new || *value == wanted);
        *value = wanted;
    }
    require_ok(whet_checkpoint(runtime, path, 5, 2, named));

    /* None of these stops the ranks, or harms the file. */
    writes_left = rank == size - 1 ? 0 : -1;
    require_error(whet_checkpoint(runtime, path, 6, 2, named), "No space left on device");
    require_error(whet_checkpoint(runtime, path, 6, 2, named), "No space left on device");
    whet_wait(runtime);
    named[0].whole = SHAPE(2, LENGTH + 1);
    require_error(whet_checkpoint(runtime, path, 6, 2, named), "leave out some of the whole");
    whet_wait(runtime);
    if (size > 1) {
        require_error(whet_checkpoint(runtime, path, rank, 2, named), "ranks 0 and 1 differ");
        whet_wait(runtime);
        named[0].first = SHAPE(0, 0);
        require_error(whet_checkpoint(runtime, path, 6, 2, named), "on ranks 0 and 1 overlap");
        whet_wait(runtime);
    }
    require_ok(whet_restore(runtime, path, &step, 1, &named[1]));
    require(step == 5);
    require_ok(whet_close(runtime));
}

static const char first_format[] = TEST_SOURCE_DIR "/tests/cluster/format-1.checkpoint";

static const char *copy_of_first_format(size_t length, size_t flipped)
{
    const char *path = scratch_path("copy.checkpoint");
    Arena arena = {0};
    Bytes bytes = contents(&arena, first_format);
    if (flipped < bytes.size)
        ((char *)bytes.data)[flipped] ^= (char)(1 << flipped % 7);
    bytes.size = length < bytes.size + 2 ? length : bytes.size;
    assert_true(file_write(path, &bytes, 1, &(Diagnostic){0}));
    arena_release(&arena);
    return path;
}

static void the_first_format_is_read_and_written(void **unused)
{
    (void)unused;
    launch(1, "parts", copy_of_first_format(SIZE_MAX, SIZE_MAX));
    const char *path = scratch_path("parts.checkpoint");
    launch(3, "parts", path);
    assert_same_files(path, first_format);
    const char *link = scratch_path("link");
    assert_int_equal(symlink(path, link), 0);
    launch(2, "parts", link);
    assert_true(readlink(link, (char[1]){0}, 1) == 1);
}

static bool is_whole(const char *path, Failure *failure)
{
    CheckpointFile file = {.descriptor = -1};
    bool fine = checkpoint_file_open(&file, path, failure);
    uint64_t sum = 0;
    for (int i = 0; fine && i < file.count; i++)
        fine = checkpoint_file_sum(&file, i, 0, 1, &sum, failure) &&
               checkpoint_file_compare(&file, i, sum, failure);
    checkpoint_file_close(&file);
    return fine;
}

static void every_damage_is_refused_by_name(void **unused)
{
    (void)unused;
    struct stat facts;
    assert_int_equal(stat(first_format, &facts), 0);
    size_t length = (size_t)facts.st_size;
    Failure failure;
    assert_true(is_whole(first_format, &failure));
    for (size_t i = 0; i < 2 * length + 1; i++) {
        const char *path = i < length       ? copy_of_first_format(i, SIZE_MAX)
                           : i < 2 * length ? copy_of_first_format(length, i - length)
                                            : copy_of_first_format(length + 1, SIZE_MAX);
        assert_false(is_whole(path, &failure));
        assert_int_equal(failure.status, WHET_INVALID);
        assert_contains(failure.diagnostic.text, path);
        assert_contains(failure.diagnostic.text, "damaged");
    }
}

static void expect_refusal(const char *path, whet_named named, bool saving, const char *words)
{
    whet_runtime *runtime = scene_open("cpu", "implicit");
    int16_t field[2][7] = {{99}};
    int64_t step = -1;
    named.array = whet_wrap(runtime, WHET_I16, 2, SHAPE(2, named.whole ? 6 : 7), field);
    named.whole = NULL;
    assert_int_not_equal(saving ? whet_checkpoint(runtime, path, 0, 1, &named)
                                : whet_restore(runtime, path, &step, 1, &named),
                         WHET_OK);
    assert_contains(whet_error(), words);
    assert_int_not_equal(whet_close(runtime), WHET_OK);
    assert_true(step == -1 && field[0][0] == 99);
}

static void a_refusal_changes_nothing(void **unused)
{
    (void)unused;
    whet_named field = {"field"};
    expect_refusal(copy_of_first_format(SIZE_MAX, 350), field, false,
                   "the elements of 'time' have the wrong sum");
    expect_refusal(copy_of_first_format(SIZE_MAX, 8), field, false, "has format 3");
    expect_refusal(first_format, (whet_named){"other"}, false, "has no array 'other'");
    expect_refusal(first_format, (whet_named){"field", .whole = SHAPE(0)}, false,
                   "'field' is i16[2][7], but the program's is i16[2][6]");
    expect_refusal(scratch_write("notes", "some text"), field, false, "not a checkpoint");
    expect_refusal(scratch_path(""), field, false, "not a file");
    expect_refusal(scratch_path(""), field, true, "not a file");
    expect_refusal(scratch_path("absent/file"), field, true, "No such file or directory");
    expect_refusal(scratch_path("file"), (whet_named){""}, true, "needs a name");
    expect_refusal(NULL, field, true, "needs a path");
}

static void only_a_missing_file_looks_like_a_first_run(void **unused)
{
    (void)unused;
    whet_runtime *runtime = scene_open("cpu", "implicit");
    assert_int_equal(whet_restore(runtime, scratch_path("none"), NULL, 0, NULL), WHET_UNAVAILABLE);
    assert_int_equal(whet_counter(runtime, "calls", "cuda:9"), -1);
    assert_int_equal(whet_restore(runtime, first_format, NULL, 0, NULL), WHET_FAILED);
    assert_contains(whet_error(), "'cuda:9' is not open");
    assert_int_equal(whet_close(runtime), WHET_UNAVAILABLE);
    assert_int_equal(whet_restore(whet_open("abacus"), first_format, NULL, 0, NULL), WHET_FAILED);
}

int main(int count, char **arguments)
{
    launch_play_scene(count, arguments, (Scene[]){{"run", play_run}, {"parts", play_parts}}, 2);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_process_survives_a_death_in_any_write),
        cmocka_unit_test(killed_ranks_restart_as_another_number),
        cmocka_unit_test(a_restart_may_use_other_devices),
        cmocka_unit_test(the_first_format_is_read_and_written),
        cmocka_unit_test(every_damage_is_refused_by_name),
        cmocka_unit_test(a_refusal_changes_nothing),
        cmocka_unit_test(only_a_missing_file_looks_like_a_first_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
