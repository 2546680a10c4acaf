/* The stages of a campaign, and what they share. */
#ifndef WHET_AUTOTUNE_FPGA_STAGES_H
#define WHET_AUTOTUNE_FPGA_STAGES_H

#include "autotune/fpga/campaign.h"
#include "autotune/tuning/workload.h"

typedef struct {
    const TuneOptions *options;
    const Setup *setup;
    Variants *variants;
    Database *database;
    Arena arena;
    Workload full, reduced; /* opened when something has to run; their `setup` is NULL till then */
} Campaign;

/* Fills an empty history with what is recorded on the basis. */
bool campaign_recall(Campaign *campaign, Basis basis, History *history);

/* The entry's code at the problem's own sizes, in the campaign's arena. */
bool campaign_generate(Campaign *campaign, const Entry *entry, Generated *generated);

/* Reads the entry's record, in the campaign's arena. */
bool campaign_record(Campaign *campaign, const History *history, const Entry *entry,
                     VariantRecord *record);

/* Opens the workload at these sizes, with its expected values, unless it is open. */
bool campaign_load(Campaign *campaign, Workload *workload, const int64_t *sizes);

/* Spends the budget on the model. */
bool survey_designs(Campaign *campaign, History *history);

/* Gives another chance to designs whose simulation did not build: the host's compiler is no part of
 * their keys, and may have been mended. */
bool simulate_revive(Campaign *campaign, History *history);

/* Simulates the history's designs of less than this utilisation, the fastest first, until `wanted`
 * of them have passed or too many have failed. Gives those that have, in the campaign's arena. */
bool simulate_fastest(Campaign *campaign, History *history, double ceiling, int wanted,
                      EntryList *passed);

/* These add to a history from the one before it. */
bool synthesise_shortlist(Campaign *campaign, History *history, EntryList shortlist);
bool emulate_winner(Campaign *campaign, History *history);
bool measure_finalists(Campaign *campaign, History *history, int count);

#endif
