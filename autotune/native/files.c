#include "autotune/native/files.h"

#include "backends/system/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

NativeFiles *native_files_open(void)
{
    Arena arena = {0};
    NativeFiles *files = ARENA_NEW(&arena, NativeFiles, 1);
    files->arena = arena;
    files->by_path = (Map){.arena = &files->arena, .by_text = true};
    return files;
}

void native_files_close(NativeFiles *files)
{
    if (!files)
        return;
    for (int i = 0; i < COUNT_OF(files->kept); i++)
        arena_release(&files->kept[i].arena);
    Arena arena = files->arena;
    arena_release(&arena);
}

const char *native_plain_text(Arena *arena, const char *text)
{
    char *plain = arena_allocate(arena, strlen(text) + 2), *to = plain;
    for (text += strncmp(text, "\xEF\xBB\xBF", 3) ? 0 : 3; *text; text++)
        if (*text != '\r' || text[1] != '\n')
            *to++ = (char)(*text == '\r' ? '\n' : *text);
    if (to > plain && to[-1] != '\n')
        *to = '\n';
    return plain;
}

static bool read_contents(Arena *arena, NativeFile *file)
{
    Arena scratch = {0};
    Bytes bytes;
    bool read = file_read(&scratch, file->path, &bytes, &(Diagnostic){0});
    if (read) {
        key_add(&file->key, bytes.data, bytes.size);
        file->text = strlen(bytes.data) == bytes.size ? native_plain_text(arena, bytes.data) : NULL;
    }
    arena_release(&scratch);
    return read;
}

NativeFile *native_files_read(NativeFiles *files, const char *name)
{
    char path[PATH_MAX];
    struct stat facts;
    if (!realpath(name, path) || stat(path, &facts) || !S_ISREG(facts.st_mode))
        return NULL;
    NativeFile *file = (NativeFile *)map_get(&files->by_path, path);
    if (file)
        return file;
    file = ARENA_NEW(&files->arena, NativeFile, 1);
    file->path = arena_format(&files->arena, "%s", path);
    file->folder = arena_format(&files->arena, "%.*s", (int)(strrchr(path, '/') + 1 - path), path);
    if (facts.st_size > LIMIT_SOURCE_FILE_MB << 20)
        key_add(&file->key, &facts.st_mtim, sizeof facts.st_mtim);
    else if (!read_contents(&files->arena, file))
        return NULL;
    map_put(&files->by_path, file->path, file);
    return file;
}

bool native_files_hold(const NativeFiles *files, const char *path)
{
    char absolute[PATH_MAX];
    return realpath(path, absolute) && map_get(&files->by_path, absolute);
}
