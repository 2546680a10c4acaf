#include "autotune/tuning/finals.h"

#include "core/base/text.h"

enum { MOST_ROUNDS = 3, SHORTEST_PERIOD = 4, LEAST_QUALIFIERS = 2 };

/* A shared machine has spells in which all takes half as long again, so finalists may come from
 * this far behind. Brief calls may also have shared a core throughout, and cost little to try
 * again. */
static const double widest_margin = 2, brief_margin = 3, brief_seconds = 0.05;

typedef struct {
    Arena arena;
    int count;
    const Code *codes[PACE_MOST_FINALISTS];
    Outcome outcomes[PACE_MOST_FINALISTS];
    int winner; /* -1: none is valid */
} Round;

/* Times from different ranks are never compared. */
static EntryList rank_by_speed(const History *history, Arena *arena, int rank)
{
    EntryList all = history_by_speed(history, arena), own = {0};
    for (int i = 0; i < all.count; i++)
        if (all.items[i]->rank == rank)
            LIST_PUSH(arena, own, all.items[i]);
    return own;
}

/* A machine's speed drifts, and whatever was timed in a slow spell looks slow. So half of the
 * places go to the best of each period of the run, and the rest to the best of all. */
static EntryList choose_by_time(const History *history, Arena *arena, int most)
{
    EntryList ranking = rank_by_speed(history, arena, 0), entrants = {0};
    int periods = history->entries.count / SHORTEST_PERIOD < most / 2
                      ? history->entries.count / SHORTEST_PERIOD
                      : most / 2;
    bool *has_best = ARENA_NEW(arena, bool, periods + 1),
         *is_best = ARENA_NEW(arena, bool, ranking.count);
    int open_places = most;
    double least = ranking.count ? history_cost(history, ranking.items[0]) : 0;
    for (int i = 0;
         i < ranking.count && history_cost(history, ranking.items[i]) <= widest_margin * least;
         i++) {
        ptrdiff_t period =
            (ranking.items[i] - history->entries.items) * periods / history->entries.count;
        is_best[i] = !has_best[period];
        has_best[period] = true;
        open_places -= is_best[i];
    }
    double margin =
        history->best_seconds < brief_seconds && !history->objective ? brief_margin : widest_margin;
    for (int i = 0; i < ranking.count; i++) {
        if (is_best[i] ||
            (history_cost(history, ranking.items[i]) <= margin * least && open_places-- > 0))
            LIST_PUSH(arena, entrants, ranking.items[i]);
    }
    return entrants;
}

/* Times from finals and from the search are of different moments, so a champion that has fallen
 * behind may only have met a slower machine. It loses its place side by side or not at all. */
EntryList finals_entrants(const History *history, Arena *arena, int most, const Entry *champion)
{
    EntryList entrants = choose_by_time(history, arena, most);
    if (!champion || champion->status != STATUS_OK)
        return entrants;
    for (int i = 0; i < entrants.count; i++)
        if (key_equal(&entrants.items[i]->code, &champion->code))
            return entrants;
    entrants.count -= entrants.count == most;
    LIST_PUSH(arena, entrants, champion);
    return entrants;
}

static bool generate_finalists(Round *round, const Variants *variants, EntryList ranking)
{
    for (int i = 0; i < ranking.count; i++) {
        Point point = entry_point(ranking.items[i]);
        Generated generated;
        if (!setup_continues(variants->setup, "choosing the finalists") ||
            !variants_generate(variants, &round->arena, &point, &generated))
            return false;
        if (!generated.code || !key_equal(&generated.key, &ranking.items[i]->code))
            return diagnose(variants->setup->diagnostic, variants->setup->kernel->position,
                            "the same knobs gave different code a second time; make the kernel "
                            "depend only on its knobs, sizes and target");
        round->codes[round->count++] = generated.code;
    }
    return true;
}

static double cost_of(const History *history, const Outcome *outcome)
{
    return history->objective ? outcome->count : outcome->timing.seconds;
}

/* The finals may show the winner to be worse than one that was not in them. */
static bool winner_leads(Round *round, const History *history)
{
    EntryList ranking = rank_by_speed(history, &round->arena, 0);
    return cost_of(history, &round->outcomes[round->winner]) <=
           history_cost(history, ranking.items[0]);
}

static bool play(Round *round, History *history, const Variants *variants, Tester *tester,
                 EntryList entrants, double seconds)
{
    const Setup *setup = variants->setup;
    round->winner = -1;
    if (!generate_finalists(round, variants, entrants))
        return false;
    if (round->count == 0)
        return true;
    if (!tester_compare(tester, round->codes, round->count, seconds, round->outcomes,
                        setup->diagnostic) ||
        !setup_continues(setup, "recording"))
        return false;

    for (int i = 0; i < round->count; i++) {
        const Outcome *outcome = &round->outcomes[i];
        if (!history_revise(history, &round->codes[i]->key, outcome))
            return false;
        if (outcome->status == STATUS_OK &&
            (round->winner < 0 ||
             cost_of(history, outcome) < cost_of(history, &round->outcomes[round->winner])))
            round->winner = i;
    }
    return true;
}

/* The fastest few of each other rank, however they compare with this one's. */
static EntryList choose_qualifiers(const History *history, Arena *arena)
{
    EntryList all = history_by_speed(history, arena), qualifiers = {0};
    int ranks = 0;
    for (int i = 0; i < all.count; i++)
        ranks = all.items[i]->rank > ranks ? all.items[i]->rank : ranks;
    int places = PACE_MOST_FINALISTS / (ranks + 1);
    places = places > LEAST_QUALIFIERS ? places : LEAST_QUALIFIERS;
    int *taken = ARENA_NEW(arena, int, ranks + 1);
    double *least = ARENA_NEW(arena, double, ranks + 1);
    for (int i = 0; i < all.count; i++) {
        int rank = all.items[i]->rank;
        double cost = history_cost(history, all.items[i]);
        if (rank <= 0)
            continue;
        if (taken[rank] == 0)
            least[rank] = cost;
        if (taken[rank]++ < places && cost <= widest_margin * least[rank])
            LIST_PUSH(arena, qualifiers, all.items[i]);
    }
    return qualifiers;
}

/* Like devices still differ, in their cooling or their neighbours. So what other ranks found is
 * timed briefly here, and it is these times that lead to the finals. `*count` is how many were. */
static bool hold_heats(History *history, const Variants *variants, Tester *tester, int *count)
{
    Arena arena = {0};
    EntryList qualifiers = choose_qualifiers(history, &arena);
    *count = qualifiers.count;
    bool held = true;
    for (int first = 0; held && first < qualifiers.count; first += PACE_MOST_FINALISTS) {
        int left = qualifiers.count - first;
        EntryList heat = {qualifiers.items + first,
                          left < PACE_MOST_FINALISTS ? left : PACE_MOST_FINALISTS};
        Round round = {0};
        held = play(&round, history, variants, tester, heat, 0);
        arena_release(&round.arena);
    }
    arena_release(&arena);
    return held;
}

static bool record(Round *round, History *history, double budget)
{
    Text ties = {.arena = &round->arena};
    for (int i = 0; i < round->count; i++)
        if (round->outcomes[i].status == STATUS_OK && round->outcomes[i].tied)
            text_append(&ties, "%s\"%s\"", ties.length ? "," : "", round->codes[i]->key.text);
    SelectionRecord selection = {
        .ties = arena_format(&round->arena, "[%s]", text_string(&ties)),
        .budget_seconds = budget,
    };
    if (round->winner >= 0) {
        const Code *code = round->codes[round->winner];
        selection.winner = code->key;
        selection.source = print_file(&round->arena, &code->source, 1);
    }
    return history_select(history, &selection);
}

/* That of an earlier run, unless this one has left it far behind. */
static const Entry *standing_champion(const History *history, const Key *code)
{
    const Entry *champion = history_find(history, code);
    for (int i = 0; champion && i < history->entries.count; i++) {
        const Entry *entry = &history->entries.items[i];
        if (entry->status == STATUS_OK &&
            brief_margin * history_cost(history, entry) < history_cost(history, champion))
            return NULL;
    }
    return champion;
}

bool finals_hold(History *history, const Variants *variants, Tester *tester, const Pace *pace,
                 double deadline, Key earlier_winner)
{
    const Entry *champion = standing_champion(history, &earlier_winner);
    bool held = true, decided = false;
    for (int number = 1; held && !decided; number++) {
        Round round = {0};
        int qualifiers = 0;
        if (number == 1 || rank_by_speed(history, &round.arena, 0).count == 0)
            held = hold_heats(history, variants, tester, &qualifiers);
        FinalsPlan plan = pace_finals(pace, history->best_seconds);
        double start = clock_seconds();
        EntryList entrants = finals_entrants(history, &round.arena, plan.finalists, champion);
        held = held && play(&round, history, variants, tester, entrants, plan.timing);
        champion = held && round.winner >= 0 ? entrants.items[round.winner] : NULL;
        double now = clock_seconds();
        if (round.winner < 0)
            decided = round.count == 0 && qualifiers == 0;
        else
            decided = winner_leads(&round, history) || number >= MOST_ROUNDS ||
                      now + (now - start) > deadline;
        if (held && decided)
            held = record(&round, history, pace->budget);
        arena_release(&round.arena);
    }
    return held;
}
