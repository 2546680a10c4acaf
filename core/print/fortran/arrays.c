/* Arrays have the author's lower bounds, and their contiguous dimension first. */
#include "core/lower/passes.h"
#include "core/print/fortran/writer.h"

#include <inttypes.h>

enum { MOST_VALUES_IN_A_STATEMENT = 400 }; /* which has at most 255 lines */

static const Array by_offsets;

static void note(Writer *writer, const Array *array, int subscripts)
{
    const Array *storage = array_storage(array);
    const Array *shape = subscripts == array->rank ? array : &by_offsets;
    map_put(&writer->shapes, storage, shape);
    if (storage->kind <= ARRAY_INOUT)
        map_put(&writer->shapes, writer_array(writer, array), shape);
}

static bool note_load(const Expr *expr, void *writer)
{
    if (expr_is_load(expr))
        note(writer, expr->array, expr->count);
    return false;
}

static bool note_store(const Stmt *stmt, void *writer)
{
    if (stmt->kind == STMT_STORE)
        note(writer, stmt->array, stmt->rank);
    return false;
}

void writer_find_shapes(Writer *writer)
{
    stmt_find(writer->program->body, note_store, writer);
    stmt_find_expr(writer->program->body, note_load, writer);
}

/* The array whose shape the memory is declared in, or NULL if offsets reach it. */
static const Array *shape_of(const Writer *writer, const Array *array)
{
    const Array *storage = array_storage(array);
    const Array *shape =
        map_get(&writer->shapes,
                storage->kind <= ARRAY_INOUT ? (const void *)writer_array(writer, array) : storage);
    return !shape || !storage->rank ? storage : shape == &by_offsets ? NULL : shape;
}

static const Expr *with_sizes(const Writer *writer, const Expr *expr)
{
    const int64_t *sizes = writer->program ? writer->program->sizes : NULL;
    return index_normal(writer->unit,
                        sizes ? kernel_evaluate(writer->unit, writer->kernel, sizes, expr) : expr);
}

/* A buffer counts from 0, as its subscripts are not those of the array that it stages. */
static const Expr *lower_bound(const Writer *writer, const Array *array, int dimension)
{
    return array->is_buffer ? expr_index(writer->unit, 0)
                            : with_sizes(writer, array->lower_bounds[dimension]);
}

static const char *range(Writer *writer, const Expr *first, const Expr *extent)
{
    Unit *unit = writer->unit;
    NameList *helpers = writer->helpers;
    writer->helpers = NULL;
    const char *last = writer_expr(
        writer, index_plus(unit, index_add(unit, first, with_sizes(writer, extent)), -1));
    const char *text = expr_is_integer(first, 1)
                           ? last
                           : WRITER_FORMAT(writer, "%s:%s", writer_expr(writer, first), last);
    writer->helpers = helpers;
    return text;
}

static const char *in_brackets(Writer *writer, NameList parts, const char *more)
{
    if (more)
        UNIT_PUSH(writer->unit, parts, more);
    return parts.count ? WRITER_FORMAT(writer, "(%s)", name_list_join(&writer->unit->arena, parts))
                       : "";
}

/* A row's padding is part of its dimension. */
static const Expr *extent_of(const Array *array, int dimension)
{
    return dimension && dimension == array->rank - 1 ? array->strides[dimension - 1]
                                                     : array->shape[dimension];
}

const char *writer_bounds(Writer *writer, const Array *array, const char *more)
{
    Unit *unit = writer->unit;
    const Array *shape = shape_of(writer, array);
    NameList ranges = {0};
    if (writer->assumes_sizes && array->rank)
        return "(*)";
    if (!shape)
        UNIT_PUSH(unit, ranges,
                  range(writer, expr_index(unit, 0), array_elements(unit, array_storage(array))));
    for (int i = shape ? shape->rank - 1 : -1; i >= 0; i--)
        UNIT_PUSH(unit, ranges, range(writer, lower_bound(writer, shape, i), extent_of(shape, i)));
    return in_brackets(writer, ranges, more);
}

const char *writer_element(Writer *writer, const Array *array, const Expr *const *subscripts)
{
    Unit *unit = writer->unit;
    const Array *shape = shape_of(writer, array);
    NameList parts = {0};
    if (!shape)
        UNIT_PUSH(unit, parts, writer_subscript(writer, subscripts[0]));
    for (int i = shape ? shape->rank - 1 : -1; i >= 0; i--) {
        const Expr *first = lower_bound(writer, shape, i);
        UNIT_PUSH(unit, parts,
                  writer_subscript(writer, expr_is_integer(first, 0)
                                               ? subscripts[i]
                                               : index_add(unit, subscripts[i], first)));
    }
    return WRITER_FORMAT(
        writer, "%s%s", writer_array(writer, array),
        in_brackets(writer, parts, map_get(&writer->threads, array_storage(array))));
}

static const char *table_values(Writer *writer, const Array *table, int64_t first, int64_t end)
{
    NameList values = {0};
    for (int64_t i = first; i < end; i++)
        UNIT_PUSH(writer->unit, values, writer_argument(writer, table->values[i]));
    return name_list_join(&writer->unit->arena, values);
}

/* A long table is put together from parts. */
static const char *table_contents(Writer *writer, const Array *table)
{
    int64_t count = constant_elements(writer->unit, table);
    if (count <= MOST_VALUES_IN_A_STATEMENT)
        return table_values(writer, table, 0, count);
    NameList parts = {0};
    for (int64_t first = 0, end = 0; first < count; first = end) {
        end =
            count - first > MOST_VALUES_IN_A_STATEMENT ? first + MOST_VALUES_IN_A_STATEMENT : count;
        const char *part = writer_name(writer, NULL, table->name, true, NULL, NULL);
        writer_line(writer, "%s, parameter :: %s(%" PRId64 ") = [%s]", writer_type(table->type),
                    part, end - first, table_values(writer, table, first, end));
        UNIT_PUSH(writer->unit, parts, part);
    }
    return name_list_join(&writer->unit->arena, parts);
}

static bool write_table(const Expr *expr, void *context)
{
    Writer *writer = context;
    if (!expr_is_load(expr) || expr->array->kind != ARRAY_CONSTANT ||
        map_get(&writer->names, expr->array))
        return false;
    const Array *table = expr->array, *shape = shape_of(writer, table);
    const char *name = writer_name(writer, table, table->name, false, NULL, NULL);
    const char *value = table_contents(writer, table);
    NameList extents = {0};
    for (int i = shape ? shape->rank - 1 : -1; i >= 0; i--)
        UNIT_PUSH(writer->unit, extents, writer_expr(writer, shape->shape[i]));
    if (table->rank)
        value = WRITER_FORMAT(writer, "[%s]", value);
    if (extents.count > 1)
        value = WRITER_FORMAT(writer, "reshape(%s, [%s])", value,
                              name_list_join(&writer->unit->arena, extents));
    writer_line(writer, "%s, parameter :: %s%s = %s", writer_type(table->type), name,
                writer_bounds(writer, table, NULL), value);
    return false;
}

void writer_tables(Writer *writer)
{
    stmt_find_expr(writer->program->body, write_table, writer);
}
