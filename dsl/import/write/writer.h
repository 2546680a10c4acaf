/* What the files that write the kernel file share. */
#ifndef WHET_IMPORT_WRITER_H
#define WHET_IMPORT_WRITER_H

#include "core/base/text.h"
#include "dsl/import/importer.h"

typedef struct {
    Importer *importer;
    Unit *unit;
    Text text;
    int depth;
    Map names;       /* of symbols and arrays, in Lua */
    Map plain;       /* the named values that are plain Lua numbers */
    NameList in_use; /* Lua's names in scope */
    NameList labels; /* of the loops so far */
    bool divides;    /* as C does, for which the file defines functions */
} Writer;

/* expressions.c */
const char *write_expr(Writer *writer, const Expr *expr);

/* Where the language converts to the expression's type by itself: a store, a subscript, a bound. */
const char *write_converted(Writer *writer, const Expr *expr);
const char *write_element(Writer *writer, const Array *array, const Expr *const *subscripts);
const char *write_type(Writer *writer, Type type); /* conditions are stored as bytes */

/* lines.c: indents a line, and breaks it where it is too long. */
void write_line(Writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
