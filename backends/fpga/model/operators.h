/* What the tool's library of operators takes in time and in area. */
#ifndef WHET_BACKENDS_FPGA_MODEL_OPERATORS_H
#define WHET_BACKENDS_FPGA_MODEL_OPERATORS_H

#include "core/board.h"
#include "core/ir/expr.h"

typedef enum {
    /* Cores, which the tool shares. Each has an f32 and an f64 form. */
    OPERATOR_REAL_ADD,
    OPERATOR_REAL_MULTIPLY,
    OPERATOR_REAL_DIVIDE,
    OPERATOR_REAL_ROOT,
    OPERATOR_REAL_EXPONENTIAL,
    OPERATOR_REAL_FUNCTION,
    OPERATOR_REAL_COMPARE,
    OPERATOR_REAL_CONVERT,
    OPERATOR_MULTIPLY, /* integers: narrow and wide */
    OPERATOR_DIVIDE,
    OPERATOR_CORE_COUNT,

    /* Logic, which it does not. */
    OPERATOR_ADD = OPERATOR_CORE_COUNT,
    OPERATOR_COMPARE,
    OPERATOR_LOGIC,
    OPERATOR_WIRE,

    OPERATOR_READ,
    OPERATOR_WRITE,
} Operator;

/* Times are in cycles. An operator with no stages is combinational. */
typedef struct {
    int stages;
    double delay; /* of a combinational one */
    Resources area;
} OperatorCost;

/* `bits` is the width of the result, or of a comparison's operands. */
OperatorCost operator_cost(Vendor vendor, double clock_mhz, Operator kind, int bits);

/* When the result is ready, given when the operands are. Operators chain within a cycle for as long
 * as their delays fit. */
double operator_finish(int stages, double delay, double operands_ready);

/* The part of a cycle that so many nanoseconds take. */
double operator_delay(double clock_mhz, double nanoseconds);

Operator operator_of_function(MathFunction function);
const char *operator_name(Operator kind); /* "adder" */

#endif
