#include "dsl/trace/reads.h"

#include "core/ir/walk.h"
#include "dsl/state/session.h"
#include "dsl/trace/names.h"

#include <string.h>

/* A value that waits across more stores is held in a variable, with no look at what they change. */
enum { MOST_STORES_COMPARED = 1000 };

struct Read {
    const Expr *placeholder, *expr;
    LIST(Read *) inner; /* whose placeholders `expr` holds */
    const Block *block;
    Position position;
    const char *scope;
    int time;

    bool used, captured;
    int last_use;
    const Block *last_loop; /* the latest loop that uses it and began after it */
    const Read *visitor;    /* the last search to meet it */
};

static Read *find_read(const Tracer *tracer, const Expr *expr)
{
    return expr->kind == EXPR_SYMBOL ? (Read *)map_get(&tracer->placeholders, expr) : NULL;
}

typedef struct {
    lua_State *lua;
    Read *read;
} Collector;

static bool collect_inner(const Expr *expr, void *context)
{
    Collector *collector = context;
    Read *inner = find_read(tracer_of(collector->lua), expr);
    if (inner)
        UNIT_PUSH(unit_of(collector->lua), collector->read->inner, inner);
    return false;
}

static const Expr *add_read(lua_State *lua, const Expr *expr)
{
    Tracer *tracer = tracer_of(lua);
    Unit *unit = unit_of(lua);
    Read *read = UNIT_NEW(unit, Read, 1);
    *read = (Read){.expr = expr,
                   .block = tracer->block,
                   .position = session_position(lua),
                   .scope = tracer->scope,
                   .time = tracer->stores.count};
    expr_find(expr, collect_inner, &(Collector){lua, read});
    const char *name = expr_is_load(expr) ? expr->array->name : "choice";
    read->placeholder = expr_symbol(unit, symbol_new(unit, SYMBOL_VALUE, expr->type, name));
    map_put(&tracer->placeholders, read->placeholder, read);
    UNIT_PUSH(unit, tracer->reads, read);
    UNIT_PUSH(unit, tracer->block->steps, (Step){.read = read});
    return read->placeholder;
}

const Expr *reads_load(lua_State *lua, const Expr *load)
{
    if (!expr_is_load(load))
        return load;
    ArrayKind kind = array_storage(load->array)->kind;
    return kind == ARRAY_INPUT || kind == ARRAY_CONSTANT ? load : add_read(lua, load);
}

static bool is_placeholder(const Expr *expr, void *tracer)
{
    return find_read(tracer, expr) != NULL;
}

const Expr *reads_lazy(lua_State *lua, const Expr *expr)
{
    bool is_lazy = expr->kind == EXPR_SELECT || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    for (int i = 1; is_lazy && tracer_of(lua)->reads.count && i < expr->count; i++)
        if (expr_find(expr->operands[i], is_placeholder, tracer_of(lua)))
            return add_read(lua, expr);
    return expr;
}

static void note_use(Read *read, const Block *block, int time)
{
    read->used = true;
    read->last_use = time > read->last_use ? time : read->last_use;
    const Block *loop = NULL;
    for (; block && block != read->block; block = block->parent)
        loop = block->repeats ? block : loop;
    if (loop && (!read->last_loop || loop->serial > read->last_loop->serial))
        read->last_loop = loop;
}

void reads_use(Tracer *tracer, const Expr *placeholder)
{
    note_use(find_read(tracer, placeholder), tracer->block, tracer->stores.count);
}

/* What remains of a subscript without its constant terms, which are added up; NULL for nothing. */
static const Expr *strip_offset(const Expr *expr, uint64_t *offset)
{
    while ((expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT) &&
           expr->operands[1]->kind == EXPR_INTEGER) {
        uint64_t term = (uint64_t)expr->operands[1]->integer;
        *offset += expr->kind == EXPR_ADD ? term : 0 - term;
        expr = expr->operands[0];
    }
    if (expr->kind != EXPR_INTEGER)
        return expr;
    *offset += (uint64_t)expr->integer;
    return NULL;
}

/* The store runs within the load's block, so what their subscripts share has one value. */
static bool may_overwrite(const Stmt *store, const Expr *load)
{
    if (store->array != load->array)
        return array_storage(store->array) == array_storage(load->array);
    for (int i = 0; i < store->rank; i++) {
        uint64_t stored = 0, loaded = 0;
        if (strip_offset(store->subscripts[i], &stored) ==
                strip_offset(load->operands[i], &loaded) &&
            stored != loaded)
            return false;
    }
    return true;
}

/* Whether a store from the time of `outer` up to `horizon` may change `read`, a part of it. */
static bool may_change(const Tracer *tracer, Read *read, const Read *outer, int horizon, int depth)
{
    if (read->visitor == outer)
        return false;
    read->visitor = outer;
    for (int time = outer->time; expr_is_load(read->expr) && time < horizon; time++)
        if (may_overwrite(tracer->stores.items[time], read->expr))
            return true;
    for (int i = 0; i < read->inner.count; i++)
        if (depth > LIMIT_EXPRESSION_DEPTH ||
            may_change(tracer, read->inner.items[i], outer, horizon, depth + 1))
            return true;
    return false;
}

/* Either way a read's parts are needed only where it stands: there it is captured, or else nothing
 * changes them from there on. Going backwards, all uses of a read are known when it is met. */
void reads_choose_captures(Tracer *tracer)
{
    for (int i = tracer->reads.count - 1; i >= 0; i--) {
        Read *read = tracer->reads.items[i];
        if (!read->used)
            continue;
        int horizon = read->last_use;
        if (read->last_loop && read->last_loop->end_time > horizon)
            horizon = read->last_loop->end_time;
        read->captured = horizon - read->time > MOST_STORES_COMPARED ||
                         (horizon > read->time && may_change(tracer, read, read, horizon, 0));
        for (int j = 0; j < read->inner.count; j++)
            note_use(read->inner.items[j], read->block, read->time);
    }
}

const Stmt *reads_resolve(lua_State *lua, const Read *read, Map *resolved)
{
    Unit *unit = unit_of(lua);
    if (!read->used)
        return NULL;
    const Expr *value = expr_replace(unit, read->expr, resolved);
    tracer_check_depth(lua, read->position, value);
    if (!read->captured) {
        map_put(resolved, read->placeholder, value);
        return NULL;
    }
    const Read *twin = map_get(&tracer_of(lua)->captures, value);
    if (twin && twin->block == read->block && twin->time == read->time) {
        map_put(resolved, read->placeholder, map_get(resolved, twin->placeholder));
        return NULL;
    }
    map_put(&tracer_of(lua)->captures, value, read);

    const char *name = read->placeholder->symbol->name, *dot = strrchr(name, '.');
    Type type = value->type == TYPE_BOOL    ? TYPE_I32
                : value->type == TYPE_INDEX ? TYPE_I64
                                            : value->type;
    Array *capture = array_new(unit, ARRAY_TEMPORARY, type,
                               arena_format(&unit->arena, "%s_old", dot ? dot + 1 : name), 0, NULL);
    capture->position = read->position;
    tracer_of(lua)->scope = read->scope;
    names_give_array(lua, capture);

    const Expr *kept = expr_load(unit, capture, NULL);
    map_put(resolved, read->placeholder,
            value->type == TYPE_BOOL
                ? expr_binary(unit, EXPR_NOT_EQUAL, kept, expr_zero(unit, type))
                : expr_cast(unit, value->type, kept));
    return stmt_pair(
        unit, stmt_declare(unit, capture),
        stmt_store(unit, read->position, capture, NULL, UPDATE_NONE, expr_cast(unit, type, value)));
}
