#include "core/analysis/polynomial.h"
#include "core/lower/passes.h"
#include "core/print/printer.h"

#include <inttypes.h>
#include <string.h>

enum { WIDTH = 100, LEAST_ROOM = 50 };

/* The space at which to break a long line: the one in the fewest brackets, and then the last. */
static size_t find_break(const char *line, size_t room)
{
    size_t best = 0;
    int depth = 0, best_depth = INT32_MAX;
    for (size_t i = 1; line[i] && (i <= room || !best); i++) {
        depth += (line[i] == '(' || line[i] == '[') - (line[i] == ')' || line[i] == ']');
        if (line[i] == ' ' && strchr(",+-&|?:=", line[i - 1]) && i >= room / 3 &&
            depth <= best_depth) {
            best = i;
            best_depth = depth;
        }
    }
    return best;
}

void printer_line(Printer *printer, const char *format, ...)
{
    Text text = {.arena = &printer->unit->arena};
    va_list arguments;
    va_start(arguments, format);
    text_append_list(&text, format, arguments);
    va_end(arguments);
    const char *line = text_string(&text), *end = line + text.length;
    for (int indent = line[0] == '#' || !line[0] ? 0 : 4 * printer->indent;;
         indent = 4 * printer->indent + 8) {
        size_t room = indent < WIDTH - LEAST_ROOM ? (size_t)(WIDTH - indent) : LEAST_ROOM;
        size_t length = (size_t)(end - line) > room && line[0] != '#' ? find_break(line, room) : 0;
        text_append(&printer->text, "%*s%.*s\n", indent, "",
                    (int)(length ? length : (size_t)(end - line)), line);
        if (!length)
            return;
        line += length + 1;
    }
}

static void print_block(Printer *printer, const Stmt *body)
{
    int names = printer->scope.names.count;
    printer->indent++;
    printer_stmts(printer, body);
    printer->indent--;
    printer->scope.names.count = names;
}

/* Threads' parts do not share a cache line. */
const char *printer_scratch_stride(Printer *printer, const Scratch *scratch)
{
    Unit *unit = printer->unit;
    int line = 64 / type_bytes(scratch->array->type);
    const Expr *elements = simplify_expr(
        unit, NULL,
        expr_binary(unit, EXPR_MAX, array_elements(unit, scratch->array), expr_index(unit, 1)));
    if (!scratch->per_thread)
        return printer_expr(printer, elements);
    return printer_expr(printer,
                        expr_binary(unit, EXPR_MULTIPLY, index_ceiling_divide(unit, elements, line),
                                    expr_index(unit, line)));
}

static void print_scratch(Printer *printer, const Scratch *scratch)
{
    const char *all = map_get(&printer->names, scratch);
    if (!scratch->per_thread) {
        map_put(&printer->names, scratch->array, all);
        return;
    }
    /* Outside the kernel's own threads, a thread's number is that in its caller's team. */
    const char *part = printer->in_thread ? PRINTER_FORMAT(printer, " + thread_number() * %s",
                                                           printer_scratch_stride(printer, scratch))
                                          : "";
    printer_line(printer, "%s *restrict %s = %s%s;", printer_type(printer, scratch->array->type, 1),
                 printer_declare(printer, scratch->array, scratch->array->name, false), all, part);
}

/* Returns whether it has also printed `next`, as the variable's first value. */
static bool print_declaration(Printer *printer, const Stmt *declaration, const Stmt *next)
{
    const Array *array = declaration->array;
    for (int i = 0; i < printer->program->scratch.count; i++)
        if (printer->program->scratch.items[i].array == array) {
            print_scratch(printer, &printer->program->scratch.items[i]);
            return false;
        }
    const char *type = printer_type(printer, array->type, array->lanes ? array->lanes : 1);
    if (array->lanes) {
        bool initialises = next && next->kind == STMT_STORE && next->array == array &&
                           !expr_reads(next->value, array);
        const char *zero =
            array->lanes > 1 && printer->dialect != dialect_of(LANGUAGE_OPENCL) ? "{0}" : "0";
        const char *value = initialises ? printer_expr(printer, next->value) : zero;
        printer_line(printer, "%s %s = %s;", type,
                     printer_declare(printer, array, array->name, false), value);
        return initialises;
    }
    bool is_local = printer->dialect->local && array->memory == MEMORY_LOCAL;
    int64_t elements = constant_elements(printer->unit, array);
    printer_line(printer, "%s%s%s %s[%" PRId64 "] %s%s;", is_local ? printer->dialect->local : "",
                 is_local ? " " : "", type, printer_declare(printer, array, array->name, false),
                 elements > 0 ? elements : 1, printer->dialect->aligned,
                 declaration->zeroed && !is_local ? " = {0}" : "");
    return false;
}

static void print_atomic(Printer *printer, const Stmt *store, const char *value)
{
    Type type = store->array->type;
    Shape shape = {type, 1, store->array};
    const char *element = printer_element(printer, store->array, store->subscripts[0]);
    if (printer->program->target->family == FAMILY_GPU) {
        bool is_native = printer->dialect == dialect_of(LANGUAGE_CUDA)
                             ? type != TYPE_I64 && type != TYPE_INDEX
                             : type == TYPE_I32 || type == TYPE_U32;
        FormName form = store->update == UPDATE_ADD && is_native
                            ? FORM_NATIVE_ATOMIC_ADD
                            : FORM_ATOMIC_ADD + (store->update - UPDATE_ADD);
        if (form == FORM_ATOMIC_ADD && type == TYPE_F32 &&
            (store->array->kind != ARRAY_TEMPORARY || store->array->memory == MEMORY_GLOBAL))
            form = FORM_GLOBAL_F32_ADD;
        printer_line(printer, "%s;",
                     printer_form(printer, form, shape,
                                  ARGUMENTS(PRINTER_FORMAT(printer, "&%s", element), value)));
    } else if (store->update == UPDATE_ADD) {
        printer_line(printer, "#pragma omp atomic");
        printer_line(printer, "%s += %s;", element, value);
    } else {
        printer_line(printer, "#pragma omp critical(whet_update)");
        printer_line(printer, "%s = %s;", element,
                     printer_form(printer, store->update == UPDATE_MIN ? FORM_MIN : FORM_MAX, shape,
                                  ARGUMENTS(element, value)));
    }
}

static bool is_streamed(const Stmt *store, void *printer)
{
    if (store->kind != STMT_STORE || !store->streaming || store->active_lanes ||
        store->array->lanes)
        return false;
    int bytes = store->value->lanes * type_bytes(store->value->type);
    return bytes >= 16 && bytes <= 64 && ((Printer *)printer)->program->target->is_cpu;
}

static bool is_own_element(const Stmt *store, const Expr *expr)
{
    return expr->kind == EXPR_LOAD && expr->array == store->array &&
           expr->operands[0] == store->subscripts[0];
}

static void print_store(Printer *printer, const Stmt *store)
{
    const Expr *value = store->value;
    bool is_wide = printer_is_wide(printer, store->array, value);
    bool is_plain = store->array->lanes || (value->lanes == 1 && !is_wide);
    bool adds = is_plain && !store->atomic && value->kind == EXPR_ADD &&
                is_own_element(store, value->operands[0]);
    const char *text = printer_expr(printer, adds ? value->operands[1] : value);
    if (store->atomic) {
        print_atomic(printer, store, text);
    } else if (is_plain) {
        printer_line(printer, "%s %s %s;",
                     printer_element(printer, store->array, store->subscripts[0]),
                     adds ? "+=" : "=", text);
    } else {
        FormName form = store->active_lanes           ? FORM_STORE_PART
                        : is_wide                     ? FORM_WIDE_STORE
                        : is_streamed(store, printer) ? FORM_STREAM
                                                      : FORM_STORE;
        const char *count = store->active_lanes ? printer_expr(printer, store->active_lanes) : NULL;
        printer_line(
            printer, "%s;",
            printer_form(printer, form, (Shape){value->type, value->lanes, store->array},
                         ARGUMENTS(printer_address(printer, store->array, store->subscripts[0]),
                                   text, count)));
    }
}

static bool streams_here(Printer *printer, const Stmt *stmt)
{
    if (!stmt || stmt->plan.mode == LOOP_PARALLEL)
        return false;
    bool streams = is_streamed(stmt, printer) || streams_here(printer, stmt->body) ||
                   streams_here(printer, stmt->otherwise);
    for (int i = 0; !streams && i < stmt->count; i++)
        streams = streams_here(printer, stmt->children[i]);
    return streams;
}

void printer_fence(Printer *printer, const Stmt *body)
{
    if (streams_here(printer, body))
        printer_line(printer, "%s;", printer_form(printer, FORM_FENCE, (Shape){0}, NULL));
}

/* Clang loads a shared variable again after each store that might have changed it. */
static const char *thread_copies(Printer *printer, const Stmt *loop)
{
    Text names = {.arena = &printer->unit->arena};
    for (int i = 0; i < printer->kernel->arguments.count; i++)
        if (stmt_uses_argument(loop->body, &printer->kernel->arguments.items[i]))
            text_append(&names, "%s%s", names.length ? ", " : "", printer->argument_names.items[i]);
    return names.length ? PRINTER_FORMAT(printer, " firstprivate(%s)", text_string(&names)) : "";
}

/* Each thread finishes its own streaming stores before others may read them. */
static void print_loop(Printer *printer, const Stmt *loop)
{
    const char *type = printer_type(printer, TYPE_INDEX, 1),
               *first = printer_expr(printer, loop->first);
    const char *end = printer_operand(printer, loop->end);
    int names = printer->scope.names.count;
    const char *name =
        printer_declare(printer, loop->symbol, loop->symbol->stem, loop->symbol->is_derived);
    if (loop->plan.mode == LOOP_BOUND) {
        if (stmt_uses(loop->body, loop->symbol))
            printer_line(printer, "const %s %s = %s;", type, name,
                         printer->dialect->ids[loop->plan.axis]);
        printer_stmts(printer, loop->body);
        return;
    }
    bool fences = loop->plan.mode == LOOP_PARALLEL && stmt_find(loop, is_streamed, printer);
    const char *order = loop->plan.dynamic ? "dynamic" : "static";
    if (fences) {
        printer_line(printer, "#pragma omp parallel%s", thread_copies(printer, loop));
        printer_line(printer, "{");
        printer->indent++;
    }
    if (loop->plan.mode == LOOP_PARALLEL)
        printer_line(printer, "#pragma omp %sfor schedule(%s)%s", fences ? "" : "parallel ", order,
                     fences ? " nowait" : thread_copies(printer, loop));
    printer_line(printer, "for (%s %s = %s; %s < %s; %s++) {", type, name, first, name, end, name);
    bool in_thread = printer->in_thread;
    printer->in_thread |= loop->plan.mode == LOOP_PARALLEL;
    print_block(printer, loop->body);
    printer->in_thread = in_thread;
    printer_line(printer, "}");
    if (fences) {
        printer_fence(printer, loop->body);
        printer->indent--;
        printer_line(printer, "}");
    }
    printer->scope.names.count = names;
}

static void print_branches(Printer *printer, const Stmt *branch)
{
    printer_line(printer, "%s (%s) {", branch->kind == STMT_IF ? "if" : "while",
                 printer_expr(printer, branch->condition));
    print_block(printer, branch->body);
    if (branch->otherwise) {
        printer_line(printer, "} else {");
        print_block(printer, branch->otherwise);
    }
    printer_line(printer, "}");
}

static void print_let(Printer *printer, const Stmt *let)
{
    const char *value = printer_expr(printer, let->value);
    const Symbol *symbol = let->symbol;
    printer_line(printer, "const %s %s = %s;", printer_type(printer, symbol->type, symbol->lanes),
                 printer_declare(printer, symbol, symbol->stem, symbol->is_derived), value);
}

void printer_stmts(Printer *printer, const Stmt *sequence)
{
    for (int i = 0, length = stmt_length(sequence); i < length; i++) {
        const Stmt *stmt = stmt_at(sequence, i),
                   *next = i + 1 < length ? stmt_at(sequence, i + 1) : NULL;
        int printed = printer->hardware ? printer_hardware_stmt(printer, stmt, next) : 0;
        if (printed) {
            i += printed - 1;
            continue;
        }
        switch (stmt->kind) {
        case STMT_DECLARE:
            i += print_declaration(printer, stmt, next);
            break;
        case STMT_STORE:
            print_store(printer, stmt);
            break;
        case STMT_LOOP:
            print_loop(printer, stmt);
            break;
        case STMT_LET:
            print_let(printer, stmt);
            break;
        case STMT_BARRIER:
            printer_line(printer, "%s;", printer->dialect->barriers[stmt->fences_global]);
            break;
        case STMT_PREFETCH:
            printer_line(printer, "%s;",
                         printer_form(printer, FORM_PREFETCH, (Shape){0},
                                      ARGUMENTS(printer_address(printer, stmt->array,
                                                                stmt->subscripts[0]))));
            break;
        default:
            print_branches(printer, stmt);
            break;
        }
    }
}
