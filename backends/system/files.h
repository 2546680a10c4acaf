/* Whole files and folders. */
#ifndef WHET_BACKENDS_FILES_H
#define WHET_BACKENDS_FILES_H

#include "core/base/arena.h"
#include "core/base/diagnostic.h"

typedef struct {
    const void *data;
    size_t size;
} Bytes;

/* The contents are followed by a zero byte. */
bool file_read(Arena *arena, const char *path, Bytes *contents, Diagnostic *diagnostic);

/* Readers see the old file or all of the new one, which holds the parts in order. A link is
 * followed, and a pipe or a device is written to, not replaced. */
bool file_write(const char *path, const Bytes *parts, int count, Diagnostic *diagnostic);
bool file_write_text(const char *path, const char *text, Diagnostic *diagnostic);

/* That of "a/b/" in "a/b/c". */
int path_folder_length(const char *path);

/* One that still leads there after a change of the working folder. Links stay as they are. */
const char *path_absolute(Arena *arena, const char *path);

/* Makes any missing parents too. */
bool folder_make(const char *path, Diagnostic *diagnostic);

/* Removes what it can of a folder and all that it holds. */
void folder_remove(const char *path);

#endif
