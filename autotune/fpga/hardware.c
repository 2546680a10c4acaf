#include "autotune/fpga/hardware.h"

#include "backends/cpu/cpu.h"

#include <math.h>

/* A simulator of the circuit takes minutes to start, and manages thousands of cycles a second. */
static const double EMULATOR_START_SECONDS = 1800, SLOWEST_CYCLES_A_SECOND = 20;

bool hardware_build(const Setup *setup, Goal goal, VendorJob *jobs, int count, Arena *arena)
{
    Cache cache;
    Builder builder = {.device = &setup->device,
                       .cache = &cache,
                       .processes = cpu_usable_threads(),
                       .timeout = setup->options.timeout,
                       .watch = setup->options.watch};
    return cache_open(&cache, setup->diagnostic) &&
           vendor_build(&builder, goal, jobs, count, arena, setup->diagnostic);
}

void hardware_failure(const VendorJob *job, Outcome *outcome)
{
    *outcome = (Outcome){0};
    outcome_fail(outcome,
                 job->result.status == BUILD_TIMEOUT ? STATUS_TIMEOUT : STATUS_BUILD_FAILED, "%s",
                 job->result.message);
}

const Code *hardware_code(Arena *arena, const VendorJob *job)
{
    Code *code = arena_copy(arena, job->code, sizeof *job->code);
    code->image = job->image;
    return code;
}

bool hardware_start(Workload *workload, FpgaMode mode, int64_t cycles)
{
    const Setup *setup = workload->setup;
    Device device = setup->device;
    device.fpga_mode = mode;
    if (mode != FPGA_HARDWARE_EMULATION || setup->options.timeout > 0)
        return workload_start(workload, &device, setup->options.watch);
    TesterOptions options = {
        .timeout = cycles ? EMULATOR_START_SECONDS + (double)cycles / SLOWEST_CYCLES_A_SECOND : 0,
        .watch = setup->options.watch};
    tester_close(workload->tester);
    workload->tester = tester_open(&device, &workload->problem, &options, setup->diagnostic);
    return workload->tester;
}

void hardware_note_clock(const VendorJob *job, const Outcome *measured, DesignRecord *design)
{
    if (job->clock_mhz > 0)
        design->clock_mhz = job->clock_mhz;
    design->cycles = llround(1e6 * design->clock_mhz * measured->timing.seconds);
}

const char *hardware_mode_name(const Device *device, FpgaMode mode)
{
    static const char *const names[] = {"C simulation", "software emulation through XRT",
                                        "hardware emulation", "a run on the card"};
    return mode == FPGA_SIMULATION && device->target.language == LANGUAGE_OPENCL
               ? "OpenCL on the processor"
               : names[mode];
}
