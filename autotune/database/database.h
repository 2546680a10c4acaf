/* The SQLite file that holds every result. Any number of processes on one host may share it, but
 * a Database is for one thread at a time. */
#ifndef WHET_AUTOTUNE_DATABASE_H
#define WHET_AUTOTUNE_DATABASE_H

#include "backends/system/watch.h"

typedef struct Database Database;

typedef enum {
    DATABASE_CONSULT, /* a missing file counts as an empty database, and is not made */
    DATABASE_RECORD,
    DATABASE_COPY, /* a private copy, checked for damage; the file must exist, and is only read */
} DatabaseUse;

/* Opens the file and brings its schema up to date. A file that is not whet's, or is a newer whet's,
 * is refused untouched. A NULL path gives an empty database in memory. From here on failures are
 * told in `diagnostic`, and `watch` can end a wait for another process. */
Database *database_open(const char *path, DatabaseUse use, Watch watch, Diagnostic *diagnostic);
void database_close(Database *database); /* accepts NULL */

#endif
