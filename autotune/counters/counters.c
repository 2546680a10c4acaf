#include "autotune/counters/counters.h"

#include "autotune/database/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_time(const char *name)
{
    return strcasecmp(name, "time") == 0 || strcasecmp(name, "seconds") == 0;
}

static bool add(Counters *counters, const char *option, const char *name, Diagnostic *diagnostic)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:.=-/";
    if (strcasecmp(name, ENERGY_COUNTER) == 0)
        name = ENERGY_COUNTER;
    if (name[strspn(name, letters)] || strlen(name) >= sizeof counters->items->name)
        return diagnose(diagnostic, NO_POSITION,
                        "%s: '%.100s' is not one counter's name; give " ENERGY_COUNTER
                        ", or a PAPI event such as PAPI_TOT_INS",
                        option, name);
    for (int i = 0; i < counters->count; i++)
        if (strcmp(counters->items[i].name, name) == 0)
            return true;
    if (counters->count == MOST_COUNTERS)
        return diagnose(diagnostic, NO_POSITION,
                        "%s: a run takes %d counters at most; ask for the rest in another, which "
                        "adds them to the same results",
                        option, MOST_COUNTERS);
    Counter *counter = &counters->items[counters->count++];
    snprintf(counter->name, sizeof counter->name, "%s", name);
    return true;
}

bool counters_parse(Counters *counters, const char *const *lists, int count, const char *objective,
                    Diagnostic *diagnostic)
{
    *counters = (Counters){.has_objective = objective && !is_time(objective)};
    bool parsed = !counters->has_objective || add(counters, "--objective", objective, diagnostic);
    Arena arena = {0};
    for (int i = 0; i < count; i++) {
        char *rest;
        for (char *name = strtok_r(arena_format(&arena, "%s", lists[i]), ", ", &rest);
             name && parsed; name = strtok_r(NULL, ", ", &rest))
            parsed = is_time(name) || add(counters, "--counters", name, diagnostic);
    }
    arena_release(&arena);
    return parsed;
}

const char *counters_objective(const Counters *counters)
{
    return counters->has_objective ? counters->items[0].name : NULL;
}

bool counter_is_energy(const char *name)
{
    return strcmp(name, ENERGY_COUNTER) == 0;
}

double counter_offset(const char *name)
{
    return counter_is_energy(name) ? 0 : 1;
}

const char *counts_merge(Arena *arena, const char *recorded, const Counters *counters,
                         const Counts *counts)
{
    json_t *object = json_loads(recorded ? recorded : "{}", 0, NULL);
    for (int i = 0; i < counters->count; i++) {
        const char *name = counters->items[i].name;
        double value = strtod(arena_format(arena, "%.7g", counts->values[i]), NULL);
        if (isfinite(value))
            json_object_set_new(object, name, json_real(value));
        else if (!json_object_get(object, name))
            json_object_set_new(object, name, json_null());
    }
    return object ? json_to_text(arena, object) : NULL;
}

double counts_find(const char *recorded, const char *name)
{
    json_t *object = recorded ? json_loads(recorded, 0, NULL) : NULL;
    const json_t *member = json_object_get(object, name);
    double value = json_is_number(member) ? json_number_value(member) : NAN;
    json_decref(object);
    return value;
}

bool counts_suffice(const char *recorded, const Counters *counters)
{
    for (int i = 0; i < counters->count; i++) {
        const Counter *counter = &counters->items[i];
        bool is_needed = !*counter->missing || (i == 0 && counters->has_objective);
        if (is_needed && isnan(counts_find(recorded, counter->name)))
            return false;
    }
    return true;
}
