/* The statements of an FPGA design that differ from those of a processor. */
#include "core/lower/fpga/passes.h"
#include "core/print/fpga/hardware.h"
#include "core/schedule/edit.h"

/* Larger arrays would overflow the stack of a simulation. */
enum { LARGEST_ON_A_STACK = 16384 };

/* Twins declare one array twice, and the later takes the earlier's place. */
static void make_visible(Printer *printer, Visible visible)
{
    for (int i = 0; visible.array && i < printer->hardware->visible.count; i++)
        if (printer->hardware->visible.items[i].array == visible.array)
            printer->hardware->visible.items[i] = (Visible){0};
    UNIT_PUSH(printer->unit, printer->hardware->visible, visible);
}

static int lanes_of(const Array *word)
{
    return word->rank ? (int)word->shape[0]->integer : 1;
}

const char *printer_hardware_element(Printer *printer, const Array *array,
                                     const Expr *const *subscripts)
{
    Text text = {.arena = &printer->unit->arena};
    bool is_struct = array->is_word && array->rank && !printer->hardware->is_hls;
    text_append(&text, "%s%s", printer_array(printer, array), is_struct ? ".lane" : "");
    for (int i = 0; i < array->rank; i++)
        text_append(&text, "[%s]", printer_subscript(printer, subscripts[i]));
    return text_string(&text);
}

static void print_stream(Printer *printer, const Array *stream, const char *name)
{
    printer_define(printer, "#include <hls_stream.h>");
    printer_define(printer,
                   "/* whet's simulation headers make these run the processes at once. */\n"
                   "#ifndef WHET_PROCESS\n"
                   "#define WHET_PROCESS(...) __VA_ARGS__\n"
                   "#define WHET_JOIN()\n"
                   "#endif");
    printer_line(printer, "hls::stream<%s, %d> %s(\"%s\");",
                 printer_type(printer, stream->type, lanes_of(stream)), stream->depth, name, name);
}

static const char *storage_class(Printer *printer, const Array *array)
{
    if (!printer->hardware->is_hls ||
        constant_elements(printer->unit, array) * type_bytes(array->type) <= LARGEST_ON_A_STACK)
        return "";
    printer_define(printer, "/* Too large for the stack of a simulation. */\n"
                            "#ifdef __SYNTHESIS__\n"
                            "#define WHET_LARGE\n"
                            "#else\n"
                            "#define WHET_LARGE static thread_local\n"
                            "#endif");
    return "WHET_LARGE ";
}

static bool is_striped(const Printer *printer, const Stmt *move)
{
    const Port *port = design_port(printer->hardware->design, move->channel);
    return port && port->stripes > 1;
}

static const char *word_in(Printer *printer, const Stmt *move, int stripe)
{
    const Port *port = design_port(printer->hardware->design, move->channel);
    if (!port)
        return PRINTER_FORMAT(printer, "%s.read()", printer_array(printer, move->channel));
    return PRINTER_FORMAT(printer, "%s[%s]", hardware_port_name(printer, port, stripe),
                          printer_expr(printer, move->subscripts[0]));
}

/* Returns whether it has also printed `next`, as the variable's first value. */
static bool print_declaration(Printer *printer, const Array *array, const Stmt *next)
{
    const char *value = NULL;
    if (next && next->array == array && next->kind == STMT_READ && !is_striped(printer, next))
        value = word_in(printer, next, 0);
    if (next && next->array == array && next->kind == STMT_STORE && !array->rank &&
        !expr_reads(next->value, array))
        value = printer_expr(printer, next->value);
    const char *name = printer_declare(printer, array, array->name, false);
    make_visible(printer, (Visible){.array = array});
    if (array->kind == ARRAY_STREAM) {
        print_stream(printer, array, name);
    } else if (array->is_word || !array->rank) {
        printer_line(printer, "%s %s%s%s;", printer_type(printer, array->type, lanes_of(array)),
                     name, value ? " = " : "", value ? value : "");
    } else {
        printer_line(printer, "%s%s;", storage_class(printer, array),
                     hardware_declarator(printer, array, name));
        directives_for_array(printer, array, name);
    }
    return value;
}

static void print_store(Printer *printer, const Stmt *store)
{
    const Expr *value = store->value;
    bool adds = value->kind == EXPR_ADD &&
                value->operands[0] == expr_load(printer->unit, store->array, store->subscripts);
    printer_line(printer, "%s %s %s;",
                 printer_hardware_element(printer, store->array, store->subscripts),
                 adds ? "+=" : "=", printer_expr(printer, adds ? value->operands[1] : value));
}

/* Each stripe's master moves its own run of the word, all in one cycle. */
static void print_stripes(Printer *printer, const Stmt *move, const Port *port)
{
    Unit *unit = printer->unit;
    int share = port->lanes / port->stripes;
    const Expr *lanes = expr_index(unit, share);
    for (int i = 0; i < port->stripes; i++) {
        Array *part = array_new(unit, ARRAY_TEMPORARY, move->array->type,
                                PRINTER_FORMAT(printer, "%s_part", port->name), share > 1, &lanes);
        part->is_word = true;
        const Symbol *lane = symbol_new(unit, SYMBOL_LOOP, TYPE_INDEX, "lane");
        const Expr *own = expr_symbol(unit, lane),
                   *whole = index_plus(unit, own, (int64_t)i * share);
        const Stmt *copy = move->kind == STMT_READ
                               ? stmt_store(unit, move->position, move->array, &whole, UPDATE_NONE,
                                            expr_load(unit, part, &own))
                               : stmt_store(unit, move->position, part, &own, UPDATE_NONE,
                                            expr_load(unit, move->array, &whole));
        const char *word = word_in(printer, move, i);
        const char *name = printer_declare(printer, part, part->name, true);
        printer_line(printer, "%s %s%s%s;", printer_type(printer, part->type, share), name,
                     move->kind == STMT_READ ? " = " : "", move->kind == STMT_READ ? word : "");
        printer_stmts(printer, unrolled_loop(unit, lane, share, copy));
        if (move->kind == STMT_WRITE)
            printer_line(printer, "%s = %s;", word, name);
    }
}

static void print_move(Printer *printer, const Stmt *move)
{
    const Port *port = design_port(printer->hardware->design, move->channel);
    const char *word = printer_array(printer, move->array);
    if (is_striped(printer, move))
        print_stripes(printer, move, port);
    else if (move->kind == STMT_READ)
        printer_line(printer, "%s = %s;", word, word_in(printer, move, 0));
    else if (port)
        printer_line(printer, "%s = %s;", word_in(printer, move, 0), word);
    else
        printer_line(printer, "%s.write(%s);", printer_array(printer, move->channel), word);
}

/* Synthesis reports go by these. */
static const char *label_for(Printer *printer, const Stmt *loop, const char *counter)
{
    Hardware *hardware = printer->hardware;
    if (!hardware->is_hls || loop->plan.mode == LOOP_UNROLLED)
        return "";
    const char *label = PRINTER_FORMAT(printer, "loop_%s", counter);
    for (int number = 2; name_list_has(hardware->labels, label); number++)
        label = PRINTER_FORMAT(printer, "loop_%s_%d", counter, number);
    UNIT_PUSH(printer->unit, hardware->labels, label);
    return PRINTER_FORMAT(printer, "%s: ", label);
}

static void print_loop(Printer *printer, const Stmt *loop)
{
    Hardware *hardware = printer->hardware;
    const char *first = printer_expr(printer, loop->first),
               *end = printer_operand(printer, loop->end);
    int names = printer->scope.names.count, visible = hardware->visible.count;
    const char *name =
        printer_declare(printer, loop->symbol, loop->symbol->stem, loop->symbol->is_derived);
    make_visible(printer, (Visible){.symbol = loop->symbol});
    directives_before_loop(printer, loop);
    printer_line(printer, "%sfor (%s %s = %s; %s < %s; %s++) {", label_for(printer, loop, name),
                 printer_type(printer, TYPE_INDEX, 1), name, first, name, end, name);
    printer->indent++;
    directives_in_loop(printer, loop);
    bool was_flattened = hardware->is_flattened;
    hardware->is_flattened = loop->plan.flattened;
    hardware->loops_around++;
    hardware->alone = loop->plan.dataflow ? loop->body : hardware->alone;
    const Facts *outside = hardware->facts;
    hardware->facts = facts_in_body(printer->unit, outside, loop);
    printer_stmts(printer, loop->body);
    hardware->facts = outside;
    hardware->loops_around--;
    hardware->is_flattened = was_flattened;
    printer->indent--;
    printer_line(printer, "}");
    printer->scope.names.count = names;
    hardware->visible.count = visible;
}

static void print_region(Printer *printer, const Stmt *region)
{
    printer_line(printer, "#pragma HLS DATAFLOW");
    bool has_streams = false;
    for (int i = 0; i < stmt_length(region->body); i++) {
        const Stmt *stmt = stmt_at(region->body, i);
        if (stmt->kind == STMT_DECLARE) {
            has_streams |= stmt->array->kind == ARRAY_STREAM;
            print_declaration(printer, stmt->array, NULL);
        } else {
            printer_line(printer, has_streams ? "WHET_PROCESS(%s);" : "%s;",
                         hardware_outline(printer, stmt->name, stmt->body));
        }
    }
    if (has_streams)
        printer_line(printer, "WHET_JOIN();");
}

/* The tool takes a region, or a loop that is one, only as the whole of a function. */
static bool needs_own_function(const Printer *printer, const Stmt *stmt)
{
    return (stmt->kind == STMT_DATAFLOW || stmt->plan.dataflow) && stmt != printer->hardware->alone;
}

int printer_hardware_stmt(Printer *printer, const Stmt *stmt, const Stmt *next)
{
    if (needs_own_function(printer, stmt)) {
        printer_line(printer, "%s;", hardware_outline(printer, "overlap", stmt));
        return 1;
    }
    switch (stmt->kind) {
    case STMT_DECLARE:
        return 1 + print_declaration(printer, stmt->array, next);
    case STMT_STORE:
        print_store(printer, stmt);
        return 1;
    case STMT_READ:
    case STMT_WRITE:
        print_move(printer, stmt);
        return 1;
    case STMT_LOOP:
        print_loop(printer, stmt);
        return 1;
    case STMT_DATAFLOW:
        print_region(printer, stmt);
        return 1;
    case STMT_LET:
        make_visible(printer, (Visible){.symbol = stmt->symbol});
        return 0;
    default:
        return 0;
    }
}
