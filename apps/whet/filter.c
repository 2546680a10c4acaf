#include "apps/whet/filter.h"

#include "autotune/measure/targets.h"
#include "core/base/letters.h"
#include "core/base/text.h"

#include <string.h>
#include <unistd.h>

/* "a=1,2,b=3" allows {"a": ["1", "2"], "b": ["3"]}. */
static bool parse_allowed(Call *call, const char *option, NameList texts, const char **json)
{
    json_t *allowed = json_object();
    for (int i = 0; i < texts.count; i++) {
        json_t *values = NULL;
        char *rest;
        for (char *item = strtok_r(arena_format(&call->arena, "%s", texts.items[i]), ",", &rest);
             item; item = strtok_r(NULL, ",", &rest)) {
            char *value = strchr(item, '=');
            if (value) {
                *value++ = '\0';
                item = letters_trim(item);
                if (!json_object_get(allowed, item))
                    json_object_set_new(allowed, item, json_array());
                values = json_object_get(allowed, item);
            }
            if (json_array_append_new(values, json_from_text(letters_trim(value ? value : item))) !=
                0)
                diagnose(&call->diagnostic, NO_POSITION,
                         "%s: '%s' does not start with a name; write %s NAME=VALUE", option,
                         texts.items[i], option);
        }
    }
    *json = json_to_text(&call->arena, allowed);
    return !call->diagnostic.failed;
}

static bool check_status(Call *call, const char *name)
{
    Text names = {.arena = &call->arena};
    for (Status status = 0; name && status < STATUS_COUNT; status++) {
        if (strcmp(name, status_name(status)) == 0)
            return true;
        text_append(&names, "%s%s", status ? ", " : "", status_name(status));
    }
    return !name || diagnose(&call->diagnostic, NO_POSITION,
                             "--status cannot be '%s'; give one of %s", name, text_string(&names));
}

/* A kernel is named as it was recorded, or by its file. */
static const char *name_kernel(Call *call, const char *name)
{
    if (!strchr(name, '/') && !name_ends_with(name, ".lua"))
        return name;
    KernelFile *file = kernel_file_open(name, &call->diagnostic);
    if (file)
        name = arena_format(&call->arena, "%s", kernel_file_signature(file)->name);
    kernel_file_close(file);
    return name;
}

/* As it is recorded: a first device without its index, and a board by its name. */
static const char *name_target(Call *call, const char *name)
{
    Device board;
    if (strncmp(name, "fpga:", 5) == 0 && target_find(name, 0, &board, &(Diagnostic){0}))
        return device_target_name(&call->arena, &board);
    int length = (int)strlen(name) - (name_ends_with(name, ":0") ? 2 : 0);
    return arena_format(&call->arena, "%.*s", length, name);
}

/* A JSON array of the recorded names of those typed, or NULL if none was. */
static const char *list_names(Call *call, NameList typed, const char *separators,
                              const char *(*recorded)(Call *call, const char *name))
{
    if (typed.count == 0)
        return NULL;
    json_t *names = json_array();
    for (int i = 0; i < typed.count; i++) {
        char *rest, *text = arena_format(&call->arena, "%s", typed.items[i]);
        for (char *item = strtok_r(text, separators, &rest); item;
             item = strtok_r(NULL, separators, &rest))
            json_array_append_new(
                names, json_from_text(recorded(call, *separators ? letters_trim(item) : item)));
    }
    return json_to_text(&call->arena, names);
}

bool filter_open(Call *call, ResultFilter *filter)
{
    const Arguments *arguments = &call->arguments;
    *filter = (ResultFilter){
        .kernels = list_names(call, arguments->operands, "", name_kernel),
        .targets = list_names(call, arguments->targets, ",", name_target),
        .device = arguments->device,
        .basis = arguments->given & OPTION_BASIS ? basis_name(arguments->basis) : NULL,
        .threads = arguments->threads,
        .status = arguments->status,
        .winners = arguments->winners,
    };
    if (!check_status(call, arguments->status) ||
        !parse_allowed(call, "--size", arguments->sizes, &filter->sizes) ||
        !parse_allowed(call, "--knob", arguments->knobs, &filter->knobs))
        return false;
    if (arguments->given & OPTION_DB && access(arguments->database, F_OK) != 0)
        return diagnose(&call->diagnostic, (Position){arguments->database, 0},
                        "there is no such database; check --db, or run `whet tune` first");
    return call_open_database(call, DATABASE_CONSULT);
}
