#include "autotune/tuning/workload.h"

#include "autotune/measure/reference.h"
#include "autotune/tuning/sizes.h"
#include "core/ir/dump.h"

#include <math.h>

/* Results are shared among searches, so the data does not follow their seeds. */
enum { DATA_SEED = 1 };

enum { USUAL_TIMEOUT = 60, LONGEST_TIMEOUT = 3600, TIMEOUT_IN_REFERENCES = 20 };

static bool fill_data(void *context, Problem *problem, Diagnostic *diagnostic)
{
    Workload *workload = context;
    void **buffers = UNIT_NEW(&workload->unit, void *, problem->slot_count);
    for (int i = 0; i < problem->slot_count; i++)
        if (problem->slots[i].kind == ARGUMENT_ARRAY)
            buffers[i] = problem_initial(problem, &problem->slots[i]);
    return kernel_file_make_data(workload->setup->file, workload->sizes, DATA_SEED, buffers,
                                 diagnostic);
}

bool workload_open(Workload *workload, const Setup *setup, const int64_t *sizes, const char *folder)
{
    *workload = (Workload){.setup = setup, .sizes = sizes, .folder = folder};
    const Schedule *reference = setup_trace_reference(setup, &workload->unit);
    if (!reference)
        return false;
    workload->algorithm = reference->kernel;
    ProblemOptions options = {
        .sizes = sizes,
        .folder = folder,
        .seed = DATA_SEED,
        .fill = kernel_file_has_data(setup->file) ? fill_data : NULL,
        .context = workload,
    };
    workload->has_problem = problem_open(&workload->problem, &workload->unit, workload->algorithm,
                                         &options, setup->diagnostic);
    return workload->has_problem;
}

void workload_close(Workload *workload)
{
    if (workload->tester)
        tester_close(workload->tester);
    if (workload->has_problem)
        problem_close(&workload->problem);
    unit_release(&workload->unit);
}

bool workload_expect(Workload *workload)
{
    const Setup *setup = workload->setup;
    return workload->problem.has_expected ||
           reference_compute(&workload->problem, &workload->unit, workload->algorithm,
                             setup->options.watch, setup->diagnostic);
}

double workload_timeout(const Setup *setup)
{
    return setup->options.timeout > 0 ? setup->options.timeout : USUAL_TIMEOUT;
}

bool workload_start(Workload *workload, const Device *device, Watch watch)
{
    const Setup *setup = workload->setup;
    TesterOptions options = {.timeout = workload_timeout(setup), .watch = watch};
    if (setup->options.timeout == 0) {
        /* A reference without a time was too slow to be timed. */
        double reference = workload->problem.reference_seconds;
        options.timeout = reference > 0 ? fmax(USUAL_TIMEOUT, TIMEOUT_IN_REFERENCES * reference)
                                        : LONGEST_TIMEOUT;
    }
    if (workload->tester)
        tester_close(workload->tester);
    workload->tester = tester_open(device, &workload->problem, &options, setup->diagnostic);
    return workload->tester;
}

static double count_flops(const Setup *setup, const int64_t *sizes)
{
    if (!setup->kernel->flops)
        return 0;
    const Expr *flops = kernel_file_evaluate(setup->file, sizes, setup->kernel->flops);
    if (flops->kind == EXPR_INTEGER)
        return (double)flops->integer;
    return flops->kind == EXPR_REAL ? flops->real : 0;
}

ProblemRecord workload_outline(const Setup *setup, Arena *arena, const int64_t *sizes)
{
    const Device *device = &setup->device;
    ProblemRecord record = {
        .kernel = setup->kernel->name,
        .target = device->index ? arena_format(arena, "%s:%d", device->backend, device->index)
                                : device->backend,
        .device = device->model,
        .driver = device->driver,
        .threads = device->target.threads,
        .sizes = sizes_json(arena, setup->kernel, sizes),
        .flops = count_flops(setup, sizes),
    };
    Unit unit = {0};
    const Schedule *reference = setup_trace_reference(setup, &unit);
    if (reference)
        key_add_text(&record.algorithm, dump_stmt(&unit, reference->kernel->body));
    key_add(&record.algorithm, &setup->kernel->tolerance, sizeof setup->kernel->tolerance);
    unit_release(&unit);
    return record;
}

ProblemRecord workload_record(const Workload *workload, Arena *arena)
{
    ProblemRecord record = workload_outline(workload->setup, arena, workload->sizes);
    record.data = workload->folder;
    record.bytes = workload->problem.traffic_bytes;
    record.reference_seconds = workload->problem.reference_seconds;
    const char *fields[] = {
        workload->problem.key.text,      record.kernel, record.sizes,
        workload->setup->device.backend, record.device, record.driver,
    };
    for (int i = 0; i < COUNT_OF(fields); i++)
        key_add_text(&record.key, fields[i]);
    key_add(&record.key, &record.threads, sizeof record.threads);
    return record;
}
