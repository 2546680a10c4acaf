/* PAPI's events, for this thread and all that it starts later. The library is loaded when first
 * needed, so building needs none. */
#ifndef WHET_AUTOTUNE_PAPI_H
#define WHET_AUTOTUNE_PAPI_H

#include "autotune/counters/counters.h"

typedef struct {
    int (*library_init)(int version);
    const char *(*strerror)(int error);
    int (*event_name_to_code)(const char *name, int *code);
    int (*get_event_component)(int code);
    int (*create_eventset)(int *set);
    int (*assign_eventset_component)(int set, int component);
    int (*set_opt)(int option, void *value);
    int (*add_event)(int set, int code);
    int (*start)(int set);
    int (*read)(int set, long long *values);
} PapiFunctions;

/* A set holds the events of one of PAPI's components. */
typedef struct {
    int handle, component;
    int count, counters[MOST_COUNTERS];
} EventSet;

/* Zeroed, it counts nothing. */
typedef struct {
    PapiFunctions call;
    int set_count;
    EventSet sets[MOST_COUNTERS];
} Papi;

/* Starts the counters that are wanted, and marks those that it cannot as missing. */
void papi_open(Papi *papi, Counters *counters, const bool *wanted);

/* Sets the totals so far of the counters that are running. */
void papi_read(const Papi *papi, Counts *totals);

#endif
