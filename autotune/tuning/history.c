#include "autotune/tuning/history.h"

#include "autotune/fpga/figures.h"
#include "autotune/search/search.h"
#include "autotune/tuning/workload.h"

#include <stdlib.h>
#include <string.h>

bool history_accepts(const History *history, const Setup *setup, const VariantRecord *record)
{
    if (record->outcome.status == STATUS_BUILD_FAILED)
        return !history->builds_again;
    if (record->outcome.status != STATUS_TIMEOUT)
        return true;
    if (record->outcome.cut_off)
        return !history->objective && history->best_seconds > 0 &&
               history->best_seconds <= 4 * record->outrun_by;
    return workload_timeout(setup) <= record->timeout;
}

bool history_is_counted(const Setup *setup, const VariantRecord *record)
{
    return record->outcome.status != STATUS_OK ||
           counts_suffice(record->counters, &setup->counters);
}

double history_cost(const History *history, const Entry *entry)
{
    return history->objective ? entry->count : entry->seconds;
}

double history_search_cost(const History *history, const VariantRecord *record)
{
    if (record->outcome.status != STATUS_OK)
        return SEARCH_FAILED;
    const char *objective = history->objective;
    return objective ? counts_find(record->counters, objective) + counter_offset(objective)
                     : record->outcome.timing.seconds;
}

static void note_time(History *history, const Entry *entry)
{
    if (entry->status == STATUS_OK && entry->seconds > 0 &&
        (history->best_seconds == 0 || entry->seconds < history->best_seconds))
        history->best_seconds = entry->seconds;
}

/* Entries are many and victors few, so they share the keys. */
static const Key *victor_key(History *history, const Key *code)
{
    if (!*code->text)
        return NULL;
    history->victors.arena = &history->arena;
    history->victors.by_text = true;
    const Key *key = map_get(&history->victors, code->text);
    if (!key) {
        key = arena_copy(&history->arena, code, sizeof *code);
        map_put(&history->victors, key->text, key);
    }
    return key;
}

void history_add(History *history, const Point *point, const VariantRecord *record, bool cached)
{
    uint8_t count = POINT_MAX_KNOBS;
    while (count > 1 && point->choice[count - 1] == 0)
        count--;
    Entry entry = {
        .id = record->id,
        .code = record->code,
        .status = record->outcome.status,
        .seconds = record->outcome.timing.seconds,
        .count = history->objective ? counts_find(record->counters, history->objective) : 0,
        .choices = arena_copy(&history->arena, point->choice, count * sizeof *point->choice),
        .choice_count = count,
        .rank = record->outcome.rank,
        .utilisation = (float)record->design.utilisation,
        .unchecked = record->outcome.unchecked,
        .cached = cached,
        .lost_to = victor_key(history, &record->lost_to),
    };
    LIST_PUSH(&history->arena, history->entries, entry);
    history->spent += record->spent;
    history->winner = NULL;
    history->selected = false;
    note_time(history, &entry);
}

/* Generating a variant is slow beside reading a row, so it is done only when something that it
 * depends on has changed. That may load another module, which changes the stamp in its turn. */
static bool compare_code(History *history, Variants *variants, Arena *arena, const Point *point,
                         VariantRecord *record, Key *stamp)
{
    if (*stamp->text && key_equal(&record->stamp, stamp))
        return true;
    Generated generated;
    if (!setup_continues(variants->setup, "reading earlier results") ||
        !variants_generate(variants, arena, point, &generated))
        return false;
    record->stamp = *stamp = setup_stamp(variants->setup);
    record->stamp_agrees =
        key_equal(&generated.key, &record->code) &&
        (history->problem.basis != BASIS_MODEL || figures_agree(arena, record, generated.estimate));
    return !*stamp->text || records_restamp(history->database, record);
}

bool history_load(History *history, Database *database, const ProblemRecord *problem,
                  Variants *variants)
{
    history->database = database;
    history->problem = *problem;
    history->objective = counters_objective(&variants->setup->counters);

    Key stamp = setup_stamp(variants->setup);
    VariantRecord record = {0};
    bool read;
    do {
        Arena arena = {0};
        Point point;
        read = records_next_variant(database, &arena, problem->id, record.id, &record);
        if (read && record.id && variants_point(variants, record.knobs, &point) &&
            history_accepts(history, variants->setup, &record) &&
            history_is_counted(variants->setup, &record)) {
            read = compare_code(history, variants, &arena, &point, &record, &stamp);
            if (read && record.stamp_agrees)
                history_add(history, &point, &record, true);
        }
        arena_release(&arena);
    } while (read && record.id);
    return read && variants_sound(variants) && history_judge(history);
}

bool history_doubt_builds(History *history, Variants *variants)
{
    for (int i = 0; !history->winner && i < history->entries.count; i++)
        history->builds_again |= history->entries.items[i].status == STATUS_BUILD_FAILED;
    if (!history->builds_again)
        return true;
    history->entries.count = 0;
    history->spent = 0;
    return history_load(history, history->database, &history->problem, variants);
}

void history_release(History *history)
{
    if (history->earlier)
        history_release(history->earlier);
    arena_release(&history->arena);
    *history = (History){0};
}

bool history_revise(History *history, const Key *code, const Outcome *outcome)
{
    bool is_count = history->objective && outcome->status == STATUS_OK;
    history->best_seconds = 0;
    for (int i = 0; i < history->entries.count; i++) {
        Entry *entry = &history->entries.items[i];
        if (key_equal(&entry->code, code)) {
            entry->status = outcome->status;
            entry->seconds = is_count ? entry->seconds : outcome->timing.seconds;
            entry->count = outcome->count;
            entry->rank = outcome->rank;
            entry->unchecked = outcome->unchecked;
        }
        note_time(history, entry);
    }
    if (is_count)
        return records_recount(history->database, history->problem.id, code, history->objective,
                               outcome->count);
    return records_revise(history->database, history->problem.id, code, outcome);
}

/* The same whatever the order of the entries, which differs among runs that share a database. */
static Key members_key(const History *history)
{
    uint64_t sums[2] = {(uint64_t)history->entries.count, 0};
    for (int i = 0; i < history->entries.count; i++) {
        const Entry *entry = &history->entries.items[i];
        Key member = entry->code;
        key_add_text(&member, status_name(entry->status));
        sums[1] += strtoull(member.text + strlen(member.text) / 2, NULL, 16);
    }
    Key key = {0};
    key_add(&key, sums, sizeof sums);
    return key;
}

/* Of two designs that take as long, the smaller is better. */
static bool is_better(const History *history, const Entry *one, const Entry *other)
{
    if (history->objective)
        return one->count < other->count;
    if (one->seconds == other->seconds)
        return one->seconds > 0 && one->utilisation < other->utilisation;
    return one->seconds > 0 && (one->seconds < other->seconds || other->seconds == 0);
}

static bool can_win(const Entry *entry)
{
    return entry->status == STATUS_OK && !entry->unchecked;
}

/* Entries that have lost to a key in `victors` come after all others. */
static const Entry *fastest(const History *history, const Map *victors)
{
    const Entry *best = NULL;
    bool best_has_lost = true;
    for (int i = 0; i < history->entries.count; i++) {
        const Entry *entry = &history->entries.items[i];
        bool has_lost = entry->lost_to && map_get(victors, entry->lost_to);
        if (can_win(entry) &&
            (!best || (has_lost == best_has_lost ? is_better(history, entry, best) : !has_lost))) {
            best = entry;
            best_has_lost = has_lost;
        }
    }
    return best;
}

/* A defeat says nothing once the victor is stale or left out, nor of another objective. */
static const Entry *fastest_unbeaten(const History *history)
{
    Arena arena = {0};
    Map present = {.arena = &arena};
    for (int i = 0; !history->objective && i < history->entries.count; i++) {
        const Entry *entry = &history->entries.items[i];
        const Key *victor = map_get(&history->victors, entry->code.text);
        if (victor && can_win(entry))
            map_put(&present, victor, victor);
    }
    const Entry *best = fastest(history, &present);
    arena_release(&arena);
    return best;
}

bool history_judge(History *history)
{
    SelectionRecord selection = {.members = members_key(history), .objective = history->objective};
    if (!records_find_selection(history->database, &history->arena, history->problem.id,
                                &selection))
        return false;
    history->selected = selection.found;
    history->budget = selection.budget_seconds;
    history->winner = history_find(history, &selection.winner);
    if (!history->winner)
        history->winner = fastest_unbeaten(history);
    for (int i = 0; i < history->entries.count; i++) {
        Entry *entry = &history->entries.items[i];
        entry->tied = entry != history->winner && entry->status == STATUS_OK && selection.found &&
                      strstr(selection.ties, entry->code.text);
    }
    return true;
}

bool history_select(History *history, SelectionRecord *selection)
{
    int64_t *ids = ARENA_NEW(&history->arena, int64_t, history->entries.count + 1);
    int count = 0;
    const Key *winner = history->objective ? NULL : victor_key(history, &selection->winner);
    for (int i = 0; winner && i < history->entries.count; i++) {
        Entry *entry = &history->entries.items[i];
        const Key *lost_to = key_equal(&entry->code, winner) ? NULL : winner;
        if (entry->status == STATUS_OK && entry->lost_to != lost_to) {
            ids[count++] = entry->id;
            entry->lost_to = lost_to;
        }
    }
    selection->members = members_key(history);
    selection->objective = history->objective;
    return records_save_selection(history->database, history->problem.id, selection, ids, count) &&
           history_judge(history);
}

bool history_has_verdict(const History *history)
{
    for (int i = 0; i < history->entries.count; i++)
        if (entry_is_settled(&history->entries.items[i]))
            return true;
    return false;
}

const History *history_decisive(const History *history)
{
    while (history->earlier && !history_has_verdict(history))
        history = history->earlier;
    return history;
}

Entry *history_find(const History *history, const Key *code)
{
    for (int i = 0; i < history->entries.count; i++)
        if (key_equal(&history->entries.items[i].code, code))
            return &history->entries.items[i];
    return NULL;
}

static int by_code(const void *first, const void *second)
{
    const Entry *one = *(const Entry *const *)first, *other = *(const Entry *const *)second;
    int order = strcmp(one->code.text, other->code.text);
    return order ? order : (one > other) - (one < other);
}

static int by_cost(const void *first, const void *second, void *history)
{
    const Entry *one = *(const Entry *const *)first, *other = *(const Entry *const *)second;
    int order = is_better(history, other, one) - is_better(history, one, other);
    return order ? order : (one > other) - (one < other);
}

EntryList history_by_speed(const History *history, Arena *arena)
{
    EntryList ranking = {0};
    for (int i = 0; i < history->entries.count; i++)
        if (history->entries.items[i].status == STATUS_OK)
            LIST_PUSH(arena, ranking, &history->entries.items[i]);
    if (ranking.count == 0)
        return ranking;

    qsort(ranking.items, (size_t)ranking.count, sizeof *ranking.items, by_code);
    int distinct = 1;
    for (int i = 1; i < ranking.count; i++)
        if (!key_equal(&ranking.items[i]->code, &ranking.items[distinct - 1]->code))
            ranking.items[distinct++] = ranking.items[i];
    ranking.count = distinct;
    qsort_r(ranking.items, (size_t)ranking.count, sizeof *ranking.items, by_cost, (void *)history);
    return ranking;
}

bool entry_is_settled(const Entry *entry)
{
    return entry->status != STATUS_BUILD_FAILED && entry->status != STATUS_TIMEOUT;
}

Point entry_point(const Entry *entry)
{
    Point point = {0};
    memcpy(point.choice, entry->choices, entry->choice_count * sizeof *entry->choices);
    return point;
}
