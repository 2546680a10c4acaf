/* Existing source as one text, with the headers that it includes written into it. Each file is read
 * once, so an edit never reaches a run in progress, and a key of the text covers all that is built.
 */
#ifndef WHET_AUTOTUNE_INCLUDES_H
#define WHET_AUTOTUNE_INCLUDES_H

#include "backends/system/key.h"
#include "dsl/native.h"

typedef struct NativeFiles NativeFiles;

NativeFiles *native_files_open(void);
void native_files_close(NativeFiles *files); /* accepts NULL */

/* Whether this is a file that has been read. */
bool native_files_hold(const NativeFiles *files, const char *path);

typedef struct {
    const char *text;
    NameList flags; /* the variant's, with absolute paths, and the folders that it still needs */
    Key outside;    /* covers what the compiler will read for itself: <headers>, modules, objects */
    bool is_whole;  /* it needs no other file of the user's */
} Gathered;

/* The result lasts until the files are closed. NULL, with the diagnostic set, if one cannot be
 * read.
 */
const Gathered *native_gather(NativeFiles *files, const Native *native, Diagnostic *diagnostic);

/* Whether the first file's name ends in one of these, which end with NULL. */
bool native_ends_in(const Native *native, const char *const *endings);

#endif
