/* What the tuner stores: problems, their variants' results, and the selections among those. Each
 * write is committed before it returns. Strings that are read live in the arena given. */
#ifndef WHET_AUTOTUNE_RECORDS_H
#define WHET_AUTOTUNE_RECORDS_H

#include "autotune/data/outcome.h"
#include "autotune/database/database.h"
#include "backends/system/key.h"
#include "core/base/arena.h"

#include <stdint.h>

/* A kernel at one set of sizes, with one set of data, on one device. Its variants' times
 * all have one basis, so an FPGA has up to three problems with the same key. */
typedef struct {
    int64_t id;
    Key key;       /* covers all of that, the threads, the tolerance and the algorithm */
    Key algorithm; /* the algorithm and the tolerance alone */
    Basis basis;
    const char *kernel, *target, *device, *driver;
    int threads;
    const char *sizes;     /* a JSON object */
    const char *data;      /* the folder of --data, or NULL */
    double flops;          /* 0: the kernel does not say */
    const char *precision; /* of those flops: "f32" or "f64"; NULL if no argument is of either */
    int64_t bytes;
    ReferenceKind reference;
    double reference_seconds; /* 0: unknown */
} ProblemRecord;

typedef LIST(ProblemRecord) ProblemRecords;

/* Adds the problem if it is new, and sets its id. A reference time is kept or filled in. */
bool records_save_problem(Database *database, ProblemRecord *problem);

/* Every problem of the kernel, or with NULL of any, the latest first. */
bool records_problems(Database *database, Arena *arena, const char *kernel,
                      ProblemRecords *problems);

/* What is known of an FPGA design. Any text may be NULL. */
typedef struct {
    int64_t cycles;
    double clock_mhz;
    const char *resources;  /* a JSON object */
    double utilisation;     /* the largest share of any die's budget of any resource */
    const char *limited_by; /* what sets its time */
    const char *validation; /* how it was validated */
} DesignRecord;

typedef struct {
    int64_t id; /* rises in the order recorded; 0: there is no such record */
    Key code;
    const char *knobs; /* a JSON object */
    Outcome outcome;
    const char *counters; /* a JSON object, or NULL */
    double timeout;       /* the limit that it ran under */
    double outrun_by;     /* the time to beat, if it was cut off */
    double spent;         /* its share of the tuning time */
    Key lost_to;          /* the winner of its latest selection by time, if that is another code */
    DesignRecord design;

    /* The state of the kernel's files, of whet and of the device when `code` was last compared with
     * what the knobs generate, and how that came out. */
    Key stamp;
    bool stamp_agrees;
} VariantRecord;

/* Writes between these two are committed together, which is far quicker for many. The second takes
 * whether all went well, rolls back if not, and returns whether all still has. */
bool records_begin(Database *database);
bool records_end(Database *database, bool written);

/* Adds the variant, or replaces the one with the same knobs and code, and sets its id. */
bool records_save_variant(Database *database, int64_t problem, VariantRecord *variant);

/* The problem's first variant with an id above `after`. */
bool records_next_variant(Database *database, Arena *arena, int64_t problem, int64_t after,
                          VariantRecord *variant);

/* The variant with this code and these knobs, or else the latest with this code. */
bool records_find_variant(Database *database, Arena *arena, int64_t problem, const Key *code,
                          const char *knobs, VariantRecord *variant);

/* Gives a new outcome to every variant that has this code. */
bool records_revise(Database *database, int64_t problem, const Key *code, const Outcome *outcome);

/* Says how every variant with this code was validated. */
bool records_note_validation(Database *database, int64_t problem, const Key *code, const char *how);

/* Gives them a new figure of one counter. */
bool records_recount(Database *database, int64_t problem, const Key *code, const char *counter,
                     double count);

/* Stores `stamp` and `stamp_agrees`, if the database was opened to record. */
bool records_restamp(Database *database, const VariantRecord *variant);

/* How the finals among one set of variants came out. Variants go by their codes. */
typedef struct {
    bool found;
    Key members;
    const char *objective; /* a counter's name; NULL for time */
    Key winner;            /* zeroed when no variant was valid */
    const char *ties;   /* a JSON array of the finalists that were as fast, the winner included */
    const char *source; /* the winner's, or NULL; it is not read back */
    double budget_seconds;
} SelectionRecord;

/* The variants whose ids are given have lost to its winner, unless they have its code. */
bool records_save_selection(Database *database, int64_t problem, const SelectionRecord *selection,
                            const int64_t *ids, int count);

/* Keeps the source of a winner. */
bool records_save_source(Database *database, const Key *code, const char *source);

/* Looks up its members and objective. */
bool records_find_selection(Database *database, Arena *arena, int64_t problem,
                            SelectionRecord *selection);

/* A JSON array of the codes that have won any selection of the problem by time. */
bool records_winners(Database *database, Arena *arena, int64_t problem, const char **winners);

#endif
