/* Writes the best known variant of existing source with its knobs set, once that is validated. */
#ifndef WHET_AUTOTUNE_NATIVE_EXPORT_H
#define WHET_AUTOTUNE_NATIVE_EXPORT_H

#include "autotune/export/export.h"

/* Set `function` and `tuning`, and leave the rest zero. Release the arena afterwards. */
typedef struct {
    const char *function;
    const TuneOptions *tuning; /* to tune first; or NULL */
    Arena arena;
    LIST(ExportFile) files;
    const char *knobs; /* a JSON object */
    const char *build; /* a command that compiles the files; for a device, the compiler's options */
    bool tuned;
    bool fixes_sizes; /* it serves the sizes that it was validated at alone */
    ReferenceKind reference;
} NativeExport;

ExportStatus native_export(NativeExport *export, const Setup *setup, Database *database,
                           const char *folder);

#endif
