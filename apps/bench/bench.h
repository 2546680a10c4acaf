/* One run of the benchmark, and its cases. A new case is a row of the table in cases.c. */
#ifndef WHET_BENCH_BENCH_H
#define WHET_BENCH_BENCH_H

#include "backends/device.h"
#include "core/schedule/schedule.h"

/* whet's speed over a rival's, in one case of a suite. */
typedef struct {
    const char *rival, *kernel;
    double ratio;
} Standing;

typedef struct {
    Arena arena;
    Diagnostic diagnostic; /* of the present case */
    const char *target, *budget, *database, *spaces, *t1, *calibration;
    const char *winners; /* NULL, or a file to which each winner's knobs are added */
    const char *sizes;   /* NULL, or "n=8,m=8" in place of the cases' own */
    const char *peers;   /* NULL, or a folder whose lib/ may hold MKL and another OpenBLAS */
    const char *without; /* NULL, or the name of a peer to leave out */
    const char *isa;     /* NULL, or the instruction set that everything is held to */
    int rounds, timeout;
    const char *whet;   /* the program, which stands beside this one */
    const char *folder; /* for scratch files */
    Device host, device;
    NameList tuned; /* what this run has tuned, so that nothing is tuned twice */
    LIST(Standing) standings;
} Bench;

typedef struct Peer Peer;

typedef struct {
    const Peer *peer;
    double goal; /* the least speed of whet's, over the peer's; 0 for none */
} Rival;

enum { ON_CPU = 1, ON_GPU = 2, ON_CPU_DEVICE = 4, ON_DEVICES = ON_GPU | ON_CPU_DEVICE };
enum { MOST_RIVALS = 8 };

/* Plain C for a kernel: `void peer(its scalars and arrays)`, with each size as a macro SIZE_name.
 */
typedef struct {
    const char *source;
    const char *forms[2]; /* what each value of the macro FORM means, if the source has several */
} Loops;

/* result = alpha left right + beta result, by the names of a kernel's arguments. Any other name is
 * a temporary. A missing alpha is 1, a missing beta 0, and the beta "" is 1. */
typedef struct {
    const char *result, *left, *right, *alpha, *beta;
    bool transposes_right;
} Product;

/* whet's own kernel with a knob fixed, or tuned for longer, as a rival. */
typedef struct {
    const char *knob, *label;
    double goal;
    const char *budget; /* such a case runs only when the last word of its name is given */
} Baseline;

enum { MOST_PRODUCTS = 3 };

#define SMALL_PRODUCTS "the fastest BLAS, on one thread"
#define SMALL_PRODUCTS_ON_ALL "the fastest BLAS, on all threads"

typedef struct Case Case;
struct Case {
    const char *name; /* of a kernel's case: the shipped kernel's, then any "-" and more */
    unsigned targets;
    bool (*run)(Bench *bench, const Case *self); /* false sets the bench's diagnostic */

    /* Of a case that runs a shipped kernel. */
    const char *sizes; /* "n=124,ndat=17160" */
    int threads;       /* 0: all */
    Rival rivals[MOST_RIVALS];
    const Loops *loops; /* for peer_loops and peer_loops_check */

    /* With a copy and a peak among the rivals: the least speed over the slower one's; or 0. */
    double roofline;
    /* The least speed over that of whet tuned for one thread, unless whet is as fast as a copy. */
    double scaling;

    double lead;      /* the least speed over that of the fastest BLAS */
    const char *mean; /* NULL, or the geometric mean that this speed counts towards */

    /* NULL, or sizes to tune for in place of the case's own, and the least speed of that export
     * over that of one tuned for these. */
    const char *other_sizes;
    double retention;

    Product products[MOST_PRODUCTS]; /* for the libraries */
    Baseline baseline;
    const char *file;   /* the text of a kernel that is not shipped */
    const char *budget; /* in place of the usual default */
    bool in_suite;      /* its ratios count towards the suite's means */
};

/* NULL past the last. */
const Case *case_at(int index);

/* For tuning the case's kernel: "110s", "40" or "0". */
const char *case_budget(const Bench *bench, const Case *row);

bool run_kernel(Bench *bench, const Case *self);
bool run_chain(Bench *bench, const Case *self);
bool run_suite_means(Bench *bench, const Case *self);
bool run_suite_on_board(Bench *bench, const Case *self);
bool run_variant_cost(Bench *bench, const Case *self);
bool run_statement_scaling(Bench *bench, const Case *self);
bool run_row_scaling(Bench *bench, const Case *self);
bool run_variant_scaling(Bench *bench, const Case *self);
bool run_choices(Bench *bench, const Case *self);
bool run_memory(Bench *bench, const Case *self);
bool run_tasks(Bench *bench, const Case *self);
bool run_spread_sweep(Bench *bench, const Case *self);
bool run_host_code(Bench *bench, const Case *self);
bool run_heat_on_ranks(Bench *bench, const Case *self);
bool run_weak_scaling(Bench *bench, const Case *self);
bool run_search(Bench *bench, const Case *self);
bool run_spaces(Bench *bench, const Case *self);
bool run_calibration(Bench *bench, const Case *self);
bool run_model_speed(Bench *bench, const Case *self);
bool run_board_sweep(Bench *bench, const Case *self);
bool run_board_speeds(Bench *bench, const Case *self);

#endif
