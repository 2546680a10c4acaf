#include "tests/support/support.h"

#include "core/base/text.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Arena arena;
static char *folder;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    if (getpid() == owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        folder = arena_format(&arena, "%s/whet test.XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(folder));
        owner = getpid();
        atexit(remove_folder);
        setenv("WHET_DB", arena_format(&arena, "%s/whet.db", folder), 1);
        const char *shared = getenv("TEST_SHARES_CACHE") ? getenv("WHET_TEST_CACHE") : NULL;
        setenv("WHET_CACHE", shared ? shared : arena_format(&arena, "%s/cache", folder), 1);
        setenv("WHET_LOCK", arena_format(&arena, "%s/lock", folder), 1);
    }
    return arena_format(&arena, "%s/%s", folder, name);
}

const char *scratch_write(const char *name, const char *text)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(arena_format(&arena, "%.*s", (int)(slash - name), name)), 0777);
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *support_read(const char *path)
{
    Text text = {.arena = &arena};
    FILE *file = fopen(path, "r");
    if (!file) {
        fail_msg("cannot read %s", path);
        return "";
    }
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, file));)
        text_append(&text, "%.*s", (int)count, block);
    fclose(file);
    return text_string(&text);
}

const char *support_shared(const char *name)
{
    const char *path = arena_format(&arena, "%s/../shared/%s", TEST_SOURCE_DIR, name);
    if (access(path, R_OK) != 0) {
        print_message("skipped: there is no ../shared/%s\n", name);
        skip();
    }
    return path;
}

bool support_full(void)
{
    const char *value = getenv("WHET_TEST_FULL");
    return value && strcmp(value, "1") == 0;
}

void support_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    fprintf(stderr, "expected \"%s\" in:\n%s\n", part, text ? text : "(null)");
    _fail(file, line);
}
