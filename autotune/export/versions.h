/* The versions of a kernel that an export holds: which variant serves which sizes. */
#ifndef WHET_AUTOTUNE_VERSIONS_H
#define WHET_AUTOTUNE_VERSIONS_H

#include "autotune/database/database.h"
#include "autotune/tuning/setup.h"
#include "core/lower/lower.h"

typedef struct {
    const int64_t *sizes; /* that it is specialised for; NULL if it takes any */
    const char *knobs;    /* a JSON object; NULL for the plain algorithm */
    const char *compiler; /* that the knobs name, or NULL */
    bool tuned;           /* the knobs come from recorded results */
    double seconds;       /* as recorded, for a specialised version; otherwise 0 */
    Unit *unit;
    const Program *program;
} Version;

typedef LIST(Version) VersionList;

/* Adds a version for the sizes of the options, or without any, for each set of sizes that has a
 * winner here. The last version is a general one: the fastest variant at the largest of those
 * sizes that assumes nothing about them; else a first guess; else the plain algorithm. Release the
 * list even after a failure. */
bool versions_choose(VersionList *versions, Arena *arena, const Setup *setup, Database *database);

/* The same with the plain algorithm: for the sizes of the options, if any, and for any size. */
bool versions_plain(VersionList *versions, Arena *arena, const Setup *setup);
void versions_release(VersionList versions);

/* "n=124,ndat=17160: lines=32,compiler=clang (1.83 ms, measured)" */
const char *version_describe(Arena *arena, const Setup *setup, const Version *version);

/* "magic_per_at_124x17160" */
const char *version_entry(Arena *arena, const Version *version, const char *function);

#endif
