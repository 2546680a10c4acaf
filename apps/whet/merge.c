#include "apps/whet/command.h"

#include "apps/whet/output.h"
#include "autotune/database/merge.h"
#include "autotune/tuning/words.h"

#include <stdio.h>

static Database *open_input(Call *call, const char *path)
{
    return database_open(path, DATABASE_COPY, call_watch(call), &call->diagnostic);
}

/* Before the target is opened, so that a refusal does not even make it. */
static bool check_inputs(Call *call, NameList inputs)
{
    for (int i = 0; i < inputs.count && !call->diagnostic.failed; i++)
        database_close(open_input(call, inputs.items[i]));
    return !call->diagnostic.failed;
}

static bool merge_inputs(Call *call, NameList inputs, MergeTally *tallies)
{
    bool merged = true;
    for (int i = 0; merged && i < inputs.count; i++) {
        Database *input = open_input(call, inputs.items[i]);
        merged = input && database_merge(call->database, input, &tallies[i]);
        database_close(input);
    }
    return merged;
}

static void print_tallies(Call *call, NameList inputs, const MergeTally *tallies)
{
    progress_clear(&call->progress);
    json_t *rows = json_array();
    for (int i = 0; i < inputs.count; i++) {
        const MergeTally *tally = &tallies[i];
        json_array_append_new(
            rows, json_pack("{so si si si}", "file", json_from_text(inputs.items[i]), "added",
                            tally->added, "replaced", tally->replaced, "known", tally->known));
        if (!call->json)
            printf("%s: %d result%s added to %s, %d replaced, %d known\n", inputs.items[i],
                   tally->added, words_plural(tally->added), call->arguments.database,
                   tally->replaced, tally->known);
    }
    if (call->json)
        command_print_json(rows);
    else
        json_decref(rows);
}

static ExitStatus run_merge(Call *call)
{
    Arguments *arguments = &call->arguments;
    if (arguments->out)
        arguments->database = arguments->out;
    NameList inputs = {0};
    for (int i = 0; i < arguments->operands.count; i++) {
        const char *path = arguments->operands.items[i];
        if (output_is_same_file(path, arguments->database))
            call_note(call, "%s is the database that the others are merged into", path);
        else
            LIST_PUSH(&call->arena, inputs, path);
    }
    MergeTally *tallies = ARENA_NEW(&call->arena, MergeTally, inputs.count + 1);
    if (!check_inputs(call, inputs) || !call_open_database(call, DATABASE_RECORD) ||
        !records_begin(call->database) ||
        !records_end(call->database, merge_inputs(call, inputs, tallies)))
        return EXIT_MISTAKE;
    print_tallies(call, inputs, tallies);
    return EXIT_OK;
}

const Command merge_command = {
    .name = "merge",
    .operand = "FILE.db...",
    .summary = "join the databases of several machines",
    .description =
        "Adds the results of each file to the database that --out names, or else --db. The files\n"
        "are only read, and merging one again changes nothing. If one is damaged, or is a newer\n"
        "whet's, nothing is merged. Results of unlike devices stay apart, each with its winner.",
    .example = "whet merge laptop.db cluster.db --out all.db",
    .options = OPTION_OUT | OPTION_DB | OPTION_JSON,
    .run = run_merge,
};
