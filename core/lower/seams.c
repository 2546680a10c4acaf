/* A halo's copy changes its rule at a few places: where a subscript wraps or is clamped, or padding
 * begins. Between these seams it is a plain copy, which whole vectors can do. */
#include "core/lower/copies.h"
#include "core/schedule/nest.h"

/* More, as in a line much shorter than its halo, are not worth the code. */
enum { MOST_SEAMS = 4 };

typedef struct {
    Unit *unit;
    const Stmt *loop;
    int64_t places[MOST_SEAMS + 1]; /* in order: the first iterations under a new rule */
    int count;
} Seams;

static void add_seam(Seams *seams, int64_t place)
{
    int index = 0;
    while (index < seams->count && seams->places[index] < place)
        index++;
    if (place <= seams->loop->first->integer || place >= seams->loop->end->integer ||
        seams->count > MOST_SEAMS || (index < seams->count && seams->places[index] == place))
        return;
    for (int i = seams->count++; i > index; i--)
        seams->places[i] = seams->places[i - 1];
    seams->places[index] = place;
}

/* Whether `index` is the counter plus a constant. */
static bool follows_counter(const Seams *seams, const Expr *index, int64_t *offset)
{
    return index && index->type == TYPE_INDEX &&
           index_distance(seams->unit, index, expr_symbol(seams->unit, seams->loop->symbol),
                          offset);
}

static void add_margin(Seams *seams, const Expr *margin)
{
    int64_t offset = 0;
    if (follows_counter(seams, margin, &offset))
        add_seam(seams, -offset);
    else if (margin && follows_counter(seams, index_times(seams->unit, margin, -1), &offset))
        add_seam(seams, 1 - offset);
}

static bool note_seams(const Expr *expr, void *context)
{
    Seams *seams = context;
    const Expr *const *operands = expr->operands;
    int64_t offset = 0;
    if (expr->kind == EXPR_MODULO && operands[1]->kind == EXPR_INTEGER &&
        operands[1]->integer > 0 && follows_counter(seams, operands[0], &offset)) {
        int64_t period = operands[1]->integer, first = seams->loop->first->integer;
        int64_t place = first - ((first + offset) % period + period) % period;
        for (int i = 0; i <= MOST_SEAMS; i++)
            add_seam(seams, place += period);
    } else if ((expr->kind == EXPR_MIN || expr->kind == EXPR_MAX) && expr->type == TYPE_INDEX) {
        add_margin(seams, index_subtract(seams->unit, operands[0], operands[1]));
    } else if (expr_is_comparison(expr)) {
        add_margin(seams, condition_margin(seams->unit, expr));
    }
    return false;
}

int64_t copy_first_seam(Unit *unit, const Stmt *loop)
{
    Seams seams = {unit, .loop = loop};
    if (loop->first->kind != EXPR_INTEGER || loop->end->kind != EXPR_INTEGER)
        return 0;
    expr_find(stmt_find_kind(loop, STMT_STORE)->value, note_seams, &seams);
    return seams.count && seams.count <= MOST_SEAMS ? seams.places[0] - loop->first->integer : 0;
}

static bool wraps_at_a_size(const Expr *expr, void *seams)
{
    int64_t offset = 0;
    return expr->kind == EXPR_MODULO && !expr_is_constant(expr->operands[1]) &&
           expr_is_of_sizes(expr->operands[1]) &&
           facts_interval(NULL, expr->operands[1]).low >= 1 &&
           follows_counter(seams, expr->operands[0], &offset);
}

const Stmt *copy_in_laps(Unit *unit, const Stmt *loop)
{
    Seams seams = {unit, .loop = loop};
    const Expr *wrap = expr_find(stmt_find_kind(loop, STMT_STORE)->value, wraps_at_a_size, &seams);
    int64_t offset = 0;
    if (!wrap || !expr_is_of_sizes(loop->first) || !expr_is_of_sizes(loop->end) ||
        !follows_counter(&seams, wrap->operands[0], &offset))
        return NULL;
    const Expr *period = wrap->operands[1], *lap = expr_symbol(unit, nest_counter(unit, "lap"));
    const Expr *first = index_plus(unit, loop->first, offset),
               *end = index_plus(unit, loop->end, offset);
    const Expr *origin = index_multiply(unit, lap, period), *zero = expr_index(unit, 0);
    const Expr *from = expr_binary(unit, EXPR_MAX, index_subtract(unit, first, origin), zero),
               *to = expr_binary(unit, EXPR_MIN, index_subtract(unit, end, origin), period);
    const Expr *place = index_add(unit, from, expr_symbol(unit, loop->symbol));

    Map moves = {.arena = &unit->arena};
    map_put(&moves, wrap, place);
    map_put(&moves, expr_symbol(unit, loop->symbol),
            index_plus(unit, index_add(unit, origin, place), -offset));
    const Stmt *run = stmt_with_range(unit, loop, zero, index_subtract(unit, to, from),
                                      stmt_replace(unit, loop->body, &moves));
    const Expr *last_lap = expr_binary(unit, EXPR_FLOOR_DIVIDE, index_plus(unit, end, -1), period);
    return stmt_loop(unit, loop->position, lap->symbol,
                     expr_binary(unit, EXPR_FLOOR_DIVIDE, first, period),
                     index_plus(unit, last_lap, 1), run);
}
