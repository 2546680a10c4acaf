/* The events that Linux itself counts, under PAPI's names for them. They are all that most virtual
 * machines have, and there PAPI refuses to follow a program's threads. */
#ifndef WHET_AUTOTUNE_SOFTWARE_H
#define WHET_AUTOTUNE_SOFTWARE_H

#include "autotune/counters/counters.h"

bool software_event_exists(const char *name);

/* Counts this thread and all that it starts later. Gives a descriptor, or -1 on failure. */
int software_event_open(const char *name, Diagnostic *diagnostic);

double software_event_read(int descriptor); /* the total so far; NaN on failure */

#endif
