/* How letters get from one rank to another. The tuner knows nothing of MPI: the command line
 * gives it a Post. */
#ifndef WHET_AUTOTUNE_TEAM_POST_H
#define WHET_AUTOTUNE_TEAM_POST_H

#include "autotune/team/letter.h"

/* Letters between two ranks keep their order. Neither function waits for another rank. */
typedef struct {
    int rank, size;
    void *context;
    void (*send)(void *context, int rank, Bytes bytes);
    bool (*receive)(void *context, Letter *letter); /* false if nothing has come */
    const Diagnostic *failure;                      /* set once no more can; or NULL */
} Post;

/* Sends the letter, and releases it. */
void post_send(const Post *post, int rank, Letter *letter);
void post_signal(const Post *post, int rank, LetterKind kind);

/* Sleeps until a letter comes. False, with the diagnostic set, if the watch ends the wait. */
bool post_await(const Post *post, Watch watch, const char *activity, Letter *letter,
                Diagnostic *diagnostic);

/* Rank 0 is both the leader and, on a thread, a member. `leader` reaches that thread as rank 0 and
 * the other ranks through the outer post; `member` is the thread's. */
typedef struct Relay Relay;
Relay *relay_open(Arena *arena, const Post *outer, Post *leader, Post *member);
void relay_close(Relay *relay);

#endif
