/* All that a member needs to open the leader's problem, on a host that may have none of its files,
 * and to tell whether its results could stand beside the leader's. */
#ifndef WHET_AUTOTUNE_TEAM_INVITATION_H
#define WHET_AUTOTUNE_TEAM_INVITATION_H

#include "autotune/team/letter.h"
#include "autotune/tuning/variants.h"

typedef struct {
    const char *name; /* inside some folder */
    Bytes contents;
} Parcel;

typedef LIST(Parcel) Parcels;

void parcels_pass(Letter *letter, Parcels *parcels);
bool parcels_write(Parcels parcels, const char *folder, Diagnostic *diagnostic);

typedef struct {
    SetupOptions options;
    Device device;
    Key counters; /* those that the machine can count */
    Key problem;
    Key sample;     /* the code of a first guess, which shows much of what a host adds to it */
    Parcels kernel; /* its file and modules, unless it is shipped */
    Parcels board;  /* its file, unless it is shipped */
    Parcels data;   /* once a member has asked */
    bool has_data;
} Invitation;

/* It lives in `arena`, and in the variants. */
bool invitation_make(Invitation *invitation, Arena *arena, Variants *variants, const Key *problem);
bool invitation_add_data(Invitation *invitation, Arena *arena, const Setup *setup);
void invitation_pass(Letter *letter, Invitation *invitation);

/* The options for a member. Files that its host lacks, or has otherwise, are written to `folder`.
 */
bool invitation_unpack(const Invitation *invitation, Arena *arena, const char *folder,
                       SetupOptions *options, Diagnostic *diagnostic);

/* These say, in the setup's diagnostic, how the member differs. */
bool invitation_check_device(const Invitation *invitation, const Setup *setup);
bool invitation_check_code(const Invitation *invitation, Variants *variants);

#endif
