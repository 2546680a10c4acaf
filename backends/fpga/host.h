/* The host's side of one loaded design. fpga.c slices the arrays and orders the steps, the same for
 * every way of running; a HostKind is one such way. */
#ifndef WHET_BACKENDS_FPGA_HOST_H
#define WHET_BACKENDS_FPGA_HOST_H

#include "backends/fpga/wiring.h"

typedef struct {
    Arena arena; /* while the design is programmed */
    const Device *device;
    const Code *code;
    Wiring wiring;
    const char *build; /* the path of what the backend built: a simulation, or an OpenCL binary */
    Diagnostic *diagnostic;
    void **memory; /* [unit * pin_count + pin]: the host's side of each buffer */
    void *state;   /* the kind's own */
} Host;

typedef enum { TO_DEVICE, FROM_DEVICE } Direction;

typedef struct {
    /* Whether there is anything to run a design on. It may be NULL. */
    bool (*probe)(const Device *device, Diagnostic *diagnostic);

    /* Programs the device, and allocates each buffer in its bank. */
    bool (*open)(Host *host);
    void (*close)(Host *host); /* after a failure to open, too */

    bool (*move)(Host *host, int unit, int pin, Direction direction);

    /* Starts every unit, and waits for them all. */
    bool (*run)(Host *host, const Value *arguments);
} HostKind;

extern const HostKind host_simulation, host_xrt, host_opencl;

size_t host_buffer_bytes(const Host *host, int unit, int pin);

/* What a unit gets for a parameter; for a buffer, the host's side of it. */
Value host_value(const Host *host, int unit, int pin, const Value *arguments);

#endif
