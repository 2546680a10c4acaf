/* From an OpenCL C kernel or a C function to the text of a kernel file. */
#ifndef WHET_IMPORT_H
#define WHET_IMPORT_H

#include "dsl/import/read/syntax.h"

/* The texts are as the user typed them. */
typedef struct {
    SyntaxRequest source;
    const char *global, *local; /* "n,m" and "16,16"; or NULL */
    NameList sizes, scalars;    /* "n=64,m=32" */
    NameList shapes;            /* "a=n,m + 1" */
} ImportRequest;

typedef enum {
    ORIGINAL_VALUE,  /* a size or a scalar */
    ORIGINAL_ARRAY,  /* an array of the kernel file */
    ORIGINAL_LOCAL,  /* work-group memory that the host sizes */
    ORIGINAL_UNUSED, /* a pointer that the kernel file leaves out */
    ORIGINAL_RESULT, /* what a C function returns */
} OriginalKind;

typedef struct {
    OriginalKind kind;
    const char *name;
    Type type;      /* as the original has it */
    bool is_global; /* a variable of the C file, and no parameter */
    bool is_external, is_written;
    int64_t bytes;
} OriginalArgument;

/* With what it takes to run the original as the kernel file runs at its defaults. */
typedef struct {
    const char *name;
    const char *text; /* up to, and without, `return kernel` */
    NameList notes;   /* what was guessed or assumed */
    LIST(OriginalArgument) arguments;
    int64_t global[3], local[3]; /* the latter is zeros where groups do not matter */
    bool depends_on_order;       /* it uses what an atomic function returns */
} Imported;

/* The result lives in `unit`, whose diagnostic tells why a source is refused. */
bool import_source(Unit *unit, const ImportRequest *request, Imported *imported);

#endif
