#include "autotune/tuning/words.h"

#include "autotune/counters/counters.h"
#include "core/base/quote.h"
#include "core/base/text.h"

static const char *with_unit(Arena *arena, double figure, const char *unit)
{
    static const char *const prefixes[] = {"", "m", "u", "n"};
    int prefix = 0;
    for (; figure < 0.9995 && prefix < COUNT_OF(prefixes) - 1; prefix++)
        figure *= 1000;
    return arena_format(arena, "%s %s%s", words_figure(arena, figure), prefixes[prefix], unit);
}

const char *words_time(Arena *arena, double seconds)
{
    return with_unit(arena, seconds, "s");
}

const char *words_count(Arena *arena, const char *counter, json_t *count)
{
    double figure = json_number_value(count);
    if (!json_is_number(count))
        return "missing";
    if (counter_is_energy(counter))
        return with_unit(arena, figure, "J");
    return figure == 0 ? "0" : words_figure(arena, figure);
}

const char *words_figure(Arena *arena, double figure)
{
    return arena_format(arena, figure >= 99.95 ? "%.0f" : "%#.3g", figure);
}

const char *words_value(Arena *arena, json_t *value)
{
    if (json_is_string(value))
        return json_string_value(value);
    return value && !json_is_null(value) ? json_to_text(arena, json_incref(value)) : "";
}

const char *words_settings(Arena *arena, json_t *object)
{
    Text text = {.arena = arena};
    for (void *item = json_object_iter(object); item; item = json_object_iter_next(object, item))
        text_append(&text, "%s%s=%s", text.length ? "," : "", json_object_iter_key(item),
                    words_value(arena, json_object_iter_value(item)));
    return quote_for_terminal(arena_format(arena, "%s", text_string(&text)));
}

const char *words_settings_of_text(Arena *arena, const char *json)
{
    json_t *object = json_loads(json, 0, NULL);
    const char *text = words_settings(arena, object);
    json_decref(object);
    return text;
}

const char *words_plural(int count)
{
    return count == 1 ? "" : "s";
}

const char *words_reference(ReferenceKind kind)
{
    static const char *const words[] = {
        [REFERENCE_ALGORITHM] = "the algorithm",
        [REFERENCE_FILES] = "the expected files",
        [REFERENCE_FIRST_VARIANT] =
            "the variant with each knob's first value, which nothing has checked"};
    return words[kind];
}
