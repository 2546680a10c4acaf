#include "autotune/formats/columns.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

/* Fewer figures could all be different by chance. */
enum { LEAST_MEASUREMENTS = 8 };

static const char *cell(CellRows rows, int row, int column)
{
    return column < rows.items[row].count ? rows.items[row].items[column] : "";
}

static bool is_named_a_note(const char *name)
{
    static const char *const words[] = {
        "note",    "notes", "comment",   "comments", "remark", "remarks", "description",
        "message", "date",  "timestamp", "id",       "no.",    "#"};
    for (int i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(name, words[i]) == 0)
            return true;
    return false;
}

static int by_hash(const void *first, const void *second)
{
    uint64_t one = *(const uint64_t *)first, other = *(const uint64_t *)second;
    return (one > other) - (one < other);
}

/* What each row holds in some columns. */
typedef struct {
    uint64_t *hashes;
    int distinct;
} Identities;

static Identities with_column(Arena *arena, Identities known, CellRows rows, int column)
{
    Identities wider = {ARENA_NEW(arena, uint64_t, rows.count + 1)};
    for (int row = 0; row < rows.count; row++) {
        const char *text = cell(rows, row, column);
        wider.hashes[row] = XXH64(text, strlen(text), known.hashes ? known.hashes[row] : 0);
    }
    uint64_t *sorted = arena_copy(arena, wider.hashes, (rows.count + 1U) * sizeof *sorted);
    qsort(sorted, (size_t)rows.count, sizeof *sorted, by_hash);
    for (int row = 0; row < rows.count; row++)
        wider.distinct += row == 0 || sorted[row] != sorted[row - 1];
    return wider;
}

/* A column of numbers with gaps is a knob that lacks values, which the reader refuses. */
static bool looks_like_notes(Arena *arena, CellRows rows, int column)
{
    int words = 0, gaps = 0, spaces = 0, fractions = 0;
    for (int row = 0; row < rows.count; row++) {
        const char *text = cell(rows, row, column);
        bool is_word = text[strspn(text, "0123456789+-.,eE")];
        words += is_word;
        gaps += !*text;
        spaces += is_word && strchr(text, ' ');
        fractions += !is_word && strpbrk(text, ".,");
    }
    if (gaps == rows.count)
        return rows.count > 1;
    int distinct = with_column(arena, (Identities){0}, rows, column).distinct;
    if (words > 0)
        return gaps > 0 || (spaces > 0 && distinct > 1);
    return fractions >= LEAST_MEASUREMENTS && 2 * distinct > rows.count - gaps;
}

void columns_drop_notes(NameList names, CellRows rows, bool *is_knob)
{
    Arena arena = {0};
    bool *is_doubtful = ARENA_NEW(&arena, bool, names.count + 1);
    Identities known = {.distinct = 1};
    for (int column = 0; column < names.count; column++) {
        is_knob[column] &= !is_named_a_note(names.items[column]);
        is_doubtful[column] = is_knob[column] && looks_like_notes(&arena, rows, column);
        if (is_knob[column] && !is_doubtful[column])
            known = with_column(&arena, known, rows, column);
    }
    for (int column = 0; column < names.count; column++) {
        if (!is_doubtful[column])
            continue;
        Identities wider = with_column(&arena, known, rows, column);
        is_knob[column] = wider.distinct > known.distinct;
        known = wider;
    }
    arena_release(&arena);
}
