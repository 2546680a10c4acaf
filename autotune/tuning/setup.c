#include "autotune/tuning/setup.h"

#include "autotune/data/problem.h"
#include "autotune/measure/targets.h"
#include "autotune/tuning/sizes.h"
#include "autotune/worker/probe.h"
#include "backends/cpu/instruction_sets.h"
#include "backends/fpga/fpga.h"
#include "backends/system/companion.h"
#include "dsl/board_file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool settle_sizes(Setup *setup)
{
    int64_t *sizes = sizes_default(&setup->arena, setup->kernel);
    bool *fixed = ARENA_NEW(&setup->arena, bool, kernel_size_count(setup->kernel) + 1);
    setup->sizes = sizes;
    if (!sizes_parse(setup->kernel, setup->options.sizes, sizes, fixed, setup->diagnostic))
        return false;
    if (!setup->options.data)
        return true;

    Unit unit = {0};
    const Schedule *reference = setup_trace_reference(setup, &unit);
    bool solved = reference && problem_solve_sizes(&unit, reference->kernel, setup->options.data,
                                                   fixed, sizes, setup->diagnostic);
    unit_release(&unit);
    return solved;
}

static bool narrow_device(Setup *setup)
{
    const char *name = setup->options.instruction_set;
    InstructionSets sets;
    if (!name)
        return true;
    if (!instruction_sets_parse(&setup->arena, &setup->device, name, &sets, setup->diagnostic))
        return false;
    if (sets.count > 1)
        return diagnose(setup->diagnostic, NO_POSITION,
                        "--isa: only `export` takes several; run this command once for each");
    if (!instruction_set_runs(sets.items[0], &setup->device))
        return diagnose(setup->diagnostic, NO_POSITION,
                        "--isa: this processor lacks %s; use a machine that has it", name);
    instruction_set_apply(sets.items[0], &setup->device);
    return true;
}

/* Fortran's results are kept apart from C's, as another instruction set's are. */
static bool settle_language(Setup *setup)
{
    const char *name = setup->options.language;
    Device *device = &setup->device;
    if (!name || !strcasecmp(name, "c"))
        return true;
    if (strcasecmp(name, "fortran") != 0)
        return diagnose(setup->diagnostic, NO_POSITION, "--lang cannot be '%s'; give c or fortran",
                        name);
    if (device->target.family != FAMILY_CPU)
        return diagnose(setup->diagnostic, NO_POSITION,
                        "--lang fortran is for the target cpu; leave it out, and call a device's "
                        "kernel through the Fortran module that comes with its export");
    if (setup->native_files)
        return kernel_file_native_language(setup->file, &device->target) == NATIVE_FORTRAN ||
               diagnose(setup->diagnostic, setup->kernel->position,
                        "%s has existing source, which keeps its own language; leave out --lang",
                        setup->kernel->name);
    device->target.language = LANGUAGE_FORTRAN;
    size_t used = strlen(device->driver);
    snprintf(device->driver + used, sizeof device->driver - used, ", in Fortran");
    return true;
}

static bool find_source(Setup *setup)
{
    if (kernel_file_native_language(setup->file, &setup->device.target) != NATIVE_NONE)
        setup->native_files = native_files_open();
    if (setup->native_files || kernel_file_has_algorithm(setup->file))
        return true;
    static const struct {
        const char *name;
        Target target;
    } choices[] = {{"cpu", {FAMILY_CPU, LANGUAGE_C}},
                   {"opencl", {FAMILY_GPU, LANGUAGE_OPENCL}},
                   {"cuda", {FAMILY_GPU, LANGUAGE_CUDA}},
                   {"fpga:BOARD, with one of AMD's boards", {FAMILY_FPGA, LANGUAGE_HLS}}};
    int i = 0;
    while (kernel_file_native_language(setup->file, &choices[i].target) == NATIVE_NONE)
        i++;
    return diagnose(setup->diagnostic, setup->kernel->position,
                    "%s has no algorithm, and no source for %s; give --target %s",
                    setup->kernel->name, setup->options.target, choices[i].name);
}

/* Other targets ignore the option, so that one line can sweep them all. */
static bool settle_clock(Setup *setup)
{
    Target target = setup->device.target;
    if (target.family != FAMILY_FPGA || setup->options.clock_mhz == 0)
        return true;
    if (!board_set_clock(&target.board, setup->options.clock_mhz, setup->diagnostic))
        return false;
    setup->device = fpga_device(&target);
    return true;
}

static bool settle_counters(Setup *setup)
{
    Counters *counters = &setup->counters;
    if (!counters_parse(counters, setup->options.counters.items, setup->options.counters.count,
                        setup->options.objective, setup->diagnostic))
        return false;
    if (counters->has_objective && setup->device.target.family == FAMILY_FPGA)
        return diagnose(setup->diagnostic, NO_POSITION,
                        "an FPGA's designs are ranked by time alone; leave out --objective");
    return counters_probe(counters, &setup->device, setup->diagnostic);
}

bool setup_open(Setup *setup, const SetupOptions *options, Diagnostic *diagnostic)
{
    *setup = (Setup){.options = *options, .diagnostic = diagnostic};
    setup->file = kernel_file_open(options->kernel, diagnostic);
    if (!setup->file)
        return false;
    setup->kernel = kernel_file_signature(setup->file);
    return target_find(options->target, options->threads, &setup->device, diagnostic) &&
           narrow_device(setup) && settle_clock(setup) && find_source(setup) &&
           settle_language(setup) && target_suits(&setup->device, setup->kernel, diagnostic) &&
           settle_sizes(setup) && settle_counters(setup);
}

void setup_close(Setup *setup)
{
    native_files_close(setup->native_files);
    kernel_file_close(setup->file);
    arena_release(&setup->arena);
}

Schedule *setup_trace_reference(const Setup *setup, Unit *unit)
{
    Schedule *schedule;
    if (kernel_file_trace_reference(setup->file, unit, &setup->device.target, &schedule) ==
        TRACE_OK)
        return schedule;
    setup_fail(setup, unit);
    return NULL;
}

Key setup_stamp(const Setup *setup)
{
    Key stamp = {0};
    if (setup->native_files)
        return stamp;
    const SourceFile *source;
    for (int i = 0; (source = kernel_file_source(setup->file, i)); i++)
        key_add(&stamp, source->text, source->length);

    struct stat program = {0};
    char path[PATH_MAX];
    if (companion_self(path))
        stat(path, &program);
    /* Not the time of modification, which some packagers set alike in every version. */
    int64_t identity[] = {program.st_size, program.st_ctim.tv_sec, program.st_ctim.tv_nsec};
    key_add(&stamp, identity, sizeof identity);

    const Device *device = &setup->device;
    key_add(&stamp, &device->target, sizeof device->target);
    for (int i = 0; i < device->compiler_count; i++)
        key_add_text(&stamp, device->compilers[i].identity.text);
    key_add_text(&stamp, device->fortran.identity.text);
    return stamp;
}

bool setup_continues(const Setup *setup, const char *activity)
{
    return watch_continues(setup->options.watch, activity, setup->diagnostic);
}

bool setup_fail(const Setup *setup, const Unit *unit)
{
    return diagnose(setup->diagnostic, NO_POSITION, "%s", unit->diagnostic.text);
}
