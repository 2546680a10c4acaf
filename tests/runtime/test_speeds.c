/* Shares and placement follow the times that they are told of. The times are made up. */
#include "autotune/space/random.h"
#include "runtime/call/balance.h"
#include "runtime/call/placement.h"
#include "runtime/runtime.h"
#include "tests/runtime/harness.h"

#include <math.h>

static const Range all = {1, 1025};

/* Calls that take `seconds` on the first device alone. Returns how often the shares changed. */
static int run_calls(Balance *balance, int calls, double seconds, const double *speeds,
                     double noise)
{
    Random random = {5};
    int changes = 0;
    for (int call = 0; call < calls; call++) {
        Range parts[LIMIT_PLACES];
        double times[LIMIT_PLACES], before = balance->shares[0];
        balance_cut(balance, all, 1, parts);
        for (int i = 0; i < balance->count; i++)
            times[i] = seconds * (double)(parts[i].end - parts[i].first) / 1024 / speeds[i] *
                       (random_below(&random, 10) ? 1 + noise * random_fraction(&random) : 5);
        if (balance_wants_time(balance))
            balance_learn(balance, parts, times, 0);
        changes += balance->shares[0] != before;
    }
    return changes;
}

static void test_shares_follow_speed(void **state)
{
    (void)state;
    Balance balance = {0};
    balance_start(&balance, 3, (double[]){1, 1, 1});
    assert_in_range(run_calls(&balance, 20, 0.5, (double[]){1, 2, 5}, 0.05), 1, 2);
    assert_true(fabs(balance.shares[0] - 0.125) < 0.02 && fabs(balance.shares[2] - 0.625) < 0.04);

    run_calls(&balance, 30, 0.5, (double[]){1, 1000, 1000}, 0);
    assert_true(balance.shares[0] > 0 && balance.shares[0] < 0.02);
    run_calls(&balance, 30, 0.5, (double[]){2, 1, 1}, 0);
    assert_true(fabs(balance.shares[0] - 0.5) < 0.04);
}

static void test_shares_stay_unless_changing_pays(void **state)
{
    (void)state;
    Balance balance = {0};
    balance_start(&balance, 2, (double[]){1, 1});
    assert_int_equal(run_calls(&balance, 2000, 0.05, (double[]){1, 1}, 0.15), 0);
    assert_int_equal(run_calls(&balance, 100, 1e-4, (double[]){1, 3}, 0), 0);
    assert_int_equal(run_calls(&balance, 20000, 1e-4, (double[]){1, 3}, 0), 1);
}

static void test_cuts_cover_the_range(void **state)
{
    (void)state;
    Random random = {6};
    for (int round = 0; round < 2000; round++) {
        double speeds[5];
        for (int i = 0; i < 5; i++)
            speeds[i] = 0.01 + random_fraction(&random);
        Balance balance = {0};
        balance_start(&balance, 2 + round % 4, speeds);
        Range range = {-3, random_below(&random, 50)}, parts[5];
        int64_t granule = 1 + random_below(&random, 8), next = range.first;
        balance_cut(&balance, range, granule, parts);
        for (int i = 0; i < balance.count; next = parts[i++].end) {
            assert_true(parts[i].first == next && parts[i].end >= next);
            assert_true(next == range.end || (next - range.first) % granule == 0);
        }
        assert_true(next == range.end);
    }
}

enum { WORK = 1000000 };

static void teach(const Call *call, int place, double seconds)
{
    for (int i = 0; i < 2; i++)
        placement_learn(call, WORK, (Placement){place}, seconds);
}

static void test_placement(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu,mock");
    Call call = {sample_load(whet, SAMPLE_MIX), .places = 3};
    whet_array *array = whet_new(whet, WHET_U8, 1, LONGS(100000000));
    assert_made(whet_access(array, WHET_WRITE));
    Use on_host = {array->storage, array->box, WHET_READ};

    teach(&call, 0, 2e-3);
    teach(&call, 1, 1e-3);
    assert_int_equal(placement_choose(&call, WORK, NULL, 0).place, 1);

    /* Moving takes about 10 ms, which ten calls make up for. */
    int calls = 0;
    while (calls < 100 && placement_choose(&call, WORK, &on_host, 1).place == 0)
        calls++;
    assert_in_range(calls, 8, 11);

    whet->places[1].queued = 2;
    assert_int_equal(placement_choose(&call, WORK, NULL, 0).place, 0);
    whet->places[1].queued = 0;
    teach(&call, 0, 0.5e-3);
    assert_int_equal(placement_choose(&call, WORK, NULL, 0).place, 0);
    assert_done(whet_close(whet));
}

static void test_a_wrong_presumption_is_found_out(void **state)
{
    (void)state;
    whet_runtime *whet = harness_open("cpu,mock");
    Call call = {sample_load(whet, SAMPLE_MIX), .places = 3};
    teach(&call, 0, 0.1);
    int calls = 0;
    while (calls < 1000 && placement_choose(&call, WORK, NULL, 0).place == 0)
        calls++;
    assert_in_range(calls, 50, 200);
    teach(&call, 1, 0.2);
    assert_int_equal(placement_choose(&call, WORK, NULL, 0).place, 0);
    assert_done(whet_close(whet));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shares_follow_speed),
        cmocka_unit_test(test_shares_stay_unless_changing_pays),
        cmocka_unit_test(test_cuts_cover_the_range),
        cmocka_unit_test(test_placement),
        cmocka_unit_test(test_a_wrong_presumption_is_found_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
