#include "core/lower/passes.h"
#include "core/print/fortran/writer.h"
#include "core/schedule/edit.h"

#include <assert.h>
#include <inttypes.h>

/* Past this, a compiler does better with a loop of vectors. */
enum { MOST_REGISTERS_IN_A_VECTOR = 4 };

static void write_block(Writer *writer, const Stmt *body)
{
    int names = writer->scope.names.count;
    writer->indent++;
    writer_stmts(writer, body);
    writer->indent--;
    writer->scope.names.count = names;
}

static const char *declare_local(Writer *writer, const void *object, const char *wish,
                                 bool numbered, const char *type, const char *bounds)
{
    const char *name = writer_name(writer, object, wish, numbered, type, bounds);
    UNIT_PUSH(writer->unit, writer->locals, name);
    return name;
}

static const Scratch *scratch_of(const Writer *writer, const Array *array)
{
    for (int i = 0; i < writer->program->scratch.count; i++)
        if (writer->program->scratch.items[i].array == array)
            return &writer->program->scratch.items[i];
    return NULL;
}

static bool declares_thread_part(const Stmt *stmt, void *writer)
{
    const Scratch *scratch = stmt->kind == STMT_DECLARE ? scratch_of(writer, stmt->array) : NULL;
    return scratch && scratch->per_thread;
}

static void write_declaration(Writer *writer, const Stmt *declaration)
{
    const Array *array = declaration->array;
    if (declares_thread_part(declaration, writer))
        map_put(&writer->threads, array, writer->thread);
    if (scratch_of(writer, array))
        return;
    const char *name = declare_local(writer, array, array->name, false, writer_type(array->type),
                                     writer_bounds(writer, array, NULL));
    if (declaration->zeroed)
        writer_line(writer, "%s = %s", name,
                    writer_expr(writer, expr_zero(writer->unit, array->type)));
}

static void write_store(Writer *writer, const Stmt *store)
{
    Type type = store->array->type;
    writer->budget = MOST_NODES_IN_A_STATEMENT;
    const char *element = writer_element(writer, store->array, store->subscripts);
    if (!store->atomic) {
        writer_line(writer, "%s = %s", element, writer_expr(writer, store->value));
    } else if (store->update == UPDATE_ADD) {
        writer_line(writer, "!$omp atomic");
        writer_line(writer, "%s = %s + %s", element, element, writer_term(writer, store->value));
    } else {
        const Expr *old = expr_intern(writer->unit, &(Expr){.kind = EXPR_LOAD,
                                                            .type = type,
                                                            .lanes = 1,
                                                            .array = store->array,
                                                            .count = store->rank,
                                                            .operands = store->subscripts});
        writer_line(writer, "!$omp critical (whet_update)");
        writer_line(writer, "%s = %s", element,
                    writer_expr(writer, updated_value(writer->unit, store, old)));
        writer_line(writer, "!$omp end critical (whet_update)");
    }
}

static const char *private_clause(Writer *writer, int first)
{
    NameList names = {0};
    for (int i = first; i < writer->locals.count; i++)
        if (!name_list_has(names, writer->locals.items[i]))
            UNIT_PUSH(writer->unit, names, writer->locals.items[i]);
    return names.count
               ? WRITER_FORMAT(writer, " private(%s)", name_list_join(&writer->unit->arena, names))
               : "";
}

/* With all its lanes in one turn, a compiler can keep small arrays in registers. */
static const char *length_clause(Writer *writer, const Stmt *loop)
{
    int64_t lanes = constant_extent(writer->unit, loop);
    const Stmt *store = stmt_find_kind(loop, STMT_STORE);
    if (!store || lanes < 2 || lanes & (lanes - 1) ||
        lanes * type_bytes(store->array->type) >
            (int64_t)MOST_REGISTERS_IN_A_VECTOR * writer->program->target->vector_bytes)
        return "";
    return WRITER_FORMAT(writer, " simdlen(%" PRId64 ")", lanes);
}

static void write_turn(Writer *writer, const Stmt *loop)
{
    const char *thread = writer->thread;
    if (loop->plan.mode == LOOP_PARALLEL && stmt_find(loop, declares_thread_part, writer)) {
        writer->thread = declare_local(writer, NULL, "thread", false, "integer", "");
        writer_line(writer, "  %s = 0", writer->thread);
        writer_line(writer, "  !$ %s = omp_get_thread_num()", writer->thread);
    }
    write_block(writer, loop->body);
    writer->thread = thread;
}

/* The body is written first, as the directive lists its variables. */
static void write_loop(Writer *writer, const Stmt *loop)
{
    const char *first = writer_expr(writer, loop->first);
    const char *last = writer_expr(writer, index_plus(writer->unit, loop->end, -1));
    int names = writer->scope.names.count, locals = writer->locals.count;
    Text before = writer->text;
    writer->text = (Text){.arena = before.arena};
    writer_line(writer, "do %s = %s, %s",
                writer_name(writer, loop->symbol, loop->symbol->stem, loop->symbol->is_derived,
                            writer_type(TYPE_INDEX), ""),
                first, last);
    write_turn(writer, loop);
    writer_line(writer, "end do");
    writer->scope.names.count = names;

    const char *text = text_string(&writer->text);
    writer->text = before;
    if (loop->plan.mode == LOOP_PARALLEL)
        writer_line(writer, "!$omp parallel do schedule(%s)%s",
                    loop->plan.dynamic ? "dynamic" : "static", private_clause(writer, locals));
    else if (loop->plan.mode == LOOP_VECTOR)
        writer_line(writer, "!$omp simd%s%s", length_clause(writer, loop),
                    private_clause(writer, locals));
    text_append(&writer->text, "%s", text);
}

static void write_branches(Writer *writer, const Stmt *branch)
{
    writer_line(writer, "if (%s) then", writer_expr(writer, branch->condition));
    write_block(writer, branch->body);
    for (branch = branch->otherwise; branch && branch->kind == STMT_IF;
         branch = branch->otherwise) {
        writer_line(writer, "else if (%s) then", writer_expr(writer, branch->condition));
        write_block(writer, branch->body);
    }
    if (branch) {
        writer_line(writer, "else");
        write_block(writer, branch);
    }
    writer_line(writer, "end if");
}

static void write_let(Writer *writer, const Stmt *let)
{
    const Symbol *symbol = let->symbol;
    const char *value = writer_expr(writer, let->value);
    writer_line(writer, "%s = %s",
                declare_local(writer, symbol, symbol->stem, symbol->is_derived,
                              writer_type(symbol->type), ""),
                value);
}

void writer_stmts(Writer *writer, const Stmt *sequence)
{
    for (int i = 0, length = stmt_length(sequence); i < length; i++) {
        const Stmt *stmt = stmt_at(sequence, i);
        switch (stmt->kind) {
        case STMT_DECLARE:
            write_declaration(writer, stmt);
            break;
        case STMT_STORE:
            write_store(writer, stmt);
            break;
        case STMT_LOOP:
            write_loop(writer, stmt);
            break;
        case STMT_LET:
            write_let(writer, stmt);
            break;
        case STMT_IF:
            write_branches(writer, stmt);
            break;
        default:
            assert(stmt->kind == STMT_WHILE);
            writer_line(writer, "do while (%s)", writer_expr(writer, stmt->condition));
            write_block(writer, stmt->body);
            writer_line(writer, "end do");
            break;
        }
    }
}
