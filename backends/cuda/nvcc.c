/* The way leads through PTX, in which a variable that holds an address shows the linker's name for
 * it. Taking the address also instantiates a template. */
#include "backends/cuda/nvcc.h"

#include "backends/system/process.h"
#include "core/base/text.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool find(char path[PATH_MAX], Diagnostic *diagnostic)
{
    const char *named = getenv("WHET_NVCC");
    return process_find_program(named && *named ? named : NVCC_COMPILER, path, PATH_MAX) ||
           diagnose(diagnostic, NO_POSITION,
                    "nvcc was not found; put the CUDA toolkit's bin on the PATH, or name it in "
                    "WHET_NVCC");
}

bool nvcc_identify(Key *key, Diagnostic *diagnostic)
{
    char path[PATH_MAX];
    struct stat facts = {0};
    if (!find(path, diagnostic))
        return false;
    stat(path, &facts);
    key_add(key, &facts.st_size, sizeof facts.st_size);
    key_add(key, &facts.st_mtim, sizeof facts.st_mtim);
    return true;
}

static bool translate(Arena *arena, const char *folder, const char *text, const char *from,
                      const char *to, NameList options, Bytes *result, Diagnostic *diagnostic)
{
    char program[PATH_MAX];
    const char *source = arena_format(arena, "%s/variant.%s", folder, from);
    const char *output = arena_format(arena, "%s/variant.%s", folder, to);
    if (!find(program, diagnostic) || !file_write_text(source, text, diagnostic))
        return false;
    NameList line = {0};
    LIST_PUSH(arena, line, program);
    for (int i = 0; i < options.count; i++)
        LIST_PUSH(arena, line, options.items[i]);
    const char *rest[] = {arena_format(arena, "--%s", to), source, "-o", output, NULL};
    for (int i = 0; i < COUNT_OF(rest); i++)
        LIST_PUSH(arena, line, rest[i]);
    Process process;
    if (!process_start(&process, &(Command){.arguments = line.items}, diagnostic))
        return false;
    if (!process_finish(&process, INFINITY))
        return diagnose(diagnostic, NO_POSITION, "%.*s", (int)process.length, process.text);
    return file_read(arena, output, result, diagnostic);
}

/* Also blanks the variable's line, so that the module is what the source alone would give. */
static const char *take_name(Arena *arena, char *ptx, int index)
{
    char *line = strstr(ptx, arena_format(arena, " whet_address_%d = ", index));
    if (!line)
        return NULL;
    const char *value = strchr(line, '=') + 2;
    value += strncmp(value, "generic(", 8) == 0 ? 8 : 0;
    const char *name = arena_format(arena, "%.*s", (int)strcspn(value, ");"), value);
    while (line > ptx && line[-1] != '\n')
        line--;
    memset(line, ' ', strcspn(line, "\n"));
    return name;
}

bool nvcc_compile(Arena *arena, const char *text, NameList options, NameList names, Bytes *cubin,
                  Diagnostic *diagnostic)
{
    const char *root = getenv("TMPDIR");
    char *folder = arena_format(arena, "%s/nvcc.XXXXXX", root && *root ? root : "/tmp");
    if (!mkdtemp(folder))
        return diagnose(diagnostic, (Position){folder, 0}, "cannot make it: %s", strerror(errno));
    Text source = {.arena = arena};
    text_append(&source, "%sextern \"C\" {\n", text);
    for (int i = 0; i < names.count; i++)
        text_append(&source, "__device__ const void *whet_address_%d = (const void *)%s;\n", i,
                    names.items[i]);
    text_append(&source, "}\n");

    Bytes ptx = {0};
    bool built =
        translate(arena, folder, text_string(&source), "cu", "ptx", options, &ptx, diagnostic);
    for (int i = 0; built && i < names.count; i++) {
        const char *name = take_name(arena, (char *)ptx.data, i);
        built = name || diagnose(diagnostic, NO_POSITION, "error: nvcc left %s out of the module",
                                 names.items[i]);
        names.items[i] = name;
    }
    built = built && translate(arena, folder, ptx.data, "ptx", "cubin", options, cubin, diagnostic);
    folder_remove(folder);
    return built;
}
