#include "backends/fpga/wiring.h"

#include <string.h>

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

/* One walk serves to write the fields and to read them, one by one, as no padding may reach a key.
 */
typedef struct {
    Arena *arena; /* of what is read; NULL while writing */
    char *bytes;  /* NULL while only measuring */
    size_t used;
} Walk;

static void pass(Walk *walk, void *field, size_t size)
{
    if (walk->arena)
        memcpy(field, walk->bytes + walk->used, size);
    else if (walk->bytes)
        memcpy(walk->bytes + walk->used, field, size);
    walk->used += size;
}

#define PASS(walk, field) pass(walk, &(field), sizeof(field))

static const void *pass_array(Walk *walk, const void *items, int count, size_t item_bytes)
{
    size_t bytes = (size_t)count * item_bytes;
    void *place = walk->arena ? arena_allocate(walk->arena, bytes + 1) : (void *)items;
    pass(walk, place, bytes);
    return place;
}

static void pass_wiring(Walk *walk, Wiring *wiring)
{
    PASS(walk, wiring->unit_count);
    PASS(walk, wiring->pin_count);
    PASS(walk, wiring->port_count);
    PASS(walk, wiring->clock_mhz);
    Pin *pins =
        walk->arena ? ARENA_NEW(walk->arena, Pin, wiring->pin_count + 1) : (Pin *)wiring->pins;
    for (Pin *pin = pins; pin < pins + wiring->pin_count; pin++) {
        const char *name = walk->arena ? walk->bytes + walk->used : pin->name;
        pin->name = pass_array(walk, name, (int)strlen(name) + 1, 1);
        PASS(walk, pin->kind);
        PASS(walk, pin->type);
        PASS(walk, pin->argument);
        PASS(walk, pin->port);
        PASS(walk, pin->stripe);
        PASS(walk, pin->is_axi);
        PASS(walk, pin->is_input);
        PASS(walk, pin->is_written);
    }
    int units = wiring->unit_count;
    wiring->pins = pins;
    wiring->dies = pass_array(walk, wiring->dies, units, sizeof(int));
    wiring->banks = pass_array(walk, wiring->banks, units * wiring->pin_count, sizeof(int));
    wiring->portions =
        pass_array(walk, wiring->portions, units * wiring->port_count, sizeof(Portion));
}

Bytes wiring_pack(Arena *arena, const Wiring *wiring)
{
    Wiring fields = *wiring;
    Walk walk = {0};
    pass_wiring(&walk, &fields);
    walk = (Walk){.bytes = arena_allocate(arena, walk.used)};
    pass_wiring(&walk, &fields);
    return (Bytes){walk.bytes, walk.used};
}

Wiring wiring_unpack(Arena *arena, const Code *code)
{
    Wiring wiring = {0};
    pass_wiring(&(Walk){.arena = arena, .bytes = (char *)code->wiring.data}, &wiring);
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
