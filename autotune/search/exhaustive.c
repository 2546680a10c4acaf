#include "autotune/search/strategy.h"

typedef struct {
    bool started, more;
    Point next;
} Cursor;

static void propose(Search *search)
{
    Cursor *cursor = search->state;
    if (!cursor->started)
        cursor->more = space_first(search->space, &cursor->next);
    cursor->started = true;
    while (cursor->more && search->wanted > 0) {
        search_take(search, &cursor->next);
        cursor->more = space_next(search->space, &cursor->next);
    }
}

const Strategy strategy_exhaustive = {
    .name = "exhaustive",
    .summary = "every point, in the order listed",
    .state_bytes = sizeof(Cursor),
    .propose = propose,
};
