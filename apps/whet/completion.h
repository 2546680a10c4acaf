/* `whet --complete WORD...`, which the scripts in completion/ call for a shell. */
#ifndef WHET_APPS_COMPLETION_H
#define WHET_APPS_COMPLETION_H

#include "apps/whet/command.h"

/* Prints a line for each way to finish the last of `words`, which follow `whet` up to a NULL. It
 * prints none where any file will do. No kernel file is run. */
void completion_print(Arena *arena, char *const *words);

#endif
