/* The limits of a device: its best copy, and its peak rate of multiply-adds. */
#include "apps/bench/peer.h"

#include "apps/bench/sources.h"

#include <math.h>

enum { GROUP = 256, PIECE_BYTES = 16, CHAINS = 8, MOST_STEPS = 2048 };
enum { GROUPS_FOR_A_UNIT = 32 }; /* so that no compute unit is idle for long */

typedef struct {
    void *kernel;
    size_t groups;
} Grid;

static bool build(Trial *trial, const char *definitions, double items)
{
    Arena *arena = &trial->bench->arena;
    Grid *grid = trial->state = ARENA_NEW(arena, Grid, 1);
    grid->groups = (size_t)fmax(ceil(items / GROUP), 1);
    grid->kernel = trial->accelerator->build(
        trial->accelerator,
        arena_format(arena, "#define GROUP %d\n%s%s", GROUP, definitions, source_device_limits));
    return grid->kernel;
}

static bool call(Trial *trial)
{
    Accelerator *accelerator = trial->accelerator;
    const Grid *grid = trial->state;
    if (!grid)
        return accelerator->copy(accelerator, trial->arrays[1], trial->arrays[0],
                                 trial->job->total_bytes / 2);
    return accelerator->launch(accelerator, grid->kernel, grid->groups, GROUP, trial->arrays);
}

static bool open_copy(Trial *trial)
{
    Arena *arena = &trial->bench->arena;
    trial->label = "the driver's";
    if (trial->form == 0)
        return true;
    int pieces = 1 << (trial->form - 1);
    size_t count = trial->job->total_bytes / 2 / PIECE_BYTES;
    trial->label = arena_format(arena, "a kernel, %d bytes an item", pieces * PIECE_BYTES);
    return build(trial,
                 arena_format(arena, "#define PIECES %d\n#define COUNT %zu\n", pieces, count),
                 (double)count / pieces);
}

/* A processor behind OpenCL needs vectors of its own width. */
static bool open_peak(Trial *trial)
{
    Arena *arena = &trial->bench->arena;
    Type type = trial->job->type;
    int lanes = trial->bench->device.target.is_cpu
                    ? trial->bench->host.target.vector_bytes / type_bytes(type)
                    : 1;
    trial->label =
        arena_format(arena, "%s%.0d", type == TYPE_F32 ? "float" : "double", lanes > 1 ? lanes : 0);
    double turns = trial->job->flops / (2.0 * lanes * CHAINS);
    double items = (double)GROUP * GROUPS_FOR_A_UNIT * trial->bench->device.target.threads;
    int steps = (int)fmin(fmax(turns / items, 256), MOST_STEPS);
    return build(trial,
                 arena_format(arena, "#define REAL %s\n#define CHAINS %d\n#define STEPS %d\n",
                              trial->label, CHAINS, steps),
                 turns / steps);
}

const Peer peer_device_copy = {"copy", WORK_COPY, "", 4, open_copy, call};
const Peer peer_device_peak = {"FMA peak", WORK_FLOPS, "", 1, open_peak, call};
