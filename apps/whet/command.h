/* A command of whet's, and what one call of it works with. A new command is a file that defines
 * its Command, a line below, and a row of the table in main.c. */
#ifndef WHET_APPS_COMMAND_H
#define WHET_APPS_COMMAND_H

#include "apps/whet/options.h"
#include "apps/whet/progress.h"
#include "autotune/database/json.h"

typedef enum {
    EXIT_OK = 0,
    EXIT_INVALID = 1, /* no variant is valid, or one that should be is not */
    EXIT_MISTAKE = 2,
} ExitStatus;

typedef struct Job Job;

/* Whatever a command opens through the functions below is closed after it. */
typedef struct {
    Arena arena;
    Arguments arguments;
    bool json;
    Diagnostic diagnostic; /* printed after the command, if it is set */
    Progress progress;
    Setup setup;
    Variants variants;
    Database *database;

    /* Under a launcher of several ranks. */
    Job *job;
    struct Team *team;
    bool is_member; /* any rank but 0 */
} Call;

struct Command {
    const char *name;
    const char *operand;  /* "KERNEL"; in brackets if it is optional; "KERNEL..." for several; NULL
                             for none */
    const char *synopsis; /* of the required options, or NULL */
    const char *summary, *description, *example;
    unsigned options, required; /* those that it heeds, and those that it cannot do without */
    bool spreads;               /* over the ranks of an MPI job */
    ExitStatus (*run)(Call *call);
};

extern const Command tune_command, sweep_command, best_command, check_command, run_command,
    show_command, export_command, space_command, replay_command, results_command, targets_command,
    import_command, synthesis_command, merge_command, report_command, new_command;

#define WHET_SUMMARY                                                                               \
    "whet generates the variants of a kernel, checks each against its formula, times them\n"       \
    "and hands back the fastest."

/* Both give NULL if there is no such command. */
const Command *command_at(int index);
const Command *command_named(const char *name);

/* "whet run KERNEL --out DIR [OPTIONS]" */
const char *command_usage(Arena *arena, const Command *command);

/* Shows progress, and tells of Ctrl-C. */
Watch call_watch(Call *call);

SetupOptions call_setup_options(Call *call); /* for the first kernel */
bool call_open_variants(Call *call);         /* and the setup */
bool call_open_database(Call *call, DatabaseUse use);
void call_close(Call *call);

/* Tells the user, on standard error, of something that is no failure. */
void call_note(Call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Says so if the kernel has no schedule for the device. */
void call_note_schedule(Call *call);

bool name_ends_with(const char *name, const char *ending); /* in either case */

/* Prints the value on one line, and takes over the caller's reference. */
void command_print_json(json_t *value);

#endif
