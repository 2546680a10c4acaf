#include "autotune/fpga/crew.h"

#include "autotune/fpga/figures.h"
#include "autotune/tuning/workload.h"
#include "backends/cpu/cpu.h"

#include <pthread.h>
#include <stdatomic.h>

/* A strategy proposes 32 points at most. */
enum { MOST_MEMBERS = 16 };

/* The first member is the calling thread, with the caller's variants. */
typedef struct {
    Crew *crew;
    Variants *variants;
    Arena arena;
    pthread_t thread;
    bool started;

    Diagnostic diagnostic;
    Setup setup;
    Variants own;
} Member;

struct Crew {
    Member *members;
    int member_count;
    const Point *points;
    VariantRecord *records;
    int count;
    atomic_int next;
};

static void close_member(Member *member)
{
    variants_close(&member->own);
    setup_close(&member->setup);
    arena_release(&member->arena);
}

Crew *crew_open(Arena *arena, Variants *variants)
{
    int wanted = cpu_usable_threads() < MOST_MEMBERS ? cpu_usable_threads() : MOST_MEMBERS;
    Crew *crew = ARENA_NEW(arena, Crew, 1);
    crew->members = ARENA_NEW(arena, Member, wanted);
    crew->members[0] = (Member){crew, variants};
    SetupOptions options = variants->setup->options;
    options.watch = (Watch){0};
    for (crew->member_count = 1; crew->member_count < wanted; crew->member_count++) {
        Member *member = &crew->members[crew->member_count];
        *member = (Member){crew, &member->own};
        if (!setup_open(&member->setup, &options, &member->diagnostic) ||
            !variants_open(&member->own, &member->setup, variants->sizes)) {
            close_member(member);
            break;
        }
    }
    return crew;
}

void crew_close(Crew *crew)
{
    for (int i = 0; i < crew->member_count; i++)
        close_member(&crew->members[i]);
}

static bool estimate(Member *member, const Point *point, VariantRecord *record)
{
    Arena *arena = &member->arena;
    const Setup *setup = member->variants->setup;
    Generated generated;
    if (!variants_generate(member->variants, arena, point, &generated))
        return false;
    *record = (VariantRecord){.code = generated.key,
                              .knobs = variants_knobs(member->variants, arena, point),
                              .timeout = workload_timeout(setup),
                              .stamp = setup_stamp(setup)};
    if (generated.estimate)
        figures_fill(arena, record, generated.estimate);
    if (!generated.code)
        outcome_fail(&record->outcome, STATUS_REJECTED, "%s", generated.refusal);
    record->outcome.unchecked = generated.code;
    return true;
}

static void *work(void *context)
{
    Member *member = context;
    Crew *crew = member->crew;
    arena_release(&member->arena);
    int i = atomic_fetch_add(&crew->next, 1);
    while (i < crew->count && estimate(member, &crew->points[i], &crew->records[i]))
        i = atomic_fetch_add(&crew->next, 1);
    return NULL;
}

bool crew_estimate(Crew *crew, const Point *points, int count, VariantRecord *records)
{
    crew->points = points;
    crew->records = records;
    crew->count = count;
    atomic_store(&crew->next, 0);
    Member *end = crew->members + crew->member_count;
    for (Member *member = crew->members + 1; member < end; member++)
        member->started = pthread_create(&member->thread, NULL, work, member) == 0;
    work(crew->members);

    Diagnostic *diagnostic = crew->members->variants->setup->diagnostic;
    for (Member *member = crew->members + 1; member < end; member++) {
        if (member->started)
            pthread_join(member->thread, NULL);
        if (member->diagnostic.failed && !diagnostic->failed)
            *diagnostic = member->diagnostic;
    }
    return !diagnostic->failed;
}
