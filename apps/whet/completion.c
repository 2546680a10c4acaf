#include "apps/whet/completion.h"

#include "autotune/search/search.h"
#include "backends/backend.h"
#include "backends/cpu/instruction_sets.h"
#include "dsl/board_file.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

/* The word at the cursor, of which the first `kept` bytes are settled: "--target=cpu," say. */
typedef struct {
    const char *text;
    int kept;
} Word;

static void offer(Word word, const char *candidate)
{
    const char *typed = word.text + word.kept;
    if (strncmp(candidate, typed, strlen(typed)) == 0)
        printf("%.*s%s\n", word.kept, word.text, candidate);
}

static void offer_targets(Arena *arena, Word word)
{
    for (int i = 0; backend_at(i); i++)
        if (backend_at(i)->describe)
            offer(word, backend_at(i)->name);
    NameList boards = board_file_names(arena);
    for (int i = 0; i < boards.count; i++)
        offer(word, arena_format(arena, "fpga:%s", boards.items[i]));
}

static void offer_values(Arena *arena, const char *option, Word word)
{
    const char *comma = strrchr(word.text, ',');
    if (comma)
        word.kept = (int)(comma + 1 - word.text);
    if (strcmp(option, "--target") == 0)
        offer_targets(arena, word);
    for (int i = 0; strcmp(option, "--strategy") == 0 && search_strategy_name(i); i++)
        offer(word, search_strategy_name(i));
    for (int i = 0; strcmp(option, "--isa") == 0 && instruction_set_name(i); i++)
        offer(word, instruction_set_name(i));
    for (Basis basis = 0; strcmp(option, "--basis") == 0 && basis < BASIS_COUNT; basis++)
        offer(word, basis_name(basis));
    for (Status status = 0; strcmp(option, "--status") == 0 && status < STATUS_COUNT; status++)
        offer(word, status_name(status));
}

static void offer_kernels(Arena *arena, Word word)
{
    NameList shipped = kernel_file_shipped(arena);
    for (int i = 0; i < shipped.count; i++)
        offer(word, shipped.items[i]);
    glob_t found = {0};
    glob(arena_format(arena, "%s*", word.text), GLOB_MARK, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i], *ending = strrchr(path, '.');
        if (path[strlen(path) - 1] == '/' || (ending && strcmp(ending, ".lua") == 0) ||
            strstr(path, ".T1.json"))
            offer(word, path);
    }
    globfree(&found);
}

static void offer_arguments(Arena *arena, const Command *command, const char *previous, Word word)
{
    OptionHelpList options = options_describe(arena, options_accepted(command));
    for (const OptionHelp *option = options.items; option < options.items + options.count;
         option++) {
        size_t length = strlen(option->name);
        if (strncmp(word.text, option->name, length) == 0 && word.text[length] == '=')
            word.kept = (int)length + 1;
        if (word.kept || (*option->value && strcmp(previous, option->name) == 0)) {
            offer_values(arena, option->name, word);
            return;
        }
    }
    if (word.text[0] == '-') {
        options = options_describe(arena, command->options);
        for (int i = 0; i < options.count; i++)
            offer(word, options.items[i].name);
        offer(word, "--help");
    } else if (command->operand && strstr(command->operand, "KERNEL")) {
        offer_kernels(arena, word);
    }
}

void completion_print(Arena *arena, char *const *words)
{
    int last = 0;
    while (words[last] && words[last + 1])
        last++;
    Word word = {words[last] ? words[last] : "", 0};
    if (last == 0 && word.text[0] == '-') {
        offer(word, "--help");
        offer(word, "--version");
    } else if (last == 0 || (last == 1 && strcmp(words[0], "help") == 0)) {
        for (int i = 0; command_at(i); i++)
            offer(word, command_at(i)->name);
    } else if (command_named(words[0])) {
        offer_arguments(arena, command_named(words[0]), words[last - 1], word);
    }
}
