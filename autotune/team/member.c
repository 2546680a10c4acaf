#include "autotune/team/member.h"

#include "autotune/fpga/spread.h"
#include "autotune/tuning/spread.h"
#include "backends/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void greet(const Post *post, const char *command)
{
    Greeting greeting;
    memset(&greeting, 0, sizeof greeting);
    greeting.cores = cpu_usable_threads();
    gethostname(greeting.host, sizeof greeting.host - 1);
    const char *lock = getenv("WHET_LOCK");
    key_add_text(&greeting.lock, greeting.host);
    key_add_text(&greeting.lock, lock ? lock : "");
    key_add_text(&greeting.command, command);
    Arena arena = {0};
    Bytes program = {0};
    file_read(&arena, "/proc/self/exe", &program, &(Diagnostic){0});
    key_add(&greeting.build, program.data, program.size);
    arena_release(&arena);

    Letter letter = letter_start(LETTER_GREETING);
    LETTER_PASS(&letter, greeting);
    post_send(post, 0, &letter);
}

static bool keep_working(void *context, const char *activity)
{
    Member *member = context;
    if (!member->has_next)
        member->has_next = member->post->receive(member->post->context, &member->next);
    return !member->has_next && watch_continues(member->stop, activity, &(Diagnostic){0});
}

static bool take_next(Member *member, Letter *letter)
{
    if (!member->has_next)
        return post_await(member->post, member->stop, "", letter, &member->diagnostic);
    *letter = member->next;
    member->has_next = false;
    return true;
}

bool member_expect(Member *member, LetterKind kind, Letter *letter)
{
    if (!take_next(member, letter))
        return false;
    member->has_next = letter->kind != kind;
    member->next = *letter;
    return !member->has_next;
}

static void close_problem(Member *member)
{
    if (member->crew)
        crew_close(member->crew);
    arena_release(&member->built.arena);
    workload_close(&member->workload);
    variants_close(&member->variants);
    setup_close(&member->setup);
    letter_release(&member->opening);
    if (*member->folder.text)
        folder_remove(member->folder.text);
    *member = (Member){member->post, member->stop, member->next, member->has_next};
}

static bool open_workload(Member *member, const Key *wanted)
{
    const Setup *setup = &member->setup;
    Arena *arena = &member->opening.arena;
    ProblemRecord problem;
    if (setup->device.target.family == FAMILY_FPGA) {
        if (!workload_identify(setup, setup->sizes, setup->options.data, arena, &problem))
            return false;
    } else {
        if (!workload_open(&member->workload, setup, setup->sizes, setup->options.data))
            return false;
        problem = workload_record(&member->workload, arena);
    }
    return key_equal(&problem.key, wanted) ||
           diagnose(&member->diagnostic, NO_POSITION, "the kernel's data is not rank 0's");
}

static bool open_problem(Member *member, Letter *request, Letter *answer)
{
    (void)answer;
    close_problem(member);
    member->opening = *request;
    *request = (Letter){0};
    Diagnostic *diagnostic = &member->diagnostic;
    Invitation invitation;
    invitation_pass(&member->opening, &invitation);
    invitation.options.watch = (Watch){keep_working, member};

    Cache cache;
    SetupOptions options;
    if (!cache_open(&cache, diagnostic) || !cache_scratch(&cache, &member->folder, diagnostic) ||
        !invitation_unpack(&invitation, &member->opening.arena, member->folder.text, &options,
                           diagnostic))
        return false;
    Setup *setup = &member->setup;
    bool opened = setup_open(setup, &options, diagnostic);
    if (opened && !invitation_check_device(&invitation, setup))
        return false;
    opened = opened && open_workload(member, &invitation.problem);
    member->lacks_data = !opened && options.data && !invitation.has_data;
    return opened && variants_open(&member->variants, setup, setup->sizes) &&
           invitation_check_code(&invitation, &member->variants) &&
           (!member->workload.setup ||
            (workload_expect(&member->workload) &&
             workload_start(&member->workload, &setup->device, options.watch)));
}

static bool (*const handlers[])(Member *member, Letter *request, Letter *answer) = {
    [LETTER_OPEN] = open_problem,       [LETTER_BUILD] = member_build,
    [LETTER_MEASURE] = member_measure,  [LETTER_ESTIMATE] = member_estimate,
    [LETTER_VENDOR] = member_run_tools,
};

/* Work that was ended from outside has no answer. */
static void work(Member *member, Letter *request)
{
    Letter answer = letter_start(LETTER_DONE);
    if (!handlers[request->kind](member, request, &answer)) {
        letter_release(&answer);
        if (!keep_working(member, ""))
            return;
        answer = letter_start(LETTER_FAILED);
        letter_pass_text(&answer, &(const char *){member->diagnostic.text});
        LETTER_PASS(&answer, member->lacks_data);
    }
    post_send(member->post, 0, &answer);
}

bool member_serve(const Post *post, const char *command, Watch stop)
{
    greet(post, command);
    Member member = {post, stop};
    bool finished = false;
    for (Letter request; !finished && take_next(&member, &request); letter_release(&request)) {
        finished = request.kind == LETTER_FINISH;
        if (request.kind == LETTER_CLOSE) {
            close_problem(&member);
            post_signal(post, 0, LETTER_CLOSED);
        } else if (!finished) {
            work(&member, &request);
        }
    }
    close_problem(&member);
    return finished;
}
