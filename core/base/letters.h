/* The letters of names, which are ASCII's in every locale. */
#ifndef WHET_CORE_LETTERS_H
#define WHET_CORE_LETTERS_H

#include "core/base/arena.h"

#include <stdbool.h>

/* A letter, a digit or an underscore. */
bool letter_is_in_name(char letter);

/* Cuts the blanks and line ends from both ends, in place. */
char *letters_trim(char *text);

/* These make a copy. */
char *letters_lower(Arena *arena, const char *text);
char *letters_upper(Arena *arena, const char *text);

#endif
