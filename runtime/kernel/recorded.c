/* Whether a result still stands does not matter here: it only names knobs to try, and what they
 * generate now is validated. */
#include "runtime/kernel/recorded.h"

#include "autotune/tuning/knobs.h"
#include "autotune/tuning/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WINNERS = 4, OTHER_THREADS = 3, OTHER_PART = 1 };

typedef struct {
    const ProblemRecord *problem;
    double distance;
} Neighbour;

typedef LIST(Neighbour) NeighbourList;

static int by_merit(const void *first, const void *second)
{
    const Neighbour *one = first, *other = second;
    if (one->problem->basis != other->problem->basis)
        return one->problem->basis < other->problem->basis ? -1 : 1;
    if (one->distance != other->distance)
        return one->distance < other->distance ? -1 : 1;
    return (one->problem->id < other->problem->id) - (one->problem->id > other->problem->id);
}

static bool add_neighbours(Database *database, Arena *arena, const Setup *setup,
                           const ProblemRecord *ours, bool of_parts, NeighbourList *neighbours)
{
    ProblemRecords all;
    if (!records_problems(database, arena,
                          arena_format(arena, "%s%s", ours->kernel, of_parts ? PART_SUFFIX : ""),
                          &all))
        return false;
    for (int i = 0; i < all.count; i++) {
        const ProblemRecord *other = &all.items[i];
        const int64_t *sizes = sizes_from_json(arena, setup->kernel, other->sizes);
        if (!sizes || strcmp(other->device, ours->device) != 0 ||
            strcmp(other->driver, ours->driver) != 0 ||
            !(of_parts || key_equal(&other->algorithm, &ours->algorithm)))
            continue;
        double distance = OTHER_PART * of_parts + OTHER_THREADS * (other->threads != ours->threads);
        for (int j = 0; j < kernel_size_count(setup->kernel); j++)
            distance += fabs(log2((1.0 + (double)sizes[j]) / (1.0 + (double)setup->sizes[j])));
        LIST_PUSH(arena, *neighbours, (Neighbour){other, distance});
    }
    return true;
}

/* The fastest that has won finals, or else the fastest. Its knobs are NULL if none is valid. */
static bool find_winner(Database *database, Arena *arena, int64_t problem, Winner *winner)
{
    const char *finalists;
    if (!records_winners(database, arena, problem, &finalists))
        return false;
    VariantRecord record = {0};
    double least = INFINITY;
    bool has_won = false, read;
    do {
        Arena scratch = {0};
        read = records_next_variant(database, &scratch, problem, record.id, &record);
        if (read && record.id && record.outcome.status == STATUS_OK) {
            bool won = strstr(finalists, record.code.text);
            if (won != has_won ? won : record.outcome.timing.seconds < least) {
                has_won = won;
                least = record.outcome.timing.seconds;
                winner->knobs = arena_format(arena, "%s", record.knobs);
                winner->code = record.code;
                winner->is_validated = !record.outcome.unchecked;
            }
        }
        arena_release(&scratch);
    } while (read && record.id);
    return read;
}

bool recorded_winners(Database *database, Arena *arena, const Setup *setup,
                      const ProblemRecord *ours, WinnerList *winners)
{
    NeighbourList neighbours = {0};
    if (!add_neighbours(database, arena, setup, ours, false, &neighbours) ||
        !add_neighbours(database, arena, setup, ours, true, &neighbours))
        return false;
    if (neighbours.count)
        qsort(neighbours.items, (size_t)neighbours.count, sizeof(Neighbour), by_merit);
    *winners = (WinnerList){0};
    for (int i = 0; i < neighbours.count && winners->count < MOST_WINNERS; i++) {
        const ProblemRecord *problem = neighbours.items[i].problem;
        Winner winner = {.basis = problem->basis,
                         .distance = neighbours.items[i].distance,
                         .has_our_threads = problem->threads == ours->threads};
        if (!find_winner(database, arena, problem->id, &winner))
            return false;
        if (winner.knobs)
            LIST_PUSH(arena, *winners, winner);
    }
    return true;
}

bool recorded_point(Variants *variants, const char *knobs, Point *point)
{
    json_t *object = json_loads(knobs, 0, NULL);
    int wanted[POINT_MAX_KNOBS];
    for (int i = 0; i < variants->knobs.count; i++) {
        const Knob *knob = &variants->knobs.items[i];
        wanted[i] = knobs_find_json(knob, json_object_get(object, knob->name));
    }
    json_decref(object);
    return space_complete(variants->space, wanted, point);
}
