/* The files of existing source. Each is read once, so an edit never reaches a run in progress. */
#ifndef WHET_AUTOTUNE_NATIVE_FILES_H
#define WHET_AUTOTUNE_NATIVE_FILES_H

#include "backends/system/key.h"
#include "core/base/map.h"
#include "core/base/names.h"

enum { LIMIT_SOURCE_FILE_MB = 64 };

typedef struct {
    const char *path, *folder; /* absolute; the folder ends in a slash */
    const char *text;          /* NULL: it is not text, or is too large */
    Key key;
    int watched_by; /* the number of the last gathering that covered it */
} NativeFile;

/* Some of them as one text: see includes.h. */
typedef struct {
    const char *text;
    NameList flags; /* the variant's, with absolute paths, and the folders that it still needs */
    Key outside;    /* covers what the compiler will read for itself: <headers>, modules, objects */
    bool is_whole;  /* it needs no other file of the user's */
} Gathered;

typedef struct {
    Arena arena;
    Key request;
    Gathered gathered;
} KeptGathering;

typedef struct NativeFiles {
    Arena arena;
    Map by_path;

    /* Only the latest are kept, as each variant may have a text or flags of its own. */
    KeptGathering kept[32];
    int gatherings;
} NativeFiles;

NativeFiles *native_files_open(void);
void native_files_close(NativeFiles *files); /* accepts NULL */

/* NULL if there is no such file to read. */
NativeFile *native_files_read(NativeFiles *files, const char *name);

/* Whether this is a file that has been read. */
bool native_files_hold(const NativeFiles *files, const char *path);

/* Without a byte-order mark, and with a line feed alone at the end of each line. */
const char *native_plain_text(Arena *arena, const char *text);

#endif
