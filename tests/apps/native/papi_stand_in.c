/* A stand-in for libpapi.so on a processor with one counter, which few test machines have. It is
 * built against papi.h, and counts what costly.c adds to the memory's zone. */
#include <papi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int events, inherits, running;

int PAPI_library_init(int version)
{
    return version == PAPI_VER_CURRENT ? version : PAPI_EINVAL;
}

char *PAPI_strerror(int error)
{
    return error == PAPI_ECNFLCT ? "conflict" : error == PAPI_ENOEVNT ? "no event" : "other";
}

int PAPI_event_name_to_code(const char *in, int *out)
{
    *out = PAPI_TOT_INS;
    return strncmp(in, "PAPI_TOT_", 9) == 0 ? PAPI_OK : PAPI_ENOEVNT;
}

int PAPI_get_event_component(int EventCode)
{
    return EventCode == PAPI_TOT_INS ? 0 : PAPI_ENOEVNT;
}

int PAPI_create_eventset(int *EventSet)
{
    int error = *EventSet == PAPI_NULL ? PAPI_OK : PAPI_EINVAL;
    *EventSet = 5;
    return error;
}

int PAPI_assign_eventset_component(int EventSet, int cidx)
{
    return EventSet == 5 && cidx == 0 ? PAPI_OK : PAPI_EINVAL;
}

int PAPI_set_opt(int option, PAPI_option_t *ptr)
{
    inherits = option == PAPI_INHERIT && ptr->inherit.eventset == 5 &&
               ptr->inherit.inherit == PAPI_INHERIT_ALL;
    return PAPI_OK;
}

int PAPI_add_event(int EventSet, int Event)
{
    if (EventSet != 5 || Event != PAPI_TOT_INS || !inherits)
        return PAPI_EINVAL;
    return events++ ? PAPI_ECNFLCT : PAPI_OK;
}

int PAPI_start(int EventSet)
{
    running = EventSet == 5;
    return PAPI_OK;
}

int PAPI_read(int EventSet, long long *values)
{
    char text[32] = "";
    FILE *file = fopen("powercap/intel-rapl:0:1/energy_uj", "r");
    if (!file)
        return PAPI_ESYS;
    *values = fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
    fclose(file);
    return running && EventSet == 5 ? PAPI_OK : PAPI_ENOTRUN;
}
