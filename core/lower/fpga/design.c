#include "core/lower/fpga/design.h"

#include "core/ir/walk.h"

#include <string.h>

const Port *design_port(const Design *design, const Array *array)
{
    for (int i = 0; i < design->ports.count; i++)
        if (design->ports.items[i].array == array_storage(array))
            return &design->ports.items[i];
    return NULL;
}

int port_burst_beats(const Port *port, bool is_write)
{
    /* A master buffers 16 bursts. Of this length they just fill the shallowest block RAM, and even
     * the widest stay within the 4 KiB that AXI allows. */
    enum { BEATS = 32 };
    bool is_used = port->is_written || (port->is_read && !is_write);
    bool is_wide = port->lanes > 1 || port->bits > 8 * type_bytes(port->array->type);
    return is_used && is_wide ? BEATS : 0;
}

typedef struct {
    Unit *unit;
    const Program *program;
    int number;
    const int64_t *sizes;
} Evaluator;

static int64_t evaluate(const Evaluator *evaluator, const Expr *expr)
{
    Unit *unit = evaluator->unit;
    const Symbol *number = evaluator->program->design->unit;
    if (number)
        expr = expr_substitute(unit, expr, number, expr_index(unit, evaluator->number));
    expr = kernel_evaluate(unit, evaluator->program->kernel, evaluator->sizes, expr);
    return expr->kind == EXPR_INTEGER ? expr->integer : 0;
}

static int64_t least(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static int64_t most(int64_t first, int64_t second)
{
    return first > second ? first : second;
}

Portion design_portion(Unit *unit, const Program *program, const Port *port, int number,
                       const int64_t *sizes)
{
    const Evaluator evaluator = {unit, program, number, sizes};
    Portion portion = {.rank = port->whole->rank,
                       .element_bytes = type_bytes(port->whole->type),
                       .lanes = port->lanes,
                       .stripes = port->stripes};
    for (int i = 0; i < portion.rank; i++) {
        portion.shape[i] = most(evaluate(&evaluator, port->whole->shape[i]), 0);
        portion.strides[i] = evaluate(&evaluator, port->whole->strides[i]);
        portion.first[i] = evaluate(&evaluator, port->first[i]);
        portion.extent[i] = most(evaluate(&evaluator, port->extent[i]), 0);
        portion.kept_first[i] =
            most(evaluate(&evaluator, port->kept_first[i]), most(portion.first[i], 0));
        int64_t end = least(evaluate(&evaluator, port->kept_end[i]),
                            least(portion.first[i] + portion.extent[i], portion.shape[i]));
        portion.kept_end[i] = most(end, portion.kept_first[i]);
    }
    return portion;
}

int64_t portion_bytes(const Portion *portion)
{
    int64_t elements = 1;
    for (int i = 0; i < portion->rank; i++)
        elements *= portion->extent[i];
    return most(elements, portion->lanes) / portion->stripes * portion->element_bytes;
}

typedef struct {
    const Portion *portion;
    const int64_t *first, *end;
    char *array;
    void *const *buffers;
    bool to_device;
} Copy;

/* The offsets count elements, of the host's array and of the box. */
static void copy_row(const Copy *copy, int64_t host, int64_t box, int64_t count)
{
    const Portion *portion = copy->portion;
    int64_t stride = portion->strides[portion->rank - 1], share = portion->lanes / portion->stripes;
    for (int64_t run = 0; count > 0; count -= run, host += run * stride, box += run) {
        run = stride != 1 ? 1 : portion->stripes > 1 ? least(share - box % share, count) : count;
        char *device = (char *)copy->buffers[box / share % portion->stripes] +
                       (box / portion->lanes * share + box % share) * portion->element_bytes;
        char *own = copy->array + host * portion->element_bytes;
        memcpy(copy->to_device ? device : own, copy->to_device ? own : device,
               (size_t)(run * portion->element_bytes));
    }
}

static void copy_box(const Copy *copy, int dimension, int64_t host, int64_t box)
{
    const Portion *portion = copy->portion;
    int64_t first = copy->first[dimension], count = copy->end[dimension] - first;
    host += first * portion->strides[dimension];
    box = box * portion->extent[dimension] + first - portion->first[dimension];
    if (dimension == portion->rank - 1) {
        copy_row(copy, host, box, count);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        copy_box(copy, dimension + 1, host + i * portion->strides[dimension], box + i);
}

void portion_pack(const Portion *portion, const void *array, void *const *buffers)
{
    int64_t first[LIMIT_RANK] = {0}, end[LIMIT_RANK] = {0};
    for (int i = 0; i < portion->rank; i++) {
        first[i] = most(portion->first[i], 0);
        end[i] = least(portion->first[i] + portion->extent[i], portion->shape[i]);
    }
    for (int i = 0; i < portion->stripes; i++)
        memset(buffers[i], 0, (size_t)portion_bytes(portion));
    copy_box(&(Copy){portion, first, end, (char *)array, buffers, true}, 0, 0, 0);
}

void portion_unpack(const Portion *portion, void *const *buffers, void *array)
{
    copy_box(&(Copy){portion, portion->kept_first, portion->kept_end, array, buffers, false}, 0, 0,
             0);
}
