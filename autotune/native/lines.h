/* Source text line by line, as a preprocessor sees it. */
#ifndef WHET_AUTOTUNE_LINES_H
#define WHET_AUTOTUNE_LINES_H

#include "dsl/native.h"

const char *line_next(const char *line);
const char *line_skip_blanks(const char *at);
size_t line_name_length(const char *at);

/* What follows "#WORD" at the start of a line, or NULL. */
const char *line_after_directive(const char *line, const char *word);

/* Whether a comment is open at the end of a line of C. */
bool line_ends_in_comment(const char *at, bool in_comment);

/* The text after the variant's macros, which replace any definitions that it has of their names. */
const char *native_define(Arena *arena, const Native *native, const char *text);

/* Without the #line marks, which only a compiler's messages need. */
const char *native_readable(Arena *arena, const char *text);

#endif
