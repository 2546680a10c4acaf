#include "dsl/trace/shape.h"

#include "core/base/text.h"
#include "core/ir/dump.h"
#include "core/ir/walk.h"
#include "dsl/state/read.h"
#include "dsl/trace/value.h"

static bool is_not_a_size(const Expr *expr, void *context)
{
    const Kernel *kernel = context;
    if (expr->kind != EXPR_SYMBOL)
        return expr_is_load(expr);
    bool is_known = !kernel;
    for (int i = 0; !is_known && i < kernel->arguments.count; i++)
        is_known = kernel->arguments.items[i].symbol == expr->symbol;
    return !is_known || expr->symbol->kind != SYMBOL_SIZE;
}

void shape_check_sizes(lua_State *lua, const Expr *expr, const Kernel *kernel, const char *what)
{
    const Expr *part = expr_find(expr, is_not_a_size, (void *)kernel);
    if (part)
        session_fail(lua,
                     "%s may use only numbers and this kernel's sizes, and '%s' is neither; "
                     "declare a size with k:size",
                     what, dump_expr(unit_of(lua), part));
}

Shape shape_read(lua_State *lua, int index)
{
    Shape shape = {.rank = read_list(lua, index, "a shape")};
    if (shape.rank > LIMIT_RANK)
        session_fail(lua, "an array may have %d dimensions at most; join some of them", LIMIT_RANK);
    const Tracer *tracer = tracer_of(lua);
    double elements = 1;
    for (int i = 0; i < shape.rank; i++) {
        lua_rawgeti(lua, index, i + 1);
        const Expr *extent = value_read_index(lua, lua_gettop(lua), "an extent");
        lua_pop(lua, 1);
        shape_check_sizes(lua, extent, tracer->block ? tracer->kernel : NULL, "a shape");
        if (extent->kind == EXPR_INTEGER && extent->integer < 1)
            session_fail(lua, "an extent must be at least 1, not %s",
                         dump_expr(unit_of(lua), extent));
        elements *= extent->kind == EXPR_INTEGER ? (double)extent->integer : 1;
        shape.extents[i] = extent;
    }
    if (elements > (double)LIMIT_SIZE)
        session_fail(lua, "an array may have 2^40 elements at most; make this shape smaller");
    return shape;
}

enum { SAMPLE_DEFAULTS, SAMPLE_SMALLEST, SAMPLE_COUNT = 10 };

static const int64_t *sample_sizes(Unit *unit, const Kernel *kernel, int sample)
{
    int64_t *sizes = UNIT_NEW(unit, int64_t, kernel->arguments.count), *next = sizes;
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *size = &kernel->arguments.items[i];
        if (size->kind != ARGUMENT_SIZE)
            continue;
        int64_t scattered = sample == SAMPLE_SMALLEST ? 0 : (sample + 3) * (i + 5) * 7919 % 211;
        int64_t choices = size->symbol->maximum - size->symbol->minimum + 1;
        *next++ = sample == SAMPLE_DEFAULTS ? size->default_value->integer
                                            : size->symbol->minimum + scattered % choices;
    }
    return sizes;
}

/* Shapes are polynomials but for a rare division, so agreement at scattered points is identity.
 * And they grow with the sizes, so a constant is below one if it is so at the smallest. */
bool shape_require(lua_State *lua, ExprKind relation, const Expr *left, const Expr *right)
{
    Unit *unit = unit_of(lua);
    Tracer *tracer = tracer_of(lua);
    const Expr *condition = expr_binary(unit, relation, left, right);
    const Expr *sure =
        expr_is_constant(left) ? condition : expr_binary(unit, EXPR_EQUAL, left, right);
    for (int sample = 0; left != right && sample < SAMPLE_COUNT; sample++) {
        const int64_t *sizes = sample_sizes(unit, tracer->kernel, sample);
        if (sample == SAMPLE_DEFAULTS &&
            !expr_is_integer(kernel_evaluate(unit, tracer->kernel, sizes, condition), true))
            return false;
        if (!expr_is_constant(condition) &&
            !expr_is_integer(kernel_evaluate(unit, tracer->kernel, sizes, sure), true)) {
            UNIT_PUSH(unit, tracer->assumptions, condition);
            break;
        }
    }
    return true;
}

const char *shape_text(Unit *unit, const Expr *const *extents, int rank)
{
    Text text = {.arena = &unit->arena};
    for (int i = 0; i < rank; i++)
        text_append(&text, "[%s]", dump_expr(unit, extents[i]));
    return rank ? text_string(&text) : "a single value";
}

void shape_push(lua_State *lua, const Expr *const *extents, int rank)
{
    lua_createtable(lua, rank, 0);
    for (int i = 0; i < rank; i++) {
        value_push_extent(lua, extents[i]);
        lua_rawseti(lua, -2, i + 1);
    }
}
