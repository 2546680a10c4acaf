#include "autotune/search/strategy.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static const Strategy *const strategies[] = {
    &strategy_model,   &strategy_local,  &strategy_annealing,
    &strategy_genetic, &strategy_random, &strategy_exhaustive,
};

const char *search_strategy_name(int index)
{
    return index < COUNT_OF(strategies) ? strategies[index]->name : NULL;
}

const char *search_strategy_summary(int index)
{
    return index < COUNT_OF(strategies) ? strategies[index]->summary : NULL;
}

static const Strategy *find_strategy(Arena *arena, const char *name, Diagnostic *diagnostic)
{
    Text names = {.arena = arena};
    for (int i = 0; i < COUNT_OF(strategies); i++) {
        if (!name || strcmp(name, strategies[i]->name) == 0)
            return strategies[i];
        text_append(&names, "%s%s", i ? ", " : "", strategies[i]->name);
    }
    diagnose(diagnostic, NO_POSITION, "--strategy: there is no strategy '%s'; choose one of %s",
             name, text_string(&names));
    return NULL;
}

bool search_check_strategy(Arena *arena, const char *name, Diagnostic *diagnostic)
{
    return find_strategy(arena, name, diagnostic);
}

Search *search_create(Arena *arena, Space *space, const char *strategy, uint64_t seed,
                      Diagnostic *diagnostic)
{
    const Strategy *found = find_strategy(arena, strategy, diagnostic);
    if (!found)
        return NULL;
    Search *search = ARENA_NEW(arena, Search, 1);
    *search = (Search){.arena = arena, .space = space, .random = {seed}, .strategy = found};
    search->state = arena_allocate(arena, found->state_bytes);
    search->history.set.arena = arena;
    for (int i = 0; i < SEARCH_MAX_SOURCES; i++)
        search->sources[i].set.arena = arena;
    return search;
}

static void history_record(History *history, const Point *point, double cost)
{
    Arena *arena = history->set.arena;
    if (point_set_add(&history->set, point))
        LIST_PUSH(arena, history->costs, NAN);
    int number = point_set_find(&history->set, point);
    double old = history->costs.items[number];
    history->costs.items[number] = cost;
    if (isnan(old) && !isnan(cost))
        LIST_PUSH(arena, history->unranked, number);
    else if (!isnan(old) && old != cost)
        for (; history->ranking.count > 0; history->ranking.count--)
            LIST_PUSH(arena, history->unranked, history->ranking.items[history->ranking.count - 1]);
}

static int compare_costs(const void *first, const void *second, void *costs)
{
    int a = *(const int *)first, b = *(const int *)second;
    double cost_a = ((double *)costs)[a], cost_b = ((double *)costs)[b];
    if (cost_a != cost_b)
        return cost_a < cost_b ? -1 : 1;
    return a - b;
}

/* How many of the first `count` in the ranking are cheaper. */
static int place_among(const History *history, int count, int number)
{
    int low = 0;
    while (low < count) {
        int middle = low + (count - low) / 2;
        if (compare_costs(&history->ranking.items[middle], &number, history->costs.items) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Only the news is sorted, and merged in from the end, as a long search asks for each batch. */
const int *history_ranking(History *history, int *count)
{
    int *news = history->unranked.items, left = history->unranked.count;
    int old = history->ranking.count;
    if (left)
        qsort_r(news, (size_t)left, sizeof *news, compare_costs, history->costs.items);
    for (int i = 0; i < left; i++)
        LIST_PUSH(history->set.arena, history->ranking, 0);
    for (int *ranking = history->ranking.items; left > 0; left--) {
        int place = place_among(history, old, news[left - 1]);
        memmove(ranking + place + left, ranking + place, (size_t)(old - place) * sizeof *ranking);
        ranking[place + left - 1] = news[left - 1];
        old = place;
    }
    history->unranked.count = 0;
    *count = history->ranking.count;
    return history->ranking.items;
}

void search_guess(Search *search, const int *wanted)
{
    Point point;
    if (space_complete(search->space, wanted, &point))
        LIST_PUSH(search->arena, search->guesses, point);
}

void search_hint(Search *search, int source, const Point *point, double cost)
{
    if (source < SEARCH_MAX_SOURCES && space_contains(search->space, point))
        history_record(&search->sources[source], point, isfinite(cost) ? cost : SEARCH_FAILED);
}

void search_report(Search *search, const Point *point, double cost)
{
    if (space_contains(search->space, point))
        history_record(&search->history, point, isfinite(cost) ? cost : SEARCH_FAILED);
}

int search_batch_size(const Search *search)
{
    enum { LEAST = 8, GROWTH = 12 }; /* smaller batches find no more, and cost more builds */
    int tried = search->history.costs.count;
    if (!search->strategy->learns || tried >= GROWTH * SEARCH_MAX_BATCH)
        return SEARCH_MAX_BATCH;
    return tried > GROWTH * LEAST ? tried / GROWTH : LEAST;
}

bool search_take(Search *search, const Point *point)
{
    if (search->wanted == 0 || point_set_find(&search->history.set, point) >= 0)
        return false;
    history_record(&search->history, point, NAN);
    search->wanted--;
    return true;
}

/* False when the space is used up. */
static bool take_random(Search *search)
{
    enum { DRAWS = 32 };
    Point point;
    for (int i = 0; i < DRAWS; i++) {
        point = space_sample(search->space, &search->random);
        if (search_take(search, &point))
            return true;
    }
    /* Little is left: take the next new point in the list, going round once. */
    for (int i = 0; i < search->history.costs.count; i++) {
        if (!space_next(search->space, &point) && !space_first(search->space, &point))
            return false;
        if (search_take(search, &point))
            return true;
    }
    return false;
}

/* The winners elsewhere are first guesses too. */
static void take_best_hints(Search *search)
{
    for (int i = 0; i < SEARCH_MAX_SOURCES; i++) {
        History *source = &search->sources[i];
        int count = 0;
        const int *ranking = history_ranking(source, &count);
        if (count > 0 && isfinite(source->costs.items[ranking[0]]))
            LIST_PUSH(search->arena, search->guesses, point_set_at(&source->set, ranking[0]));
    }
}

int search_propose(Search *search, Point *points, int count)
{
    int before = search->history.costs.count;
    search->wanted = count;
    if (!search->started)
        take_best_hints(search);
    search->started = true;
    for (int i = 0; i < search->guesses.count; i++)
        search_take(search, &search->guesses.items[i]);
    if (search->wanted > 0 && search->strategy->propose)
        search->strategy->propose(search);
    for (bool more = true; more && search->wanted > 0;)
        more = take_random(search);
    arena_release(&search->scratch);

    int taken = search->history.costs.count - before;
    for (int i = 0; i < taken; i++)
        points[i] = point_set_at(&search->history.set, before + i);
    return taken;
}
