/* What a design would take on its board, by a model of the vendor's tool and of the hardware.
 * docs/fpga-model.md describes the mechanisms. */
#ifndef WHET_BACKENDS_FPGA_MODEL_ESTIMATE_H
#define WHET_BACKENDS_FPGA_MODEL_ESTIMATE_H

#include "core/lower/lower.h"

/* It holds no pointers. */
typedef struct {
    int64_t cycles; /* of the slowest compute unit, its waits for memory included */
    double clock_mhz;
    double seconds;          /* cycles over the clock */
    double transfer_seconds; /* inputs to the board and outputs back */
    int64_t memory_bytes;    /* that cross the memory ports, of all units */
    int units;

    Resources resources; /* in all */
    Resources dies[LIMIT_DIES];
    double utilisation; /* the largest share of any die's budget of any resource; fits up to 1 */

    bool fits;
    char refusal[256]; /* why it does not */
    char limit[256];   /* what sets the time: "II 7: the sum in loop k waits for the adder" */
} Estimate;

/* The program is of the fpga family, lowered in full for fixed sizes; its target has the board and
 * the clock. Works in the unit's memory. If `explanation` is given it gets a text of several lines:
 * each loop, memory, port and die. */
Estimate estimate_design(Unit *unit, const Program *program, const char **explanation);

/* Marks the designs that fit and that no other beats in both seconds and utilisation. Of equal ones
 * it marks the first. */
void estimate_pareto_front(const Estimate *estimates, int count, bool *on_front);

#endif
