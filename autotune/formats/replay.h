/* Runs a search against a recording, in a real run's batches. It learns only what it asks for. */
#ifndef WHET_AUTOTUNE_REPLAY_H
#define WHET_AUTOTUNE_REPLAY_H

#include "autotune/formats/recording.h"

/* Gives the search some rows of another recording as hints, matching knobs by name. Returns how
 * many of the rows have a value that the space knows for each knob that varies. */
int replay_hint(Search *search, KnobList knobs, int source, const Recording *other,
                RecordedRows rows);

/* `knobs` are those of the search's space, which has the recording's constraints. Returns the rows
 * in the order tried: `evaluations` of them, or fewer if the space has no more. */
RecordedRows replay_run(Arena *arena, Search *search, KnobList knobs, const Recording *recording,
                        int evaluations);

#endif
