/* The kernel file: its declarations, its tables and its algorithm. */
#include "core/base/quote.h"
#include "core/ir/dump.h"
#include "dsl/import/write/writer.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_STEM = 56 };

static const char division_helpers[] =
    "\n-- C rounds a quotient towards zero, and `//` rounds it down.\n"
    "local function quotient(a, b)\n"
    "  local down = a // b\n"
    "  return whet.select(whet.all(whet.lt(down, 0), whet.ne(down * b, a)), down + 1, down)\n"
    "end\n\n"
    "local function remainder(a, b)\n"
    "  return a - quotient(a, b) * b\n"
    "end\n";

static bool is_listed(NameList names, const char *name)
{
    for (int i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

static const char *add_unique(Writer *writer, NameList *names, const char *stem)
{
    const char *name = stem;
    for (int number = 2; is_listed(*names, name); number++)
        name = arena_format(&writer->unit->arena, "%s_%d", stem, number);
    UNIT_PUSH(writer->unit, *names, name);
    return name;
}

/* C allows longer names than whet does, and more letters. */
static const char *stem_of(Writer *writer, const char *name)
{
    char *stem = arena_format(&writer->unit->arena, "%.*s", LONGEST_STEM, name);
    for (char *letter = stem; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    return stem;
}

static const char *declare(Writer *writer, const void *entity, const char *wanted)
{
    static const char reserved[] = " and elseif end false function in local nil not or repeat then "
                                   "true until whet kernel loop when math quotient remainder _ENV ";
    Arena *arena = &writer->unit->arena;
    const char *stem = stem_of(writer, wanted);
    if (strstr(reserved, arena_format(arena, " %s ", stem)))
        stem = arena_format(arena, "%s_", stem);
    const char *name = add_unique(writer, &writer->in_use, stem);
    map_put(&writer->names, entity, name);
    return name;
}

static const char *write_shape(Writer *writer, const Array *array)
{
    Text text = {.arena = &writer->unit->arena};
    for (int i = 0; i < array->rank; i++)
        text_append(&text, "%s%s", i ? ", " : "", write_expr(writer, array->shape[i]));
    return text_string(&text);
}

static void write_block(Writer *writer, const Stmt *block);

/* True if the store that follows is part of it. */
static bool write_declaration(Writer *writer, const Array *array, const Stmt *next)
{
    const char *type = write_type(writer, array->type), *stem = stem_of(writer, array->name);
    if (array->rank) {
        write_line(writer, "local %s = whet.array(\"%s\", %s, {%s})",
                   declare(writer, array, array->name), stem, type, write_shape(writer, array));
        return false;
    }
    bool starts =
        next && next->kind == STMT_STORE && next->array == array && !expr_reads(next->value, array);
    const char *value = starts ? write_converted(writer, next->value) : "0";
    write_line(writer, "local %s = whet.var(%s, %s, \"%s\")", declare(writer, array, array->name),
               type, value, stem);
    return starts;
}

static void write_loop(Writer *writer, const Stmt *loop)
{
    int in_use = writer->in_use.count;
    const char *first = write_converted(writer, loop->first),
               *end = write_converted(writer, loop->end);
    const char *label = add_unique(writer, &writer->labels, stem_of(writer, loop->symbol->name));
    const char *counter = stmt_uses(loop->body, loop->symbol)
                              ? declare(writer, loop->symbol, loop->symbol->name)
                              : declare(writer, loop->symbol, "_");
    write_line(writer, "for %s in loop(\"%s\", %s, %s) do", counter, label, first, end);
    write_block(writer, loop->body);
    write_line(writer, "end");
    writer->in_use.count = in_use;
}

static void write_stmt(Writer *writer, const Stmt *stmt)
{
    if (stmt->kind == STMT_LOOP) {
        write_loop(writer, stmt);
    } else if (stmt->kind == STMT_STORE) {
        write_line(writer, "%s = %s", write_element(writer, stmt->array, stmt->subscripts),
                   write_converted(writer, stmt->value));
    } else if (stmt->kind == STMT_LET) {
        const char *value = write_expr(writer, stmt->value);
        write_line(writer, "local %s = %s", declare(writer, stmt->symbol, stmt->symbol->name),
                   value);
        if (expr_is_constant(stmt->value))
            map_put(&writer->plain, stmt->symbol, stmt);
    } else {
        write_line(writer,
                   stmt->kind == STMT_IF ? "when(%s, function()"
                                         : "whet.repeat_while(function() return %s end, function()",
                   write_expr(writer, stmt->condition));
        write_block(writer, stmt->body);
        if (stmt->otherwise) {
            write_line(writer, "end, function()");
            write_block(writer, stmt->otherwise);
        }
        write_line(writer, "end)");
    }
}

static void write_block(Writer *writer, const Stmt *block)
{
    int in_use = writer->in_use.count, length = stmt_length(block);
    writer->depth++;
    for (int i = 0; i < length; i++) {
        const Stmt *stmt = stmt_at(block, i);
        if (stmt->kind == STMT_DECLARE)
            i += write_declaration(writer, stmt->array,
                                   i + 1 < length ? stmt_at(block, i + 1) : NULL);
        else
            write_stmt(writer, stmt);
    }
    writer->depth--;
    writer->in_use.count = in_use;
}

static void write_number_argument(Writer *writer, const Parameter *parameter)
{
    const char *name = declare(writer, parameter->symbol, parameter->name);
    if (parameter->role == ROLE_SIZE) {
        write_line(writer, "local %s = kernel:size(\"%s\", %s)", name, parameter->name,
                   write_expr(writer, parameter->value));
        return;
    }
    write_line(writer, "local %s = kernel:scalar(\"%s\", %s, %s)", name, parameter->name,
               write_type(writer, parameter->node->type->number),
               write_expr(writer, parameter->value));
}

/* Sizes come first, as the shapes need them. */
static void write_arguments(Writer *writer)
{
    static const char *const methods[] = {
        [ARRAY_INPUT] = "input", [ARRAY_OUTPUT] = "output", [ARRAY_INOUT] = "inout"};
    const Importer *importer = writer->importer;
    for (int i = 0; i < importer->parameters.count; i++)
        if (importer->parameters.items[i]->role == ROLE_SIZE)
            write_number_argument(writer, importer->parameters.items[i]);
    for (int i = 0; i < importer->parameters.count; i++) {
        const Parameter *parameter = importer->parameters.items[i];
        const Array *array = parameter->array;
        if (parameter->role < ROLE_SIZE)
            write_number_argument(writer, parameter);
        else if (array && array->kind != ARRAY_TEMPORARY)
            write_line(writer, "local %s = kernel:%s(\"%s\", %s, {%s})",
                       declare(writer, array, parameter->name), methods[array->kind],
                       parameter->name, write_type(writer, array->type),
                       write_shape(writer, array));
    }
}

static bool write_table(const Expr *load, void *context)
{
    Writer *writer = context;
    const Array *table = load->kind == EXPR_LOAD ? load->array : NULL;
    if (!table || table->kind != ARRAY_CONSTANT || map_get(&writer->names, table))
        return false;
    Text values = {.arena = &writer->unit->arena};
    int64_t count = array_elements(writer->unit, table)->integer;
    for (int64_t i = 0; i < count; i++)
        text_append(&values, "%s%s", i ? ", " : "", write_converted(writer, table->values[i]));
    write_line(writer, "local %s = whet.constant(\"%s\", %s, {%s}, {%s})",
               declare(writer, table, table->name), stem_of(writer, table->name),
               write_type(writer, table->type), text_string(&values), write_shape(writer, table));
    return false;
}

static void write_algorithm(Writer *writer)
{
    const Importer *importer = writer->importer;
    text_append(&writer->text, "\nkernel:algorithm(function()\n");
    writer->depth++;
    for (int i = 0; i < importer->parameters.count; i++) {
        const Parameter *parameter = importer->parameters.items[i];
        if (parameter->role != ROLE_OFFSET || !stmt_uses(importer->body, parameter->symbol))
            continue;
        const char *name = map_get(&writer->names, parameter->symbol);
        write_line(writer, "local %s = whet.index(%s)", name, name);
    }
    writer->depth--;
    write_block(writer, importer->body);
    write_line(writer, "end)");
}

static Writer new_writer(Importer *importer)
{
    Arena *arena = &importer->unit->arena;
    return (Writer){importer, importer->unit, {arena}, .names.arena = arena, .plain.arena = arena};
}

const char *write_assumptions(Importer *importer)
{
    Unit *unit = importer->unit;
    ExprList conditions = {0};
    for (int i = 0; i < importer->assumptions.count; i++)
        expr_list_add(unit, &conditions,
                      condition_from_margin(unit, importer->assumptions.items[i]));
    Text text = {.arena = &unit->arena};
    const Facts *facts = importer->facts;
    for (int i = 0; i < conditions.count; i++) {
        const Facts *others = facts;
        for (int j = i + 1; j < conditions.count; j++)
            others = facts_assume(unit, others, conditions.items[j]);
        if (facts_prove(unit, others, conditions.items[i]))
            continue;
        facts = facts_assume(unit, facts, conditions.items[i]);
        text_append(&text, "%s%s", text.length ? " and " : "",
                    dump_expr(unit, conditions.items[i]));
    }
    return text.length ? text_string(&text) : NULL;
}

static void write_heading(Writer *writer)
{
    Importer *importer = writer->importer;
    const char *path = importer->request->source.path, *slash = strrchr(path, '/');
    const char *file = quote_for_comment(&writer->unit->arena, slash ? slash + 1 : path);
    const char *entry = importer->syntax.entry->text, *assumptions = write_assumptions(importer);
    text_append(&writer->text, "-- %s, imported from %s.\n", entry, file);
    if (importer->has_groups)
        text_append(&writer->text, "-- The loops over a group's items end at each barrier.\n");
    if (assumptions)
        text_append(&writer->text, "-- The shapes assume %s.\n", assumptions);
    bool branches = stmt_find_kind(importer->body, STMT_IF);
    text_append(&writer->text,
                "local whet = require \"whet\"\n%s\n\nlocal kernel = whet.kernel \"%s\"\n",
                branches ? "local loop, when = whet.loop, whet.when" : "local loop = whet.loop",
                stem_of(writer, entry));
}

const char *write_kernel_file(Importer *importer)
{
    Writer writer = new_writer(importer);
    write_heading(&writer);
    write_arguments(&writer);
    stmt_find_load(importer->body, write_table, &writer);
    const char *declarations = text_string(&writer.text);
    writer.text = (Text){.arena = &importer->unit->arena};
    write_algorithm(&writer);
    return arena_format(&importer->unit->arena, "%s%s%s", declarations,
                        writer.divides ? division_helpers : "", text_string(&writer.text));
}
