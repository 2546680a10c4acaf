/* The pragmas of Vitis HLS, and those of Altera's OpenCL compiler. */
#include "core/lower/fpga/passes.h"
#include "core/print/fpga/hardware.h"

#include <inttypes.h>

static const char *master_options(Printer *printer, const Port *port)
{
    if (port->lanes == 1 && port->bits == 8 * type_bytes(port->array->type))
        return "";
    Text text = {.arena = &printer->unit->arena};
    if (port->lanes == 1)
        text_append(&text, " max_widen_bitwidth=%d", port->bits);
    const char *const ways[] = {"read", "write"};
    for (int i = 0; i < COUNT_OF(ways); i++)
        if (port_burst_beats(port, i))
            text_append(&text, " max_%s_burst_length=%d", ways[i], port_burst_beats(port, i));
    return text_string(&text);
}

static void print_port(Printer *printer, const Port *port, const char *name, int *masters)
{
    if (port->kind == PORT_AXI) {
        printer_line(printer, "#pragma HLS INTERFACE m_axi port=%s offset=slave bundle=gmem%d%s",
                     name, (*masters)++, master_options(printer, port));
        return;
    }
    if (port->kind == PORT_FIFO)
        printer_line(printer, "#pragma HLS INTERFACE ap_fifo port=%s", name);
    else if (!port->ram_ports)
        printer_line(printer, "#pragma HLS INTERFACE ap_memory port=%s", name);
    else
        printer_line(printer, "#pragma HLS INTERFACE ap_memory port=%s storage_type=ram_%dp", name,
                     port->ram_ports);
    directives_for_array(printer, port->array, name);
}

void directives_for_interface(Printer *printer)
{
    const Hardware *hardware = printer->hardware;
    const Design *design = hardware->design;
    int masters = 0;
    bool is_kernel = true; /* which a host starts, unlike a block with memories at its edge */
    for (int i = 0; hardware->is_hls && i < design->parameters.count; i++) {
        if (design->parameters.items[i].kind != PARAMETER_BUFFER)
            continue;
        const Port *port = &design->ports.items[design->parameters.items[i].port];
        print_port(printer, port, hardware->parameters.items[i], &masters);
        is_kernel &= port->kind == PORT_AXI;
    }
    for (int i = 0; hardware->is_hls && is_kernel && i <= design->parameters.count; i++)
        printer_line(printer, "#pragma HLS INTERFACE s_axilite port=%s",
                     i < design->parameters.count ? hardware->parameters.items[i] : "return");
}

void directives_for_array(Printer *printer, const Array *array, const char *name)
{
    if (!printer->hardware->is_hls)
        return;
    if (array->memory == MEMORY_PRIVATE && array->rank) {
        printer_line(printer, "#pragma HLS ARRAY_PARTITION variable=%s dim=0 complete", name);
        return;
    }
    for (int i = 0; array->partitions && i < array->rank; i++) {
        const Partition *partition = &array->partitions[i];
        if (partition->kind == PARTITION_NONE)
            continue;
        printer_line(printer, "#pragma HLS ARRAY_%s variable=%s dim=%d %s%s",
                     partition->reshaped ? "RESHAPE" : "PARTITION", name, i + 1,
                     partition_kind_name(partition->kind),
                     partition->kind == PARTITION_COMPLETE
                         ? ""
                         : PRINTER_FORMAT(printer, " factor=%" PRId64, partition->factor));
    }
    if (array->memory > MEMORY_GLOBAL)
        printer_line(printer, "#pragma HLS BIND_STORAGE variable=%s type=ram_2p impl=%s", name,
                     memory_name(array->memory));
}

/* The pipelined loop that this one is, or is flattened into. */
static const Stmt *pipeline_below(Unit *unit, const Stmt *loop, int *levels, double *iterations)
{
    for (*levels = 1, *iterations = 1;; loop = loop->body, ++*levels) {
        int64_t extent = constant_extent(unit, loop);
        *iterations *= (double)(extent < 0 ? LIMIT_SIZE : extent);
        if (!loop->plan.flattened)
            return loop;
    }
}

void directives_before_loop(Printer *printer, const Stmt *loop)
{
    const LoopPlan *plan = &loop->plan;
    if (printer->hardware->is_hls)
        return;
    if (plan->mode == LOOP_UNROLLED)
        printer_line(printer, "#pragma unroll");
    else if (plan->unroll)
        printer_line(printer, "#pragma unroll %d", plan->unroll);
    if (plan->pipeline > 1)
        printer_line(printer, "#pragma ii %d", plan->pipeline);
    if (plan->pipeline == PIPELINE_OFF)
        printer_line(printer, "#pragma disable_loop_pipelining");
    int levels = 0;
    double iterations = 0;
    SpacingList spacings = pipeline_below(printer->unit, loop, &levels, &iterations)->plan.spacings;
    if (levels > 1 && !printer->hardware->is_flattened)
        printer_line(printer, "#pragma loop_coalesce %d", levels);
    /* This directive speaks of one loop, which carries nothing if it ends within the distance. */
    for (int i = 0; i < spacings.count; i++)
        if (!spacings.items[i].distance || iterations <= (double)spacings.items[i].distance)
            printer_line(printer, "#pragma ivdep array(%s)",
                         printer_array(printer, spacings.items[i].array));
}

static void print_spacing(Printer *printer, const Spacing *spacing)
{
    const char *name = printer_array(printer, spacing->array);
    if (spacing->array->memory == MEMORY_PRIVATE)
        return;
    if (spacing->distance)
        printer_line(printer,
                     "#pragma HLS DEPENDENCE variable=%s inter RAW distance=%" PRId64 " true", name,
                     spacing->distance);
    else
        printer_line(printer, "#pragma HLS DEPENDENCE variable=%s inter false", name);
}

/* Each array from outside belongs to one process, or is only read. Unless told so, the tool holds
 * all the processes back until that one is ready, and no iterations overlap. */
static void print_stable_arrays(Printer *printer, const Stmt *loop)
{
    const Hardware *hardware = printer->hardware;
    for (int i = 0; i < hardware->visible.count; i++) {
        const Array *array = hardware->visible.items[i].array;
        if (!array || array->kind == ARRAY_STREAM || !stmt_touches(loop, array))
            continue;
        const Port *port = design_port(hardware->design, array);
        for (int stripe = 0; stripe < (port ? port->stripes : 1); stripe++)
            printer_line(printer, "#pragma HLS STABLE variable=%s",
                         port ? hardware_port_name(printer, port, stripe)
                              : printer_array(printer, array));
    }
}

/* Without this, a report gives no cycles for a loop whose length varies. */
static void print_trip_count(Printer *printer, const Stmt *loop)
{
    Interval trips = facts_interval(printer->hardware->facts, loop_extent(printer->unit, loop));
    int64_t least = trips.low > 0 ? trips.low : 0;
    if (!loop->first->has_load && !loop->end->has_load && least < trips.high &&
        trips.high < INT32_MAX)
        printer_line(printer,
                     "#pragma HLS LOOP_TRIPCOUNT min=%" PRId64 " max=%" PRId64 " avg=%" PRId64,
                     least, trips.high, (least + trips.high + 1) / 2);
}

void directives_in_loop(Printer *printer, const Stmt *loop)
{
    const Hardware *hardware = printer->hardware;
    const LoopPlan *plan = &loop->plan;
    if (!hardware->is_hls)
        return;
    print_trip_count(printer, loop);
    if (plan->dataflow)
        print_stable_arrays(printer, loop);
    if (plan->pipeline > 0)
        printer_line(printer, "#pragma HLS PIPELINE II=%d", plan->pipeline);
    else if (plan->pipeline == PIPELINE_OFF)
        printer_line(printer, "#pragma HLS PIPELINE off");
    if (plan->mode == LOOP_UNROLLED)
        printer_line(printer, "#pragma HLS UNROLL");
    else if (plan->unroll)
        printer_line(printer, "#pragma HLS UNROLL factor=%d", plan->unroll);
    int levels = 0;
    double iterations = 0;
    /* What was proved holds for these loops, and not if the tool takes in one more. */
    if (!hardware->is_flattened && hardware->loops_around &&
        pipeline_below(printer->unit, loop, &levels, &iterations)->plan.spacings.count)
        printer_line(printer, "#pragma HLS LOOP_FLATTEN off");
    for (int i = 0; i < plan->spacings.count; i++)
        print_spacing(printer, &plan->spacings.items[i]);
}
