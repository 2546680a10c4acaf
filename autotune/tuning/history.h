/* The recorded results of one problem that still stand: those of points in the present space, whose
 * knobs generate the very code that was run. */
#ifndef WHET_AUTOTUNE_HISTORY_H
#define WHET_AUTOTUNE_HISTORY_H

#include "autotune/database/records.h"
#include "autotune/tuning/variants.h"
#include "core/base/map.h"

/* A few words of a result. The rest stays in the database. */
typedef struct {
    int64_t id;
    Key code;
    Status status;
    double seconds;
    double count;            /* of the history's objective */
    const Key *lost_to;      /* the winner of the latest finals among it and others; or NULL */
    const uint16_t *choices; /* of its point, up to the last that is not 0 */
    uint8_t choice_count;
    int rank;          /* that timed it last */
    float utilisation; /* of an FPGA design */
    bool unchecked;    /* it has an estimate, and cannot win until it is validated */
    bool cached;       /* an earlier run recorded it */
    bool tied;         /* with the winner */
    bool on_front;     /* of an FPGA's designs: no other is both faster and smaller */
} Entry;

/* A zeroed History is empty. */
typedef struct History {
    Arena arena;
    Database *database;
    ProblemRecord problem;
    const char *objective; /* the counter that ranks the entries; NULL for time */
    LIST(Entry) entries;   /* in the order tried */
    double spent;          /* seconds that tuning them took */
    double best_seconds;   /* the least among them; 0 if none has a time */
    Map victors;           /* the keys that entries have lost to, by their text */
    bool builds_again;     /* so a recorded failure to build does not stand */

    /* Set by history_judge. */
    const Entry *winner; /* NULL: none is valid */
    bool selected;       /* finals have been held among exactly these entries, */
    double budget;       /* at the end of a run of so many seconds */

    /* Of an FPGA. Either may be NULL. */
    struct History *earlier; /* on the less trusted basis that chose these entries */
    const char *shortfall;   /* what the run left undone */
} History;

/* Fills an empty history, and judges it. The problem's strings must outlive it. */
bool history_load(History *history, Database *database, const ProblemRecord *problem,
                  Variants *variants);

/* Where no entry is valid, drops those that failed to build, for the run to try again: the cause
 * may have been a library or a tool that has since been installed. */
bool history_doubt_builds(History *history, Variants *variants);

void history_release(History *history);

/* Whether a result holds for this run, given that its code is current: a timeout holds only under
 * a limit no longer than its own, or beside a variant as fast as the one that it lost to. */
bool history_accepts(const History *history, const Setup *setup, const VariantRecord *record);

/* Whether it has the counts that the run asks for. Until it has, it is no part of the history. */
bool history_is_counted(const Setup *setup, const VariantRecord *record);

/* What is to be least: the time, or the objective's count. Below, `fastest` goes by this. */
double history_cost(const History *history, const Entry *entry);

/* That of a record, for a search: above 0, or SEARCH_FAILED; NaN if the record has none. */
double history_search_cost(const History *history, const VariantRecord *record);

void history_add(History *history, const Point *point, const VariantRecord *record, bool cached);

/* Records a new outcome for every entry with this code. A valid one changes only the cost. */
bool history_revise(History *history, const Key *code, const Outcome *outcome);

/* Finds the winner: that of the finals among these entries, if they were held; otherwise the
 * fastest that has not lost other finals to one of them. */
bool history_judge(History *history);

/* Records the result of finals among these entries, and judges them. */
bool history_select(History *history, SelectionRecord *selection);

/* Whether some entry is settled: unlike a report that rejects a design, a vendor's step that failed
 * says nothing of it. */
bool history_has_verdict(const History *history);

/* The most trusted of this history and the earlier ones that has a verdict; failing any, the first.
 */
const History *history_decisive(const History *history);

/* The first entry with this code, or NULL. */
Entry *history_find(const History *history, const Key *code);

/* The valid entries, fastest first and those without a time last, one for each distinct code. */
typedef LIST(const Entry *) EntryList;
EntryList history_by_speed(const History *history, Arena *arena);

/* False for a build that failed or ran out of time, which may be no fault of the variant's. */
bool entry_is_settled(const Entry *entry);

Point entry_point(const Entry *entry);

#endif
