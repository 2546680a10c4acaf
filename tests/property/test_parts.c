/* Random kernels, cut into parts that each have only their footprints, give the results of the
 * whole, under random schedules too. */
#include "core/ir/fold.h"
#include "tests/property/trial.h"
#include "tests/support/support.h"

#include <string.h>

enum { TRIALS = 300, BATCH = 100, WORK = 600000, MOST_STEPS_TRIED = 6 };

typedef struct {
    Trial *trial;
    int set;
    const Reach *reach;
    Cells *merged;
} Run;

static int64_t volume(const Box *box)
{
    int64_t count = 1;
    for (int i = 0; i < box->rank; i++)
        count *= box->ranges[i].end > box->ranges[i].first
                     ? box->ranges[i].end - box->ranges[i].first
                     : 0;
    return count;
}

/* Where a box's element `number` lies in a window, which it wraps into. */
static int64_t place_of(const Box *box, int64_t number, const ArrayWindow *window)
{
    int64_t place = 0;
    for (int i = box->rank - 1; i >= 0; i--) {
        Range range = box->ranges[i], room = window->box.ranges[i];
        place += window->strides[i] *
                 floor_modulo(range.first + number % (range.end - range.first) - room.first,
                              room.end - room.first);
        number /= range.end - range.first;
    }
    return place;
}

static ArrayWindow pick_window(Random *random, const ArrayReach *array, Box held)
{
    ArrayWindow window = {held};
    bool has_ghosts = chance(random, 70);
    int64_t stride = 1;
    for (int i = held.rank - 1; i >= 0; i--) {
        Range *range = &window.box.ranges[i];
        if (!has_ghosts && (range->first < 0 || range->end > array->shape.ranges[i].end))
            *range = array->shape.ranges[i];
        window.strides[i] = stride;
        stride *= range->end - range->first + (array->has_view ? 0 : random_below(random, 2));
    }
    return window;
}

static Cell combine(Update update, Type type, Cell own, Cell other)
{
    bool is_less = type_is_real(type)       ? own.real < other.real
                   : type_is_unsigned(type) ? (uint64_t)own.integer < (uint64_t)other.integer
                                            : own.integer < other.integer;
    if (update != UPDATE_ADD)
        return is_less == (update == UPDATE_MIN) ? own : other;
    if (type_is_real(type))
        own.real += other.real;
    else
        own.integer = type_wrap(type, (int64_t)((uint64_t)own.integer + (uint64_t)other.integer));
    own.is_defined &= other.is_defined;
    return own;
}

static Cells lodge(const Run *run, int index, Range range, const ArrayWindow *window)
{
    Unit *unit = &run->trial->unit;
    const ArrayReach *array = &run->reach->arrays.items[index];
    Footprint footprint = reach_footprint(run->reach, index, range);
    ArrayWindow whole = {array->shape};
    window_make_dense(&whole);
    int64_t count = window->strides[0] * (window->box.ranges[0].end - window->box.ranges[0].first);
    Cells cells = {UNIT_NEW(unit, Cell, count), count};
    for (int64_t i = 0; i < volume(&footprint.read); i++)
        cells.cells[place_of(&footprint.read, i, window)] =
            run->trial->initial[run->set][index].cells[place_of(&footprint.read, i, &whole)];
    if (!footprint.reduction || range.first == run->reach->range.first)
        return cells;
    const Expr *identity = update_identity(unit, footprint.reduction, array->array->type);
    for (int64_t i = 0; i < volume(&footprint.written); i++)
        cells.cells[place_of(&footprint.written, i, window)] =
            identity->kind == EXPR_REAL ? (Cell){.real = identity->real, .is_defined = true}
                                        : (Cell){.integer = identity->integer, .is_defined = true};
    return cells;
}

/* Returns whether all else is unchanged. Of an array that is not read, nothing else may even be
 * stored back as it was, for other tasks may be writing there. */
static bool collect(Run *run, int index, Range range, const ArrayWindow *window, Cells after)
{
    const ArrayReach *array = &run->reach->arrays.items[index];
    Footprint footprint = reach_footprint(run->reach, index, range);
    ArrayWindow whole = {array->shape};
    window_make_dense(&whole);
    Cells before = lodge(run, index, range, window);
    bool adds = footprint.reduction && range.first != run->reach->range.first;
    for (int64_t i = 0; i < volume(&footprint.written); i++) {
        int64_t place = place_of(&footprint.written, i, window);
        Cell *merged = &run->merged[index].cells[place_of(&footprint.written, i, &whole)];
        *merged =
            adds ? combine(footprint.reduction, array->array->type, *merged, after.cells[place])
                 : after.cells[place];
        before.cells[place] = after.cells[place];
    }
    for (int64_t i = 0; i < after.count; i++)
        if ((after.cells[i].was_stored && !before.cells[i].was_stored &&
             !volume(&footprint.read)) ||
            before.cells[i].is_defined != after.cells[i].is_defined ||
            (after.cells[i].is_defined && before.cells[i].integer != after.cells[i].integer))
            return false;
    return true;
}

static void schedule_randomly(Run *run, Schedule *schedule)
{
    Trial *trial = run->trial;
    SizeSets sizes;
    for (int i = 0; i < SIZE_SETS; i++)
        memcpy(sizes[i], trial->sizes[run->set], sizeof sizes[i]);
    StepKind kinds[MOST_STEPS];
    int count = steps_plan(&trial->random, FAMILY_CPU, kinds);
    char attempt[1024];
    for (int i = 0; i < count && i < MOST_STEPS_TRIED; i++)
        if (steps_try(schedule, &trial->random, kinds[i], sizes, attempt, sizeof attempt))
            text_append(&trial->steps, "  %s\n", attempt);
    trial_focus(trial, run->set);
}

/* NULL if it went well, and "" if it was too long to tell. */
static const char *run_part(Run *run, Range range)
{
    Trial *trial = run->trial;
    Unit *unit = &trial->unit;
    const int64_t *sizes = trial->sizes[run->set];
    int count = trial->schedule->kernel->arguments.count;
    ArrayWindow *windows = UNIT_NEW(unit, ArrayWindow, count);
    Cells *data = UNIT_NEW(unit, Cells, count);
    for (int i = 0; i < count; i++) {
        const ArrayReach *array = &run->reach->arrays.items[i];
        if (!array->array)
            continue;
        windows[i] = pick_window(&trial->random, array, reach_footprint(run->reach, i, range).held);
        data[i] = lodge(run, i, range, &windows[i]);
    }
    text_append(&trial->steps, "  -- the part from %d to %d\n", (int)range.first, (int)range.end);
    Schedule *schedule;
    unit->diagnostic = (Diagnostic){0};
    if (kernel_file_trace_reference(trial->file, unit, trial->schedule->target, &schedule) !=
            TRACE_OK ||
        !schedule_restrict(schedule, &(Restriction){sizes, range, run->reach, windows}))
        return unit->diagnostic.text;
    schedule_randomly(run, schedule);
    Interpreted result = interpret(unit, schedule->kernel, sizes, data, WORK);
    if (result.fault || result.is_unfinished)
        return result.fault ? result.fault : "";
    for (int i = 0; i < count; i++)
        if (data[i].cells && !collect(run, i, range, &windows[i], data[i]))
            return "it changed an element outside the box that it is said to write";
    return NULL;
}

static bool run_in_parts(Trial *trial, int set)
{
    Unit *unit = &trial->unit;
    const Kernel *kernel = trial->schedule->kernel;
    trial->steps = (Text){.arena = &unit->arena};
    trial_focus(trial, set);
    Run run = {trial, set, reach_of(unit, kernel, trial->sizes[set]),
               interpret_copy_data(unit, kernel, trial->initial[set])};
    Range all = run.reach->range;
    for (Range range = {all.first}; range.first < all.end; range.first = range.end) {
        range.end = range.first + 1 + random_below(&trial->random, (int)(all.end - range.first));
        trial->tally->lowered += !reach_is_whole(run.reach, range);
        const char *fault = run_part(&run, range);
        if (fault)
            return !*fault || trial_fail(trial, fault);
    }
    return trial_compare(trial, set, run.merged);
}

static void run_batch(Tally *tally, uint64_t first_seed, int count, const void *target)
{
    for (int i = 0; i < count; i++) {
        Trial trial;
        bool going = trial_open(&trial, tally, first_seed + (uint64_t)i, target, false);
        if (going && trial.expected[0])
            run_in_parts(&trial, 0);
        trial_close(&trial);
    }
}

static void parts_give_the_whole(void **state)
{
    (void)state;
    Target target = {.family = FAMILY_CPU, .vector_bytes = 32, .cache_line = 64, .threads = 3};
    Tally tally = trial_campaign(TRIALS, BATCH, run_batch, &target);
    assert_true(tally.trials < TRIALS || tally.lowered > tally.trials / 4);
}

/* These stage an array for the whole kernel, where the loop that writes it has no iterations. */
static void idle_loops_store_nothing(void **state)
{
    (void)state;
    Target target = {.family = FAMILY_CPU, .vector_bytes = 32, .cache_line = 64, .threads = 3};
    Tally tally = {0};
    run_batch(&tally, 1255, 1, &target);
    run_batch(&tally, 3133, 1, &target);
    assert_int_equal(tally.failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(parts_give_the_whole),
                                       cmocka_unit_test(idle_loops_store_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
