#include "backends/system/key.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

void key_add(Key *key, const void *bytes, size_t count)
{
    XXH128_hash_t parts[2] = {XXH3_128bits(key->text, strlen(key->text)),
                              XXH3_128bits(bytes, count)};
    XXH128_hash_t hash = XXH3_128bits(parts, sizeof parts);
    snprintf(key->text, sizeof key->text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

void key_add_text(Key *key, const char *text)
{
    key_add(key, text, strlen(text));
}

bool key_equal(const Key *first, const Key *second)
{
    return strcmp(first->text, second->text) == 0;
}
