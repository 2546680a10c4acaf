/* How the commands that tune do so, and what they and `best` print: JSON, or a summary for people.
 */
#ifndef WHET_APPS_TUNING_H
#define WHET_APPS_TUNING_H

#include "apps/whet/command.h"

enum { USUAL_TUNING_SECONDS = 30 };

/* Prints one or the other, as the call asks. False if the database fails. */
bool tuning_print(Call *call, const History *history);

/* The object, with no line end. */
bool tuning_print_json(Call *call, const History *history);

/* Searches the call's variants and prints what came of it, after an interruption too. `options`
 * holds the budget and the strategy for a call that names none; an exhaustive search has no budget
 * but the user's. */
bool tuning_search(Call *call, TuneOptions options, History *history);

bool summary_print(Call *call, const History *history);

/* For the summary: an FPGA's winner, whose row this is, and the Pareto front. */
bool summary_print_design(Call *call, const History *history, json_t *row);

/* Of a result's row. A figure that it lacks is 0. */
double row_figure(json_t *row, const char *name);
const char *row_knobs(Arena *arena, json_t *row);

/* Tunes the call's variants, and then records what the summary and the report show of the winner.
 */
bool tuning_run(Call *call, const TuneOptions *options, History *history);

/* A command's own options for a search, with what the user has typed put over them. */
TuneOptions tuning_options(Call *call, TuneOptions options);

#endif
