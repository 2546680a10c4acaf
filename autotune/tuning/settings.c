#include "autotune/tuning/settings.h"

#include "autotune/tuning/sizes.h"
#include "autotune/tuning/variants.h"

#include <string.h>

static const char name_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

/* A knob's values are separated by commas too, and one may hold an equals sign. */
static bool split_option(Arena *arena, const char *option, SettingList *list)
{
    int first = list->count;
    for (char *rest = arena_format(arena, "%s", option); rest;) {
        char *item = strsep(&rest, ",");
        item += strspn(item, " ");
        size_t length = strspn(item, name_letters), gap = strspn(item + length, " ");
        if (length && item[length + gap] == '=') {
            item[length] = '\0';
            char *name = item, *kernel = strchr(item, '.') ? strsep(&name, ".") : NULL;
            LIST_PUSH(arena, *list, (Setting){kernel, name, item + length + gap + 1});
        } else if (list->count == first) {
            return false;
        } else if (*item) {
            Setting *last = &list->items[list->count - 1];
            last->values = arena_format(arena, "%s,%s", last->values, item);
        }
    }
    return true;
}

static bool is_for(const Setting *setting, const char *kernel)
{
    return setting->kernel && strcmp(setting->kernel, kernel) == 0;
}

static bool is_replaced(SettingList list, const Setting *setting, const char *kernel)
{
    for (int i = 0; !setting->kernel && i < list.count; i++)
        if (is_for(&list.items[i], kernel) && strcmp(list.items[i].name, setting->name) == 0)
            return true;
    return false;
}

typedef struct {
    Arena *arena;
    const char *option, *kernel;
    NameList names; /* that the kernel has */
    SettingList *seen;
    Diagnostic *diagnostic;
} Narrowing;

/* A setting that names the kernel is kept in any case, for the usual message about it. */
static bool narrow(const Narrowing *narrowing, NameList options, NameList *kept)
{
    Arena *arena = narrowing->arena;
    SettingList list = {0};
    for (int i = 0; i < options.count; i++)
        if (!split_option(arena, options.items[i], &list))
            return diagnose(narrowing->diagnostic, NO_POSITION,
                            "%s: '%s' is not NAME=VALUE or KERNEL.NAME=VALUE", narrowing->option,
                            options.items[i]);
    *kept = (NameList){0};
    for (int i = 0; i < list.count; i++) {
        Setting *setting = &list.items[i];
        setting->used = is_for(setting, narrowing->kernel) ||
                        (!setting->kernel && name_list_has(narrowing->names, setting->name));
        if (setting->used && !is_replaced(list, setting, narrowing->kernel))
            LIST_PUSH(arena, *kept, arena_format(arena, "%s=%s", setting->name, setting->values));
        LIST_PUSH(arena, *narrowing->seen, *setting);
    }
    return true;
}

bool settings_narrow_sizes(Settings *settings, SetupOptions *options, const char **sizes,
                           Diagnostic *diagnostic)
{
    KernelFile *file = kernel_file_open(options->kernel, diagnostic);
    if (!file)
        return false;
    const Kernel *kernel = kernel_file_signature(file);
    Narrowing narrowing = {settings->arena,  "--size",  kernel->name, {0},
                           &settings->sizes, diagnostic};
    const Argument *size;
    for (int i = 0; (size = sizes_argument(kernel, i)); i++)
        LIST_PUSH(settings->arena, narrowing.names, size->name);
    int64_t *values = sizes_default(settings->arena, kernel);
    bool *fixed = ARENA_NEW(settings->arena, bool, kernel_size_count(kernel) + 1);
    bool narrowed = narrow(&narrowing, options->sizes, &options->sizes) &&
                    sizes_parse(kernel, options->sizes, values, fixed, diagnostic);
    *sizes = sizes_json(settings->arena, kernel, values);
    kernel_file_close(file);
    return narrowed;
}

static bool narrow_knobs(Settings *settings, Setup *setup, NameList knobs)
{
    Narrowing narrowing = {settings->arena,  "--knob",         setup->kernel->name, {0},
                           &settings->knobs, setup->diagnostic};
    Variants variants;
    bool narrowed = variants_open(&variants, setup, setup->sizes);
    for (int i = 0; narrowed && i < variants.knobs.count; i++)
        LIST_PUSH(settings->arena, narrowing.names, variants.knobs.items[i].name);
    narrowed = narrowed && narrow(&narrowing, knobs, &setup->options.knobs);
    variants_close(&variants);
    return narrowed;
}

bool settings_open_setup(Settings *settings, Setup *setup, const SetupOptions *options,
                         Diagnostic *diagnostic)
{
    *setup = (Setup){0};
    SetupOptions own = *options;
    own.knobs = (NameList){0};
    const char *sizes;
    return settings_narrow_sizes(settings, &own, &sizes, diagnostic) &&
           setup_open(setup, &own, diagnostic) &&
           (!options->knobs.count || narrow_knobs(settings, setup, options->knobs));
}

static bool is_same(const Setting *first, const Setting *second)
{
    return strcmp(first->name, second->name) == 0 &&
           (first->kernel ? is_for(second, first->kernel) : !second->kernel);
}

static bool check_list(SettingList list, const char *noun, Diagnostic *diagnostic)
{
    for (int i = 0; i < list.count; i++) {
        const Setting *setting = &list.items[i];
        bool used = false;
        for (int k = 0; k < list.count; k++)
            used |= list.items[k].used && is_same(setting, &list.items[k]);
        if (!used && setting->kernel)
            return diagnose(diagnostic, NO_POSITION,
                            "--%s: '%s' is none of these kernels; write KERNEL.NAME with the name "
                            "that one of them declares",
                            noun, setting->kernel);
        if (!used)
            return diagnose(diagnostic, NO_POSITION,
                            "--%s: none of these kernels has a %s '%s'; leave it out", noun, noun,
                            setting->name);
    }
    return true;
}

bool settings_check_used(const Settings *settings, Diagnostic *diagnostic)
{
    return check_list(settings->sizes, "size", diagnostic) &&
           check_list(settings->knobs, "knob", diagnostic);
}
