/* Writes a kernel as a library that needs nothing of whet, once that has been built and validated.
 */
#ifndef WHET_AUTOTUNE_EXPORT_H
#define WHET_AUTOTUNE_EXPORT_H

#include "autotune/export/versions.h"
#include "autotune/tuning/sizes.h"

typedef struct {
    const char *path, *text;
} ExportFile;

/* A zeroed Export is ready. */
typedef struct {
    Arena arena;
    VersionList versions;
    LIST(ExportFile) files;
    const char *build; /* a command that compiles them */
    SizesList validated;
    SizesList skipped; /* awkward sizes at which the algorithm itself fails */
} Export;

/* All but the first set the setup's diagnostic. */
typedef enum { EXPORT_WRITTEN, EXPORT_INVALID, EXPORT_FAILED } ExportStatus;

ExportStatus export_kernel(Export *export, const Setup *setup, Database *database,
                           const char *folder);
void export_release(Export *export);

#endif
