/* Child processes. Each leads a process group, which dies with this process however that ends. */
#ifndef WHET_BACKENDS_PROCESS_H
#define WHET_BACKENDS_PROCESS_H

#include "core/base/diagnostic.h"

#include <stddef.h>
#include <sys/types.h>

/* A zeroed Process is not running. */
typedef struct {
    pid_t id; /* 0 once it has ended */
    int status;
    int output, lifeline;
    char text[4096]; /* the start of its standard output and error; the rest is dropped */
    size_t length;
} Process;

enum { PROCESS_FIRST_DESCRIPTOR = 3, LIMIT_DESCRIPTORS = 2, LIMIT_PROCESSES = 256 };

typedef struct {
    const char *const *arguments; /* up to a NULL; the first is a path, and no shell sees them */
    const char *const *settings;  /* "NAME=value" up to a NULL, over our environment; or NULL */
    const char *folder;           /* to run in; or NULL */
    int log;                      /* a descriptor that gets its output in place of `text`; or 0 */
    int descriptors[LIMIT_DESCRIPTORS]; /* the child has them from PROCESS_FIRST_DESCRIPTOR on */
    int descriptor_count;
} Command;

bool process_start(Process *process, const Command *command, Diagnostic *diagnostic);

/* Waits, for `seconds` at most, for news: output, a process that ends, or something to read from
 * `descriptor` (-1 for none). Returns whether it was the last. Of the processes, up to
 * LIMIT_PROCESSES may be running. */
bool process_poll(Process *processes, int count, int descriptor, double seconds);

/* Kills the group, if it still runs. */
void process_stop(Process *process);

/* Waits for the end, and stops the process after `seconds`. Returns whether it succeeded. */
bool process_finish(Process *process, double seconds);

bool process_succeeded(const Process *process);

/* "exited with status 1" or "was killed by SIGSEGV (Segmentation fault)" */
void process_describe_end(const Process *process, char *text, size_t size);

/* How long its threads, added up, have stood ready while something else had their core. It is 0
 * where Linux keeps no such count. */
double process_seconds_kept_waiting(const Process *process);

/* Finds a program as a shell would. */
bool process_find_program(const char *name, char *path, size_t size);

#endif
