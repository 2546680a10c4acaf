/* The options of every command, in one table that both parses and explains them. */
#ifndef WHET_APPS_OPTIONS_H
#define WHET_APPS_OPTIONS_H

#include "autotune/tuning/tune.h"

typedef enum {
    OPTION_TARGET = 1 << 0,
    OPTION_SIZE = 1 << 1,
    OPTION_KNOB = 1 << 2,
    OPTION_DATA = 1 << 3,
    OPTION_BUDGET = 1 << 4,
    OPTION_STRATEGY = 1 << 5,
    OPTION_SEED = 1 << 6,
    OPTION_THREADS = 1 << 7,
    OPTION_TIMEOUT = 1 << 8,
    OPTION_DB = 1 << 9,
    OPTION_JSON = 1 << 10,

    /* Every command accepts those above, so that one line serves `tune`, `best` and `export`. */
    OPTIONS_COMMON = (1 << 11) - 1,
    OPTIONS_SEARCH = OPTION_BUDGET | OPTION_STRATEGY | OPTION_SEED,

    OPTION_OUT = 1 << 11,
    OPTION_STAGE = 1 << 12,
    OPTION_LIST = 1 << 13,
    OPTION_FILTER = 1 << 14, /* those that only narrow a list of results */
    OPTION_FORMAT = 1 << 15,
    OPTION_LANG = 1 << 16,
    OPTION_COUNTERS = 1 << 17,
    OPTION_WARM = 1 << 18,
    OPTION_OBJECTIVE = 1 << 19,
    OPTIONS_COUNTING = OPTION_COUNTERS | OPTION_OBJECTIVE, /* accepted like the common ones */
    OPTION_NAME = 1 << 20,
    OPTION_SUFFIX = 1 << 21,
    OPTION_PLAIN = 1 << 22,
    OPTION_ISA = 1 << 23,
    OPTION_TUNE = 1 << 24,
    OPTION_IMPORT = 1 << 26, /* all that describe a source and its launch */
    OPTION_UNCHECKED = 1 << 27,

    OPTION_CLOCK = 1 << 28,
    OPTION_BASIS = 1 << 29,
    OPTION_SHORTLIST = 1 << 30,
    OPTIONS_FPGA = OPTION_CLOCK | OPTION_BASIS | OPTION_SHORTLIST, /* heeded wherever a target is */
    OPTIONS_VARIANTS = OPTION_TARGET | OPTION_SIZE | OPTION_KNOB | OPTION_DATA | OPTION_THREADS |
                       OPTION_ISA | OPTION_LANG,
} Option;

typedef struct {
    unsigned given;      /* the options that were typed */
    const char *operand; /* or NULL */
    NameList operands;   /* all of them, for a command that takes several */
    NameList targets;    /* each --target, of which `target` is the last */
    const char *target, *data, *strategy, *database, *out, *stage, *status, *format, *language;
    const char *name, *suffix, *instruction_sets, *objective;
    const char *device;
    bool winners;
    NameList sizes, knobs, warm, counters;
    const char *entry, *global, *local;
    NameList scalars, shapes, macros, folders;
    Budget budget;
    uint64_t seed;
    int threads, shortlist;
    double timeout, clock_mhz;
    Basis basis;
} Arguments;

typedef struct Command Command;

/* `words` follow the command's name, up to a NULL. */
bool options_parse(Arena *arena, const Command *command, char *const *words, Arguments *arguments,
                   Diagnostic *diagnostic);

/* Those that a command heeds, and those that it passes over. */
unsigned options_accepted(const Command *command);

typedef struct {
    Option option;
    const char *name, *value, *help; /* `value` is empty if it takes none */
} OptionHelp;

typedef LIST(OptionHelp) OptionHelpList;

OptionHelpList options_describe(Arena *arena, unsigned wanted);

/* Prints a line or two for each of these options. */
void options_explain(Arena *arena, unsigned wanted);

#endif
