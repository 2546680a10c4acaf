#include "apps/whet/command.h"

#include "core/base/quote.h"
#include "dsl/starter.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EDITOR_FOLDER ".whet"

static const char editor_settings[] =
    "{\n"
    "  \"runtime.version\": \"Lua 5.4\",\n"
    "  \"runtime.builtin\": {\"debug\": \"disable\", \"io\": \"disable\", \"os\": \"disable\"},\n"
    "  \"workspace.ignoreDir\": [\"" EDITOR_FOLDER "\"],\n"
    "  \"workspace.library\": [\"" EDITOR_FOLDER "\"]\n"
    "}\n";

/* Fails, with errno set, if anything is there already, even a link to nothing. */
static bool create(const char *path, const char *text)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return false;
    bool written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written)
        return true;
    int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}

static const char *folder_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_format(arena, "%.*s", (int)(slash + 1 - path), path) : "./";
}

/* Tells whether the file was made, and sets the diagnostic unless it was there already. */
static bool add_file(Call *call, const char *path, const char *text)
{
    if (!folder_make(folder_of(&call->arena, path), &call->diagnostic))
        return false;
    return create(path, text) ||
           (errno != EEXIST &&
            diagnose(&call->diagnostic, (Position){path, 0},
                     "cannot write it: %s; choose a folder that you can write to",
                     strerror(errno)));
}

/* The language server reads the modules that a kernel may require, which whet holds within. */
static bool set_up_editor(Call *call, const char *folder)
{
    Arena *arena = &call->arena;
    SourceFiles library = starter_library(arena);
    for (int i = 0; i < library.count && !call->diagnostic.failed; i++)
        add_file(call, arena_format(arena, "%s" EDITOR_FOLDER "/%s", folder, library.items[i].name),
                 library.items[i].text);
    const char *path = arena_format(arena, "%s.luarc.json", folder);
    Bytes old;
    if (!add_file(call, path, editor_settings) && file_read(arena, path, &old, &(Diagnostic){0}) &&
        !strstr(old.data, EDITOR_FOLDER))
        call_note(call,
                  "%s is left as it is; for completion in an editor, add \"" EDITOR_FOLDER
                  "\" to its \"workspace.library\"",
                  path);
    return !call->diagnostic.failed;
}

static ExitStatus run_new(Call *call)
{
    Arena *arena = &call->arena;
    const char *typed = call->arguments.operand;
    const char *path = name_ends_with(typed, ".lua") ? typed : arena_format(arena, "%s.lua", typed);
    const char *base = basename(path);
    const char *name =
        starter_name(arena, arena_format(arena, "%.*s", (int)(strlen(base) - strlen(".lua")), base),
                     &call->diagnostic);
    if (!name)
        return EXIT_MISTAKE;
    if (!add_file(call, path, starter_text(arena, name))) {
        diagnose(&call->diagnostic, (Position){path, 0},
                 "this file exists, and is left as it is; choose another name");
        return EXIT_MISTAKE;
    }
    if (!set_up_editor(call, folder_of(arena, path)))
        return EXIT_MISTAKE;
    if (call->json)
        command_print_json(json_pack("{ss so}", "kernel", name, "file", json_from_text(path)));
    else
        printf("Wrote the kernel %s, and beside it the settings for the Lua language server. "
               "Tune it with:\n  whet tune %s\n",
               name, quote_word_for_shell(arena, path));
    return EXIT_OK;
}

const Command new_command = {
    .name = "new",
    .operand = "NAME",
    .summary = "write a kernel to start from, and set up an editor for it",
    .description =
        "Writes NAME.lua, a small kernel with schedules that tunes as it is. Beside it go\n"
        ".luarc.json and the folder .whet, which give completion and types in any editor that has\n"
        "the Lua language server. No file is ever written over.",
    .example = "whet new smooth",
    .options = OPTION_JSON,
    .run = run_new,
};
