#include "core/base/text.h"
#include "core/ir/dump.h"
#include "core/lower/fpga/passes.h"

#include <setjmp.h>
#include <string.h>

static const Stmt *as_scheduled(Lowering *lowering, const Stmt *body)
{
    (void)lowering;
    return body;
}

enum { C = 1, FORTRAN = 2, CPU = C | FORTRAN, GPU = 4, FPGA = 8 };

static int route_of(const Target *target)
{
    if (target->family == FAMILY_CPU)
        return target->language == LANGUAGE_FORTRAN ? FORTRAN : C;
    return target->family == FAMILY_GPU ? GPU : FPGA;
}

static const struct {
    const char *name;
    Pass *run;
    int routes;
} passes[] = {
    {"schedule", as_scheduled, CPU | GPU | FPGA},
    {"sizes", specialise_sizes, CPU | GPU | FPGA},
    {"units", form_units, FPGA},
    {"memory", place_on_chip, FPGA},
    {"tails", shorten_loops, FPGA},
    {"sums", separate_sums, FPGA},
    {"overlap", overlap_iterations, FPGA},
    {"ports", connect_ports, FPGA},
    {"processes", form_processes, FPGA},
    {"pipelines", shape_pipelines, FPGA},
    {"partitions", partition_arrays, FPGA},
    {"limits", check_spelling, FPGA},
    {"checks", insert_bounds_checks, C},
    {"reductions", lower_reductions, CPU | GPU},
    {"launches", form_launches, GPU},
    {"cooperate", share_out_copies, GPU},
    {"copies", schedule_copies, CPU | GPU},
    {"lanes", tile_long_vectors, CPU | GPU},
    {"tails", lower_tails, CPU | GPU},
    {"memory", place_device_arrays, GPU},
    {"barriers", place_barriers, GPU},
    {"items", remove_item_loops, GPU},
    {"interiors", specialise_interiors, CPU | GPU},
    {"jam", sink_lanes, CPU | GPU},
    {"unroll", unroll_loops, CPU | GPU},
    {"planes", align_planes, C},
    {"simd", form_simd_loops, FORTRAN},
    {"branches", branch_around_faults, FORTRAN},
    {"shapes", settle_shapes, FORTRAN},
    {"vectors", make_vectors, C | GPU},
    {"flatten", flatten_arrays, C | GPU},
    {"registers", promote_registers, C | GPU},
    {"interleave", interleave_sums, C | GPU},
    {"widen", widen_accesses, GPU},
    {"limits", check_device_limits, GPU},
    {"divisions", cheapen_divisions, CPU | GPU},
    {"invariants", hoist_divisions, C},
    {"overflow", wrap_overflows, GPU},
    {"share", share_values, CPU | GPU},
    {"memory", allocate_scratch, CPU},
    {"outline", outline_passes, GPU},
};

const char *lower_pass_name(const Target *target, int index)
{
    for (int i = 0; i < COUNT_OF(passes); i++)
        if ((passes[i].routes & route_of(target)) && !index--)
            return passes[i].name;
    return NULL;
}

static void run_passes(Lowering *lowering)
{
    const char *last = lowering->options->stop_after;
    for (int i = 0; i < COUNT_OF(passes) && !lowering->unit->diagnostic.failed; i++) {
        if (!(passes[i].routes & route_of(lowering->target)))
            continue;
        lowering->program->body = passes[i].run(lowering, lowering->program->body);
        if (last && !strcmp(last, passes[i].name))
            break;
    }
}

static void jump_out(void *place)
{
    longjmp(*(jmp_buf *)place, 1);
}

/* Passes hold nothing but the unit's memory, so one that takes too much can be left anywhere. */
static void run_within_ceiling(Lowering *lowering)
{
    jmp_buf place;
    const ArenaCeiling ceiling = {(size_t)LIMIT_VARIANT_MB << 20, jump_out, &place};
    const ArenaCeiling *outer = lowering->unit->arena.ceiling;
    lowering->unit->arena.ceiling = &ceiling;
    if (setjmp(place) == 0)
        run_passes(lowering);
    else
        diagnose(&lowering->unit->diagnostic, lowering->schedule->kernel->position,
                 "this variant passed the limit of %d MB of IR; unroll less, or write long loops "
                 "with 'loop' rather than Lua's 'for'",
                 LIMIT_VARIANT_MB);
    lowering->unit->arena.ceiling = outer;
}

const Program *lower(Schedule *schedule, const LowerOptions *options)
{
    Unit *unit = schedule->unit;
    Program *program = UNIT_NEW(unit, Program, 1);
    *program = (Program){.kernel = schedule->kernel,
                         .target = schedule->target,
                         .body = schedule->kernel->body,
                         .takes_offsets = schedule->takes_offsets,
                         .valid_sizes = expr_bool(unit, true)};
    if (options->sizes)
        program->sizes = arena_copy(&unit->arena, options->sizes,
                                    (size_t)kernel_size_count(schedule->kernel) * sizeof(int64_t));
    Lowering lowering = {unit, schedule, schedule->target, options, program, NULL};
    run_within_ceiling(&lowering);
    return unit->diagnostic.failed ? NULL : program;
}

const char *program_dump(Unit *unit, const Program *program)
{
    Text text = {.arena = &unit->arena};
    text_append(&text, "%s", dump_stmt(unit, program->body));
    for (int i = 0; i < program->passes.count; i++)
        text_append(&text, "\npass %d\n%s", i, dump_stmt(unit, program->passes.items[i].body));
    return text_string(&text);
}

int64_t constant_extent(Unit *unit, const Stmt *loop)
{
    int64_t extent = 0;
    return index_distance(unit, loop->end, loop->first, &extent) ? (extent < 0 ? 0 : extent) : -1;
}

int64_t constant_elements(Unit *unit, const Array *array)
{
    for (int i = 0; i < array->rank; i++)
        if (array->shape[i]->kind != EXPR_INTEGER)
            return -1;
    double count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= (double)(array->shape[i]->integer > 0 ? array->shape[i]->integer : 0);
    if (count > (double)LIMIT_SIZE)
        return LIMIT_SIZE;
    return count ? index_normal(unit, array_elements(unit, array))->integer : 0;
}

bool fits_registers(const Target *target, Type type, int64_t elements)
{
    int bytes = target->registers * (target->is_cpu ? target->vector_bytes : 4);
    return elements >= 0 && elements <= 2 * bytes / type_bytes(type);
}

bool is_tile_loop(const Stmt *stmt)
{
    return stmt->plan.mode == LOOP_UNROLLED || stmt->plan.mode == LOOP_VECTOR;
}

static bool is_serial_loop(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_WHILE || (stmt->kind == STMT_LOOP && !is_tile_loop(stmt));
}

bool has_serial_loop(const Stmt *stmt)
{
    return stmt_find(stmt, is_serial_loop, NULL);
}
