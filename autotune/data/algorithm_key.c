/* The IR's text would not do: it leaves out tables' values and views' shapes, and cuts long
 * expressions short. Here each node is written once, and goes by its number from then on. */
#include "autotune/data/algorithm_key.h"

#include "core/base/map.h"

typedef struct {
    Arena arena;
    Map numbers; /* of the symbols, arrays and expressions met so far */
    LIST(int64_t) words;
} Writer;

static void write_word(Writer *writer, int64_t word)
{
    LIST_PUSH(&writer->arena, writer->words, word);
}

/* Writes the node's number, or -1 for none, and returns whether its contents must follow. */
static bool is_new(Writer *writer, const void *node)
{
    const int64_t *known = node ? map_get(&writer->numbers, node) : &(const int64_t){-1};
    int64_t number = known ? *known : (int64_t)writer->numbers.count;
    write_word(writer, number);
    if (!known)
        map_put(&writer->numbers, node, arena_copy(&writer->arena, &number, sizeof number));
    return !known;
}

static void write_array(Writer *writer, const Array *array);

static void write_expr(Writer *writer, const Expr *expr)
{
    if (!is_new(writer, expr))
        return;
    write_word(writer, expr->kind);
    write_word(writer, expr->type);
    write_word(writer, expr->count);
    if (expr_is_constant(expr))
        write_word(writer, expr->integer); /* or a real's bits */
    else if (expr->kind == EXPR_SYMBOL)
        is_new(writer, expr->symbol);
    else if (expr->kind == EXPR_CALL)
        write_word(writer, expr->function);
    else if (expr_is_load(expr))
        write_array(writer, expr->array);
    for (int i = 0; i < expr->count; i++)
        write_expr(writer, expr->operands[i]);
}

static void write_array(Writer *writer, const Array *array)
{
    if (!is_new(writer, array))
        return;
    write_word(writer, array->kind);
    write_word(writer, array->type);
    write_word(writer, array->rank);
    write_array(writer, array->base);
    int64_t values = array->values != NULL;
    for (int i = 0; i < array->rank; i++) {
        write_expr(writer, array->shape[i]);
        write_expr(writer, array->strides[i]);
        values *= array->values ? array->shape[i]->integer : 0;
    }
    for (int64_t i = 0; i < values; i++)
        write_word(writer, array->values[i]->integer);
}

static void write_stmt(Writer *writer, const Stmt *stmt)
{
    write_word(writer, stmt ? (int64_t)stmt->kind : -1);
    if (!stmt)
        return;
    write_word(writer, stmt->update);
    write_word(writer, stmt->rank);
    write_word(writer, stmt->count);
    is_new(writer, stmt->symbol);
    write_array(writer, stmt->array);
    for (int i = 0; i < stmt->rank; i++)
        write_expr(writer, stmt->subscripts[i]);
    const Expr *fields[] = {stmt->value, stmt->first, stmt->end, stmt->condition};
    for (int i = 0; i < COUNT_OF(fields); i++)
        write_expr(writer, fields[i]);
    for (int i = 0; i < stmt->count; i++)
        write_stmt(writer, stmt->children[i]);
    write_stmt(writer, stmt->body);
    write_stmt(writer, stmt->otherwise);
}

Key algorithm_key(const Kernel *kernel)
{
    Writer writer = {.numbers.arena = &writer.arena};
    write_word(&writer, kernel->arguments.count);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        write_word(&writer, argument->kind);
        write_word(&writer, argument->type);
        is_new(&writer, argument->symbol);
        write_array(&writer, argument->array);
    }
    write_stmt(&writer, kernel->body);
    Key key = {0};
    key_add(&key, writer.words.items, (size_t)writer.words.count * sizeof(int64_t));
    key_add(&key, &kernel->tolerance, sizeof kernel->tolerance);
    arena_release(&writer.arena);
    return key;
}
