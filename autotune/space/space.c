/* Knobs that no chain of constraints joins are independent, so the space is a product of groups,
 * each counted and sampled alone. Within a group, knobs are set in order, and a constraint is asked
 * as soon as its last knob is set. */
#include "autotune/space/space.h"

#include "core/base/text.h"

#include <stdlib.h>

enum {
    MEMO_LIMIT = 1 << 18,      /* combinations of one constraint whose answers are kept */
    QUICK_STEPS = 1000000,     /* that space_create spends on counting a group */
    PATIENT_STEPS = 200000000, /* that space_count may spend, or the hunt for a first point */
    DESCENTS = 2000,           /* behind an estimate */
    BLIND_DRAWS = 5000,        /* before a sample gives up on being uniform */
    SPARSE = 50,               /* a group with under one valid point in so many is listed */
    LIST_LIMIT = 250000,
};

typedef struct {
    const Constraint *constraint;
    uint8_t *memo; /* 0: not asked yet; otherwise 1 + whether it holds */
    bool has_refused;
} Check;

typedef struct {
    LIST(int) knobs;
    double product;
    SpaceSize size;
    double steps;   /* that a full count takes, by the estimate */
    Point example;  /* some valid choice of the group's knobs */
    uint16_t *list; /* NULL, or every valid choice */
} Group;

struct Space {
    KnobList knobs;
    LIST(Check) due[POINT_MAX_KNOBS]; /* by the last knob that they need */
    LIST(Group) groups;
    int group_of[POINT_MAX_KNOBS], level_of[POINT_MAX_KNOBS];
    Diagnostic error;
};

static bool ask(Space *space, const Constraint *constraint, const Point *point)
{
    KnobValue values[POINT_MAX_KNOBS];
    for (int i = 0; i < constraint->count; i++) {
        int k = constraint->knobs[i];
        values[i] = space->knobs.items[k].values[point->choice[k]];
    }
    return constraint->test(constraint->context, values, &space->error) == CONSTRAINT_HOLDS;
}

static bool check_holds(Space *space, Check *check, const Point *point)
{
    const Constraint *constraint = check->constraint;
    if (!check->memo)
        return ask(space, constraint, point);
    int index = 0;
    for (int i = 0; i < constraint->count; i++) {
        int k = constraint->knobs[i];
        index = index * space->knobs.items[k].count + point->choice[k];
    }
    if (!check->memo[index])
        check->memo[index] = 1 + ask(space, constraint, point);
    return check->memo[index] == 2;
}

/* Whether the constraints that knob k completes hold. */
static bool knob_passes(Space *space, int k, const Point *point)
{
    for (int i = 0; i < space->due[k].count; i++) {
        Check *check = &space->due[k].items[i];
        if (!check_holds(space, check, point)) {
            check->has_refused = true;
            return false;
        }
    }
    return true;
}

/* A depth-first walk over a group's valid choices. */
typedef struct {
    Space *space;
    const Group *group;
    Point *point;
    int64_t steps;     /* left; negative once the walk was cut short */
    const int *wanted; /* NULL, or as for space_complete */
    bool visit_all;    /* otherwise it stops at the first */
    int64_t visited;
    uint16_t *list; /* NULL, or where to write each choice */
} Walk;

/* Returns true when it stops at a valid choice. The knob at `level` starts from `first`. */
static bool walk_from(Walk *walk, int level, int first)
{
    const Group *group = walk->group;
    if (level == group->knobs.count) {
        for (int i = 0; walk->list && i < level; i++)
            *walk->list++ = walk->point->choice[group->knobs.items[i]];
        walk->visited++;
        return !walk->visit_all;
    }
    int k = group->knobs.items[level];
    int end = walk->space->knobs.items[k].count;
    if (walk->wanted && walk->wanted[k] >= 0 && walk->wanted[k] < end) {
        first = walk->wanted[k];
        end = first + 1;
    }
    for (int value = first; value < end && --walk->steps >= 0; value++) {
        walk->point->choice[k] = (uint16_t)value;
        if (knob_passes(walk->space, k, walk->point) && walk_from(walk, level + 1, 0))
            return true;
        if (walk->space->error.failed)
            walk->steps = -1;
    }
    return false;
}

/* Keeps the knobs before `level` and finds the first valid choice of the rest. */
static bool group_advance(Space *space, const Group *group, Point *point, int level, int first)
{
    Walk walk = {.space = space, .group = group, .point = point, .steps = INT64_MAX};
    return walk_from(&walk, level, first);
}

/* Leaves an estimate in place if `steps` are too few. */
static void group_count(Space *space, Group *group, int64_t steps, uint16_t *list)
{
    Point point = {0};
    Walk walk = {space, group, &point, steps, .visit_all = true};
    walk.list = list;
    walk_from(&walk, 0, 0);
    if (walk.steps >= 0)
        group->size = (SpaceSize){(double)walk.visited, true};
}

/* Sets each knob in turn to a random value that passes. Returns the product of the numbers of such
 * values, 0 at a dead end: its mean is the group's size (Knuth's estimator). */
static double group_descend(Space *space, const Group *group, Random *random, Point *point,
                            double *steps)
{
    double weight = 1;
    for (int level = 0; level < group->knobs.count && weight > 0; level++) {
        int k = group->knobs.items[level], passing = 0, chosen = 0;
        *steps += weight * space->knobs.items[k].count;
        for (int value = 0; value < space->knobs.items[k].count; value++) {
            point->choice[k] = (uint16_t)value;
            if (knob_passes(space, k, point) && random_below(random, ++passing) == 0)
                chosen = value;
        }
        point->choice[k] = (uint16_t)chosen;
        weight *= passing;
    }
    return weight;
}

static void group_estimate(Space *space, Group *group)
{
    Random random = {0};
    double total = 0, steps = 0;
    for (int i = 0; i < DESCENTS && !space->error.failed; i++) {
        Point point = {0};
        double weight = group_descend(space, group, &random, &point, &steps);
        if (weight > 0)
            group->example = point;
        total += weight;
    }
    group->size.count = total / DESCENTS;
    group->steps = steps / DESCENTS;
}

static bool diagnose_empty(Space *space, Arena *arena, const Constraint *constraint,
                           const char *finding)
{
    Text names = {.arena = arena};
    for (int i = 0; i < constraint->count; i++)
        text_append(&names, "%s%s", i ? ", " : " on ",
                    space->knobs.items[constraint->knobs[i]].name);
    return diagnose(&space->error, constraint->position,
                    "%s: no configuration that the other constraints allow satisfies this "
                    "constraint%s; loosen it, or %s",
                    finding, text_string(&names),
                    constraint->count ? "give its knobs other values"
                                      : "choose other sizes or another target");
}

/* Of the constraints that refused anything, the one asked last removed the last survivors. */
static const Constraint *last_to_refuse(const Space *space, const Group *group)
{
    const Constraint *last = NULL;
    for (int level = 0; level < group->knobs.count; level++) {
        int k = group->knobs.items[level];
        for (int i = 0; i < space->due[k].count; i++)
            if (space->due[k].items[i].has_refused)
                last = space->due[k].items[i].constraint;
    }
    return last;
}

static bool group_survey(Space *space, Arena *arena, Group *group)
{
    group_count(space, group, QUICK_STEPS, NULL);
    if (!group->size.exact)
        group_estimate(space, group);
    if (group->size.exact || group->size.count == 0) {
        Walk walk = {space, group, &group->example, .steps = PATIENT_STEPS};
        bool found = walk_from(&walk, 0, 0);
        if (space->error.failed)
            return false;
        if (!found)
            return diagnose_empty(space, arena, last_to_refuse(space, group),
                                  walk.steps < 0 ? "the space seems empty" : "the space is empty");
    }
    if (group->size.count < 1)
        group->size.count = 1;
    if (group->size.exact && group->size.count * SPARSE < group->product &&
        group->size.count <= LIST_LIMIT) {
        group->list = ARENA_NEW(arena, uint16_t, group->size.count * group->knobs.count);
        group_count(space, group, INT64_MAX, group->list);
    }
    return !space->error.failed;
}

static void add_check(Space *space, Arena *arena, const Constraint *constraint)
{
    double combinations = 1;
    int last = 0;
    for (int i = 0; i < constraint->count; i++) {
        int k = constraint->knobs[i];
        combinations *= space->knobs.items[k].count;
        last = k > last ? k : last;
    }
    Check check = {.constraint = constraint};
    if (combinations <= MEMO_LIMIT)
        check.memo = ARENA_NEW(arena, uint8_t, combinations);
    LIST_PUSH(arena, space->due[last], check);
}

static void form_groups(Space *space, Arena *arena, ConstraintList constraints)
{
    int count = space->knobs.count, leader[POINT_MAX_KNOBS]; /* the first knob of the group */
    for (int k = 0; k < count; k++)
        leader[k] = k;
    for (int c = 0; c < constraints.count; c++) {
        const int *knobs = constraints.items[c].knobs;
        for (int i = 1; i < constraints.items[c].count; i++) {
            int one = leader[knobs[0]], other = leader[knobs[i]];
            for (int k = 0; k < count; k++)
                if (leader[k] == one || leader[k] == other)
                    leader[k] = one < other ? one : other;
        }
    }
    for (int k = 0; k < count; k++) {
        if (leader[k] == k)
            LIST_PUSH(arena, space->groups, (Group){.product = 1});
        space->group_of[k] = leader[k] == k ? space->groups.count - 1 : space->group_of[leader[k]];
        Group *group = &space->groups.items[space->group_of[k]];
        space->level_of[k] = group->knobs.count;
        LIST_PUSH(arena, group->knobs, k);
        group->product *= space->knobs.items[k].count;
    }
}

static bool space_prepare(Space *space, Arena *arena, ConstraintList constraints)
{
    KnobList knobs = space->knobs;
    if (knobs.count > POINT_MAX_KNOBS)
        return diagnose(
            &space->error, knobs.items[POINT_MAX_KNOBS].position,
            "there are %d knobs, and whet takes at most %d; make some of them constants",
            knobs.count, POINT_MAX_KNOBS);
    for (int k = 0; k < knobs.count; k++)
        if (knobs.items[k].count > POINT_MAX_VALUES)
            return diagnose(&space->error, knobs.items[k].position,
                            "knob '%s' has %d values, and whet takes at most %d; list fewer",
                            knobs.items[k].name, knobs.items[k].count, POINT_MAX_VALUES);
    for (int c = 0; c < constraints.count; c++) {
        const Constraint *constraint = &constraints.items[c];
        if (constraint->count > 0)
            add_check(space, arena, constraint);
        else if (!ask(space, constraint, &(Point){0}))
            return diagnose_empty(space, arena, constraint, "the space is empty");
    }
    form_groups(space, arena, constraints);
    for (int g = 0; g < space->groups.count; g++)
        if (!group_survey(space, arena, &space->groups.items[g]))
            return false;
    return true;
}

Space *space_create(Arena *arena, KnobList knobs, ConstraintList constraints,
                    Diagnostic *diagnostic)
{
    Space *space = ARENA_NEW(arena, Space, 1);
    space->knobs = knobs;
    if (space_prepare(space, arena, constraints))
        return space;
    if (!diagnostic->failed)
        *diagnostic = space->error;
    return NULL;
}

KnobList space_knobs(const Space *space)
{
    return space->knobs;
}

const Diagnostic *space_error(const Space *space)
{
    return space->error.failed ? &space->error : NULL;
}

SpaceSize space_size(const Space *space)
{
    SpaceSize size = {1, true};
    for (int g = 0; g < space->groups.count; g++) {
        size.count *= space->groups.items[g].size.count;
        size.exact &= space->groups.items[g].size.exact;
    }
    size.exact &= size.count < 0x1p53; /* past this a double rounds */
    return size;
}

SpaceSize space_count(Space *space)
{
    for (int g = 0; g < space->groups.count; g++) {
        Group *group = &space->groups.items[g];
        if (!group->size.exact && group->steps < PATIENT_STEPS)
            group_count(space, group, PATIENT_STEPS, NULL);
    }
    return space_size(space);
}

static bool group_passes(Space *space, const Group *group, const Point *point, int from_level)
{
    for (int level = from_level; level < group->knobs.count; level++)
        if (!knob_passes(space, group->knobs.items[level], point))
            return false;
    return true;
}

bool space_contains(Space *space, const Point *point)
{
    for (int k = 0; k < space->knobs.count; k++)
        if (point->choice[k] >= space->knobs.items[k].count || !knob_passes(space, k, point))
            return false;
    return true;
}

bool space_first(Space *space, Point *point)
{
    *point = (Point){0};
    for (int g = 0; g < space->groups.count; g++)
        if (!group_advance(space, &space->groups.items[g], point, 0, 0))
            return false;
    return true;
}

bool space_next(Space *space, Point *point)
{
    for (int k = space->knobs.count - 1; k >= 0; k--) {
        const Group *groups = space->groups.items;
        int moved = space->group_of[k];
        if (!group_advance(space, &groups[moved], point, space->level_of[k], point->choice[k] + 1))
            continue;
        /* Every other group starts over from its first knob past k. */
        uint64_t restarted = (uint64_t)1 << moved;
        for (int later = k + 1; later < space->knobs.count; later++) {
            int g = space->group_of[later];
            if (!(restarted >> g & 1) &&
                !group_advance(space, &groups[g], point, space->level_of[later], 0))
                return false;
            restarted |= (uint64_t)1 << g;
        }
        return true;
    }
    return false;
}

static bool group_draw_blindly(Space *space, const Group *group, Random *random, Point *point)
{
    for (int level = 0; level < group->knobs.count; level++) {
        int k = group->knobs.items[level];
        point->choice[k] = (uint16_t)random_below(random, space->knobs.items[k].count);
        if (!knob_passes(space, k, point))
            return false;
    }
    return true;
}

static void group_sample(Space *space, const Group *group, Random *random, Point *point)
{
    int count = group->knobs.count;
    if (group->list) {
        size_t row = (size_t)random_below(random, (int)group->size.count);
        for (int level = 0; level < count; level++)
            point->choice[group->knobs.items[level]] = group->list[row * count + level];
        return;
    }
    bool hopeless = group->size.count * BLIND_DRAWS < group->product;
    for (int i = 0; i < BLIND_DRAWS && !hopeless; i++)
        if (group_draw_blindly(space, group, random, point))
            return;
    double steps = 0;
    for (int i = 0; i < DESCENTS; i++)
        if (group_descend(space, group, random, point, &steps) > 0)
            return;
    for (int level = 0; level < count; level++)
        point->choice[group->knobs.items[level]] = group->example.choice[group->knobs.items[level]];
}

Point space_sample(Space *space, Random *random)
{
    Point point = {0};
    for (int g = 0; g < space->groups.count; g++)
        group_sample(space, &space->groups.items[g], random, &point);
    return point;
}

bool space_complete(Space *space, const int *wanted, Point *point)
{
    *point = (Point){0};
    for (int g = 0; g < space->groups.count; g++) {
        Walk walk = {space, &space->groups.items[g], point, QUICK_STEPS, .wanted = wanted};
        if (!walk_from(&walk, 0, 0))
            return false;
    }
    return true;
}

void space_neighbours(Space *space, const Point *point, Arena *arena, PointList *neighbours)
{
    enum { NEAR = 32 };
    Point moved = *point;
    for (int k = 0; k < space->knobs.count; k++) {
        const Group *group = &space->groups.items[space->group_of[k]];
        for (int value = 0; value < space->knobs.items[k].count; value++) {
            int distance = abs(value - point->choice[k]);
            if (distance == 0 || (distance > NEAR && (distance & (distance - 1))))
                continue;
            moved.choice[k] = (uint16_t)value;
            if (group_passes(space, group, &moved, space->level_of[k]))
                LIST_PUSH(arena, *neighbours, moved);
        }
        moved.choice[k] = point->choice[k];
    }
}
