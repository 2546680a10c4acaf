#include "autotune/tuning/recall.h"

#include "autotune/tuning/shipped.h"
#include "autotune/tuning/workload.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_HINTS = 2000, /* from each other problem that a search hears of */
    FALLBACK_POINTS = 64,
};

static bool is_same_machine(const ProblemRecord *first, const ProblemRecord *second)
{
    return first->threads == second->threads && strcmp(first->device, second->device) == 0 &&
           strcmp(first->driver, second->driver) == 0;
}

static bool is_like(const ProblemRecord *problem, const ProblemRecord *outline)
{
    return is_same_machine(problem, outline) && key_equal(&problem->algorithm, &outline->algorithm);
}

typedef struct {
    History *history;
    Database *database;
    Variants *variants;
    ProblemRecords problems; /* that differ from ours in the data at most */
} Lookup;

/* The problems live in the history's arena, so a load that found nothing is simply repeated. */
static bool try_problem(Lookup *lookup, const ProblemRecord *problem)
{
    return lookup->history->entries.count > 0 ||
           history_load(lookup->history, lookup->database, problem, lookup->variants);
}

static bool try_data(Lookup *lookup, const char *folder)
{
    if (lookup->history->entries.count > 0)
        return true;
    ProblemRecord wanted;
    bool read = workload_identify(lookup->variants->setup, lookup->variants->sizes, folder,
                                  &lookup->history->arena, &wanted);
    for (int i = 0; read && i < lookup->problems.count; i++)
        if (key_equal(&lookup->problems.items[i].key, &wanted.key))
            read = try_problem(lookup, &lookup->problems.items[i]);
    return read;
}

static bool recall_basis(History *history, Database *database, Variants *variants,
                         RecallScope scope, Basis basis)
{
    const Setup *setup = variants->setup;
    Lookup lookup = {.history = history, .database = database, .variants = variants};
    ProblemRecord outline = workload_outline(setup, &history->arena, variants->sizes);
    outline.basis = basis;
    history->database = database;
    history->problem = outline;

    ProblemRecords all;
    if (!records_problems(database, &history->arena, outline.kernel, &all))
        return false;
    for (int i = 0; i < all.count; i++)
        if (is_like(&all.items[i], &outline) && all.items[i].basis == basis &&
            strcmp(all.items[i].sizes, outline.sizes) == 0)
            LIST_PUSH(&history->arena, lookup.problems, all.items[i]);
    if (lookup.problems.count == 0)
        return true;

    const char *folder = setup->options.data;
    if (folder && !try_data(&lookup, folder))
        return false;
    if (folder && scope == RECALL_SAME_DATA)
        return true;
    bool read = try_data(&lookup, NULL);
    for (int i = 0; read && i < lookup.problems.count; i++)
        if (lookup.problems.items[i].data)
            read = try_problem(&lookup, &lookup.problems.items[i]);
    return read;
}

bool recall_history(History *history, Database *database, Variants *variants, RecallScope scope)
{
    const Setup *setup = variants->setup;
    if (setup->device.target.family != FAMILY_FPGA)
        return recall_basis(history, database, variants, scope, BASIS_MEASURED);
    if (setup->options.has_basis && scope == RECALL_SAME_DATA)
        return recall_basis(history, database, variants, scope, setup->options.basis);
    bool read = true;
    for (Basis basis = setup->options.has_basis ? setup->options.basis : 0;
         read && !history_has_verdict(history) && basis < BASIS_COUNT; basis++) {
        history_release(history);
        read = recall_basis(history, database, variants, scope, basis);
    }
    return read;
}

bool recall_sizes(Database *database, const Setup *setup, Arena *arena, SizesList *sizes)
{
    ProblemRecord outline = workload_outline(setup, arena, setup->sizes);
    ProblemRecords all;
    if (!records_problems(database, arena, outline.kernel, &all))
        return false;
    *sizes = (SizesList){0};
    for (int i = all.count - 1; i >= 0; i--) {
        const int64_t *found = sizes_from_json(arena, setup->kernel, all.items[i].sizes);
        if (found && is_like(&all.items[i], &outline))
            sizes_add(arena, setup->kernel, sizes, found);
    }
    return true;
}

static void guess(Search *search, const Point *point)
{
    int wanted[POINT_MAX_KNOBS];
    for (int k = 0; k < POINT_MAX_KNOBS; k++)
        wanted[k] = point->choice[k];
    search_guess(search, wanted);
}

typedef struct {
    int64_t problem;
    Basis basis;
    double distance;
} Neighbour;

static int by_distance(const void *first, const void *second)
{
    const Neighbour *one = first, *other = second;
    if (one->distance != other->distance)
        return one->distance < other->distance ? -1 : 1;
    return (one->problem < other->problem) - (one->problem > other->problem);
}

/* In doublings of a size. Other threads count as a few of them, and another device as many. */
static double distance(const Variants *variants, Arena *arena, const ProblemRecord *ours,
                       const ProblemRecord *other)
{
    const Kernel *kernel = variants->setup->kernel;
    const int64_t *sizes = sizes_from_json(arena, kernel, other->sizes);
    double sum = strcmp(ours->device, other->device) != 0 ? 100 : 0;
    sum += ours->threads != other->threads ? 3 : 0;
    return sum + (sizes ? sizes_distance(kernel, sizes, variants->sizes)
                        : 10.0 * kernel_size_count(kernel));
}

/* A problem's own stale results only give a guess, as its current ones are reported in full. */
static bool tell_of_problem(Search *search, const History *history, Variants *variants,
                            int64_t problem, int *source)
{
    VariantRecord record = {0};
    Point fastest;
    double least = SEARCH_FAILED;
    int told = 0;
    bool read;
    do {
        Arena arena = {0};
        Point point;
        read = records_next_variant(history->database, &arena, problem, record.id, &record);
        if (read && record.id && variants_point(variants, record.knobs, &point)) {
            double cost = history_search_cost(history, &record);
            if (!isnan(cost) && problem != history->problem.id && told++ < MOST_HINTS)
                search_hint(search, *source, &point, cost);
            if (cost < least) {
                least = cost;
                fastest = point;
            }
        }
        arena_release(&arena);
    } while (read && record.id);
    if (least < SEARCH_FAILED)
        guess(search, &fastest);
    *source += told > 0;
    return read;
}

static bool tell_of_others(Search *search, const History *history, Variants *variants, Arena *arena)
{
    ProblemRecords all;
    if (!records_problems(history->database, arena, history->problem.kernel, &all))
        return false;
    Neighbour *neighbours = ARENA_NEW(arena, Neighbour, all.count + 1);
    for (int i = 0; i < all.count; i++)
        neighbours[i] = (Neighbour){all.items[i].id, all.items[i].basis,
                                    distance(variants, arena, &history->problem, &all.items[i])};
    qsort(neighbours, (size_t)all.count, sizeof *neighbours, by_distance);
    for (int i = 0, source = 0; i < all.count && source < SEARCH_MAX_SOURCES; i++)
        if (neighbours[i].basis == history->problem.basis &&
            !tell_of_problem(search, history, variants, neighbours[i].problem, &source))
            return false;
    return true;
}

static PointList first_guesses(Variants *variants, Arena *arena)
{
    return shipped_guesses(variants, arena, NULL, variants_guesses(variants, arena));
}

bool recall_into_search(Search *search, const History *history, Variants *variants)
{
    Arena arena = {0};
    PointList guesses = first_guesses(variants, &arena);
    if (guesses.count > 0)
        guess(search, &guesses.items[0]);
    bool read = tell_of_others(search, history, variants, &arena);
    for (int i = 1; i < guesses.count; i++)
        guess(search, &guesses.items[i]);
    arena_release(&arena);

    double offset = history->objective ? counter_offset(history->objective) : 0;
    for (int i = 0; i < history->entries.count; i++) {
        const Entry *entry = &history->entries.items[i];
        Point point = entry_point(entry);
        search_report(search, &point,
                      entry->status == STATUS_OK ? history_cost(history, entry) + offset
                                                 : SEARCH_FAILED);
    }
    return read;
}

PointList recall_guesses(Variants *variants, Arena *arena)
{
    PointList points = first_guesses(variants, arena);
    Random random = {1};
    for (int i = 0; i < FALLBACK_POINTS; i++)
        LIST_PUSH(arena, points, space_sample(variants->space, &random));
    return points;
}

static bool choose_guess(Variants *variants, Arena *arena, Choice *choice)
{
    PointList points = recall_guesses(variants, arena);
    choice->point = points.items[0];
    for (int i = 0; i < points.count; i++) {
        Generated generated;
        if (!variants_generate(variants, arena, &points.items[i], &generated))
            return false;
        if (generated.code) {
            choice->point = points.items[i];
            break;
        }
    }
    return variants_sound(variants);
}

bool recall_choice(Database *database, Variants *variants, Choice *choice)
{
    History history = {0};
    bool chosen = recall_history(&history, database, variants, RECALL_ANY_DATA);
    choice->tuned = history.winner;
    choice->basis = history.problem.basis;
    if (chosen && history.winner)
        choice->point = entry_point(history.winner);
    else if (chosen)
        chosen = choose_guess(variants, &history.arena, choice);
    history_release(&history);
    return chosen;
}
