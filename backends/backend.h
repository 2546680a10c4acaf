/* The one interface to every kind of device. Backends keep no globals, and work in any process. */
#ifndef WHET_BACKENDS_BACKEND_H
#define WHET_BACKENDS_BACKEND_H

#include "backends/code.h"
#include "backends/fpga/model/estimate.h"

typedef struct Context Context; /* an open device, with one queue that works in order */
typedef struct Module Module;   /* loaded code */

typedef enum {
    PURPOSE_RUN,     /* and time what runs */
    PURPOSE_COMPILE, /* alone, which may need far less of a device, and be ready sooner */

    /* Run for an application: nothing is timed, inputs change between calls, data moves by `fill`
     * and `copy_rows` alone, and the process's threads take turns, each between `enter` and
     * `leave`. On the processor they may also launch at once, and a launch that fails sets no
     * diagnostic. */
    PURPOSE_SERVE,
} Purpose;

/* One end of a copy of rows, in bytes. */
typedef struct {
    Buffer buffer; /* or an address of the host */
    bool is_host;
    size_t offset, pitch;
    bool is_lent; /* a source on the host that stays as it is until `await_uploads` */
} Rows;

/* A view of a buffer starts at a multiple of this. */
enum { VIEW_ALIGNMENT = 4096 };

/* Functions that take a context report failure in the diagnostic that it was opened with. After a
 * failed launch or wait, only a new process is sure to get a working device. */
typedef struct {
    const char *name;
    bool has_driver; /* `describe` and `open` load a vendor's library into the process */

    /* Adds every device. With none, it fails and says what to install. NULL for FPGAs, whose boards
     * are files. */
    bool (*describe)(Arena *arena, DeviceList *devices, Diagnostic *diagnostic);

    /* What a program would take, found without building it. NULL where running is quick. */
    Estimate (*estimate)(Unit *unit, const Program *program, const char **explanation);

    /* Building takes one of two ways, and backends/build.h drives both. Either `command` writes
     * files into `folder` and gives the command line that makes `output`, one binary for all the
     * codes, which agree in compiler, flags and parameters (NULL with a diagnostic if it cannot);
     * or `compile` makes one code's binary in this process. A backend that has both compiles
     * OpenCL, and takes the command for any other language. */
    const char *const *(*command)(Arena *arena, const Device *device, const Code *const *codes,
                                  int count, const char *folder, const char *output,
                                  Diagnostic *diagnostic);
    bool (*compile)(Context *context, const Code *code, Arena *arena, Bytes *binary);
    void (*prepare_helper)(const Code *code); /* or NULL; in a process that does nothing else */
    const char *const *flags;                 /* that every build gets, up to a NULL */

    Context *(*open)(const Device *device, Purpose purpose, Diagnostic *diagnostic);
    void (*close)(Context *context);
    void (*enter)(Context *context), (*leave)(Context *context); /* or NULL */

    Buffer (*allocate)(Context *context, size_t bytes);
    void (*release)(Context *context, Buffer buffer);
    Buffer (*view)(Context *context, Buffer buffer, size_t offset, size_t bytes);
    void (*release_view)(Context *context, Buffer view);

    /* Each acts on `bytes` from an offset. Host memory is free again when they return. */
    bool (*upload)(Context *context, Buffer to, size_t offset, const void *from, size_t bytes);
    bool (*download)(Context *context, void *to, Buffer from, size_t offset, size_t bytes);
    bool (*copy)(Context *context, Buffer to, size_t offset, Buffer from, size_t bytes);
    bool (*fill)(Context *context, Buffer to, size_t offset, uint8_t byte, size_t bytes);

    /* `count` rows of `bytes`, of which neither is 0. At most one end is on the host. */
    bool (*copy_rows)(Context *context, Rows to, Rows from, size_t bytes, size_t count);

    /* Until all memory that was lent has been read. NULL where that is so at once. */
    bool (*await_uploads)(Context *context);

    /* The code must outlive the module. */
    Module *(*load)(Context *context, const Code *code, const char *binary_path);
    void (*unload)(Context *context, Module *module);

    /* Queues one call. `arguments` are the kernel's, then the code's temporaries. Gives a RETURN_
     * value, or one of those below with the diagnostic set. */
    int (*launch)(Context *context, Module *module, const Value *arguments);

    /* For code that takes offsets: how many elements into its buffer each argument starts, from the
     * next launch on. NULL where a buffer is an address, to which an offset can be added. */
    void (*set_offsets)(Module *module, const int64_t *offsets);

    /* Gives the time, on the device's own clock, from the start of the first launch since the last
     * wait to the end of the last one. */
    bool (*wait)(Context *context, double *seconds);

    /* The time that the last launch spent on moving arrays. NULL where launches move none. */
    double (*transferred)(Context *context);
} Backend;

enum {
    LAUNCH_FAILED = -1,
    LAUNCH_TOO_LARGE = -2, /* the device lacks the registers or the memory; it is unharmed */
};

/* NULL past the last, or for an unknown name. */
const Backend *backend_at(int index);
const Backend *backend_named(const char *name);

#endif
