/* One variant, ready to build and to launch. It owes nothing to the unit that it came from. */
#ifndef WHET_BACKENDS_CODE_H
#define WHET_BACKENDS_CODE_H

#include "backends/device.h"
#include "backends/system/files.h"
#include "core/print/print.h"

typedef void *Buffer; /* device memory; for the cpu backend, any host address */

/* One argument of a launch, in the member of its type. */
typedef union {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    Buffer buffer;
} Value;

typedef struct {
    const char *name;
    int items[3]; /* all 0: the OpenCL driver chooses, and a launch's `groups` count items */
    int counter_count;
} Pass;

enum { LIMIT_COUNTERS = 6, LIMIT_LAUNCHES = 200000 };

typedef struct {
    int pass;
    int64_t groups[3];
    int64_t counters[LIMIT_COUNTERS];
    int64_t first[3]; /* the number of the first item, for a part of a call of OpenCL source */
} Launch;

/* What an existing kernel gets for one of its own parameters. */
typedef enum {
    BINDING_ARGUMENT, /* argument `index`, converted to `type`; temporaries follow the kernel's */
    BINDING_NUMBER,   /* `number`, as a `type` */
    BINDING_LOCAL,    /* `number.i64` bytes of a work-group's memory */
} BindingKind;

typedef struct {
    int64_t kind, index, type; /* of one width, as padding must not reach a key */
    Value number;
} ParameterBinding;

/* A variable of a device's module that is given an input array's values. */
typedef struct {
    const char *name;
    int64_t index, bytes;
} SymbolBinding;

typedef struct {
    /* Covers the source, the compiler and its flags, the device and its driver, and the launches.
     * A result's key adds the problem's key and the threads. */
    Key key;
    Source source;
    const char *entry;
    const char *compiler;      /* its name; "" on a device */
    NameList flags;            /* beyond the backend's own */
    bool alone;                /* the source is a whole file, which shares no translation unit */
    LIST(Type) parameters;     /* of the arguments; PARAMETER_ARRAY for an array */
    LIST(Pass) passes;         /* the device's kernels, */
    LIST(Launch) launches;     /* their launches in one call, in order, */
    LIST(int64_t) temporaries; /* and the bytes of each buffer that follows the arguments */
    bool takes_offsets;        /* a pass's last parameters are where each array starts */

    /* Of an FPGA's design. */
    Bytes wiring;      /* see backends/fpga/wiring.h */
    const char *image; /* the file that a card or an emulator loads; set it once the key is made */

    /* Of source that whet did not write. All may stay zero. */
    char ending[4];  /* of the file, on a cpu device, if it is not C: "cpp", "f90", "F90" or "F" */
    NameList glue;   /* C that is built beside Fortran */
    Key outside;     /* covers the files that the compiler reads for itself */
    bool is_foreign; /* a pass takes `bindings` in place of the arguments */
    LIST(ParameterBinding) bindings;
    LIST(SymbolBinding) symbols;
    int64_t group_bytes; /* of memory that CUDA gives each group at the launch */
    int64_t alignment;   /* bytes that it expects of a host's arrays, up to 64 */
} Code;

#define PARAMETER_ARRAY TYPE_COUNT

/* The entry of all emitted code, so that equal variants have equal keys. */
#define CODE_ENTRY "whet_kernel"

/* Prints a program for the device whose target it was lowered for. Launches are worked out for
 * `sizes`. `compiler` is the compiler knob's value, or NULL. The result lives in `arena`. NULL,
 * with the unit's diagnostic set, rejects the variant. */
const Code *code_emit(Arena *arena, const Device *device, Unit *unit, const Program *program,
                      const int64_t *sizes, const char *compiler);

/* Code for a cpu device from a whole C file, whose function `entry` follows the kernel's calling
 * convention and returns an int. `flags` come last on the compiler's command line. The key covers
 * `text`, but no file that it includes. */
const Code *code_from_c(Arena *arena, const Device *device, const Kernel *kernel, const char *text,
                        const char *entry, const char *compiler, NameList flags);

/* The same from free-form Fortran, in which `entry` is the bind(C) name of a function that takes
 * sizes and scalars by value and returns an integer(c_int). */
const Code *code_from_fortran(Arena *arena, const Device *device, const Kernel *kernel,
                              const char *text, const char *entry, NameList flags);

/* Its compiler and parameters alone are set. `compiler` is NULL for the default. */
Code code_start(Arena *arena, const Device *device, const Kernel *kernel, const char *compiler);

/* The value that a binding gives a parameter, and its size. */
Value code_bind(const Code *code, const ParameterBinding *binding, const Value *arguments,
                size_t *bytes);

/* Says that a parameter does not take what its binding gives. */
const char *code_describe_misfit(Arena *arena, const Code *code, int parameter);

/* For code put together by hand: sets its key from the rest. */
void code_set_key(Code *code, const Device *device);

/* A copy that lives in `arena`. */
const Code *code_copy(Arena *arena, const Code *code);

/* For another process of the same build of whet. The result of unpacking points into the bytes,
 * and `*packed` moves past what was read. */
Bytes code_pack(Arena *arena, const Code *code);
const Code *code_unpack(Arena *arena, Bytes *packed);

#endif
