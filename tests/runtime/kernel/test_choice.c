/* Which variant a call gets. */
#include "tests/runtime/kernel/trial.h"

#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A step of 4 is far quicker, and wrong unless it divides n. */
static const char doubling[] =
    "local n = k:size('n', 8) local x, y = k:input('x', whet.i32, {n}), k:output('y', whet.i32, "
    "{n}) "
    "k:algorithm(function() for i in loop('i', 0, n) do y[i] = 2 * x[i] end end) "
    "k:native('c', {knobs = {STEP = {1, 4}, compiler = {'gcc'}}, source = [["
    "void doubling(long n, const int *x, int *y) {"
    "    for (volatile int wait = 0; wait < (STEP == 1) * 1000000; wait++) continue;"
    "    for (long i = 0; i < n / STEP * STEP; i++) y[i] = 2 * x[i];"
    "}]]})";

static void expect_choice(int64_t n, KernelPolicy policy, const char *origin, const char *step)
{
    Engine *engine = trial_engine("cpu", 1);
    LoadedKernel *kernel = trial_load("doubling", doubling);
    Arrays arrays = trial_arrays(trial_bind(kernel, &n));
    VariantFacts facts =
        trial_run(&arrays, engine, arrays.sized->range, &(Lodging){.policy = policy});
    engine_close(engine); /* the kernel keeps it open */
    assert_string_equal(facts.origin, origin);
    assert_contains(facts.knobs, step);
    for (int i = 0; i < n; i++)
        assert_int_equal(((int *)arrays.arrays[2])[i], 2 * ((int *)arrays.arrays[1])[i]);
    trial_free(&arrays);
    kernel_release(kernel);
}

static void a_winner_serves_other_sizes_only_where_it_is_right(void **state)
{
    (void)state;
    KernelPolicy policy = {scratch_path("choice.db")};
    expect_choice(8, policy, "guess", "\"STEP\":1");
    assert_int_equal(access(policy.database, F_OK), -1);
    policy.tune_count = 2;
    expect_choice(8, policy, "tuned", "\"STEP\":4");
    expect_choice(8, policy, "recorded", "\"STEP\":4");
    expect_choice(12, policy, "nearest", "\"STEP\":4");
    expect_choice(13, policy, "guess", "\"STEP\":1");
}

static void a_damaged_build_is_made_again(void **state)
{
    (void)state;
    Arena arena = {0};
    KernelPolicy policy = {scratch_path("none.db"), .skip_validation = true};
    const char *usual = arena_format(&arena, "%s", getenv("WHET_CACHE"));
    setenv("WHET_CACHE", scratch_path("damaged"), 1);
    expect_choice(8, policy, "guess", "\"STEP\":1");
    glob_t entries;
    assert_int_equal(glob(scratch_path("damaged/[0-9a-f]*"), 0, NULL, &entries), 0);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        assert_int_equal(truncate(entries.gl_pathv[i], 0), 0);
    globfree(&entries);
    expect_choice(8, policy, "guess", "\"STEP\":1");
    setenv("WHET_CACHE", usual, 1);
    arena_release(&arena);
}

static const char *refusal_of(const char *text, const KernelPolicy *policy)
{
    static Diagnostic diagnostic;
    Engine *engine = trial_engine("cpu", 1);
    LoadedKernel *kernel = trial_load("refused", text);
    const SizedKernel *sized = trial_bind(kernel, NULL);
    Operand operand = {.strides = {1}};
    diagnostic.failed = false;
    assert_null(
        kernel_prepare(kernel_part(sized, sized->range), engine, &operand, policy, &diagnostic));
    kernel_release(kernel);
    engine_close(engine);
    return diagnostic.text;
}

static void what_cannot_run_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char crashes[] =
        "local y = k:output('y', whet.i32, {1}) k:algorithm(function() y[0] = 1 end) "
        "k:native('c', {knobs = {compiler = {'gcc'}}, source = 'void refused(int *y) { y[1] = 1; "
        "}'})";
    assert_contains(refusal_of(crashes, &(KernelPolicy){0}), "is `wrong`: it writes past the end");
    assert_contains(
        refusal_of(crashes, &(KernelPolicy){scratch_write("notes.db", "my notes, in text")}),
        "notes.db");
    assert_contains(
        refusal_of("k:output('y', f32, {1}) k:native('cuda', {source = '', grid = {groups = "
                   "{1}, items = {1}}})",
                   &(KernelPolicy){0}),
        "its source is for another kind of device");
}

static void a_schedule_that_refuses_a_part_gives_way(void **state)
{
    (void)state;
    Engine *engine = trial_engine("cpu", 1);
    LoadedKernel *kernel = trial_load(
        "picky",
        "local n = k:size('n', 8) local p, y = k:input('p', whet.i32, {n}), k:output('y', "
        "whet.i32, {n}) "
        "k:algorithm(function() for i in loop('i', 0, n) do y[i] = 100 // p[i] end end) "
        "k:data(function(data, sizes) for i = 0, sizes.n - 1 do data.p[i] = i + 1 end end) "
        "k:schedule('cpu', {apply = function(s) s:reject('never') end})");
    Arrays arrays = trial_arrays(trial_bind(kernel, (int64_t[]){8}));
    ((int *)arrays.arrays[1])[6] = ((int *)arrays.arrays[1])[7] = 9;
    assert_contains(trial_run(&arrays, engine, (Range){6, 8}, &(Lodging){.margin = 1}).knobs,
                    "level");
    assert_int_equal(((int *)arrays.arrays[2])[7], 11);
    trial_free(&arrays);
    kernel_release(kernel);
    engine_close(engine);
}

enum { THREADS = 4, LENGTH = 300000 };

typedef struct {
    LoadedKernel *kernel;
    Engine *engine;
    float *y;
    PreparedKernel *prepared;
} Caller;

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
}

static void call_reversal(Caller *caller, int times)
{
    Diagnostic diagnostic = {0};
    Operand operand = {{.buffer = caller->y}, .strides = {1}};
    for (int i = 0; i < times; i++) {
        const SizedKernel *sized = kernel_bind(
            caller->kernel, NULL, (const int64_t *[]){(int64_t[]){LENGTH}}, &diagnostic);
        caller->prepared =
            kernel_prepare(kernel_part(sized, sized->range), caller->engine, &operand,
                           &(KernelPolicy){.skip_validation = true}, &diagnostic);
        if (caller->prepared)
            kernel_launch(caller->prepared, &operand, &diagnostic);
    }
}

static void *call_thrice(void *caller)
{
    call_reversal(caller, 3);
    return NULL;
}

static void threads_share_a_variant_whose_temporaries_are_kept(void **state)
{
    (void)state;
    Caller callers[THREADS] = {
        {trial_load("reversal",
                    "local y = k:inout('y', f32, {300000}) k:algorithm(function() "
                    "local t = whet.array('t', f32, {300000}) "
                    "for i in loop('i', 0, 300000) do t[299999 - i] = y[i] + 1 end "
                    "for j in loop('j', 0, 300000) do y[j] = t[j] end end) k:schedule('cpu', {})"),
         trial_engine("cpu", 1)}};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        callers[i] = (Caller){callers->kernel, callers->engine, calloc(LENGTH, sizeof(float))};
        callers[i].y[0] = (float)i;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, call_thrice, &callers[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_ptr_equal(callers[i].prepared, callers->prepared);
        assert_true(callers[i].y[LENGTH - 1] == (float)i + 3 && callers[i].y[0] == 3);
    }
    long before = page_faults();
    call_reversal(callers, 20);
    assert_in_range(page_faults() - before, 0, 100);
    for (int i = 0; i < THREADS; i++)
        free(callers[i].y);
    kernel_release(callers->kernel);
    engine_close(callers->engine);
}

static void signals_are_left_as_they_were(void **state)
{
    (void)state;
    for (int number = 1; number < SIGRTMIN - 2; number++) {
        struct sigaction action;
        bool is_the_tests = number == SIGFPE || number == SIGILL || number == SIGSEGV ||
                            number == SIGBUS || number == SIGSYS;
        sigaction(number, NULL, &action);
        assert_true(is_the_tests || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

int main(void)
{
    /* Each large block is mapped afresh, so one that is taken in every call shows as faults. */
    mallopt(M_MMAP_THRESHOLD, 1 << 17);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_winner_serves_other_sizes_only_where_it_is_right),
        cmocka_unit_test(a_damaged_build_is_made_again),
        cmocka_unit_test(what_cannot_run_is_refused_with_its_cause),
        cmocka_unit_test(a_schedule_that_refuses_a_part_gives_way),
        cmocka_unit_test(threads_share_a_variant_whose_temporaries_are_kept),
        cmocka_unit_test(signals_are_left_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
