/* The state that the parts of the printer share. */
#ifndef WHET_CORE_PRINTER_H
#define WHET_CORE_PRINTER_H

#include "core/base/text.h"
#include "core/ir/walk.h"
#include "core/print/dialect.h"
#include "core/print/print.h"
#include "core/print/scope.h"

typedef struct Hardware Hardware;

typedef struct {
    Unit *unit;
    const Kernel *kernel;
    const Program *program; /* NULL for host code */
    const Dialect *dialect;
    NameList *definitions;
    Text text;
    int indent;
    bool in_thread;
    size_t budget; /* nodes that the current expression may still print */

    Scope scope;
    Map names; /* of symbols and arrays */
    NameList argument_names;
    Hardware *hardware; /* for an FPGA */
} Printer;

/* names.c */
Printer printer_new(Unit *unit, const Kernel *kernel, const Program *program,
                    NameList *definitions);

/* Gives a symbol or array a name that nothing in scope has: `wish`, or that with a number. */
const char *printer_declare(Printer *printer, const void *object, const char *wish, bool numbered);
const char *printer_symbol(Printer *printer, const Symbol *symbol);
const char *printer_array(Printer *printer, const Array *array);

/* forms.c */
typedef struct {
    Type type;
    int lanes;
    const Array *array; /* for its address space */
} Shape;

void printer_define(Printer *printer, const char *definition);
const char *printer_type(Printer *printer, Type type, int lanes);
const char *printer_template(Printer *printer, const char *template, Shape shape,
                             const char *const *arguments);

/* The form's text, with its definition added to the file. */
const char *printer_form(Printer *printer, FormName name, Shape shape,
                         const char *const *arguments);

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__})
#define PRINTER_FORMAT(printer, ...) arena_format(&(printer)->unit->arena, __VA_ARGS__)

/* expr.c */
const char *printer_expr(Printer *printer, const Expr *expr);
const char *printer_operand(Printer *printer, const Expr *expr);   /* fit to stand beside `<` */
const char *printer_subscript(Printer *printer, const Expr *expr); /* within another expression */
const char *printer_element(Printer *printer, const Array *array, const Expr *offset);
const char *printer_address(Printer *printer, const Array *array, const Expr *offset);
bool printer_is_wide(const Printer *printer, const Array *array, const Expr *value);

/* a + -2 * b is exactly a - 2 * b. */
const Expr *print_without_double_sign(Unit *unit, const Expr *sum);

/* stmt.c. A line that is too long is broken. */
void printer_line(Printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void printer_stmts(Printer *printer, const Stmt *sequence);
void printer_fence(Printer *printer, const Stmt *body); /* if this thread has streamed in it */
const char *printer_scratch_stride(Printer *printer, const Scratch *scratch);

/* fpga/. printer_hardware_stmt returns how many statements it has printed: none if `stmt` is as
 * on a processor. */
Source print_design(Unit *unit, const Program *program, const char *entry);
int printer_hardware_stmt(Printer *printer, const Stmt *stmt, const Stmt *next);
const char *printer_hardware_element(Printer *printer, const Array *array,
                                     const Expr *const *subscripts);

#endif
