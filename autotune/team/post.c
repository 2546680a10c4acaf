#include "autotune/team/post.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* A wait adds this share to its own length, so a long one hardly disturbs what is being timed. */
static const double nap_share = 1. / 16, shortest_nap = 1e-4, longest_nap = 8e-3;

void post_send(const Post *post, int rank, Letter *letter)
{
    post->send(post->context, rank, (Bytes){letter->bytes, letter->size});
    letter_release(letter);
}

void post_signal(const Post *post, int rank, LetterKind kind)
{
    Letter letter = letter_start(kind);
    post_send(post, rank, &letter);
}

bool post_await(const Post *post, Watch watch, const char *activity, Letter *letter,
                Diagnostic *diagnostic)
{
    double start = clock_seconds();
    while (watch_continues(watch, activity, diagnostic)) {
        if (post->receive(post->context, letter))
            return true;
        if (post->failure && post->failure->failed)
            return diagnose(diagnostic, NO_POSITION, "%s", post->failure->text);
        double nap = fmin(fmax(nap_share * (clock_seconds() - start), shortest_nap), longest_nap);
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, NULL);
    }
    return false;
}

typedef struct {
    Arena arena;
    LIST(Letter) letters;
    int taken;
} Tray;

struct Relay {
    const Post *outer;
    pthread_mutex_t mutex;
    Tray for_leader, for_member;
};

static void put(Relay *relay, Tray *tray, Bytes bytes)
{
    pthread_mutex_lock(&relay->mutex);
    LIST_PUSH(&tray->arena, tray->letters, letter_from_bytes(0, bytes));
    pthread_mutex_unlock(&relay->mutex);
}

static bool take(Relay *relay, Tray *tray, Letter *letter)
{
    pthread_mutex_lock(&relay->mutex);
    bool found = tray->taken < tray->letters.count;
    if (found)
        *letter = tray->letters.items[tray->taken++];
    else
        tray->taken = tray->letters.count = 0;
    pthread_mutex_unlock(&relay->mutex);
    return found;
}

static void leader_send(void *context, int rank, Bytes bytes)
{
    Relay *relay = context;
    if (rank == 0)
        put(relay, &relay->for_member, bytes);
    else
        relay->outer->send(relay->outer->context, rank, bytes);
}

static bool leader_receive(void *context, Letter *letter)
{
    Relay *relay = context;
    return take(relay, &relay->for_leader, letter) ||
           relay->outer->receive(relay->outer->context, letter);
}

static void member_send(void *context, int rank, Bytes bytes)
{
    Relay *relay = context;
    (void)rank;
    put(relay, &relay->for_leader, bytes);
}

static bool member_receive(void *context, Letter *letter)
{
    Relay *relay = context;
    return take(relay, &relay->for_member, letter);
}

Relay *relay_open(Arena *arena, const Post *outer, Post *leader, Post *member)
{
    Relay *relay = ARENA_NEW(arena, Relay, 1);
    relay->outer = outer;
    pthread_mutex_init(&relay->mutex, NULL);
    *leader = (Post){0, outer->size, relay, leader_send, leader_receive, outer->failure};
    *member = (Post){0, outer->size, relay, member_send, member_receive};
    return relay;
}

void relay_close(Relay *relay)
{
    Tray *trays[] = {&relay->for_leader, &relay->for_member};
    for (int i = 0; i < COUNT_OF(trays); i++) {
        for (Letter letter; take(relay, trays[i], &letter);)
            letter_release(&letter);
        arena_release(&trays[i]->arena);
    }
    pthread_mutex_destroy(&relay->mutex);
}
