/* Whole functions and files. */
#include "core/lower/passes.h"
#include "core/print/fortran/fortran.h"
#include "core/print/printer.h"
#include "core/schedule/edit.h"

#include <inttypes.h>
#include <string.h>

const char *print_c_type(Type type)
{
    return dialect_of(LANGUAGE_C)->types[type];
}

static void append_pointer(Printer *printer, Text *text, const Array *array, const char *name)
{
    const char *restricted = printer->program ? printer->dialect->restricted : "";
    text_append(text, "%s%s%s%s *%s%s%s", text->length ? ", " : "",
                printer->dialect->spaces[MEMORY_GLOBAL], array->kind == ARRAY_INPUT ? "const " : "",
                printer_type(printer, array->type, 1), restricted, *restricted ? " " : "", name);
}

static Text parameters_of(Printer *printer)
{
    Text text = {.arena = &printer->unit->arena};
    for (int i = 0; i < printer->kernel->arguments.count; i++) {
        const Argument *argument = &printer->kernel->arguments.items[i];
        const char *name = printer->argument_names.items[i];
        if (argument->array)
            append_pointer(printer, &text, argument->array, name);
        else
            text_append(&text, "%s%s %s", i ? ", " : "",
                        printer_type(printer,
                                     argument->kind == ARGUMENT_SIZE ? TYPE_I64 : argument->type,
                                     1),
                        name);
    }
    return text;
}

const char *print_parameters(Unit *unit, const Kernel *kernel)
{
    Printer printer = printer_new(unit, kernel, NULL, &(NameList){0});
    Text text = parameters_of(&printer);
    return text.length ? text_string(&text) : "void";
}

const char *print_host_expr(Unit *unit, const Kernel *kernel, const Expr *expr,
                            NameList *definitions)
{
    Printer printer = printer_new(unit, kernel, NULL, definitions);
    return printer_expr(&printer, expr);
}

static bool print_table(const Expr *expr, void *context)
{
    Printer *printer = context;
    if (!expr_is_load(expr) || expr->array->kind != ARRAY_CONSTANT ||
        map_get(&printer->names, expr->array))
        return false;
    const Array *table = expr->array;
    int64_t count = constant_elements(printer->unit, table);
    Text values = {.arena = &printer->unit->arena};
    for (int64_t i = 0; i < count; i++)
        text_append(&values, "%s%s", i ? ", " : "", printer_expr(printer, table->values[i]));
    printer_line(printer, "%s %s %s[%" PRId64 "] = {%s};", printer->dialect->table,
                 printer_type(printer, table->type, 1),
                 printer_declare(printer, table, table->name, false), count, text_string(&values));
    return false;
}

static void print_entry_checks(Printer *printer)
{
    const Program *program = printer->program;
    for (int i = 0; i < printer->kernel->arguments.count; i++) {
        const Argument *argument = &printer->kernel->arguments.items[i];
        if (argument->kind != ARGUMENT_SIZE && !stmt_uses_argument(program->body, argument))
            printer_line(printer, "(void)%s;", printer->argument_names.items[i]);
    }
    if (expr_is_constant(program->valid_sizes) && program->valid_sizes->integer)
        return;
    printer_line(printer, "if (!(%s))", printer_expr(printer, program->valid_sizes));
    printer_line(printer, "    return %d;", RETURN_BAD_SIZE);
}

static void print_frees(Printer *printer)
{
    for (int i = 0; i < printer->program->scratch.count; i++)
        printer_line(printer, "free_scratch(%s);",
                     (const char *)map_get(&printer->names, &printer->program->scratch.items[i]));
}

static void print_allocations(Printer *printer)
{
    Text missing = {.arena = &printer->unit->arena};
    for (int i = 0; i < printer->program->scratch.count; i++) {
        const Scratch *scratch = &printer->program->scratch.items[i];
        Shape shape = {scratch->array->type, 1, NULL};
        const char *count = printer_scratch_stride(printer, scratch);
        if (scratch->per_thread)
            count = printer_form(printer, FORM_THREADS, shape,
                                 ARGUMENTS(PRINTER_FORMAT(printer, "thread_count() * %s", count)));
        const char *name = printer_declare(printer, scratch,
                                           PRINTER_FORMAT(printer, "%s%s", scratch->array->name,
                                                          scratch->per_thread ? "_all" : ""),
                                           false);
        printer_line(printer, "%s *%s%s = %s;", printer_type(printer, shape.type, 1),
                     scratch->per_thread ? "" : "restrict ", name,
                     printer_form(printer, FORM_ALLOCATE, shape,
                                  ARGUMENTS(count, scratch->zeroed ? "1" : "0")));
        text_append(&missing, "%s!%s", i ? " || " : "", name);
    }
    if (!missing.length)
        return;
    printer_line(printer, "if (%s) {", text_string(&missing));
    printer->indent++;
    print_frees(printer);
    printer_line(printer, "return %d;", RETURN_NO_MEMORY);
    printer->indent--;
    printer_line(printer, "}");
}

static void print_function(Printer *printer, const char *entry)
{
    const Program *program = printer->program;
    Text parameters = parameters_of(printer);
    printer_line(printer, "int %s(%s)", entry,
                 parameters.length ? text_string(&parameters) : "void");
    printer_line(printer, "{");
    printer->indent++;
    stmt_find_expr(program->body, print_table, printer);
    print_entry_checks(printer);
    if (program->checks.count)
        printer_line(printer, "int status = %d;", RETURN_OK);
    print_allocations(printer);
    printer_stmts(printer, program->body);
    printer_fence(printer, program->body);
    print_frees(printer);
    printer_line(printer, "return %s;", program->checks.count ? "status" : "0");
    printer->indent--;
    printer_line(printer, "}");
}

const char *print_pass_name(Unit *unit, const Program *program, const char *entry, int pass)
{
    return arena_format(&unit->arena, program->passes.count > 1 ? "%s_pass%d" : "%s_kernel", entry,
                        pass + 1);
}

/* Returns the lines that move each array to its start. */
static NameList append_offsets(Printer *printer, Text *parameters)
{
    NameList shifts = {0};
    for (int i = 0; printer->program->takes_offsets && i < printer->kernel->arguments.count; i++) {
        const Argument *argument = &printer->kernel->arguments.items[i];
        if (!argument->array)
            continue;
        const char *name = printer_declare(
            printer, argument, PRINTER_FORMAT(printer, "%s_start", argument->name), false);
        text_append(parameters, ", %s %s", printer_type(printer, TYPE_I64, 1), name);
        UNIT_PUSH(printer->unit, shifts,
                  PRINTER_FORMAT(printer, "%s += %s;", printer->argument_names.items[i], name));
    }
    return shifts;
}

static void print_pass(Printer *printer, const char *entry, int number)
{
    const Program *program = printer->program;
    const DevicePass *pass = &program->passes.items[number];
    Text parameters = parameters_of(printer);
    for (int i = 0; i < program->temporaries.count; i++) {
        const Array *temporary = program->temporaries.items[i];
        append_pointer(printer, &parameters, temporary,
                       printer_declare(printer, temporary, temporary->name, false));
    }
    for (int i = 0; i < pass->counters.count; i++)
        text_append(&parameters, ", %s %s", printer_type(printer, TYPE_I64, 1),
                    printer_declare(printer, pass->counters.items[i], pass->counters.items[i]->stem,
                                    pass->counters.items[i]->is_derived));
    NameList shifts = append_offsets(printer, &parameters);
    const char *items[4];
    for (int i = 0; i < 4; i++)
        items[i] = PRINTER_FORMAT(printer, "%d",
                                  i < 3 ? pass->items[i]
                                        : pass->items[0] * pass->items[1] * pass->items[2]);
    printer_line(printer, "%s",
                 printer_template(printer, printer->dialect->entry, (Shape){0}, items));
    printer_line(printer, "%s(%s)", print_pass_name(printer->unit, program, entry, number),
                 text_string(&parameters));
    printer_line(printer, "{");
    printer->indent++;
    for (int i = 0; i < shifts.count; i++)
        printer_line(printer, "%s", shifts.items[i]);
    stmt_find_expr(pass->body, print_table, printer);
    printer_stmts(printer, pass->body);
    printer_fence(printer, pass->body);
    printer->indent--;
    printer_line(printer, "}");
}

Source print_program(Unit *unit, const Program *program, const char *entry)
{
    if (program->target->family == FAMILY_FPGA)
        return print_design(unit, program, entry);
    if (program->target->language == LANGUAGE_FORTRAN) {
        Source function =
            fortran_function(unit, program, fortran_identifier(&unit->arena, entry), entry);
        return (Source){.code = fortran_module(&unit->arena, entry, &function, 1)};
    }
    Source source = {0};
    Text code = {.arena = &unit->arena};
    bool on_device = program->target->family == FAMILY_GPU;
    for (int i = 0; i < (on_device ? program->passes.count : 1); i++) {
        Printer printer = printer_new(unit, program->kernel, program, &source.definitions);
        printer_define(&printer, printer.dialect->prelude);
        if (on_device)
            print_pass(&printer, entry, i);
        else
            print_function(&printer, entry);
        text_append(&code, "%s%s", i ? "\n" : "", text_string(&printer.text));
    }
    source.code = text_string(&code);
    return source;
}

const char *print_file(Arena *arena, const Source *sources, int count)
{
    NameList definitions = {0};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < sources[i].definitions.count; j++)
            if (!name_list_has(definitions, sources[i].definitions.items[j]))
                LIST_PUSH(arena, definitions, sources[i].definitions.items[j]);

    /* Directives, then types, then functions: each needs only what comes before it. */
    Text text = {.arena = arena};
    for (int group = 0; group < 3; group++) {
        size_t start = text.length;
        for (int i = 0; i < definitions.count; i++) {
            const char *definition = definitions.items[i];
            bool is_line = !strchr(definition, '\n');
            if (group == (is_line && definition[0] == '#'                      ? 0
                          : !strncmp(definition, "typedef", strlen("typedef")) ? 1
                                                                               : 2))
                text_append(&text, "%s%s\n", group == 2 && text.length > start ? "\n" : "",
                            definition);
        }
        text_append(&text, "%s", text.length > start ? "\n" : "");
    }
    for (int i = 0; i < count; i++)
        text_append(&text, "%s%s", i ? "\n" : "", sources[i].code);
    return text_string(&text);
}
