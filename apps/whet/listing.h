/* The formats in which `whet results` writes rows. A new one is a row of the table in listing.c. */
#ifndef WHET_APPS_LISTING_H
#define WHET_APPS_LISTING_H

#include "autotune/database/json.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    json_t *columns; /* their names */
    json_t *last;    /* the row before; NULL until there is one */
} Listing;

/* Rows are as autotune/database/results.h gives them. `begin` and `end` may be NULL. */
typedef struct {
    const char *name;
    const char *ending; /* of a file's name, which chooses it */
    void (*begin)(Listing *listing);
    void (*row)(Listing *listing, Arena *arena, json_t *row);
    void (*end)(Listing *listing);
} ListingFormat;

/* The default first; NULL past the last. */
const ListingFormat *listing_format(int index);

#endif
