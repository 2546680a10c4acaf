/* One variant, ready to build and to launch. It owes nothing to the unit that it came from. */
#ifndef WHET_BACKENDS_CODE_H
#define WHET_BACKENDS_CODE_H

#include "backends/device.h"
#include "backends/system/files.h"
#include "core/print/print.h"

typedef struct {
    const char *name;
    int items[3];
    int counter_count;
} Pass;

enum { LIMIT_COUNTERS = 6, LIMIT_LAUNCHES = 200000 };

typedef struct {
    int pass;
    int64_t groups[3];
    int64_t counters[LIMIT_COUNTERS];
} Launch;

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

/* For code put together by hand: sets its key from the rest. */
void code_set_key(Code *code, const Device *device);

/* A copy that lives in `arena`. */
const Code *code_copy(Arena *arena, const Code *code);

/* For another process of the same build of whet. The result of unpacking points into the bytes,
 * and `*packed` moves past what was read. */
Bytes code_pack(Arena *arena, const Code *code);
const Code *code_unpack(Arena *arena, Bytes *packed);

#endif
