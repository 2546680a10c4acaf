/* A space whose points were measured before, for trying searches without the hardware. */
#ifndef WHET_AUTOTUNE_RECORDING_H
#define WHET_AUTOTUNE_RECORDING_H

#include "autotune/data/outcome.h"
#include "autotune/search/search.h"
#include "core/base/names.h"

#include <jansson.h>

typedef struct {
    Status status;
    double cost;      /* SEARCH_FAILED unless the status is ok */
    int number;       /* the line of a CSV file, or the place among a T4 file's results */
    uint16_t *choice; /* an index into each knob's values */
} RecordedRow;

typedef LIST(RecordedRow) RecordedRows;

typedef struct {
    Arena *arena;
    const char *path;
    const char *objective; /* NULL: costs are seconds. Otherwise the name of what was measured. */
    bool maximised;        /* costs are that measurement, negated */
    KnobList knobs;        /* sorted by name, each with its values sorted */
    NameList notes;        /* the columns of a CSV file that were passed over */
    RecordedRows rows;
    ConstraintList constraints; /* which hold for exactly the rows' values */
    LIST(KnobValue) values[POINT_MAX_KNOBS];
} Recording;

/* Reads a T4 file if the name ends in ".json", and otherwise a CSV file. NULL, with the diagnostic
 * set, if it is not a recording. */
Recording *recording_read(Arena *arena, const char *path, Diagnostic *diagnostic);

/* The same, with the measurement of a T4 file that is to count, in place of the file's choice. */
Recording *recording_read_by(Arena *arena, const char *path, const char *objective,
                             Diagnostic *diagnostic);

/* The row with these values of the recording's knobs, or NULL. */
const RecordedRow *recording_find(const Recording *recording, const KnobValue *values);

/* The first of the cheapest; NULL if none is ok. */
const RecordedRow *recorded_best(RecordedRows rows);

/* For the readers, which add the knobs and then the rows. */
bool recording_add_knob(Recording *recording, const char *name, Position position,
                        Diagnostic *diagnostic);
bool recording_add_row(Recording *recording, const KnobValue *values, RecordedRow row,
                       Diagnostic *diagnostic);

/* Takes a row's values from a JSON object, which a failure calls `what`. The first row's names
 * become the knobs. */
bool recording_read_knobs(Recording *recording, json_t *object, KnobValue *values,
                          Position position, const char *what, Diagnostic *diagnostic);

bool recording_read_csv(Recording *recording, Diagnostic *diagnostic);
bool recording_read_t4(Recording *recording, Diagnostic *diagnostic);

/* Reads T4's word for a result, whet's, or that of a recorded CSV file, in any letter case. */
bool recording_parse_status(const char *word, Status *status);

/* Seconds in "ms", "milliseconds" and the like; 0 if it is no unit of time. */
double recording_parse_unit(const char *unit);

#endif
