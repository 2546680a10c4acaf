/* A shipped kernel against its rivals. */
#include "apps/bench/contender.h"
#include "apps/bench/exported.h"
#include "apps/bench/table.h"
#include "autotune/tuning/words.h"

#include <sys/mman.h>

enum { MOST_CONTENDERS = 32 };

typedef struct {
    Bench *bench;
    Job job;
    Contender contenders[MOST_CONTENDERS]; /* whet's first */
    int count;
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

static void print_rival(Contest *contest, Rival rival)
{
    Arena *arena = &contest->bench->arena;
    Contender *best = NULL, *end = contest->contenders + contest->count;
    for (Contender *form = contest->contenders; form < end; form++)
        if (form->peer == rival.peer && form->reply.ok &&
            (!best || median(contest, form) < median(contest, best)))
            best = form;
    if (!best) {
        table_row((Row){rival.peer->name, .figure = "missing"});
    } else if (rival.peer->work != WORK_CHECK) {
        Row row = timed_row(contest, best);
        row.goal = (Goal){median(contest, best) / median(contest, contest->contenders),
                          .bound = contest->job.standard ? rival.goal : 0};
        row.ratio = words_figure(arena, row.goal.value);
        table_row(row);
    }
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

/* Sets `witness` to a peer whose result is whet's, unless one's is not. */
static bool results_agree(Contest *contest, const char **witness)
{
    for (int i = 1; i < contest->count; i++) {
        const Contender *other = &contest->contenders[i];
        if (!other->reply.ok || other->peer->work > WORK_CHECK)
            continue;
        if (other->reply.error > tolerance(contest->job.shape->type))
            return diagnose(
                &contest->bench->diagnostic, NO_POSITION,
                "whet's result differs from that of %s (%s) by %.2g of the largest value",
                other->peer->name, other->reply.label, other->reply.error);
        *witness = other->peer->name;
    }
    return true;
}

static bool whet_is_running(Contest *contest)
{
    const Reply *reply = &contest->contenders[0].reply;
    return reply->ok || diagnose(&contest->bench->diagnostic, NO_POSITION, "whet's export: %s",
                                 reply->diagnostic.text);
}

static bool hold(Contest *contest, const Case *self, void *output, const char *tuning)
{
    Bench *bench = contest->bench;
    for (const Rival *rival = self->rivals; rival < self->rivals + MOST_RIVALS; rival++)
        for (int form = 0; rival->peer && form < rival->peer->forms; form++)
            contest->contenders[contest->count++] =
                contender_start(bench, &contest->job, rival->peer, form, output, false);
    const char *witness = NULL;
    if (!results_agree(contest, &witness))
        return false;

    /* Each round starts with another contender, so that none always runs first. */
    for (int round = 0; round < bench->rounds; round++)
        for (int i = 0; i < contest->count; i++) {
            Contender *contender = &contest->contenders[(round + i) % contest->count];
            if (contender->peer->work != WORK_CHECK)
                contender_time(contender, round);
        }
    if (!whet_is_running(contest))
        return false;

    table_row(timed_row(contest, contest->contenders));
    table_note("%s", tuning);
    if (witness)
        table_note("its result agrees with that of %s", witness);
    else
        table_note("no peer could check its result");
    for (int i = 0; i < MOST_RIVALS && self->rivals[i].peer; i++)
        print_rival(contest, self->rivals[i]);
    return true;
}

bool run_kernel(Bench *bench, const Case *self)
{
    Contest contest = {bench, .job = case_job(bench, self)};
    const Job *job = &contest.job;
    if (bench->device.target.family == FAMILY_CPU)
        table_heading("%s: %s, %d thread%s", self->name, job->option, job->threads,
                      words_plural(job->threads));
    else
        table_heading("%s: %s, with the arrays on %s", self->name, job->option,
                      bench->device.model);
    const char *tuning = NULL;
    const Peer *whet = exported_prepare(bench, job, &tuning);
    if (!whet)
        return false;
    size_t bytes = job->bytes[job->shape->count - 1];
    void *output = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (output == MAP_FAILED)
        return diagnose(&bench->diagnostic, NO_POSITION, "there is too little memory");
    contest.contenders[contest.count++] = contender_start(bench, job, whet, 0, output, true);
    bool ok = whet_is_running(&contest) && hold(&contest, self, output, tuning);
    for (int i = 0; i < contest.count; i++)
        contender_end(&contest.contenders[i]);
    munmap(output, bytes);
    return ok;
}
