/* The FPGA model beside real reports, for each release of the tool. */
#include "apps/bench/calibration.h"
#include "apps/bench/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Designs closer than this count as a tie. */
static const double DISTINCT = 1.1;

static double error_of(double estimate, double truth)
{
    return 100 * fabs(estimate - truth) / fmax(truth, 1);
}

static void print_percent(Arena *arena, const char *subject, Goal goal)
{
    table_row((Row){subject, arena_format(arena, "%.1f%%", goal.value), .goal = goal});
}

static void print_cycles(Arena *arena, SynthesisedList rows)
{
    double *errors = ARENA_NEW(arena, double, rows.count);
    for (int i = 0; i < rows.count; i++)
        errors[i] = error_of((double)rows.items[i].estimate.cycles, rows.items[i].cycles);
    print_percent(arena, "error in cycles, median",
                  (Goal){quantile(errors, rows.count, 0.5), 5, .at_most = true});
    print_percent(arena, "error in cycles, 90th percentile",
                  (Goal){quantile(errors, rows.count, 0.9)});
}

static void print_order(Arena *arena, SynthesisedList rows)
{
    int pairs = 0, in_order = 0;
    for (int i = 0; i < rows.count; i++)
        for (int j = 0; j < rows.count; j++) {
            const Synthesised *faster = &rows.items[i], *slower = &rows.items[j];
            if (strcmp(faster->kernel, slower->kernel) != 0 ||
                slower->cycles <= DISTINCT * faster->cycles)
                continue;
            pairs++;
            in_order += faster->estimate.cycles < slower->estimate.cycles;
        }
    if (pairs)
        print_percent(arena, arena_format(arena, "in order, of %d pairs over 10%% apart", pairs),
                      (Goal){100.0 * in_order / pairs, 90});
}

/* Of designs that the model cannot tell apart, it is held to the slowest. */
static void print_choice(Arena *arena, SynthesisedList rows)
{
    double worst = 0;
    for (int i = 0; i < rows.count; i++) {
        const Synthesised *row = &rows.items[i];
        double best = row->cycles;
        bool is_chosen = true;
        for (int j = 0; j < rows.count; j++)
            if (strcmp(rows.items[j].kernel, row->kernel) == 0) {
                best = fmin(best, rows.items[j].cycles);
                is_chosen &= row->estimate.cycles <= rows.items[j].estimate.cycles;
            }
        if (is_chosen)
            worst = fmax(worst, error_of(row->cycles, best));
    }
    print_percent(arena, "its choice over the best, worst kernel",
                  (Goal){worst, 10, .at_most = true});
}

static void print_resources(Arena *arena, SynthesisedList rows)
{
    static const double goals[RESOURCE_COUNT] = {[RESOURCE_DSP] = 15};
    double *errors = ARENA_NEW(arena, double, rows.count);
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        int count = 0;
        for (int i = 0; i < rows.count; i++) {
            double estimate = (double)rows.items[i].estimate.resources.of[r];
            double truth = (double)rows.items[i].resources.of[r];
            if (estimate > 0 || truth > 0)
                errors[count++] = error_of(estimate, truth);
        }
        if (count)
            print_percent(arena, arena_format(arena, "error in %s, median", resource_names[r]),
                          (Goal){quantile(errors, count, 0.5), goals[r], .at_most = true});
    }
}

static void print_misses(SynthesisedList rows)
{
    for (int i = 0; i < rows.count; i++) {
        const Synthesised *row = &rows.items[i];
        if (error_of((double)row->estimate.cycles, row->cycles) > 25)
            table_note("%s at %s: %" PRId64 " cycles by the model, %.0f reported", row->kernel,
                       row->settings, row->estimate.cycles, row->cycles);
    }
}

bool run_calibration(Bench *bench, const Case *self)
{
    Arena *arena = &bench->arena;
    SynthesisedList all = {0};
    if (!bench->calibration) {
        table_heading("%s: skipped; give --calibration a folder of Vitis results", self->name);
        return true;
    }
    if (!calibration_read(bench, &all)) {
        table_heading("%s", self->name);
        return false;
    }
    while (all.count) {
        SynthesisedList rows = {0}, others = {0};
        for (int i = 0; i < all.count; i++)
            if (strcmp(all.items[i].tool, all.items[0].tool) == 0)
                LIST_PUSH(arena, rows, all.items[i]);
            else
                LIST_PUSH(arena, others, all.items[i]);
        table_heading("%s: the model beside %d reports of Vitis HLS %s", self->name, rows.count,
                      rows.items[0].tool);
        print_cycles(arena, rows);
        print_order(arena, rows);
        print_choice(arena, rows);
        print_resources(arena, rows);
        print_misses(rows);
        all = others;
    }
    table_note("the model's mechanisms were worked out from the shipped kernels' reports");
    return true;
}
