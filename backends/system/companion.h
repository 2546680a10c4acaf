/* The files that belong with whet's code, wherever a build or an installation has been moved. */
#ifndef WHET_BACKENDS_COMPANION_H
#define WHET_BACKENDS_COMPANION_H

#include <limits.h>
#include <stdbool.h>

/* The program or the shared library that holds this code, with links resolved. */
bool companion_self(char path[PATH_MAX]);

/* A private file such as whet-worker: beside that one in a build, and in lib/whet once installed.
 * If there is none, errno says why and `path` is where a build would have it. */
bool companion_find(const char *name, char path[PATH_MAX]);

#endif
