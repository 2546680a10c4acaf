/* How a design meets its host and its board: the compute units, the top function's parameters, and
 * each unit's share of the arrays. It is all that running and linking need of the program. */
#ifndef WHET_BACKENDS_FPGA_WIRING_H
#define WHET_BACKENDS_FPGA_WIRING_H

#include "backends/code.h"
#include "core/lower/fpga/design.h"

/* A parameter of the top function. */
typedef struct {
    const char *name;
    ParameterKind kind;
    Type type;    /* of a value, or of a buffer's elements */
    int argument; /* the kernel's, whose value or array it is; otherwise -1 */
    int port;     /* of a buffer. A port's stripes are neighbours. */
    int stripe;
    bool is_axi;
    bool is_input;   /* the design needs what the host's array holds */
    bool is_written; /* by the design */
} Pin;

typedef struct {
    int unit_count, pin_count, port_count;
    double clock_mhz;
    const Pin *pins;
    const int *dies;         /* of each unit */
    const int *banks;        /* [unit * pin_count + pin]; -1 unless the pin is an AXI master */
    const Portion *portions; /* [unit * port_count + port] */
} Wiring;

/* Both live in the unit. The second is for existing source, whose parameters have these names. */
Wiring wiring_of_program(Unit *unit, const Program *program, const int64_t *sizes);
Wiring wiring_of_bindings(Unit *unit, const Code *code, const Kernel *kernel, const Board *board,
                          const int64_t *sizes, NameList names);

/* As a Code holds it. The result of unpacking lives in `arena`, but for its names, which are the
 * code's. */
Bytes wiring_pack(Arena *arena, const Wiring *wiring);
Wiring wiring_unpack(Arena *arena, const Code *code);

/* Of a buffer's pin. */
const Portion *wiring_portion(const Wiring *wiring, int unit, int pin);

/* "gemm_1", as AMD's linker numbers them. */
const char *wiring_unit_name(Arena *arena, const char *entry, int unit);

/* A card has no way to feed a `ram` or a `fifo` port. NULL if there is none. */
const Pin *wiring_unlinkable_pin(const Wiring *wiring);

#endif
