#include "dsl/starter.h"

#include "dsl/state/read.h"
#include "dsl/state/sources.h"

#include <ctype.h>
#include <string.h>

#define LIBRARY "dsl/lua/"
#define STARTER LIBRARY "whet/starter.lua"

const char *starter_name(Arena *arena, const char *stem, Diagnostic *diagnostic)
{
    char *name = arena_format(arena, "%s", stem);
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    if (isalpha((unsigned char)*name) && strlen(name) <= LIMIT_NAME)
        return name;
    diagnose(diagnostic, NO_POSITION,
             "'%s' cannot name a kernel; start with a letter from a to z, and use %d at most", stem,
             LIMIT_NAME);
    return NULL;
}

const char *starter_text(Arena *arena, const char *name)
{
    static const char own_name[] = "\"starter\"";
    const SourceFile *file = embedded_files;
    while (strcmp(file->name, STARTER) != 0)
        file++;
    const char *mark = strstr(file->text, own_name);
    return arena_format(arena, "%.*s\"%s\"%s", (int)(mark - file->text), file->text, name,
                        mark + strlen(own_name));
}

SourceFiles starter_library(Arena *arena)
{
    SourceFiles files = {0};
    for (const SourceFile *file = embedded_files; file->name; file++)
        if (strstr(file->name, LIBRARY) && !strstr(file->name, "/boards/") &&
            !strstr(file->name, "/probes/") && strcmp(file->name, STARTER) != 0)
            LIST_PUSH(arena, files,
                      (SourceFile){file->name + strlen(LIBRARY), file->text, file->length});
    return files;
}
