#include "backends/system/files.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(Diagnostic *diagnostic, const char *path, const char *action)
{
    return diagnose(diagnostic, (Position){path, 0}, "cannot %s: %s", action, strerror(errno));
}

bool file_read(Arena *arena, const char *path, Bytes *contents, Diagnostic *diagnostic)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return refuse(diagnostic, path, "read it");
    struct stat facts;
    bool read = fstat(fileno(file), &facts) == 0;
    if (read) {
        char *data = arena_allocate(arena, (size_t)facts.st_size + 1);
        *contents = (Bytes){data, fread(data, 1, (size_t)facts.st_size, file)};
        read = !ferror(file);
    }
    if (!read)
        refuse(diagnostic, path, "read it");
    fclose(file);
    return read;
}

/* If it fails, errno says why. */
static bool write_parts(const char *path, const Bytes *parts, int count)
{
    FILE *file = fopen(path, "wbe");
    bool written = file;
    for (int i = 0; i < count && written; i++)
        written = !parts[i].size || fwrite(parts[i].data, parts[i].size, 1, file) == 1;
    return file && fclose(file) == 0 && written;
}

bool file_write(const char *path, const Bytes *parts, int count, Diagnostic *diagnostic)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode))
        return write_parts(path, parts, count) || refuse(diagnostic, path, "write it");

    /* Threads of other machines, or of other containers, may have this one's number. */
    uint64_t mark = (uint64_t)gettid();
    (void)!getrandom(&mark, sizeof mark, GRND_NONBLOCK);
    char real[PATH_MAX], draft[PATH_MAX + 32];
    const char *target = exists && realpath(path, real) ? real : path;
    snprintf(draft, sizeof draft, "%s.%" PRIx64 ".part", target, mark);
    if (write_parts(draft, parts, count) && rename(draft, target) == 0)
        return true;
    refuse(diagnostic, path, "write it");
    unlink(draft);
    return false;
}

bool file_write_text(const char *path, const char *text, Diagnostic *diagnostic)
{
    return file_write(path, &(Bytes){text, strlen(text)}, 1, diagnostic);
}

int path_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

const char *path_absolute(Arena *arena, const char *path)
{
    char here[PATH_MAX];
    return *path == '/' || !getcwd(here, sizeof here) ? path
                                                      : arena_format(arena, "%s/%s", here, path);
}

/* If it fails, errno says why there can be no such folder. */
static bool make_one(const char *path)
{
    struct stat facts;
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno == EEXIST ? ENOTDIR : errno;
    bool exists = stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
    errno = cause;
    return exists;
}

bool folder_make(const char *path, Diagnostic *diagnostic)
{
    char parent[PATH_MAX];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        if (*parent && !make_one(parent))
            return refuse(diagnostic, path, "make this folder");
    }
    return make_one(path) || refuse(diagnostic, path, "make this folder");
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
