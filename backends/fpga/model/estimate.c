#include "backends/fpga/model/explain.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* For the driver to start the copy of one buffer. */
static const double COPY_START_SECONDS = 20e-6;

static Habits habits_of(const Board *board)
{
    /* Releases from 2022 on are taken to behave as 2023.1, and earlier ones as 2021.1. */
    enum { NEWER_TOOL = 20220 };
    if (board->vendor == VENDOR_ALTERA)
        return (Habits){0};
    bool is_newer = board->tool_version >= NEWER_TOOL;
    return (Habits){.unrolls_up_to = 64,
                    .writes_out_remainders = is_newer,
                    .overlaps_chains = !is_newer,
                    .loses_distances = true,
                    .analyses_early = is_newer,
                    .merges_late_copies = !is_newer,
                    .shares_multipliers = is_newer,
                    .adds_partitions = is_newer};
}

__attribute__((format(printf, 2, 3))) static void refuse(Estimate *estimate, const char *format,
                                                         ...)
{
    if (!estimate->fits)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(estimate->refusal, sizeof estimate->refusal, format, arguments);
    va_end(arguments);
    estimate->fits = false;
}

/* A faster clock leaves the router less room: more than it gains, so that only a small design
 * profits by it. */
Resources die_budget(const Model *model, int die)
{
    Resources budget = board_budget(model->board, die);
    double share = pow(fmin(model->board->usual_clock_mhz / model->clock_mhz, 1), 2);
    for (int i = 0; i < RESOURCE_COUNT; i++)
        budget.of[i] = (int64_t)((double)budget.of[i] * share);
    return budget;
}

static void place_units(Model *model, Estimate *estimate)
{
    const Design *design = model->program->design;
    Resources area = model_area(model);
    for (int i = 0; i < design->units; i++)
        resources_add(&estimate->dies[design->dies[i]], area, 1);
    resources_add(&estimate->resources, area, design->units);

    int fullest_die = 0;
    Resource scarcest = RESOURCE_DSP;
    for (int die = 0; die < model->board->die_count; die++) {
        Resources budget = die_budget(model, die);
        for (int i = 0; i < RESOURCE_COUNT; i++) {
            double share = (double)estimate->dies[die].of[i] / fmax((double)budget.of[i], 0.5);
            if (share > estimate->utilisation) {
                estimate->utilisation = share;
                fullest_die = die;
                scarcest = (Resource)i;
            }
        }
    }
    model->scarcest = scarcest;
    if (estimate->utilisation > 1)
        refuse(estimate,
               "die %d of the %s needs %" PRId64 " %s, and a design at %g MHz may use %" PRId64
               "; unroll less, or use smaller tiles or fewer units",
               fullest_die + 1, model->board->name, estimate->dies[fullest_die].of[scarcest],
               resource_names[scarcest], model->clock_mhz,
               die_budget(model, fullest_die).of[scarcest]);
}

/* Banks that are ports of the host's own memory all reach the whole of it. */
static void check_banks(const Board *board, const double *held, Estimate *estimate)
{
    double all_held = 0, all = 0;
    for (int i = 0; i < board->bank_count; i++) {
        const Bank *bank = &board->banks[i];
        all_held += held[i];
        all += (double)bank->bytes;
        if (board->host_bytes_per_second > 0 && held[i] > (double)bank->bytes)
            refuse(
                estimate,
                "the bank %s would hold %.0f MB, and has %.0f; spread its arrays over more banks",
                bank->name, ceil(held[i] / (1 << 20)), (double)bank->bytes / (1 << 20));
    }
    if (all_held > all)
        refuse(estimate, "the arrays take %.0f MB, and the %s has %.0f; choose smaller sizes",
               ceil(all_held / (1 << 20)), board->name, all / (1 << 20));
}

static void place_buffers(const Model *model, Estimate *estimate)
{
    const Design *design = model->program->design;
    double held[LIMIT_BANKS] = {0}, speed = model->board->host_bytes_per_second;
    for (int i = 0; i < design->ports.count; i++) {
        const Port *port = &design->ports.items[i];
        if (port->kind != PORT_AXI)
            continue;
        /* Every unit's buffer has the same shape. */
        Portion portion =
            design_portion(model->unit, model->program, port, 0, model->program->sizes);
        double bytes = (double)portion_bytes(&portion);
        int buffers = design->units * port->stripes;
        for (int j = 0; j < buffers; j++)
            held[port->banks[j]] += bytes;
        int copies =
            port->argument < 0 ? 0 : (port->whole->kind != ARRAY_OUTPUT) + port->is_written;
        if (speed > 0)
            estimate->transfer_seconds += copies * (COPY_START_SECONDS + buffers * bytes / speed);
    }
    check_banks(model->board, held, estimate);
}

/* What Vitis can link. */
static void check_masters(const Model *model, Estimate *estimate)
{
    enum { MASTERS_PER_BANK = 15, HBM_PORTS = 32 };
    const Board *board = model->board;
    int at_channels = 0;
    for (int i = 0; i < board->bank_count && board->vendor == VENDOR_AMD; i++) {
        int masters = axi_masters_at(model, i);
        if (masters > MASTERS_PER_BANK)
            refuse(estimate,
                   "the bank %s would have %d AXI masters, and takes %d; use fewer units, or more "
                   "banks",
                   board->banks[i].name, masters, MASTERS_PER_BANK);
        at_channels += board->banks[i].kind == BANK_HBM ? masters : 0;
    }
    if (at_channels > HBM_PORTS)
        refuse(estimate, "the HBM would have %d AXI masters, and takes %d; use fewer units",
               at_channels, HBM_PORTS);
}

static void find_time(Model *model, Estimate *estimate)
{
    double hertz = model->clock_mhz * 1e6, cycles = model_cycles(model), bytes = 0;
    snprintf(estimate->limit, sizeof estimate->limit, "%s",
             model->slowest ? explain_limit(model, estimate->utilisation) : "nothing is computed");
    for (int bank = -1; bank < model->board->bank_count; bank++) {
        double busy = axi_busy_seconds(model, bank) * hertz;
        if (busy <= cycles)
            continue;
        cycles = busy;
        model->slowest = NULL;
        snprintf(estimate->limit, sizeof estimate->limit, "memory: %s%s is busy all the time",
                 bank < 0 ? "the board's memory" : "the bank ",
                 bank < 0 ? "" : model->board->banks[bank].name);
    }
    for (int i = 0; i < model->storages.count; i++)
        bytes += model->storages.items[i]->bytes * estimate->units;
    estimate->cycles = llround(fmin(cycles, 0x1p62));
    estimate->seconds = (double)estimate->cycles / hertz;
    estimate->memory_bytes = llround(fmin(bytes, 0x1p62));
}

Estimate estimate_design(Unit *unit, const Program *program, const char **explanation)
{
    const Board *board = &program->target->board;
    Model model = {.unit = unit,
                   .program = program,
                   .board = board,
                   .clock_mhz = program->design->clock_mhz,
                   .habits = habits_of(board)};
    model.storage_by_array.arena = &model.arena;
    Estimate estimate = {
        .clock_mhz = model.clock_mhz, .units = program->design->units, .fits = true};

    model.top = regions_plan(&model);
    if (model.operations >= LIMIT_OPERATIONS)
        refuse(&estimate,
               "unrolling makes more than %d operations; pipeline an inner loop, or "
               "unroll less",
               LIMIT_OPERATIONS);
    bodies_schedule(&model);
    place_units(&model, &estimate);
    place_buffers(&model, &estimate);
    check_masters(&model, &estimate);
    find_time(&model, &estimate);
    if (explanation)
        *explanation = explain_design(&model, &estimate);
    arena_release(&model.arena);
    return estimate;
}
