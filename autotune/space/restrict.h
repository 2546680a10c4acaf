/* The option `--knob name=value,value`, which replaces a knob's values. */
#ifndef WHET_AUTOTUNE_RESTRICT_H
#define WHET_AUTOTUNE_RESTRICT_H

#include "core/knob.h"

/* Sets `*restricted` to a copy of `knobs`, in the same order, with each option's values in place
 * of its knob's own. An option is "lines=8,16", or "lines=8,16,rows=2" for several knobs; naming a
 * knob again adds to its values. An integer need not be listed, if the knob has integer values;
 * other values must be. Indices into the old values do not carry over: use knob_find_value. */
bool restrict_knobs(Arena *arena, KnobList knobs, const char *const *options, int option_count,
                    KnobList *restricted, Diagnostic *diagnostic);

#endif
