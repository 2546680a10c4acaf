/* How the files of this folder talk to SQLite. */
#ifndef WHET_AUTOTUNE_SQL_H
#define WHET_AUTOTUNE_SQL_H

#include "autotune/database/results.h"

#include <sqlite3.h>
#include <stdint.h>

struct Database {
    sqlite3 *connection;
    char *path;
    bool logs_ahead;
    bool is_input; /* it was not named by --db, so the remedies differ */
    Watch watch;
    Diagnostic *diagnostic;
};

/* Explains SQLite's last error. Returns false. */
bool sql_fail(Database *database);

/* What to do about a file that cannot serve: "name another file with --db". */
const char *sql_other_file(const Database *database);

/* Prepares a statement and binds a value for each letter of `types`: t is text, i an int, l an
 * int64_t, and r a double, kept to 7 digits. A NULL text or a NaN is SQL's NULL. Gives NULL on
 * failure, which the functions below accept. */
sqlite3_stmt *sql_prepare(Database *database, const char *sql, const char *types, ...);

/* Prepares a query of the rows of `results` that the filter takes, between two pieces of SQL. */
sqlite3_stmt *sql_prepare_filtered(Database *database, const char *before,
                                   const ResultFilter *filter, const char *after);

/* Runs a query to its end. Each row is a JSON object with a member for each column. */
bool sql_visit(Database *database, sqlite3_stmt *row, ResultVisitor *visit, void *context);

/* With the statements that have been kept for another use. */
void sql_close(sqlite3 *connection);

/* Runs statements that take no values. */
bool sql_execute(Database *database, const char *script);

/* Whether there is another row. */
bool sql_step(sqlite3_stmt *statement);

/* Ends a statement, and tells whether all of it went well. */
bool sql_finish(Database *database, sqlite3_stmt *statement);

/* Runs a statement to its end. `*result`, if wanted, gets the first column of its last row. */
bool sql_run(Database *database, sqlite3_stmt *statement, int64_t *result);

/* "" for NULL. */
const char *sql_text(sqlite3_stmt *statement, int column);

/* The script that takes the schema from `version` to the next; NULL from the present one on. */
const char *schema_migration(int version);

#endif
