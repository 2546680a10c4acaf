/* Lists of names, in an arena. */
#ifndef WHET_CORE_NAMES_H
#define WHET_CORE_NAMES_H

#include "core/base/arena.h"

#include <stdbool.h>

typedef LIST(const char *) NameList;

bool name_list_has(NameList names, const char *name);
void name_list_sort(NameList names);

/* "a, b, c" */
const char *name_list_join(Arena *arena, NameList names);

/* The same for a message, in which an empty list is "none". */
const char *name_list_text(Arena *arena, NameList names);

#endif
