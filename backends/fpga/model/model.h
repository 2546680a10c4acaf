/* The model's picture of one compute unit. It is made in four steps: regions.c follows the tool's
 * choices and makes a graph of each straight body, memory.c settles the memories, pipeline.c
 * schedules each graph, and cycles.c adds up the time. */
#ifndef WHET_BACKENDS_FPGA_MODEL_MODEL_H
#define WHET_BACKENDS_FPGA_MODEL_MODEL_H

#include "backends/fpga/model/graph.h"
#include "core/lower/fpga/design.h"

/* Where the tools, and their releases, differ. */
typedef struct {
    int unrolls_up_to;          /* iterations that it unrolls unasked, to pipeline the loop above */
    bool writes_out_remainders; /* a loop under twice its unroll factor loses its pipeline */
    bool overlaps_chains;       /* the last stage of any chain of cores feeds the next iteration */
    bool loses_distances;       /* of a dependence, once partitioning has divided the subscript */
    bool analyses_early;        /* a pipelined loop, before it partitions */
    bool merges_late_copies;    /* accesses to a varying bank that its own unrolling made */
    bool shares_multipliers;    /* integer ones, even where they have no operand in common */
    bool adds_partitions;       /* to an array that has one */
} Habits;

typedef enum { STORAGE_REGISTERS, STORAGE_RAM, STORAGE_FIFO, STORAGE_AXI } StorageKind;

struct Storage {
    const Array *array;
    const Port *port; /* NULL on the chip */
    StorageKind kind;
    Partition *partitions; /* one for each dimension, with those that the tool adds */
    bool is_partitioned;   /* by the design */
    bool is_doubled;
    bool is_dual; /* a bank is read twice in a cycle, or written twice */
    int copies;   /* that give it more ports to read from */

    double pace;          /* of a stream: the cycles that its end at the memory takes for a word */
    double bytes, effort; /* of an AXI port: what one unit moves, and what that costs its banks */
};

typedef enum {
    REGION_SEQUENCE,
    REGION_STRAIGHT,
    REGION_PIPELINE,
    REGION_LOOP,
    REGION_BRANCH, /* two children */
    REGION_DATAFLOW,
    REGION_PROCESS,
} RegionKind;

/* What sets a pipeline's interval. */
typedef enum {
    BOUND_REQUEST,
    BOUND_RECURRENCE,
    BOUND_ASSUMED_RECURRENCE,
    BOUND_PORTS,
} BoundKind;

typedef struct {
    int interval;
    BoundKind kind;
    const Storage *storage;
    Operator slowest; /* of a recurrence */
    int count;        /* of those operators in a row, or of the accesses to one bank */
} Bound;

typedef struct Region Region;
struct Region {
    RegionKind kind;
    const Stmt *stmt;
    LIST(Region *) children;

    double trips;    /* of a loop, after unrolling and flattening; or how often a branch is taken */
    double run;      /* of a pipeline: the trips of its innermost loop */
    bool is_guess;   /* the data decide the trips */
    int unroll;      /* copies of the body */
    int flattened;   /* loops around a pipeline that run as part of it */
    bool is_merged;  /* a loop whose counter is tested along with that of the loop inside */
    bool is_chosen;  /* the tool pipelines it unasked */
    bool is_doubled; /* a dataflow whose processes pass buffers, and so follow each other */

    Graph *graph;
    Bound bound;
    int depth;
    int before, after; /* cycles for what is held in registers while a pipeline runs */
    int once;          /* cycles for what the tool loads at the start of the function */

    double cycles, entries; /* for each entry, and their number */
    const Storage *stalled; /* the port or stream that it waits for, if any */
    bool waits_for_bursts;  /* and not for the banks' bandwidth */
};

enum { CORE_WIDTHS = 2 };

/* Regions that run one after another share their cores. */
typedef struct {
    int count[OPERATOR_CORE_COUNT][CORE_WIDTHS];
    int bits[OPERATOR_CORE_COUNT][CORE_WIDTHS];
} Cores;

struct Model {
    Arena arena;
    Unit *unit;
    const Program *program;
    const Board *board;
    double clock_mhz;
    Habits habits;

    LIST(Storage *) storages;
    Map storage_by_array;
    LIST(Region *) bodies; /* the regions that have a graph */
    Region *top;
    Workspace *workspace;
    int operations; /* unrolled so far */

    const Stmt *guessed; /* a loop whose length the data decide */
    Resource scarcest;
    const Region *slowest; /* the body that takes the most of the time; NULL if a bank sets it */
    double slowest_share;
};

/* No chip holds so many, and no tool would finish. */
enum { LIMIT_OPERATIONS = 250000 };

/* The bits that one LUT holds, as a shift register. */
enum { SHIFTER_DEPTH = 32 };

/* regions.c */
Region *regions_plan(Model *model);
bool loop_is_unrolled(const Model *model, const Stmt *loop); /* in full, so it is no pipeline */
bool tool_writes_out(const Model *model, const Stmt *loop);

/* memory.c */
Storage *storage_of(Model *model, const Array *array);
void memory_infer_partitions(Model *model, const Region *region);
void memory_count_accesses(Model *model, Graph *graph, Use *use);
int64_t storage_banks(const Storage *storage);
bool storage_is_lutram(const Storage *storage);
Resources storage_area(const Model *model, const Storage *storage);

/* recurrence.c. Raises the region's bound. */
void recurrences_bound(Model *model, Region *region);

/* pipeline.c */
void bodies_schedule(Model *model);

/* area.c: of one unit. */
Resources model_area(Model *model);

/* axi.c */
enum { OUTSTANDING = 16 }; /* requests that a master has under way at once */
int axi_masters_at(const Model *model, int bank);
void axi_find_bursts(Model *model, const Region *region, Use *use);
int axi_latency(const Model *model, const Storage *storage);

/* The least cycles that one entry of the region takes for this port. Adds `entries` of them to the
 * port's traffic. */
double axi_cycles(const Model *model, const Region *region, const Use *use, double entries,
                  bool *waits_for_bursts);

/* The seconds for which all units keep a bank busy; with -1, the memory as a whole. */
double axi_busy_seconds(const Model *model, int bank);

/* cycles.c. Finds the slowest body too. */
double model_cycles(Model *model);

#endif
