/* Off-chip memory: bursts, their latency, and the time that they take of each bank. */
#include "backends/fpga/model/model.h"

#include "core/analysis/polynomial.h"

#include <math.h>

/* Cycles from a request to its data, and those added for each die crossed. */
enum { LATENCY = 72, CROSSING_LATENCY = 8 };

/* Refresh and turning the bus round leave this much of a bank's peak. */
static const double SUSTAINED = 0.9;

/* A bank moves no fewer bytes at once, and loses the time of so many when it opens a row. */
static const double GRANULE = 64, ROW_BYTES = 128;

static double beat_bytes(const Port *port)
{
    return (double)port->lanes * type_bytes(port->array->type);
}

/* A burst goes on through each flattened loop that starts where the one inside it has ended. */
static double count_sweeps(Unit *unit, const Region *region, const Expr *offset, double length)
{
    double sweeps = 1;
    const Scope *scope = region->graph->scope;
    for (int i = 0; i < region->flattened && offset; i++) {
        scope = scope->outer;
        int64_t step = 0;
        if (!index_step(unit, offset, scope->stmt->symbol, &step) ||
            (double)step != length * sweeps)
            break;
        sweeps *= fmax(scope_trips(unit, scope->outer, scope->stmt), 1);
    }
    return sweeps;
}

/* The tool infers a burst where every iteration, unconditionally, moves the next few addresses. */
static Transfer find_transfer(Unit *unit, const Region *region, const Use *use, bool is_write)
{
    const Graph *graph = region->graph;
    const Expr *offset = NULL;
    const Port *port = use->storage->port;
    Transfer transfer = {.is_burst = true};
    int node = -1, count = 0;
    double lowest = INFINITY, highest = -INFINITY;
    for (int i = 0; i < use->cells.count; i++) {
        const Cell *cell = use->cells.items[i];
        if (!(is_write ? cell->write : cell->read))
            continue;
        Signal address = port->array->rank ? cell->address[0] : (Signal){0};
        transfer.is_burst &= !cell->is_conditional && (node < 0 || node == address.node);
        transfer.bytes += cell->chance * beat_bytes(port);
        node = address.node;
        offset = cell->offset;
        lowest = fmin(lowest, (double)address.offset);
        highest = fmax(highest, (double)address.offset);
        count++;
    }
    if (!count)
        return (Transfer){0};
    transfer.is_burst &=
        highest - lowest + 1 == count && (!graph->inner || graph->nodes.items[node].step == count);
    /* It widens a port of single elements as far as their alignment is known. */
    int width = 1;
    while (transfer.is_burst && port->lanes == 1 &&
           2 * width * beat_bytes(port) * 8 <= port->bits && count % (2 * width) == 0 &&
           graph->nodes.items[node].divisor % (2 * width) == 0 && fmod(lowest, 2 * width) == 0)
        width *= 2;
    transfer.beats = (double)count / width;
    transfer.sweeps = count_sweeps(unit, region, offset, count * region->run);
    return transfer;
}

void axi_find_bursts(Model *model, const Region *region, Use *use)
{
    use->transfers[0] = find_transfer(model->unit, region, use, false);
    use->transfers[1] = find_transfer(model->unit, region, use, true);
    use->reads = (int)use->transfers[0].beats;
    use->writes = (int)use->transfers[1].beats;
    use->cycles = (int)fmax(fmax(use->reads, use->writes) - use->exclusive, 1);
}

int axi_latency(const Model *model, const Storage *storage)
{
    const Design *design = model->program->design;
    int crossings = 0;
    for (int i = 0; i < design->units * storage->port->stripes; i++) {
        int away = model->board->banks[storage->port->banks[i]].die -
                   design->dies[i / storage->port->stripes];
        crossings = (int)fmax(crossings, away < 0 ? -away : away);
    }
    return LATENCY + CROSSING_LATENCY * crossings;
}

static int masters_at(const Model *model, const Port *port, int bank)
{
    int masters = 0;
    for (int i = 0; i < model->program->design->units * port->stripes; i++)
        masters += port->banks[i] == bank;
    return masters;
}

int axi_masters_at(const Model *model, int bank)
{
    const Design *design = model->program->design;
    int masters = 0;
    for (int i = 0; i < design->ports.count; i++)
        if (design->ports.items[i].kind == PORT_AXI)
            masters += masters_at(model, &design->ports.items[i], bank);
    return masters;
}

/* The units run in step, so those on one bank ask for it at the same time. */
static double bytes_per_cycle(const Model *model, const Port *port)
{
    int masters[LIMIT_BANKS] = {0};
    double least = INFINITY;
    for (int i = 0; i < model->program->design->units * port->stripes; i++) {
        int bank = port->banks[i];
        least = fmin(least, model->board->banks[bank].bytes_per_second / ++masters[bank]);
    }
    return least * port->stripes * SUSTAINED / (model->clock_mhz * 1e6);
}

double axi_cycles(const Model *model, const Region *region, const Use *use, double entries,
                  bool *waits_for_bursts)
{
    Storage *storage = use->storage;
    double iterations = use->cycles ? region->trips : 1, effort = 0, waiting = 0;
    for (int i = 0; i < COUNT_OF(use->transfers); i++) {
        Transfer transfer = use->transfers[i];
        if (transfer.bytes == 0)
            continue;
        double run = use->cycles ? fmax(region->run, 1) * transfer.sweeps : 1;
        double bytes = iterations * transfer.bytes;
        double burst = transfer.is_burst ? run * transfer.bytes : beat_bytes(storage->port);
        double each_master = ceil(burst / storage->port->stripes / GRANULE) * GRANULE + ROW_BYTES;
        effort += bytes / burst * each_master * storage->port->stripes;
        waiting = fmax(waiting, bytes / burst * axi_latency(model, storage) / OUTSTANDING);
        storage->bytes += entries * bytes;
    }
    storage->effort += entries * effort;
    double moving = effort / bytes_per_cycle(model, storage->port);
    *waits_for_bursts =
        waiting > moving ||
        effort > 2 * iterations * (use->transfers[0].bytes + use->transfers[1].bytes);
    return fmax(waiting, moving);
}

double axi_busy_seconds(const Model *model, int bank)
{
    double effort = 0;
    for (int i = 0; i < model->storages.count; i++) {
        const Storage *storage = model->storages.items[i];
        if (storage->kind == STORAGE_AXI)
            effort += bank < 0 ? storage->effort * model->program->design->units
                               : storage->effort / storage->port->stripes *
                                     masters_at(model, storage->port, bank);
    }
    const Board *board = model->board;
    return effort / SUSTAINED /
           (bank < 0 ? board->memory_bytes_per_second : board->banks[bank].bytes_per_second);
}
