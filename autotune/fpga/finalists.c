/* The stages that need the vendor's tools: reports, hardware emulation, and times on a card. */
#include "autotune/fpga/figures.h"
#include "autotune/fpga/spread.h"
#include "autotune/fpga/stages.h"

#include <string.h>

static const char emulated[] = ", and hardware emulation";

/* The designs of an earlier history for which this one has no result yet. */
typedef struct {
    int count;
    VendorJob *jobs;
    VariantRecord *records; /* the earlier ones, to be changed and saved here */
    Point *points;
} Pending;

static bool list_pending(Campaign *campaign, const History *history, EntryList entries,
                         Pending *pending)
{
    Arena *arena = &campaign->arena;
    *pending = (Pending){0, ARENA_NEW(arena, VendorJob, entries.count),
                         ARENA_NEW(arena, VariantRecord, entries.count),
                         ARENA_NEW(arena, Point, entries.count)};
    for (int i = 0; i < entries.count; i++) {
        const Entry *entry = entries.items[i], *known = history_find(history, &entry->code);
        Generated generated;
        /* A failed step may be a licence's fault or the disk's, so it is tried again. */
        if (known && entry_is_settled(known))
            continue;
        if (!campaign_generate(campaign, entry, &generated) ||
            !campaign_record(campaign, history->earlier, entry, &pending->records[pending->count]))
            return false;
        pending->points[pending->count] = entry_point(entry);
        pending->jobs[pending->count++].code = generated.code;
    }
    return true;
}

static bool build_pending(Campaign *campaign, const History *history, Goal goal, Pending *pending)
{
    Team *team = campaign->options->team;
    return team ? spread_build(team, campaign->variants, &history->problem.key, goal, pending->jobs,
                               pending->count, &campaign->arena)
                : hardware_build(campaign->setup, goal, pending->jobs, pending->count,
                                 &campaign->arena);
}

static bool save(Campaign *campaign, History *history, const Point *point, VariantRecord *record)
{
    if (!setup_continues(campaign->setup, "recording"))
        return false;
    record->stamp = setup_stamp(campaign->setup);
    record->timeout = workload_timeout(campaign->setup);
    record->spent = 0;
    Entry *known = history_find(history, &record->code);
    if (known) {
        const Entry *end = history->entries.items + --history->entries.count;
        memmove(known, known + 1, (size_t)(end - known) * sizeof *known);
    }
    if (!records_save_variant(history->database, history->problem.id, record))
        return false;
    history_add(history, point, record, false);
    return true;
}

/* Without figures, as those that it has are of another basis. */
static void take_failure(const VendorJob *job, VariantRecord *record)
{
    hardware_failure(job, &record->outcome);
    record->design = (DesignRecord){0};
}

bool synthesise_shortlist(Campaign *campaign, History *history, EntryList shortlist)
{
    Pending pending;
    if (!list_pending(campaign, history, shortlist, &pending) ||
        !build_pending(campaign, history, GOAL_REPORT, &pending))
        return false;
    for (int i = 0; i < pending.count; i++) {
        VendorJob *job = &pending.jobs[i];
        VariantRecord *record = &pending.records[i];
        const char *validation = record->design.validation;
        job->report.transfer_seconds = record->outcome.transfer_seconds;
        if (job->result.status == BUILD_OK)
            figures_fill(&campaign->arena, record, &job->report);
        else
            take_failure(job, record);
        record->design.validation = validation;
        if (!save(campaign, history, &pending.points[i], record))
            return false;
    }
    return history_judge(history);
}

/* False if emulation could not get as far as the design, which is then not to blame. */
static bool emulate(Campaign *campaign, const Entry *entry, int64_t cycles, Outcome *outcome)
{
    Diagnostic *diagnostic = campaign->setup->diagnostic;
    Generated generated;
    if (!campaign_generate(campaign, entry, &generated))
        return false;
    VendorJob job = {generated.code};
    if (!hardware_build(campaign->setup, GOAL_EMULATION, &job, 1, &campaign->arena))
        return false;
    if (job.result.status != BUILD_OK)
        return diagnose(diagnostic, NO_POSITION, "%s", job.result.message);

    const Code *code = hardware_code(&campaign->arena, &job);
    Workload *workload = &campaign->full;
    if (!campaign_load(campaign, workload, campaign->variants->sizes) ||
        !hardware_start(workload, FPGA_HARDWARE_EMULATION, cycles) ||
        !tester_load(workload->tester, code, outcome, diagnostic))
        return false;
    if (outcome->status != STATUS_OK)
        return diagnose(diagnostic, (Position){job.image, 0}, "%s", outcome->message);
    return tester_run(workload->tester, code, outcome, diagnostic);
}

bool emulate_winner(Campaign *campaign, History *history)
{
    const Setup *setup = campaign->setup;
    const Board *board = &setup->device.target.board;

    /* The emulation of an embedded board boots an emulated processor, where whet does not run. */
    while (history->winner && board->vendor == VENDOR_AMD && board->host_bytes_per_second > 0) {
        const Entry *winner = history->winner;
        VariantRecord record;
        Outcome outcome = {0};
        if (!campaign_record(campaign, history, winner, &record))
            return false;
        const char *so_far = record.design.validation ? record.design.validation : "";
        if (strstr(so_far, emulated))
            return true;
        if (!emulate(campaign, winner, record.design.cycles, &outcome)) {
            history->shortfall =
                arena_format(&history->arena, "hardware emulation has not validated the winner: %s",
                             setup->diagnostic->text);
            *setup->diagnostic = (Diagnostic){0};
            return setup_continues(setup, "recording");
        }
        if (outcome.status == STATUS_OK)
            return records_note_validation(
                history->database, history->problem.id, &winner->code,
                arena_format(&campaign->arena, "%s%s", so_far, emulated));
        outcome_fail(&outcome, outcome.status, "%s",
                     arena_format(&campaign->arena, "in hardware emulation: %s", outcome.message));
        if (!setup_continues(setup, "recording") ||
            !history_revise(history, &winner->code, &outcome) || !history_judge(history))
            return false;
    }
    return true;
}

/* The resources stay the report's. */
static bool measure(Campaign *campaign, const VendorJob *job, VariantRecord *record)
{
    Workload *workload = &campaign->full;
    Diagnostic *diagnostic = campaign->setup->diagnostic;
    if (!campaign_load(campaign, workload, campaign->variants->sizes) ||
        !hardware_start(workload, FPGA_CARD, 0) ||
        !tester_time(workload->tester, hardware_code(&campaign->arena, job), 0, &record->outcome,
                     diagnostic))
        return diagnose_note(diagnostic, (Position){job->image, 0},
                             "it is linked; to measure it, run the same command with the same "
                             "cache where the card is");
    DesignRecord *design = &record->design;
    hardware_note_clock(job, &record->outcome, design);
    design->limited_by = NULL;
    design->validation = hardware_mode_name(&campaign->setup->device, FPGA_CARD);
    return true;
}

bool measure_finalists(Campaign *campaign, History *history, int count)
{
    EntryList finalists = history_by_speed(history->earlier, &campaign->arena);
    finalists.count = finalists.count < count ? finalists.count : count;
    Pending pending;
    if (!campaign_recall(campaign, BASIS_MEASURED, history) ||
        !list_pending(campaign, history, finalists, &pending) ||
        !build_pending(campaign, history, GOAL_HARDWARE, &pending))
        return false;
    for (int i = 0; i < pending.count; i++) {
        if (pending.jobs[i].result.status != BUILD_OK)
            take_failure(&pending.jobs[i], &pending.records[i]);
        else if (!measure(campaign, &pending.jobs[i], &pending.records[i]))
            return false;
        if (!save(campaign, history, &pending.points[i], &pending.records[i]))
            return false;
    }
    return true;
}
