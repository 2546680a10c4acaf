/* Three kernels fused by whet.call, beside three calls. Each of those is tuned by itself, and the
 * arrays between them exist before the clock starts. */
#include "apps/bench/exported.h"
#include "apps/bench/sources.h"
#include "apps/bench/table.h"

#include <string.h>

static const char *const names[] = {"scale", "rectify", "square"};
enum { PARTS = COUNT_OF(names), FROM = 1, TO = 2 /* the arrays follow one size */ };

typedef struct {
    Case whole; /* first, so that a trial's row leads to the rest */
    Case rows[PARTS];
    Job jobs[PARTS];
    const Peer *exported;
} Chain;

typedef struct {
    Trial parts[PARTS];
    void *arrays[FROM + PARTS + 1]; /* each part's result is the next one's source */
} Calls;

static bool open_calls(Trial *trial)
{
    const Chain *chain = (const Chain *)trial->job->row;
    Calls *calls = trial->state = ARENA_NEW(&trial->bench->arena, Calls, 1);
    const Problem *problem = trial->job->problem;
    const Slot *source = &problem->slots[FROM];
    for (int i = 0; i < PARTS; i++) {
        calls->parts[i] = (Trial){trial->bench, &chain->jobs[i], .arrays = calls->arrays + i,
                                  .accelerator = trial->accelerator};
        if (!chain->exported->open(&calls->parts[i]) ||
            (i && !(calls->arrays[FROM + i] =
                        trial_place(trial, problem_initial(problem, source), source->bytes))))
            return false;
    }
    trial->label = "each tuned, on arrays that exist";
    return true;
}

static bool make_calls(Trial *trial)
{
    Calls *calls = trial->state;
    calls->arrays[FROM] = trial->arrays[FROM];
    calls->arrays[FROM + PARTS] = trial->arrays[TO];
    bool ok = true;
    for (int i = 0; ok && i < PARTS; i++)
        ok = trial_run(&calls->parts[i]);
    return ok;
}

static Case row_for(Bench *bench, const Case *self, const char *name)
{
    Case row = *self;
    row.name = name;
    row.file = arena_format(&bench->arena, "%.*s %s\n",
                            (int)(strrchr(source_chain, ' ') - source_chain), source_chain, name);
    return row;
}

bool run_chain(Bench *bench, const Case *self)
{
    Chain chain = {*self};
    chain.whole.file = source_chain;
    int opened = 0;
    bool ok = true;
    for (; ok && opened < PARTS; opened++) {
        chain.rows[opened] = row_for(bench, self, names[opened]);
        ok = job_open(&chain.jobs[opened], bench, &chain.rows[opened]) &&
             (chain.exported = exported_prepare(bench, &chain.jobs[opened], &(const char *){NULL}));
    }
    if (ok) {
        Peer calls = {"three calls", WORK_KERNEL, chain.exported->backend, 1,
                      open_calls,    make_calls};
        chain.whole.rivals[0] = (Rival){&calls, 2};
        ok = run_kernel(bench, &chain.whole);
    } else {
        table_heading("%s", self->name);
    }
    while (opened--)
        job_close(&chain.jobs[opened]);
    return ok;
}
