#include "autotune/measure/reference.h"

#include "autotune/data/defaults.h"
#include "autotune/data/element.h"
#include "autotune/data/judge.h"
#include "autotune/data/strays.h"
#include "autotune/measure/precision.h"
#include "autotune/measure/targets.h"
#include "autotune/measure/tester.h"
#include "backends/system/cache.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The plain algorithm gets this long before the quickened one takes over, and no try at all if its
 * flops show that it needs far longer. */
static const double PLAIN_SECONDS = 2, PLAIN_FLOPS = 1e10;
static const double RETIME_SECONDS = 0.3; /* a quicker call is worth timing properly */

/* Outputs that the processor makes faster than a disk reads them are not worth their space. */
static const double DISK_BYTES_PER_SECOND = 2e8;

/* A cache entry is this, each slot's error, the arrays of stored_parts, and a checksum. */
typedef struct {
    double seconds;
    int64_t positive; /* the random inputs lost their signs */
} Summary;

typedef struct {
    Problem *problem;
    Unit *unit;
    const Kernel *kernel;
    Watch watch;
    Diagnostic *diagnostic;
    Device device;
    int64_t *sizes;
    bool quickened;
    double first_seconds;
    Summary summary;
    double *errors;
} Reference;

typedef struct {
    const Program *program;
    const Code *code;
} Version;

static bool keep_going(void *context, const char *activity)
{
    const Watch *watch = context;
    bool waiting = !strncmp(activity, "waiting", 7);
    return !watch->keep_going ||
           watch->keep_going(watch->context, waiting ? activity : "computing the reference");
}

/* Both members are NULL, with the diagnostic set, on failure. */
static Version make_version(Reference *reference, const Kernel *kernel, bool check_bounds,
                            Diagnostic *diagnostic)
{
    Unit *unit = reference->unit;
    Schedule schedule = {.unit = unit,
                         .kernel = arena_copy(&unit->arena, kernel, sizeof *kernel),
                         .target = &reference->device.target};
    if (reference->quickened)
        schedule_quicken_reference(&schedule);
    Version version = {
        lower(&schedule, &(LowerOptions){.sizes = reference->sizes, .check_bounds = check_bounds}),
        NULL};
    if (version.program)
        version.code = code_emit(&unit->arena, &reference->device, unit, version.program,
                                 reference->sizes, NULL);
    if (!version.code)
        diagnose(diagnostic, NO_POSITION, "%s", unit->diagnostic.text);
    unit->diagnostic = (Diagnostic){0};
    return version;
}

static Tester *open_tester(Reference *reference, Problem *problem, double timeout)
{
    TesterOptions options = {timeout, {keep_going, &reference->watch}};
    return tester_open(&reference->device, problem, &options, reference->diagnostic);
}

static bool build(Reference *reference, const Code *const *codes, int count, Outcome *outcomes)
{
    Tester *tester = open_tester(reference, reference->problem, 0);
    bool built = tester && tester_build(tester, codes, count, outcomes, reference->diagnostic);
    tester_close(tester);
    return built;
}

/* The time limit is for the call alone. */
static bool run(Reference *reference, Problem *problem, const Code *code, double limit,
                Outcome *outcome)
{
    if (!build(reference, &code, 1, outcome))
        return false;
    if (outcome->status != STATUS_OK)
        return true;
    Tester *tester = open_tester(reference, problem, limit);
    bool ran = tester && tester_run(tester, code, outcome, reference->diagnostic);
    tester_close(tester);
    return ran;
}

static const char *data_remedy(const Problem *problem)
{
    return problem->random ? "if the random inputs are the cause, make valid ones with k:data or "
                             "give them with --data"
                           : "check the algorithm and its data";
}

static bool accept(Reference *reference, const Program *program, const Outcome *outcome)
{
    int check = outcome->returned - RETURN_FIRST_CHECK;
    if (check >= 0 && check < program->checks.count)
        return strays_refuse(reference->problem, &program->checks.items[check],
                             data_remedy(reference->problem), reference->diagnostic);
    return outcome->status == STATUS_OK ||
           diagnose(reference->diagnostic, reference->kernel->position,
                    "the unscheduled algorithm gives no reference (%s): %s; %s",
                    status_name(outcome->status), outcome->message,
                    data_remedy(reference->problem));
}

static bool rerun(Reference *reference, Version version)
{
    Outcome outcome;
    return run(reference, reference->problem, version.code, 0, &outcome) &&
           accept(reference, version.program, &outcome);
}

bool reference_find_nan(const Problem *problem, ElementName *name)
{
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (!slot_is_written(slot) || !type_is_real(slot->type))
            continue;
        const void *expected = problem_expected(problem, slot);
        for (int64_t j = 0; j < slot->elements; j++)
            if (isnan(element_real(slot->type, expected, j)) &&
                !element_same(slot->type, expected, problem_initial(problem, slot), j)) {
                *name = slot_element_name(slot, j);
                return true;
            }
    }
    return false;
}

static bool is_integer_output(const Slot *slot)
{
    return slot_is_written(slot) && slot->role == ARRAY_OUTPUT && !type_is_real(slot->type);
}

bool reference_change_ambiguous_poison(Problem *problem)
{
    bool changed = false;
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (!is_integer_output(slot))
            continue;
        unsigned char *initial = problem_initial(problem, slot);
        const unsigned char *expected = problem_expected(problem, slot);
        size_t step = (size_t)type_bytes(slot->type);
        for (size_t at = 0; at < slot->bytes; at += step)
            if (initial[at] == expected[at] && !memcmp(initial + at, expected + at, step)) {
                initial[at] ^= 0xFF;
                changed = true;
            }
    }
    return changed;
}

static bool settle_data(Reference *reference, Version version)
{
    Problem *problem = reference->problem;
    ElementName name;
    bool has_nan = reference_find_nan(problem, &name);
    if (has_nan && problem->random) {
        reference->summary.positive = true;
        defaults_make_positive(problem);
        if (!rerun(reference, version))
            return false;
        has_nan = reference_find_nan(problem, &name);
    }
    if (has_nan)
        return diagnose(
            reference->diagnostic, reference->kernel->position,
            "the algorithm gives NaN for %s, against which nothing can be validated; an "
            "array that is read before it is written must be declared with k:inout; %s",
            name.text, data_remedy(problem));
    return !reference_change_ambiguous_poison(problem) || rerun(reference, version);
}

/* Runs the algorithm, and meanwhile builds its twin, if it has one. */
static bool run_first(Reference *reference, const Twin *twin, Version *version, Version *other)
{
    for (;; reference->quickened = true) {
        *version = make_version(reference, reference->kernel, true, reference->diagnostic);
        if (twin)
            *other = make_version(reference, &twin->kernel, true, &(Diagnostic){0});
        Outcome outcomes[2];
        if (!version->code ||
            !build(reference, (const Code *[]){version->code, other->code}, other->code ? 2 : 1,
                   outcomes) ||
            !run(reference, reference->problem, version->code,
                 reference->quickened ? 0 : PLAIN_SECONDS, outcomes))
            return false;
        reference->first_seconds = outcomes[0].timing.seconds;
        if (outcomes[0].status != STATUS_TIMEOUT || reference->quickened)
            return accept(reference, version->program, outcomes);
    }
}

/* The twin may overflow, never converge or not fit the memory. The errors then stay unknown. */
static bool measure_rounding(Reference *reference, const Twin *twin, const Code *code)
{
    Problem *problem = reference->problem, other;
    ProblemOptions options = {
        .sizes = reference->sizes, .fill = precision_copy_data, .context = problem};
    if (!problem_open(&other, reference->unit, &twin->kernel, &options, &(Diagnostic){0}))
        return true;
    Outcome outcome;
    bool ran = run(reference, &other, code, 5 + 10 * reference->first_seconds, &outcome);
    for (int i = 0; ran && outcome.status == STATUS_OK && i < problem->slot_count; i++)
        if (slot_is_written(&problem->slots[i]) && type_is_real(problem->slots[i].type))
            reference->errors[i] = precision_error(problem, &other, i, twin->wider);
    problem_close(&other);
    return ran;
}

static void set_tolerances(Reference *reference)
{
    Problem *problem = reference->problem;
    for (int i = 0; i < problem->slot_count; i++)
        if (slot_is_written(&problem->slots[i]))
            precision_set_tolerance(problem, &problem->slots[i], reference->kernel,
                                    reference->errors[i]);
    problem->has_expected = true;
}

/* Bounds checks would flatter every variant, so the time is never that of code which has any. */
static bool time_plain(Reference *reference, Version version)
{
    bool checked = version.program->checks.count > 0;
    if (reference->quickened || reference->first_seconds > RETIME_SECONDS) {
        reference->summary.seconds = reference->quickened || checked ? 0 : reference->first_seconds;
        return true;
    }
    if (checked)
        version = make_version(reference, reference->kernel, false, reference->diagnostic);
    Outcome outcome = {0};
    Tester *tester = version.code ? open_tester(reference, reference->problem, 0) : NULL;
    bool timed = tester && tester_time(tester, version.code, 0, &outcome, reference->diagnostic);
    tester_close(tester);
    reference->summary.seconds = outcome.timing.seconds;
    return timed;
}

static bool compute(Reference *reference)
{
    const Kernel *kernel = reference->kernel;
    const Problem *problem = reference->problem;
    if (kernel->flops) {
        const Expr *flops = kernel_evaluate(reference->unit, kernel, reference->sizes,
                                            expr_cast(reference->unit, TYPE_F64, kernel->flops));
        reference->quickened = flops->kind == EXPR_REAL && flops->real > PLAIN_FLOPS;
    }
    bool rounds = false;
    for (int i = 0; i < problem->slot_count && kernel->tolerance == 0; i++)
        rounds |= slot_is_written(&problem->slots[i]) && type_is_real(problem->slots[i].type);
    Twin twin = rounds ? precision_twin(reference->unit, kernel) : (Twin){0};
    Version version, other = {0};
    if (!run_first(reference, rounds ? &twin : NULL, &version, &other) ||
        !settle_data(reference, version) ||
        (other.code && !measure_rounding(reference, &twin, other.code)))
        return false;
    set_tolerances(reference);
    return time_plain(reference, version);
}

typedef LIST(Bytes) PartList;

static PartList stored_parts(Reference *reference)
{
    const Problem *problem = reference->problem;
    PartList parts = {0};
    UNIT_PUSH(reference->unit, parts, (Bytes){&reference->summary, sizeof reference->summary});
    UNIT_PUSH(reference->unit, parts,
              (Bytes){reference->errors, (size_t)problem->slot_count * sizeof(double)});
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (slot_is_written(slot))
            UNIT_PUSH(reference->unit, parts,
                      (Bytes){problem_expected(problem, slot), slot->bytes});
        if (is_integer_output(slot))
            UNIT_PUSH(reference->unit, parts, (Bytes){problem_initial(problem, slot), slot->bytes});
    }
    return parts;
}

static Key checksum(PartList parts)
{
    Key key = {0};
    for (int i = 0; i < parts.count; i++)
        key_add(&key, parts.items[i].data, parts.items[i].size);
    return key;
}

/* A full disk costs only the next run some time, so failure goes unreported. */
static void store(Reference *reference, const Cache *cache, const Key *key, double seconds)
{
    PartList parts = stored_parts(reference);
    double bytes = 0;
    for (int i = 0; i < parts.count; i++)
        bytes += (double)parts.items[i].size;
    if (bytes > (double)cache->limit_bytes / 4 || bytes > seconds * DISK_BYTES_PER_SECOND)
        return;
    Key sum = checksum(parts);
    UNIT_PUSH(reference->unit, parts, (Bytes){&sum, sizeof sum});
    cache_write(cache, key, parts.items, parts.count, &(Diagnostic){0});
}

static bool recall(Reference *reference, const Cache *cache, const Key *key)
{
    CachePath path = cache_path(cache, key);
    FILE *file = cache_has(cache, key) ? fopen(path.text, "rbe") : NULL;
    if (!file)
        return false;
    PartList parts = stored_parts(reference);
    Key stored = {0};
    bool whole = true;
    for (int i = 0; i < parts.count && whole; i++)
        whole =
            fread((void *)parts.items[i].data, 1, parts.items[i].size, file) == parts.items[i].size;
    whole = whole && fread(&stored, sizeof stored, 1, file);
    fclose(file);
    Key sum = checksum(parts);
    Problem *problem = reference->problem;
    if (whole && !memcmp(&sum, &stored, sizeof sum)) {
        if (reference->summary.positive)
            defaults_make_positive(problem);
        set_tolerances(reference);
        return true;
    }
    reference->summary = (Summary){0};
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        reference->errors[i] = 0;
        if (is_integer_output(slot))
            elements_poison(slot->type, problem_initial(problem, slot), slot->elements);
    }
    return false;
}

/* A file has some value where the algorithm writes none: 0, as `whet run` gives, or NaN. */
static void pass_over_unwritten(const Problem *problem, const Slot *slot)
{
    char *given = problem_result(problem, slot);
    const char *initial = problem_initial(problem, slot);
    size_t bytes = (size_t)type_bytes(slot->type);
    for (int64_t i = 0; slot->role == ARRAY_OUTPUT && i < slot->elements; i++)
        if (element_same(slot->type, problem_expected(problem, slot), initial, i) &&
            !(fabs(element_real(slot->type, given, i)) > 0))
            memcpy(given + (size_t)i * bytes, initial + (size_t)i * bytes, bytes);
}

/* If the algorithm agrees with a file, variants are judged against the file. */
static void adopt_files(Problem *problem)
{
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (!slot->given)
            continue;
        pass_over_unwritten(problem, slot);
        Outcome outcome;
        if (judge_array(problem, slot, problem_result(problem, slot), &outcome))
            memcpy(problem_expected(problem, slot), problem_result(problem, slot), slot->bytes);
        else
            diagnose(&problem->disagreement, NO_POSITION,
                     "the expected values in %s%s.npy are not the algorithm's: in the file, %s",
                     slot->name, slot->role == ARRAY_INOUT ? "_out" : "", outcome.message);
    }
}

bool reference_compute(Problem *problem, Unit *unit, const Kernel *kernel, Watch watch,
                       Diagnostic *diagnostic)
{
    if (problem->has_expected)
        return true;
    Reference reference = {.problem = problem,
                           .unit = unit,
                           .kernel = kernel,
                           .watch = watch,
                           .diagnostic = diagnostic,
                           .sizes = UNIT_NEW(unit, int64_t, problem->slot_count),
                           .errors = UNIT_NEW(unit, double, problem->slot_count)};
    for (int i = 0, count = 0; i < problem->slot_count; i++)
        if (problem->slots[i].kind == ARGUMENT_SIZE)
            reference.sizes[count++] = problem->slots[i].value.i64;
    Cache cache;
    if (!cache_open(&cache, diagnostic) || !target_find("cpu", 0, &reference.device, diagnostic))
        return false;
    const Code *plain = make_version(&reference, kernel, true, diagnostic).code;
    if (!plain)
        return false;

    Key key = problem->key;
    key_add_text(&key, plain->key.text);
    key_add_text(&key, WHET_VERSION);
    if (!recall(&reference, &cache, &key)) {
        double start = clock_seconds();
        problem->has_expected = compute(&reference);
        if (!problem->has_expected)
            return false;
        store(&reference, &cache, &key, clock_seconds() - start);
    }
    problem->reference_seconds = reference.summary.seconds;
    adopt_files(problem);
    return true;
}
