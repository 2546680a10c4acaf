#include "apps/whet/command.h"
#include "apps/whet/completion.h"
#include "apps/whet/interrupt.h"
#include "apps/whet/job.h"
#include "apps/whet/manual.h"
#include "backends/ranks/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const Command *const commands[] = {
    &tune_command,   &sweep_command,   &best_command,    &check_command,
    &run_command,    &show_command,    &export_command,  &space_command,
    &replay_command, &results_command, &targets_command, &synthesis_command,
    &import_command, &merge_command,   &report_command,  &new_command,
};

const Command *command_at(int index)
{
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const Command *command_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

static void explain_whet(Arena *arena)
{
    puts(WHET_SUMMARY "\n\nUsage: whet COMMAND [KERNEL] [OPTIONS]\n\nCommands:");
    for (int i = 0; i < COUNT_OF(commands); i++)
        printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);

    fputs("\nKERNEL is a Lua file, or the name of a shipped kernel:", stdout);
    NameList shipped = kernel_file_shipped(arena);
    for (int i = 0, column = 80; i < shipped.count; i++) {
        if (column + (int)strlen(shipped.items[i]) >= 80)
            column = printf("\n ");
        column += printf(" %s", shipped.items[i]);
    }
    puts("\n\n`whet COMMAND --help` explains a command, and `whet --version` gives the version.\n"
         "Exit status: 0; 1 if no variant is valid; 2 for a mistake in the call or the input;\n"
         "130 after Ctrl-C.");
}

static void explain_command(Arena *arena, const Command *command)
{
    printf("Usage: %s\n\n%s\n\nOptions:\n", command_usage(arena, command), command->description);
    options_explain(arena, command->options);
    printf("\nExample:\n  %s\n", command->example);
}

static bool asks_for_help(char *const *words)
{
    while (*words && strcmp(*words, "--help") != 0 && strcmp(*words, "-h") != 0)
        words++;
    return *words;
}

static ExitStatus dispatch(Call *call, char *const *words)
{
    if (!words[0]) {
        diagnose(&call->diagnostic, NO_POSITION,
                 "no command is given; try `whet tune magic_per`, or `whet --help`");
        return EXIT_MISTAKE;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("whet " WHET_VERSION);
        return EXIT_OK;
    }
    if (strcmp(words[0], "--manual") == 0) {
        manual_print(&call->arena);
        return EXIT_OK;
    }
    if (strcmp(words[0], "--complete") == 0) {
        completion_print(&call->arena, words + 1);
        return EXIT_OK;
    }

    bool help = strcmp(words[0], "help") == 0;
    const char *name = help ? words[1] : words[0];
    if (!name || (name[0] == '-' && asks_for_help(words))) {
        explain_whet(&call->arena);
        return EXIT_OK;
    }
    const Command *command = command_named(name);
    if (!command) {
        diagnose(&call->diagnostic, NO_POSITION,
                 "there is no command '%s'; `whet --help` lists them", name);
        return EXIT_MISTAKE;
    }
    if (help || asks_for_help(words)) {
        explain_command(&call->arena, command);
        return EXIT_OK;
    }
    bool parsed =
        options_parse(&call->arena, command, words + 1, &call->arguments, &call->diagnostic);
    call->json = call->arguments.given & OPTION_JSON;
    if (command->spreads && ranks_launched() > 1)
        return job_run(call, command);
    return parsed ? command->run(call) : EXIT_MISTAKE;
}

/* A closed stream's number would go to the next file opened, and whet's messages with it. */
static void reserve_streams(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

int main(int count, char **words)
{
    (void)count;
    /* Each variant frees megabytes that the next would only ask the system for again. */
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    reserve_streams();
    interrupt_install();
    Call call = {0};
    ExitStatus status = dispatch(&call, words + 1);

    /* A reader that has seen enough is no failure. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && !call.diagnostic.failed) {
        diagnose(&call.diagnostic, NO_POSITION,
                 "cannot write to standard output: %s; send it elsewhere", strerror(errno));
        status = EXIT_MISTAKE;
    }
    call_close(&call);
    if (!call.is_member && interrupt_signal())
        fputs("whet: interrupted\n", stderr);
    else if (!call.is_member && call.diagnostic.failed)
        fprintf(stderr, "whet: %s\n", call.diagnostic.text);
    if (call.job)
        job_leave(call.job);
    return interrupt_signal() ? 128 + interrupt_signal() : (int)status;
}
