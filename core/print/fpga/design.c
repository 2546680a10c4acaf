/* The functions of an FPGA design: the top one, and one for each process. */
#include "core/lower/fpga/passes.h"
#include "core/print/fpga/hardware.h"
#include "core/schedule/edit.h"

#include <inttypes.h>

const char *hardware_port_name(Printer *printer, const Port *port, int stripe)
{
    const Design *design = printer->hardware->design;
    int index = 0;
    while (design->parameters.items[index].kind != PARAMETER_BUFFER ||
           &design->ports.items[design->parameters.items[index].port] != port)
        index++;
    return printer->hardware->parameters.items[index + stripe];
}

const char *hardware_declarator(Printer *printer, const Array *array, const char *name)
{
    Text text = {.arena = &printer->unit->arena};
    text_append(&text, "%s %s", printer_type(printer, array->type, 1), name);
    for (int i = 0; i < array->rank; i++)
        text_append(&text, "[%" PRId64 "]",
                    array->shape[i]->integer > 0 ? array->shape[i]->integer : 1);
    return text_string(&text);
}

static const char *port_parameter(Printer *printer, const Port *port, int stripe)
{
    const char *name = hardware_port_name(printer, port, stripe);
    const char *constant = port->array->kind == ARRAY_INPUT ? "const " : "";
    if (port->kind != PORT_AXI)
        return PRINTER_FORMAT(printer, "%s%s", constant,
                              hardware_declarator(printer, port->array, name));
    return PRINTER_FORMAT(printer, "%s%s%s *%s%s", printer->dialect->spaces[MEMORY_GLOBAL],
                          constant,
                          printer_type(printer, port->array->type, port->lanes / port->stripes),
                          printer->hardware->is_hls ? "" : "restrict ", name);
}

static void name_parameters(Printer *printer)
{
    Hardware *hardware = printer->hardware;
    const Design *design = hardware->design;
    for (int i = 0; i < design->parameters.count; i++) {
        const DesignParameter *parameter = &design->parameters.items[i];
        const Port *port =
            parameter->kind == PARAMETER_BUFFER ? &design->ports.items[parameter->port] : NULL;
        const char *name = NULL;
        if (parameter->kind == PARAMETER_UNIT)
            name = printer_declare(printer, design->unit, "unit", false);
        else if (port && (port->argument < 0 || port->stripes > 1))
            name = printer_declare(printer, port->array, port->name, port->stripes > 1);
        else
            name = printer->argument_names.items[parameter->argument];
        UNIT_PUSH(printer->unit, hardware->parameters, name);
    }
}

NameList print_design_parameters(Unit *unit, const Program *program)
{
    Printer printer = printer_new(unit, program->kernel, program, NULL);
    Hardware hardware = {.design = program->design};
    printer.hardware = &hardware;
    name_parameters(&printer);
    return hardware.parameters;
}

static void print_tables(Printer *printer, const Stmt *body);

static void print_function(Printer *printer, const char *head, const Stmt *body, bool is_top)
{
    Hardware *hardware = printer->hardware, outer = *hardware;
    Text text = printer->text;
    Map known = printer->names;
    int indent = printer->indent, names = printer->scope.names.count;
    printer->text = (Text){.arena = &printer->unit->arena};
    printer->indent = hardware->loops_around = 0;
    hardware->labels = (NameList){0};
    hardware->alone = body;
    printer->names.entries =
        arena_copy(&printer->unit->arena, known.entries, known.capacity * sizeof *known.entries);
    printer_line(printer, "%s", head);
    printer_line(printer, "{");
    printer->indent++;
    if (is_top)
        directives_for_interface(printer);
    print_tables(printer, body);
    printer_stmts(printer, body);
    printer->indent--;
    printer_line(printer, "}");
    text_append(&hardware->functions, "%s%s", hardware->functions.length ? "\n" : "",
                text_string(&printer->text));
    printer->text = text;
    printer->names = known;
    printer->indent = indent;
    printer->scope.names.count = names;
    hardware->labels = outer.labels;
    hardware->alone = outer.alone;
    hardware->loops_around = outer.loops_around;
    hardware->visible.count = outer.visible.count;
}

/* Each process has its own copy of a table, as two of them may not share a memory. */
static const Stmt *without_processes(Unit *unit, const Stmt *stmt, void *alone)
{
    bool is_elsewhere = stmt->kind == STMT_PROCESS || (stmt->plan.dataflow && stmt != alone);
    return is_elsewhere ? stmt_empty(unit)
                        : stmt_map_children(unit, stmt, without_processes, alone);
}

static void print_tables(Printer *printer, const Stmt *body)
{
    Unit *unit = printer->unit;
    ArrayList arrays = arrays_in(unit, without_processes(unit, body, (void *)body));
    for (int i = 0; i < arrays.count; i++) {
        const Array *table = arrays.items[i];
        if (table->kind != ARRAY_CONSTANT)
            continue;
        Text values = {.arena = &unit->arena};
        for (int64_t j = 0; j < table->shape[0]->integer; j++)
            text_append(&values, "%s%s", j ? ", " : "", printer_expr(printer, table->values[j]));
        const char *name = printer_declare(printer, table, table->name, false);
        printer_line(printer, "%s %s = {%s};", printer->dialect->table,
                     hardware_declarator(printer, table, name), text_string(&values));
        directives_for_array(printer, table, name);
    }
}

typedef struct {
    Text parameters, arguments;
} Signature;

static void pass(Signature *signature, const char *parameter, const char *name)
{
    const char *comma = signature->arguments.length ? ", " : "";
    text_append(&signature->parameters, "%s%s", comma, parameter);
    text_append(&signature->arguments, "%s%s", comma, name);
}

static void pass_array(Printer *printer, Signature *signature, const Array *array, const Stmt *body)
{
    const Port *port = design_port(printer->hardware->design, array);
    for (int i = 0; port && i < port->stripes; i++)
        pass(signature, port_parameter(printer, port, i), hardware_port_name(printer, port, i));
    if (port)
        return;
    const char *name = printer_array(printer, array), *parameter = NULL;
    bool is_written = stmt_writes(body, array);
    if (array->kind == ARRAY_STREAM)
        parameter =
            PRINTER_FORMAT(printer, "hls::stream<%s> &%s",
                           printer_type(printer, array->type, (int)array->shape[0]->integer), name);
    else if (array->rank)
        parameter = PRINTER_FORMAT(printer, "%s%s", is_written ? "" : "const ",
                                   hardware_declarator(printer, array, name));
    else
        parameter = PRINTER_FORMAT(printer, "%s %s%s", printer_type(printer, array->type, 1),
                                   is_written ? "&" : "", name);
    pass(signature, parameter, name);
}

static const char *function_name(Printer *printer, const char *role)
{
    Hardware *hardware = printer->hardware;
    const char *wish = PRINTER_FORMAT(printer, "%s_%s", hardware->entry, role), *name = NULL;
    int names = printer->scope.names.count;
    for (int i = 0; !name || name_list_has(hardware->function_names, name); i++)
        name = printer_declare(printer, role, wish, i > 0);
    printer->scope.names.count = names;
    UNIT_PUSH(printer->unit, hardware->function_names, name);
    return name;
}

const char *hardware_outline(Printer *printer, const char *name, const Stmt *body)
{
    Hardware *hardware = printer->hardware;
    Signature signature = {{.arena = &printer->unit->arena}, {.arena = &printer->unit->arena}};
    for (int i = 0; i < hardware->visible.count; i++) {
        Visible visible = hardware->visible.items[i];
        if (visible.array && stmt_touches(body, visible.array) &&
            !stmt_declares(body, visible.array))
            pass_array(printer, &signature, visible.array, body);
        if (!visible.symbol || !stmt_uses(body, visible.symbol))
            continue;
        const char *symbol = printer_symbol(printer, visible.symbol);
        pass(&signature,
             PRINTER_FORMAT(printer, "%s %s", printer_type(printer, visible.symbol->type, 1),
                            symbol),
             symbol);
    }
    name = function_name(printer, name);
    print_function(
        printer,
        PRINTER_FORMAT(printer, "static void %s(%s)", name, text_string(&signature.parameters)),
        body, false);
    return PRINTER_FORMAT(printer, "%s(%s)", name, text_string(&signature.arguments));
}

static const char *top_parameters(Printer *printer)
{
    Hardware *hardware = printer->hardware;
    const Design *design = hardware->design;
    Text text = {.arena = &printer->unit->arena};
    for (int i = 0; i < design->parameters.count; i++) {
        const DesignParameter *parameter = &design->parameters.items[i];
        text_append(&text, "%s", i ? ", " : "");
        if (parameter->kind == PARAMETER_BUFFER) {
            const Port *port = &design->ports.items[parameter->port];
            text_append(&text, "%s", port_parameter(printer, port, parameter->stripe));
            if (!parameter->stripe)
                UNIT_PUSH(printer->unit, hardware->visible, (Visible){.array = port->array});
            continue;
        }
        const Symbol *symbol = parameter->kind == PARAMETER_UNIT
                                   ? design->unit
                                   : printer->kernel->arguments.items[parameter->argument].symbol;
        text_append(&text, "%s %s",
                    printer_type(printer, symbol->type == TYPE_INDEX ? TYPE_I64 : symbol->type, 1),
                    hardware->parameters.items[i]);
        UNIT_PUSH(printer->unit, hardware->visible, (Visible){.symbol = symbol});
    }
    return text.length ? text_string(&text) : "void";
}

Source print_design(Unit *unit, const Program *program, const char *entry)
{
    Source source = {0};
    program = spell_out_design(unit, program);
    Printer printer = printer_new(unit, program->kernel, program, &source.definitions);
    Hardware hardware = {.entry = entry,
                         .design = program->design,
                         .is_hls = program->target->language == LANGUAGE_HLS,
                         .functions = {.arena = &unit->arena}};
    hardware.facts = unit_facts(unit, program->design, NULL);
    printer.hardware = &hardware;
    printer_define(&printer, printer.dialect->prelude);
    name_parameters(&printer);
    const char *head = PRINTER_FORMAT(&printer, "%s %s(%s)", printer.dialect->entry, entry,
                                      top_parameters(&printer));
    print_function(&printer, head, program->body, true);
    source.code = text_string(&hardware.functions);
    return source;
}
