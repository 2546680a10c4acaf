#include "apps/whet/manual.h"

#include "apps/whet/command.h"
#include "autotune/search/search.h"

#include <stdio.h>

static const char *const environment[][2] = {
    {"WHET_DB", "The database, where --db names none; by default whet.db."},
    {"WHET_CACHE", "The folder of builds and reference outputs; by default $XDG_CACHE_HOME/whet."},
    {"WHET_CACHE_MB", "The most that it holds, in megabytes."},
    {"WHET_CC, WHET_CXX, WHET_FC", "The compilers of C, C++ and Fortran."},
    {"WHET_BOARDS", "Folders of your own FPGA boards."},
};

static const char *const statuses[][2] = {
    {"0", "Success."},
    {"1", "No variant is valid, or one that should be is not."},
    {"2", "A mistake in the call or the input."},
    {"130", "Interrupted. Results so far are kept."},
};

/* Writes a request, if there is one, and then text in which nothing is taken for roff. */
static void print_line(const char *request, const char *text)
{
    printf("%s\\&", request);
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\n\\&", stdout);
        else if (*text == '\\' || *text == '-')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else if (*text == '`' || *text == '\'')
            fputs(*text == '`' ? "\\(ga" : "\\(aq", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_item(const char *name, const char *meaning)
{
    print_line(".TP\n.B ", name);
    print_line("", meaning);
}

static void print_command(Arena *arena, const Command *command)
{
    print_line(".SS ", command_usage(arena, command));
    print_line("", command->description);
    OptionHelpList options = options_describe(arena, command->options);
    NameList names = {0};
    for (int i = 0; i < options.count; i++)
        LIST_PUSH(arena, names, options.items[i].name);
    if (names.count)
        print_line(".PP\nOptions:\n", name_list_text(arena, names));
    print_line(".PP\nExample:\n.B ", command->example);
}

void manual_print(Arena *arena)
{
    puts(".TH WHET 1 \"\" \"whet " WHET_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
         ".SH NAME\nwhet \\- tune numerical kernels\n"
         ".SH SYNOPSIS\n.B whet\n.I COMMAND\n.RI [ KERNEL ]\n.RI [ OPTIONS ]");
    print_line(".SH DESCRIPTION\n", WHET_SUMMARY);
    print_line(".PP\n", "KERNEL is a Lua file, which becomes native code that runs as you, or the "
                        "name of a shipped kernel:");
    print_line("", name_list_text(arena, kernel_file_shipped(arena)));

    puts(".SH COMMANDS");
    for (int i = 0; command_at(i); i++)
        print_command(arena, command_at(i));

    puts(".SH OPTIONS");
    OptionHelpList options = options_describe(arena, ~0U);
    for (const OptionHelp *option = options.items; option < options.items + options.count; option++)
        print_item(arena_format(arena, "%s %s", option->name, option->value), option->help);
    puts(".SS Strategies");
    for (int i = 0; search_strategy_name(i); i++)
        print_item(search_strategy_name(i), search_strategy_summary(i));

    puts(".SH ENVIRONMENT");
    for (int i = 0; i < COUNT_OF(environment); i++)
        print_item(environment[i][0], environment[i][1]);
    puts(".SH EXIT STATUS");
    for (int i = 0; i < COUNT_OF(statuses); i++)
        print_item(statuses[i][0], statuses[i][1]);
    print_line(".SH SEE ALSO\n", "The manual is installed in share/doc/whet, and the kernels and "
                                 "boards in share/whet.");
}
