#include "backends/fpga/wiring.h"

#include "backends/system/packer.h"

static Pin buffer_pin(const Kernel *kernel, const Port *port, const DesignParameter *parameter)
{
    const Argument *argument = port->argument < 0 ? NULL : &kernel->arguments.items[port->argument];
    return (Pin){
        .type = port->whole->type,
        .argument = port->argument,
        .port = parameter->port,
        .stripe = parameter->stripe,
        .is_axi = port->kind == PORT_AXI,
        .is_input = argument && argument->array->kind != ARRAY_OUTPUT,
        .is_written = port->is_written,
    };
}

static const Pin *pins_of_program(Unit *unit, const Program *program)
{
    const Design *design = program->design;
    NameList names = print_design_parameters(unit, program);
    Pin *pins = UNIT_NEW(unit, Pin, design->parameters.count + 1);
    for (int i = 0; i < design->parameters.count; i++) {
        const DesignParameter *parameter = &design->parameters.items[i];
        if (parameter->kind == PARAMETER_BUFFER)
            pins[i] = buffer_pin(program->kernel, &design->ports.items[parameter->port], parameter);
        else if (parameter->kind == PARAMETER_VALUE)
            pins[i] = (Pin){.type = program->kernel->arguments.items[parameter->argument].type,
                            .argument = parameter->argument};
        else
            pins[i] = (Pin){.type = TYPE_I64, .argument = -1};
        pins[i].name = names.items[i];
        pins[i].kind = parameter->kind;
    }
    return pins;
}

Wiring wiring_of_program(Unit *unit, const Program *program, const int64_t *sizes)
{
    const Design *design = program->design;
    int pin_count = design->parameters.count, port_count = design->ports.count;
    const Pin *pins = pins_of_program(unit, program);
    int *banks = UNIT_NEW(unit, int, design->units *pin_count + 1);
    Portion *portions = UNIT_NEW(unit, Portion, design->units * port_count + 1);
    for (int number = 0; number < design->units; number++) {
        for (int i = 0; i < pin_count; i++) {
            const Port *port = pins[i].is_axi ? &design->ports.items[pins[i].port] : NULL;
            banks[number * pin_count + i] =
                port ? port->banks[number * port->stripes + pins[i].stripe] : -1;
        }
        for (int i = 0; i < port_count; i++)
            portions[number * port_count + i] =
                design_portion(unit, program, &design->ports.items[i], number, sizes);
    }
    return (Wiring){design->units, pin_count,    port_count, design->clock_mhz,
                    pins,          design->dies, banks,      portions};
}

static Portion whole_array(Type type, int64_t count)
{
    return (Portion){.rank = 1,
                     .element_bytes = type_bytes(type),
                     .lanes = 1,
                     .stripes = 1,
                     .shape = {count},
                     .strides = {1},
                     .extent = {count},
                     .kept_end = {count}};
}

Wiring wiring_of_bindings(Unit *unit, const Code *code, const Kernel *kernel, const Board *board,
                          const int64_t *sizes, NameList names)
{
    int count = code->bindings.count, ports = 0;
    Pin *pins = UNIT_NEW(unit, Pin, count + 1);
    int *banks = UNIT_NEW(unit, int, count + 1);
    Portion *portions = UNIT_NEW(unit, Portion, count + 1);
    for (int i = 0; i < count; i++) {
        const ParameterBinding *binding = &code->bindings.items[i];
        int index = (int)binding->index, temporary = index - kernel->arguments.count;
        bool is_argument = binding->kind == BINDING_ARGUMENT && temporary < 0;
        pins[i] =
            (Pin){names.items[i], PARAMETER_VALUE, (Type)binding->type, is_argument ? index : -1};
        banks[i] = -1;
        if (binding->type != PARAMETER_ARRAY)
            continue;
        const Array *array = is_argument ? kernel->arguments.items[index].array : NULL;
        pins[i].kind = PARAMETER_BUFFER;
        pins[i].type = array ? array->type : TYPE_U8;
        pins[i].port = ports;
        pins[i].is_axi = true;
        pins[i].is_input = array && array->kind != ARRAY_OUTPUT;
        pins[i].is_written = !array || array->kind != ARRAY_INPUT;
        banks[i] = ports % board->bank_count;
        portions[ports++] = whole_array(
            pins[i].type,
            array ? kernel_evaluate(unit, kernel, sizes, array_elements(unit, array))->integer
                  : code->temporaries.items[temporary]);
    }
    return (Wiring){1,     count,   ports, board->clock_mhz, pins, UNIT_NEW(unit, int, 1),
                    banks, portions};
}

static void pass_wiring(Packer *packer, void *structure)
{
    Wiring *wiring = structure;
    PACKER_PASS(packer, wiring->unit_count);
    PACKER_PASS(packer, wiring->pin_count);
    PACKER_PASS(packer, wiring->port_count);
    PACKER_PASS(packer, wiring->clock_mhz);
    Pin *pins = packer_find_items(packer, wiring->pins, wiring->pin_count, sizeof(Pin));
    for (Pin *pin = pins; pin < pins + wiring->pin_count; pin++) {
        packer_pass_text(packer, &pin->name);
        PACKER_PASS(packer, pin->kind);
        PACKER_PASS(packer, pin->type);
        PACKER_PASS(packer, pin->argument);
        PACKER_PASS(packer, pin->port);
        PACKER_PASS(packer, pin->stripe);
        PACKER_PASS(packer, pin->is_axi);
        PACKER_PASS(packer, pin->is_input);
        PACKER_PASS(packer, pin->is_written);
    }
    int units = wiring->unit_count;
    wiring->pins = pins;
    wiring->dies = packer_pass_items(packer, wiring->dies, units, sizeof(int));
    wiring->banks =
        packer_pass_items(packer, wiring->banks, units * wiring->pin_count, sizeof(int));
    wiring->portions =
        packer_pass_items(packer, wiring->portions, units * wiring->port_count, sizeof(Portion));
}

Bytes wiring_pack(Arena *arena, const Wiring *wiring)
{
    Wiring fields = *wiring;
    return packer_write(arena, pass_wiring, &fields);
}

Wiring wiring_unpack(Arena *arena, const Code *code)
{
    Wiring wiring = {0};
    packer_read(arena, pass_wiring, &wiring, code->wiring.data);
    return wiring;
}

const Portion *wiring_portion(const Wiring *wiring, int unit, int pin)
{
    return &wiring->portions[unit * wiring->port_count + wiring->pins[pin].port];
}

const char *wiring_unit_name(Arena *arena, const char *entry, int unit)
{
    return arena_format(arena, "%s_%d", entry, unit + 1);
}

const Pin *wiring_unlinkable_pin(const Wiring *wiring)
{
    for (const Pin *pin = wiring->pins; pin < wiring->pins + wiring->pin_count; pin++)
        if (pin->kind == PARAMETER_BUFFER && !pin->is_axi)
            return pin;
    return NULL;
}
