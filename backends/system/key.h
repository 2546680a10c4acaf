/* Hashes of 128 bits, which name cached files and recorded results. */
#ifndef WHET_BACKENDS_KEY_H
#define WHET_BACKENDS_KEY_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed Key is the hash of nothing. */
typedef struct {
    char text[33]; /* hexadecimal */
} Key;

/* Each addition is a field of its own: "ab" then "c" differs from "a" then "bc". */
void key_add(Key *key, const void *bytes, size_t count);
void key_add_text(Key *key, const char *text);
bool key_equal(const Key *first, const Key *second);

#endif
