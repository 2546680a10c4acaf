/* What the ranks of one run say to each other. They are the same build of whet, so structures
 * without pointers travel as they are. One function both writes and reads each kind of content:
 * `pass` adds to a new letter, and takes from one that was received. */
#ifndef WHET_AUTOTUNE_TEAM_LETTER_H
#define WHET_AUTOTUNE_TEAM_LETTER_H

#include "autotune/database/records.h"
#include "autotune/tuning/setup.h"
#include "backends/system/files.h"

typedef enum {
    /* From the leader. Each of these ends in LETTER_DONE or LETTER_FAILED. */
    LETTER_OPEN,
    LETTER_BUILD,    /* points; answered first by LETTER_KEYS */
    LETTER_MEASURE,  /* all that was built; answered first by a LETTER_RESULT for each */
    LETTER_ESTIMATE, /* points */
    LETTER_VENDOR,   /* designs for the vendor's tools */

    LETTER_WANTED, /* which of the keys to build */
    LETTER_CLOSE,  /* ends any work at once, and is answered by LETTER_CLOSED */
    LETTER_FINISH,

    /* From a member. */
    LETTER_GREETING,
    LETTER_KEYS,
    LETTER_RESULT,
    LETTER_DONE,
    LETTER_FAILED,
    LETTER_CLOSED,
} LetterKind;

/* It owns its bytes, and all that is read from it lives as long as they do. */
typedef struct {
    LetterKind kind;
    int rank; /* that it came from */
    bool reading;
    Arena arena;
    char *bytes;
    size_t size, capacity, position;
} Letter;

Letter letter_start(LetterKind kind);
Letter letter_from_bytes(int rank, Bytes bytes); /* copies them */
void letter_release(Letter *letter);

#define LETTER_PASS(letter, object) letter_pass(letter, &(object), sizeof(object))
void letter_pass(Letter *letter, void *object, size_t size);
void letter_pass_bytes(Letter *letter, Bytes *bytes);
void letter_pass_text(Letter *letter, const char **text); /* NULL too */

/* Returns the items: those given, or those read. */
void *letter_pass_array(Letter *letter, const void *items, int *count, size_t item_size);

/* All but the watch. */
void letter_pass_options(Letter *letter, SetupOptions *options);
void letter_pass_record(Letter *letter, VariantRecord *record);

#endif
