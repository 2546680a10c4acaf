/* A kernel: its signature and its body. */
#ifndef WHET_CORE_KERNEL_H
#define WHET_CORE_KERNEL_H

#include "core/ir/stmt.h"

enum { LIMIT_ARGUMENTS = 120 }; /* C promises functions of 127 parameters */

typedef enum { ARGUMENT_SIZE, ARGUMENT_SCALAR, ARGUMENT_ARRAY } ArgumentKind;

typedef struct {
    ArgumentKind kind;
    const char *name;
    Type type;
    Position position;
    const Symbol *symbol;      /* of a size or scalar */
    const Expr *default_value; /* of a size or scalar: a constant of its type */
    const Array *array;        /* whose kind says input, output or in-out */
} Argument;

typedef struct {
    const char *name;
    Position position;
    LIST(Argument) arguments; /* in the order declared, which is the order of the C signature */
    const Stmt *body;
    const Expr *flops; /* of sizes alone, of any numeric type; or NULL */
    double tolerance;  /* 0: by the type */
} Kernel;

/* Goes by name, as lowering has its own copies of the arguments' arrays. */
bool stmt_uses_argument(const Stmt *stmt, const Argument *argument);

/* Throughout whet, `sizes` holds a value for each size argument, in the order declared. */
int kernel_size_count(const Kernel *kernel);

/* From each size's symbol to its value, for expr_replace. */
Map kernel_size_values(Unit *unit, const Kernel *kernel, const int64_t *sizes);

/* `expr` with the sizes put in, and folded: a constant if it is made of sizes alone, unless it
 * divides by zero. */
const Expr *kernel_evaluate(Unit *unit, const Kernel *kernel, const int64_t *sizes,
                            const Expr *expr);

#endif
