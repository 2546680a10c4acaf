/* What the files that turn nodes into IR share. Vectors are taken apart into lanes, pointers into
 * subscripts, and calls are inlined. */
#ifndef WHET_IMPORT_TRANSLATOR_H
#define WHET_IMPORT_TRANSLATOR_H

#include "dsl/import/importer.h"

typedef struct Variable Variable;

typedef struct {
    const Array *array;
    const Expr *subscripts[LIMIT_RANK];
    bool is_flat;           /* the last subscript may run on into the following rows */
    const Variable *vector; /* in place of an array: a private vector, whole */
} Address;

/* A number has lanes, and a pointer or an array an address. The lanes of what can be assigned are
 * loads. */
typedef struct {
    const CType *type;
    const Expr *lanes[MOST_LANES];
    Address address;
} Operand;

struct Variable {
    const char *name;
    const CType *type;
    const Array *cells[MOST_LANES]; /* one for each lane, or for each subscript of a pointer */
    Address address;                /* of an array; for a pointer, what it points into */
    const Expr *number;             /* in place of a cell, for one of the file's own */
};

/* A jump is a store to its target's flag, until jumps_settle has seen it. */
typedef struct Frame {
    const struct Frame *caller;
    const Node *function;
    const Array *returned, *stopped, *skipped;
    Variable *result;
} Frame;

typedef struct {
    Importer *importer;
    Unit *unit;
    Position position;
    StmtList *statements;
    int statement_count;
    Map variables; /* by their nodes */
    Frame *frame;
} Translator;

/* statements.c */
void translate_emit(Translator *translator, const Stmt *stmt);
void translate_statement(Translator *translator, const Node *node);
Operand translate_call(Translator *translator, const Node *call);
_Noreturn void translate_refuse(Translator *translator, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* What is emitted between these two becomes one statement, for the caller to place. */
StmtList *translate_open(Translator *translator);
const Stmt *translate_close(Translator *translator, StmtList *outer);

/* expressions.c */
Operand translate_value(Translator *translator, const Node *node);
void translate_effects(Translator *translator, const Node *node);
const Expr *translate_condition(Translator *translator, const Node *node);
Operand operand_convert(Translator *translator, Operand operand, const CType *type);
const Expr *number_convert(Unit *unit, Type type, const Expr *number);
const Expr *lane_of(const Operand *operand, int lane); /* a scalar is the same in all */
const Expr *lane_is_set(Unit *unit, const Expr *lane); /* by its highest bit */
const Expr *lane_from_truth(Unit *unit, const CType *type,
                            const Expr *truth); /* 1; in vectors -1 */

/* storage.c */
const Array *cell_declare(Translator *translator, const char *name, Type type, bool is_named);
void cell_store(Translator *translator, const Array *cell, const Expr *value);
void element_store(Translator *translator, const Expr *element, const Expr *value);
const Expr *value_hold(Translator *translator, const Expr *value);
Variable *variable_declare(Translator *translator, const char *name, const CType *type);
void variable_define(Translator *translator, const Node *declaration);
void variable_bind_parameter(Translator *translator, Parameter *parameter);
Variable *variable_find(Translator *translator, const Node *declaration);
Operand variable_value(Translator *translator, const Variable *variable);
void variable_assign(Translator *translator, Variable *variable, Operand value);
void operand_store(Translator *translator, const Operand *place, Operand value);

/* pointers.c */
Operand pointer_add(Translator *translator, Operand pointer, const Expr *steps);
Operand pointer_follow(Translator *translator, Operand pointer);
Operand pointer_convert(Translator *translator, Operand pointer, const CType *type);
Operand pointer_to(Translator *translator, const Node *place, const CType *type);
const Expr *pointer_distance(Translator *translator, const Operand *from, const Operand *to);

/* builtins.c */
Operand translate_builtin(Translator *translator, const Node *node);

/* mathematics.c: one lane of a built-in function, or NULL if there is none of that name. */
const Expr *mathematics_apply(Translator *translator, const char *name, const Expr **arguments,
                              int count);

/* jumps.c: skips what follows each store to the flag, until the end of the statement. */
const Stmt *jumps_settle(Unit *unit, const Stmt *stmt, const Array *flag);
bool jumps_always(const Stmt *stmt, const Array *flag);

/* counting.c: `while (condition) body` as a loop with bounds, or NULL. The body is not yet settled
 * for `stopped`. */
const Stmt *counting_loop(Translator *translator, const Expr *condition, const Stmt *body,
                          const Array *stopped);

#endif
