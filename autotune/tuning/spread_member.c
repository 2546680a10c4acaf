#include "autotune/tuning/spread.h"

/* The leader knows which codes have a result, or will have one from another member. */
static bool ask_which(Member *member, Candidate *candidates, int count, Letter *reply)
{
    Letter keys = letter_start(LETTER_KEYS);
    Key stamp = setup_stamp(&member->setup);
    LETTER_PASS(&keys, stamp);
    for (int i = 0; i < count; i++)
        LETTER_PASS(&keys, candidates[i].generated.key);
    post_send(member->post, 0, &keys);
    return member_expect(member, LETTER_WANTED, reply);
}

bool member_build(Member *member, Letter *request, Letter *answer)
{
    (void)answer;
    Built *built = &member->built;
    int count, code_count = 0;
    const Point *points = letter_pass_array(request, NULL, &count, sizeof *points);
    Candidate *candidates = ARENA_NEW(&built->arena, Candidate, count);
    for (int i = 0; i < count; i++)
        if (!setup_continues(&member->setup, "generating") ||
            !variants_generate(&member->variants, &built->arena, &points[i],
                               &candidates[i].generated))
            return false;
    Letter reply;
    if (!ask_which(member, candidates, count, &reply))
        return false;

    const Code **codes = ARENA_NEW(&built->arena, const Code *, count);
    Outcome *outcomes = ARENA_NEW(&built->arena, Outcome, count);
    for (int i = 0; i < count; i++) {
        bool wanted;
        LETTER_PASS(&reply, wanted);
        if (wanted && candidates[i].generated.code) {
            candidates[i].built = &outcomes[code_count];
            codes[code_count++] = candidates[i].generated.code;
        }
        LIST_PUSH(&built->arena, built->candidates, candidates[i]);
        LIST_PUSH(&built->arena, built->wanted, wanted);
    }
    letter_release(&reply);
    return code_count == 0 ||
           tester_build(member->workload.tester, codes, code_count, outcomes, &member->diagnostic);
}

static bool measure(Member *member, int index, double *best_seconds)
{
    const Setup *setup = &member->setup;
    Tester *tester = member->workload.tester;
    const Candidate *candidate = &member->built.candidates.items[index];
    VariantRecord record;
    double start = clock_seconds();
    if (examine_begin(setup, candidate, &record) &&
        !examine_time(setup, tester, candidate, *best_seconds, &record))
        return false;
    double timed = clock_seconds();
    /* Ctrl-C may have reached the compiler or the worker too, which is no fault of theirs. */
    if (!examine_count(setup, tester, candidate, &member->built.arena, &record) ||
        !setup_continues(setup, "recording"))
        return false;
    double seconds = record.outcome.timing.seconds;
    if (record.outcome.status == STATUS_OK && (*best_seconds == 0 || seconds < *best_seconds))
        *best_seconds = seconds;

    Letter result = letter_start(LETTER_RESULT);
    ResultHead head = {index, timed - start, clock_seconds() - timed};
    LETTER_PASS(&result, head);
    letter_pass_record(&result, &record);
    post_send(member->post, 0, &result);
    return true;
}

bool member_measure(Member *member, Letter *request, Letter *answer)
{
    (void)answer;
    Built *built = &member->built;
    double best_seconds;
    LETTER_PASS(request, best_seconds);
    bool going = true;
    for (int i = 0; going && i < built->candidates.count; i++)
        going = !built->wanted.items[i] || measure(member, i, &best_seconds);
    arena_release(&built->arena);
    *built = (Built){0};
    return going;
}
