/* The primitives that say how an FPGA holds an array and reaches it: partition and port. They are
 * recorded by the array's name, so they outlast whatever reshapes it. */
#include "core/schedule/hardware.h"

#include <string.h>

bool schedule_partition(Schedule *schedule, PartitionRequest request)
{
    const Array *array =
        hardware_only(schedule, "partition") ? edit_find_array(schedule, request.array) : NULL;
    if (!array)
        return false;
    if (array->kind == ARRAY_VIEW && strcmp(array->name, array->base->name) != 0)
        return REFUSE(schedule, "cannot partition the view '%s'; partition '%s'", array->name,
                      array->base->name);
    if (request.dimension < 0 || request.dimension > array->rank)
        return REFUSE(schedule, "'%s' has no dimension %d; its rank is %d", array->name,
                      request.dimension, array->rank);
    if (request.partition.kind != PARTITION_COMPLETE &&
        !edit_check_factor(schedule, "the factor of partition", request.partition.factor, 1))
        return false;
    request.request = schedule->request;
    UNIT_PUSH(schedule->unit, schedule->partitions, request);
    return true;
}

static bool check_width(Schedule *schedule, const PortRequest *request, const Array *array)
{
    int element = 8 * type_bytes(array->type), widest = schedule->target->board.port_bits;
    int bits = request->bits, stripes = request->stripes;
    if (bits && (bits < element || bits > widest || (bits & (bits - 1))))
        return REFUSE(schedule,
                      "the width of the port of '%s' is %d; give a power of two from %d to %d bits",
                      array->name, bits, element, widest);
    if ((int64_t)(bits ? bits : element) * stripes > LIMIT_WORD_BITS)
        return REFUSE(schedule,
                      "%d stripes of '%s' make a word of more than %d bits; use fewer banks, or "
                      "more compute units",
                      stripes, array->name, LIMIT_WORD_BITS);
    return true;
}

static bool check_banks(Schedule *schedule, const PortRequest *request)
{
    const Board *board = &schedule->target->board;
    bool has_kind = !request->bank_kind;
    for (int i = 0; !has_kind && i < board->bank_count; i++)
        has_kind = !strcmp(bank_kind_names[board->banks[i].kind], request->bank_kind);
    if (!has_kind)
        return REFUSE(schedule, "%s has no %s; leave bank out", board->name, request->bank_kind);
    if (request->banks.count && request->stripes != request->banks.items[0].count)
        return REFUSE(schedule, "stripes is %d, and bank lists %d; leave stripes out",
                      request->stripes, request->banks.items[0].count);
    for (int i = 0; i < request->banks.count; i++) {
        NumberList banks = request->banks.items[i];
        if (!banks.count || banks.count != request->banks.items[0].count)
            return REFUSE(schedule,
                          "all compute units are one design; give each the same number of banks "
                          "for '%s', and at least one",
                          request->array);
        for (int j = 0; j < banks.count; j++)
            if (banks.items[j] < 0 || banks.items[j] >= board->bank_count)
                return REFUSE(schedule,
                              "%s has no bank %d; give an index into target.banks, from 1 to %d",
                              board->name, banks.items[j] + 1, board->bank_count);
    }
    return true;
}

static bool check_kind(Schedule *schedule, const PortRequest *request, const Array *array)
{
    if (request->kind != PORT_RAM && request->ram_ports)
        return REFUSE(schedule, "only a ram port has the option ports; leave it out");
    if (request->kind == PORT_AXI)
        return true;
    if (request->bits || request->banks.count || request->bank_kind || request->stripes > 1)
        return REFUSE(schedule, "only an axi port has a width and banks; leave them out, and "
                                "partition the array to move more at once");
    if (request->ram_ports < 0 || request->ram_ports > 2)
        return REFUSE(schedule, "ports is %d; give 1 or 2", request->ram_ports);
    if (schedule->target->board.vendor != VENDOR_AMD || array->kind > ARRAY_INOUT)
        return REFUSE(schedule,
                      "only arguments in HLS C++ have ram and fifo ports; use axi for '%s'",
                      array->name);
    return true;
}

bool schedule_port(Schedule *schedule, PortRequest request)
{
    const Array *array =
        hardware_only(schedule, "port") ? edit_find_array(schedule, request.array) : NULL;
    if (!array)
        return false;
    array = array_storage(array);
    request.array = array->name;
    if (array->kind == ARRAY_CONSTANT || !array->rank)
        return REFUSE(schedule, "'%s' lives on the chip, and has no port; name an argument",
                      array->name);
    for (int i = 0; i < schedule->ports.count; i++)
        if (!strcmp(schedule->ports.items[i].array, array->name))
            return REFUSE(schedule, "'%s' has a port already, from line %d; keep one", array->name,
                          schedule->ports.items[i].request.line);
    if (!request.stripes)
        request.stripes = request.banks.count ? request.banks.items[0].count : 1;
    if (!check_kind(schedule, &request, array) || !check_banks(schedule, &request) ||
        !check_width(schedule, &request, array))
        return false;
    request.request = schedule->request;
    UNIT_PUSH(schedule->unit, schedule->ports, request);
    return true;
}
