/* What a lowered FPGA program holds besides its body.
 *
 * The body is the function of one compute unit, and every unit runs the same one. Its loops stay
 * rolled, with the plans that become directives, and its updates stay updates. On-chip arrays and
 * `ram` ports keep their dimensions; tables and other ports have one. */
#ifndef WHET_CORE_DESIGN_H
#define WHET_CORE_DESIGN_H

#include "core/lower/lower.h"

/* How an argument, or a temporary in device memory, reaches a unit. */
typedef struct {
    const char *name;
    int argument; /* its number among the kernel's; -1 for a temporary, which nobody copies */
    PortKind kind;
    const Array *array; /* as the body knows it */
    bool is_read, is_written;

    /* With `lanes` above 1, the body moves only whole words, by STMT_READ and STMT_WRITE. Each of
     * the `stripes` buffers has an AXI master of its own, and holds an equal run of every word. */
    int lanes, stripes;
    int bits;         /* of one master. With one lane, the most that the tool may widen it to. */
    int ram_ports;    /* of a `ram` port; 0 lets the tool take a second where that helps */
    const int *banks; /* into the board's, from 0: banks[unit * stripes + stripe] */

    /* A unit's buffer is a dense box of `whole`, which may stick out of it. Only a smaller box goes
     * back to the host. These are made of sizes and the unit's number: see design_portion. */
    const Array *whole;
    const Expr **first, **extent, **kept_first, **kept_end;
} Port;

typedef enum { PARAMETER_VALUE, PARAMETER_BUFFER, PARAMETER_UNIT } ParameterKind;

typedef struct {
    ParameterKind kind;
    int argument;     /* of a value: a size, as int64_t, or a scalar */
    int port, stripe; /* of a buffer */
} DesignParameter;

struct Design {
    int units;
    const Symbol *unit; /* its number, from 0, passed as int64_t; NULL if there is one unit */
    const int *dies;    /* of each unit, from 0 */
    double clock_mhz;
    LIST(Port) ports;

    /* The kernel's arguments in order, with a buffer for each stripe; temporaries; the unit. */
    LIST(DesignParameter) parameters;
};

/* The port whose array this is, or NULL. */
const Port *design_port(const Design *design, const Array *array);

/* The longest burst that a master asks for; 0 leaves that to the tool. */
int port_burst_beats(const Port *port, bool is_write);

/* One unit's share of a port, in numbers. It holds no pointers. */
typedef struct {
    int rank; /* at least 1 */
    int element_bytes, lanes, stripes;
    int64_t shape[LIMIT_RANK], strides[LIMIT_RANK]; /* of the host's array, in elements */
    int64_t first[LIMIT_RANK], extent[LIMIT_RANK];
    int64_t kept_first[LIMIT_RANK], kept_end[LIMIT_RANK]; /* inside both the box and the array */
} Portion;

Portion design_portion(Unit *unit, const Program *program, const Port *port, int number,
                       const int64_t *sizes);

/* Of each stripe's buffer; never 0. */
int64_t portion_bytes(const Portion *portion);

/* Fills the stripes' buffers from the host's array, with zeros where the box sticks out. */
void portion_pack(const Portion *portion, const void *array, void *const *buffers);

/* Copies the kept box back. Units' kept boxes never overlap. */
void portion_unpack(const Portion *portion, void *const *buffers, void *array);

#endif
