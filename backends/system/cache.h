/* Files named by keys, in a folder that any number of processes share. An entry appears whole or
 * not at all. The least recently used ones go when the folder outgrows its limit. */
#ifndef WHET_BACKENDS_CACHE_H
#define WHET_BACKENDS_CACHE_H

#include "backends/system/files.h"
#include "backends/system/key.h"

#include <stdint.h>

typedef struct {
    char folder[1024];
    int64_t limit_bytes;
} Cache;

typedef struct {
    char text[1088];
} CachePath;

/* Uses $WHET_CACHE, else $XDG_CACHE_HOME/whet, else ~/.cache/whet, and makes it if need be. The
 * limit is $WHET_CACHE_MB megabytes, or 2000. */
bool cache_open(Cache *cache, Diagnostic *diagnostic);

CachePath cache_path(const Cache *cache, const Key *key);

/* Whether the entry is there. Asking counts as a use. */
bool cache_has(const Cache *cache, const Key *key);
void cache_forget(const Cache *cache, const Key *key);

bool cache_write(const Cache *cache, const Key *key, const Bytes *parts, int count,
                 Diagnostic *diagnostic);

/* Makes a file in a scratch folder the entry of each of the keys. They share its space if the
 * file system has hard links. */
bool cache_adopt(const Cache *cache, const char *path, const Key *keys, int count,
                 Diagnostic *diagnostic);

/* A new, empty folder, for the caller to remove. Trimming removes those that were abandoned. */
bool cache_scratch(const Cache *cache, CachePath *folder, Diagnostic *diagnostic);

#endif
