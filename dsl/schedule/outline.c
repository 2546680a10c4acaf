/* What a schedule may learn of the kernel as it now stands. */
#include "core/analysis/simplify.h"
#include "core/ir/dump.h"
#include "core/lower/lower.h"
#include "core/schedule/edit.h"
#include "dsl/schedule/binding.h"
#include "dsl/trace/value.h"

static void append(lua_State *lua)
{
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static const Expr *at_sizes(lua_State *lua, const Expr *expr)
{
    const Session *session = session_of(lua);
    return index_normal(session->unit, kernel_evaluate(session->unit, session->schedule->kernel,
                                                       session->sizes, expr));
}

/* The field stays empty unless the sizes settle its value. */
static void set_count(lua_State *lua, const char *field, const Expr *expr)
{
    if (expr && (expr = at_sizes(lua, expr))->kind == EXPR_INTEGER)
        binding_set_integer(lua, field, expr->integer);
}

/* Wrapping and clamping act at the edges only, so they say nothing of how an access moves. */
static const Expr *ignore_edges(Unit *unit, const Expr *expr, void *unused)
{
    (void)unit;
    (void)unused;
    bool clamps = expr->kind == EXPR_MIN || expr->kind == EXPR_MAX;
    if ((clamps || expr->kind == EXPR_MODULO) && expr_is_of_sizes(expr->operands[1]))
        return expr->operands[0];
    return clamps && expr_is_of_sizes(expr->operands[0]) ? expr->operands[1] : expr;
}

static void set_steps(lua_State *lua, const Access *access)
{
    Unit *unit = unit_of(lua);
    const Expr *offset = array_offset(unit, access->array, access->subscripts);
    const Expr *exact = simplify_expr(unit, NULL, at_sizes(lua, offset));
    const Expr *usual = at_sizes(lua, expr_rewrite(unit, exact, ignore_edges, NULL));
    StmtList loops = facts_loops(unit, access->facts);
    lua_newtable(lua);
    for (int i = 0; i < loops.count; i++) {
        const Symbol *counter = loops.items[i]->symbol;
        int64_t step = 0;
        if (!expr_uses(offset, counter))
            continue;
        if (index_step(unit, usual, counter, &step))
            lua_pushinteger(lua, step);
        else
            lua_pushboolean(lua, true);
        lua_setfield(lua, -2, counter->name);
    }
    lua_setfield(lua, -2, "steps");
}

static void set_dimensions(lua_State *lua, const Access *access)
{
    StmtList loops = facts_loops(unit_of(lua), access->facts);
    lua_newtable(lua);
    for (int i = 0; i < loops.count; i++)
        for (int dimension = 0; dimension < access->array->rank; dimension++)
            if (expr_uses(access->subscripts[dimension], loops.items[i]->symbol))
                binding_set_integer(lua, loops.items[i]->symbol->name,
                                    array_dimension(access->array, dimension) + 1);
    lua_setfield(lua, -2, "dimensions");
}

static void push_array_facts(lua_State *lua, const Array *array)
{
    lua_newtable(lua);
    binding_set_text(lua, "array", array->name);
    binding_set_text(lua, "storage", array_storage(array)->name);
    value_push_type(lua, array->type);
    lua_setfield(lua, -2, "type");
    binding_set_integer(lua, "rank", array->rank);
    binding_set_flag(lua, "is_column_major", array->column_major);
    set_count(lua, "elements", array_elements(unit_of(lua), array));
    binding_set_flag(lua, "is_temporary", array_storage(array)->kind == ARRAY_TEMPORARY);
    binding_set_flag(lua, "is_constant", array_storage(array)->kind == ARRAY_CONSTANT);
}

/* Those of the statement itself, without those of its children. */
static void set_accesses(lua_State *lua, const Facts *facts, const Stmt *stmt)
{
    Unit *unit = unit_of(lua);
    Stmt alone = *stmt;
    alone.body = stmt->body ? stmt_empty(unit) : NULL;
    alone.otherwise = NULL;
    AccessList accesses = accesses_collect(unit, facts, stmt_new(unit, &alone), NULL);
    lua_newtable(lua);
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        bool is_indirect = false;
        for (int j = 0; j < access->array->rank; j++)
            is_indirect |= access->subscripts[j]->has_load;
        push_array_facts(lua, access->array);
        binding_set_text(lua, "element",
                         dump_expr(unit, expr_load(unit, access->array, access->subscripts)));
        binding_set_flag(lua, "is_store", !access->load);
        binding_set_flag(lua, "is_update", access_update(access) != UPDATE_NONE);
        binding_set_flag(lua, "is_indirect", is_indirect);
        set_steps(lua, access);
        set_dimensions(lua, access);
        append(lua);
    }
    lua_setfield(lua, -2, "accesses");
}

static void set_range(lua_State *lua, const Facts *facts, const Stmt *loop)
{
    Unit *unit = unit_of(lua);
    const Expr *extent = bound_by_sizes(unit, facts, loop_extent(unit, loop));
    binding_set_text(lua, "name", loop->symbol->name);
    set_count(lua, "first", loop->first);
    set_count(lua, "extent", extent);
    binding_set_flag(lua, "is_fixed", extent && extent->kind == EXPR_INTEGER);
    StmtList loops = facts_loops(unit, facts);
    lua_newtable(lua);
    for (int i = 0; i < loops.count; i++) {
        const Symbol *counter = loops.items[i]->symbol;
        if (expr_uses(loop->first, counter) || expr_uses(loop->end, counter))
            binding_set_flag(lua, counter->name, true);
    }
    lua_setfield(lua, -2, "follows");
}

/* Adds to the list on top. */
static const Stmt *append_nodes(Unit *unit, const Facts *facts, const Stmt *stmt, void *lua)
{
    static const char *const kinds[] = {[STMT_STORE] = "store",
                                        [STMT_LOOP] = "loop",
                                        [STMT_IF] = "when",
                                        [STMT_WHILE] = "repeat_while"};
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (stmt->kind == STMT_BLOCK || stmt->is_guard)
        return facts_map_children(unit, facts, stmt, append_nodes, lua);
    if (stmt->kind == STMT_DECLARE) {
        push_array_facts(lua, stmt->array);
        binding_set_text(lua, "kind", "array");
        append(lua);
    } else if ((int)stmt->kind < COUNT_OF(kinds)) {
        lua_newtable(lua);
        binding_set_text(lua, "kind", kinds[stmt->kind]);
        set_accesses(lua, facts, stmt);
        if (stmt->kind == STMT_LOOP)
            set_range(lua, facts, stmt);
        lua_newtable(lua);
        facts_map_children(unit, facts, stmt, append_nodes, lua);
        lua_setfield(lua, -2, "body");
        append(lua);
    }
    return stmt;
}

static int outline(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 0, "s:outline()");
    lua_newtable(lua);
    append_nodes(schedule->unit, edit_facts(schedule), schedule->kernel->body, lua);
    return 1;
}

typedef enum { CARRIES_NOTHING, CARRIES_SUMS, CARRIES_ORDER } Carried;

typedef struct {
    const Schedule *schedule;
    Carried most;
} Inquiry;

static const Stmt *inquire(Unit *unit, const Facts *facts, const Stmt *loop, void *context)
{
    Inquiry *inquiry = context;
    if (stmt_changes(loop->body, loop->first) || stmt_changes(loop->body, loop->end))
        inquiry->most = CARRIES_ORDER;
    ArrayList arrays = shared_arrays_written(unit, loop->body);
    for (int i = 0; i < arrays.count && inquiry->most != CARRIES_ORDER; i++) {
        const Array *array = arrays.items[i];
        if (edit_is_trusted(inquiry->schedule, loop->symbol, array) ||
            !loop_carries(unit, facts, loop, array, false).first)
            continue;
        Update update = accesses_common_update(accesses_collect(unit, facts, loop->body, array));
        inquiry->most = update == UPDATE_NONE ? CARRIES_ORDER : CARRIES_SUMS;
    }
    return loop;
}

static int dependence(lua_State *lua)
{
    static const char *const names[] = {"none", "reduction", "serial"};
    Schedule *schedule = binding_begin(lua, 1, "s:dependence(loop)");
    Inquiry inquiry = {schedule, CARRIES_NOTHING};
    edit_twins(schedule, schedule->kernel->body, edit_find_loop(schedule, binding_loop(lua, 2)),
               inquire, &inquiry);
    lua_pushstring(lua, names[inquiry.most]);
    return 1;
}

/* A unit that starts with another's nodes, and whose own can be released apart from them. */
static void branch_unit(Unit *branch, const Unit *unit)
{
    *branch = (Unit){.interned_count = unit->interned_count,
                     .interned_capacity = unit->interned_capacity,
                     .symbol_count = unit->symbol_count};
    branch->interned =
        arena_copy(&branch->arena, unit->interned, unit->interned_capacity * sizeof(const Expr *));
}

/* A scheduler may ask after every step, so what lowering builds is not kept. */
static int check(lua_State *lua)
{
    Schedule *schedule = binding_begin(lua, 0, "s:check()"), trial = *schedule;
    Unit branch;
    branch_unit(trial.unit = &branch, schedule->unit);
    bool is_sound = lower(&trial, &(LowerOptions){.sizes = session_of(lua)->sizes});
    schedule->unit->diagnostic = branch.diagnostic;
    unit_release(&branch);
    binding_check(lua, is_sound);
    return 0;
}

const luaL_Reg inquiries[] = {
    {"check", check}, {"outline", outline}, {"dependence", dependence}, {0}};
