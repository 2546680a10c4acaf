#include "apps/whet/options.h"

#include "apps/whet/command.h"
#include "autotune/fpga/campaign.h"
#include "autotune/search/search.h"
#include "core/base/quantity.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_THREADS = 4096 };

typedef enum { TAKES_NOTHING, TAKES_TEXT, TAKES_TEXTS, TAKES_NUMBER } Takes;

typedef struct {
    Option option;
    Takes takes;
    const char *name, *value, *help;
    size_t field;                                           /* of a text, a list or a flag; or 0 */
    bool (*parse)(const char *value, Arguments *arguments); /* of a number */
    const char *expected;
} OptionRow;

static bool parse_budget(const char *value, Arguments *arguments)
{
    uint64_t count;
    arguments->budget = (Budget){0};
    if (!quantity_whole(value, 1, INT_MAX, &count))
        return quantity_seconds(value, 0, &arguments->budget.seconds);
    arguments->budget.count = (int)count;
    return true;
}

static bool parse_seed(const char *value, Arguments *arguments)
{
    return quantity_whole(value, 0, UINT64_MAX, &arguments->seed);
}

static bool parse_threads(const char *value, Arguments *arguments)
{
    uint64_t threads;
    bool parsed = quantity_whole(value, 1, MOST_THREADS, &threads);
    arguments->threads = (int)threads;
    return parsed;
}

static bool parse_timeout(const char *value, Arguments *arguments)
{
    return quantity_seconds(value, 1, &arguments->timeout);
}

static bool parse_clock(const char *value, Arguments *arguments)
{
    char *unit;
    arguments->clock_mhz = strtod(value, &unit);
    return (!*unit || strcasecmp(unit, "MHz") == 0) && arguments->clock_mhz > 0 &&
           isfinite(arguments->clock_mhz);
}

static bool parse_basis(const char *value, Arguments *arguments)
{
    for (arguments->basis = 0; arguments->basis < BASIS_COUNT; arguments->basis++)
        if (strcmp(value, basis_name(arguments->basis)) == 0)
            return true;
    return false;
}

static bool parse_shortlist(const char *value, Arguments *arguments)
{
    uint64_t count;
    bool parsed = quantity_whole(value, 1, MOST_SHORTLIST, &count);
    arguments->shortlist = (int)count;
    return parsed;
}

#define FIELD(name) .field = offsetof(Arguments, name)

static const OptionRow rows[] = {
    {OPTION_OUT, TAKES_TEXT, "--out", "PATH", "where to write", FIELD(out)},
    {OPTION_STAGE, TAKES_TEXT, "--stage", "NAME",
     "print the IR: of the `algorithm`, of the `schedule`, or after a pass", FIELD(stage)},
    {OPTION_LIST, TAKES_NOTHING, "--list", "", "list the configurations", .field = 0},
    {OPTION_FILTER, TAKES_TEXT, "--device", "TEXT", "only devices whose name holds this",
     FIELD(device)},
    {OPTION_FILTER, TAKES_NOTHING, "--winners", "", "only the winner of each problem",
     FIELD(winners)},
    {OPTION_FILTER, TAKES_TEXT, "--status", "NAME",
     "ok, rejected, build_failed, crashed, timeout or wrong", FIELD(status)},
    {OPTION_FORMAT, TAKES_TEXT, "--format", "NAME",
     "table, csv, t4 or json (default: by the ending of --out, else table)", FIELD(format)},
    {OPTION_LANG, TAKES_TEXT, "--lang", "NAME",
     "c or fortran, of the code for a cpu; c or opencl, of an import", FIELD(language)},
    {OPTION_NAME, TAKES_TEXT, "--name", "NAME",
     "of the library (default: the kernel's, or `kernels`)", FIELD(name)},
    {OPTION_SUFFIX, TAKES_TEXT, "--suffix", "TEXT", "added to each function's name", FIELD(suffix)},
    {OPTION_PLAIN, TAKES_NOTHING, "--plain", "",
     "the algorithm without its schedule, as KERNEL_plain", .field = 0},
    {OPTION_TUNE, TAKES_NOTHING, "--tune", "", "tune each kernel first, as `tune` would",
     .field = 0},
    {OPTION_IMPORT, TAKES_TEXT, "--entry", "NAME", "the kernel or function, if there are several",
     FIELD(entry)},
    {OPTION_IMPORT, TAKES_TEXT, "--global", "N,M",
     "the work-items along each axis, as numbers or formulas such as n+1", FIELD(global)},
    {OPTION_IMPORT, TAKES_TEXT, "--local", "N,M", "those of one group", FIELD(local)},
    {OPTION_IMPORT, TAKES_TEXTS, "--shape", "NAME=N,M", "an array's extents; repeatable",
     FIELD(shapes)},
    {OPTION_IMPORT, TAKES_TEXTS, "--scalar", "NAME=X,...",
     "arguments that are no sizes, with their values", FIELD(scalars)},
    {OPTION_IMPORT, TAKES_TEXTS, "-D", "NAME[=VALUE]", "a macro; repeatable", FIELD(macros)},
    {OPTION_IMPORT, TAKES_TEXTS, "-I", "DIR", "a folder of headers; repeatable", FIELD(folders)},
    {OPTION_UNCHECKED, TAKES_NOTHING, "--unchecked", "", "do not run it beside the original",
     .field = 0},
    {OPTION_WARM, TAKES_TEXTS, "--warm", "FILE",
     "a recording from another device, for a warm start; up to three", FIELD(warm)},
    {OPTION_TARGET, TAKES_TEXT, "--target", "NAME",
     "cpu (the default), opencl[:N], cuda[:N] or fpga:BOARD", FIELD(target)},
    {OPTION_SIZE, TAKES_TEXTS, "--size", "NAME=N,...", "sizes, in place of the kernel's defaults",
     FIELD(sizes)},
    {OPTION_KNOB, TAKES_TEXTS, "--knob", "NAME=A,B", "only these values of a knob; repeatable",
     FIELD(knobs)},
    {OPTION_DATA, TAKES_TEXT, "--data", "DIR",
     "NAME.npy for each input, and any expected outputs; sizes follow", FIELD(data)},
    {OPTION_THREADS, TAKES_NUMBER, "--threads", "N", "threads on a cpu (default: every core)",
     .parse = parse_threads, .expected = "a whole number from 1 to 4096"},
    {OPTION_CLOCK, TAKES_NUMBER, "--clock", "MHZ",
     "the clock of an FPGA design (default: the board's)", .parse = parse_clock,
     .expected = "a number of megahertz, such as 250"},
    {OPTION_BASIS, TAKES_NUMBER, "--basis", "NAME",
     "of an FPGA's times: model (seconds), report (minutes) or measured (hours)",
     .parse = parse_basis, .expected = "model, report or measured"},
    {OPTION_SHORTLIST, TAKES_NUMBER, "--shortlist", "N",
     "FPGA designs to synthesise, of which half are linked (default: 4)", .parse = parse_shortlist,
     .expected = "a whole number from 1 to 64"},
    {OPTION_ISA, TAKES_TEXT, "--isa", "NAME",
     "sse2, avx2 or avx512 (default: all that this cpu has); `export` takes a list",
     FIELD(instruction_sets)},
    {OPTION_BUDGET, TAKES_NUMBER, "--budget", "N|TIME",
     "a count of variants, such as 200, or a time, such as 90s or 5m", .parse = parse_budget,
     .expected = "a count of variants, such as 200, or a time, such as 90s or 5m"},
    {OPTION_STRATEGY, TAKES_TEXT, "--strategy", "NAME", "how to search:", FIELD(strategy)},
    {OPTION_SEED, TAKES_NUMBER, "--seed", "N", "of the search (default: 1)", .parse = parse_seed,
     .expected = "a whole number, 0 or more"},
    {OPTION_COUNTERS, TAKES_TEXTS, "--counters", "NAME,...",
     "also record these: `energy`, or PAPI events such as PAPI_L2_TCM", FIELD(counters)},
    {OPTION_OBJECTIVE, TAKES_TEXT, "--objective", "NAME",
     "what the winner has least of: time (the default), energy or a PAPI event", FIELD(objective)},
    {OPTION_TIMEOUT, TAKES_NUMBER, "--timeout", "SECONDS",
     "for one build or one call (default: 60, more for a slow algorithm)", .parse = parse_timeout,
     .expected = "a number of seconds above 0"},
    {OPTION_DB, TAKES_TEXT, "--db", "FILE", "the database (default: $WHET_DB, else whet.db)",
     FIELD(database)},
    {OPTION_JSON, TAKES_NOTHING, "--json", "", "print one JSON value", .field = 0},
};

typedef struct {
    Arena *arena;
    const Command *command;
    char *const *words; /* at the one being read */
    Arguments *arguments;
    Diagnostic *diagnostic;
} Parser;

static bool store(Parser *parser, const OptionRow *row, const char *value)
{
    void *field = (char *)parser->arguments + row->field;
    if (row->option == OPTION_TARGET)
        LIST_PUSH(parser->arena, parser->arguments->targets, value);
    if (row->takes == TAKES_TEXT)
        *(const char **)field = value;
    else if (row->takes == TAKES_TEXTS)
        LIST_PUSH(parser->arena, *(NameList *)field, value);
    else if (!row->parse(value, parser->arguments))
        return diagnose(parser->diagnostic, NO_POSITION, "%s cannot be '%s'; give %s", row->name,
                        value, row->expected);
    return true;
}

static bool parse_option(Parser *parser)
{
    const char *word = *parser->words;
    /* As for a compiler, the value of -D or -I may follow it at once. */
    bool is_joined = (word[1] == 'D' || word[1] == 'I') && word[2];
    int length = is_joined ? 2 : (int)strcspn(word, "=");
    const char *name = arena_format(parser->arena, "%.*s", length, word);
    const char *value = is_joined ? word + 1 : strchr(word, '=');
    const OptionRow *row = rows;
    while (row < rows + COUNT_OF(rows) && strcmp(row->name, name) != 0)
        row++;
    const Command *command = parser->command;
    if (row == rows + COUNT_OF(rows) || !(row->option & options_accepted(command)))
        return diagnose(parser->diagnostic, NO_POSITION,
                        "`%s` has no option '%s'; `whet %s --help` lists its options",
                        command->name, name, command->name);

    parser->arguments->given |= row->option;
    if (row->takes == TAKES_NOTHING && row->field)
        *((bool *)parser->arguments + row->field) = true;
    if (row->takes == TAKES_NOTHING)
        return !value ||
               diagnose(parser->diagnostic, NO_POSITION, "%s takes no value; write it alone", name);
    if (value)
        value++;
    else if (parser->words[1] && strncmp(parser->words[1], "--", 2) != 0)
        value = *++parser->words;
    if (!value || !*value)
        return diagnose(parser->diagnostic, NO_POSITION, "%s needs a value; write %s %s", name,
                        name, row->value);
    return store(parser, row, value);
}

static bool parse_operand(Parser *parser)
{
    const Command *command = parser->command;
    if (!command->operand || (parser->arguments->operand && !strstr(command->operand, "...")))
        return diagnose(parser->diagnostic, NO_POSITION, "unexpected '%s'; the usage is: %s",
                        *parser->words, command_usage(parser->arena, command));
    parser->arguments->operand = *parser->words;
    LIST_PUSH(parser->arena, parser->arguments->operands, *parser->words);
    return true;
}

static bool check_required(Parser *parser)
{
    const Command *command = parser->command;
    const char *missing = NULL;
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].option & command->required & ~parser->arguments->given)
            missing = rows[i].name;
    if (command->operand && command->operand[0] != '[' && !parser->arguments->operand)
        missing = "an argument";
    return !missing || diagnose(parser->diagnostic, NO_POSITION, "`%s` needs %s; the usage is: %s",
                                command->name, missing, command_usage(parser->arena, command));
}

bool options_parse(Arena *arena, const Command *command, char *const *words, Arguments *arguments,
                   Diagnostic *diagnostic)
{
    const char *database = getenv("WHET_DB");
    *arguments = (Arguments){
        .target = "cpu", .database = database && *database ? database : "whet.db", .seed = 1};
    Parser parser = {arena, command, words, arguments, diagnostic};
    for (; *parser.words; parser.words++)
        if (!(**parser.words == '-' ? parse_option(&parser) : parse_operand(&parser)))
            return false;
    return check_required(&parser);
}

unsigned options_accepted(const Command *command)
{
    return command->options | OPTIONS_COMMON | OPTIONS_COUNTING | OPTIONS_FPGA;
}

OptionHelpList options_describe(Arena *arena, unsigned wanted)
{
    if (wanted & OPTION_TARGET && wanted & OPTION_DATA)
        wanted |= OPTION_CLOCK | OPTION_BASIS;
    OptionHelpList list = {0};
    for (const OptionRow *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->option & wanted)
            LIST_PUSH(arena, list, (OptionHelp){row->option, row->name, row->value, row->help});
    return list;
}

void options_explain(Arena *arena, unsigned wanted)
{
    OptionHelpList list = options_describe(arena, wanted);
    for (const OptionHelp *row = list.items; row < list.items + list.count; row++) {
        printf("  %s %-*s %s\n", row->name, 19 - (int)strlen(row->name), row->value, row->help);
        for (int i = 0; row->option == OPTION_STRATEGY && search_strategy_name(i); i++)
            printf("      %-16s %s\n", search_strategy_name(i), search_strategy_summary(i));
    }
}
