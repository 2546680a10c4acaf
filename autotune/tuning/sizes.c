#include "autotune/tuning/sizes.h"

#include "autotune/tuning/words.h"
#include "core/base/letters.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const Argument *sizes_argument(const Kernel *kernel, int index)
{
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].kind == ARGUMENT_SIZE && index-- == 0)
            return &kernel->arguments.items[i];
    return NULL;
}

int64_t *sizes_default(Arena *arena, const Kernel *kernel)
{
    int64_t *sizes = ARENA_NEW(arena, int64_t, kernel_size_count(kernel) + 1);
    const Argument *size;
    for (int i = 0; (size = sizes_argument(kernel, i)); i++)
        sizes[i] = size->default_value->integer;
    return sizes;
}

static bool is_in_range(const Argument *size, int64_t value)
{
    return value >= size->symbol->minimum && value <= size->symbol->maximum;
}

typedef struct {
    Arena arena;
    const Kernel *kernel;
    int64_t *sizes;
    bool *fixed;
    Diagnostic *diagnostic;
} Parser;

static bool refuse_name(Parser *parser, const char *name)
{
    Text known = {.arena = &parser->arena};
    const Argument *size;
    for (int i = 0; (size = sizes_argument(parser->kernel, i)); i++)
        text_append(&known, "%s%s", i ? ", " : "its sizes are ", size->name);
    return diagnose(parser->diagnostic, NO_POSITION, "--size: %s has no size '%s'; %s",
                    parser->kernel->name, name,
                    known.length ? text_string(&known) : "it has no sizes at all");
}

static bool parse_one(Parser *parser, const char *name, const char *text)
{
    int index = 0;
    const Argument *size;
    while ((size = sizes_argument(parser->kernel, index)) && strcmp(size->name, name) != 0)
        index++;
    if (!size)
        return refuse_name(parser, name);

    char *end;
    int64_t value = strtoll(text, &end, 10);
    if (end == text || *end || !is_in_range(size, value))
        return diagnose(parser->diagnostic, NO_POSITION,
                        "--size: %s cannot be '%s'; give a whole number from %" PRId64
                        " to %" PRId64,
                        name, text, size->symbol->minimum, size->symbol->maximum);
    if (parser->fixed[index] && parser->sizes[index] != value)
        return diagnose(parser->diagnostic, NO_POSITION,
                        "--size: %s is given two values; run the command once for each", name);
    parser->sizes[index] = value;
    parser->fixed[index] = true;
    return true;
}

static bool parse_option(Parser *parser, const char *option)
{
    char *rest;
    for (char *item = strtok_r(arena_format(&parser->arena, "%s", option), ",", &rest); item;
         item = strtok_r(NULL, ",", &rest)) {
        char *value = strchr(item, '=');
        if (!value)
            return diagnose(parser->diagnostic, NO_POSITION,
                            "--size: '%s' is not NAME=VALUE; write, say, --size n=124,m=960", item);
        *value++ = '\0';
        if (!parse_one(parser, letters_trim(item), letters_trim(value)))
            return false;
    }
    return true;
}

bool sizes_parse(const Kernel *kernel, NameList options, int64_t *sizes, bool *fixed,
                 Diagnostic *diagnostic)
{
    Parser parser = {.kernel = kernel, .sizes = sizes, .fixed = fixed, .diagnostic = diagnostic};
    bool parsed = true;
    for (int i = 0; parsed && i < options.count; i++)
        parsed = parse_option(&parser, options.items[i]);
    arena_release(&parser.arena);
    return parsed;
}

const char *sizes_json(Arena *arena, const Kernel *kernel, const int64_t *sizes)
{
    json_t *object = json_object();
    const Argument *size;
    for (int i = 0; (size = sizes_argument(kernel, i)); i++)
        json_object_set_new(object, size->name, json_integer(sizes[i]));
    return json_to_text(arena, object);
}

const char *sizes_words(Arena *arena, const Kernel *kernel, const int64_t *sizes)
{
    return words_settings_of_text(arena, sizes_json(arena, kernel, sizes));
}

int64_t *sizes_from_json(Arena *arena, const Kernel *kernel, const char *json)
{
    int64_t *sizes = sizes_default(arena, kernel);
    json_t *object = json_loads(json, 0, NULL);
    bool fits = json_object_size(object) == (size_t)kernel_size_count(kernel);
    const Argument *size;
    for (int i = 0; fits && (size = sizes_argument(kernel, i)); i++) {
        json_t *value = json_object_get(object, size->name);
        sizes[i] = json_integer_value(value);
        fits = json_is_integer(value) && is_in_range(size, sizes[i]);
    }
    json_decref(object);
    return fits ? sizes : NULL;
}

double sizes_distance(const Kernel *kernel, const int64_t *first, const int64_t *second)
{
    double sum = 0;
    for (int i = 0; i < kernel_size_count(kernel); i++)
        sum += fabs(log2((1.0 + (double)first[i]) / (1.0 + (double)second[i])));
    return sum;
}

void sizes_add(Arena *arena, const Kernel *kernel, SizesList *list, const int64_t *sizes)
{
    for (int i = 0; i < list->count; i++)
        if (memcmp(list->items[i], sizes, sizeof *sizes * (size_t)kernel_size_count(kernel)) == 0)
            return;
    LIST_PUSH(arena, *list, sizes);
}
