/* What a task with dependences costs in libwhet, beside OpenMP's. The graph is a stencil in time: a
 * task reads three neighbouring cells of one row, and writes one cell of the other. */
#include "apps/bench/programs.h"
#include "apps/bench/sources.h"
#include "apps/bench/table.h"
#include "autotune/tuning/words.h"
#include "backends/system/watch.h"
#include "runtime/whet.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WIDTH = 256, FEW_TASKS = 10000, MANY_TASKS = 1000000, MEMORY_SAMPLES = 16 };

static const char cell_kernel[] =
    "local whet = require 'whet'\n"
    "local k = whet.kernel 'cell'\n"
    "local from, to = k:input('from', whet.u32, {3}), k:output('to', whet.u32, {1})\n"
    "k:algorithm(function() to[0] = from[0] + 3 * from[1] + 5 * from[2] + 1 end)\n"
    "return k\n";

typedef struct {
    int width, count;
    bool watch_memory;
} TaskGraph;

typedef struct {
    double seconds, peak_bytes;
    uint32_t sum;
} GraphResult;

static int update_cell(void *context, void *const *data)
{
    (void)context;
    const uint32_t *from = data[0];
    *(uint32_t *)data[1] = from[0] + 3 * from[1] + 5 * from[2] + 1;
    return 0;
}

static double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* With a kernel, the tasks are its calls. */
static bool run_in_whet(whet_runtime *whet, whet_kernel *kernel, TaskGraph graph,
                        GraphResult *result)
{
    int64_t row_length = graph.width + 2;
    whet_array *cells = whet_new(whet, WHET_U32, 1, &(int64_t){2 * row_length});
    whet_use uses[2 * MOST_WIDTH][2];
    for (int i = 0; i < 2 * graph.width; i++) {
        int64_t row = i / graph.width, from = row * row_length + i % graph.width;
        int64_t to = !row * row_length + i % graph.width + 1;
        uses[i][0] = (whet_use){whet_view(cells, &from, &(int64_t){3}), WHET_READ};
        uses[i][1] = (whet_use){whet_view(cells, &to, &(int64_t){1}), WHET_WRITE};
    }
    *result = (GraphResult){0};
    double before = heap_bytes(), start = clock_seconds();
    for (int task = 0; task < graph.count; task++) {
        const whet_use *own = uses[task % (2 * graph.width)];
        if (kernel)
            WHET_CALL(kernel, WHET_ANY, own[0].array, own[1].array);
        else
            whet_task(whet, "cell", update_cell, NULL, 0, 2, own);
        if (graph.watch_memory && (task + 1) % (graph.count / MEMORY_SAMPLES) == 0 &&
            heap_bytes() - before > result->peak_bytes)
            result->peak_bytes = heap_bytes() - before;
    }
    bool done = !whet_wait(whet);
    result->seconds = clock_seconds() - start;
    const uint32_t *values = whet_access(cells, WHET_READ);
    for (int i = 0; values && i < 2 * row_length; i++)
        result->sum = 31 * result->sum + values[i];
    return !whet_free(cells) && done;
}

static bool run_in_openmp(Bench *bench, const char *program, TaskGraph graph, GraphResult *result)
{
    Execution execution = {0};
    if (!program_run(bench,
                     WORDS(program, arena_format(&bench->arena, "%d", graph.width),
                           arena_format(&bench->arena, "%d", graph.count)),
                     &execution))
        return false;
    char *rest;
    *result = (GraphResult){strtod(execution.output, &rest)};
    result->sum = (uint32_t)strtoul(rest, NULL, 10);
    return true;
}

/* One of whet's two ways, or a program. */
typedef struct {
    const char *name, *program;
    whet_kernel *kernel;
    double *seconds; /* for each task, in each round */
} Runner;

typedef LIST(Runner) RunnerList;

static bool add_openmp(Bench *bench, RunnerList *runners)
{
    Arena *arena = &bench->arena;
    const char *source = program_input(bench, "openmp_tasks.c", source_openmp_tasks);
    for (int i = 0; source && i < bench->host.compiler_count; i++) {
        const Compiler *compiler = &bench->host.compilers[i];
        const char *program = arena_format(arena, "%s/openmp_%s", bench->folder, compiler->name);
        if (!program_run(bench, WORDS(compiler->path, "-O2", "-fopenmp", source, "-o", program),
                         &(Execution){0}))
            return false;
        LIST_PUSH(arena, *runners,
                  (Runner){arena_format(arena, "OpenMP tasks (%s)", compiler->name), program});
    }
    return source;
}

static bool compare(Bench *bench, whet_runtime *whet, RunnerList runners, TaskGraph graph)
{
    Arena *arena = &bench->arena;
    for (int i = 0; i < runners.count; i++)
        runners.items[i].seconds = ARENA_NEW(arena, double, bench->rounds);
    uint32_t sum = 0;
    for (int round = 0; round < bench->rounds; round++)
        for (Runner *runner = runners.items; runner < runners.items + runners.count; runner++) {
            GraphResult result;
            if (runner->program ? !run_in_openmp(bench, runner->program, graph, &result)
                                : !run_in_whet(whet, runner->kernel, graph, &result))
                return diagnose(&bench->diagnostic, NO_POSITION, "%s", whet_error());
            if (runner != runners.items && result.sum != sum)
                return diagnose(&bench->diagnostic, NO_POSITION,
                                "the result of %s differs from that of %s", runner->name,
                                runners.items->name);
            sum = result.sum;
            runner->seconds[round] = result.seconds / graph.count;
        }
    for (Runner *runner = runners.items; runner < runners.items + runners.count; runner++) {
        Row row = row_of_times(arena, arena_format(arena, "%s, %d", runner->name, graph.count),
                               runner->seconds, bench->rounds);
        if (!runner->program && !bench->sizes)
            row.goal = (Goal){1e6 * quantile(runner->seconds, bench->rounds, 0.5), 2, true};
        table_row(row);
    }
    return true;
}

static bool measure(Bench *bench, whet_runtime *whet, int width)
{
    Arena *arena = &bench->arena;
    RunnerList runners = {0};
    whet_kernel *kernel = whet_load_lua(whet, cell_kernel);
    LIST_PUSH(arena, runners, (Runner){"whet_task"});
    LIST_PUSH(arena, runners, (Runner){"whet_call", .kernel = kernel});
    int own_runners = runners.count;
    GraphResult result;
    if (!run_in_whet(whet, kernel, (TaskGraph){width, FEW_TASKS}, &result)) /* builds it */
        return diagnose(&bench->diagnostic, NO_POSITION, "%s", whet_error());
    if (!add_openmp(bench, &runners))
        return false;
    /* With --size, only the machinery is being tried. */
    for (int count = FEW_TASKS; count <= (bench->sizes ? FEW_TASKS : MANY_TASKS); count *= 10) {
        if (count == MANY_TASKS) /* for which Clang's OpenMP would take gigabytes */
            runners.count = own_runners;
        if (!compare(bench, whet, runners, (TaskGraph){width, count}))
            return false;
        if (run_in_whet(whet, kernel, (TaskGraph){width, count, true}, &result))
            table_row((Row){"whet_call, memory taken (peak)",
                            arena_format(arena, "%.1f MB", 1e-6 * result.peak_bytes)});
    }
    return true;
}

bool run_tasks(Bench *bench, const Case *self)
{
    int width = strstr(self->name, "chain") ? 1 : MOST_WIDTH;
    table_heading("%s: the time for each of many tasks with dependences, %d side by side",
                  self->name, width);
    whet_runtime *whet = whet_open("cpu");
    bool measured = measure(bench, whet, width);
    table_note("libwhet runs tasks as brief as these on the thread that queues them");
    return (!whet_close(whet) || diagnose(&bench->diagnostic, NO_POSITION, "%s", whet_error())) &&
           measured;
}
