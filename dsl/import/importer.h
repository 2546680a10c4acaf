/* The state of one import, and its steps. import.c lists them in order.
 *
 * They work on the core's IR, with these additions: integers are divided as in C, by EXPR_DIVIDE
 * and EXPR_REMAINDER; STMT_LET holds a loaded value; STMT_BARRIER is the author's; and a store or a
 * STMT_LET that is marked atomic takes the result of an atomic function. */
#ifndef WHET_IMPORT_IMPORTER_H
#define WHET_IMPORT_IMPORTER_H

#include "core/analysis/access.h"
#include "dsl/import/import.h"

#include <setjmp.h>

typedef enum {
    ROLE_DATA,   /* a scalar */
    ROLE_OFFSET, /* a scalar that subscripts or bounds depend on */
    ROLE_SIZE,
    ROLE_ARRAY,
} Role;

typedef struct {
    const char *name;
    const Node *node; /* NULL for a size that the import adds, and for a function's result */
    Role role;
    bool is_declared; /* the user or an array's type has settled the role */

    const Symbol *symbol;
    const Expr *value; /* the default, once it is known */
    bool is_fixed;     /* the user gave it */
    bool is_groups;    /* added to count work-groups */
    bool is_extent;    /* added for an array, so it is as small as the needs allow */

    const Array *array;     /* NULL once it proves unused */
    bool has_first_extent;  /* from its type */
    const char *shape_text; /* from the user */
} Parameter;

/* One of the three dimensions of a launch. Without groups, `item` is NULL and `items` is 1. */
typedef struct {
    Symbol *group, *item;
    const Expr *groups, *items;
    const Symbol *open; /* stands for the number of groups until that is settled */
    int64_t given;      /* the user's number of groups, if it is a plain number */
    int64_t local;      /* the items of a group, once known */
} Dimension;

/* A name of the author's for a value that is worked out wherever it is used. */
typedef struct {
    const Expr *value;
    const Array *variable;
    Position position;
} Hint;

typedef struct {
    Unit *unit;
    const ImportRequest *request;
    Syntax syntax;
    jmp_buf failure;
    NameList notes;

    /* The source is translated twice. The survey takes every integer for an index, and finds the
     * parameters' roles and whether work-groups matter. */
    bool is_survey, asks_for_groups, has_groups;
    LIST(Parameter *) parameters;
    Dimension dimensions[3];
    const Facts *facts; /* of the parameters */
    const Stmt *body;
    LIST(Hint) hints;
    Map unnamed;          /* the variables and values that the author did not write */
    ExprList needs;       /* margins of the parameters, which the defaults must satisfy */
    ExprList assumptions; /* those of them on which a shape rests */
} Importer;

/* Ends the import with a diagnostic. */
_Noreturn void importer_fail(Importer *importer, Position position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void importer_refuse(Importer *importer, Position position, const char *construct);
void importer_note(Importer *importer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Replaces a symbol in the body, the hints, the needs, the shapes and the launch. */
void importer_substitute(Importer *importer, const Symbol *symbol, const Expr *value);

/* parameters.c */
void parameters_declare(Importer *importer);
void parameters_make_symbols(Importer *importer);
ExprList parameters_read_formulas(Importer *importer, const char *option, const char *text);
Parameter *parameter_add(Importer *importer, const Node *node); /* NULL: the result */
Parameter *parameter_add_size(Importer *importer, const char *name);
Parameter *parameter_named(const Importer *importer, const char *name);
Parameter *parameter_of(const Importer *importer, const Symbol *symbol);
Parameter *parameter_of_array(const Importer *importer, const Array *array);
bool expr_is_of_parameters(const Expr *expr);

/* defaults.c: gives every parameter a default, so that the needs hold if they can. */
void defaults_choose(Importer *importer);

/* False while the index has a parameter with no value. */
bool defaults_evaluate(Importer *importer, const Expr *index, int64_t *value);

/* translate/: the code of one work-item, in which every variable is an array of rank 0. */
const Stmt *translate_entry(Importer *importer);

/* write/ */
const char *write_kernel_file(Importer *importer);
const char *write_assumptions(Importer *importer); /* or NULL */

#endif
