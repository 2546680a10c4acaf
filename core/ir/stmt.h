/* Statements. They are immutable, and always mean what they would if run in order on one thread:
 * a loop's mode only says how that meaning is reached. */
#ifndef WHET_CORE_STMT_H
#define WHET_CORE_STMT_H

#include "core/ir/array.h"

typedef struct Stmt Stmt;

typedef enum {
    STMT_BLOCK,   /* never holds a block directly, and never exactly one statement */
    STMT_DECLARE, /* `array` is fresh and undefined, until the end of the block */
    STMT_STORE,
    STMT_LOOP,
    STMT_IF,
    STMT_WHILE,
    STMT_PREFETCH, /* a hint about array[subscripts], which may lie outside the array */

    /* Made by lowering only. */
    STMT_LET,     /* `symbol` is `value`, until the end of the block */
    STMT_BARRIER, /* among the items of a work-group */
    STMT_LAUNCH,  /* the host runs the device pass numbered `pass` */

    /* Made by lowering for an FPGA. `channel` is a stream, or a port with a word's number. */
    STMT_READ,     /* the word `array` takes the next of `channel`, or channel[subscripts] */
    STMT_WRITE,    /* and the other way */
    STMT_DATAFLOW, /* `body` declares streams and buffers, and has processes that run at once. As a
                    * loop's whole body, its buffers are doubled and the iterations overlap. */
    STMT_PROCESS,  /* `body`, called `name` */
} StmtKind;

/* Updates of one kind commute, which is what makes a loop a reduction. */
typedef enum { UPDATE_NONE, UPDATE_ADD, UPDATE_MIN, UPDATE_MAX } Update;

typedef enum {
    LOOP_SERIAL,
    LOOP_UNROLLED,
    LOOP_VECTOR,
    LOOP_PARALLEL,
    LOOP_BOUND,
    LOOP_REPLICATED /* each iteration is a compute unit of an FPGA */
} LoopMode;

typedef enum {
    AXIS_GROUP_X,
    AXIS_GROUP_Y,
    AXIS_GROUP_Z,
    AXIS_ITEM_X,
    AXIS_ITEM_Y,
    AXIS_ITEM_Z,
    AXIS_COUNT
} Axis;

/* How iterations that run together add to one element. */
typedef enum {
    REDUCE_NONE,
    REDUCE_PRIVATE,
    REDUCE_ATOMIC,
    REDUCE_SERIAL,
    REDUCE_COLOUR,
    REDUCE_OWNER,
    REDUCE_COUNT
} ReduceMethod;

typedef struct {
    const char *array; /* NULL: every array that no other choice names */
    ReduceMethod method;
} ReduceChoice;

typedef struct {
    const ReduceChoice *items;
    int count;
} ReduceChoices;

enum { PIPELINE_OFF = -1 };

/* Iterations of a pipeline that meet at an element of `array`, one of them writing, are at least
 * `distance` apart, counted through the flattened loops around it. 0: none meet. */
typedef struct {
    const Array *array;
    int64_t distance;
} Spacing;

typedef LIST(Spacing) SpacingList;

/* What a schedule has asked of a loop. */
typedef struct {
    LoopMode mode;
    Axis axis;    /* of a bound loop */
    bool dynamic; /* a parallel loop hands out iterations as threads come free */
    int unroll;   /* copies of the body in each iteration that remains; 0 or 1 for one */
    ReduceChoices reduce;
    bool is_copy;     /* made by `stage`; lowering schedules it if the author does not */
    Position request; /* of the primitive that set the mode */

    /* On an FPGA. */
    int pipeline;   /* the interval aimed at; PIPELINE_OFF; or 0 to leave it to the vendor's tool */
    bool dataflow;  /* until lowering makes the processes */
    bool flattened; /* by lowering: with the loop that is its whole body, it feeds one pipeline */
    SpacingList spacings; /* by lowering: what analysis has proved of a pipelined loop */
} LoopPlan;

struct Stmt {
    StmtKind kind;
    Position position;

    /* STMT_BLOCK */
    int count;
    const Stmt *const *children;

    /* STMT_DECLARE, STMT_STORE and STMT_PREFETCH. An update stores `element OP value`. */
    const Array *array;
    int rank;
    const Expr *const *subscripts;
    const Expr *value; /* of the array's type */
    Update update;
    const Expr *active_lanes; /* of a vector store: only so many are written; NULL for all */
    bool atomic, streaming;
    bool ahead;  /* the store fills a buffer for the next iteration of an enclosing loop */
    bool zeroed; /* the declared array starts as zeros, as its padding is computed on */

    /* STMT_LOOP runs `symbol` from `first` up to but excluding `end`, each evaluated once. */
    const Symbol *symbol;
    const Expr *first, *end;
    LoopPlan plan;
    const Stmt *body;

    /* STMT_IF and STMT_WHILE, with `body`. */
    const Expr *condition;
    const Stmt *otherwise; /* or NULL */
    bool is_guard;         /* whet's own test, such as for a tail, which is mostly true */

    bool fences_global; /* STMT_BARRIER orders device memory too */
    int pass;           /* STMT_LAUNCH */

    const Array *channel; /* STMT_READ and STMT_WRITE */
    const char *name;     /* STMT_PROCESS */
};

typedef LIST(const Stmt *) StmtList;

/* Copies `model`, with its subscripts. This is how to make a changed version of a statement. */
const Stmt *stmt_new(Unit *unit, const Stmt *model);

/* Splices in nested blocks. One statement is returned as it is; none gives an empty block. */
const Stmt *stmt_block(Unit *unit, const Stmt *const *children, int count);
const Stmt *stmt_pair(Unit *unit, const Stmt *first, const Stmt *second);
const Stmt *stmt_empty(Unit *unit);
const Stmt *stmt_declare(Unit *unit, const Array *array);
const Stmt *stmt_store(Unit *unit, Position position, const Array *array,
                       const Expr *const *subscripts, Update update, const Expr *value);
const Stmt *stmt_loop(Unit *unit, Position position, const Symbol *counter, const Expr *first,
                      const Expr *end, const Stmt *body);
const Stmt *stmt_if(Unit *unit, Position position, const Expr *condition, const Stmt *body,
                    const Stmt *otherwise);
const Stmt *stmt_while(Unit *unit, Position position, const Expr *condition, const Stmt *body);

/* `body` where `condition` holds. Nested guards become one. */
const Stmt *stmt_guard(Unit *unit, const Expr *condition, const Stmt *body);
const Stmt *stmt_with_body(Unit *unit, const Stmt *stmt, const Stmt *body);
const Stmt *stmt_with_mode(Unit *unit, const Stmt *loop, LoopMode mode);

/* A loop like `loop`, with another range and body. */
const Stmt *stmt_with_range(Unit *unit, const Stmt *loop, const Expr *first, const Expr *end,
                            const Stmt *body);

bool stmt_is_item_loop(const Stmt *stmt);
bool stmt_is_group_loop(const Stmt *stmt);
bool stmt_is_empty(const Stmt *stmt);

/* The statements of a block, or a lone statement as a sequence of one. */
int stmt_length(const Stmt *stmt);
const Stmt *stmt_at(const Stmt *stmt, int index);
const Stmt *stmt_slice(Unit *unit, const Stmt *stmt, int from, int to);

ExprKind update_operator(Update update);
const Expr *update_identity(Unit *unit, Update update, Type type);
const char *loop_mode_name(LoopMode mode);           /* "vectorized" */
const char *axis_name(Axis axis);                    /* "group.x" */
const char *reduce_method_name(ReduceMethod method); /* "private" */

#endif
