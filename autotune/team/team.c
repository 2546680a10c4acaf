#include "autotune/team/team.h"

#include "autotune/team/member.h"
#include "core/base/text.h"

#include <pthread.h>
#include <string.h>

struct Team {
    Arena arena;
    TeamOptions options;
    Post post, member_post;
    Relay *relay;
    pthread_t thread;
    bool has_thread;
    Seat *seats;
    NameList notes; /* that the user has had */
};

static void *serve_here(void *context)
{
    Team *team = context;
    member_serve(&team->member_post, team->options.command, team->options.stop);
    return NULL;
}

static bool seat_members(Team *team, const Greeting *greetings, Diagnostic *diagnostic)
{
    for (int rank = 0; rank < team->post.size; rank++) {
        const Greeting *greeting = &greetings[rank];
        Seat *seat = &team->seats[rank];
        seat->host = greeting->host;
        seat->cores = greeting->cores;
        seat->is_same_build = key_equal(&greeting->build, &greetings->build);
        while (!key_equal(&greetings[seat->site].lock, &greeting->lock))
            seat->site++;
        if (!key_equal(&greeting->command, &greetings->command))
            return diagnose(diagnostic, NO_POSITION,
                            "rank %d was given another command than `whet %s`; the ranks of one "
                            "job tune together, so start a job for each command",
                            rank, team->options.command);
    }
    return true;
}

bool team_open(Team **opened, const Post *post, const TeamOptions *options, Diagnostic *diagnostic)
{
    Arena arena = {0};
    Team *team = *opened = ARENA_NEW(&arena, Team, 1);
    *team = (Team){arena, *options};
    team->seats = ARENA_NEW(&team->arena, Seat, post->size);
    team->relay = relay_open(&team->arena, post, &team->post, &team->member_post);
    int error = pthread_create(&team->thread, NULL, serve_here, team);
    team->has_thread = error == 0;
    if (error)
        return diagnose(diagnostic, NO_POSITION, "cannot start a thread: %s", strerror(error));

    Greeting *greetings = ARENA_NEW(&team->arena, Greeting, post->size);
    for (int i = 0; i < post->size; i++) {
        Letter letter;
        if (!post_await(&team->post, options->stop, "", &letter, diagnostic))
            return false;
        LETTER_PASS(&letter, greetings[letter.rank]);
        letter_release(&letter);
    }
    return seat_members(team, greetings, diagnostic);
}

void team_close(Team *team)
{
    for (int rank = 0; rank < team->post.size; rank++)
        post_signal(&team->post, rank, LETTER_FINISH);
    if (team->has_thread)
        pthread_join(team->thread, NULL);
    relay_close(team->relay);
    Arena arena = team->arena;
    arena_release(&arena);
}

int team_size(const Team *team)
{
    return team->post.size;
}

const Seat *team_seat(const Team *team, int rank)
{
    return &team->seats[rank];
}

void team_send(Team *team, int rank, Letter *letter)
{
    team->seats[rank].busy = true;
    post_send(&team->post, rank, letter);
}

static bool receive(Team *team, Watch watch, const char *activity, Letter *letter,
                    Diagnostic *diagnostic)
{
    if (!post_await(&team->post, watch, activity, letter, diagnostic))
        return false;
    Seat *seat = &team->seats[letter->rank];
    seat->busy &= letter->kind != LETTER_DONE && letter->kind != LETTER_FAILED;
    if (letter->kind == LETTER_FAILED) {
        letter_pass_text(letter, &seat->failure);
        seat->failure = arena_format(&team->arena, "%s", seat->failure);
        seat->enlisted = false;
    }
    return true;
}

static bool failed_alike(const Seat *one, const Seat *other)
{
    return one->failure && other->failure && strcmp(one->failure, other->failure) == 0;
}

/* Of all the ranks that failed as this one did. What fails on rank 0 too ends the run instead. */
static void note_failure(Team *team, int rank)
{
    const Seat *seat = &team->seats[rank];
    if (!seat->failure || failed_alike(seat, team->seats))
        return;
    int first = -1, others = 0;
    for (int i = team->post.size - 1; i > 0; i--)
        if (failed_alike(seat, &team->seats[i])) {
            others += first >= 0;
            first = i;
        }
    Text text = {.arena = &team->arena};
    text_append(&text, "rank %d on %s", first, team->seats[first].host);
    if (others)
        text_append(&text, " and %d more", others);
    text_append(&text, " take%s no part: %s", others ? "" : "s", seat->failure);
    if (name_list_has(team->notes, text_string(&text)))
        return;
    LIST_PUSH(&team->arena, team->notes, text_string(&text));
    team->options.note(team->options.context, text_string(&text));
}

bool team_receive(Team *team, Watch watch, const char *activity, Letter *letter,
                  Diagnostic *diagnostic)
{
    if (!receive(team, watch, activity, letter, diagnostic))
        return false;
    if (letter->kind == LETTER_FAILED)
        note_failure(team, letter->rank);
    return true;
}

bool team_fail(const Team *team, Diagnostic *diagnostic)
{
    return diagnose(diagnostic, NO_POSITION, "%s", team->seats->failure);
}

static void invite(Team *team, int rank, Invitation *invitation)
{
    Letter letter = letter_start(LETTER_OPEN);
    invitation_pass(&letter, invitation);
    team->seats[rank].opened = team->seats[rank].enlisted = true;
    team->seats[rank].failure = NULL;
    team_send(team, rank, &letter);
}

static bool is_anyone_busy(const Team *team)
{
    for (int rank = 0; rank < team->post.size; rank++)
        if (team->seats[rank].busy)
            return true;
    return false;
}

/* Data may be large, so it goes only to a member that has asked for it. */
static bool hear_invited(Team *team, const Setup *setup, Arena *arena, Invitation *invitation)
{
    Letter letter;
    if (!receive(team, setup->options.watch, "waiting for the ranks", &letter, setup->diagnostic))
        return false;
    bool lacks_data = false;
    if (letter.kind == LETTER_FAILED)
        LETTER_PASS(&letter, lacks_data);
    bool going = !lacks_data || invitation_add_data(invitation, arena, setup);
    if (lacks_data && going)
        invite(team, letter.rank, invitation);
    letter_release(&letter);
    return going;
}

bool team_enlist(Team *team, Variants *variants, const Key *problem)
{
    const Setup *setup = variants->setup;
    Arena arena = {0};
    Invitation invitation;
    bool going = invitation_make(&invitation, &arena, variants, problem);
    for (int rank = 0; going && rank < team->post.size; rank++)
        if (team->seats[rank].is_same_build)
            invite(team, rank, &invitation);
        else
            team->seats[rank].failure = "its whet is another build than rank 0's";
    while (going && is_anyone_busy(team))
        going = hear_invited(team, setup, &arena, &invitation);
    arena_release(&arena);
    for (int rank = 1; going && rank < team->post.size; rank++)
        note_failure(team, rank);
    return going && (team->seats->enlisted || team_fail(team, setup->diagnostic));
}

void team_dismiss(Team *team)
{
    int open = 0;
    for (int rank = 0; rank < team->post.size; rank++) {
        Seat *seat = &team->seats[rank];
        if (seat->opened)
            post_signal(&team->post, rank, LETTER_CLOSE);
        open += seat->opened;
        seat->opened = seat->enlisted = seat->busy = false;
    }
    Letter letter;
    while (open > 0 && post_await(&team->post, team->options.stop, "", &letter, &(Diagnostic){0})) {
        open -= letter.kind == LETTER_CLOSED;
        letter_release(&letter);
    }
}

typedef struct {
    int first, count;
} Span;

typedef struct {
    Arena arena;
    LIST(Span) waiting;
    Span *given; /* to each rank */
} Sharing;

static void cut_into_spans(const Team *team, Sharing *sharing, int count)
{
    int members = 0;
    for (int rank = 0; rank < team->post.size; rank++)
        members += team->seats[rank].enlisted;
    for (int end = count; end > 0; members--) {
        int length = members > 1 ? (end + members - 1) / members : end;
        end -= length;
        LIST_PUSH(&sharing->arena, sharing->waiting, (Span){end, length});
    }
}

static void hand_out(Team *team, const Chores *chores, Sharing *sharing)
{
    for (int rank = 0; rank < team->post.size && sharing->waiting.count > 0; rank++) {
        if (!team->seats[rank].enlisted || team->seats[rank].busy)
            continue;
        Span span = sharing->given[rank] = sharing->waiting.items[--sharing->waiting.count];
        Letter request = letter_start(chores->kind);
        chores->ask(chores->context, span.first, span.count, &request);
        team_send(team, rank, &request);
    }
}

bool team_share(Team *team, const Chores *chores, const Setup *setup)
{
    Sharing sharing = {0};
    sharing.given = ARENA_NEW(&sharing.arena, Span, team->post.size);
    cut_into_spans(team, &sharing, chores->count);
    hand_out(team, chores, &sharing);
    bool going = true;
    Letter answer;
    while (going && is_anyone_busy(team)) {
        going =
            team_receive(team, setup->options.watch, chores->activity, &answer, setup->diagnostic);
        if (!going)
            break;
        Span span = sharing.given[answer.rank];
        if (answer.kind == LETTER_FAILED)
            LIST_PUSH(&sharing.arena, sharing.waiting, span);
        else
            going = chores->hear(chores->context, span.first, span.count, &answer);
        letter_release(&answer);
        hand_out(team, chores, &sharing);
    }
    going = going && (sharing.waiting.count == 0 || team_fail(team, setup->diagnostic));
    arena_release(&sharing.arena);
    return going;
}
