/* Builds an exported source, and compares it with the algorithm. */
#ifndef WHET_AUTOTUNE_VALIDATE_H
#define WHET_AUTOTUNE_VALIDATE_H

#include "autotune/export/export.h"

/* `text` is the part's source, whole. Notes in the part the sizes at which it ran. */
ExportStatus validate_part(Arena *arena, ExportPart *part, const char *text);

#endif
