#include "autotune/measure/statistics.h"

#include "autotune/space/random.h"
#include "tests/support/support.h"

static void the_interval_is_that_of_the_median(void **state)
{
    (void)state;
    double nine[] = {5, 1, 900, 2, 8, 3, 7, 4, 6};
    Timing timing = statistics_summarise(nine, 9);
    assert_true(timing.seconds == 5 && timing.low == 2 && timing.high == 8);

    double six[] = {6, 5, 4, 3, 2, 1};
    timing = statistics_summarise(six, 6);
    assert_true(timing.seconds == 3.5 && timing.low == 1 && timing.high == 6);
}

static void intervals_hold_the_true_median_at_every_count(void **state)
{
    (void)state;
    Random random = {1};
    for (int count = 2; count <= LIMIT_ROUNDS; count++) {
        int held = 0;
        for (int trial = 0; trial < 1000; trial++) {
            double samples[LIMIT_ROUNDS];
            for (int i = 0; i < count; i++)
                samples[i] = 9 + random_fraction(&random) + random_fraction(&random);
            Timing timing = statistics_summarise(samples, count);
            held += timing.low <= 10 && timing.high >= 10;
        }
        assert_in_range(held, 915, 1000);
    }
}

/* Noise of 3%, a neighbour that doubles every time for some rounds, and stalls of single turns. */
static void play(const double *truth, int count, int rounds, Random *random, Outcome *outcomes)
{
    Series series[10];
    double load = 1;
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            load = random_below(random, 5 * count) ? load : 3 - load;
            series[i].seconds[round] = truth[i] * load * (1 + 0.03 * random_fraction(random)) *
                                       (random_below(random, 10) ? 1 : 5);
            series[i].outcome = &outcomes[i];
        }
    }
    statistics_rank(series, count, rounds);
}

static void equal_variants_tie(void **state)
{
    (void)state;
    Random random = {2};
    int ties = 0;
    for (int trial = 0; trial < 100; trial++) {
        Outcome outcomes[10];
        play((const double[]){1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, 10, LIMIT_ROUNDS, &random, outcomes);
        for (int i = 0; i < 10; i++)
            ties += outcomes[i].tied;
    }
    assert_in_range(ties, 995, 1000);
}

static void a_tenth_is_told_apart(void **state)
{
    (void)state;
    Random random = {3};
    int faster = 0, certain = 0;
    for (int trial = 0; trial < 100; trial++) {
        Outcome outcomes[2];
        play((const double[]){1.1, 1}, 2, LIMIT_ROUNDS, &random, outcomes);
        faster += outcomes[1].timing.seconds < outcomes[0].timing.seconds;
        certain += outcomes[1].tied && !outcomes[0].tied;
    }
    assert_int_equal(faster, 100);
    assert_in_range(certain, 95, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_is_that_of_the_median),
        cmocka_unit_test(intervals_hold_the_true_median_at_every_count),
        cmocka_unit_test(equal_variants_tie),
        cmocka_unit_test(a_tenth_is_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
