/* What must hold of the FPGA model's estimate for any design. */
#include "backends/fpga/model/estimate.h"
#include "dsl/board_file.h"
#include "tests/property/trial.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

enum { TRIALS = 60, BATCH = 30 };

static bool dies_add_up(const Estimate *estimate)
{
    Resources sum = {0};
    for (int i = 0; i < LIMIT_DIES; i++)
        resources_add(&sum, estimate->dies[i], 1);
    for (int i = 0; i < RESOURCE_COUNT; i++)
        if (sum.of[i] < 0 || sum.of[i] != estimate->resources.of[i])
            return false;
    return true;
}

static Estimate estimate_with_faster_banks(Unit *unit, Program program)
{
    Target target = *program.target;
    for (int i = 0; i < target.board.bank_count; i++)
        target.board.banks[i].bytes_per_second *= 2;
    target.board.memory_bytes_per_second *= 2;
    program.target = &target;
    return estimate_design(unit, &program, NULL);
}

/* NULL if all is well. */
static const char *find_fault(Unit *unit, const Program *program)
{
    const char *explanation = NULL;
    Estimate estimate = estimate_design(unit, program, &explanation);
    if (estimate.cycles < 1 || !isfinite(estimate.transfer_seconds) || !*estimate.limit)
        return "the estimate lacks its time or its limit";
    if (strstr(explanation, "nan") || strstr(explanation, " inf") || strstr(explanation, " -"))
        return explanation;
    if (!dies_add_up(&estimate))
        return "the dies do not add up to the design";
    if (estimate.fits != !*estimate.refusal || (estimate.fits && estimate.utilisation > 1))
        return "the design is both refused and not";
    if ((double)estimate.memory_bytes >
        estimate.seconds * program->target->board.memory_bytes_per_second)
        return "the design outruns the board's memory";

    Estimate faster = estimate_with_faster_banks(unit, *program);
    if (faster.cycles > estimate.cycles || 2 * faster.cycles + 1 < estimate.cycles)
        return "banks that are twice as fast do not take from half the time to all of it";
    if (faster.memory_bytes != estimate.memory_bytes || faster.utilisation != estimate.utilisation)
        return "faster banks change the design";
    return NULL;
}

static void estimate_batch(Tally *tally, uint64_t first_seed, int count, const void *target)
{
    for (int i = 0; i < count; i++) {
        Trial trial;
        const Program *program =
            trial_open(&trial, tally, first_seed + (uint64_t)i, target, false) &&
                    trial_schedule(&trial, true)
                ? lower(trial.schedule, &(LowerOptions){.sizes = trial.sizes[0]})
                : NULL;
        trial_focus(&trial, 0);
        const char *fault = program ? find_fault(&trial.unit, program) : NULL;
        if (fault)
            trial_fail(&trial, fault);
        tally->lowered += program != NULL;
        trial_close(&trial);
    }
}

static void random_designs(void **state)
{
    (void)state;
    static const char *const boards[] = {"u280", "ia420f"};
    for (int i = 0; i < COUNT_OF(boards); i++) {
        Target target;
        Diagnostic diagnostic = {0};
        assert_true(board_file_load(boards[i], &target, &diagnostic));
        Tally tally = trial_campaign(TRIALS, BATCH, estimate_batch, &target);
        assert_true(tally.lowered >= tally.trials / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_designs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
