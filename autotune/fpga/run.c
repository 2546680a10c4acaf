#include "autotune/fpga/run.h"

#include "autotune/fpga/figures.h"
#include "autotune/fpga/hardware.h"
#include "backends/fpga/xrt_api.h"

static bool call_in_mode(Workload *workload, const Code *code, FpgaMode mode, DesignRun *run)
{
    run->ran_on = hardware_mode_name(&workload->setup->device, mode);
    return hardware_start(workload, mode, run->design.cycles) &&
           tester_run(workload->tester, code, &run->outcome, workload->setup->diagnostic);
}

static void take_figures(Arena *arena, const Estimate *estimate, DesignRun *run)
{
    VariantRecord record = {0};
    if (estimate)
        figures_fill(arena, &record, estimate);
    run->design = record.design;
    run->outcome.timing = (Timing){.seconds = estimate ? estimate->seconds : 0};
    run->outcome.transfer_seconds = record.outcome.transfer_seconds;
}

static bool emulate_in_software(Workload *workload, const Generated *generated, Arena *arena,
                                DesignRun *run)
{
    Wiring wiring = wiring_unpack(arena, generated->code);
    Diagnostic absence = {0};
    bool has_xrt = !run->avoids_xrt && workload->setup->device.target.board.vendor == VENDOR_AMD &&
                   !wiring_unlinkable_pin(&wiring) &&
                   xrt_find(arena, FPGA_SOFTWARE_EMULATION, &absence);
    if (absence.failed)
        run->note = arena_format(arena, "the design runs without XRT: %s", absence.text);
    if (!call_in_mode(workload, generated->code,
                      has_xrt ? FPGA_SOFTWARE_EMULATION : FPGA_SIMULATION, run))
        return false;
    take_figures(arena, generated->estimate, run);
    return true;
}

bool design_run(Workload *workload, const Generated *generated, Arena *arena, DesignRun *run)
{
    if (run->basis == BASIS_MODEL)
        return emulate_in_software(workload, generated, arena, run);

    const Setup *setup = workload->setup;
    bool on_card = run->basis == BASIS_MEASURED;
    VendorJob synthesis = {generated->code}, link = {generated->code};
    if (!hardware_build(setup, GOAL_REPORT, &synthesis, 1, arena) ||
        (synthesis.result.status == BUILD_OK &&
         !hardware_build(setup, on_card ? GOAL_HARDWARE : GOAL_EMULATION, &link, 1, arena)))
        return false;
    if (synthesis.result.status != BUILD_OK || link.result.status != BUILD_OK) {
        hardware_failure(synthesis.result.status != BUILD_OK ? &synthesis : &link, &run->outcome);
        return true;
    }
    if (generated->estimate)
        synthesis.report.transfer_seconds = generated->estimate->transfer_seconds;
    take_figures(arena, &synthesis.report, run);
    if (!call_in_mode(workload, hardware_code(arena, &link),
                      on_card ? FPGA_CARD : FPGA_HARDWARE_EMULATION, run))
        return diagnose_note(setup->diagnostic, NO_POSITION, "--basis model runs it in software");
    if (on_card)
        hardware_note_clock(&link, &run->outcome, &run->design);
    else
        take_figures(arena, &synthesis.report, run);
    return true;
}
