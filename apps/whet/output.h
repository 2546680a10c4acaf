/* The one file that a command writes its answer to. */
#ifndef WHET_APPS_OUTPUT_H
#define WHET_APPS_OUTPUT_H

#include "apps/whet/command.h"

#include <stdio.h>

/* That of --out, or else standard output. NULL on failure. A database is never written over. */
FILE *output_open(Call *call);

/* Takes whether the command wrote all that it meant to, and returns whether all of it arrived. */
bool output_close(Call *call, FILE *file, bool written);

bool output_is_same_file(const char *first, const char *second);

#endif
