#include "tests/property/trial.h"

#include "core/lower/lower.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ATTEMPTS = 4, SECONDS_FOR_A_TRIAL = 120, PLAIN_WORK = 100000, SCHEDULED_WORK = 600000 };

void trial_focus(Trial *trial, int set)
{
    const int64_t *sizes = trial->sizes[set];
    Family family = trial->schedule ? trial->schedule->target->family : FAMILY_CPU;
    alarm(SECONDS_FOR_A_TRIAL);
    trial->tally->attempt[0] = '\0';
    snprintf(trial->tally->current, sizeof trial->tally->current,
             "-- WHET_PROPERTY_SEED=%" PRIu64 " WHET_PROPERTY_COUNT=1, --size n=%" PRId64
             ",m=%" PRId64 ",l=%" PRId64 "\n%sk:schedule(\"%s\", {apply = function(s)\n%send})\n"
             "return k\n",
             trial->seed, sizes[0], sizes[1], sizes[2], trial->source, family_names[family],
             text_string(&trial->steps));
}

static void report(Tally *tally, const char *cause)
{
    tally->failures++;
    fprintf(stderr, "\nFAILURE: %s%s%s\n%s", cause, tally->attempt[0] ? ", in " : "",
            tally->attempt, tally->current);
}

bool trial_fail(Trial *trial, const char *cause)
{
    report(trial->tally, cause);
    return false;
}

bool trial_compare(Trial *trial, int set, const Cells *found)
{
    const char *difference =
        interpret_compare(&trial->unit, trial->schedule->kernel, found, trial->expected[set]);
    trial->tally->compared++;
    return !difference || trial_fail(trial, difference);
}

/* One, primes, whole tiles and one past them; one size at most is large, to keep the work small. */
static void pick_sizes(Random *random, int64_t *sizes)
{
    static const int small[] = {1, 2, 3, 4, 5, 7, 8, 9}, large[] = {1, 9, 13, 16, 17, 32, 33, 37};
    for (int i = 0; i < SIZE_COUNT; i++)
        sizes[i] = PICK(random, small);
    int largest = random_below(random, SIZE_COUNT);
    sizes[largest] = PICK(random, large);
}

/* Halves the sizes while the kernel is too slow to interpret, or its values too large. */
static bool find_expected(Trial *trial, int set)
{
    Unit *unit = &trial->unit;
    const Kernel *kernel = trial->schedule->kernel;
    int64_t *sizes = trial->sizes[set];
    for (int attempt = 0; attempt < ATTEMPTS && !trial->expected[set]; attempt++) {
        for (int i = 0; attempt && i < SIZE_COUNT; i++)
            sizes[i] = (sizes[i] + 1) / 2;
        trial_focus(trial, set);
        trial->initial[set] = interpret_random_data(unit, kernel, sizes, &trial->random);
        Cells *data = interpret_copy_data(unit, kernel, trial->initial[set]);
        Interpreted result = interpret(unit, kernel, sizes, data, PLAIN_WORK);
        if (result.fault)
            return trial_fail(trial, result.fault);
        trial->expected[set] = result.is_inexact || result.is_unfinished ? NULL : data;
    }
    return true;
}

bool trial_open(Trial *trial, Tally *tally, uint64_t seed, const Target *target, bool only_i64)
{
    *trial = (Trial){.tally = tally, .seed = seed, .random = {seed}};
    Unit *unit = &trial->unit;
    tally->trials++;
    trial->steps.arena = &unit->arena;
    trial->source = generate_kernel(&unit->arena, &trial->random, only_i64);
    for (int set = 0; set < SIZE_SETS; set++)
        pick_sizes(&trial->random, trial->sizes[set]);
    trial_focus(trial, 0);
    const char *path =
        scratch_write("random.lua", arena_format(&unit->arena, "%sreturn k\n", trial->source));
    trial->file = kernel_file_open(path, &unit->diagnostic);
    if (!trial->file ||
        kernel_file_trace_reference(trial->file, unit, target, &trial->schedule) != TRACE_OK)
        return trial_fail(trial, unit->diagnostic.text);
    for (int set = 0; set < SIZE_SETS; set++)
        if (!find_expected(trial, set))
            return false;
    return true;
}

static const char *find_difference(Trial *trial, int set)
{
    Unit *unit = &trial->unit;
    const Kernel *kernel = trial->schedule->kernel;
    Cells *data = interpret_copy_data(unit, kernel, trial->initial[set]);
    Interpreted result = interpret(unit, kernel, trial->sizes[set], data, SCHEDULED_WORK);
    if (result.fault || result.is_unfinished)
        return result.fault;
    return interpret_compare(unit, kernel, data, trial->expected[set]);
}

/* The kernel and the steps as they were at one time. */
typedef struct {
    const Stmt *body;
    size_t length;
} Stage;

/* Reports the shortest start of the schedule that is wrong. */
static bool fail_earliest(Trial *trial, int set, const Stage *stages)
{
    const char *difference = NULL;
    for (; !difference; stages++) {
        trial->schedule->kernel->body = stages->body;
        trial->steps.length = stages->length;
        difference = find_difference(trial, set);
    }
    trial->steps.bytes[trial->steps.length] = '\0';
    trial_focus(trial, set);
    return trial_fail(trial, arena_format(&trial->unit.arena, "as scheduled, %s", difference));
}

static bool try_step(Trial *trial, StepKind kind, bool must_lower)
{
    Schedule *schedule = trial->schedule, before = *schedule;
    const Stmt *body = schedule->kernel->body;
    if (!steps_try(schedule, &trial->random, kind, trial->sizes, trial->tally->attempt,
                   sizeof trial->tally->attempt))
        return false;
    /* What lives on an FPGA has a fixed size. */
    LowerOptions options = {.sizes =
                                schedule->target->family == FAMILY_FPGA ? trial->sizes[0] : NULL};
    if (!must_lower || lower(schedule, &options))
        return true;
    trial->unit.diagnostic = (Diagnostic){0};
    *schedule = before;
    schedule->kernel->body = body;
    return false;
}

bool trial_schedule(Trial *trial, bool must_lower)
{
    Tally *tally = trial->tally;
    Schedule *schedule = trial->schedule;
    StepKind kinds[MOST_STEPS];
    Stage stages[MOST_STEPS];
    int count = steps_plan(&trial->random, schedule->target->family, kinds);
    for (int i = 0; i < count; i++) {
        trial_focus(trial, 0);
        bool accepted = false;
        for (int attempt = 0; attempt < ATTEMPTS && !accepted; attempt++)
            accepted = try_step(trial, kinds[i], must_lower);
        if (accepted)
            text_append(&trial->steps, "  %s\n", tally->attempt);
        tally->accepted[kinds[i]] += accepted;
        stages[i] = (Stage){schedule->kernel->body, trial->steps.length};
    }
    for (int set = 0; set < SIZE_SETS; set++) {
        trial_focus(trial, set);
        if (trial->expected[set] && find_difference(trial, set))
            return fail_earliest(trial, set, stages);
    }
    return true;
}

const int64_t trial_pretended_sizes[SIZE_COUNT] = {1500, 700, 900};

void trial_adopt_journal(Trial *trial)
{
    trial->steps = (Text){.arena = &trial->unit.arena};
    for (int i = 0; i < trial->schedule->journal.count; i++)
        text_append(&trial->steps, "  %s\n", trial->schedule->journal.items[i]);
}

bool trial_schedule_automatically(Trial *trial)
{
    Unit *unit = &trial->unit;
    KernelSpace *space = kernel_file_space(trial->file, trial->schedule->target,
                                           trial_pretended_sizes, &unit->diagnostic);
    KnobValue values[POINT_MAX_KNOBS];
    for (int i = 0; space && i < space->knobs.count; i++) {
        const Knob *knob = &space->knobs.items[i];
        bool varies = strcmp(knob->name, "level") != 0 && chance(&trial->random, 30);
        values[i] = knob->values[varies ? random_below(&trial->random, knob->count)
                                        : space->starts.items[0][i]];
    }
    bool is_traced =
        space && kernel_file_trace(trial->file, unit, space, values, &trial->schedule) == TRACE_OK;
    kernel_space_release(space);
    if (is_traced)
        trial_adopt_journal(trial);
    return is_traced || trial_fail(trial, unit->diagnostic.text);
}

bool trial_verify(Trial *trial)
{
    for (int set = 0; set < SIZE_SETS; set++) {
        trial_focus(trial, set);
        const char *difference = trial->expected[set] ? find_difference(trial, set) : NULL;
        trial->tally->compared += trial->expected[set] != NULL;
        if (difference)
            return trial_fail(trial, difference);
    }
    return true;
}

void trial_close(Trial *trial)
{
    unit_release(&trial->unit);
    kernel_file_close(trial->file);
}

static int64_t setting(const char *name, int64_t otherwise)
{
    const char *text = getenv(name);
    return text && *text ? strtoll(text, NULL, 10) : otherwise;
}

/* Threads and drivers stay out of the test's own process, which can therefore go on forking. */
static void run_apart(Tally *tally, Batch *batch, uint64_t first, int count, const void *context)
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child) {
        static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
        for (int i = 0; i < COUNT_OF(faults); i++)
            signal(faults[i], SIG_DFL);
        batch(tally, first, count, context);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (status)
        report(tally, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited");
}

Tally trial_campaign(int trials, int batch_size, Batch *batch, const void *context)
{
    int64_t first = setting("WHET_PROPERTY_SEED", 1);
    int64_t count = setting("WHET_PROPERTY_COUNT", support_full() ? 10 * trials : trials);
    Tally *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    scratch_path("");
    for (int64_t done = 0; done < count; done += batch_size)
        run_apart(shared, batch, (uint64_t)(first + done),
                  count - done < batch_size ? (int)(count - done) : batch_size, context);
    Tally tally = *shared;
    munmap(shared, sizeof *shared);
    print_message("%d trials, %d lowered, %d runs compared, %d failures\n", tally.trials,
                  tally.lowered, tally.compared, tally.failures);
    assert_int_equal(tally.failures, 0);
    return tally;
}
