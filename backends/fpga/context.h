/* What fpga.c, which runs a design to measure it, shares with serve.c, which runs it for an
 * application. */
#ifndef WHET_BACKENDS_FPGA_CONTEXT_H
#define WHET_BACKENDS_FPGA_CONTEXT_H

#include "backends/backend.h"
#include "backends/fpga/host.h"

/* The array that a port's buffers hold, in all units. */
typedef struct {
    char *array; /* NULL: none */
    size_t bytes;
    bool is_ahead; /* the design has written it, and the host's memory does not have that yet */
    bool is_stale; /* a unit has old copies of what another wrote */
} Tenant;

struct Module {
    Arena arena;
    Host host;
    Tenant *tenants; /* of each pin that is a port's first stripe */
};

struct Context {
    Device device;
    Diagnostic *diagnostic;
    const HostKind *kind;
    Module *programmed; /* a card holds one design at a time */
    double seconds, transfer_seconds;
    bool serves, is_running;
    bool has_lost; /* what a design wrote could not be fetched */
    Context *next; /* that serves */
};

bool fpga_program(Context *context, Module *module);
void fpga_vacate(Context *context);

/* Copies one buffer of the programmed design. `array` is NULL for a temporary. */
bool fpga_move_pin(Context *context, int unit, int pin, Direction direction, void *array);

/* The contexts that serve share the card, and may run one design at once. */
void serve_open(Context *context);
void serve_close(Context *context);
int serve_launch(Context *context, Module *module, const Value *arguments);
void serve_unload(Context *context, Module *module);

typedef enum { HOST_READS, HOST_WRITES, HOST_FREES } HostUse;

/* Before the host uses these bytes of a buffer. */
bool serve_settle(Context *context, const void *start, size_t bytes, HostUse use);

#endif
