/* The ranks of one `mpirun whet tune`, as rank 0 leads them. It alone searches, records and prints;
 * members, of which one is a thread of its own, do the work that it hands out. */
#ifndef WHET_AUTOTUNE_TEAM_H
#define WHET_AUTOTUNE_TEAM_H

#include "autotune/team/post.h"
#include "autotune/tuning/variants.h"

typedef struct {
    const char *host;
    int site;  /* the first rank that shares its lock on timings */
    int cores; /* that it builds on */
    bool is_same_build;
    bool opened;         /* it has been sent a problem, and not yet told to close it */
    bool enlisted, busy; /* it works on that problem; it owes an answer */
    const char *failure; /* why it no longer does */
} Seat;

typedef struct {
    const char *command; /* that the ranks were given: "tune gemm_f32" */
    Watch stop;          /* any thread may ask it */
    void (*note)(void *context, const char *text);
    void *context;
} TeamOptions;

typedef struct Team Team;

/* Waits for the members, which call member_serve. Close it even after a failure. */
bool team_open(Team **team, const Post *post, const TeamOptions *options, Diagnostic *diagnostic);
void team_close(Team *team);

int team_size(const Team *team);
const Seat *team_seat(const Team *team, int rank);

/* Has every member open the problem, whose key this is. Those whose device, compilers or files are
 * unlike the leader's take no part, and the user is told. Dismiss them even after a failure. */
bool team_enlist(Team *team, Variants *variants, const Key *problem);

/* Ends whatever the members are doing, and has them close the problem. */
void team_dismiss(Team *team);

/* Sends the letter, and releases it. */
void team_send(Team *team, int rank, Letter *letter);

/* The next letter from a member; the caller releases it. After LETTER_FAILED that member is no
 * longer enlisted. */
bool team_receive(Team *team, Watch watch, const char *activity, Letter *letter,
                  Diagnostic *diagnostic);

/* Gives the failure of rank 0's own member. Returns false. */
bool team_fail(const Team *team, Diagnostic *diagnostic);

/* Work in `count` items, each range of which is one request and one answer. */
typedef struct {
    LetterKind kind;
    const char *activity;
    int count;
    void (*ask)(void *context, int first, int count, Letter *request);
    bool (*hear)(void *context, int first, int count, Letter *answer);
    void *context;
} Chores;

/* Shares them among the members. What one fails at goes to another, while there is one. */
bool team_share(Team *team, const Chores *chores, const Setup *setup);

#endif
