/* Transposes square blocks in registers: interleaves within 16 bytes, then swaps such pieces,
 * which are the shuffles that processors do in one step. */
#include "core/analysis/dependence.h"
#include "core/lower/vector.h"

enum { MOST_LANES = 16 };

static void interleave(Unit *unit, const Expr **rows, int width, int group)
{
    const Expr *mixed[MOST_LANES];
    for (int row = 0; row < width; row++) {
        int first = row / group * group + row % group / 2, indices[MOST_LANES];
        for (int lane = 0; lane < width; lane++)
            indices[lane] =
                lane % 2 * width + lane / group * group + row % 2 * group / 2 + lane % group / 2;
        mixed[row] = vector_shuffle(unit, rows[first], rows[first + group / 2], indices, width);
    }
    for (int row = 0; row < width; row++)
        rows[row] = mixed[row];
}

static void swap_pieces(Unit *unit, const Expr **rows, int width, int piece)
{
    for (int row = 0; row < width; row++) {
        if (row & piece)
            continue;
        int low[MOST_LANES], high[MOST_LANES];
        for (int lane = 0; lane < width; lane++) {
            low[lane] = lane & piece ? width + lane - piece : lane;
            high[lane] = low[lane] + piece;
        }
        const Expr *upper = rows[row], *lower = rows[row + piece];
        rows[row] = vector_shuffle(unit, upper, lower, low, width);
        rows[row + piece] = vector_shuffle(unit, upper, lower, high, width);
    }
}

typedef struct {
    const Stmt *store;
    const Expr *from, *to;    /* offsets */
    const Stmt *read, *write; /* the loops along which each side is contiguous */
} Transposition;

static const Expr *offset_at(Unit *unit, const Transposition *copy, const Expr *offset,
                             int64_t read, int64_t write)
{
    offset = expr_substitute(unit, offset, copy->read->symbol,
                             index_plus(unit, copy->read->first, read));
    return index_normal(unit, expr_substitute(unit, offset, copy->write->symbol,
                                              index_plus(unit, copy->write->first, write)));
}

static const Stmt *transpose_block(Unit *unit, const Transposition *copy, int width, int64_t read,
                                   int64_t write)
{
    int64_t columns = constant_extent(unit, copy->read) - read,
            height = constant_extent(unit, copy->write) - write;
    const Expr *rows[MOST_LANES];
    for (int row = 0; row < width; row++)
        rows[row] = vector_load(
            unit, copy->store->value->array,
            offset_at(unit, copy, copy->from, read, write + (row < height ? row : height - 1)),
            width, columns < width ? expr_index(unit, columns) : NULL);
    int group = 16 / type_bytes(copy->store->array->type);
    group = group < width ? group : width;
    for (int step = 1; step < group; step *= 2)
        interleave(unit, rows, width, group);
    for (int piece = group; piece < width; piece *= 2)
        swap_pieces(unit, rows, width, piece);
    const Stmt *stores = stmt_empty(unit);
    for (int row = 0; row < width && row < columns; row++)
        stores = stmt_pair(unit, stores,
                           vector_store(unit, copy->store,
                                        offset_at(unit, copy, copy->to, read + row, write),
                                        rows[row], expr_index(unit, height)));
    return stores;
}

static bool is_contiguous(Unit *unit, const Expr *offset, const Stmt *loop)
{
    int64_t step = 0;
    return !offset->has_load && index_step(unit, offset, loop->symbol, &step) && step == 1;
}

const Stmt *transpose_copy(const Lowering *lowering, const Facts *facts, const Stmt *loop)
{
    Unit *unit = lowering->unit;
    if (!lowering->target->is_cpu || lowering->target->language == LANGUAGE_FORTRAN ||
        loop->plan.mode != LOOP_UNROLLED || loop->body->plan.mode != LOOP_VECTOR)
        return NULL;
    const Stmt *lanes = loop->body, *store = lanes->body;
    if (store->kind != STMT_STORE || store->atomic || store->value->kind != EXPR_LOAD ||
        store->array->type == TYPE_BOOL || expr_reads(store->value, store->array))
        return NULL;
    const Facts *outside = facts;
    facts = facts_in_body(unit, facts_in_body(unit, facts, loop), lanes);
    Transposition copy = {store,
                          flat_offset(unit, facts, store->value->array, store->value->operands),
                          flat_offset(unit, facts, store->array, store->subscripts), loop, lanes};
    if (is_contiguous(unit, copy.from, lanes)) {
        copy.read = lanes;
        copy.write = loop;
    }
    int64_t columns = constant_extent(unit, copy.read), height = constant_extent(unit, copy.write),
            stride = 0;
    /* Rows of the destination that overlap must be stored in their order. */
    bool apart = store->update != UPDATE_NONE ||
                 (index_step(unit, copy.to, copy.read->symbol, &stride) && stride >= height) ||
                 (store->value->array->is_buffer &&
                  !loop_carries(unit, outside, loop, store->array, false).first);
    if (!is_contiguous(unit, copy.from, copy.read) || !is_contiguous(unit, copy.to, copy.write) ||
        is_contiguous(unit, copy.to, copy.read) || !apart || columns < 2 || height < 2 ||
        columns * height > LIMIT_STATEMENTS)
        return NULL;
    int width = 2, natural = vector_natural_lanes(lowering, facts, lanes);
    while (width < natural && width < MOST_LANES && 2 * width <= columns)
        width *= 2;
    /* A plain copy may repeat some columns, which spares it partial loads. */
    int64_t last_read = store->update == UPDATE_NONE ? columns - width : columns;
    const Stmt *blocks = stmt_empty(unit);
    for (int64_t read = 0; read < columns; read += width)
        for (int64_t write = 0; write < height; write += width)
            blocks = stmt_pair(
                unit, blocks,
                transpose_block(unit, &copy, width, read < last_read ? read : last_read, write));
    return blocks;
}
