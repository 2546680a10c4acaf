/* Existing source as one text, with the headers that it includes written into it, so that a key of
 * the text covers all that is built. */
#ifndef WHET_AUTOTUNE_INCLUDES_H
#define WHET_AUTOTUNE_INCLUDES_H

#include "autotune/native/files.h"
#include "dsl/native.h"

/* The result lasts until the next call. NULL, with the diagnostic set, if a file cannot be read. */
const Gathered *native_gather(NativeFiles *files, const Native *native, Diagnostic *diagnostic);

/* Whether the first file's name ends in one of these, which end with NULL. */
bool native_ends_in(const Native *native, const char *const *endings);

#endif
