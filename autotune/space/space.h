/* The points that satisfy every constraint. A space is never held whole, so its size costs no
 * memory. One thread at a time may use it. */
#ifndef WHET_AUTOTUNE_SPACE_H
#define WHET_AUTOTUNE_SPACE_H

#include "autotune/space/point.h"
#include "autotune/space/random.h"

typedef struct Space Space;

/* The space lives in `arena`; the knobs and constraints must last as long. With no knobs it has
 * one point. NULL, with the diagnostic set, if a constraint raises an error, if there are too many
 * knobs or values, or if it is empty, when the message names the constraint that emptied it. */
Space *space_create(Arena *arena, KnobList knobs, ConstraintList constraints,
                    Diagnostic *diagnostic);

KnobList space_knobs(const Space *space);

/* Constraints are asked only when needed, so one may raise an error long after space_create. The
 * point then counts as outside the space, and this gives the first such error; otherwise NULL. */
const Diagnostic *space_error(const Space *space);

typedef struct {
    double count;
    bool exact; /* false: an estimate from a sample */
} SpaceSize;

/* Answers at once, with an estimate where counting would take long. */
SpaceSize space_size(const Space *space);

/* Settles for the estimate only where counting would take over 200 million steps. */
SpaceSize space_count(Space *space);

bool space_contains(Space *space, const Point *point);

/* Lists the points, the last knob changing fastest:
 *     for (bool more = space_first(space, &point); more; more = space_next(space, &point)) */
bool space_first(Space *space, Point *point);
bool space_next(Space *space, Point *point);

/* Draws a point, with replacement. The draw is uniform, except where the space is both too large
 * to list and too sparse for blind draws to hit. */
Point space_sample(Space *space, Random *random);

/* Finds the point that keeps every `wanted[k]` other than -1, and takes for the other knobs the
 * first values that the constraints allow. False if there is no such point. */
bool space_complete(Space *space, const int *wanted, Point *point);

typedef LIST(Point) PointList;

/* Appends the points of the space that differ from `point`, itself in the space, in one knob. Of
 * values more than 32 places away in a long list, only those a power of two away are taken. */
void space_neighbours(Space *space, const Point *point, Arena *arena, PointList *neighbours);

#endif
