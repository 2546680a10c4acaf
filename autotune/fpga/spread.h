/* A campaign's long stages over the members of a team: the model, and the vendor's tools. */
#ifndef WHET_AUTOTUNE_FPGA_SPREAD_H
#define WHET_AUTOTUNE_FPGA_SPREAD_H

#include "autotune/fpga/hardware.h"
#include "autotune/team/member.h"
#include "autotune/team/team.h"

/* As crew_estimate, with an enlisted team. The records' texts live in `arena`. */
bool spread_estimate(Team *team, const Setup *setup, Arena *arena, const Point *points, int count,
                     VariantRecord *records);

/* As hardware_build. What the members make is copied into the leader's cache, so that its card
 * times every finalist. `problem` is the key of the variants' problem. */
bool spread_build(Team *team, Variants *variants, const Key *problem, Goal goal, VendorJob *jobs,
                  int count, Arena *arena);

bool member_estimate(Member *member, Letter *request, Letter *answer);
bool member_run_tools(Member *member, Letter *request, Letter *answer);

#endif
