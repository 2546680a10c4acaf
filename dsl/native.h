/* One variant of existing source, as `k:native` describes it for some knob values and sizes. */
#ifndef WHET_DSL_NATIVE_H
#define WHET_DSL_NATIVE_H

#include "dsl/kernel_file.h"

typedef enum {
    NATIVE_C,
    NATIVE_FORTRAN,
    NATIVE_OPENCL,
    NATIVE_CUDA,
    NATIVE_HLS,
    NATIVE_NONE,
} NativeLanguage;

extern const char *const native_language_names[NATIVE_NONE + 1]; /* ends with NULL */

/* The knob whose values are options for the compiler. Like `compiler`, it is no macro. */
#define FLAGS_KNOB "flags"

typedef enum {
    PASS_ARGUMENT, /* one of the kernel's, converted to `type` unless it is an array */
    PASS_NUMBER,
    PASS_TEXT,
    PASS_SCRATCH, /* a buffer whose contents do not matter */
    PASS_LOCAL,   /* the same in a work-group's memory */
} PassKind;

typedef struct {
    PassKind kind;
    int argument;
    Type type;
    const Expr *number; /* a constant of the type; for a buffer, its bytes */
    bool by_address;
    const char *text;
} NativeParameter;

typedef struct {
    const char *name, *text;
} Macro;

typedef struct {
    const char *name; /* of a __constant__ or __device__ array */
    int argument;
} NativeSymbol;

typedef struct {
    NativeLanguage language;
    Position position;
    const Kernel *kernel;
    const char *folder; /* that the paths start from: "", or ending in a slash */
    NameList files;
    const char *source; /* follows the files; or NULL */
    NameList include, flags;
    const char *compiler; /* the value of the file's own knob of that name, or NULL */
    LIST(Macro) macros;

    const char *entry;
    LIST(NativeParameter) parameters;
    int returns;       /* the argument that the entry's result goes into, or -1 */
    int64_t alignment; /* bytes that the source expects of arrays; 0 for an element's */
    bool uses_sizes;   /* the above hold for these sizes alone */

    /* On a device. Without `items` the driver chooses them, and `groups` counts items. */
    int64_t groups[3], items[3], shared_bytes;
    LIST(NativeSymbol) symbols;
} Native;

/* The language of the source that the kernel has for a target. */
NativeLanguage kernel_file_native_language(const KernelFile *file, const Target *target);

bool kernel_file_has_algorithm(const KernelFile *file);

/* As kernel_file_trace, for a target that has such source. The result lives in the unit. */
TraceStatus kernel_file_native(KernelFile *file, Unit *unit, const KernelSpace *space,
                               const KnobValue *values, const Native **native);

#endif
