/* The order of tasks, and what becomes of failures. Gates hold tasks up; nothing here is timed. */
#include "runtime/task/scheduler.h"
#include "tests/runtime/harness.h"

#include <pthread.h>

static int set_to(void *context, void *const *data)
{
    *(int32_t *)data[0] = *(const int32_t *)context;
    return 0;
}

static int add_first_to_second(void *context, void *const *data)
{
    (void)context;
    *(int32_t *)data[1] += *(const int32_t *)data[0];
    return 0;
}

static whet_array *cell(whet_array *array, int64_t index)
{
    return whet_view(array, &index, LONGS(1));
}

static void queue_set(whet_runtime *whet, whet_array *array, int32_t value)
{
    assert_done(
        whet_task(whet, "set", set_to, &value, sizeof value, 1, &(whet_use){array, WHET_WRITE}));
}

static void queue_add(whet_runtime *whet, whet_array *from, whet_array *to)
{
    assert_done(whet_task(whet, "add", add_first_to_second, NULL, 0, 2,
                          (whet_use[]){{from, WHET_READ}, {to, WHET_READ_WRITE}}));
}

static void queue_gate(whet_runtime *whet, Gate *gate, whet_array *array, whet_mode mode)
{
    assert_done(whet_task(whet, "gate", gate_pass, gate, 0, 1, &(whet_use){array, mode}));
}

static int32_t value_of(whet_array *array)
{
    const int32_t *value = whet_access(array, WHET_READ);
    assert_made(value);
    return *value;
}

static void test_only_conflicts_wait(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu");
    whet_array *grid = whet_new(whet, WHET_I32, 2, LONGS(4, 4));
    whet_array *left = whet_view(grid, LONGS(0, 0), LONGS(4, 2));
    whet_array *right = whet_view(grid, LONGS(0, 2), LONGS(4, 2));
    Gate reader = {0}, second_reader = {0};
    queue_gate(whet, &reader, left, WHET_READ);
    harness_await(&reader.is_reached);
    queue_set(whet, right, 5);
    assert_int_equal(value_of(right), 5);
    assert_int_equal(value_of(left), 0);
    queue_gate(whet, &second_reader, grid, WHET_READ);
    harness_await(&second_reader.is_reached);
    second_reader.is_open = reader.is_open = true;
    assert_done(whet_close(whet));
}

static void test_a_writer_follows_every_reader(void **state)
{
    (void)state;
    enum { COPIES = 500 };
    whet_runtime *whet = harness_open("cpu");
    whet_array *source = whet_new(whet, WHET_I32, 0, NULL);
    whet_array *copies = whet_new(whet, WHET_I32, 1, LONGS(COPIES));
    Gate gate = {0};
    queue_set(whet, source, 1);
    queue_gate(whet, &gate, cell(copies, 0), WHET_READ_WRITE); /* the first reader goes last */
    for (int i = 0; i < COPIES; i++)
        queue_add(whet, source, cell(copies, i));
    queue_set(whet, source, 2);
    for (int i = 1; i < COPIES; i++)
        assert_int_equal(value_of(cell(copies, i)), 1);
    gate.is_open = true;
    assert_int_equal(value_of(cell(copies, 0)), 1);
    assert_int_equal(value_of(source), 2);
    assert_done(whet_close(whet));
}

static void test_an_array_outlives_tasks_that_touch_none_of_it(void **state)
{
    (void)state;
    static const char source[] = "local whet = require 'whet'\n"
                                 "local k = whet.kernel 'one'\n"
                                 "k:input('unused', whet.i32, {2})\n"
                                 "local y = k:output('y', whet.i32, {1})\n"
                                 "k:algorithm(function() y[0] = 1 end)\n"
                                 "return k\n";
    whet_runtime *whet = harness_open("cpu");
    whet_array *y = whet_new(whet, WHET_I32, 1, LONGS(1)), *idle[3];
    for (int i = 0; i < 3; i++)
        idle[i] = whet_new(whet, WHET_I32, 1, LONGS(i));
    Gate gate = {0};
    whet_use uses[] = {{y, WHET_WRITE},
                       {idle[0], WHET_WRITE},
                       {whet_view(idle[1], LONGS(1), LONGS(0)), WHET_READ}};
    assert_done(whet_task(whet, "gate", gate_pass, &gate, 0, 3, uses));
    assert_done(WHET_CALL(whet_load_lua(whet, source), WHET_ANY, idle[2], y));
    for (int i = 0; i < 3; i++) {
        assert_done(whet_free(idle[i]));
        assert_true(whet->scheduler->newest->waiting_for); /* the task that frees it */
    }
    gate.is_open = true;
    assert_int_equal(value_of(y), 1);
    assert_done(whet_close(whet));
}

static void start_adding(Task *task, const Failure *failure)
{
    void *data[2];
    for (int i = 0; i < 2; i++)
        data[i] = storage_address(task->uses[i].storage, &task->uses[i].box);
    add_first_to_second(NULL, data);
    task_finish(task, failure);
}

/* Tasks of a kind that never runs in place, so that they pile up. */
static void test_bookkeeping_stays_flat(void **state)
{
    (void)state;
    enum { TASKS = 100000 };
    whet_runtime *whet = harness_open("cpu");
    whet_array *one = whet_new(whet, WHET_I32, 0, NULL);
    whet_array *sums = whet_new(whet, WHET_I32, 1, LONGS(TASKS));
    queue_set(whet, one, 1);
    for (int i = 0; i < TASKS; i++) {
        static const TaskKind adding = {start_adding};
        Task *task = task_new(whet, &adding, "add", 2, 0);
        task->uses[0] = (Use){one->storage, one->box, WHET_READ};
        task->uses[1] = (Use){sums->storage, {1, {{i, i + 1}}}, WHET_READ_WRITE};
        task_submit(task);
    }
    const int32_t *values = whet_access(sums, WHET_READ);
    for (int i = 0; i < TASKS; i++)
        assert_int_equal(values[i], 1);
    assert_in_range(whet->scheduler->slots.count, 1, 10000);
    assert_in_range(sums->storage->users_to_sweep, 1, 10000);
    assert_done(whet_close(whet));
}

static void test_what_counts_as_brief(void **state)
{
    (void)state;
    Brevity brevity = {0};
    brevity_learn(&brevity, 1, 0.5, false); /* a build, on another thread */
    for (int i = 0; i < 100; i++) {
        assert_true(i > 30 || !brevity_holds(&brevity, 1));
        brevity_learn(&brevity, 1, 1e-6, false);
        brevity_learn(&brevity, 2, i % 10 ? 1e-6 : 1e-3, false);
        assert_false(brevity_holds(&brevity, 2));
    }
    assert_true(brevity_holds(&brevity, 1));
    assert_false(brevity_holds(&brevity, 0));
    brevity_learn(&brevity, 1, 0.1, true);
    int runs = 0;
    for (; !brevity_holds(&brevity, 1); runs++)
        brevity_learn(&brevity, 1, 1e-6, false);
    assert_in_range(runs, 45000, 55000);
}

static int note_thread(void *thread, void *const *data)
{
    (void)data;
    *(pthread_t *)thread = pthread_self();
    return 0;
}

static void test_only_brief_tasks_run_in_place(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu");
    pthread_t thread;
    assert_done(whet_task(whet, "note", note_thread, &thread, 0, 0, NULL));
    assert_done(whet_wait(whet));
    assert_false(pthread_equal(thread, pthread_self()));
    for (int i = 0; i < 1000; i++)
        brevity_learn(&whet->scheduler->brevity, (uintptr_t)note_thread, 0, false);
    assert_done(whet_task(whet, "note", note_thread, &thread, 0, 0, NULL));
    assert_true(pthread_equal(thread, pthread_self()));
    assert_done(whet_close(whet));
}

/* A task that something outside finishes, as MPI does a receive. */
static Task *_Atomic outstanding;
static atomic_bool is_outstanding;

static void start_outside(Task *task, const Failure *failure)
{
    (void)failure;
    outstanding = task;
    is_outstanding = true;
}

static void test_a_task_may_wait_for_a_much_later_step(void **state)
{
    (void)state;
    enum { TASKS = 5000 };
    static const TaskKind outside = {start_outside};
    whet_runtime *whet = harness_open("cpu");
    whet_array *received = whet_new(whet, WHET_I32, 0, NULL),
               *sum = whet_new(whet, WHET_I32, 0, NULL);
    Task *task = task_new(whet, &outside, "receive", 1, 0);
    *task->uses = (Use){received->storage, received->box, WHET_WRITE};
    task_submit(task);
    for (int i = 0; i < TASKS; i++)
        queue_add(whet, received, sum);
    harness_await(&is_outstanding);
    *(int32_t *)received->storage->host = 3;
    task_finish(outstanding, NULL);
    assert_int_equal(value_of(sum), 3 * TASKS);
    assert_done(whet_close(whet));
}

static void test_a_failure_spoils_only_what_follows_from_it(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu");
    whet_array *cells = whet_new(whet, WHET_I32, 1, LONGS(4));
    assert_done(
        whet_task(whet, "load", harness_fail, NULL, 0, 1, &(whet_use){cell(cells, 0), WHET_WRITE}));
    queue_add(whet, cell(cells, 0), cell(cells, 1));
    queue_add(whet, cell(cells, 1), cell(cells, 2));
    queue_set(whet, cell(cells, 3), 4);
    assert_int_equal(whet_wait(whet), WHET_FAILED);
    assert_string_equal(whet_error(), "the task 'load' returned 7");
    assert_int_equal(whet_counter(whet, "tasks", NULL), 2);
    assert_done(whet_wait(whet));

    assert_int_equal(value_of(cell(cells, 3)), 4);
    assert_null(whet_access(cell(cells, 2), WHET_READ));
    assert_string_equal(
        whet_error(), "array 1 [2:3] is spoiled by an earlier failure: the task 'load' returned 7");
    assert_int_equal(whet_wait(whet), WHET_FAILED);
    queue_set(whet, cell(cells, 2), 9);
    assert_int_equal(value_of(cell(cells, 2)), 9);
    assert_done(whet_close(whet));
}

static int wait_inside(void *runtime, void *const *data)
{
    (void)data;
    return (int)whet_wait(runtime);
}

static void test_a_task_cannot_wait_for_itself(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu");
    assert_done(whet_task(whet, NULL, wait_inside, whet, 0, 0, NULL));
    assert_fails(whet_close(whet), WHET_INVALID, "a task may not call whet_wait");
}

enum { THREADS = 4, ADDITIONS = 3000 };

typedef struct {
    whet_runtime *whet;
    whet_array *one, *sum;
    atomic_int failures;
} Shared;

static void *add_many(void *argument)
{
    Shared *shared = argument;
    for (int i = 0; i < ADDITIONS; i++) {
        whet_array *sum = cell(shared->sum, 0);
        shared->failures +=
            whet_task(shared->whet, "add", add_first_to_second, NULL, 0, 2,
                      (whet_use[]){{shared->one, WHET_READ}, {sum, WHET_READ_WRITE}});
        whet_free(sum);
        if (i % 1000 == 0)
            shared->failures += whet_wait(shared->whet);
    }
    shared->failures += *whet_error() != '\0'; /* messages are each thread's own */
    return NULL;
}

static void test_threads_share_arrays(void **state)
{
    (void)state;
    Shared shared = {harness_open("cpu")};
    shared.one = whet_new(shared.whet, WHET_I32, 0, NULL);
    shared.sum = whet_new(shared.whet, WHET_I32, 1, LONGS(1));
    queue_set(shared.whet, shared.one, 1);
    assert_null(whet_open("abacus"));
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_many, &shared), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(shared.failures, 0);
    assert_int_equal(value_of(shared.sum), THREADS * ADDITIONS);
    assert_done(whet_close(shared.whet));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_conflicts_wait),
        cmocka_unit_test(test_a_writer_follows_every_reader),
        cmocka_unit_test(test_an_array_outlives_tasks_that_touch_none_of_it),
        cmocka_unit_test(test_bookkeeping_stays_flat),
        cmocka_unit_test(test_what_counts_as_brief),
        cmocka_unit_test(test_only_brief_tasks_run_in_place),
        cmocka_unit_test(test_a_task_may_wait_for_a_much_later_step),
        cmocka_unit_test(test_a_failure_spoils_only_what_follows_from_it),
        cmocka_unit_test(test_a_task_cannot_wait_for_itself),
        cmocka_unit_test(test_threads_share_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
