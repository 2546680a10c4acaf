/* Users' text, made to stay text wherever whet puts it. Generated code has no names but those that
 * its printer makes, SQL has bound values, and programs are started without a shell. */
#ifndef WHET_CORE_QUOTE_H
#define WHET_CORE_QUOTE_H

#include "core/base/names.h"

/* The words as a POSIX shell takes them, with a space between each two. */
const char *quote_for_shell(Arena *arena, NameList words);
const char *quote_word_for_shell(Arena *arena, const char *word);

/* String literals, with their quotation marks. That for C also serves C++, OpenCL C and CUDA. */
const char *quote_for_c(Arena *arena, const char *text);
const char *quote_for_lua(Arena *arena, const char *text);

/* One line that neither ends nor continues a comment in C, Fortran, Lua, make or CMake. */
const char *quote_for_comment(Arena *arena, const char *text);

/* Replaces by '?', in place, whatever a terminal would obey, except tabs and new lines. */
char *quote_for_terminal(char *text);

#endif
