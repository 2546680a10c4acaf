/* Whole procedures. They are recursive, so that no compiler makes their arrays static. */
#include "core/lower/passes.h"
#include "core/print/fortran/writer.h"

#include <inttypes.h>
#include <string.h>

enum { CACHE_LINE = 64, MOST_NAMES_IN_A_STATEMENT = 200 };

static bool is_used(const Program *program, const Argument *argument)
{
    return argument->kind == ARGUMENT_SIZE ? !program->sizes
                                           : stmt_uses_argument(program->body, argument);
}

/* Neighbours of one type share a statement. Sizes come first, as the bounds use them. */
void writer_declare_arguments(Writer *writer, const char *size_type, const char *passing)
{
    static const char *const intents[] = {[ARRAY_INPUT] = "intent(in)",
                                          [ARRAY_OUTPUT] = "intent(out)",
                                          [ARRAY_INOUT] = "intent(inout)"};
    const char *open = "";
    NameList names = {0};
    for (ArgumentKind kind = ARGUMENT_SIZE; kind <= ARGUMENT_ARRAY; kind++)
        for (int i = 0; i < writer->kernel->arguments.count; i++) {
            const Argument *argument = &writer->kernel->arguments.items[i];
            const Array *array = argument->array;
            if (argument->kind != kind ||
                (writer->takes_only_used && !is_used(writer->program, argument)))
                continue;
            const char *type = WRITER_FORMAT(
                writer, "%s, %s", kind == ARGUMENT_SIZE ? size_type : writer_type(argument->type),
                array ? intents[array->kind] : passing);
            if (names.count && strcmp(type, open) != 0) {
                writer_line(writer, "%s :: %s", open, name_list_join(&writer->unit->arena, names));
                names.count = 0;
            }
            open = type;
            UNIT_PUSH(writer->unit, names,
                      WRITER_FORMAT(writer, "%s%s", writer->argument_names.items[i],
                                    array ? writer_bounds(writer, array, NULL) : ""));
        }
    if (names.count)
        writer_line(writer, "%s :: %s", open, name_list_join(&writer->unit->arena, names));
}

static void declare_variables(Writer *writer)
{
    bool *declared = UNIT_NEW(writer->unit, bool, writer->variables.count + 1);
    for (int i = 0; i < writer->variables.count; i++) {
        const Variable *first = &writer->variables.items[i];
        NameList names = {0};
        for (int k = i; k < writer->variables.count && names.count < MOST_NAMES_IN_A_STATEMENT;
             k++) {
            const Variable *other = &writer->variables.items[k];
            if (declared[k] || strcmp(other->type, first->type) != 0 ||
                !*other->bounds != !*first->bounds)
                continue;
            declared[k] = true;
            UNIT_PUSH(writer->unit, names,
                      WRITER_FORMAT(writer, "%s%s", other->name, other->bounds));
        }
        if (names.count)
            writer_line(writer, "%s :: %s", first->type,
                        name_list_join(&writer->unit->arena, names));
    }
}

static void open_function(Writer *writer, const char *name, const char *binding)
{
    writer_line(writer, "recursive function %s(%s) result(status)%s", name,
                name_list_join(&writer->unit->arena, writer->argument_names),
                binding ? WRITER_FORMAT(writer, " bind(C, name=\"%s\")", binding) : "");
    writer->indent++;
    writer_declare_arguments(writer, writer_type(TYPE_INDEX), "value");
    writer_line(writer, "integer(c_int) :: status");
}

static const char *close_procedure(Writer *writer, const char *kind, const char *name)
{
    writer->indent--;
    writer_line(writer, "end %s %s", kind, name);
    return text_string(&writer->text);
}

static void check_sizes(Writer *writer)
{
    const Expr *valid = writer->program->valid_sizes;
    if (expr_is_constant(valid) && valid->integer)
        return;
    writer_line(writer, "status = %d", RETURN_BAD_SIZE);
    writer_line(writer, "if (.not. (%s)) return", writer_expr(writer, valid));
}

/* The body is written first, as the declarations that it needs come before it. */
static void write_work(Writer *writer, bool is_function)
{
    writer_tables(writer);
    Text head = writer->text;
    writer->text = (Text){.arena = head.arena};
    if (is_function)
        check_sizes(writer);
    writer_stmts(writer, writer->program->body);
    if (is_function)
        writer_line(writer, "status = %d", RETURN_OK);
    const char *body = text_string(&writer->text);
    writer->text = head;
    declare_variables(writer);
    text_append(&writer->text, "\n%s", body);
}

static bool has_thread_parts(const Program *program)
{
    for (int i = 0; i < program->scratch.count; i++)
        if (program->scratch.items[i].per_thread)
            return true;
    return false;
}

static NameList name_scratch(Writer *writer)
{
    NameList names = {0};
    for (int i = 0; i < writer->program->scratch.count; i++) {
        const Array *array = writer->program->scratch.items[i].array;
        UNIT_PUSH(writer->unit, names, writer_name(writer, array, array->name, false, NULL, NULL));
    }
    return names;
}

static const char *with_arguments(Writer *writer, NameList more)
{
    NameList names = {0};
    for (int i = 0; i < writer->kernel->arguments.count; i++)
        if (is_used(writer->program, &writer->kernel->arguments.items[i]))
            UNIT_PUSH(writer->unit, names, writer->argument_names.items[i]);
    if (has_thread_parts(writer->program))
        UNIT_PUSH(writer->unit, names, "threads");
    UNIT_PUSH(writer->unit, names, name_list_join(&writer->unit->arena, more));
    return name_list_join(&writer->unit->arena, names);
}

/* As dummy arguments, arrays from the heap have shapes that the compiler knows. */
static const char *write_loops(Writer *writer, const char *name)
{
    const Program *program = writer->program;
    NameList scratch = name_scratch(writer);
    writer_line(writer, "recursive subroutine %s(%s)", name, with_arguments(writer, scratch));
    writer->indent++;
    writer_declare_arguments(writer, writer_type(TYPE_INDEX), "value");
    if (has_thread_parts(program))
        writer_line(writer, "integer, value :: threads");
    for (int i = 0; i < scratch.count; i++) {
        const Scratch *part = &program->scratch.items[i];
        writer_line(writer, "%s, intent(inout) :: %s%s", writer_type(part->array->type),
                    scratch.items[i],
                    writer_bounds(writer, part->array, part->per_thread ? "0:threads - 1" : NULL));
    }
    write_work(writer, false);
    return close_procedure(writer, "subroutine", name);
}

/* Returns the array's first element that starts a cache line. */
static const char *allocate(Writer *writer, const Scratch *scratch, const char *name)
{
    Unit *unit = writer->unit;
    Type type = scratch->array->type;
    const Expr *elements = simplify_expr(
        unit, NULL,
        expr_binary(unit, EXPR_MAX, array_elements(unit, scratch->array), expr_index(unit, 1)));
    writer_line(writer, "allocate(%s(0:%s%s + %d), stat=stat)", name,
                scratch->per_thread ? "threads * " : "",
                expr_is_constant(elements)
                    ? writer_argument(writer, elements)
                    : WRITER_FORMAT(writer, "(%s)", writer_expr(writer, elements)),
                CACHE_LINE / type_bytes(type));
    writer_line(writer, "if (stat /= 0) return");
    if (scratch->zeroed)
        writer_line(writer, "%s = %s", name, writer_expr(writer, expr_zero(unit, type)));
    if (type == TYPE_BOOL)
        return WRITER_FORMAT(writer, "%s(0)", name);
    return WRITER_FORMAT(writer, "%s(%s(%s, %d))", name, writer_helper(writer, HELPER_ALIGN, type),
                         name, type_bytes(type));
}

static void write_allocations(Writer *writer, const char *loops)
{
    const Program *program = writer->program;
    NameList scratch = name_scratch(writer), starts = {0};
    bool has_threads = has_thread_parts(program);
    for (int i = 0; i < scratch.count; i++)
        writer_line(writer, "%s, allocatable, target :: %s(:)",
                    writer_type(program->scratch.items[i].array->type), scratch.items[i]);
    writer_line(writer, "integer :: stat%s", has_threads ? ", threads" : "");
    writer_line(writer, "%s", "");
    check_sizes(writer);
    if (has_threads) {
        writer_line(writer, "threads = 1");
        writer_line(writer, "!$ threads = omp_get_max_threads()");
    }
    writer_line(writer, "status = %d", RETURN_NO_MEMORY);
    for (int i = 0; i < scratch.count; i++)
        UNIT_PUSH(writer->unit, starts,
                  allocate(writer, &program->scratch.items[i], scratch.items[i]));
    writer_line(writer, "call %s(%s)", loops, with_arguments(writer, starts));
    writer_line(writer, "status = %d", RETURN_OK);
}

Source fortran_function(Unit *unit, const Program *program, const char *name, const char *binding)
{
    Source source = {0};
    Writer writer = writer_new(unit, program->kernel, program, name);
    writer.helpers = &source.definitions;
    open_function(&writer, name, binding);
    if (!program->scratch.count) {
        write_work(&writer, true);
        source.code = close_procedure(&writer, "function", name);
        return source;
    }
    const char *loops = arena_format(&unit->arena, "loops_%s", name);
    write_allocations(&writer, loops);
    Writer inner = writer_new(unit, program->kernel, program, name);
    inner.takes_only_used = true;
    inner.helpers = &source.definitions;
    source.code = arena_format(&unit->arena, "%s\n%s", close_procedure(&writer, "function", name),
                               write_loops(&inner, loops));
    return source;
}

static const char *has_sizes(Writer *writer, const int64_t *sizes)
{
    Text text = {.arena = &writer->unit->arena};
    for (int i = 0; i < writer->kernel->arguments.count; i++)
        if (writer->kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            text_append(&text, "%s%s == %s", text.length ? " .and. " : "",
                        writer->argument_names.items[i],
                        writer_expr(writer, expr_index(writer->unit, *sizes++)));
    return text_string(&text);
}

Source fortran_dispatcher(Unit *unit, const char *binding, const Program *const *programs,
                          const char *const *functions, int count)
{
    const char *name = fortran_identifier(&unit->arena, binding);
    Writer writer = writer_new(unit, programs[count - 1]->kernel, NULL, name);
    open_function(&writer, name, binding);
    writer_line(&writer, "%s", "");
    for (int i = 0; i < count; i++) {
        if (i < count - 1)
            writer_line(&writer, "%sif (%s) then", i ? "else " : "",
                        has_sizes(&writer, programs[i]->sizes));
        else
            writer_line(&writer, "else");
        writer_line(&writer, "  status = %s(%s)", functions[i],
                    name_list_join(&writer.unit->arena, writer.argument_names));
    }
    writer_line(&writer, "end if");
    return (Source){.code = close_procedure(&writer, "function", name)};
}
