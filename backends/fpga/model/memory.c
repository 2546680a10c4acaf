/* On-chip memories: their banks, their ports and their area. */
#include "backends/fpga/model/model.h"

#include "backends/fpga/model/table.h"
#include "core/ir/fold.h"

#include <math.h>

enum {
    RAM_PORTS = 2,
    MOST_READS = 16,     /* in a cycle, that the tool serves by making copies of a RAM */
    LUTRAM_BELOW = 1024, /* bits, in a bank */
};

static int64_t divide_up(int64_t dividend, int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static int64_t extent_of(const Array *array, int dimension)
{
    const Expr *extent = array->shape[dimension];
    return extent->kind == EXPR_INTEGER && extent->integer > 0 ? extent->integer : 1;
}

/* Doubles, as a design far too large must still be refused. */
static double bank_elements(const Storage *storage)
{
    double elements = 1;
    for (int i = 0; i < storage->array->rank; i++)
        elements *= (double)divide_up(extent_of(storage->array, i), storage->partitions[i].factor);
    return elements;
}

int64_t storage_banks(const Storage *storage)
{
    double banks = 1;
    for (int i = 0; i < storage->array->rank; i++)
        banks *= (double)storage->partitions[i].factor;
    return (int64_t)fmin(banks, (double)LIMIT_SIZE);
}

static StorageKind kind_of(const Storage *storage)
{
    const Port *port = storage->port;
    if (port)
        return port->kind == PORT_AXI    ? STORAGE_AXI
               : port->kind == PORT_FIFO ? STORAGE_FIFO
                                         : STORAGE_RAM;
    if (storage->array->kind == ARRAY_STREAM)
        return STORAGE_FIFO;
    return storage->array->memory == MEMORY_PRIVATE || storage->array->is_word ||
                   bank_elements(storage) == 1
               ? STORAGE_REGISTERS
               : STORAGE_RAM;
}

Storage *storage_of(Model *model, const Array *array)
{
    Storage *storage = (Storage *)map_get(&model->storage_by_array, array);
    if (storage)
        return storage;
    storage = ARENA_NEW(&model->arena, Storage, 1);
    *storage = (Storage){array, design_port(model->program->design, array), .copies = 1,
                         .partitions = ARENA_NEW(&model->arena, Partition, array->rank)};
    for (int i = 0; i < array->rank; i++) {
        bool is_split = array->partitions && array->partitions[i].factor > 1;
        storage->partitions[i] = is_split ? array->partitions[i] : (Partition){.factor = 1};
        storage->is_partitioned |= is_split;
    }
    storage->kind = kind_of(storage);
    map_put(&model->storage_by_array, array, storage);
    LIST_PUSH(&model->arena, model->storages, storage);
    return storage;
}

static bool is_left_to_tool(const Storage *storage)
{
    Memory memory = storage->array->memory;
    return !storage->port && storage->kind == STORAGE_RAM && memory != MEMORY_BRAM &&
           memory != MEMORY_URAM && memory != MEMORY_LUTRAM;
}

/* The span of the constants in a dimension's subscripts, or 1 if the rest of them differs. */
static int64_t offset_span(const Use *use, int dimension)
{
    Signal lowest = use->cells.items[0]->address[dimension], highest = lowest;
    for (int i = 1; i < use->cells.count; i++) {
        Signal subscript = use->cells.items[i]->address[dimension];
        if (subscript.node != lowest.node)
            return 1;
        lowest.offset = subscript.offset < lowest.offset ? subscript.offset : lowest.offset;
        highest.offset = subscript.offset > highest.offset ? subscript.offset : highest.offset;
    }
    double span = (double)highest.offset - (double)lowest.offset + 1;
    return span <= use->cells.count ? (int64_t)span : 1;
}

void memory_infer_partitions(Model *model, const Region *region)
{
    for (int i = 0; i < region->graph->uses.count; i++) {
        const Use *use = region->graph->uses.items[i];
        Storage *storage = use->storage;
        int accesses = 0;
        for (int j = 0; j < use->cells.count; j++)
            accesses += (use->cells.items[j]->read != 0) + (use->cells.items[j]->write != 0);
        if (!is_left_to_tool(storage) ||
            (storage->is_partitioned && !model->habits.adds_partitions) ||
            accesses <= RAM_PORTS * region->bound.interval)
            continue;
        for (int d = 0; d < storage->array->rank; d++) {
            const Partition *given = storage->array->partitions;
            int64_t factor = offset_span(use, d) / (storage->is_partitioned ? RAM_PORTS : 1);
            if (!(given && given[d].factor > 1) && factor > storage->partitions[d].factor)
                storage->partitions[d] = (Partition){PARTITION_CYCLIC, factor};
        }
        storage->kind = kind_of(storage);
    }
}

/* Banks can be told apart only among the cells of one group, whose subscripts differ by constants.
 * Cells of different groups may meet in any bank. */
typedef struct {
    uint64_t group, bank;
    bool varies;
} Placement;

static Placement place_cell(const Model *model, const Graph *graph, const Cell *cell, int number)
{
    const Storage *storage = cell->use->storage;
    Placement place = {0};
    for (int i = 0; i < storage->array->rank && storage->array->kind != ARRAY_STREAM; i++) {
        Partition partition = storage->partitions[i];
        if (partition.factor == 1)
            continue;
        Signal subscript = cell->address[i];
        int64_t block = divide_up(extent_of(storage->array, i), partition.factor);
        bool is_block = partition.kind == PARTITION_BLOCK;
        place.bank = hash_mix(
            place.bank, (uint64_t)(is_block ? floor_divide(subscript.offset, block)
                                            : floor_modulo(subscript.offset, partition.factor)));
        if (subscript.node &&
            (is_block || graph->nodes.items[subscript.node].divisor % partition.factor)) {
            place.group = hash_mix(place.group, (uint64_t)subscript.node);
            place.varies = true;
        }
    }
    if (place.varies && !model->habits.merges_late_copies)
        place.group = hash_mix(place.group, (uint64_t)cell->late_copy);
    else if (place.varies && graph->unroll > 1 && !cell->use->is_written)
        place.group = hash_mix(place.group, (uint64_t)number);
    return place;
}

/* The sum over the groups of the most that any bank gets. */
static int count_at_bank(Table *table, Placement place, bool is_write)
{
    uint64_t group = hash_mix(place.group, is_write);
    int count = ++*table_at(table, hash_mix(group, place.bank)), *most = table_at(table, group);
    int growth = count > *most;
    *most += growth;
    return growth;
}

void memory_count_accesses(Model *model, Graph *graph, Use *use)
{
    const Storage *storage = use->storage;
    Table table = {.arena = &model->arena};
    use->reads = use->writes = 0;
    for (int i = 0; i < use->cells.count; i++) {
        const Cell *cell = use->cells.items[i];
        if (storage->kind == STORAGE_REGISTERS) {
            use->bank_varies |= cell->loops != 0;
            continue;
        }
        Placement place = place_cell(model, graph, cell, i);
        use->bank_varies |= place.varies;
        if (cell->read)
            use->reads += count_at_bank(&table, place, false);
        if (cell->write)
            use->writes += count_at_bank(&table, place, true);
    }
    bool has_one_port =
        storage->kind == STORAGE_FIFO || (storage->port && storage->port->ram_ports == 1);
    use->cycles =
        (int)divide_up(use->reads + use->writes - use->exclusive, has_one_port ? 1 : RAM_PORTS);
    /* Every copy must take each write, so together they have one port to write to. */
    int with_copies = (int)fmax(use->writes, (double)divide_up(use->reads, MOST_READS));
    if (storage->copies > 1 ||
        (is_left_to_tool(storage) && graph->loops && !use->is_held && with_copies < use->cycles))
        use->cycles = with_copies;
}

static int element_bits(const Storage *storage)
{
    return 8 * type_bytes(storage->array->type);
}

/* The elements in a word of a reshaped memory. */
static int64_t word_elements(const Storage *storage)
{
    int64_t elements = 1;
    for (int i = 0; i < storage->array->rank; i++)
        elements *= storage->partitions[i].reshaped ? storage->partitions[i].factor : 1;
    return elements;
}

bool storage_is_lutram(const Storage *storage)
{
    return storage->array->memory == MEMORY_LUTRAM ||
           (is_left_to_tool(storage) &&
            bank_elements(storage) * element_bits(storage) < LUTRAM_BELOW);
}

/* A block is one of several shapes, from 512 words of 36 bits to 16,384 of one. In the widest, one
 * port only reads and the other only writes. */
static double block_rams(const Board *board, double depth, double bits, bool is_dual)
{
    static const int amd_widths[] = {36, 18, 9, 4, 2, 1}, altera_widths[] = {40, 20, 10, 5, 2, 1};
    double fewest = INFINITY;
    for (int i = is_dual; i < COUNT_OF(amd_widths); i++) {
        int width = (board->vendor == VENDOR_ALTERA ? altera_widths : amd_widths)[i];
        fewest = fmin(fewest, ceil(depth / (512 << i)) * ceil(bits / width));
    }
    return fewest;
}

static void add_area(Resources *area, Resource resource, double amount)
{
    area->of[resource] += (int64_t)fmin(ceil(amount), (double)LIMIT_SIZE);
}

static void add_ram(const Model *model, const Storage *storage, Resources *area)
{
    double lanes = (double)word_elements(storage), bits = lanes * element_bits(storage);
    double count = (double)storage_banks(storage) / lanes * storage->copies;
    double depth = bank_elements(storage) * (storage->is_doubled ? 2 : 1);
    if (storage_is_lutram(storage)) {
        add_area(area, RESOURCE_LUT, count * bits * ceil(depth / SHIFTER_DEPTH) / 2);
        add_area(area, RESOURCE_FF, count * bits);
    } else if (storage->array->memory == MEMORY_URAM) {
        add_area(area, RESOURCE_URAM, count * ceil(depth / 4096) * ceil(bits / 72));
    } else {
        add_area(area, RESOURCE_BRAM18K,
                 count * block_rams(model->board, depth, bits, storage->is_dual));
    }
}

/* A master buffers the bursts that are under way, in both directions whether it uses them or not.
 */
static void add_masters(const Model *model, const Port *port, Resources *area)
{
    enum { USUAL_BEATS = 16 };
    int bits = port->lanes > 1 ? port->bits : 8 * type_bytes(port->array->type);
    add_area(area, RESOURCE_LUT, port->stripes * (700.0 + 4 * bits));
    add_area(area, RESOURCE_FF, port->stripes * (700.0 + 5.5 * bits));
    for (int is_write = 0; is_write < 2; is_write++) {
        int beats = port_burst_beats(port, is_write);
        add_area(area, RESOURCE_BRAM18K,
                 port->stripes * block_rams(model->board,
                                            OUTSTANDING * (beats ? beats : USUAL_BEATS), bits,
                                            false));
    }
}

Resources storage_area(const Model *model, const Storage *storage)
{
    Resources area = {0};
    const Array *array = storage->array;
    double bits = bank_elements(storage) * (double)storage_banks(storage) * element_bits(storage);
    if (storage->kind == STORAGE_AXI) {
        add_masters(model, storage->port, &area);
    } else if (storage->port) {
        add_area(&area, RESOURCE_LUT, 20 * (double)storage_banks(storage));
    } else if (storage->kind == STORAGE_REGISTERS) {
        add_area(&area, RESOURCE_FF, bits * (storage->is_doubled ? 2 : 1));
    } else if (storage->kind == STORAGE_RAM) {
        add_ram(model, storage, &area);
    } else {
        bool is_shallow = array->depth <= 2 * SHIFTER_DEPTH;
        add_area(&area, RESOURCE_LUT,
                 60 + (is_shallow ? bits * (double)divide_up(array->depth, SHIFTER_DEPTH) : 0));
        add_area(&area, RESOURCE_FF, 20 + bits);
        add_area(&area, RESOURCE_BRAM18K,
                 is_shallow ? 0 : block_rams(model->board, array->depth, bits, false));
    }
    return area;
}
