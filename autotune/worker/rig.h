/* Inside a worker: the arrays that variants are called on, with the means to catch stray accesses.
 */
#ifndef WHET_AUTOTUNE_RIG_H
#define WHET_AUTOTUNE_RIG_H

#include "autotune/data/problem.h"
#include "autotune/worker/protocol.h"

typedef struct RigKind RigKind;

/* It lasts as long as the process. */
typedef struct {
    const RigKind *kind;
    void *state; /* the kind's own */
    Arena arena;
    Diagnostic diagnostic; /* the context's too */
    Opening opening;
    const Backend *backend;
    Context *context;
    Problem problem;  /* its memory is mapped read-only */
    Value *arguments; /* of the prepared call */
    double transfer_seconds;
} Rig;

/* A function that fails sets the rig's diagnostic, unless it says otherwise. */
struct RigKind {
    bool (*open)(Rig *rig);
    bool (*prepare)(Rig *rig, const Code *code, Placement placement);
    bool (*restore)(Rig *rig, int slot); /* one written array's initial values */

    /* A variant's fault goes into the reply instead. */
    bool (*judge)(Rig *rig, Reply *reply);

    /* The array as it is now, valid until the next call of any of these. */
    const void *(*read)(Rig *rig, int slot);
};

extern const RigKind rig_host, rig_device;

#endif
