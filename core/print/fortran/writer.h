/* The state that the parts of the Fortran printer share. */
#ifndef WHET_CORE_FORTRAN_WRITER_H
#define WHET_CORE_FORTRAN_WRITER_H

#include "core/print/fortran/fortran.h"
#include "core/print/printer.h"

/* A procedure declares all at its top, so blocks that follow one another share their variables. */
typedef struct {
    const char *name, *type, *bounds;
} Variable;

typedef struct {
    Unit *unit;
    const Kernel *kernel;
    const Program *program; /* NULL for a procedure that only passes the arguments on */
    NameList *helpers;      /* NULL in a declaration, which can call none */
    bool assumes_sizes;     /* array arguments are declared as x(*) */
    bool takes_only_used;   /* of the arguments, as compilers warn of the others */
    Text text;
    int indent;
    size_t budget; /* nodes that the current expression may still print */

    Scope scope; /* in lower case */
    LIST(Variable) variables;
    Map variables_by_name; /* likewise */
    NameList locals;       /* the variables of the blocks so far, but for counters */
    NameList argument_names;
    Map names;          /* of symbols and arrays */
    Map shapes;         /* by storage: the array whose shape it has, if it keeps subscripts */
    Map threads;        /* by array with a part for each thread: the subscript for that */
    const char *thread; /* the number of the thread that runs the current statement */
} Writer;

#define WRITER_FORMAT(writer, ...) arena_format(&(writer)->unit->arena, __VA_ARGS__)

/* names.c. `procedure` is the name of the one that is being written. */
Writer writer_new(Unit *unit, const Kernel *kernel, const Program *program, const char *procedure);

/* A name that nothing in scope has. With a type, the procedure will declare it. */
const char *writer_name(Writer *writer, const void *object, const char *wish, bool numbered,
                        const char *type, const char *bounds);
const char *writer_array(const Writer *writer, const Array *array);

/* lines.c. A line that is too long is continued. */
void writer_line(Writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* arrays.c */
void writer_find_shapes(Writer *writer);

/* "(0:n - 1, m)", or "" for a single value. `more` is a further dimension, or NULL. */
const char *writer_bounds(Writer *writer, const Array *array, const char *more);
const char *writer_element(Writer *writer, const Array *array, const Expr *const *subscripts);
void writer_tables(Writer *writer);

/* expr.c */
const char *writer_type(Type type); /* "real(f64)" */
const char *writer_expr(Writer *writer, const Expr *expr);
const char *writer_argument(Writer *writer, const Expr *expr); /* of exactly its kind */
const char *writer_term(Writer *writer, const Expr *expr);     /* fit to follow `+` */
const char *writer_subscript(Writer *writer, const Expr *expr);

/* helpers.c. Each gives a function's name, and has the module define it. */
typedef enum {
    HELPER_FLOOR_DIVIDE,
    HELPER_UNSIGNED_MIN,
    HELPER_UNSIGNED_MAX,
    HELPER_UNSIGNED_DIVIDE,
    HELPER_UNSIGNED_MODULO,
    HELPER_FROM_UNSIGNED,
    HELPER_TO_UNSIGNED,
    HELPER_FLOOR,
    HELPER_CEILING,
    HELPER_LOG2,
    HELPER_ALIGN,
} Helper;

const char *writer_helper(Writer *writer, Helper helper, Type type);
const char *fortran_kind(Type type); /* an unsigned type has the kind of the signed one */

/* stmt.c */
void writer_stmts(Writer *writer, const Stmt *sequence);

/* procedure.c. Sizes are of `size_type`, and `passing` is how they and scalars arrive. */
void writer_declare_arguments(Writer *writer, const char *size_type, const char *passing);

#endif
