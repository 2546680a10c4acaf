/* A graph while it is built: graph.c walks the IR, and signals.c makes the operations. */
#ifndef WHET_BACKENDS_FPGA_MODEL_BUILDER_H
#define WHET_BACKENDS_FPGA_MODEL_BUILDER_H

#include "backends/fpga/model/model.h"
#include "backends/fpga/model/table.h"

typedef struct {
    Model *model;
    Graph *graph;
    Table numbers;     /* the node for each operation, and for each cell */
    Map uses, written; /* by array */

    const Scope *scope;
    Signal predicate; /* a constant outside conditions */
    Map chances;      /* by guard */
    int late_copy, late_copies;
    bool in_remainder;             /* inside a loop that the tool writes out: see Habits */
    uint64_t copied_symbols, copy; /* of the loops that are unrolled in part */
} Builder;

static inline Node *builder_node(const Builder *builder, int node)
{
    return &builder->graph->nodes.items[node];
}

int builder_add(Builder *builder, Node node);

/* The one node for an operation on up to three signals. `tag` tells those of one operator apart. */
Signal signal_operation(Builder *builder, Operator kind, int bits, uint64_t tag,
                        const Signal *operands, int count);

Signal signal_binary(Builder *builder, ExprKind kind, Type type, Signal left, Signal right);
Signal signal_select(Builder *builder, Type type, Signal condition, Signal chosen,
                     Signal otherwise);

/* Any expression but a constant, a symbol or a load. */
Signal signal_of_expr(Builder *builder, const Expr *expr, const Signal *operands);

int bits_of_type(Type type);
int bits_of_number(int64_t number);

#endif
