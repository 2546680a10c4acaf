#include "autotune/fpga/figures.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* To the digits that the database keeps, so that ties fall alike in this run and in the next. */
static double as_recorded(Arena *arena, double figure)
{
    return strtod(arena_format(arena, "%.7g", figure), NULL);
}

static const char *resources_text(Arena *arena, Resources resources)
{
    Text text = {.arena = arena};
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        text_append(&text, "%s\"%s\":%" PRId64, resource ? "," : "{", resource_names[resource],
                    resources.of[resource]);
    text_append(&text, "}");
    return text_string(&text);
}

void figures_fill(Arena *arena, VariantRecord *record, const Estimate *estimate)
{
    record->outcome = (Outcome){.timing.seconds = as_recorded(arena, estimate->seconds),
                                .transfer_seconds = estimate->transfer_seconds};
    if (!estimate->fits)
        outcome_fail(&record->outcome, STATUS_REJECTED, "%s", estimate->refusal);
    record->design = (DesignRecord){
        .cycles = estimate->cycles,
        .clock_mhz = estimate->clock_mhz,
        .resources = resources_text(arena, estimate->resources),
        .utilisation = as_recorded(arena, estimate->utilisation),
        .limited_by = *estimate->limit ? arena_format(arena, "%s", estimate->limit) : NULL,
    };
}

bool figures_agree(Arena *arena, const VariantRecord *record, const Estimate *estimate)
{
    if (!estimate || !record->design.resources)
        return !estimate && !record->design.resources;
    VariantRecord now;
    figures_fill(arena, &now, estimate);
    return now.design.cycles == record->design.cycles &&
           now.design.utilisation == record->design.utilisation &&
           (record->outcome.status != STATUS_OK ||
            as_recorded(arena, estimate->transfer_seconds) == record->outcome.transfer_seconds) &&
           strcmp(now.design.resources, record->design.resources) == 0;
}
