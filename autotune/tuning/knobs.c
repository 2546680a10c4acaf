#include "autotune/tuning/knobs.h"

json_t *knobs_value_json(KnobValue value)
{
    if (value.kind == KNOB_STRING)
        return json_from_text(value.string);
    return value.kind == KNOB_BOOLEAN ? json_boolean(value.integer) : json_integer(value.integer);
}

json_t *knobs_json(KnobList knobs, const Point *point)
{
    json_t *object = json_object();
    for (int k = 0; k < knobs.count; k++)
        json_object_set_new(object, knobs.items[k].name,
                            knobs_value_json(knobs.items[k].values[point->choice[k]]));
    return object;
}

int knobs_find_json(const Knob *knob, const json_t *json)
{
    KnobValue value = {.kind = KNOB_INTEGER, .integer = json_integer_value(json)};
    if (json_is_string(json))
        value = (KnobValue){.kind = KNOB_STRING, .string = json_string_value(json)};
    else if (json_is_boolean(json))
        value = (KnobValue){.kind = KNOB_BOOLEAN, .integer = json_is_true(json)};
    return json ? knob_find_value(knob, value) : -1;
}

bool knobs_point(KnobList knobs, const json_t *object, Point *point)
{
    *point = (Point){0};
    for (int k = 0; k < knobs.count; k++) {
        int choice = knobs_find_json(&knobs.items[k], json_object_get(object, knobs.items[k].name));
        if (choice < 0)
            return false;
        point->choice[k] = (uint16_t)choice;
    }
    return json_object_size(object) == (size_t)knobs.count;
}
