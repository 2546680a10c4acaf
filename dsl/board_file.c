#include "dsl/board_file.h"

#include "dsl/board_table.h"
#include "dsl/state/environment.h"
#include "dsl/state/read.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SHIPPED_FOLDER "dsl/lua/whet/boards/"
#define SUFFIX ".lua"

typedef struct {
    const char *name;
    const char *path;           /* of a user's file */
    const SourceFile *embedded; /* of a shipped one */
} KnownBoard;

typedef LIST(KnownBoard) KnownBoards;

static bool has_suffix(const char *name)
{
    size_t length = strlen(name);
    return length > strlen(SUFFIX) && strcasecmp(name + length - strlen(SUFFIX), SUFFIX) == 0;
}

static const char *name_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    size_t length = strlen(base) - (has_suffix(base) ? strlen(SUFFIX) : 0);
    return arena_format(arena, "%.*s", (int)length, base);
}

static void add_folder(Arena *arena, const char *folder, KnownBoards *known)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return;
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream))
        if (entry->d_name[0] != '.' && has_suffix(entry->d_name))
            LIST_PUSH(arena, *known,
                      (KnownBoard){name_of(arena, entry->d_name),
                                   arena_format(arena, "%s/%s", folder, entry->d_name)});
    closedir(stream);
}

/* Of two with one name, the first counts. */
static KnownBoards find_boards(Arena *arena)
{
    KnownBoards known = {0};
    const char *folders = getenv("WHET_BOARDS");
    char *rest = arena_format(arena, "%s", folders ? folders : "");
    while (rest)
        add_folder(arena, strsep(&rest, ":"), &known);
    for (const SourceFile *file = embedded_files; file->name; file++)
        if (strncmp(file->name, SHIPPED_FOLDER, strlen(SHIPPED_FOLDER)) == 0)
            LIST_PUSH(arena, known, (KnownBoard){name_of(arena, file->name), NULL, file});
    return known;
}

/* Vendors write "U280" and "IA-420f". */
static bool is_same_name(const char *first, const char *second)
{
    for (;; first++, second++) {
        first += strspn(first, "-");
        second += strspn(second, "-");
        if (tolower((unsigned char)*first) != tolower((unsigned char)*second))
            return false;
        if (!*first)
            return true;
    }
}

static const KnownBoard *find_board(KnownBoards known, const char *name)
{
    for (int i = 0; i < known.count; i++)
        if (is_same_name(known.items[i].name, name))
            return &known.items[i];
    return NULL;
}

NameList board_file_names(Arena *arena)
{
    KnownBoards known = find_boards(arena);
    NameList names = {0};
    for (int i = 0; i < known.count; i++)
        if (find_board(known, known.items[i].name) == &known.items[i])
            LIST_PUSH(arena, names, known.items[i].name);
    name_list_sort(names);
    return names;
}

static const Script *load_script(Sources *sources, const char *board, Diagnostic *diagnostic)
{
    Arena *arena = &sources->arena;
    if (strchr(board, '/') || has_suffix(board))
        return sources_load_path(sources, board, diagnostic);
    const KnownBoard *known = find_board(find_boards(arena), board);
    if (known)
        return known->path ? sources_load_path(sources, known->path, diagnostic)
                           : sources_load_embedded(sources, known->embedded, diagnostic);
    diagnose(diagnostic, NO_POSITION,
             "there is no board '%s'; give the path of a Lua file, or one of: %s", board,
             name_list_text(arena, board_file_names(arena)));
    return NULL;
}

static void run_file(lua_State *lua, void *board)
{
    const Script *script = session_of(lua)->sources->loaded.items[0];
    environment_open(lua);
    environment_run(lua, script);
    board_table_read(lua, &script->file, board);
}

bool board_file_load(const char *board, Target *target, Diagnostic *diagnostic)
{
    Sources sources = {0};
    Unit unit = {0};
    *target = (Target){.family = FAMILY_FPGA, .threads = 1, .fp64 = true};
    const Script *script = load_script(&sources, board, diagnostic);
    bool loaded = script != NULL;
    if (loaded) {
        Session session;
        session_open(&session, &sources, &unit);
        loaded = session_run(&session, run_file, &target->board, diagnostic) == TRACE_OK;
        session_close(&session);
        snprintf(target->board.name, sizeof target->board.name, "%s",
                 name_of(&unit.arena, script->file.name));
    }
    if (loaded && !target->board.title[0])
        snprintf(target->board.title, sizeof target->board.title, "%s", target->board.name);
    target->language = target->board.vendor == VENDOR_ALTERA ? LANGUAGE_OPENCL : LANGUAGE_HLS;
    target->vector_bytes = target->cache_line = target->board.port_bits / 8;
    unit_release(&unit);
    arena_release(&sources.arena);
    return loaded;
}

bool board_set_clock(Board *board, double megahertz, Diagnostic *diagnostic)
{
    if (!(megahertz >= LOWEST_CLOCK_MHZ && megahertz <= board->max_clock_mhz))
        return diagnose(diagnostic, NO_POSITION,
                        "the board %s has no clock of %g MHz; choose one from %d to %g",
                        board->name, megahertz, LOWEST_CLOCK_MHZ, board->max_clock_mhz);
    board->clock_mhz = megahertz;
    return true;
}
