#include "autotune/formats/recording.h"

#include "dsl/t1/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A column with more is a measurement or a row number. */
enum { MAX_DISTINCT_VALUES = 4096 };

bool recording_parse_status(const char *word, Status *status)
{
    static const char *const words[STATUS_COUNT][4] = {
        [STATUS_OK] = {"ok", "correct"},
        [STATUS_REJECTED] = {"rejected", "constraints"},
        [STATUS_BUILD_FAILED] = {"build_failed", "compile", "compile_failed"},
        [STATUS_CRASHED] = {"crashed", "runtime", "runtime_failed"},
        [STATUS_TIMEOUT] = {"timeout"},
        [STATUS_WRONG] = {"wrong", "correctness"},
    };
    for (*status = 0; *status < STATUS_COUNT; ++*status)
        for (const char *const *known = words[*status]; *known; known++)
            if (strcasecmp(*known, word) == 0)
                return true;
    return false;
}

double recording_parse_unit(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1},
                 {"seconds", 1},
                 {"ms", 1e-3},
                 {"milliseconds", 1e-3},
                 {"miliseconds", 1e-3}, /* as Kernel Tuner spells it */
                 {"us", 1e-6},
                 {"microseconds", 1e-6},
                 {"ns", 1e-9},
                 {"nanoseconds", 1e-9}};
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(units[i].name, unit) == 0)
            return units[i].seconds;
    return 0;
}

bool recording_add_knob(Recording *recording, const char *name, Position position,
                        Diagnostic *diagnostic)
{
    if (knob_find(recording->knobs, name) >= 0)
        return diagnose(diagnostic, position, "two knobs are named '%s'; remove or rename one",
                        name);
    if (recording->knobs.count == POINT_MAX_KNOBS)
        return diagnose(diagnostic, position,
                        "whet takes at most %d knobs; remove those that have one value",
                        POINT_MAX_KNOBS);
    LIST_PUSH(recording->arena, recording->knobs,
              (Knob){.name = arena_format(recording->arena, "%s", name), .position = position});
    return true;
}

/* Some writers quote their integers. */
static KnobValue read_text(const char *text)
{
    char plain[32];
    long long integer = strtoll(text, NULL, 10);
    snprintf(plain, sizeof plain, "%lld", integer);
    return strcmp(plain, text) == 0 ? (KnobValue){KNOB_INTEGER, .integer = integer}
                                    : (KnobValue){KNOB_STRING, .string = text};
}

bool recording_read_knobs(Recording *recording, json_t *object, KnobValue *values,
                          Position position, const char *what, Diagnostic *diagnostic)
{
    for (void *item = recording->rows.count ? NULL : json_object_iter(object); item;
         item = json_object_iter_next(object, item))
        if (!recording_add_knob(recording, json_object_iter_key(item), position, diagnostic))
            return false;
    KnobList knobs = recording->knobs;
    bool same_knobs = json_is_object(object) && json_object_size(object) == (size_t)knobs.count;
    for (int k = 0; same_knobs && k < knobs.count; k++) {
        const json_t *value = json_object_get(object, knobs.items[k].name);
        if (!value)
            same_knobs = false;
        else if (json_is_integer(value))
            values[k] = (KnobValue){KNOB_INTEGER, .integer = json_integer_value(value)};
        else if (json_is_real(value))
            values[k] = input_number(recording->arena, json_real_value(value));
        else if (json_is_boolean(value))
            values[k] = (KnobValue){KNOB_BOOLEAN, .integer = json_is_true(value)};
        else if (json_is_string(value))
            values[k] = read_text(json_string_value(value));
        else
            return diagnose(diagnostic, position,
                            "%s: '%s' has no plain value; give a number, string or boolean", what,
                            knobs.items[k].name);
    }
    return same_knobs || diagnose(diagnostic, position,
                                  "%s is missing, or has other knobs than the first; keep the "
                                  "results of one kernel and target",
                                  what);
}

bool recording_add_row(Recording *recording, const KnobValue *values, RecordedRow row,
                       Diagnostic *diagnostic)
{
    Arena *arena = recording->arena;
    row.choice = ARENA_NEW(arena, uint16_t, recording->knobs.count);
    for (int k = 0; k < recording->knobs.count; k++) {
        Knob *knob = &recording->knobs.items[k];
        int index = knob_find_value(knob, values[k]);
        if (index < 0) {
            if (knob->count == MAX_DISTINCT_VALUES)
                return diagnose(diagnostic, knob->position,
                                "'%s' has over %d values, so it cannot be a knob; remove it",
                                knob->name, MAX_DISTINCT_VALUES);
            KnobValue value = values[k];
            if (value.kind == KNOB_STRING)
                value.string = arena_format(arena, "%s", value.string);
            LIST_PUSH(arena, recording->values[k], value);
            knob->values = recording->values[k].items;
            index = knob->count++;
        }
        row.choice[k] = (uint16_t)index;
    }
    if (row.status != STATUS_OK)
        row.cost = SEARCH_FAILED;
    LIST_PUSH(arena, recording->rows, row);
    return true;
}

static int compare_values(const void *first, const void *second)
{
    const KnobValue *a = first, *b = second;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind == KNOB_STRING)
        return strcmp(a->string, b->string);
    return (a->integer > b->integer) - (a->integer < b->integer);
}

/* The row against values of the first `count` knobs. */
static int compare_prefix(const Recording *recording, const RecordedRow *row,
                          const KnobValue *values, int count)
{
    int order = 0;
    for (int k = 0; k < count && order == 0; k++)
        order = compare_values(&recording->knobs.items[k].values[row->choice[k]], &values[k]);
    return order;
}

static int compare_rows(const void *first, const void *second, void *recording)
{
    const RecordedRow *a = first, *b = second;
    for (int k = 0; k < ((Recording *)recording)->knobs.count; k++)
        if (a->choice[k] != b->choice[k])
            return a->choice[k] - b->choice[k];
    return a->number - b->number;
}

static const RecordedRow *find_prefix(const Recording *recording, const KnobValue *values,
                                      int count)
{
    for (int low = 0, high = recording->rows.count; low < high;) {
        int middle = low + (high - low) / 2;
        int order = compare_prefix(recording, &recording->rows.items[middle], values, count);
        if (order == 0)
            return &recording->rows.items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const RecordedRow *recording_find(const Recording *recording, const KnobValue *values)
{
    return find_prefix(recording, values, recording->knobs.count);
}

static int compare_names(const void *first, const void *second)
{
    const char *a = ((const Knob *)first)->name, *b = ((const Knob *)second)->name;
    return strcasecmp(a, b) ? strcasecmp(a, b) : strcmp(a, b);
}

static void sort_knobs(Recording *recording)
{
    KnobList typed = recording->knobs;
    size_t count = (size_t)typed.count;
    Knob *sorted = arena_copy(recording->arena, typed.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_names);
    recording->knobs = (KnobList){sorted, typed.count, typed.count};
    int columns[POINT_MAX_KNOBS];
    for (int k = 0; k < typed.count; k++)
        columns[k] = knob_find(typed, sorted[k].name);
    for (int r = 0; r < recording->rows.count; r++) {
        uint16_t *choice = recording->rows.items[r].choice, before[POINT_MAX_KNOBS];
        memcpy(before, choice, count * sizeof *choice);
        for (int k = 0; k < typed.count; k++)
            choice[k] = before[columns[k]];
    }
}

/* Sorting makes a replay independent of the order of the file's rows and columns. */
static void sort_recording(Recording *recording)
{
    sort_knobs(recording);
    for (int k = 0; k < recording->knobs.count; k++) {
        Knob *knob = &recording->knobs.items[k];
        size_t count = (size_t)knob->count;
        KnobValue *sorted = arena_copy(recording->arena, knob->values, count * sizeof *sorted);
        qsort(sorted, count, sizeof *sorted, compare_values);
        for (int r = 0; r < recording->rows.count; r++) {
            uint16_t *choice = &recording->rows.items[r].choice[k];
            const KnobValue *place =
                bsearch(&knob->values[*choice], sorted, count, sizeof *sorted, compare_values);
            *choice = (uint16_t)(place - sorted);
        }
        knob->values = sorted;
    }
    qsort_r(recording->rows.items, (size_t)recording->rows.count, sizeof(RecordedRow), compare_rows,
            recording);
}

static bool drop_repeats(Recording *recording, const char *rows_name, Diagnostic *diagnostic)
{
    RecordedRow *rows = recording->rows.items;
    int kept = 1;
    for (int r = 1; r < recording->rows.count; r++) {
        const RecordedRow *last = &rows[kept - 1];
        if (memcmp(last->choice, rows[r].choice,
                   sizeof(uint16_t) * (size_t)recording->knobs.count) != 0)
            rows[kept++] = rows[r];
        else if (last->status != rows[r].status || last->cost != rows[r].cost)
            return diagnose(diagnostic, (Position){recording->path, 0},
                            "%s %d and %d have the same knob values and different outcomes; keep "
                            "those of one kernel, device and size",
                            rows_name, last->number, rows[r].number);
    }
    recording->rows.count = kept;
    return true;
}

typedef struct {
    const Recording *recording;
    int count;
} Prefix;

static ConstraintResult test_prefix(void *context, const KnobValue *values, Diagnostic *diagnostic)
{
    (void)diagnostic;
    const Prefix *prefix = context;
    return find_prefix(prefix->recording, values, prefix->count) ? CONSTRAINT_HOLDS
                                                                 : CONSTRAINT_BROKEN;
}

/* One constraint for each leading run of knobs, so that a sparse recording prunes early. */
static void add_constraints(Recording *recording)
{
    Arena *arena = recording->arena;
    int *knobs = ARENA_NEW(arena, int, recording->knobs.count);
    Position position = {arena_format(arena, "%s: its rows", recording->path), 0};
    for (int k = 0; k < recording->knobs.count; k++) {
        knobs[k] = k;
        Prefix *prefix = arena_copy(arena, &(Prefix){recording, k + 1}, sizeof *prefix);
        LIST_PUSH(arena, recording->constraints,
                  (Constraint){knobs, k + 1, test_prefix, prefix, position});
    }
}

Recording *recording_read(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    return recording_read_by(arena, path, NULL, diagnostic);
}

Recording *recording_read_by(Arena *arena, const char *path, const char *objective,
                             Diagnostic *diagnostic)
{
    Recording *recording = ARENA_NEW(arena, Recording, 1);
    recording->arena = arena;
    recording->path = arena_format(arena, "%s", path);
    const char *extension = strrchr(path, '.');
    bool is_t4 = extension && strcasecmp(extension, ".json") == 0;
    if (!is_t4 && objective && strcmp(objective, "time") != 0) {
        diagnose(diagnostic, (Position){path, 0},
                 "a CSV file records only times; give a T4 file, or leave out --objective");
        return NULL;
    }
    recording->objective = is_t4 ? objective : NULL;
    if (!(is_t4 ? recording_read_t4 : recording_read_csv)(recording, diagnostic))
        return NULL;
    if (recording->rows.count == 0) {
        diagnose(diagnostic, (Position){path, 0},
                 "it holds no results; give a file with one for each configuration");
        return NULL;
    }
    sort_recording(recording);
    add_constraints(recording);
    return drop_repeats(recording, is_t4 ? "results" : "lines", diagnostic) ? recording : NULL;
}

const RecordedRow *recorded_best(RecordedRows rows)
{
    const RecordedRow *best = NULL;
    for (int r = 0; r < rows.count; r++)
        if (rows.items[r].cost < (best ? best->cost : SEARCH_FAILED))
            best = &rows.items[r];
    return best;
}
