/* A GPU has no vector arithmetic, but loads and stores up to 16 aligned bytes at once. In each run
 * of stores, neighbouring accesses whose alignment can be proved become one. Narrow elements travel
 * as 32-bit words. */
#include "core/ir/fold.h"
#include "core/lower/vector.h"

enum { WIDEST_BYTES = 16, WORD_BYTES = 4 };

/* The accesses of one kind to an aligned stretch of an array. */
typedef struct {
    const Array *array;
    const Expr *start;
    int length;
    unsigned used;    /* a bit for each element */
    unsigned pending; /* of stores: those not yet passed */
    const Expr *values[WIDEST_BYTES];
} Window;

typedef struct {
    Unit *unit;
    Map windows[2]; /* for loads and for stores, by the load of their first element */
    Map barred;     /* arrays whose accesses must stay as they are */
    Map replacements;
} Widener;

static Window *window_of(Widener *widener, bool is_store, const Array *array, const Expr *offset,
                         int *position)
{
    Unit *unit = widener->unit;
    int length = WIDEST_BYTES / type_bytes(array->type);
    while (index_term_divisor(unit, offset) % length)
        length /= 2;
    if (length == 1 || length * type_bytes(array->type) < WORD_BYTES ||
        array->memory == MEMORY_PRIVATE || array->lanes || array->kind == ARRAY_CONSTANT ||
        array->type == TYPE_INDEX || array->type == TYPE_BOOL || offset->has_load ||
        map_get(&widener->barred, array))
        return NULL;
    *position = (int)floor_modulo(polynomial_of(unit, offset).constant, length);
    const Expr *start = index_plus(unit, offset, -*position),
               *key = vector_load(unit, array, start, 1, NULL);
    if (!map_get(&widener->windows[is_store], key))
        map_put(&widener->windows[is_store], key,
                arena_copy(&unit->arena,
                           &(Window){.array = array, .start = start, .length = length},
                           sizeof(Window)));
    return (Window *)map_get(&widener->windows[is_store], key);
}

/* An input may be read a little beyond what is needed, if whole pieces make it up. */
static bool may_read_spare(Unit *unit, const Array *array, int length)
{
    Polynomial elements = polynomial_of(unit, array_elements(unit, array));
    return array->kind == ARRAY_INPUT && !elements.count && elements.constant % length == 0;
}

/* The length of the aligned piece in which the element at `position` travels; 1 for alone. */
static int piece_length(Unit *unit, const Window *window, int position, bool is_store)
{
    int bytes = type_bytes(window->array->type);
    for (int length = window->length; length > 1 && length * bytes >= WORD_BYTES; length /= 2) {
        unsigned all = (1U << length) - 1,
                 used = window->used >> (position / length * length) & all,
                 half = all >> (length / 2);
        bool is_least = ((used & half) && (used & ~half)) ||
                        (length * bytes == WORD_BYTES && (used & (used - 1)));
        if (used == all || (!is_store && bytes < WORD_BYTES && is_least &&
                            may_read_spare(unit, window->array, length)))
            return length;
    }
    return 1;
}

static const Expr *element_of_piece(Unit *unit, const Window *window, int position, int length)
{
    int bytes = type_bytes(window->array->type), each = bytes < WORD_BYTES ? WORD_BYTES / bytes : 1,
        within = position % length;
    Expr piece =
        *vector_load(unit, window->array, index_plus(unit, window->start, position - within),
                     length / each, NULL);
    piece.type = each > 1 ? TYPE_U32 : piece.type;
    const Expr *word = vector_lane(unit, expr_intern(unit, &piece), within / each);
    if (within % each)
        word = expr_binary(unit, EXPR_SHIFT_RIGHT, word,
                           expr_integer(unit, TYPE_U32, (int64_t)8 * bytes * (within % each)));
    return expr_cast(unit, window->array->type, word);
}

static const Expr *piece_of_elements(Unit *unit, const Expr *const *values, int length)
{
    int bytes = type_bytes(values[0]->type), each = bytes < WORD_BYTES ? WORD_BYTES / bytes : 1;
    const Expr *words[WIDEST_BYTES];
    for (int i = 0; i < length; i++) {
        const Expr *part =
            each > 1 ? expr_cast(unit, TYPE_U32,
                                 expr_cast(unit, bytes == 1 ? TYPE_U8 : TYPE_U16, values[i]))
                     : values[i];
        if (i % each)
            part = expr_binary(
                unit, EXPR_BIT_OR, words[i / each],
                expr_binary(unit, EXPR_SHIFT_LEFT, part,
                            expr_integer(unit, TYPE_U32, (int64_t)8 * bytes * (i % each))));
        words[i / each] = part;
    }
    /* A GPU has no shuffles: its vectors are loaded, or made of their lanes. */
    const Expr *piece = vector_of(unit, words, length / each);
    if (piece->kind != EXPR_SHUFFLE)
        return piece;
    return expr_intern(unit, &(Expr){.kind = EXPR_VECTOR,
                                     .type = piece->type,
                                     .lanes = piece->lanes,
                                     .count = piece->lanes,
                                     .operands = words});
}

/* A stored array's accesses may move only if they lie at known distances from one another, and none
 * touches an element that the run has stored already. */
static void bar_arrays(Widener *widener, AccessList accesses)
{
    Unit *unit = widener->unit;
    Map stored_offsets = {.arena = &unit->arena}, stored = {.arena = &unit->arena};
    for (int i = 0; i < accesses.count; i++)
        if (!accesses.items[i].load)
            map_put(&stored_offsets, accesses.items[i].array, accesses.items[i].subscripts[0]);
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        const Expr *origin = map_get(&stored_offsets, access->array);
        if (!origin)
            continue;
        int64_t distance = 0;
        bool is_known = index_distance(unit, access->subscripts[0], origin, &distance);
        const Expr *element = vector_load(unit, access->array, expr_index(unit, distance), 1, NULL);
        if (!is_known || map_get(&stored, element) || (!access->load && access->stmt->atomic))
            map_put(&widener->barred, access->array, access);
        if (!access->load)
            map_put(&stored, element, element);
    }
}

/* The value waits, in a variable if it could change, until the last store of its piece. */
static const Stmt *delay_store(Widener *widener, const Stmt *store, const Stmt *later,
                               Window *window, int position)
{
    Unit *unit = widener->unit;
    int length = piece_length(unit, window, position, true), first = position / length * length;
    if (length == 1)
        return store;
    const Array *held = variable_new(unit, store->array, "held", 1);
    const Expr *value = store->value,
               *source = value->kind == EXPR_LANE ? value->operands[0] : value;
    bool keeps = (expr_is_load(source) || !source->count) && !stmt_changes(later, value);
    window->values[position] = keeps ? value : variable_read(unit, held);
    window->pending &= ~(1U << position);
    const Stmt *hold =
        keeps ? stmt_empty(unit)
              : stmt_pair(unit, stmt_declare(unit, held), variable_write(unit, held, store->value));
    if (window->pending >> first & ((1U << length) - 1))
        return hold;
    return stmt_pair(unit, hold,
                     vector_store(unit, store, index_plus(unit, window->start, first),
                                  piece_of_elements(unit, window->values + first, length), NULL));
}

static const Stmt *widen_run(Unit *unit, const Stmt *run)
{
    Widener widener = {unit,
                       {{.arena = &unit->arena}, {.arena = &unit->arena}},
                       {.arena = &unit->arena},
                       {.arena = &unit->arena}};
    AccessList accesses = accesses_collect(unit, NULL, run, NULL);
    bar_arrays(&widener, accesses);
    Window **windows = UNIT_NEW(unit, Window *, accesses.count);
    int *positions = UNIT_NEW(unit, int, accesses.count);
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        windows[i] = access->conditional ? NULL
                                         : window_of(&widener, !access->load, access->array,
                                                     access->subscripts[0], &positions[i]);
        if (windows[i])
            windows[i]->pending = windows[i]->used |= 1U << positions[i];
    }
    for (int i = 0; i < accesses.count; i++) {
        int length = windows[i] && accesses.items[i].load
                         ? piece_length(unit, windows[i], positions[i], false)
                         : 1;
        if (length > 1)
            map_put(&widener.replacements, accesses.items[i].load,
                    element_of_piece(unit, windows[i], positions[i], length));
    }
    StmtList result = {0};
    for (int i = 0, access = -1; i < stmt_length(run); i++) {
        const Stmt *stmt = stmt_replace(unit, stmt_at(run, i), &widener.replacements);
        if (stmt->kind == STMT_STORE)
            while (accesses.items[++access].load)
                continue;
        UNIT_PUSH(unit, result,
                  stmt->kind == STMT_STORE && windows[access]
                      ? delay_store(&widener, stmt, stmt_slice(unit, run, i, stmt_length(run)),
                                    windows[access], positions[access])
                      : stmt);
    }
    return stmt_block(unit, result.items, result.count);
}

static const Stmt *widen_within(Unit *unit, const Stmt *sequence, void *unused)
{
    StmtList result = {0};
    for (int first = 0, end = 0; first < stmt_length(sequence); first = end) {
        while (end < stmt_length(sequence) && stmt_at(sequence, end)->array)
            end++;
        const Stmt *piece =
            end > first ? widen_run(unit, stmt_slice(unit, sequence, first, end))
                        : stmt_map_children(unit, stmt_at(sequence, end++), widen_within, unused);
        UNIT_PUSH(unit, result, piece);
    }
    return stmt_block(unit, result.items, result.count);
}

const Stmt *widen_accesses(Lowering *lowering, const Stmt *body)
{
    return lowering->target->is_cpu || lowering->schedule->is_unaligned
               ? body
               : widen_within(lowering->unit, body, NULL);
}
