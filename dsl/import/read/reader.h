/* What the files that turn libclang's cursors into nodes share. */
#ifndef WHET_IMPORT_READER_H
#define WHET_IMPORT_READER_H

#include "dsl/import/read/libclang.h"
#include "dsl/import/read/outline.h"
#include "dsl/import/read/syntax.h"

typedef LIST(ClangCursor) CursorList;

typedef struct {
    ClangCursor cursor;
    const Node *node;
} Declared;

typedef struct {
    Arena *arena;
    Libclang clang;
    bool is_opencl;
    LIST(Declared) declared;
    Outline outline; /* of the function being read */
    int depth;
} Reader;

/* Copies the string and disposes of it. */
const char *reader_text(Reader *reader, ClangString string);
Position reader_position(Reader *reader, ClangLocation location);
CursorList reader_children(Reader *reader, ClangCursor cursor);
const CType *reader_type(Reader *reader, ClangType written);

/* A variable or a function. Each is read once. */
const Node *reader_declaration(Reader *reader, ClangCursor cursor);

#endif
