/* A rank that works for the leader. It opens no database and prints nothing. */
#ifndef WHET_AUTOTUNE_TEAM_MEMBER_H
#define WHET_AUTOTUNE_TEAM_MEMBER_H

#include "autotune/fpga/crew.h"
#include "autotune/team/invitation.h"
#include "autotune/team/post.h"
#include "autotune/tuning/examine.h"
#include "autotune/tuning/workload.h"
#include "backends/system/cache.h"

/* Serves until the leader finishes, and returns true; or until `stop` ends it. */
bool member_serve(const Post *post, const char *command, Watch stop);

/* A member's first letter. Its layout must not change, as it is what tells builds apart. */
typedef struct {
    Key build, command;
    Key lock; /* its host, and its file there */
    char host[256];
    int cores;
} Greeting;

/* The rest is for the functions that do a request's work. */
typedef struct {
    Arena arena;
    LIST(Candidate) candidates; /* all that have been sent since the last measuring */
    LIST(bool) wanted;
} Built;

typedef struct {
    const Post *post;
    Watch stop;
    Letter next; /* one that came in the middle of some work, which it ends */
    bool has_next;
    Diagnostic diagnostic;

    /* Of the open problem. */
    Letter opening;
    CachePath folder; /* for the leader's files */
    Setup setup;
    Variants variants;
    Workload workload;
    Built built;
    Crew *crew;
    bool lacks_data;
} Member;

/* Waits for a letter of this kind. Another ends the work. */
bool member_expect(Member *member, LetterKind kind, Letter *letter);

#endif
