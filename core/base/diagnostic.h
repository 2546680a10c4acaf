/* How every part of whet reports a user's mistake: place, cause and remedy, in one message. */
#ifndef WHET_CORE_DIAGNOSTIC_H
#define WHET_CORE_DIAGNOSTIC_H

#include <stdbool.h>

typedef struct {
    const char *file; /* NULL: no place is known */
    int line;         /* 0: the whole file */
} Position;

#define NO_POSITION ((Position){0, 0})

/* A zeroed Diagnostic holds no error. It owns its text, so it can be copied by assignment. */
typedef struct {
    bool failed;
    char text[2048]; /* "file:line: cause; remedy", then any notes, a line each */
} Diagnostic;

/* Records an error unless one is recorded already. Returns false, for `return diagnose(...)`. */
bool diagnose(Diagnostic *diagnostic, Position position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds a line about another place to the recorded error. Returns false. */
bool diagnose_note(Diagnostic *diagnostic, Position position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
