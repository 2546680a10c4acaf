/* Nothing is built on a host while something is timed there. Left to the lock alone, its members
 * would wait for each other's builds by turns, and gain nothing. So the members of one site go
 * through rounds together: all build, and then all measure. Sites do not wait for each other. */
#include "autotune/tuning/spread.h"

#include "autotune/team/team.h"

#include <string.h>

/* Of a count, the most that is out at once, so that a strategy still learns as it goes. */
static const double blind_share = 0.25;

typedef enum {
    JOB_SENT,
    JOB_WANTED,  /* its member is to build and measure it */
    JOB_WAITING, /* for the result of another job with the same code */
    JOB_ENDED,
} JobState;

typedef struct {
    Point point;
    Key code, stamp;
    JobState state;
    int rank, index; /* among the jobs of that member's round */
} Job;

typedef enum { PHASE_IDLE, PHASE_BUILDING, PHASE_MEASURING } Phase;

typedef struct {
    Phase phase;
    int count, left; /* of the round's variants: all, and those not yet handed out */
    double start;
} Site;

typedef struct {
    Tuning *tuning;
    Team *team;
    Arena arena;
    LIST(Job) jobs;
    LIST(Point) returned; /* by members that failed */
    Site *sites;          /* by the rank that names them */
    int *sent;            /* to each member in its round */
} Spread;

typedef struct {
    int enlisted, busy;
} Census;

/* With a `site` of -1, of the whole team. */
static Census take_census(const Team *team, int site)
{
    Census census = {0};
    for (int rank = 0; rank < team_size(team); rank++) {
        const Seat *seat = team_seat(team, rank);
        if (site < 0 || seat->site == site) {
            census.enlisted += seat->enlisted;
            census.busy += seat->busy;
        }
    }
    return census;
}

static int divide_up(double count, int parts)
{
    return (int)fmin(ceil(count / parts), 1e6);
}

/* What has been proposed, or promised to a site, and has no result yet. */
static int count_outstanding(const Spread *spread)
{
    int count = spread->jobs.count;
    for (int site = 0; site < team_size(spread->team); site++)
        count += spread->sites[site].left;
    return count;
}

static int plan_round(const Spread *spread, int members)
{
    const Tuning *tuning = spread->tuning;
    Budget budget = tuning->options->budget;
    int everyone = take_census(spread->team, -1).enlisted;
    int each = search_batch_size(tuning->search);
    if (budget.seconds > 0) /* however short it is, there is a first round */
        each = pace_batch(&tuning->pace, each,
                          tuning->history->entries.count ? tuning_time_left(tuning) : INFINITY);
    else if (budget.count > 0 && each < SEARCH_MAX_BATCH)
        each = (int)fmin(each, divide_up(blind_share * budget.count, everyone));
    double left = tuning_count_left(tuning);
    each = (int)fmin(each, divide_up(left, everyone));
    return (int)fmax(fmin(each * members, left - count_outstanding(spread)), 0);
}

/* A member's first helping is most of its share. Smaller ones follow, so that all end together. */
static int size_helping(const Spread *spread, int rank, int members)
{
    const Seat *seat = team_seat(spread->team, rank);
    const Site *site = &spread->sites[seat->site];
    if (members == 1)
        return site->left;
    int count = spread->sent[rank] ? site->left / (members + 1) : site->count * 3 / (4 * members);
    int least = (int)fmin(seat->cores, divide_up(site->count, members));
    return (int)fmin(fmax(count, least), site->left);
}

static bool hand_out(Spread *spread, int rank, int wanted)
{
    Site *site = &spread->sites[team_seat(spread->team, rank)->site];
    Letter request = letter_start(LETTER_BUILD);
    Point *points = ARENA_NEW(&request.arena, Point, wanted);
    int count = 0;
    while (count < wanted && spread->returned.count > 0)
        points[count++] = spread->returned.items[--spread->returned.count];
    if (count < wanted)
        count += search_propose(spread->tuning->search, points + count, wanted - count);
    site->left -= count;
    if (count < wanted) {
        site->count -= site->left;
        site->left = 0;
    }
    for (int i = 0; i < count; i++)
        LIST_PUSH(&spread->arena, spread->jobs,
                  (Job){points[i], .rank = rank, .index = spread->sent[rank]++});
    letter_pass_array(&request, points, &count, sizeof *points);
    if (count > 0)
        team_send(spread->team, rank, &request);
    letter_release(&request);
    return variants_sound(spread->tuning->variants);
}

static bool is_idle_at(const Spread *spread, int rank, int site)
{
    const Seat *seat = team_seat(spread->team, rank);
    return seat->site == site && seat->enlisted && !seat->busy;
}

static void start_measuring(Spread *spread, int site)
{
    for (int rank = 0; rank < team_size(spread->team); rank++) {
        if (!is_idle_at(spread, rank, site) || spread->sent[rank] == 0)
            continue;
        Letter request = letter_start(LETTER_MEASURE);
        LETTER_PASS(&request, spread->tuning->history->best_seconds);
        team_send(spread->team, rank, &request);
        spread->sent[rank] = 0;
    }
    spread->sites[site].left = 0;
    spread->sites[site].phase = take_census(spread->team, site).busy ? PHASE_MEASURING : PHASE_IDLE;
}

static void end_round(Spread *spread, Site *site, int members)
{
    Tuning *tuning = spread->tuning;
    Pace *pace = &tuning->pace;
    pace_note_batch(pace, divide_up(site->count, members ? members : 1),
                    clock_seconds() - site->start);
    tuning_expect_end(tuning,
                      pace->seconds / pace->variants / take_census(spread->team, -1).enlisted);
    site->phase = PHASE_IDLE;
}

static bool advance(Spread *spread, int number)
{
    Site *site = &spread->sites[number];
    Census census = take_census(spread->team, number);
    if (site->phase == PHASE_MEASURING && census.busy == 0)
        end_round(spread, site, census.enlisted);
    int count = site->phase == PHASE_IDLE ? plan_round(spread, census.enlisted) : 0;
    if (count > 0)
        *site = (Site){PHASE_BUILDING, count, count, clock_seconds()};
    for (int rank = 0; site->left > 0 && rank < team_size(spread->team); rank++)
        if (is_idle_at(spread, rank, number) &&
            !hand_out(spread, rank, size_helping(spread, rank, census.enlisted)))
            return false;
    if (site->phase == PHASE_BUILDING && take_census(spread->team, number).busy == 0)
        start_measuring(spread, number);
    return true;
}

/* Gives the job a record, which may be another's with the same code. */
static bool end_job(Spread *spread, Job *job, Arena *arena, VariantRecord record)
{
    Tuning *tuning = spread->tuning;
    const char *knobs = variants_knobs(tuning->variants, arena, &job->point);
    bool cached = record.id && strcmp(record.knobs, knobs) == 0;
    record.knobs = knobs;
    record.code = job->code;
    record.stamp = job->stamp;
    if (!cached) {
        record.spent = 0;
        if (!tuning_save(tuning, &record))
            return false;
    }
    tuning_add(tuning, &job->point, &record, cached);
    job->state = JOB_ENDED;
    return true;
}

static bool settle_job(Spread *spread, Job *job, Arena *arena)
{
    Tuning *tuning = spread->tuning;
    VariantRecord twin;
    if (!tuning_find_twin(tuning, arena, &job->code,
                          variants_knobs(tuning->variants, arena, &job->point), &twin))
        return false;
    if (twin.id && history_is_counted(tuning->setup, &twin))
        return end_job(spread, job, arena, twin);
    JobState state = JOB_WANTED;
    for (const Job *other = spread->jobs.items; other < spread->jobs.items + spread->jobs.count;
         other++)
        if (other->state == JOB_WANTED && key_equal(&other->code, &job->code))
            state = JOB_WAITING;
    job->state = state;
    return true;
}

static bool hear_keys(Spread *spread, Letter *letter)
{
    Key stamp;
    LETTER_PASS(letter, stamp);
    Letter reply = letter_start(LETTER_WANTED);
    bool going = true;
    for (Job *job = spread->jobs.items; going && job < spread->jobs.items + spread->jobs.count;
         job++) {
        if (job->rank != letter->rank || job->state != JOB_SENT)
            continue;
        LETTER_PASS(letter, job->code);
        job->stamp = stamp;
        going = settle_job(spread, job, &letter->arena);
        LETTER_PASS(&reply, (bool){job->state == JOB_WANTED});
    }
    if (going)
        team_send(spread->team, letter->rank, &reply);
    letter_release(&reply);
    return going;
}

static bool hear_result(Spread *spread, Letter *letter)
{
    Tuning *tuning = spread->tuning;
    ResultHead head;
    VariantRecord record;
    LETTER_PASS(letter, head);
    letter_pass_record(letter, &record);
    record.outcome.rank = letter->rank;
    if (record.outcome.status == STATUS_OK) {
        pace_note_validation(&tuning->pace, head.timing_seconds);
        tuning->pace.turn = tuning->history->objective ? head.counting_seconds : 0;
    }
    Job *job = spread->jobs.items, *end = job + spread->jobs.count;
    while (job->state != JOB_WANTED || job->rank != letter->rank || job->index != head.index)
        job++;
    bool going = end_job(spread, job, &letter->arena, record);
    for (Job *other = spread->jobs.items; going && other < end; other++)
        if (other->state == JOB_WAITING && key_equal(&other->code, &job->code))
            going = end_job(spread, other, &letter->arena, record);
    return going;
}

/* Those that wait may be waiting for one of this member's. */
static bool hear_failure(Spread *spread, int rank)
{
    for (Job *job = spread->jobs.items; job < spread->jobs.items + spread->jobs.count; job++)
        if (job->rank == rank || job->state == JOB_WAITING) {
            LIST_PUSH(&spread->arena, spread->returned, job->point);
            job->state = JOB_ENDED;
        }
    return rank > 0 || team_fail(spread->team, spread->tuning->setup->diagnostic);
}

static bool hear(Spread *spread)
{
    Tuning *tuning = spread->tuning;
    Letter letter;
    if (!team_receive(spread->team, tuning_watch(tuning),
                      spread->sites->phase == PHASE_BUILDING ? "building" : "running", &letter,
                      tuning->setup->diagnostic))
        return false;
    bool going = letter.kind == LETTER_KEYS     ? hear_keys(spread, &letter)
                 : letter.kind == LETTER_RESULT ? hear_result(spread, &letter)
                 : letter.kind == LETTER_FAILED ? hear_failure(spread, letter.rank)
                                                : true;
    letter_release(&letter);
    int kept = 0;
    for (int i = 0; i < spread->jobs.count; i++)
        if (spread->jobs.items[i].state != JOB_ENDED)
            spread->jobs.items[kept++] = spread->jobs.items[i];
    spread->jobs.count = kept;
    return going;
}

static bool work(Spread *spread)
{
    for (;;) {
        for (int site = 0; site < team_size(spread->team); site++)
            if (team_seat(spread->team, site)->site == site && !advance(spread, site))
                return false;
        if (take_census(spread->team, -1).busy == 0)
            return true;
        if (!hear(spread))
            return false;
    }
}

/* Members that share the leader's cache find the reference there. */
static bool enlist(Tuning *tuning)
{
    return workload_expect(&tuning->workload) &&
           team_enlist(tuning->options->team, tuning->variants, &tuning->history->problem.key);
}

bool spread_explore(Tuning *tuning)
{
    if (tuning_count_left(tuning) <= 0 ||
        (tuning->history->entries.count && tuning_time_left(tuning) <= 0))
        return true;
    Spread spread = {tuning, tuning->options->team};
    spread.sites = ARENA_NEW(&spread.arena, Site, team_size(spread.team));
    spread.sent = ARENA_NEW(&spread.arena, int, team_size(spread.team));
    bool going = tuning_prepare(tuning, enlist) && work(&spread);
    team_dismiss(spread.team);
    arena_release(&spread.arena);
    return going;
}
