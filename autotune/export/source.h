/* The C files of an exported library. */
#ifndef WHET_AUTOTUNE_SOURCE_H
#define WHET_AUTOTUNE_SOURCE_H

#include "autotune/export/export.h"

typedef struct {
    const char *text;
    const char *whole;         /* the same code, needing no other file */
    const char *device_source; /* NULL for a cpu */
    const char *device_extension;
} PartSource;

/* The prototype of a kernel on a cpu, under a comment on its arrays. */
const char *source_declaration(Arena *arena, const ExportKernel *kernel);

/* For a device, this also sets the kernel's declarations and the part's flags. */
PartSource source_of_part(Export *export, ExportKernel *kernel, ExportPart *part);

/* The function that chooses among the kernel's instruction sets. */
const char *source_chooser(Export *export, const ExportKernel *kernel);

const char *source_header(Export *export);

#endif
