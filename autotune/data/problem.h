/* A kernel's arguments at one set of sizes: the data that every variant starts from, and the
 * values that it must give. The arrays lie in memory that worker processes can map. */
#ifndef WHET_AUTOTUNE_PROBLEM_H
#define WHET_AUTOTUNE_PROBLEM_H

#include "backends/backend.h"

/* One argument. It holds no pointers, so it can pass between processes. */
typedef struct {
    char name[200];
    ArgumentKind kind;
    Type type;
    Value value; /* of a size or scalar */

    ArrayKind role; /* input, output or in-out */
    int rank;
    bool column_major;
    int64_t shape[LIMIT_RANK],
        lower_bounds[LIMIT_RANK]; /* in the order of the author's subscripts */
    int64_t elements;
    size_t bytes;
    size_t initial, expected, result; /* offsets into the problem's memory */
    bool given;                       /* a file has expected values, which wait in `result` */
    double magnitude;                 /* the largest finite expected magnitude */
    double tolerance;                 /* as a share of it; 0 for integers */
} Slot;

typedef struct {
    Slot *slots; /* in the order declared */
    int slot_count;
    int descriptor;
    char *memory;
    size_t memory_bytes;

    /* Covers the sizes, data, expected files, tolerance and algorithm. It is known before the
     * reference is computed. */
    Key key;
    int64_t traffic_bytes; /* read once plus written once, for a figure in GB/s */
    bool random;           /* no file or hook gave the data */

    /* Set by reference_compute. */
    bool has_expected;
    double reference_seconds; /* the unscheduled algorithm on one CPU thread; 0 if too slow */
    Diagnostic disagreement;  /* between the algorithm and an expected file: no variant passes */
} Problem;

typedef struct {
    const int64_t *sizes;
    const char *folder; /* of --data, or NULL */
    uint64_t seed;

    /* For k:data. Without a folder it is called once the random defaults are in place, and may
     * change any scalar's value and the initial values of any input or in-out array. */
    bool (*fill)(void *context, Problem *problem, Diagnostic *diagnostic);
    void *context;
} ProblemOptions;

/* `kernel` is the unscheduled algorithm. A problem that failed to open needs no closing. */
bool problem_open(Problem *problem, Unit *unit, const Kernel *kernel, const ProblemOptions *options,
                  Diagnostic *diagnostic);
void problem_close(Problem *problem);

/* Solves for the sizes from the shapes of the folder's files. On entry `sizes` holds the defaults,
 * or the user's values where `fixed` says so; those that no shape involves stay as they are. */
bool problem_solve_sizes(Unit *unit, const Kernel *kernel, const char *folder, const bool *fixed,
                         int64_t *sizes, Diagnostic *diagnostic);

typedef struct {
    const Expr *extent;
    int64_t value;
    const char *path; /* with the dimension, what gave the value */
    int dimension;
} Equation;

typedef LIST(Equation) EquationList;

/* The same from any equations, which the caller checks afterwards. Returns the number of a size
 * that they leave open, or -1. */
int sizes_solve(Unit *unit, const Kernel *kernel, EquationList equations, const bool *fixed,
                int64_t *sizes);

/* Writes what tester_run fetched: NAME.npy for an output, and NAME_out.npy for an in-out array.
 * Elements that the algorithm never writes are 0. Makes the folder if need be. */
bool problem_write_results(const Problem *problem, const char *folder, Diagnostic *diagnostic);

/* An array before the call (an output holds poison), as it should be after it, and as it was. */
void *problem_initial(const Problem *problem, const Slot *slot);
void *problem_expected(const Problem *problem, const Slot *slot);
void *problem_result(const Problem *problem, const Slot *slot);

/* For traffic_bytes: 2 for an array that the algorithm both reads and writes, otherwise 1. */
int array_crossings(const Kernel *kernel, const Array *array);

bool slot_is_written(const Slot *slot); /* an output or in-out array */

/* "y[3][7]" */
typedef struct {
    char text[400];
} ElementName;
ElementName slot_element_name(const Slot *slot, int64_t index);

/* Each array ends where a page does, so that a worker can map it right against a guard page. The
 * bytes before it in its first page have this value, which reads as NaN. */
enum { INPUT_CANARY = 0xFF };

size_t round_to_pages(size_t bytes);

#endif
