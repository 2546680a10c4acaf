#include "autotune/fpga/spread.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const Point *points;
    VariantRecord *records;
} Estimating;

static void ask_estimates(void *context, int first, int count, Letter *request)
{
    const Estimating *estimating = context;
    letter_pass_array(request, estimating->points + first, &count, sizeof(Point));
}

bool member_estimate(Member *member, Letter *request, Letter *answer)
{
    int count;
    const Point *points = letter_pass_array(request, NULL, &count, sizeof *points);
    VariantRecord *records = ARENA_NEW(&request->arena, VariantRecord, count);
    if (!member->crew)
        member->crew = crew_open(&member->opening.arena, &member->variants);
    if (!crew_estimate(member->crew, points, count, records))
        return false;
    for (int i = 0; i < count; i++)
        letter_pass_record(answer, &records[i]);
    return true;
}

static bool hear_estimates(void *context, int first, int count, Letter *answer)
{
    const Estimating *estimating = context;
    Arena own = answer->arena;
    answer->arena = *estimating->arena;
    for (VariantRecord *record = estimating->records + first; count-- > 0; record++) {
        letter_pass_record(answer, record);
        record->outcome.rank = answer->rank;
    }
    *estimating->arena = answer->arena;
    answer->arena = own;
    return true;
}

bool spread_estimate(Team *team, const Setup *setup, Arena *arena, const Point *points, int count,
                     VariantRecord *records)
{
    Estimating estimating = {arena, points, records};
    Chores chores = {LETTER_ESTIMATE, "estimating",   count,
                     ask_estimates,   hear_estimates, &estimating};
    return team_share(team, &chores, setup);
}

typedef struct {
    Team *team;
    const Setup *setup;
    Goal goal;
    Cache cache;
    LIST(VendorJob *) jobs;
} Building;

static void ask_builds(void *context, int first, int count, Letter *request)
{
    Building *building = context;
    LETTER_PASS(request, building->goal);
    LETTER_PASS(request, count);
    for (int i = first; i < first + count; i++) {
        Bytes packed = code_pack(&request->arena, building->jobs.items[i]->code);
        letter_pass_bytes(request, &packed);
    }
}

static bool pack_products(const Member *member, Goal goal, const Code *code, Arena *arena,
                          Parcels *parcels)
{
    const Setup *setup = &member->setup;
    Cache cache;
    if (!cache_open(&cache, setup->diagnostic))
        return false;
    const char *folder = vendor_folder(arena, &cache, &setup->device, code);
    NameList names = vendor_products(arena, &setup->device, code, goal);
    for (int i = 0; i < names.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folder, names.items[i]);
        Parcel parcel = {names.items[i]};
        if (access(path, F_OK) != 0)
            continue;
        if (!file_read(arena, path, &parcel.contents, setup->diagnostic))
            return false;
        LIST_PUSH(arena, *parcels, parcel);
    }
    return true;
}

bool member_run_tools(Member *member, Letter *request, Letter *answer)
{
    Arena *arena = &request->arena;
    Goal goal;
    int count;
    LETTER_PASS(request, goal);
    LETTER_PASS(request, count);
    VendorJob *jobs = ARENA_NEW(arena, VendorJob, count);
    for (int i = 0; i < count; i++) {
        Bytes packed;
        letter_pass_bytes(request, &packed);
        jobs[i].code = code_unpack(arena, &packed);
    }
    if (!hardware_build(&member->setup, goal, jobs, count, arena))
        return false;
    for (int i = 0; i < count; i++) {
        Parcels parcels = {0};
        if (member->post->rank > 0 && jobs[i].result.status == BUILD_OK &&
            !pack_products(member, goal, jobs[i].code, arena, &parcels))
            return false;
        LETTER_PASS(answer, jobs[i].result);
        parcels_pass(answer, &parcels);
    }
    return true;
}

static bool hear_builds(void *context, int first, int count, Letter *answer)
{
    const Building *building = context;
    const Device *device = &building->setup->device;
    for (int i = first; i < first + count; i++) {
        VendorJob *job = building->jobs.items[i];
        BuildResult *result = &job->result;
        Parcels parcels;
        LETTER_PASS(answer, *result);
        parcels_pass(answer, &parcels);
        if (result->status != BUILD_OK)
            snprintf(result->message, sizeof result->message, "%s",
                     arena_format(&answer->arena, "%s, on %s", result->message,
                                  team_seat(building->team, answer->rank)->host));
        if (!vendor_has_built(&building->cache, device, job->code, building->goal) &&
            !parcels_write(parcels,
                           vendor_folder(&answer->arena, &building->cache, device, job->code),
                           building->setup->diagnostic))
            return false;
    }
    return true;
}

bool spread_build(Team *team, Variants *variants, const Key *problem, Goal goal, VendorJob *jobs,
                  int count, Arena *arena)
{
    const Setup *setup = variants->setup;
    Building building = {team, setup, goal};
    if (!cache_open(&building.cache, setup->diagnostic))
        return false;
    for (int i = 0; i < count; i++)
        if (!vendor_has_built(&building.cache, &setup->device, jobs[i].code, goal))
            LIST_PUSH(arena, building.jobs, &jobs[i]);
    Chores chores = {LETTER_VENDOR,       "running the vendor's tools",
                     building.jobs.count, ask_builds,
                     hear_builds,         &building};
    bool going = chores.count == 0 ||
                 (team_enlist(team, variants, problem) && team_share(team, &chores, setup));
    team_dismiss(team);

    /* Every step is done by now, so this only reads the products. */
    for (int i = 0; going && i < count; i++)
        going =
            jobs[i].result.status != BUILD_OK || hardware_build(setup, goal, &jobs[i], 1, arena);
    return going;
}
