/* A call of a kernel, once its arguments are checked. */
#ifndef WHET_RUNTIME_CALL_H
#define WHET_RUNTIME_CALL_H

#include "runtime/array/array.h"
#include "runtime/kernel/kernel.h"

typedef struct Speeds Speeds;

struct whet_kernel {
    whet_runtime *runtime;
    LoadedKernel *loaded;
    const Kernel *signature;
    uint64_t suited; /* a bit for each place that can run it */
    Speeds *speeds;
    whet_kernel *next;
};

/* Hands a loaded kernel to a started runtime, which releases it when it closes. */
whet_kernel *kernel_adopt(whet_runtime *runtime, LoadedKernel *loaded);
void kernels_release(whet_runtime *runtime);

typedef struct {
    Value value;      /* of a scalar */
    Storage *storage; /* of an array, else NULL; */
    Box box;          /* and where its view lies in there */
} CallArgument;

typedef struct {
    whet_kernel *kernel;
    const SizedKernel *sized;
    Range range;     /* `sized->range`, or a part of it */
    uint64_t places; /* a bit for each that may run it */
    bool is_split;   /* across all of those; otherwise one is chosen */
    int count;
    const CallArgument *arguments; /* one for each of the kernel's, sizes too */
    bool is_named;                 /* the application chose the places, so no other may stand in */
} Call;

/* What whet_call does with a call that is not being recorded. It reports as public functions do. */
whet_status call_dispatch(const Call *call);

/* Queues it on this process's devices. It copies what it needs. */
void call_submit(const Call *call);

/* A read that wraps around an array's ends falls into pieces. */
enum { LIMIT_ARGUMENT_USES = 9 };

/* What a footprint means in the argument's storage: reads first, and then at most one use that
 * writes. None is empty. Returns their number. */
int call_argument_uses(const CallArgument *argument, const Footprint *footprint,
                       Use uses[LIMIT_ARGUMENT_USES]);

#endif
