#include "core/analysis/simplify.h"
#include "core/base/text.h"
#include "dsl/import/passes/passes.h"

#include <stdlib.h>

static const char *format_list(Importer *importer, const char *format, va_list values)
    __attribute__((format(printf, 2, 0)));

static const char *format_list(Importer *importer, const char *format, va_list values)
{
    Text text = {.arena = &importer->unit->arena};
    text_append_list(&text, format, values);
    return text_string(&text);
}

_Noreturn void importer_fail(Importer *importer, Position position, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    diagnose(&importer->unit->diagnostic, position, "%s", format_list(importer, format, values));
    va_end(values);
    longjmp(importer->failure, 1);
}

_Noreturn void importer_refuse(Importer *importer, Position position, const char *construct)
{
    importer_fail(importer, position,
                  "%s cannot be imported; rewrite it, or tune the source as it is with k:native",
                  construct);
}

void importer_note(Importer *importer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    UNIT_PUSH(importer->unit, importer->notes, format_list(importer, format, values));
    va_end(values);
}

static void substitute_in(Unit *unit, const Expr **exprs, int count, const Symbol *symbol,
                          const Expr *value)
{
    for (int i = 0; i < count; i++)
        if (expr_uses(exprs[i], symbol))
            exprs[i] = simplify_expr(unit, NULL, expr_substitute(unit, exprs[i], symbol, value));
}

void importer_substitute(Importer *importer, const Symbol *symbol, const Expr *value)
{
    Unit *unit = importer->unit;
    importer->body =
        simplify_stmt(unit, importer->facts, stmt_substitute(unit, importer->body, symbol, value));
    for (int i = 0; i < importer->hints.count; i++)
        substitute_in(unit, &importer->hints.items[i].value, 1, symbol, value);
    substitute_in(unit, importer->needs.items, importer->needs.count, symbol, value);
    substitute_in(unit, importer->assumptions.items, importer->assumptions.count, symbol, value);
    for (int i = 0; i < COUNT_OF(importer->dimensions); i++)
        substitute_in(unit, &importer->dimensions[i].groups, 1, symbol, value);
    for (int i = 0; i < importer->parameters.count; i++) {
        const Array *array = importer->parameters.items[i]->array;
        if (array) {
            substitute_in(unit, array->shape, array->rank, symbol, value);
            substitute_in(unit, array->strides, array->rank, symbol, value);
        }
    }
}

static void translate(Importer *importer)
{
    parameters_make_symbols(importer);
    launch_prepare(importer);
    importer->body = translate_entry(importer);
    propagate_values(importer);
}

static void run_passes(Importer *importer)
{
    parameters_declare(importer);
    importer->is_survey = true;
    translate(importer);
    survey_find_roles(importer);
    launch_choose_groups(importer);
    importer->is_survey = false;
    translate(importer);

    place_declarations(importer);
    remove_barriers(importer);
    launch_settle_by_guards(importer);
    find_rows(importer);
    launch_settle_rest(importer);
    find_extents(importer);
    launch_name_counters(importer);
    guards_to_bounds(importer);
    find_directions(importer);
    defaults_choose(importer);
}

static int64_t bytes_of(Importer *importer, const Array *array)
{
    int64_t elements = 0;
    defaults_evaluate(importer, array_elements(importer->unit, array), &elements);
    return elements * type_bytes(array->type);
}

static OriginalArgument describe_argument(Importer *importer, const Parameter *parameter)
{
    const Array *array = parameter->array;
    const CType *type = parameter->node ? parameter->node->type : NULL;
    OriginalArgument argument = {.name = parameter->name,
                                 .is_global = type && parameter->node->is_static,
                                 .is_external = type && parameter->node->is_external};
    if (type && parameter->role != ROLE_ARRAY) {
        argument.type = type->number == TYPE_BOOL ? TYPE_U8 : type->number;
        return argument;
    }
    argument.kind = !type                                       ? ORIGINAL_RESULT
                    : type->is_local || type->element->is_local ? ORIGINAL_LOCAL
                    : array                                     ? ORIGINAL_ARRAY
                                                                : ORIGINAL_UNUSED;
    argument.is_written = array && array->kind != ARRAY_INPUT;
    argument.type = array ? array->type : TYPE_U8;
    argument.bytes = array ? bytes_of(importer, array) : 1;
    return argument;
}

static bool is_atomic(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->atomic;
}

static void describe(Importer *importer, Imported *imported)
{
    *imported = (Imported){.name = importer->syntax.entry->text,
                           .depends_on_order = stmt_find(importer->body, is_atomic, NULL)};
    for (int i = 0; i < importer->parameters.count; i++) {
        const Parameter *parameter = importer->parameters.items[i];
        if (parameter->node || parameter->role == ROLE_ARRAY)
            UNIT_PUSH(importer->unit, imported->arguments, describe_argument(importer, parameter));
    }
    for (int i = 0; i < COUNT_OF(importer->dimensions); i++) {
        const Dimension *dimension = &importer->dimensions[i];
        int64_t groups = 1;
        defaults_evaluate(importer, dimension->groups, &groups);
        imported->global[i] = (groups > 1 ? groups : 1) * dimension->items->integer;
        imported->local[i] = dimension->local;
    }
    const char *assumptions = write_assumptions(importer);
    if (assumptions)
        importer_note(importer, "the shapes assume %s", assumptions);
    restore_names(importer);
    imported->text = write_kernel_file(importer);
    imported->notes = importer->notes;
}

bool import_source(Unit *unit, const ImportRequest *request, Imported *imported)
{
    Importer *importer = UNIT_NEW(unit, Importer, 1);
    *importer = (Importer){.unit = unit, .request = request, .unnamed.arena = &unit->arena};
    if (!syntax_read(&unit->arena, &request->source, &importer->syntax, &unit->diagnostic))
        return false;
    if (setjmp(importer->failure))
        return false;
    run_passes(importer);
    describe(importer, imported);
    return true;
}
