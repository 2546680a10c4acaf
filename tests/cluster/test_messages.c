/* Which messages pass between ranks, and what becomes of a rank's failure or mistake. */
#include "tests/cluster/scene.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int64_t count_of(whet_runtime *runtime, const char *counter)
{
    require_ok(whet_wait(runtime));
    return whet_counter(runtime, counter, NULL);
}

static whet_array *rows_of(whet_array *array, int64_t first, int64_t count)
{
    return whet_view(array, SHAPE(first, 0), SHAPE(count, whet_extent(array, 1)));
}

static size_t resident_bytes(void *memory, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = bytes / page, resident = 0;
    unsigned char *flags = malloc(pages);
    require(flags && !mincore(memory, pages * page, flags));
    for (size_t i = 0; i < pages; i++)
        resident += flags[i] & 1;
    free(flags);
    return resident * page;
}

/* Each rank has as many rows however many there are, and enough for edges of their own. */
static void halos_alone_travel(void)
{
    enum { ROWS_EACH = 128, COLUMNS = 1024, STEPS = 6, ROW_BYTES = 4 * COLUMNS };
    whet_runtime *runtime = scene_open("cpu", "implicit");
    int64_t rows = (int64_t)ROWS_EACH * size;
    whet_array *grids[2];
    uint32_t *plain[2];
    for (int i = 0; i < 2; i++) {
        grids[i] = whet_new(runtime, WHET_U32, 2, SHAPE(rows, COLUMNS));
        plain[i] = calloc((size_t)rows, ROW_BYTES);
    }
    whet_kernel *stencil = scene_stencil(runtime);
    void *corner = NULL;
    for (int i = 0; i < size; i++) {
        whet_array *element = whet_view(grids[0], SHAPE(i * ROWS_EACH, i), SHAPE(1, 1));
        require_ok(whet_access_on(element, WHET_WRITE, i, &corner));
        plain[0][i * ROWS_EACH * COLUMNS + i] = 7;
        if (corner)
            *(uint32_t *)corner = 7;
    }
    int64_t messages = 0, bytes = 0, calls = 0;
    for (int step = 0; step < STEPS; step++) {
        require_ok(whet_record(runtime));
        require_ok(WHET_CALL(stencil, WHET_ALL, grids[step % 2], grids[1 - step % 2]));
        require_ok(whet_replay(whet_record_end(runtime), 1));
        scene_stencil_plainly(rows, COLUMNS, COLUMNS, plain[step % 2], plain[1 - step % 2]);
        if (step == 0) {
            messages = count_of(runtime, "messages_sent");
            bytes = count_of(runtime, "bytes_sent");
            calls = count_of(runtime, "calls");
        }
    }
    require(count_of(runtime, "messages_sent") - messages == 2 * (STEPS - 1));
    require(count_of(runtime, "bytes_sent") - bytes == 2 * (STEPS - 1) * ROW_BYTES);
    require(count_of(runtime, "calls") - calls == 3 * (STEPS - 1));

    void *start = whet_access(rows_of(grids[0], 0, 1), WHET_READ);
    require(resident_bytes(start, (size_t)rows * ROW_BYTES) <= (ROWS_EACH + 48) * ROW_BYTES);
    require(!memcmp(whet_access(grids[0], WHET_READ), plain[0], (size_t)rows * ROW_BYTES));
    bytes = count_of(runtime, "bytes_received");
    require(whet_access(grids[0], WHET_READ) && count_of(runtime, "bytes_received") == bytes);
    require_ok(whet_close(runtime));
    free(plain[0]);
    free(plain[1]);
}

static int note_rank(void *context, void *const *data)
{
    (void)context;
    *(int32_t *)data[0] = rank;
    return 0;
}

static void tiles_are_dealt_in_turn(void)
{
    whet_runtime *runtime = scene_open("cpu", "implicit");
    whet_array *array = whet_new(runtime, WHET_I32, 2, SHAPE(8, 8));
    require_ok(whet_distribute(array, SHAPE(2, 2)));
    for (int i = 0; i < 16; i++) {
        whet_use tile = {whet_view(array, SHAPE(i / 4 * 2, i % 4 * 2), SHAPE(2, 2)),
                         WHET_READ_WRITE};
        require_ok(whet_task(runtime, "note", note_rank, NULL, 0, 1, &tile));
    }
    require(count_of(runtime, "messages_sent") == 0);
    const int32_t *found = whet_access(array, WHET_READ);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            require(found[16 * i + 2 * j] == (size == 4 ? i % 2 * 2 + j % 2 : i % size));
    require_ok(whet_close(runtime));
}

static whet_array *filled(whet_runtime *runtime, int64_t rows, int32_t first)
{
    whet_array *array = whet_new(runtime, WHET_I32, 2, SHAPE(rows, 3));
    int32_t *values = whet_access(array, WHET_WRITE);
    for (int i = 0; i < 3 * rows; i++)
        values[i] = first + i;
    return array;
}

static whet_array *middle_column(whet_array *array)
{
    return whet_view(array, SHAPE(0, 1), SHAPE(whet_extent(array, 0), 1));
}

static void pass_round_a_ring(whet_runtime *runtime)
{
    int before = (rank + size - 1) % size;
    whet_array *out = filled(runtime, 4, 100 * rank), *in = filled(runtime, 4, -12);
    require_ok(whet_send(middle_column(out), (rank + 1) % size));
    require_ok(whet_send(rows_of(out, 3, 1), (rank + 1) % size));
    require_ok(whet_send(out, WHET_NOBODY));
    require_ok(whet_free(out));
    require_ok(whet_receive(middle_column(in), before));
    require_ok(whet_receive(rows_of(in, 0, 1), before));
    const int32_t *found = whet_access(in, WHET_READ);
    for (int i = 0; i < 12; i++)
        require(found[i] == (i < 3        ? 100 * before + 9 + i
                             : i % 3 == 1 ? 100 * before + i
                                          : i - 12));
}

static void collect(whet_runtime *runtime)
{
    enum { ROWS = 5 };
    whet_array *arrays[5];
    for (int i = 0; i < 5; i++)
        arrays[i] = filled(runtime, ROWS, 100 * rank);
    require_ok(whet_broadcast(arrays[0], size - 1));
    require_ok(whet_all_gather(arrays[1]));
    require_ok(whet_all_reduce(middle_column(arrays[2]), WHET_SUM));
    require_ok(whet_all_reduce(arrays[3], WHET_MIN));
    require_ok(whet_all_reduce(arrays[4], WHET_MAX));
    for (int i = 0, owner = 0; i < 3 * ROWS; i++) {
        owner += i / 3 == whet_block_start(runtime, ROWS, owner + 1);
        int32_t last = 100 * (size - 1) + i;
        int32_t sum = i % 3 == 1 ? size * (i + last) / 2 : 100 * rank + i;
        const int32_t wanted[] = {last, 100 * owner + i, sum, i, last};
        for (int a = 0; a < 5; a++)
            require(((int32_t *)whet_access(arrays[a], WHET_READ))[i] == wanted[a]);
    }
}

static int wait_for_flag(void *flag, void *const *data)
{
    (void)data;
    while (!*(atomic_bool *)flag)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return 0;
}

/* Each task that runs waits for the messages, so this hangs unless they pass meanwhile. */
static void overlap(whet_runtime *runtime)
{
    static atomic_bool arrived;
    whet_array *large = filled(runtime, 100000, rank), *in = filled(runtime, 100000, 0);
    int64_t before = count_of(runtime, "messages_received");
    require_ok(whet_send(large, (rank + 1) % size));
    require_ok(whet_receive(in, (rank + size - 1) % size));
    require_ok(whet_task(runtime, "wait", wait_for_flag, &arrived, 0, 0, NULL));
    while (whet_counter(runtime, "messages_received", NULL) == before)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    arrived = true;
    require(*(int32_t *)whet_access(in, WHET_READ) == (rank + size - 1) % size);
}

static int sleep_a_while(void *context, void *const *data)
{
    (void)data;
    nanosleep(&(struct timespec){.tv_nsec = 900000000}, NULL);
    return note_rank(context, data);
}

/* Rank 1's tasks all wait for rank 0, so it must stop queueing them. */
static void a_waiting_rank_queues_no_more(void)
{
    enum { TASKS = 3000 };
    setenv("WHET_THREADS", "1", 1);
    whet_runtime *runtime = scene_open("cpu", "implicit");
    whet_array *array = whet_new(runtime, WHET_I32, 2, SHAPE(2, 1));
    whet_use uses[] = {{rows_of(array, 1, 1), WHET_WRITE}, {rows_of(array, 0, 1), WHET_READ}};
    whet_task(runtime, "sleep", sleep_a_while, NULL, 0, 1, &(whet_use){uses[1].array, WHET_WRITE});
    for (int i = 0; i < TASKS; i++)
        whet_task(runtime, "note", note_rank, NULL, 0, 2, uses);
    require(rank == 0 || whet_counter(runtime, "tasks", NULL) > 0);
    require_ok(whet_close(runtime));
}

static void play_messages(const char *unused)
{
    (void)unused;
    whet_runtime *runtime = scene_open("cpu", "explicit");
    pass_round_a_ring(runtime);
    collect(runtime);
    if (size > 1)
        overlap(runtime);
    require_ok(whet_close(runtime));
    tiles_are_dealt_in_turn();
    if (size == 2)
        a_waiting_rank_queues_no_more();
    if (size == 3 || (size > 1 && support_full()))
        halos_alone_travel();
    require_ok(whet_close(scene_open("cpu", "none")));
    require(rank == 0 && size == 1);
}

static void messages_follow_the_work(void **unused)
{
    (void)unused;
    for (int ranks = 1; ranks <= 4; ranks++)
        launch(ranks, "messages", "");
}

static int give_up(void *context, void *const *data)
{
    (void)context, (void)data;
    return 9;
}

static whet_array *written_by_all(whet_runtime *runtime, int failing)
{
    whet_array *array = whet_new(runtime, WHET_I32, 2, SHAPE(size, 1));
    for (int i = 0; i < size; i++)
        whet_task(runtime, "row", i == failing ? give_up : note_rank, NULL, 0, 1,
                  &(whet_use){rows_of(array, i, 1), WHET_WRITE});
    return array;
}

static void play_failures(const char *unused)
{
    (void)unused;
    whet_runtime *runtime = scene_open("cpu", "implicit");
    require(!whet_access(written_by_all(runtime, 1), WHET_READ));
    require_error(whet_close(runtime), "the task 'row' returned 9");
    require(rank == 1 || strstr(whet_error(), "rank 1: "));

    /* A call that one rank alone cannot make. */
    runtime = scene_open("cpu", "implicit");
    if (rank == 2)
        require(!whet_load(runtime, "absent.lua"));
    whet_access(written_by_all(runtime, -1), WHET_READ);
    require_error(whet_close(runtime), "absent.lua");

    /* The others close while one waits for them. */
    runtime = scene_open("cpu", "implicit");
    whet_array *array = written_by_all(runtime, -1);
    if (rank == 0)
        require(!whet_access(array, WHET_READ));
    require_error(whet_close(runtime), "has closed without sending");

    /* Each waits for the others, and none sends. */
    runtime = scene_open("cpu", "implicit");
    void *address = NULL;
    require_error(whet_access_on(written_by_all(runtime, -1), WHET_READ, rank, &address),
                  "have queued different work");
    require(whet_close(runtime) != WHET_OK);

    runtime = scene_open("cpu", "explicit");
    array = filled(runtime, 1 + rank, 0);
    if (rank < 2)
        (rank ? whet_receive : whet_send)(array, 1 - rank);
    if (rank < 2)
        whet_receive(array, 2);
    else
        whet_receive(array, 1);
    require_error(whet_close(runtime), "expected 24 bytes from rank 0, which sent fewer");
}

static void no_failure_leaves_a_rank_waiting(void **unused)
{
    (void)unused;
    launch(3, "failures", "");
}

static void play_leaving(const char *unused)
{
    (void)unused;
    whet_runtime *runtime = scene_open("cpu", "explicit");
    if (rank == 1)
        exit(3);
    whet_receive(filled(runtime, 1, 0), 1);
    whet_close(runtime);
}

static void a_rank_that_exits_ends_the_job(void **unused)
{
    (void)unused;
    Process mpirun = launch_try(2, "leaving", "");
    assert_true(WIFEXITED(mpirun.status));
    assert_int_equal(WEXITSTATUS(mpirun.status), 3);
}

static void mistakes_are_named(void **unused)
{
    (void)unused;
    whet_runtime *runtime = scene_open("cpu", "implicit");
    whet_array *array = filled(runtime, 2, 0);
    require_error(whet_send(array, 0), "whet_send is for explicit ranks");
    require_error(whet_access_on(array, WHET_READ, 1, &(void *){NULL}), "there is no rank 1");
    require_error(whet_distribute(array, SHAPE(0, 1)), "1 or more");
    require_error(whet_distribute(rows_of(array, 0, 1), SHAPE(1, 1)), "a whole array");
    require_error(whet_close(runtime), "whet_send");

    runtime = scene_open("cpu", "explicit");
    array = filled(runtime, 2, 0);
    require_error(whet_receive(array, 0), "must first have queued a send");
    require_error(whet_broadcast(array, -1), "there is no rank -1");
    require_error(whet_all_reduce(array, 0), "WHET_SUM");
    whet_wait(runtime);
    require_ok(whet_send(array, 0));
    require_error(whet_close(runtime), "without receiving a message from itself");
}

int main(int count, char **arguments)
{
    static const Scene scenes[] = {
        {"messages", play_messages}, {"failures", play_failures}, {"leaving", play_leaving}};
    launch_play_scene(count, arguments, scenes, 3);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_follow_the_work),
        cmocka_unit_test(no_failure_leaves_a_rank_waiting),
        cmocka_unit_test(a_rank_that_exits_ends_the_job),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
