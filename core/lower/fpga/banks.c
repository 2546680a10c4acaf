/* The banks that a schedule leaves open go to the least busy channels of the board's first kind of
 * memory. With several units, each keeps to the channels nearest its die. */
#include "core/lower/fpga/passes.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    COST_OF_SHARING = 10,
    COST_OF_CROSSING = 1000,
    COST_OF_KIND = 100000,
    COST_OF_SIZE = 1000000
};

static int choose_bank(const Lowering *lowering, const Port *port, int die, const int *masters)
{
    const Board *board = &lowering->target->board;
    int64_t bytes = constant_elements(lowering->unit, port->array) * type_bytes(port->array->type);
    int crossing = lowering->program->design->units > 1 ? COST_OF_CROSSING : 1;
    const PortRequest *request = design_port_request(lowering->schedule, port->name);
    const char *kind = request ? request->bank_kind : NULL;
    int best = 0, lowest = INT_MAX;
    for (int i = 0; i < board->bank_count; i++) {
        const Bank *bank = &board->banks[i];
        if (kind && strcmp(kind, bank_kind_names[bank->kind]) != 0)
            continue;
        int cost = COST_OF_SIZE * (bytes / port->stripes > bank->bytes) +
                   COST_OF_KIND * (bank->kind != board->banks[0].kind) +
                   crossing * abs(bank->die - die) + COST_OF_SHARING * masters[i];
        if (cost < lowest) {
            best = i;
            lowest = cost;
        }
    }
    return best;
}

void assign_banks(Lowering *lowering)
{
    Design *design = lowering->program->design;
    int masters[LIMIT_BANKS] = {0};
    int **banks = UNIT_NEW(lowering->unit, int *, design->ports.count);
    for (int i = 0; i < design->ports.count; i++) {
        Port *port = &design->ports.items[i];
        const PortRequest *request = design_port_request(lowering->schedule, port->name);
        int count = design->units * port->stripes;
        port->banks = banks[i] = UNIT_NEW(lowering->unit, int, count);
        if (port->kind == PORT_AXI && (!request || !request->banks.count))
            continue;
        for (int j = 0; port->kind == PORT_AXI && j < count; j++) {
            NumberList given = request->banks.items[j / port->stripes % request->banks.count];
            masters[banks[i][j] = given.items[j % port->stripes]]++;
        }
        banks[i] = NULL;
    }
    for (int number = 0; number < design->units; number++)
        for (int i = 0; i < design->ports.count; i++)
            for (int j = 0; banks[i] && j < design->ports.items[i].stripes; j++) {
                const Port *port = &design->ports.items[i];
                int bank = choose_bank(lowering, port, design->dies[number], masters);
                masters[banks[i][number * port->stripes + j] = bank]++;
            }
}
