#include "dsl/trace/tracer.h"

#include "core/ir/walk.h"
#include "dsl/state/session.h"
#include "dsl/trace/names.h"
#include "dsl/trace/reads.h"
#include "dsl/trace/update.h"

void tracer_start(lua_State *lua, const Kernel *kernel, Position position)
{
    Tracer *tracer = tracer_of(lua);
    tracer->kernel = kernel;
    tracer->placeholders.arena = tracer->captures.arena = &unit_of(lua)->arena;
    names_start(lua);
    tracer_open(lua, "the algorithm", false)->position = position;
}

void tracer_require(lua_State *lua, const char *what)
{
    if (!tracer_of(lua)->block)
        session_fail(lua, "%s belongs inside k:algorithm(function() ... end)", what);
}

Block *tracer_open(lua_State *lua, const char *title, bool repeats)
{
    Tracer *tracer = tracer_of(lua);
    Block *block = UNIT_NEW(unit_of(lua), Block, 1);
    *block = (Block){.parent = tracer->block,
                     .serial = ++tracer->blocks_opened,
                     .depth = tracer->block ? tracer->block->depth + 1 : 0,
                     .title = title,
                     .position = session_position(lua),
                     .repeats = repeats};
    if (block->depth > LIMIT_NESTING)
        session_fail(lua, "loops and conditions may nest %d deep at most; join some of them",
                     LIMIT_NESTING);
    tracer->block = block;
    return block;
}

void tracer_close(lua_State *lua, Block *block)
{
    Tracer *tracer = tracer_of(lua);
    const Block *open = tracer->block ? tracer->block : block;
    if (tracer->block != block)
        session_fail_at(lua, open->position,
                        "%s was left before its end; let its body finish, and catch no error "
                        "around it",
                        open->title);
    block->closed = true;
    block->end_time = tracer->stores.count;
    tracer->block = block->parent;
}

void tracer_check_alive(lua_State *lua, const Block *block, const char *what)
{
    if (block && block->closed)
        session_fail(lua,
                     "%s was made inside %s (line %d) and is used after its end; carry it out in a "
                     "whet.var or a whet.array that is declared before",
                     what, block->title, block->position.line);
}

static bool is_argument(const Kernel *kernel, const Symbol *symbol)
{
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].symbol == symbol)
            return true;
    return false;
}

static bool use_symbol(const Expr *expr, void *lua)
{
    if (expr->kind != EXPR_SYMBOL || expr->symbol->kind == SYMBOL_LOOP)
        return false;
    Tracer *tracer = tracer_of(lua);
    if (expr->symbol->kind != SYMBOL_VALUE)
        return !is_argument(tracer->kernel, expr->symbol);
    reads_use(tracer, expr);
    return false;
}

void tracer_use(lua_State *lua, const Expr *expr)
{
    const Expr *foreign = expr_find(expr, use_symbol, lua);
    if (foreign)
        session_fail(lua, "'%s' is an argument of another kernel; declare it in '%s' too",
                     foreign->symbol->name, tracer_of(lua)->kernel->name);
}

void tracer_emit(lua_State *lua, Step step)
{
    Tracer *tracer = tracer_of(lua);
    if (++tracer->statements > LIMIT_STATEMENTS)
        session_fail(lua,
                     "the algorithm passed the limit of %d statements; write long loops with "
                     "'loop' rather than Lua's 'for'",
                     LIMIT_STATEMENTS);
    UNIT_PUSH(unit_of(lua), tracer->block->steps, step);
}

void tracer_declare(lua_State *lua, const Array *array)
{
    tracer_emit(lua, (Step){.stmt = *stmt_declare(unit_of(lua), array)});
}

void tracer_store(lua_State *lua, const Array *array, const Expr *const *subscripts,
                  const Expr *value)
{
    Unit *unit = unit_of(lua);
    for (int i = 0; i < array->rank; i++)
        tracer_use(lua, subscripts[i]);
    tracer_use(lua, value);
    const Stmt *store =
        stmt_store(unit, session_position(lua), array, subscripts, UPDATE_NONE, value);
    tracer_emit(lua, (Step){.stmt = *store});
    UNIT_PUSH(unit, tracer_of(lua)->stores, store);
}

void tracer_check_depth(lua_State *lua, Position position, const Expr *expr)
{
    if (expr->depth > LIMIT_EXPRESSION_DEPTH)
        session_fail_at(lua, position.file ? position : session_position(lua),
                        "this expression is more than %d operators deep; sum it in a whet.var, or "
                        "with 'loop' rather than Lua's 'for'",
                        LIMIT_EXPRESSION_DEPTH);
}

typedef struct {
    lua_State *lua;
    Map resolved; /* what each placeholder has become */
    Position position;
} Builder;

static const Expr *resolve(Unit *unit, const Expr *expr, void *context)
{
    Builder *builder = context;
    expr = expr_replace(unit, expr, &builder->resolved);
    tracer_check_depth(builder->lua, builder->position, expr);
    return expr;
}

static const Stmt *build(Builder *builder, const Block *block)
{
    Unit *unit = unit_of(builder->lua);
    StmtList children = {0};
    for (int i = 0; i < block->steps.count; i++) {
        const Step *step = &block->steps.items[i];
        if (step->read) {
            const Stmt *capture = reads_resolve(builder->lua, step->read, &builder->resolved);
            if (capture)
                UNIT_PUSH(unit, children, capture);
            continue;
        }
        /* A condition of `repeat_while` is read inside its body's block, so that goes first. */
        Stmt draft = step->stmt;
        draft.body = step->body ? build(builder, step->body) : NULL;
        draft.otherwise = step->otherwise ? build(builder, step->otherwise) : NULL;
        if (draft.otherwise && stmt_is_empty(draft.otherwise))
            draft.otherwise = NULL;
        builder->position = draft.position;
        const Stmt *stmt = stmt_map_exprs(unit, stmt_new(unit, &draft), resolve, builder);
        UNIT_PUSH(unit, children, stmt->kind == STMT_STORE ? update_recognise(unit, stmt) : stmt);
    }
    return stmt_block(unit, children.items, children.count);
}

const Stmt *tracer_finish(lua_State *lua)
{
    Block *root = tracer_of(lua)->block;
    while (root && root->parent)
        root = root->parent;
    if (!root)
        session_fail(lua, "the algorithm caught an error in 'require'; let it through");
    tracer_close(lua, root);
    reads_choose_captures(tracer_of(lua));
    return build(&(Builder){.lua = lua, .resolved = {.arena = &unit_of(lua)->arena}}, root);
}
