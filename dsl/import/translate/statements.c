/* C's statements, and calls of the file's own functions. */
#include "dsl/import/translate/translator.h"

#include "core/base/text.h"

enum { MOST_STATEMENTS = 2 * LIMIT_STATEMENTS, DEEPEST_CALL = 32 };

_Noreturn void translate_refuse(Translator *translator, const char *format, ...)
{
    Text construct = {.arena = &translator->unit->arena};
    va_list values;
    va_start(values, format);
    text_append_list(&construct, format, values);
    va_end(values);
    importer_refuse(translator->importer, translator->position, text_string(&construct));
}

void translate_emit(Translator *translator, const Stmt *stmt)
{
    if (++translator->statement_count > MOST_STATEMENTS)
        translate_refuse(translator, "a kernel of over %d statements, with its calls written out,",
                         MOST_STATEMENTS);
    UNIT_PUSH(translator->unit, *translator->statements, stmt);
}

StmtList *translate_open(Translator *translator)
{
    StmtList *outer = translator->statements;
    translator->statements = UNIT_NEW(translator->unit, StmtList, 1);
    return outer;
}

const Stmt *translate_close(Translator *translator, StmtList *outer)
{
    const StmtList *inner = translator->statements;
    translator->statements = outer;
    return stmt_block(translator->unit, inner->items, inner->count);
}

static const Stmt *translate_apart(Translator *translator, const Node *node)
{
    StmtList *outer = translate_open(translator);
    if (node)
        translate_statement(translator, node);
    return translate_close(translator, outer);
}

static const Array *declare_flag(Translator *translator, const char *name)
{
    const Array *flag = cell_declare(translator, name, TYPE_BOOL, false);
    cell_store(translator, flag, expr_bool(translator->unit, false));
    return flag;
}

static void jump(Translator *translator, const Array *flag)
{
    cell_store(translator, flag, expr_bool(translator->unit, true));
}

static void translate_if(Translator *translator, const Node *node)
{
    const Node *const *parts = node->children.items;
    const Expr *condition = translate_condition(translator, parts[0]);
    const Stmt *body = translate_apart(translator, parts[1]);
    const Stmt *otherwise = translate_apart(translator, node->children.count > 2 ? parts[2] : NULL);
    translate_emit(translator,
                   stmt_if(translator->unit, node->position, condition, body, otherwise));
}

/* A body, in which `continue` is settled. */
static const Stmt *translate_round(Translator *translator, const Node *body)
{
    StmtList *outer = translate_open(translator);
    const Array *skipped = translator->frame->skipped = declare_flag(translator, "skipped");
    const Stmt *round = translate_apart(translator, body);
    translate_emit(translator, jumps_settle(translator->unit, round, skipped));
    return translate_close(translator, outer);
}

/* The effects of a condition, then a break unless it holds. */
static const Stmt *break_unless(Translator *translator, const Stmt *effects, const Expr *condition)
{
    Unit *unit = translator->unit;
    StmtList *outer = translate_open(translator);
    jump(translator, translator->frame->stopped);
    const Stmt *stop = translate_close(translator, outer);
    return stmt_pair(
        unit, effects,
        stmt_if(unit, stop->position, expr_unary(unit, EXPR_NOT, condition), stop, NULL));
}

static void translate_loop(Translator *translator, const Node *node)
{
    Unit *unit = translator->unit;
    Frame *frame = translator->frame, around = *frame;
    const Node *const *parts = node->children.items;
    bool tests_first = node->kind == NODE_FOR;
    if (tests_first && parts[0])
        translate_statement(translator, parts[0]);
    translator->position = node->position;
    frame->stopped = declare_flag(translator, "stopped");

    StmtList *outer = translate_open(translator);
    const Expr *always = expr_bool(unit, true);
    const Expr *condition = parts[1] ? translate_condition(translator, parts[1]) : always;
    const Stmt *effects = translate_close(translator, outer);
    const Stmt *body = translate_round(translator, parts[tests_first ? 3 : 0]);
    if (tests_first)
        body = stmt_pair(unit, body, translate_apart(translator, parts[2]));
    translator->position = node->position;

    const Stmt *loop = NULL;
    if (!tests_first && expr_is_integer(condition, false)) {
        loop = stmt_pair(unit, body, effects);
    } else if (!tests_first || !stmt_is_empty(effects)) {
        const Stmt *test = break_unless(translator, effects, condition);
        body = tests_first ? stmt_pair(unit, test, body) : stmt_pair(unit, body, test);
        condition = always;
    } else {
        loop = counting_loop(translator, condition, body, frame->stopped);
    }
    if (!loop && condition == always && !stmt_writes(body, frame->stopped) &&
        !stmt_writes(body, frame->returned))
        translate_refuse(translator, "a loop that never ends");
    if (!loop && condition != always && !stmt_changes(body, condition) &&
        !stmt_writes(body, frame->stopped) && !stmt_writes(body, frame->returned))
        translate_refuse(translator, "a loop that never changes its condition, as in waiting for "
                                     "another work-item,");
    loop = loop ? loop : stmt_while(unit, node->position, condition, body);
    translate_emit(translator, jumps_settle(unit, loop, frame->stopped));
    *frame = around;
}

/* Whether the value matches one of the labels, and the statement that they stand before. */
static const Expr *read_labels(Translator *translator, const Node **node, const Expr *value,
                               bool *has_default)
{
    Unit *unit = translator->unit;
    const Expr *matches = expr_bool(unit, false);
    for (; (*node)->kind == NODE_CASE; *node = (*node)->children.items[1]) {
        const Node *label = (*node)->children.items[0];
        *has_default |= !label;
        if (!label)
            continue;
        const Expr *number = translate_value(translator, label).lanes[0];
        matches = expr_binary(
            unit, EXPR_OR, matches,
            expr_binary(unit, EXPR_EQUAL, value, number_convert(unit, value->type, number)));
    }
    return matches;
}

typedef struct {
    const Expr *matches;
    bool is_default;
    const Stmt *body;
} Case;

/* Each case is an `if`, which also holds where the case before it runs on. */
static void translate_switch(Translator *translator, const Node *node)
{
    Unit *unit = translator->unit;
    const Expr *value =
        value_hold(translator, translate_value(translator, node->children.items[0]).lanes[0]);
    const Array *around = translator->frame->stopped;
    const Array *stopped = translator->frame->stopped = declare_flag(translator, "stopped");
    const Node *block = node->children.items[1];
    LIST(Case) cases = {0};
    const Expr *any = expr_bool(unit, false), *runs_on = any;
    for (int i = 0; i < block->children.count; i++) {
        const Node *item = block->children.items[i];
        if (block->kind != NODE_BLOCK || (!i && item->kind != NODE_CASE))
            translate_refuse(translator, "a switch that does not begin with a brace and a case");
        if (item->kind == NODE_CASE) {
            Case fresh = {.body = stmt_empty(unit)};
            fresh.matches = read_labels(translator, &item, value, &fresh.is_default);
            any = expr_binary(unit, EXPR_OR, any, fresh.matches);
            UNIT_PUSH(unit, cases, fresh);
        }
        const Stmt *part = translate_apart(translator, item);
        for (int j = 0; j < stmt_length(part); j++) {
            const Stmt **body = &cases.items[cases.count - 1].body;
            if (stmt_at(part, j)->kind == STMT_DECLARE)
                translate_emit(translator, stmt_at(part, j));
            else
                *body = stmt_pair(unit, *body, stmt_at(part, j));
        }
    }
    StmtList *outer = translate_open(translator);
    for (const Case *next = cases.items; next < cases.items + cases.count; next++) {
        const Expr *runs = expr_binary(unit, EXPR_OR, runs_on, next->matches);
        if (next->is_default)
            runs = expr_binary(unit, EXPR_OR, runs, expr_unary(unit, EXPR_NOT, any));
        translate_emit(translator, stmt_if(unit, node->position, runs, next->body, NULL));
        runs_on = jumps_always(next->body, stopped) ? expr_bool(unit, false) : runs;
    }
    const Stmt *chain = translate_close(translator, outer);
    translate_emit(translator, jumps_settle(unit, chain, stopped));
    translator->frame->stopped = around;
}

static void translate_return(Translator *translator, const Node *node)
{
    Frame *frame = translator->frame;
    if (node->children.count && frame->result)
        variable_assign(translator, frame->result,
                        translate_value(translator, node->children.items[0]));
    else if (node->children.count)
        translate_effects(translator, node->children.items[0]);
    jump(translator, frame->returned);
}

void translate_statement(Translator *translator, const Node *node)
{
    translator->position = node->position;
    switch (node->kind) {
    case NODE_BLOCK:
        for (int i = 0; i < node->children.count; i++)
            translate_statement(translator, node->children.items[i]);
        break;
    case NODE_VARIABLE:
        variable_define(translator, node);
        break;
    case NODE_IF:
        translate_if(translator, node);
        break;
    case NODE_FOR:
    case NODE_DO:
        translate_loop(translator, node);
        break;
    case NODE_SWITCH:
        translate_switch(translator, node);
        break;
    case NODE_CASE:
        translate_refuse(translator, "a case inside another statement");
    case NODE_BREAK:
    case NODE_CONTINUE:
        jump(translator,
             node->kind == NODE_BREAK ? translator->frame->stopped : translator->frame->skipped);
        break;
    case NODE_RETURN:
        translate_return(translator, node);
        break;
    default:
        translate_effects(translator, node);
    }
}

static Operand translate_body(Translator *translator, Frame *frame)
{
    const Node *function = frame->function;
    if (function->type->kind != CTYPE_VOID)
        frame->result = variable_declare(translator, function->text, function->type);
    for (int i = 0; frame->result && i < MOST_LANES && frame->result->cells[i]; i++)
        map_put(&translator->importer->unnamed, frame->result->cells[i], frame);
    frame->returned = declare_flag(translator, "returned");
    const Stmt *body =
        translate_apart(translator, function->children.items[function->children.count - 1]);
    translate_emit(translator, jumps_settle(translator->unit, body, frame->returned));
    return frame->result ? variable_value(translator, frame->result) : (Operand){function->type};
}

Operand translate_call(Translator *translator, const Node *call)
{
    const Node *function = call->target;
    Frame *caller = translator->frame, frame = {caller, function};
    int depth = 0, count = call->children.count;
    for (const Frame *active = caller; active; active = active->caller)
        if (active->function == function || ++depth == DEEPEST_CALL)
            translate_refuse(translator, "recursion, or calls %d deep, in '%s'", DEEPEST_CALL,
                             function->text);
    if (count != function->children.count - 1)
        translate_refuse(translator, "a call of '%s' with a varying number of arguments",
                         function->text);
    /* An argument may call this very function, so the parameters are bound after the last. */
    Variable **variables = UNIT_NEW(translator->unit, Variable *, count);
    for (int i = 0; i < count; i++) {
        const Node *parameter = function->children.items[i];
        Operand argument = translate_value(translator, call->children.items[i]);
        variables[i] = variable_declare(translator, parameter->text, parameter->type);
        for (int j = 0; j < MOST_LANES && variables[i]->cells[j]; j++)
            map_put(&translator->importer->unnamed, variables[i]->cells[j], variables[i]);
        variable_assign(translator, variables[i], argument);
    }
    for (int i = 0; i < count; i++)
        map_put(&translator->variables, function->children.items[i], variables[i]);
    translator->frame = &frame;
    Operand result = translate_body(translator, &frame);
    translator->frame = caller;
    return result;
}

/* What a C function returns goes to an array of a single value. */
static void store_result(Translator *translator, Operand result)
{
    Unit *unit = translator->unit;
    if (result.type->kind != CTYPE_NUMBER || result.type->lanes > 1 ||
        result.type->number == TYPE_BOOL)
        translate_refuse(translator, "a result of the type '%s'", result.type->spelling);
    Parameter *parameter = parameter_add(translator->importer, NULL);
    Array *array = array_new(unit, ARRAY_INOUT, result.type->number, parameter->name, 0, NULL);
    array->position = translator->position;
    parameter->array = array;
    cell_store(translator, array, result.lanes[0]);
}

const Stmt *translate_entry(Importer *importer)
{
    const Node *entry = importer->syntax.entry;
    Frame frame = {.function = entry};
    Translator translator = {importer, importer->unit, entry->position,
                             .variables.arena = &importer->unit->arena, .frame = &frame};
    StmtList *outer = translate_open(&translator);
    for (int i = 0; i < entry->children.count - 1; i++)
        variable_bind_parameter(&translator, importer->parameters.items[i]);
    Operand result = translate_body(&translator, &frame);
    translator.position = entry->position;
    if (frame.result)
        store_result(&translator, result);
    return translate_close(&translator, outer);
}
