#include "backends/system/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_MEGABYTES = 2000,
    IN_USE_SECONDS = 60,           /* a newer entry may be about to be loaded, and stays */
    ABANDONED_SECONDS = 24 * 3600, /* after which nobody is writing a draft or a scratch folder */
    BLOCK_BYTES = 4096,
    KEY_LENGTH = sizeof(Key) - 1,
};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool cache_open(Cache *cache, Diagnostic *diagnostic)
{
    const char *root = setting("WHET_CACHE"), *below = "";
    if (!root && (root = setting("XDG_CACHE_HOME")))
        below = "/whet";
    if (!root && (root = setting("HOME")))
        below = "/.cache/whet";
    if (!root)
        return diagnose(diagnostic, NO_POSITION,
                        "there is no home folder for the build cache; set WHET_CACHE to a folder");

    /* A relative path gets "./", so that no compiler takes it for an option. */
    if ((size_t)snprintf(cache->folder, sizeof cache->folder, "%s%s%s", *root == '/' ? "" : "./",
                         root, below) >= sizeof cache->folder)
        return diagnose(diagnostic, NO_POSITION,
                        "the build cache's path is too long; set WHET_CACHE to a shorter one");
    const char *limit = setting("WHET_CACHE_MB");
    char *end = NULL;
    long long megabytes = limit ? strtoll(limit, &end, 10) : DEFAULT_MEGABYTES;
    if ((end && *end) || megabytes < 1 || megabytes > INT32_MAX)
        return diagnose(diagnostic, NO_POSITION,
                        "WHET_CACHE_MB is '%s'; give a whole number of megabytes", limit);
    cache->limit_bytes = megabytes * 1000000;
    if (!folder_make(cache->folder, &(Diagnostic){0}) || access(cache->folder, W_OK | X_OK))
        return diagnose(diagnostic, (Position){cache->folder, 0},
                        "cannot keep the build cache here: %s; set WHET_CACHE to a writable folder",
                        strerror(errno));
    struct statvfs mount;
    if (statvfs(cache->folder, &mount) == 0 && mount.f_flag & ST_NOEXEC)
        return diagnose(diagnostic, (Position){cache->folder, 0},
                        "cannot keep the build cache here, as the file system is mounted noexec; "
                        "set WHET_CACHE to a folder from which code may run");
    return true;
}

static CachePath path_of(const Cache *cache, const char *name)
{
    CachePath path;
    snprintf(path.text, sizeof path.text, "%s/%.60s", cache->folder, name);
    return path;
}

CachePath cache_path(const Cache *cache, const Key *key)
{
    return path_of(cache, key->text);
}

bool cache_has(const Cache *cache, const Key *key)
{
    CachePath path = cache_path(cache, key);
    return utimensat(AT_FDCWD, path.text, NULL, 0) == 0 || access(path.text, R_OK) == 0;
}

void cache_forget(const Cache *cache, const Key *key)
{
    CachePath path = cache_path(cache, key);
    unlink(path.text);
}

typedef struct {
    Key key;
    time_t used;
    int64_t bytes;
} Entry;

/* In whole blocks, as many entries are tiny. */
static int64_t bytes_taken(const struct stat *facts)
{
    return (facts->st_size / BLOCK_BYTES + 1) * BLOCK_BYTES;
}

static int compare_use(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    return (a->used > b->used) - (a->used < b->used);
}

/* The folder may be one that the user keeps other things in, so only our own names are touched. */
static void trim(const Cache *cache)
{
    DIR *folder = opendir(cache->folder);
    if (!folder)
        return;
    Arena arena = {0};
    LIST(Entry) entries = {0};
    int64_t total = 0;
    time_t now = time(NULL);
    for (struct dirent *found; (found = readdir(folder));) {
        const char *name = found->d_name;
        bool keyed = strspn(name, "0123456789abcdef") == KEY_LENGTH;
        struct stat facts;
        if (fstatat(dirfd(folder), name, &facts, AT_SYMLINK_NOFOLLOW) || !facts.st_nlink)
            continue;
        if (keyed && !name[KEY_LENGTH] && S_ISREG(facts.st_mode)) {
            Entry entry = {.used = facts.st_mtime,
                           .bytes = bytes_taken(&facts) / (int64_t)facts.st_nlink};
            memcpy(entry.key.text, name, KEY_LENGTH);
            LIST_PUSH(&arena, entries, entry);
            total += entry.bytes;
        } else if (((keyed && strstr(name, ".part")) || !strncmp(name, "whet-scratch-", 13)) &&
                   now - facts.st_mtime > ABANDONED_SECONDS) {
            CachePath path = path_of(cache, name);
            folder_remove(path.text);
        }
    }
    closedir(folder);
    if (entries.count)
        qsort(entries.items, (size_t)entries.count, sizeof(Entry), compare_use);
    for (int i = 0; i < entries.count && total > cache->limit_bytes / 8 * 7; i++) {
        if (now - entries.items[i].used < IN_USE_SECONDS)
            break;
        /* Another process may have used it since the scan. */
        CachePath path = cache_path(cache, &entries.items[i].key);
        struct stat facts;
        if (stat(path.text, &facts) ||
            (facts.st_mtime == entries.items[i].used && !unlink(path.text)))
            total -= entries.items[i].bytes;
    }
    arena_release(&arena);
}

/* The ledger holds what all processes have added since the last trim, which spares each of them a
 * scan of the folder. Its lock keeps any addition from being lost, and lets one trim at a time. */
static void account(const Cache *cache, const char *added)
{
    CachePath path = path_of(cache, "whet-ledger");
    struct stat facts;
    int ledger = stat(added, &facts) ? -1 : open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (ledger < 0)
        return;
    flock(ledger, LOCK_EX);
    int64_t bytes = 0;
    if (pread(ledger, &bytes, sizeof bytes, 0) < 0 || bytes < 0 || bytes > cache->limit_bytes)
        bytes = cache->limit_bytes;
    bytes += bytes_taken(&facts);
    bool due = bytes > cache->limit_bytes / 8;
    if (pwrite(ledger, &(int64_t){due ? 0 : bytes}, sizeof bytes, 0) < 0 || due)
        trim(cache);
    close(ledger);
}

bool cache_write(const Cache *cache, const Key *key, const Bytes *parts, int count,
                 Diagnostic *diagnostic)
{
    CachePath path = cache_path(cache, key);
    if (!file_write(path.text, parts, count, diagnostic))
        return false;
    account(cache, path.text);
    return true;
}

/* Where the file system has no hard links, each key gets a copy. */
static bool adopt_copies(const Cache *cache, const char *path, const Key *keys, int count,
                         Diagnostic *diagnostic)
{
    Arena arena = {0};
    Bytes contents;
    bool copied = file_read(&arena, path, &contents, diagnostic);
    for (int i = 0; i < count && copied; i++)
        copied = cache_write(cache, &keys[i], &contents, 1, diagnostic);
    arena_release(&arena);
    return copied;
}

bool cache_adopt(const Cache *cache, const char *path, const Key *keys, int count,
                 Diagnostic *diagnostic)
{
    for (int i = 0; i < count; i++) {
        CachePath entry = cache_path(cache, &keys[i]);
        if (link(path, entry.text) && errno != EEXIST)
            return adopt_copies(cache, path, keys + i, count - i, diagnostic);
    }
    account(cache, path);
    return true;
}

bool cache_scratch(const Cache *cache, CachePath *folder, Diagnostic *diagnostic)
{
    *folder = path_of(cache, "whet-scratch-XXXXXX");
    if (mkdtemp(folder->text))
        return true;
    return diagnose(diagnostic, (Position){cache->folder, 0},
                    "cannot write to the build cache: %s; free some space, or set WHET_CACHE to "
                    "another folder",
                    strerror(errno));
}
