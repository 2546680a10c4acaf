#include "apps/whet/job.h"

#include "apps/whet/interrupt.h"
#include "autotune/team/member.h"
#include "autotune/team/team.h"
#include "backends/ranks/ranks.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For a signal that was sent to all ranks to reach rank 0. */
enum { SIGNAL_MICROSECONDS = 200000 };

struct Job {
    Ranks *ranks;
    Diagnostic failure;
};

static void free_message(Message *message)
{
    free(message);
}

static void send_bytes(void *context, int rank, Bytes bytes)
{
    Job *job = context;
    Message *message = malloc(sizeof *message + bytes.size);
    if (!message) {
        ranks_fail(job->ranks, "out of memory");
        return;
    }
    *message =
        (Message){true, rank, .data = message + 1, .bytes = bytes.size, .ended = free_message};
    memcpy(message->data, bytes.data, bytes.size);
    if (!ranks_start(job->ranks, message, &job->failure))
        free(message);
}

static bool receive_letter(void *context, Letter *letter)
{
    Job *job = context;
    Envelope found;
    if (!ranks_probe(job->ranks, RANK_ANY, 0, &found, &job->failure) || found.peer == RANK_NONE)
        return false;
    Arena arena = {0};
    void *data = arena_allocate(&arena, found.bytes);
    bool received = ranks_receive(job->ranks, found.peer, 0, data, found.bytes, &job->failure);
    if (received)
        *letter = letter_from_bytes(found.peer, (Bytes){data, found.bytes});
    arena_release(&arena);
    return received;
}

static bool is_undisturbed(void *context, const char *activity)
{
    (void)context, (void)activity;
    return !interrupt_signal();
}

static void note(void *call, const char *text)
{
    call_note(call, "%s", text);
}

static const char *describe_command(Call *call, const Command *command)
{
    Text text = {.arena = &call->arena};
    text_append(&text, "%s", command->name);
    for (int i = 0; i < call->arguments.operands.count; i++)
        text_append(&text, " %s", call->arguments.operands.items[i]);
    return text_string(&text);
}

ExitStatus job_run(Call *call, const Command *command)
{
    Job *job = calloc(1, sizeof *job);
    if (!job || !(job->ranks = ranks_open((Watch){0}, &call->diagnostic))) {
        free(job);
        return EXIT_MISTAKE;
    }
    call->job = job;
    const RankFacts *facts = ranks_facts(job->ranks);
    Post post = {facts->rank, facts->size, job, send_bytes, receive_letter, &job->failure};
    TeamOptions options = {describe_command(call, command), {is_undisturbed}, note, call};
    if (facts->rank > 0) {
        call->is_member = true;
        interrupt_end_quietly();
        if (!member_serve(&post, options.command, options.stop)) {
            usleep(SIGNAL_MICROSECONDS);
            ranks_fail(job->ranks, "interrupted");
        }
        return EXIT_OK;
    }
    ExitStatus status = EXIT_MISTAKE;
    if (team_open(&call->team, &post, &options, &call->diagnostic) && !call->diagnostic.failed)
        status = command->run(call);
    team_close(call->team);
    return status;
}

void job_leave(Job *job)
{
    interrupt_end_quietly();
    ranks_close(job->ranks, &job->failure);
    free(job);
}
