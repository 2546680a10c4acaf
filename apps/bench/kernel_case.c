/* A shipped kernel against its rivals. */
#include "apps/bench/contender.h"
#include "apps/bench/exported.h"
#include "apps/bench/table.h"
#include "autotune/measure/lock.h"
#include "autotune/tuning/words.h"

#include <strings.h>

enum { MOST_CONTENDERS = 64 };

/* Of a copy's speed on as many threads: a kernel that is this near has no more to gain from them.
 */
static const double MEMORY_BOUND = 0.8;

typedef struct {
    Bench *bench;
    Job job;
    Contender contenders[MOST_CONTENDERS]; /* whet's first */
    int count;
    Job lesser_job;    /* on one thread, with the baseline's knob, or tuned for its sizes */
    Contender *lesser; /* whet's for that job, or NULL */
    const char *lesser_tuning;
} Contest;

/* Tight enough to tell single precision from TF32. */
static double tolerance(Type type)
{
    if (type == TYPE_F32)
        return 3e-5;
    return type == TYPE_F64 ? 1e-12 : 0;
}

static double median(const Contest *contest, Contender *contender)
{
    return quantile(contender->seconds, contest->bench->rounds, 0.5);
}

static Row timed_row(Contest *contest, Contender *contender)
{
    Arena *arena = &contest->bench->arena;
    const Job *job = &contest->job;
    Row row = row_of_times(
        arena, arena_format(arena, "%s (%s)", contender->peer->name, contender->reply.label),
        contender->seconds, contest->bench->rounds);
    bool in_flops = job->flops > 0 && contender->peer->work != WORK_COPY;
    double amount = in_flops ? job->flops : (double)job->total_bytes;
    row.rate = arena_format(arena, "%s %s",
                            words_figure(arena, 1e-9 * amount / median(contest, contender)),
                            in_flops ? "GFLOP/s" : "GB/s");
    return row;
}

/* NULL if no form ran. */
static Contender *fastest_form(Contest *contest, const Peer *peer)
{
    Contender *best = NULL;
    for (Contender *form = contest->contenders; form < contest->contenders + contest->count; form++)
        if (form->peer == peer && form->reply.ok &&
            (!best || median(contest, form) < median(contest, best)))
            best = form;
    return best;
}

static void print_against(Contest *contest, Row row, Contender *rival, double goal)
{
    row.goal = (Goal){median(contest, rival) / median(contest, contest->contenders),
                      .bound = contest->job.standard ? goal : 0};
    row.ratio = words_figure(&contest->bench->arena, row.goal.value);
    table_row(row);
    Bench *bench = contest->bench;
    const Case *self = contest->job.row;
    if (self->in_suite)
        LIST_PUSH(&bench->arena, bench->standings,
                  ((Standing){rival == contest->lesser ? self->baseline.label : rival->peer->name,
                              self->name, row.goal.value}));
}

static bool is_left_out(const Bench *bench, const Peer *peer)
{
    return bench->without && strcasecmp(bench->without, peer->name) == 0;
}

static void print_rival(Contest *contest, Rival rival)
{
    Arena *arena = &contest->bench->arena;
    Contender *best = fastest_form(contest, rival.peer),
              *end = contest->contenders + contest->count;
    if (!best)
        table_row((Row){rival.peer->name, .figure = is_left_out(contest->bench, rival.peer)
                                                        ? "left out"
                                                        : "missing"});
    else if (rival.peer->work != WORK_CHECK)
        print_against(contest, timed_row(contest, best), best, rival.goal);
    for (Contender *form = contest->contenders; form < end; form++) {
        if (form->peer != rival.peer || form == best)
            continue;
        if (form->reply.ok)
            table_note("also tried %s: %s", form->reply.label,
                       words_time(arena, median(contest, form)));
        else if (form->reply.diagnostic.failed && (best || form[-1].peer != rival.peer))
            table_note("%s", form->reply.diagnostic.text);
    }
}

/* The fastest of the peers of that origin or a later one, if one of that origin ran. */
static void print_fastest(Contest *contest, const char *what, unsigned origin, double goal,
                          const char *mean)
{
    Bench *bench = contest->bench;
    const Case *self = contest->job.row;
    Contender *best = NULL;
    bool is_new = false;
    for (int i = 0; i < MOST_RIVALS && self->rivals[i].peer; i++) {
        const Peer *peer = self->rivals[i].peer;
        Contender *form = peer->origin >= origin ? fastest_form(contest, peer) : NULL;
        is_new |= form && peer->origin == origin;
        if (form && (!best || median(contest, form) < median(contest, best)))
            best = form;
    }
    if (!is_new || (!self->lead && !self->mean))
        return;
    double ratio = median(contest, best) / median(contest, contest->contenders);
    table_row((Row){arena_format(&bench->arena, "the fastest %s (%s)", what, best->peer->name),
                    words_time(&bench->arena, median(contest, best)),
                    .ratio = words_figure(&bench->arena, ratio),
                    .goal = {ratio, contest->job.standard ? goal : 0}});
    if (mean)
        LIST_PUSH(&bench->arena, bench->standings, ((Standing){mean, self->name, ratio}));
}

static Contender *first_rival_doing(Contest *contest, Work work)
{
    const Rival *rivals = contest->job.row->rivals;
    for (int i = 0; i < MOST_RIVALS && rivals[i].peer; i++)
        if (rivals[i].peer->work == work)
            return fastest_form(contest, rivals[i].peer);
    return NULL;
}

/* The slower of the copy and the peak; NULL unless both ran. */
static Contender *find_roofline(Contest *contest)
{
    Contender *copy = first_rival_doing(contest, WORK_COPY),
              *peak = first_rival_doing(contest, WORK_FLOPS);
    if (!copy || !peak)
        return NULL;
    return median(contest, copy) > median(contest, peak) ? copy : peak;
}

static void print_limits(Contest *contest)
{
    Arena *arena = &contest->bench->arena;
    const Case *row = contest->job.row;
    Contender *roofline = find_roofline(contest), *lesser = contest->lesser;
    if (roofline)
        print_against(contest,
                      (Row){arena_format(arena, "roofline (set by %s)", roofline->peer->name),
                            .figure = words_time(arena, median(contest, roofline))},
                      roofline, row->roofline);
    if (!lesser)
        return;
    Row timed = timed_row(contest, lesser);
    if (row->baseline.label) {
        timed.subject = arena_format(arena, "whet (%s)", row->baseline.label);
        print_against(contest, timed, lesser, row->baseline.goal);
        if (row->baseline.budget)
            table_note("%s", contest->lesser_tuning);
        return;
    }
    if (row->other_sizes) {
        timed.subject = "whet (tuned for these sizes)";
        print_against(contest, timed, lesser, row->retention);
        return;
    }
    Contender *copy = first_rival_doing(contest, WORK_COPY);
    bool memory_bound =
        copy && median(contest, copy) >= MEMORY_BOUND * median(contest, contest->contenders);
    timed.subject = "whet (tuned for one thread)";
    print_against(contest, timed, lesser, memory_bound ? 0 : row->scaling);
    if (memory_bound)
        table_note("whet is at %.1f of the copy or more, so memory is the limit", MEMORY_BOUND);
}

/* Sets `witness` to a peer whose result is whet's, unless one's is not. */
static bool results_agree(Contest *contest, const char **witness)
{
    for (int i = 1; i < contest->count; i++) {
        const Contender *other = &contest->contenders[i];
        if (!other->reply.ok || other->peer->work > WORK_CHECK)
            continue;
        if (other->reply.error > tolerance(contest->job.type))
            return diagnose(
                &contest->bench->diagnostic, NO_POSITION,
                "whet's result differs from that of %s (%s) by %.2g of the largest value",
                other->peer->name, other->reply.label, other->reply.error);
        if (other != contest->lesser)
            *witness = other->peer->name;
    }
    return true;
}

static bool is_running(Contest *contest, const Contender *whet)
{
    return !whet || whet->reply.ok ||
           diagnose(&contest->bench->diagnostic, NO_POSITION, "whet's export: %s",
                    whet->reply.diagnostic.text);
}

/* NULL on failure. */
static Contender *start_whet(Contest *contest, const Job *job, const char **tuning)
{
    const Peer *peer = exported_prepare(contest->bench, job, tuning);
    if (!peer)
        return NULL;
    Contender *whet = &contest->contenders[contest->count++];
    *whet = contender_start(contest->bench, job, peer, 0, whet == contest->contenders);
    return is_running(contest, whet) ? whet : NULL;
}

static bool start_lesser(Contest *contest)
{
    const Case *row = contest->job.row;
    contest->lesser_job = contest->job;
    if (row->baseline.knob)
        contest->lesser_job.knob = row->baseline.knob;
    else if (row->baseline.budget)
        contest->lesser_job.budget = row->baseline.budget;
    else if (row->other_sizes)
        contest->lesser_job.tuned_for = contest->job.option;
    else if (row->scaling > 0 && contest->job.threads > 1)
        contest->lesser_job.threads = 1;
    else
        return true;
    contest->lesser = start_whet(contest, &contest->lesser_job, &contest->lesser_tuning);
    return contest->lesser;
}

/* False if a peer's result is not whet's. */
static bool run_rounds(Contest *contest, const char **witness)
{
    Bench *bench = contest->bench;
    const Rival *rivals = contest->job.row->rivals;
    for (const Rival *rival = rivals; rival < rivals + MOST_RIVALS; rival++)
        for (int form = 0;
             rival->peer && !is_left_out(bench, rival->peer) && form < rival->peer->forms; form++)
            contest->contenders[contest->count++] =
                contender_start(bench, &contest->job, rival->peer, form, false);
    Lock lock;
    if (!results_agree(contest, witness) || !lock_open(&lock, &bench->diagnostic))
        return false;
    bool is_alone = lock_take(&lock, &bench->device, (Watch){0}, &bench->diagnostic);

    /* Each round starts with another contender, so that none always runs first. */
    for (int round = 0; is_alone && round < bench->rounds; round++)
        for (int i = 0; i < contest->count; i++) {
            Contender *contender = &contest->contenders[(round + i) % contest->count];
            if (contender->peer->work != WORK_CHECK)
                contender_time(contender, round);
        }
    lock_close(&lock);
    return is_alone;
}

static bool hold(Contest *contest, const Case *self)
{
    const char *tuning = NULL, *witness = NULL;
    if (!start_whet(contest, &contest->job, &tuning) || !start_lesser(contest) ||
        !run_rounds(contest, &witness))
        return false;
    if (!is_running(contest, contest->contenders) || !is_running(contest, contest->lesser))
        return false;

    table_row(timed_row(contest, contest->contenders));
    table_note("%s", tuning);
    if (self->other_sizes)
        table_note("that was for %s; here its version for any size runs", contest->job.tuned_for);
    if (witness)
        table_note("its result agrees with that of %s", witness);
    else
        table_note("no peer checked its result; export validated it against the algorithm");
    for (int i = 0; i < MOST_RIVALS && self->rivals[i].peer; i++)
        print_rival(contest, self->rivals[i]);
    print_fastest(contest, "BLAS", BLAS_LIBRARY, self->lead, self->mean);
    print_fastest(contest, "library", LIBRARY, 0, NULL);
    print_limits(contest);
    return true;
}

bool run_kernel(Bench *bench, const Case *self)
{
    Contest contest = {.bench = bench};
    bool ok = job_open(&contest.job, bench, self);
    const Job *job = &contest.job;
    if (bench->device.target.family == FAMILY_CPU)
        table_heading("%s: %s, %d thread%s", self->name, job->option, job->threads,
                      words_plural(job->threads));
    else
        table_heading("%s: %s, with the arrays on %s", self->name, job->option,
                      bench->device.model);
    ok = ok && hold(&contest, self);
    for (int i = 0; i < contest.count; i++)
        contender_end(&contest.contenders[i]);
    job_close(&contest.job);
    return ok;
}
