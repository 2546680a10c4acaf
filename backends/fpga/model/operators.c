#include "backends/fpga/model/operators.h"

#include <math.h>

/* The tool keeps 27% of the period back for routing. */
static const double USABLE_PERIOD = 0.73;

/* The first stage of a core leaves this much of its cycle to what feeds it, and the last stage
 * this much to what follows. */
static const double CORE_SLACK = 0.12;

enum { CLOCKS = 5 };
static const double clocks_mhz[CLOCKS] = {101, 221, 301, 334, INFINITY};

typedef struct {
    int stages[CLOCKS]; /* up to each of the clocks */
    int dsp, lut, ff_per_stage;
    int slow_dsp, slow_lut; /* more, at the slowest clock, where few stages do all the work */
} Core;

/* UltraScale+. docs/fpga-model.md says which figures reports have confirmed. */
static const Core amd_cores[][2] = {
    [OPERATOR_REAL_ADD] = {{{4, 5, 7, 10, 12}, 2, 198, 46, 0, 16}, {{5, 5, 8, 11, 15}, 3, 670, 88}},
    [OPERATOR_REAL_MULTIPLY] = {{{3, 4, 4, 5, 8}, 3, 78, 36, 0, 57},
                                {{5, 6, 8, 10, 16}, 8, 160, 54, 3}},
    [OPERATOR_REAL_DIVIDE] = {{{9, 10, 12, 16, 30}, 0, 800, 50},
                              {{22, 22, 31, 40, 59}, 0, 3200, 100}},
    [OPERATOR_REAL_ROOT] = {{{8, 10, 12, 16, 29}, 0, 450, 30}, {{17, 21, 30, 40, 57}, 0, 1750, 60}},
    [OPERATOR_REAL_EXPONENTIAL] = {{{8, 10, 14, 18, 31}, 7, 900, 30},
                                   {{13, 15, 21, 30, 57}, 26, 2100, 70}},
    [OPERATOR_REAL_FUNCTION] = {{{16, 22, 30, 40, 60}, 14, 3000, 70},
                                {{26, 36, 50, 64, 96}, 60, 7000, 130}},
    [OPERATOR_REAL_COMPARE] = {{{2, 2, 2, 2, 3}, 0, 70, 30}, {{2, 2, 2, 2, 3}, 0, 120, 60}},
    [OPERATOR_REAL_CONVERT] = {{{3, 4, 4, 5, 7}, 0, 250, 40}, {{4, 4, 5, 6, 8}, 0, 400, 60}},
};

/* An Agilex DSP block adds and multiplies f32 by itself. */
static const Core altera_cores[][2] = {
    [OPERATOR_REAL_ADD] = {{{3, 3, 3, 3, 4}, 1, 0, 8}, {{5, 7, 9, 10, 14}, 0, 1100, 130}},
    [OPERATOR_REAL_MULTIPLY] = {{{3, 3, 3, 3, 4}, 1, 0, 8}, {{5, 6, 7, 8, 10}, 4, 300, 80}},
};

double operator_delay(double clock_mhz, double nanoseconds)
{
    return nanoseconds * clock_mhz / (1000 * USABLE_PERIOD);
}

static OperatorCost core_cost(Vendor vendor, double clock_mhz, Operator kind, int bits)
{
    bool is_altera = vendor == VENDOR_ALTERA && (int)kind < COUNT_OF(altera_cores);
    const Core *core = &(is_altera ? altera_cores : amd_cores)[kind][bits > 32];
    int column = 0;
    while (clock_mhz > clocks_mhz[column])
        column++;
    return (OperatorCost){core->stages[column],
                          .area.of = {[RESOURCE_DSP] = core->dsp + (column ? 0 : core->slow_dsp),
                                      [RESOURCE_LUT] = core->lut + (column ? 0 : core->slow_lut),
                                      [RESOURCE_FF] = core->ff_per_stage * core->stages[column]}};
}

/* What does not fit a cycle is cut into stages. */
static OperatorCost logic_cost(double clock_mhz, double nanoseconds, int dsp, int lut)
{
    double delay = operator_delay(clock_mhz, nanoseconds);
    return (OperatorCost){delay > 1 ? (int)ceil(delay) : 0, delay,
                          .area.of = {[RESOURCE_DSP] = dsp, [RESOURCE_LUT] = lut}};
}

OperatorCost operator_cost(Vendor vendor, double clock_mhz, Operator kind, int bits)
{
    switch (kind) {
    case OPERATOR_MULTIPLY:
        return bits <= 10   ? logic_cost(clock_mhz, 1.5, 0, 5 * bits)
               : bits < 32  ? logic_cost(clock_mhz, 2.4, 1, 6)
               : bits == 32 ? logic_cost(clock_mhz, 3.4, 3, 20)
                            : logic_cost(clock_mhz, 5.2, 10, 46);
    case OPERATOR_DIVIDE:
        return (OperatorCost){
            bits + 4,
            .area.of = {[RESOURCE_LUT] = 2 * bits * bits, [RESOURCE_FF] = 2 * bits * bits}};
    case OPERATOR_ADD:
        return logic_cost(clock_mhz, 0.7 + 0.01 * bits, 0, bits + 7);
    case OPERATOR_COMPARE:
        return logic_cost(clock_mhz, 0.6 + 0.01 * bits, 0, bits / 2 + 7);
    case OPERATOR_LOGIC:
        return logic_cost(clock_mhz, 0.28, 0, bits);
    case OPERATOR_WIRE:
    case OPERATOR_READ:
    case OPERATOR_WRITE:
        return (OperatorCost){0};
    default:
        return core_cost(vendor, clock_mhz, kind, bits);
    }
}

double operator_finish(int stages, double delay, double operands_ready)
{
    double cycle = (double)(int64_t)operands_ready, used = operands_ready - cycle;
    if (stages)
        return cycle + (used > CORE_SLACK) + stages - CORE_SLACK;
    return used + delay < 1 ? operands_ready + delay : cycle + 1 + delay;
}

Operator operator_of_function(MathFunction function)
{
    switch (function) {
    case MATH_ABS:
        return OPERATOR_WIRE;
    case MATH_SQRT:
        return OPERATOR_REAL_ROOT;
    case MATH_EXP:
    case MATH_EXP2:
        return OPERATOR_REAL_EXPONENTIAL;
    case MATH_FLOOR:
    case MATH_CEIL:
    case MATH_ROUND:
    case MATH_TRUNC:
        return OPERATOR_REAL_CONVERT;
    default:
        return OPERATOR_REAL_FUNCTION;
    }
}

const char *operator_name(Operator kind)
{
    static const char *const names[OPERATOR_CORE_COUNT] = {
        "adder",         "multiplier", "divider",   "square root", "exponential",
        "math function", "comparator", "converter", "multiplier",  "divider"};
    return kind < OPERATOR_CORE_COUNT ? names[kind] : "logic";
}
