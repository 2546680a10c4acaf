#include "core/ir/dump.h"
#include "core/base/plain_locale.h"

#include "core/base/map.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *dump_real(Unit *unit, const Expr *real)
{
    USE_PLAIN_LOCALE();
    char digits[40];
    for (int precision = real->type == TYPE_F32 ? 6 : 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, real->real);
        if ((real->type == TYPE_F32 ? strtof(digits, NULL) : strtod(digits, NULL)) == real->real)
            break;
    }
    return arena_format(&unit->arena, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

static const struct {
    const char *text;
    int precedence; /* as in Lua; 0 prints it as a call */
} spellings[EXPR_KIND_COUNT] = {
    [EXPR_OR] = {"or", 1},
    [EXPR_AND] = {"and", 2},
    [EXPR_LESS] = {"<", 3},
    [EXPR_LESS_EQUAL] = {"<=", 3},
    [EXPR_EQUAL] = {"==", 3},
    [EXPR_NOT_EQUAL] = {"~=", 3},
    [EXPR_BIT_OR] = {"|", 4},
    [EXPR_BIT_XOR] = {"~", 5},
    [EXPR_BIT_AND] = {"&", 6},
    [EXPR_SHIFT_LEFT] = {"<<", 7},
    [EXPR_SHIFT_RIGHT] = {">>", 7},
    [EXPR_ADD] = {"+", 8},
    [EXPR_SUBTRACT] = {"-", 8},
    [EXPR_MULTIPLY] = {"*", 9},
    [EXPR_DIVIDE] = {"/", 9},
    [EXPR_FLOOR_DIVIDE] = {"//", 9},
    [EXPR_MODULO] = {"%", 9},
    [EXPR_NEGATE] = {"-", 10},
    [EXPR_NOT] = {"not ", 10},
    [EXPR_BIT_NOT] = {"~", 10},
    [EXPR_MIN] = {"min", 0},
    [EXPR_MAX] = {"max", 0},
    [EXPR_SELECT] = {"select", 0},
    [EXPR_REMAINDER] = {"remainder", 0},
    [EXPR_BROADCAST] = {"broadcast", 0},
    [EXPR_VECTOR] = {"vector", 0},
    [EXPR_SHUFFLE] = {"shuffle", 0},
    [EXPR_LANE] = {"lane", 0},
    [EXPR_CHECKED] = {"checked", 0},
};

/* Shared subexpressions are written out each time, which can take exponential room. */
enum { LONGEST_EXPRESSION = 20000 };

typedef struct {
    Unit *unit;
    Text text;
    size_t limit;
    Map labels, uses; /* by object, and how many have had each name */
} Dumper;

/* Lowering makes many things of one name. The second is name'2. */
static const char *label(Dumper *dumper, const void *object, const char *name)
{
    if (!map_get(&dumper->labels, object)) {
        if (!map_get(&dumper->uses, name))
            map_put(&dumper->uses, name, UNIT_NEW(dumper->unit, int, 1));
        int number = ++*(int *)map_get(&dumper->uses, name);
        map_put(&dumper->labels, object,
                number == 1 ? name : arena_format(&dumper->unit->arena, "%s'%d", name, number));
    }
    return map_get(&dumper->labels, object);
}

static void write_expr(Dumper *dumper, const Expr *expr, int context);

static void write_element(Dumper *dumper, const Array *array, const Expr *const *subscripts,
                          int count)
{
    text_append(&dumper->text, "%s",
                array->kind == ARRAY_TEMPORARY ? label(dumper, array, array->name) : array->name);
    for (int i = 0; !array->lanes && i < count; i++) {
        text_append(&dumper->text, "[");
        write_expr(dumper, subscripts[i], 0);
        text_append(&dumper->text, "]");
    }
}

static void write_lanes(Dumper *dumper, int lanes, const Expr *active)
{
    if (lanes == 1)
        return;
    text_append(&dumper->text, "{");
    if (active) {
        write_expr(dumper, active, 0);
        text_append(&dumper->text, " of ");
    }
    text_append(&dumper->text, "%d}", lanes);
}

static void write_load(Dumper *dumper, const Expr *load)
{
    const Expr *last = load->kind == EXPR_LOAD ? NULL : load->operands[load->count - 1];
    text_append(&dumper->text, "%s", load->kind == EXPR_PADDED_LOAD ? "padded(" : "");
    write_element(dumper, load->array, load->operands, load->count - (last != NULL));
    write_lanes(dumper, load->lanes, last);
    if (load->kind == EXPR_PADDED_LOAD) {
        text_append(&dumper->text, ", ");
        write_expr(dumper, last, 0);
        text_append(&dumper->text, ")");
    }
}

static void write_operation(Dumper *dumper, const Expr *expr, int context)
{
    Text *text = &dumper->text;
    int precedence = spellings[expr->kind].precedence;
    if (!precedence) {
        text_append(text, "%s(",
                    expr->kind == EXPR_CALL   ? math_name(expr->function)
                    : expr->kind == EXPR_CAST ? type_name(expr->type)
                                              : spellings[expr->kind].text);
        for (int i = 0; i < expr->count; i++) {
            write_expr(dumper, expr->operands[i], 0);
            text_append(text, "%s", i + 1 < expr->count ? ", " : ")");
        }
        return;
    }
    text_append(text, "%s", precedence < context ? "(" : "");
    if (expr->count == 2)
        write_expr(dumper, expr->operands[0], precedence);
    text_append(text, expr->count == 2 ? " %s " : "%s", spellings[expr->kind].text);
    write_expr(dumper, expr->operands[expr->count - 1], precedence + 1);
    text_append(text, "%s", precedence < context ? ")" : "");
}

static void write_expr(Dumper *dumper, const Expr *expr, int context)
{
    Text *text = &dumper->text;
    if (text->length > dumper->limit)
        text_append(text, "...");
    else if (expr->kind == EXPR_INTEGER && expr->type == TYPE_BOOL)
        text_append(text, "%s", expr->integer ? "true" : "false");
    else if (expr->kind == EXPR_INTEGER)
        text_append(text, "%" PRId64, expr->integer);
    else if (expr->kind == EXPR_REAL)
        text_append(text, "%s", dump_real(dumper->unit, expr));
    else if (expr->kind == EXPR_SYMBOL)
        text_append(text, "%s", label(dumper, expr->symbol, expr->symbol->name));
    else if (expr_is_load(expr))
        write_load(dumper, expr);
    else
        write_operation(dumper, expr, context);
}

static void write_after(Dumper *dumper, const char *lead, const Expr *expr)
{
    text_append(&dumper->text, "%s", lead);
    write_expr(dumper, expr, 0);
}

static void write_loop_head(Dumper *dumper, const Stmt *loop)
{
    static const char *const modes[] = {"",          " unrolled", " vector",
                                        " parallel", " on ",      " replicated"};
    text_append(&dumper->text, "for %s", label(dumper, loop->symbol, loop->symbol->name));
    write_after(dumper, " in ", loop->first);
    write_after(dumper, " .. ", loop->end);
    text_append(&dumper->text, "%s%s", modes[loop->plan.mode],
                loop->plan.mode == LOOP_BOUND ? axis_name(loop->plan.axis) : "");
    if (loop->plan.unroll > 1)
        text_append(&dumper->text, " unroll %d", loop->plan.unroll);
    if (loop->plan.pipeline == PIPELINE_OFF)
        text_append(&dumper->text, " unpipelined");
    else if (loop->plan.pipeline)
        text_append(&dumper->text, " pipeline %d", loop->plan.pipeline);
    text_append(&dumper->text, "%s%s", loop->plan.dataflow ? " dataflow" : "",
                loop->plan.flattened ? " flattened" : "");
    for (int i = 0; i < loop->plan.spacings.count; i++) {
        const Spacing *spacing = &loop->plan.spacings.items[i];
        text_append(&dumper->text, spacing->distance ? ", %s at %" PRId64 : ", %s apart",
                    spacing->array->name, spacing->distance);
    }
}

static void write_storage(Dumper *dumper, const Array *array)
{
    if (array->kind == ARRAY_STREAM)
        text_append(&dumper->text, " stream of %d", array->depth);
    else if (array->memory != MEMORY_AUTOMATIC)
        text_append(&dumper->text, " %s", array->is_word ? "word" : memory_name(array->memory));
    text_append(&dumper->text, "%s", array->is_doubled ? " doubled" : "");
    for (int i = 0; array->partitions && i < array->rank; i++)
        if (array->partitions[i].kind != PARTITION_NONE)
            text_append(&dumper->text, ", %d %s %" PRId64 "%s", i + 1,
                        partition_kind_name(array->partitions[i].kind), array->partitions[i].factor,
                        array->partitions[i].reshaped ? " reshaped" : "");
}

static void write_head(Dumper *dumper, const Stmt *stmt)
{
    static const char *const assignments[] = {" = ", " += ", " min= ", " max= "};
    Text *text = &dumper->text;
    switch (stmt->kind) {
    case STMT_DECLARE:
        text_append(text, "%s ", type_name(stmt->array->type));
        write_element(dumper, stmt->array, stmt->array->shape, stmt->array->rank);
        write_lanes(dumper, stmt->array->lanes ? stmt->array->lanes : 1, NULL);
        write_storage(dumper, stmt->array);
        text_append(text, "%s", stmt->zeroed ? " zeroed" : "");
        break;
    case STMT_STORE:
        text_append(text, "%s%s", stmt->atomic ? "atomic " : "", stmt->streaming ? "stream " : "");
        write_element(dumper, stmt->array, stmt->subscripts, stmt->rank);
        write_lanes(dumper, stmt->value->lanes, stmt->active_lanes);
        write_after(dumper, assignments[stmt->update], stmt->value);
        break;
    case STMT_PREFETCH:
        text_append(text, "prefetch ");
        write_element(dumper, stmt->array, stmt->subscripts, stmt->rank);
        break;
    case STMT_LET:
        text_append(text, "let %s", label(dumper, stmt->symbol, stmt->symbol->name));
        write_after(dumper, " = ", stmt->value);
        break;
    case STMT_LOOP:
        write_loop_head(dumper, stmt);
        break;
    case STMT_IF:
        write_after(dumper, stmt->is_guard ? "guard " : "if ", stmt->condition);
        break;
    case STMT_WHILE:
        write_after(dumper, "while ", stmt->condition);
        break;
    case STMT_BARRIER:
        text_append(text, "barrier");
        break;
    case STMT_LAUNCH:
        text_append(text, "launch %d", stmt->pass);
        break;
    case STMT_READ:
    case STMT_WRITE:
        text_append(text, stmt->kind == STMT_READ ? "read %s from " : "write %s to ",
                    label(dumper, stmt->array, stmt->array->name));
        write_element(dumper, stmt->channel, stmt->subscripts, stmt->rank);
        break;
    case STMT_DATAFLOW:
        text_append(text, "dataflow");
        break;
    case STMT_PROCESS:
        text_append(text, "process %s", stmt->name);
        break;
    case STMT_BLOCK:
        break;
    }
}

static void write_stmt(Dumper *dumper, const Stmt *sequence, int indent)
{
    for (int i = 0; i < stmt_length(sequence); i++) {
        const Stmt *stmt = stmt_at(sequence, i);
        dumper->limit = dumper->text.length + LONGEST_EXPRESSION;
        text_append(&dumper->text, "%*s", indent, "");
        write_head(dumper, stmt);
        text_append(&dumper->text, "\n");
        if (stmt->body)
            write_stmt(dumper, stmt->body, indent + 2);
        if (stmt->otherwise) {
            text_append(&dumper->text, "%*selse\n", indent, "");
            write_stmt(dumper, stmt->otherwise, indent + 2);
        }
    }
}

static Dumper dumper_new(Unit *unit)
{
    Arena *arena = &unit->arena;
    return (Dumper){unit,
                    {.arena = arena},
                    LONGEST_EXPRESSION,
                    {.arena = arena},
                    {.arena = arena, .by_text = true}};
}

const char *dump_expr(Unit *unit, const Expr *expr)
{
    Dumper dumper = dumper_new(unit);
    write_expr(&dumper, expr, 0);
    return text_string(&dumper.text);
}

const char *dump_stmt(Unit *unit, const Stmt *stmt)
{
    Dumper dumper = dumper_new(unit);
    write_stmt(&dumper, stmt, 0);
    return text_string(&dumper.text);
}
