/* One iteration of a body as the tool schedules it: unrolled, with equal operations merged and
 * stores forwarded to the loads after them. */
#ifndef WHET_BACKENDS_FPGA_MODEL_GRAPH_H
#define WHET_BACKENDS_FPGA_MODEL_GRAPH_H

#include "backends/fpga/model/operators.h"
#include "backends/fpga/model/scope.h"

typedef struct Model Model;
typedef struct Storage Storage;
typedef struct Workspace Workspace;
typedef struct Use Use;

/* A node's value plus a constant. Node 0 is zero. */
typedef struct {
    int node;
    int64_t offset;
} Signal;

/* In a set of loops, bit n is the loop with n others around it. */
#define VARIES_ALWAYS ((uint64_t)1 << 63)
#define NO_STEP INT64_MIN

/* An element that the body touches, or a word that it moves. */
typedef struct {
    Use *use;
    const Signal *address;
    const Expr *offset; /* at an AXI port: the address, as it is written */
    uint64_t loops;     /* that the address varies with */
    int read, write;    /* its nodes, or 0: a load of what was there before, and the last store */
    Signal value;
    int late_copy; /* among those that the tool unrolled by itself; 0 for none */
    bool is_stored, is_conditional;
    double chance; /* of being moved, to or from a port or stream */
} Cell;

/* Operands come before their users. */
typedef struct {
    Operator kind;
    int bits;
    int operands[3];
    int stages;
    double delay;
    uint64_t loops;        /* that it varies with */
    int64_t divisor, step; /* of an integer: what divides it, and its change in each iteration */
    Cell *cell;            /* of a read or a write */
    double ready;
} Node;

/* What moves through an AXI port in one direction, for each iteration. */
typedef struct {
    double beats, bytes;
    double sweeps; /* of the innermost loop that follow each other in memory */
    bool is_burst;
} Transfer;

/* A body's accesses to one array. */
struct Use {
    Storage *storage;
    LIST(Cell *) cells;
    bool is_written, is_declared;
    bool is_held; /* in registers while the loop runs, as no address changes */

    /* At the busiest bank. */
    int reads, writes;
    int cycles;       /* that its ports need */
    bool bank_varies; /* so there is a multiplexer */
    Transfer transfers[2];

    int generation, whole; /* of a word: the times that it was read, and the node for all of it */
    int exclusive;         /* accesses that never happen along with the others */
};

typedef struct {
    const Scope *scope;
    LIST(Node) nodes;
    LIST(Use *) uses;
    uint64_t inner; /* the loop whose body it is, or 0 */
    uint64_t loops; /* that one, and those flattened with it */
    int unroll;
} Graph;

/* `scope` is that of the statements. With `is_loop` they are the body of its innermost loop, of
 * which the graph holds `unroll` copies. */
Graph *graph_build(Model *model, const Scope *scope, const Stmt *const *stmts, int count,
                   bool is_loop, int unroll);

static inline bool node_is_invariant(const Graph *graph, const Node *node)
{
    return graph->loops && !(node->loops & (graph->loops | VARIES_ALWAYS));
}

#endif
