/* What the files of an export say about themselves, as lines of text. */
#ifndef WHET_AUTOTUNE_COMMENTS_H
#define WHET_AUTOTUNE_COMMENTS_H

#include "autotune/export/export.h"

/* What a function returns when the device fails, or the processor has none of the sets. */
enum { RETURN_NO_DEVICE = 3 };

NameList comment_on_library(Export *export);
NameList comment_on_part(Arena *arena, const ExportPart *part);

const char *comment_in_c(Arena *arena, NameList lines);
const char *comment_in_fortran(Arena *arena, NameList lines);

#endif
