/* The text of an exported C library. */
#ifndef WHET_AUTOTUNE_LIBRARY_H
#define WHET_AUTOTUNE_LIBRARY_H

#include "autotune/export/versions.h"

typedef struct {
    const char *header;        /* NAME.h */
    const char *source;        /* NAME.c */
    const char *whole;         /* the source with the header in place of its #include */
    const char *device_source; /* NULL for a cpu */
    const char *device_extension;
    const char *build; /* a command that compiles it */
    NameList flags;    /* that it needs beyond the cpu backend's own */
} Library;

Library library_write(Arena *arena, const Setup *setup, VersionList versions);

#endif
