/* The passes of the fpga family. From `sizes` on, the arrays in the body are lowering's own copies,
 * so these passes fill in their storage where they stand. */
#ifndef WHET_CORE_FPGA_PASSES_H
#define WHET_CORE_FPGA_PASSES_H

#include "core/analysis/access.h"
#include "core/lower/fpga/design.h"
#include "core/lower/passes.h"

Pass form_units, place_on_chip, shorten_loops, separate_sums, overlap_iterations, connect_ports,
    form_processes, shape_pipelines, partition_arrays, check_spelling;

/* Stops each loop where its guards would fail, if that is the same place each time it runs. */
const Stmt *loops_shortened(Unit *unit, const Facts *facts, const Stmt *stmt);

bool array_is_off_chip(const Array *array);

/* Turns the accesses to an array and its views into ones to `flat`, by their offsets. */
const Stmt *accesses_flatten(Unit *unit, const Stmt *stmt, const Array *storage, const Array *flat);

/* The loop that is all of a body, declarations aside; or NULL. */
const Stmt *only_loop(const Stmt *body);

/* `facts`, and the range of the unit's number. */
const Facts *unit_facts(Unit *unit, const Design *design, const Facts *facts);

/* A loop that the tool writes out. */
const Stmt *unrolled_loop(Unit *unit, const Symbol *counter, int64_t extent, const Stmt *body);

const Stmt *stmt_process(Unit *unit, const char *name, const Stmt *body);
const Stmt *stmt_dataflow(Unit *unit, const Stmt *body);

/* Where the schedule asked for dataflow, and the processes are still to be made. */
bool stmt_is_open_region(const Stmt *stmt);

/* What the schedule asked of an array's port, or NULL. */
const PortRequest *design_port_request(const Schedule *schedule, const char *array);

/* Chooses the banks that the schedule left open. */
void assign_banks(Lowering *lowering);

/* What only source text needs: plain stores, C's divisions, narrow indices and named values. */
const Program *spell_out_design(Unit *unit, const Program *program);

#endif
