#include "core/base/quantity.h"
#include "runtime/heap.h"
#include "runtime/runtime.h"

#include <limits.h>

enum { LIMIT_THREADS = 4096 };

/* Each leaves the options as they were if it fails. */
static bool set_budget(RuntimeOptions *options, const char *value)
{
    uint64_t count = 0;
    double seconds = 0;
    if (!quantity_whole(value, 0, INT_MAX, &count) && !quantity_seconds(value, 0, &seconds))
        return false;
    options->policy.tune_count = seconds ? 0 : (int)count;
    options->policy.tune_seconds = seconds;
    return true;
}

static char *replace_text(char *old, const char *value)
{
    free(old);
    return *value ? heap_copy(value, strlen(value) + 1) : NULL;
}

static bool set_database(RuntimeOptions *options, const char *value)
{
    options->policy.database = replace_text((char *)options->policy.database, value);
    return true;
}

static bool set_trace(RuntimeOptions *options, const char *value)
{
    options->trace = replace_text(options->trace, value);
    return true;
}

static bool set_threads(RuntimeOptions *options, const char *value)
{
    uint64_t threads;
    if (!quantity_whole(value, 1, LIMIT_THREADS, &threads))
        return false;
    options->threads = (int)threads;
    return true;
}

static bool set_device_memory(RuntimeOptions *options, const char *value)
{
    return quantity_bytes(value, &options->device_memory);
}

static bool choose(bool *option, const char *value, const char *if_false, const char *if_true)
{
    if (strcmp(value, if_false) != 0 && strcmp(value, if_true) != 0)
        return false;
    *option = !strcmp(value, if_true);
    return true;
}

static bool set_split(RuntimeOptions *options, const char *value)
{
    return choose(&options->split_evenly, value, "speed", "even");
}

static bool set_validate(RuntimeOptions *options, const char *value)
{
    return choose(&options->policy.skip_validation, value, "1", "0");
}

static bool set_poison(RuntimeOptions *options, const char *value)
{
    return choose(&options->poison, value, "0", "1");
}

static bool set_cluster(RuntimeOptions *options, const char *value)
{
    static const char *const modes[] = {
        [CLUSTER_IMPLICIT] = "implicit", [CLUSTER_EXPLICIT] = "explicit", [CLUSTER_NONE] = "none"};
    for (int mode = 0; mode < COUNT_OF(modes); mode++)
        if (!strcmp(value, modes[mode])) {
            options->cluster = (ClusterMode)mode;
            return true;
        }
    return false;
}

static const struct {
    const char *name, *variable, *expected;
    bool (*set)(RuntimeOptions *options, const char *value);
} rows[] = {
    {"budget", "WHET_BUDGET", "a count of variants, such as 50, or a time, such as 5s", set_budget},
    {"database", "WHET_DB", "a file's name", set_database},
    {"validate", "WHET_VALIDATE", "0 or 1", set_validate},
    {"threads", "WHET_THREADS", "a count from 1 to 4096", set_threads},
    {"device_memory", "WHET_DEVICE_MEMORY", "a size, such as 512M or 4G", set_device_memory},
    {"split", "WHET_SPLIT", "speed or even", set_split},
    {"cluster", "WHET_CLUSTER", "implicit, explicit or none", set_cluster},
    {"trace", "WHET_TRACE", "a file's name", set_trace},
    {"poison", "WHET_POISON", "0 or 1", set_poison},
};

whet_status options_start(whet_runtime *runtime)
{
    for (int i = 0; i < COUNT_OF(rows); i++) {
        const char *value = getenv(rows[i].variable);
        if (value && *value && !rows[i].set(&runtime->options, value))
            return runtime_fail(NULL, WHET_INVALID, "%s is '%s'; give %s", rows[i].variable, value,
                                rows[i].expected);
    }
    return WHET_OK;
}

void options_fix(RuntimeOptions *options)
{
    Arena arena = {0};
    const char *database = arena_format(&arena, "%s", kernel_policy_database(&options->policy));
    set_database(options, path_absolute(&arena, database));
    arena_release(&arena);
}

void options_release(RuntimeOptions *options)
{
    free((char *)options->policy.database);
    free(options->trace);
}

static whet_status refuse_option(whet_runtime *runtime, const char *option)
{
    Arena arena = {0};
    NameList names = {0};
    for (int i = 0; i < COUNT_OF(rows); i++)
        LIST_PUSH(&arena, names, rows[i].name);
    runtime_fail(runtime, WHET_INVALID, "there is no option '%s'; the options are %s", option,
                 name_list_join(&arena, names));
    arena_release(&arena);
    return WHET_INVALID;
}

whet_status whet_set(whet_runtime *runtime, const char *option, const char *value)
{
    whet_status status = runtime_enter(runtime, "whet_set");
    if (status)
        return status;
    option = option ? option : "";
    value = value ? value : "";
    int row = 0;
    while (row < COUNT_OF(rows) && strcmp(option, rows[row].name) != 0)
        row++;
    if (row == COUNT_OF(rows))
        return refuse_option(runtime, option);
    pthread_mutex_lock(&runtime->start_lock);
    if (runtime->has_started)
        status = runtime_fail(runtime, WHET_INVALID,
                              "set the option '%s' before the first array, kernel or task", option);
    else if (!rows[row].set(&runtime->options, value))
        status = runtime_fail(runtime, WHET_INVALID, "the option '%s' cannot be '%s'; give %s",
                              option, value, rows[row].expected);
    pthread_mutex_unlock(&runtime->start_lock);
    return status;
}
