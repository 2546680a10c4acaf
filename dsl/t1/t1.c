#include "dsl/t1/t1.h"

#include "core/base/text.h"
#include "dsl/t1/expression.h"
#include "dsl/t1/input.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Position position;
    KnobList *knobs;
    bool holds_reals[POINT_MAX_KNOBS]; /* as text, which conditions must read back */
    Diagnostic *diagnostic;
} Reader;

typedef struct {
    const char *text;
    Position position;
    Expression expression;
    int count; /* of its knobs */
    int knobs[POINT_MAX_KNOBS], variables[POINT_MAX_KNOBS];
    bool holds_reals[POINT_MAX_KNOBS];
} Condition;

static const char *add_values(Reader *reader, Datum list, Knob *knob)
{
    if (list.kind != DATUM_LIST || list.count == 0)
        return "they are not a list of one value or more";
    if (list.count > POINT_MAX_VALUES)
        return arena_format(reader->arena, "there are more than %d", POINT_MAX_VALUES);
    KnobValue *values = ARENA_NEW(reader->arena, KnobValue, list.count);
    knob->values = values;
    for (int i = 0; i < list.count; i++) {
        Datum item = list.items[i];
        KnobValue value = {.kind = item.kind == DATUM_BOOLEAN ? KNOB_BOOLEAN : KNOB_INTEGER};
        if (item.kind == DATUM_LIST)
            return "a value is itself a list";
        if (item.kind == DATUM_REAL) {
            value = input_number(reader->arena, item.real);
            reader->holds_reals[reader->knobs->count] = true;
        } else if (item.kind == DATUM_STRING) {
            value = (KnobValue){.kind = KNOB_STRING, .string = item.string};
        } else {
            value.integer = item.integer;
        }
        values[i] = value;
    }
    knob->count = knob_drop_repeats(values, list.count);
    return NULL;
}

static const char *evaluate_values(Reader *reader, const char *text, Knob *knob)
{
    Expression expression;
    const char *error = expression_parse(reader->arena, text, &expression);
    for (int i = 0; !error && i < expression.variables.count; i++)
        if (!expression.bound[i])
            error = arena_format(reader->arena, "'%s' is unknown", expression.variables.items[i]);
    Datum variables[EXPRESSION_MAX_VARIABLES] = {0}, list;
    if (!error)
        error = expression_evaluate(reader->arena, &expression, variables, &list);
    return error ? error : add_values(reader, list, knob);
}

static bool read_parameter(Reader *reader, const json_t *parameter)
{
    const char *name = json_string_value(json_object_get(parameter, "Name"));
    const char *text = json_string_value(json_object_get(parameter, "Values"));
    if (!name || !text)
        return diagnose(reader->diagnostic, reader->position,
                        "tuning parameter %d lacks \"Name\" or \"Values\"; give both as strings, "
                        "such as \"Values\": \"[1, 2, 4]\"",
                        reader->knobs->count + 1);
    if (knob_find(*reader->knobs, name) >= 0)
        return diagnose(reader->diagnostic, reader->position,
                        "two tuning parameters are named '%s'; remove or rename one", name);
    if (reader->knobs->count == POINT_MAX_KNOBS)
        return diagnose(reader->diagnostic, reader->position,
                        "whet takes at most %d tuning parameters; remove those with one value",
                        POINT_MAX_KNOBS);
    Knob knob = {.name = arena_format(reader->arena, "%s", name), .position = reader->position};
    const char *error = evaluate_values(reader, text, &knob);
    if (error)
        return diagnose(reader->diagnostic, reader->position,
                        "in the values of '%s', \"%.200s\": %s; write a list such as [1, 2, 4]",
                        name, text, error);
    LIST_PUSH(reader->arena, *reader->knobs, knob);
    return true;
}

static Datum to_datum(KnobValue value, bool holds_reals)
{
    if (value.kind != KNOB_STRING)
        return (Datum){value.kind == KNOB_BOOLEAN ? DATUM_BOOLEAN : DATUM_INTEGER,
                       .integer = value.integer};
    char *end = NULL;
    double real = holds_reals ? strtod(value.string, &end) : 0;
    return holds_reals && end != value.string && !*end
               ? (Datum){DATUM_REAL, .real = real}
               : (Datum){DATUM_STRING, .string = value.string};
}

static ConstraintResult test_condition(void *context, const KnobValue *values,
                                       Diagnostic *diagnostic)
{
    const Condition *condition = context;
    const Expression *expression = &condition->expression;
    Datum variables[EXPRESSION_MAX_VARIABLES], result;
    memset(variables, 0, sizeof(Datum) * (size_t)expression->variables.count);
    for (int i = 0; i < condition->count; i++)
        variables[condition->variables[i]] = to_datum(values[i], condition->holds_reals[i]);
    Arena scratch = {0};
    const char *error = expression_evaluate(&scratch, expression, variables, &result);
    if (error) {
        Text where = {.arena = &scratch};
        for (int i = 0; i < condition->count; i++)
            text_append(&where, "%s%s = %s", i ? ", " : " with ",
                        expression->variables.items[condition->variables[i]],
                        knob_value_text(&scratch, values[i]));
        diagnose(diagnostic, condition->position,
                 "in \"%.200s\"%s: %s; correct it, or guard it with 'and' or 'or'", condition->text,
                 text_string(&where), error);
    }
    arena_release(&scratch);
    if (error)
        return CONSTRAINT_ERROR;
    return datum_is_true(result) ? CONSTRAINT_HOLDS : CONSTRAINT_BROKEN;
}

/* A condition's knobs are those in its expression: the "Parameters" of real files omit some. */
static bool read_condition(Reader *reader, const json_t *source, ConstraintList *constraints)
{
    Condition *condition = ARENA_NEW(reader->arena, Condition, 1);
    condition->position.file = arena_format(reader->arena, "%s: condition %d",
                                            reader->position.file, constraints->count + 1);
    const char *text = json_string_value(json_object_get(source, "Expression"));
    if (!text)
        return diagnose(reader->diagnostic, condition->position,
                        "it has no \"Expression\"; give one as a string");
    condition->text = arena_format(reader->arena, "%s", text);
    const Expression *expression = &condition->expression;
    const char *error = expression_parse(reader->arena, text, &condition->expression);
    for (int i = 0; !error && i < expression->variables.count; i++) {
        int k = knob_find(*reader->knobs, expression->variables.items[i]);
        if (k >= 0) {
            condition->knobs[condition->count] = k;
            condition->holds_reals[condition->count] = reader->holds_reals[k];
            condition->variables[condition->count++] = i;
        } else if (!expression->bound[i]) {
            error = arena_format(reader->arena, "'%s' is not a tuning parameter",
                                 expression->variables.items[i]);
        }
    }
    if (error)
        return diagnose(reader->diagnostic, condition->position,
                        "in \"%.200s\": %s; use only the parameters, constants and operators", text,
                        error);
    LIST_PUSH(reader->arena, *constraints,
              (Constraint){condition->knobs, condition->count, test_condition, condition,
                           condition->position});
    return true;
}

bool t1_read(Arena *arena, const char *path, KnobList *knobs, ConstraintList *constraints,
             Diagnostic *diagnostic)
{
    *knobs = (KnobList){0};
    *constraints = (ConstraintList){0};
    Reader reader = {arena, {arena_format(arena, "%s", path), 0}, knobs, .diagnostic = diagnostic};
    json_t *root = input_json(path, diagnostic);
    const json_t *space = json_object_get(root, "ConfigurationSpace");
    const json_t *parameters = json_object_get(space, "TuningParameters");
    const json_t *conditions = json_object_get(space, "Conditions");
    bool ok = json_is_array(parameters) && (!conditions || json_is_array(conditions));
    if (!ok)
        diagnose(diagnostic, reader.position,
                 "this is not a T1 file; give one whose \"ConfigurationSpace\" holds the array "
                 "\"TuningParameters\", and any \"Conditions\" as an array");
    for (size_t i = 0; ok && i < json_array_size(parameters); i++)
        ok = read_parameter(&reader, json_array_get(parameters, i));
    for (size_t i = 0; ok && i < json_array_size(conditions); i++)
        ok = read_condition(&reader, json_array_get(conditions, i), constraints);
    json_decref(root);
    return ok;
}
