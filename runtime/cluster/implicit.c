/* Shares work out among ranks that all run the same program. Every rank decides the same for all.
 */
#include "runtime/cluster/directory.h"
#include "runtime/cluster/transfer.h"

/* Edges are worth launches of their own only in a part that is large, and mostly interior. */
enum { LEAST_ELEMENTS_WITH_EDGES = 1 << 16, INTERIOR_FOR_AN_EDGE = 8 };

bool cluster_is_implicit(const whet_runtime *runtime)
{
    return runtime->cluster && runtime->cluster->mode == CLUSTER_IMPLICIT;
}

static int64_t length_of(Range range)
{
    return range.end - range.first;
}

/* A call's parts go to the ranks from `first` on. */
typedef struct {
    const Call *call;
    int first, count;
    int64_t granules;
} Shares;

static Shares share_out(Cluster *cluster, const Call *call)
{
    const SizedKernel *sized = call->sized;
    Shares shares = {call, 0, 1, (length_of(call->range) + sized->granule - 1) / sized->granule};
    if (call->is_split && !sized->indivisible && shares.granules > 1) {
        shares.count = shares.granules < cluster->size ? (int)shares.granules : cluster->size;
        return shares;
    }
    const KernelPart *whole = kernel_part(sized, call->range);
    for (int i = 0; i < call->count; i++) {
        const CallArgument *argument = &call->arguments[i];
        if (argument->storage && !box_is_empty(&whole->footprints[i].written)) {
            shares.first = directory_home(cluster, argument->storage, &argument->box);
            break;
        }
    }
    return shares;
}

static const KernelPart *part_of(const Shares *shares, int index)
{
    const Call *call = shares->call;
    int64_t granule = call->sized->granule, first = call->range.first;
    Range range = {first + granule * cluster_block_start(shares->granules, index, shares->count),
                   first +
                       granule * cluster_block_start(shares->granules, index + 1, shares->count)};
    if (range.end > call->range.end)
        range.end = call->range.end;
    return kernel_part(call->sized, range);
}

static int uses_of(const Call *call, const KernelPart *part, int argument,
                   Use uses[LIMIT_ARGUMENT_USES])
{
    return call->arguments[argument].storage
               ? call_argument_uses(&call->arguments[argument], &part->footprints[argument], uses)
               : 0;
}

static void fetch_inputs(Cluster *cluster, const Call *call, const KernelPart *part, int rank)
{
    Use uses[LIMIT_ARGUMENT_USES];
    for (int i = 0; i < call->count; i++)
        for (int u = 0, count = uses_of(call, part, i, uses); u < count; u++)
            if (uses[u].mode & WHET_READ)
                directory_fetch(cluster, uses[u].storage, &uses[u].box, rank);
}

static void claim_outputs(Cluster *cluster, const Shares *shares, int index)
{
    const KernelPart *part = part_of(shares, index);
    Use uses[LIMIT_ARGUMENT_USES];
    for (int i = 0; i < shares->call->count; i++) {
        int count = uses_of(shares->call, part, i, uses);
        const Use *use = count && uses[count - 1].mode & WHET_WRITE ? &uses[count - 1] : NULL;
        Update reduction = shares->count > 1 ? part->footprints[i].reduction : UPDATE_NONE;
        if (use && !reduction) {
            directory_claim(cluster, use->storage, &use->box, shares->first + index);
        } else if (use && index == 0) {
            /* Each rank has made its share of the result in its own copy of the array. */
            directory_claim(cluster, use->storage, &use->box, EVERY_RANK);
            transfer_reduce(cluster, use->storage, &use->box, reduction, shares->count);
            transfer_broadcast(cluster, use->storage, &use->box, 0);
        }
    }
}

static bool awaits_message(const Cluster *cluster, const Call *call, Range range)
{
    const KernelPart *part = kernel_part(call->sized, range);
    Use uses[LIMIT_ARGUMENT_USES];
    for (int i = 0; i < call->count; i++)
        for (int u = 0, count = uses_of(call, part, i, uses); u < count; u++)
            for (int a = 0; a < cluster->arrival_count; a++)
                if (cluster->arrivals[a].storage == uses[u].storage &&
                    box_intersect(&cluster->arrivals[a].box, &uses[u].box, NULL))
                    return true;
    return false;
}

static bool may_have_edges(const Cluster *cluster, const Call *call, const KernelPart *part)
{
    /* Several devices would trade the edges' data, and an FPGA would need a design for each. */
    if (!cluster->arrival_count || cluster->arrival_count > LIMIT_ARRIVALS ||
        __builtin_popcountll(call->places) != 1 ||
        engine_device(cluster->runtime->places[__builtin_ctzll(call->places)].engine)
                ->target.family == FAMILY_FPGA)
        return false;
    int64_t written = 0;
    for (int i = 0; i < call->count; i++) {
        if (part->footprints[i].reduction)
            return false;
        written += call->arguments[i].storage ? box_volume(&part->footprints[i].written) : 0;
    }
    return written >= LEAST_ELEMENTS_WITH_EDGES;
}

/* The most of a part that can run while its messages travel, or else all of it. */
static Range find_interior(const Cluster *cluster, const Call *call, Range all)
{
    int64_t granule = call->sized->granule, end = all.end + (granule - 1);
    end -= (end - all.first) % granule;
    for (int64_t edge = granule; edge * INTERIOR_FOR_AN_EDGE <= length_of(all); edge *= 2) {
        Range inner = {all.first + edge, end - edge};
        if (awaits_message(cluster, call, inner))
            continue;
        if (!awaits_message(cluster, call, (Range){all.first, inner.end}))
            inner.first = all.first;
        else if (!awaits_message(cluster, call, (Range){inner.first, all.end}))
            inner.end = all.end;
        return inner;
    }
    return all;
}

static void submit_range(const Call *call, Range range)
{
    Call part = *call;
    part.range = range;
    if (length_of(range) > 0)
        call_submit(&part);
}

void cluster_call(Cluster *cluster, const Call *call)
{
    cluster_begin(cluster);
    Shares shares = share_out(cluster, call);
    cluster->arrival_count = 0;
    for (int i = 0; i < shares.count; i++)
        fetch_inputs(cluster, call, part_of(&shares, i), shares.first + i);
    int ours = cluster->rank - shares.first;
    if (ours >= 0 && ours < shares.count) {
        const KernelPart *part = part_of(&shares, ours);
        Range all = part->range, interior = all;
        if (shares.count > 1 && may_have_edges(cluster, call, part))
            interior = find_interior(cluster, call, all);
        /* The edges go first, as they are what the neighbours will want next. */
        submit_range(call, (Range){all.first, interior.first});
        submit_range(call, (Range){interior.end, all.end});
        submit_range(call, interior);
    }
    for (int i = 0; i < shares.count; i++)
        claim_outputs(cluster, &shares, i);
    cluster_end(cluster);
}

static void serve(Cluster *cluster, const Use *uses, int count, int rank)
{
    for (int i = 0; i < count; i++)
        if (uses[i].mode & WHET_READ)
            directory_fetch(cluster, uses[i].storage, &uses[i].box, rank);
    for (int i = 0; i < count; i++)
        if (uses[i].mode & WHET_WRITE)
            directory_claim(cluster, uses[i].storage, &uses[i].box, rank);
}

bool cluster_task(Cluster *cluster, const Use *uses, int count)
{
    cluster_begin(cluster);
    int rank = EVERY_RANK;
    for (int i = 0; i < count && rank == EVERY_RANK; i++)
        if (uses[i].mode & WHET_WRITE && !box_is_empty(&uses[i].box))
            rank = directory_home(cluster, uses[i].storage, &uses[i].box);
    serve(cluster, uses, count, rank);
    cluster_end(cluster);
    return rank == EVERY_RANK || rank == cluster->rank;
}

void cluster_access(Cluster *cluster, const Use *use)
{
    cluster_begin(cluster);
    serve(cluster, use, 1, EVERY_RANK);
    cluster_end(cluster);
}

whet_status whet_access_on(whet_array *array, whet_mode mode, int rank, void **address)
{
    if (address)
        *address = NULL;
    whet_status status = array_enter_unrecorded(array, "whet_access_on");
    if (status)
        return status;
    whet_runtime *runtime = array->storage->runtime;
    if (!address)
        return runtime_fail(runtime, WHET_INVALID, "whet_access_on: `address` is NULL");
    Cluster *cluster = runtime->cluster;
    if (cluster && cluster->mode != CLUSTER_IMPLICIT)
        return runtime_fail(runtime, WHET_INVALID,
                            "whet_access_on: explicit ranks have arrays of their own; use "
                            "whet_access");
    if (mode < WHET_READ || mode > WHET_READ_WRITE)
        return runtime_fail(runtime, WHET_INVALID, "whet_access_on: %d is no whet_mode", mode);
    status = cluster_check_rank(runtime, "whet_access_on", rank);
    if (status)
        return status;
    Use use = {array->storage, array->box, mode};
    if (cluster) {
        cluster_begin(cluster);
        serve(cluster, &use, 1, rank);
        cluster_end(cluster);
    }
    if (cluster && rank != cluster->rank)
        return WHET_OK;
    status = array_access(&use);
    *address = status ? NULL : storage_address(use.storage, &use.box);
    return status;
}

whet_status whet_distribute(whet_array *array, const int64_t *tile)
{
    whet_status status = array_enter(array, "whet_distribute");
    if (status)
        return status;
    whet_runtime *runtime = array->storage->runtime;
    if (array->is_view || !array->rank)
        return runtime_fail(runtime, WHET_INVALID,
                            "whet_distribute: it takes a whole array, of one dimension or more");
    for (int i = 0; i < array->rank; i++)
        if (!tile || tile[i] < 1)
            return runtime_fail(runtime, WHET_INVALID,
                                "whet_distribute: give a tile's extents, each 1 or more");
    if (cluster_is_implicit(runtime)) {
        cluster_begin(runtime->cluster);
        directory_deal_tiles(runtime->cluster, array->storage, tile);
        cluster_end(runtime->cluster);
    }
    return WHET_OK;
}
