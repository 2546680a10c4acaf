/* What an iteration of a pipeline must wait for from an earlier one. */
#include "backends/fpga/model/model.h"

#include <math.h>

enum { MOST_PAIRS = 4096, MOST_ROUNDS = 32 };

/* At a clock above this, the last stage of a core has no time left to feed the next iteration. */
static const double OVERLAP_BELOW_MHZ = 125;

/* The longest way to a node from where a recurrence starts. */
typedef struct {
    double time; /* negative if there is none */
    int cores, slowest_stages, slowest_count;
    Operator slowest;
} Path;

static const Path NO_PATH = {-1};

static Path extend(const Graph *graph, Path path, int from, const Node *node)
{
    /* The tool reorders integer sums so that the carried term comes last. */
    bool is_reordered = node->kind == OPERATOR_ADD && graph->nodes.items[from].kind == OPERATOR_ADD;
    if (!is_reordered)
        path.time = operator_finish(node->stages, node->delay, path.time);
    if (node->stages && node->kind < OPERATOR_CORE_COUNT) {
        path.cores++;
        if (node->stages > path.slowest_stages)
            path = (Path){path.time, path.cores, node->stages, 0, node->kind};
        path.slowest_count += node->kind == path.slowest;
    }
    return path;
}

static void raise_bound(Region *region, BoundKind kind, const Use *use, Path path, double interval)
{
    if (interval > region->bound.interval)
        region->bound = (Bound){(int)fmin(interval, INT32_MAX), kind, use->storage,
                                path.cores ? path.slowest : OPERATOR_LOGIC, path.slowest_count};
}

static bool is_in_registers(const Use *use)
{
    return use->is_held || use->storage->kind == STORAGE_REGISTERS;
}

/* The write that a read of a register sees in the next iteration, or 0. */
static int carried_from(const Graph *graph, const Node *node)
{
    const Cell *cell = node->kind == OPERATOR_READ ? node->cell : NULL;
    return cell && is_in_registers(cell->use) && !node->operands[1] &&
                   !(cell->loops & (graph->inner | VARIES_ALWAYS))
               ? cell->write
               : 0;
}

typedef struct {
    int order, lowest, next_edge;
    int component; /* the number of its first node, once that is known */
} Visit;

/* Tarjan's algorithm, with a stack of its own as chains can be very long. */
static const Visit *find_components(Model *model, const Graph *graph)
{
    int count = graph->nodes.count, visited = 0, open_count = 0, depth = 0;
    Visit *visits = ARENA_NEW(&model->arena, Visit, count);
    int *open = ARENA_NEW(&model->arena, int, count), *trail = ARENA_NEW(&model->arena, int, count);
    for (int root = 1; root < count; root++) {
        if (!visits[root].order && carried_from(graph, &graph->nodes.items[root]))
            trail[depth++] = root;
        while (depth) {
            int here = trail[depth - 1];
            const Node *node = &graph->nodes.items[here];
            Visit *visit = &visits[here];
            if (!visit->order) {
                visit->order = visit->lowest = ++visited;
                open[open_count++] = here;
            }
            if (visit->next_edge <= COUNT_OF(node->operands)) {
                int next = visit->next_edge < COUNT_OF(node->operands)
                               ? node->operands[visit->next_edge]
                               : carried_from(graph, node);
                if (next && !visits[next].order) {
                    trail[depth++] = next;
                    continue;
                }
                if (next && !visits[next].component && visits[next].lowest < visit->lowest)
                    visit->lowest = visits[next].lowest;
                visit->next_edge++;
                continue;
            }
            while (visit->lowest == visit->order && !visit->component)
                visits[open[--open_count]].component = here;
            depth--;
        }
    }
    return visits;
}

static Path longest_path(const Graph *graph, const Path *paths, const Visit *visits, int number)
{
    const Node *node = &graph->nodes.items[number];
    Path longest = NO_PATH;
    for (int i = 0; i < COUNT_OF(node->operands); i++) {
        int from = node->operands[i];
        if (!from || paths[from].time < 0 ||
            (visits && visits[from].component != visits[number].component))
            continue;
        Path path = extend(graph, paths[from], from, node);
        longest = path.time > longest.time ? path : longest;
    }
    return longest;
}

/* Runs as many iterations as a cycle has registers, which takes every value once round it. */
static void bound_by_registers(Model *model, Region *region, Path *paths)
{
    const Graph *graph = region->graph;
    const Visit *visits = find_components(model, graph);
    int *registers = ARENA_NEW(&model->arena, int, graph->nodes.count), rounds = 0;
    for (int i = 1; i < graph->nodes.count; i++) {
        int write = carried_from(graph, &graph->nodes.items[i]);
        paths[i] = NO_PATH;
        if (write && visits[write].component == visits[i].component &&
            ++registers[visits[i].component] > rounds && rounds < MOST_ROUNDS)
            rounds++;
    }
    for (int round = 1; round <= rounds; round++)
        for (int i = 1; i < graph->nodes.count; i++) {
            const Node *node = &graph->nodes.items[i];
            int count = registers[visits[i].component], write = carried_from(graph, node);
            if (round > count)
                continue;
            if (write) {
                paths[i] = round == 1 ? (Path){0} : paths[write];
                paths[i].time = ceil(paths[i].time);
                continue;
            }
            Path path = paths[i] = longest_path(graph, paths, visits, i);
            if (node->kind != OPERATOR_WRITE || round != (count < rounds ? count : rounds))
                continue;
            bool overlaps = model->clock_mhz < OVERLAP_BELOW_MHZ && path.cores &&
                            (path.cores == 1 || model->habits.overlaps_chains);
            path.slowest_count = (path.slowest_count + round - 1) / round;
            raise_bound(region, BOUND_RECURRENCE, node->cell->use, path,
                        ceil((ceil(path.time) - overlaps) / round));
        }
}

/* The iterations from a write to the read that may see it; 0 if none does. */
static double distance_between(const Region *region, const Cell *write, const Cell *read)
{
    const Graph *graph = region->graph;
    double distance = NAN;
    bool repeats = (write->loops & graph->loops) != graph->loops, is_unknown = false;
    for (int i = 0; i < write->use->storage->array->rank; i++) {
        const Node *node = &graph->nodes.items[write->address[i].node];
        double gap = (double)write->address[i].offset - (double)read->address[i].offset;
        if (write->address[i].node != read->address[i].node || node->step == NO_STEP) {
            is_unknown = true;
        } else if (node->step) {
            distance = gap / (double)node->step;
            if (distance != floor(distance))
                return 0;
        } else if (gap != 0) {
            if (!(node->loops & graph->loops))
                return 0;
            repeats = true;
        }
    }
    if (isnan(distance))
        return is_unknown || !(write->loops & graph->inner) ? 1 : 0;
    return distance > 0 ? distance : repeats || is_unknown ? fmax(region->run + distance, 1) : 0;
}

static double nearest_dependence(const Region *region, const Use *use)
{
    double nearest = 0;
    bool tries_all = (int64_t)use->cells.count * use->cells.count <= MOST_PAIRS;
    for (int i = 0; i < use->cells.count; i++)
        for (int j = tries_all ? 0 : i; j < (tries_all ? use->cells.count : i + 1); j++) {
            const Cell *write = use->cells.items[i], *read = use->cells.items[j];
            double distance =
                write->write && read->read ? distance_between(region, write, read) : 0;
            if (distance > 0 && (nearest == 0 || distance < nearest))
                nearest = distance;
        }
    return nearest;
}

/* Whether the tool, unable to follow the addresses, takes each iteration to read what the last one
 * wrote. Partitioning makes a quotient of a subscript, unless its step is the factor. */
static bool is_distance_lost(const Model *model, const Region *region, const Use *use,
                             double distance)
{
    const Storage *storage = use->storage;
    const Cell *cell = use->cells.items[0];
    if (!model->habits.loses_distances || storage->kind != STORAGE_RAM ||
        (model->habits.analyses_early && !region->is_chosen && distance == 0))
        return false;
    for (int i = 0; i < storage->array->rank; i++) {
        int64_t step = region->graph->nodes.items[cell->address[i].node].step;
        int64_t factor = storage->partitions[i].factor;
        if (factor > 1 && step && (step % factor || use->writes > 1) && step != factor)
            return true;
    }
    return cell->late_copy && cell->loops && storage->is_partitioned;
}

static const Spacing *find_spacing(const Stmt *loop, const Array *array)
{
    for (int i = 0; i < loop->plan.spacings.count; i++)
        if (loop->plan.spacings.items[i].array == array)
            return &loop->plan.spacings.items[i];
    return NULL;
}

static Path longest_through(const Graph *graph, const Use *use, Path *paths)
{
    Path longest = NO_PATH;
    for (int i = 1; i < graph->nodes.count; i++) {
        const Node *node = &graph->nodes.items[i];
        bool is_access = node->cell && node->cell->use == use;
        paths[i] = longest_path(graph, paths, NULL, i);
        if (is_access && node->kind == OPERATOR_READ && paths[i].time < 0)
            paths[i] = (Path){node->stages + node->delay};
        if (is_access && node->kind == OPERATOR_WRITE && paths[i].time > longest.time)
            longest = paths[i];
    }
    return longest;
}

static void bound_by_memory(Model *model, Region *region, const Use *use, Path *paths)
{
    const Spacing *spacing = find_spacing(region->stmt, use->storage->array);
    double distance = spacing ? (double)spacing->distance : nearest_dependence(region, use);
    bool is_lost = !spacing && distance != 1 && is_distance_lost(model, region, use, distance);
    if (distance == 0 && !is_lost)
        return;
    Path path = longest_through(region->graph, use, paths);
    double latency = ceil(path.time);
    if (!is_lost) {
        raise_bound(region, BOUND_RECURRENCE, use, path, ceil(latency / distance));
        return;
    }
    /* Where it cannot tell the copies in one iteration apart either, they wait for each other. */
    int in_turn = use->cells.items[0]->late_copy ? use->cells.count
                  : !model->habits.analyses_early && !storage_is_lutram(use->storage) &&
                          (!region->is_chosen || use->storage->array->rank > 1)
                      ? use->writes
                      : 1;
    raise_bound(region, BOUND_ASSUMED_RECURRENCE, use, path, latency * in_turn);
}

void recurrences_bound(Model *model, Region *region)
{
    const Graph *graph = region->graph;
    Path *paths = NULL;
    bool has_registers = false;
    for (int i = 0; i < graph->uses.count; i++) {
        const Use *use = graph->uses.items[i];
        if (!use->is_written || use->is_declared || use->storage->kind == STORAGE_FIFO ||
            !use->cells.count)
            continue;
        paths = paths ? paths : ARENA_NEW(&model->arena, Path, graph->nodes.count);
        has_registers |= is_in_registers(use);
        if (is_in_registers(use) ? use->bank_varies && !use->is_held : use->reads && use->writes)
            bound_by_memory(model, region, use, paths);
    }
    if (has_registers)
        bound_by_registers(model, region, paths);
}
