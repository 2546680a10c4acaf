#include "autotune/formats/t4.h"

#include "autotune/counters/counters.h"
#include "autotune/formats/recording.h"
#include "dsl/t1/input.h"

#include <string.h>

static const char *string_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string && *string ? string : otherwise;
}

json_t *t4_from_row(const json_t *row)
{
    static const char *const invalidities[STATUS_COUNT] = {
        [STATUS_OK] = "correct",           [STATUS_REJECTED] = "constraints",
        [STATUS_BUILD_FAILED] = "compile", [STATUS_CRASHED] = "runtime",
        [STATUS_TIMEOUT] = "timeout",      [STATUS_WRONG] = "correctness",
    };
    static const char *const facts[] = {"kernel",  "target", "device", "sizes",
                                        "threads", "basis",  "message"};
    Status status = STATUS_OK;
    if (!recording_parse_status(string_at(row, "status", ""), &status))
        status = STATUS_CRASHED;
    const json_t *seconds = json_object_get(row, "seconds");
    bool ok = status == STATUS_OK;
    json_t *value = ok && json_is_number(seconds) ? json_real(1e3 * json_number_value(seconds))
                                                  : json_string(invalidities[status]);
    json_t *result =
        json_pack("{s:O*, s:O, s:{}, s:s, s:i, s:[{s:s, s:o, s:s}], s:[s]}", "timestamp",
                  json_object_get(row, "recorded"), "configuration", json_object_get(row, "knobs"),
                  "times", "invalidity", invalidities[status], "correctness", ok, "measurements",
                  "name", "time", "value", value, "unit", "ms", "objectives", "time");
    const char *name;
    json_t *count;
    json_object_foreach(json_object_get(row, "counters"), name, count)
    {
        if (ok && json_is_number(count))
            json_array_append_new(json_object_get(result, "measurements"),
                                  json_pack("{ss sO ss}", "name", name, "value", count, "unit",
                                            counter_is_energy(name) ? "J" : ""));
    }
    for (int i = 0; i < COUNT_OF(facts); i++)
        if (!json_is_null(json_object_get(row, facts[i])))
            json_object_set(result, facts[i], json_object_get(row, facts[i]));
    return result;
}

typedef struct {
    Recording *recording;
    Diagnostic *diagnostic;
    Position position;
    const char *objective, *time_unit;
} Reader;

/* The format does not say which way is better, so the name must. */
static bool is_maximised(const char *objective)
{
    static const char *const marks[] = {"score",   "fitness", "throughput", "bandwidth",
                                        "speedup", "flop",    "/s"};
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (strcasestr(objective, marks[i]))
            return true;
    return false;
}

static const json_t *find_measurement(const json_t *result, const char *name)
{
    const json_t *measurements = json_object_get(result, "measurements");
    for (size_t i = 0; i < json_array_size(measurements); i++)
        if (strcmp(string_at(json_array_get(measurements, i), "name", ""), name) == 0)
            return json_array_get(measurements, i);
    return NULL;
}

/* A number, or the mean of an array of them; otherwise NaN. */
static double mean_of(const json_t *value)
{
    if (!json_is_array(value))
        return json_is_number(value) ? json_number_value(value) : NAN;
    double sum = 0;
    for (size_t i = 0; i < json_array_size(value); i++)
        sum += mean_of(json_array_get(value, i));
    return json_array_size(value) ? sum / (double)json_array_size(value) : NAN;
}

static bool read_cost(Reader *reader, const json_t *result, RecordedRow *row)
{
    const json_t *measurement = find_measurement(result, reader->objective);
    const json_t *value = json_object_get(measurement, "value");
    bool is_time = !reader->recording->objective;
    if (!measurement && is_time)
        value = json_object_get(json_object_get(result, "times"), "runtimes");
    if (!measurement && !is_time)
        return diagnose(
            reader->diagnostic, reader->position,
            "result %d has no measurement '%s'; name one that all have with --objective",
            row->number, reader->objective);
    row->cost = reader->recording->maximised ? -mean_of(value) : mean_of(value);
    if (is_time) {
        const char *unit = string_at(measurement, "unit", reader->time_unit);
        if (recording_parse_unit(unit) == 0)
            return diagnose(reader->diagnostic, reader->position,
                            "result %d: '%s' is not a unit of time; write s, ms, us or ns",
                            row->number, unit);
        row->cost *= recording_parse_unit(unit);
    }
    return (isfinite(row->cost) && (row->cost > 0 || !is_time)) ||
           diagnose(reader->diagnostic, reader->position,
                    "result %d is marked correct, but its '%s' is not a%s number; correct it, or "
                    "its \"invalidity\"",
                    row->number, reader->objective, is_time ? " positive" : "");
}

static bool read_result(Reader *reader, const json_t *result, int number)
{
    KnobValue values[POINT_MAX_KNOBS];
    RecordedRow row = {.number = number};
    if (!recording_read_knobs(
            reader->recording, json_object_get(result, "configuration"), values, reader->position,
            arena_format(reader->recording->arena, "result %d: its \"configuration\"", number),
            reader->diagnostic))
        return false;
    if (!recording_parse_status(string_at(result, "invalidity", ""), &row.status))
        return diagnose(reader->diagnostic, reader->position,
                        "result %d has no known \"invalidity\"; write correct, compile, runtime, "
                        "timeout, correctness or constraints",
                        number);
    if (row.status == STATUS_OK && mean_of(json_object_get(result, "correctness")) == 0)
        row.status = STATUS_WRONG;
    return (row.status != STATUS_OK || read_cost(reader, result, &row)) &&
           recording_add_row(reader->recording, values, row, reader->diagnostic);
}

bool recording_read_t4(Recording *recording, Diagnostic *diagnostic)
{
    json_t *root = input_json(recording->path, diagnostic);
    const json_t *results = json_object_get(root, "results"), *first = json_array_get(results, 0);
    Reader reader = {recording,
                     diagnostic,
                     {recording->path, 0},
                     "time",
                     string_at(json_object_get(root, "metadata"), "timeunit", "ms")};
    const char *objective =
        json_string_value(json_array_get(json_object_get(first, "objectives"), 0));
    objective = recording->objective ? recording->objective : objective;
    recording->objective = NULL;
    if (objective && strcmp(objective, "time") != 0) {
        reader.objective = recording->objective = arena_format(recording->arena, "%s", objective);
        recording->maximised = is_maximised(objective);
    }
    bool ok = json_is_array(results) ||
              diagnose(diagnostic, reader.position,
                       "this is not a T4 file; give one that holds the array \"results\"");
    for (size_t i = 0; ok && i < json_array_size(results); i++)
        ok = read_result(&reader, json_array_get(results, i), (int)i + 1);
    json_decref(root);
    return ok;
}
