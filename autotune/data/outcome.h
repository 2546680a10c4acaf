/* What became of one variant. */
#ifndef WHET_AUTOTUNE_OUTCOME_H
#define WHET_AUTOTUNE_OUTCOME_H

#include <stdbool.h>

typedef enum {
    STATUS_OK,
    STATUS_REJECTED,
    STATUS_BUILD_FAILED,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_WRONG,
    STATUS_COUNT
} Status;

/* Where a time comes from, the most trusted first. Times of different bases are never ranked. */
typedef enum { BASIS_MEASURED, BASIS_REPORT, BASIS_MODEL, BASIS_COUNT } Basis;

/* Where the values that variants must give come from. */
typedef enum { REFERENCE_ALGORITHM, REFERENCE_FILES, REFERENCE_FIRST_VARIANT } ReferenceKind;

typedef struct {
    double seconds;   /* of one call: the median */
    double low, high; /* its 95% confidence interval */
    int samples;      /* 0: it was not timed */
} Timing;

typedef struct {
    Status status;
    char message[1024]; /* empty when ok */
    Timing timing;
    double count;            /* of the objective, from tester_compare where that is not time */
    double transfer_seconds; /* on a device: inputs in and outputs out, once; otherwise 0 */

    /* Of wrong values: the largest error, and the tolerance. Both are shares of the largest
     * expected magnitude, but for integers, whose error is the difference itself. Otherwise 0. */
    double error, tolerance;

    int rank;       /* that tried it, in a run under MPI; 0 is the one that holds the finals */
    bool unchecked; /* ok as far as an estimate goes: its code has not been run */
    int returned;   /* by a C function: a RETURN_ value */
    bool cut_off;   /* a timeout only in that it was far slower than the best; it may be right */
    bool tied;      /* tester_compare could not tell it from the fastest; true of that one too */
} Outcome;

/* Sets the status and the message. Returns false. */
bool outcome_fail(Outcome *outcome, Status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

const char *status_name(Status status);         /* "build_failed" */
const char *reference_name(ReferenceKind kind); /* "first_variant" */
const char *basis_name(Basis basis);

#endif
