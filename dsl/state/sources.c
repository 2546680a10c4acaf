#include "dsl/state/sources.h"

#include "dsl/guard/rewrite.h"

#include <errno.h>
#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY_FOLDER "dsl/lua/"
#define KERNELS_FOLDER "kernels/"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *sources_shipped_name(Arena *arena, const SourceFile *file)
{
    if (!starts_with(file->name, KERNELS_FOLDER))
        return NULL;
    const char *base = strrchr(file->name, '/') + 1;
    return arena_format(arena, "%.*s", (int)(strlen(base) - strlen(".lua")), base);
}

static const SourceFile *find_embedded(const char *path)
{
    for (const SourceFile *file = embedded_files; file->name; file++)
        if (strcmp(file->name, path) == 0)
            return file;
    return NULL;
}

const SourceFile *sources_find_shipped(Arena *arena, const char *name)
{
    for (const SourceFile *file = embedded_files; file->name; file++) {
        const char *shipped = sources_shipped_name(arena, file);
        if (shipped && strcmp(shipped, name) == 0)
            return file;
    }
    return NULL;
}

static int write_code(lua_State *lua, const void *bytes, size_t length, void *stream)
{
    (void)lua;
    return fwrite(bytes, 1, length, stream) != length;
}

/* Loads under an empty name, which leaves Lua's message as ":LINE: cause". */
static bool parse(lua_State *lua, const char *text, const char *name, Diagnostic *diagnostic)
{
    if (luaL_loadbufferx(lua, text, strlen(text), "=", "t") == LUA_OK)
        return true;
    char *cause = NULL;
    const char *message = lua_tostring(lua, -1);
    int line = message[0] == ':' ? (int)strtol(message + 1, &cause, 10) : 0;
    /* Lua names a byte that it cannot print by its number. */
    const char *remedy = strstr(message, "near '<\\")
                             ? "; outside strings and comments write plain ASCII, without accents, "
                               "curly quotes, no-break spaces or terminal colours"
                             : "";
    return diagnose(diagnostic, (Position){name, line}, "%s%s", line ? cause + 2 : message, remedy);
}

const char *sources_code_start(const char *text)
{
    text += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    return text + (text[0] == '#' ? strcspn(text, "\r\n") : 0);
}

static bool compile(Sources *sources, Script *script, Diagnostic *diagnostic)
{
    const char *name = script->file.name, *text = script->file.text;
    if (strlen(text) != script->file.length)
        return diagnose(diagnostic, (Position){name, 0},
                        "this file holds zero bytes, so it is not Lua text; save it as UTF-8");
    if (text[0] == LUA_SIGNATURE[0])
        return diagnose(diagnostic, (Position){name, 1},
                        "this file starts with an escape character, as compiled Lua and text "
                        "copied with terminal colours do; save the plain source");
    text = sources_code_start(text);

    Arena scratch = {0};
    lua_State *lua = luaL_newstate();
    bool compiled = parse(lua, text, name, diagnostic);
    if (compiled) {
        text = guard_rewrite(&scratch, text);
        const char *chunk_name = arena_format(&scratch, "@%s", name);
        /* The guards add locals and nesting, which can pass Lua's limits. */
        compiled = luaL_loadbufferx(lua, text, strlen(text), chunk_name, "t") == LUA_OK ||
                   parse(lua, text, name, diagnostic);
    }
    if (compiled) {
        char *code = NULL;
        FILE *stream = open_memstream(&code, &script->code_length);
        if (!stream || lua_dump(lua, write_code, stream, false) || fclose(stream))
            abort();
        script->code = arena_copy(&sources->arena, code, script->code_length);
        free(code);
    }
    lua_close(lua);
    arena_release(&scratch);
    return compiled;
}

static const Script *find_loaded(const Sources *sources, const char *name, bool is_embedded)
{
    for (int i = 0; i < sources->loaded.count; i++) {
        const Script *script = sources->loaded.items[i];
        if (script->is_embedded == is_embedded && strcmp(script->file.name, name) == 0)
            return script;
    }
    return NULL;
}

static const Script *add(Sources *sources, SourceFile file, bool is_embedded,
                         Diagnostic *diagnostic)
{
    const Script *known = find_loaded(sources, file.name, is_embedded);
    if (known)
        return known;
    Script *script = ARENA_NEW(&sources->arena, Script, 1);
    *script = (Script){.file = file,
                       .is_embedded = is_embedded,
                       .is_library = is_embedded && starts_with(file.name, LIBRARY_FOLDER)};
    if (!compile(sources, script, diagnostic))
        return NULL;
    LIST_PUSH(&sources->arena, sources->loaded, script);
    return script;
}

const Script *sources_load_path(Sources *sources, const char *path, Diagnostic *diagnostic)
{
    SourceFile file = {.name = arena_format(&sources->arena, "%s", path)};
    char *bytes = malloc(LIMIT_SOURCE_BYTES + 1);
    FILE *stream = bytes ? fopen(path, "rbe") : NULL;
    if (stream)
        file.length = fread(bytes, 1, LIMIT_SOURCE_BYTES + 1, stream);
    if (!stream || ferror(stream)) {
        diagnose(diagnostic, (Position){path, 0}, "cannot read the file: %s", strerror(errno));
    } else if (file.length > LIMIT_SOURCE_BYTES) {
        diagnose(diagnostic, (Position){path, 0},
                 "a Lua file may hold %d MB at most; pass large tables as input arrays",
                 LIMIT_SOURCE_BYTES >> 20);
    } else {
        bytes[file.length] = '\0';
        file.text = arena_copy(&sources->arena, bytes, file.length + 1);
    }
    if (stream)
        fclose(stream);
    free(bytes);
    return file.text ? add(sources, file, false, diagnostic) : NULL;
}

const Script *sources_load_text(Sources *sources, const char *name, const char *text,
                                Diagnostic *diagnostic)
{
    size_t length = strnlen(text, LIMIT_SOURCE_BYTES + 1);
    if (length > LIMIT_SOURCE_BYTES) {
        diagnose(diagnostic, (Position){name, 0}, "a kernel's text may hold %d MB at most",
                 LIMIT_SOURCE_BYTES >> 20);
        return NULL;
    }
    SourceFile file = {arena_format(&sources->arena, "%s", name),
                       arena_copy(&sources->arena, text, length + 1), length};
    return add(sources, file, false, diagnostic);
}

const Script *sources_load_embedded(Sources *sources, const SourceFile *file,
                                    Diagnostic *diagnostic)
{
    return add(sources, *file, true, diagnostic);
}

const Script *sources_load_kernel(Sources *sources, const char *kernel, Diagnostic *diagnostic)
{
    const SourceFile *shipped =
        starts_with(kernel, "whet.probes.")
            ? find_embedded(arena_format(&sources->arena, LIBRARY_FOLDER "whet/probes/%s.lua",
                                         strrchr(kernel, '.') + 1))
            : sources_find_shipped(&sources->arena, kernel);
    return shipped ? sources_load_embedded(sources, shipped, diagnostic)
                   : sources_load_path(sources, kernel, diagnostic);
}

static const Script *find_module(Sources *sources, const char *name, Position request,
                                 Diagnostic *diagnostic)
{
    Arena *arena = &sources->arena;
    char *stem = arena_format(arena, "%s", strcmp(name, "whet") == 0 ? "whet.init" : name);
    for (char *dot = strchr(stem, '.'); dot; dot = strchr(dot, '.'))
        *dot = '/';
    const Script *kernel = sources->loaded.items[0];
    const char *slash = strrchr(kernel->file.name, '/');
    const char *beside =
        arena_format(arena, "%.*s%s.lua", slash ? (int)(slash + 1 - kernel->file.name) : 0,
                     kernel->file.name, stem);

    const SourceFile *file = find_embedded(arena_format(arena, LIBRARY_FOLDER "%s.lua", stem));
    if (!file && kernel->is_embedded)
        file = find_embedded(beside);
    else if (!file && access(beside, F_OK) == 0)
        return sources_load_path(sources, beside, diagnostic);
    if (!file)
        file = find_embedded(arena_format(arena, KERNELS_FOLDER "%s.lua", stem));
    if (!file)
        file = sources_find_shipped(arena, name);
    if (file)
        return sources_load_embedded(sources, file, diagnostic);
    diagnose(diagnostic, request,
             "there is no module '%s': no file %s, and none of that name among the shipped modules",
             name, beside);
    return NULL;
}

static const Script *known_module(const Sources *sources, const char *name)
{
    for (int i = 0; i < sources->modules.count; i++)
        if (strcmp(sources->modules.items[i].name, name) == 0)
            return sources->modules.items[i].script;
    return NULL;
}

static void adopt(Sources *sources, Module module)
{
    LIST_PUSH(&sources->arena, sources->modules, module);
    LIST_PUSH(&sources->arena, sources->loaded, module.script);
}

bool sources_adopt(Sources *sources, const char *name, const Sources *other, Diagnostic *diagnostic)
{
    adopt(sources, (Module){name, other->loaded.items[0]});
    for (int i = 0; i < other->modules.count; i++) {
        Module module = other->modules.items[i];
        const Script *known = known_module(sources, module.name);
        if (known && strcmp(known->file.text, module.script->file.text) != 0)
            return diagnose(diagnostic, NO_POSITION, "the module '%s' is both %s and %s",
                            module.name, known->file.name, module.script->file.name);
        if (!known)
            adopt(sources, module);
    }
    return true;
}

const Script *sources_load_module(Sources *sources, const char *name, Position request,
                                  Diagnostic *diagnostic)
{
    const Script *known = known_module(sources, name);
    if (known)
        return known;
    const Script *script = find_module(sources, name, request, diagnostic);
    if (script)
        LIST_PUSH(&sources->arena, sources->modules,
                  (Module){arena_format(&sources->arena, "%s", name), script});
    return script;
}
