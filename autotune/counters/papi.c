#include "autotune/counters/papi.h"

#include "core/base/library.h"

#include <math.h>
#include <stdio.h>

/* From papi.h, where they have been the same since version 5. */
enum {
    NO_SET = -1,
    ERROR_NO_EVENT = -7,
    ERROR_CONFLICT = -8,
    ERROR_PERMISSION = -15,
    OPTION_INHERIT = 28,
    INHERIT_ALL = 1,
    PROCESSOR_COMPONENT = 0,
};

#define FUNCTION(name) LIBRARY_FUNCTION("PAPI_", PapiFunctions, name)

static const LibraryFunction functions[] = {
    FUNCTION(library_init),
    FUNCTION(strerror),
    FUNCTION(event_name_to_code),
    FUNCTION(get_event_component),
    FUNCTION(create_eventset),
    FUNCTION(assign_eventset_component),
    FUNCTION(set_opt),
    FUNCTION(add_event),
    FUNCTION(start),
    FUNCTION(read),
};

static const Library library = {
    .title = "PAPI",
    .remedy = "install libpapi-dev, or add PAPI's folder to LD_LIBRARY_PATH",
    .files = (const char *const[]){"libpapi.so", NULL},
    .functions = functions,
    .function_count = COUNT_OF(functions),
};

/* PAPI starts only for a caller that names its very release, and has no call that tells it. */
static bool start_library(PapiFunctions *call, Diagnostic *diagnostic)
{
    if (!library_load(&library, call, diagnostic))
        return false;
    for (int release = 50; release < 100; release++) {
        int version = release / 10 << 24 | release % 10 << 16;
        if (call->library_init(version) == version)
            return true;
    }
    return diagnose(diagnostic, NO_POSITION, "PAPI does not start; see what `papi_avail` says");
}

static int find_set(Papi *papi, int component, EventSet **set)
{
    for (*set = papi->sets; *set < papi->sets + papi->set_count; ++*set)
        if ((*set)->component == component)
            return 0;
    **set = (EventSet){NO_SET, component};
    int error = papi->call.create_eventset(&(*set)->handle);
    if (!error)
        error = papi->call.assign_eventset_component((*set)->handle, component);
    int inheritance[64] = {(*set)->handle, INHERIT_ALL}; /* the start of a larger union */
    if (!error && component == PROCESSOR_COMPONENT)
        error = papi->call.set_opt(OPTION_INHERIT, inheritance);
    papi->set_count += !error;
    return error;
}

static void explain(const Papi *papi, Counter *counter, int error)
{
    const char *remedy =
        error == ERROR_CONFLICT     ? "ask for it in another run, which adds to the same results"
        : error == ERROR_PERMISSION ? "lower the sysctl kernel.perf_event_paranoid"
                                    : "`papi_avail -a` and `papi_native_avail` list what there is, "
                                      "and a virtual machine often has only software events, such "
                                      "as perf::TASK-CLOCK";
    const char *cause = papi->call.strerror(error);
    snprintf(counter->missing, sizeof counter->missing, "PAPI cannot count it here (%s); %s",
             cause ? cause : "unknown cause", remedy);
}

static void add_event(Papi *papi, Counter *counter, int index)
{
    int code = 0;
    EventSet *set = NULL;
    int error = papi->call.event_name_to_code(counter->name, &code) ? ERROR_NO_EVENT : 0;
    if (!error)
        error = find_set(papi, papi->call.get_event_component(code), &set);
    if (!error)
        error = papi->call.add_event(set->handle, code);
    if (error)
        explain(papi, counter, error);
    else
        set->counters[set->count++] = index;
}

void papi_open(Papi *papi, Counters *counters, const bool *wanted)
{
    Diagnostic absence = {0};
    bool started = false;
    for (int i = 0; i < counters->count; i++) {
        Counter *counter = &counters->items[i];
        if (!wanted[i])
            continue;
        started = started || (!absence.failed && start_library(&papi->call, &absence));
        if (started)
            add_event(papi, counter, i);
        else
            snprintf(counter->missing, sizeof counter->missing, "%.390s", absence.text);
    }
    for (EventSet *set = papi->sets; set < papi->sets + papi->set_count; set++) {
        int error = set->count ? papi->call.start(set->handle) : 0;
        while (error && set->count)
            explain(papi, &counters->items[set->counters[--set->count]], error);
    }
}

void papi_read(const Papi *papi, Counts *totals)
{
    for (const EventSet *set = papi->sets; set < papi->sets + papi->set_count; set++) {
        long long values[MOST_COUNTERS];
        bool read = set->count && papi->call.read(set->handle, values) == 0;
        for (int i = 0; i < set->count; i++)
            totals->values[set->counters[i]] = read ? (double)values[i] : NAN;
    }
}
