/* An expression as text, with the precedence of its outermost operator in its language. */
#ifndef WHET_CORE_PIECE_H
#define WHET_CORE_PIECE_H

#include "core/ir/unit.h"

typedef struct {
    const char *text;
    int level;
} Piece;

/* In parentheses, if it binds less tightly than its place asks for. */
static inline const char *piece_at_level(Unit *unit, Piece piece, int level)
{
    return piece.level < level ? arena_format(&unit->arena, "(%s)", piece.text) : piece.text;
}

/* Takes one node from a statement's budget. With none left, `*piece` is text that no compiler
 * accepts, so that a graph which lowering has not seen, such as a shape, cannot print for ever. */
static inline bool piece_may_grow(size_t *budget, Piece *piece)
{
    *piece = (Piece){"too_large_to_print", 0};
    return *budget && (*budget)--;
}

#endif
