#include "autotune/space/restrict.h"

#include "core/base/letters.h"
#include "core/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(KnobValue) ValueList;

static bool diagnose_name(Arena *arena, KnobList knobs, const char *name, Diagnostic *diagnostic)
{
    if (knobs.count == 0)
        return diagnose(diagnostic, NO_POSITION,
                        "--knob: there is no knob '%s', nor any other; leave the option out", name);
    Text names = {.arena = arena};
    for (int k = 0; k < knobs.count; k++)
        text_append(&names, "%s%s", k ? ", " : "", knobs.items[k].name);
    return diagnose(diagnostic, NO_POSITION, "--knob: there is no knob '%s'; the knobs are %s",
                    name, text_string(&names));
}

static bool parse_value(Arena *arena, const Knob *knob, const char *text, KnobValue *value,
                        Diagnostic *diagnostic)
{
    Text listed = {.arena = arena};
    bool takes_integers = false;
    for (int i = 0; i < knob->count; i++) {
        const char *spelling = knob_value_text(arena, knob->values[i]);
        if (strcmp(spelling, text) == 0) {
            *value = knob->values[i];
            return true;
        }
        takes_integers |= knob->values[i].kind == KNOB_INTEGER;
        text_append(&listed, "%s%s", i ? ", " : "", spelling);
    }
    char *end = NULL;
    errno = 0;
    *value = (KnobValue){.kind = KNOB_INTEGER, .integer = strtoll(text, &end, 10)};
    if (takes_integers && end != text && !*end && !errno)
        return true;
    return diagnose(diagnostic, NO_POSITION, "--knob: '%s' is no value of knob '%s'; give %s%s",
                    text, knob->name, takes_integers ? "an integer, such as " : "one of ",
                    text_string(&listed));
}

/* Whether `item` is one of the knob's values, as a compiler flag with an equals sign may be. */
static bool is_string_value(const Knob *knob, const char *item)
{
    return knob_find_value(knob, (KnobValue){.kind = KNOB_STRING, .string = item}) >= 0;
}

static bool parse_option(Arena *arena, KnobList knobs, const char *option, ValueList *chosen,
                         Diagnostic *diagnostic)
{
    int k = -1;
    char *rest = arena_format(arena, "%s", option);
    while (rest) {
        char *item = letters_trim(strsep(&rest, ","));
        if (strchr(item, '=') && !(k >= 0 && is_string_value(&knobs.items[k], item))) {
            const char *name = letters_trim(strsep(&item, "="));
            k = knob_find(knobs, name);
            if (k < 0)
                return diagnose_name(arena, knobs, name, diagnostic);
        }
        if (k < 0)
            return diagnose(diagnostic, NO_POSITION,
                            "--knob: '%s' gives no knob a value; write NAME=VALUE,VALUE", option);
        KnobValue value;
        if (!parse_value(arena, &knobs.items[k], letters_trim(item), &value, diagnostic))
            return false;
        LIST_PUSH(arena, chosen[k], value);
    }
    return true;
}

bool restrict_knobs(Arena *arena, KnobList knobs, const char *const *options, int option_count,
                    KnobList *restricted, Diagnostic *diagnostic)
{
    ValueList *chosen = ARENA_NEW(arena, ValueList, knobs.count);
    for (int i = 0; i < option_count; i++)
        if (!parse_option(arena, knobs, options[i], chosen, diagnostic))
            return false;
    *restricted = (KnobList){0};
    for (int k = 0; k < knobs.count; k++) {
        Knob knob = knobs.items[k];
        if (chosen[k].count) {
            knob.values = chosen[k].items;
            knob.count = knob_drop_repeats(chosen[k].items, chosen[k].count);
        }
        LIST_PUSH(arena, *restricted, knob);
    }
    return true;
}
