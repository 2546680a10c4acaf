/* whet-bench-heat: heat on a plate whose rows are shared among ranks, through libwhet and in MPI by
 * hand. All forms run the same kernel on one thread, and take turns in one job.
 *
 *     mpirun whet-bench-heat ROWS_EACH COLUMNS STEPS ROUNDS
 *
 * Rank 0 prints a line for each form: its messages and bytes in a step on the busiest rank, and
 * each round's seconds for a step. With no rounds the implicit form runs alone, and a line with the
 * largest rank's peak memory follows. */
#include "runtime/kernel/kernel.h"
#include "runtime/whet.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define SHAPE(...) ((const int64_t[]){__VA_ARGS__})

static const char source[] =
    "local whet = require 'whet'\n"
    "local k = whet.kernel 'heat'\n"
    "local m, n = k:size('m', 64), k:size('n', 64)\n"
    "local u, v = k:input('u', whet.f32, {m + 2, n + 2}), k:output('v', whet.f32, {m, n})\n"
    "k:algorithm(function()\n"
    "  for i in whet.loop('i', 0, m) do for j in whet.loop('j', 0, n) do\n"
    "    v[i][j] = 0.2 * (u[i + 1][j + 1] + u[i][j + 1] + u[i + 2][j + 1] + u[i + 1][j]\n"
    "                     + u[i + 1][j + 2])\n"
    "  end end\n"
    "end)\n"
    "return k\n";

static int rank, size;
static int64_t rows, columns, width; /* of a rank's part; a row in memory has a border */

/* Grids have a border of one cell, and `inner` is what a step writes of each. */
typedef struct Form Form;
struct Form {
    void (*open)(Form *form);
    void (*step)(Form *form, int from);

    whet_runtime *runtime;
    whet_kernel *kernel;
    whet_array *grids[2], *inner[2], *edges[2][2], *ghosts[2][2];

    float *memory[2];
    int64_t messages, bytes;
};

static void check(bool holds, const char *cause)
{
    if (holds)
        return;
    fprintf(stderr, "whet-bench-heat: %s\n", cause);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check_whet(whet_status status)
{
    check(status == WHET_OK, whet_error());
}

/* Above for side 0, and below for 1. */
static int neighbour(int side, int nobody)
{
    int other = rank - 1 + 2 * side;
    return other >= 0 && other < size ? other : nobody;
}

/* The first cell that a step writes on this rank. */
static float *own_cells(Form *form, whet_mode mode)
{
    if (!form->runtime)
        return form->memory[0] + width + 1;
    if (form->edges[0][0])
        return whet_access(form->inner[0], mode);
    void *own = NULL, *address = NULL;
    for (int each = 0; each < size; each++) {
        whet_array *block = whet_view(form->inner[0], SHAPE(each * rows, 0), SHAPE(rows, columns));
        check_whet(whet_access_on(block, mode, each, &address));
        own = address ? address : own;
    }
    return own;
}

static void open_runtime(Form *form, const char *mode, int64_t all_rows)
{
    form->runtime = whet_open("cpu");
    whet_set(form->runtime, "cluster", mode);
    whet_set(form->runtime, "threads", "1");
    form->kernel = whet_load_lua(form->runtime, source);
    for (int i = 0; i < 2; i++) {
        form->grids[i] = whet_new(form->runtime, WHET_F32, 2, SHAPE(all_rows + 2, width));
        form->inner[i] = whet_view(form->grids[i], SHAPE(1, 1), SHAPE(all_rows, columns));
    }
    check_whet(whet_wait(form->runtime));
}

static void open_implicit(Form *form)
{
    open_runtime(form, "implicit", rows * size);
}

static void step_implicit(Form *form, int from)
{
    WHET_CALL(form->kernel, WHET_ALL, form->grids[from], form->inner[!from]);
}

static void open_explicit(Form *form)
{
    open_runtime(form, "explicit", rows);
    for (int i = 0; i < 2; i++)
        for (int side = 0; side < 2; side++) {
            whet_array *grid = form->grids[i];
            form->edges[i][side] = whet_view(grid, SHAPE(side ? rows : 1, 1), SHAPE(1, columns));
            form->ghosts[i][side] =
                whet_view(grid, SHAPE(side ? rows + 1 : 0, 1), SHAPE(1, columns));
        }
}

static void step_explicit(Form *form, int from)
{
    for (int side = 0; side < 2; side++) {
        whet_send(form->edges[from][side], neighbour(side, WHET_NOBODY));
        whet_receive(form->ghosts[from][side], neighbour(side, WHET_NOBODY));
    }
    WHET_CALL(form->kernel, WHET_ANY, form->grids[from], form->inner[!from]);
}

/* The forms by hand launch the kernel themselves, with no runtime. */
static Engine *engine;
static const SizedKernel *sized;

static void open_by_hand(Form *form)
{
    Diagnostic diagnostic = {0};
    if (!engine) {
        engine = engine_open("cpu", 1, &diagnostic);
        LoadedKernel *kernel = kernel_load(&(KernelSource){.lua = source}, &diagnostic);
        check(engine && kernel, diagnostic.text);
        const int64_t *shapes[] = {NULL, NULL, SHAPE(rows + 2, width), SHAPE(rows, columns)};
        sized = kernel_bind(kernel, SHAPE(rows, columns, 0, 0), shapes, &diagnostic);
        check(sized, diagnostic.text);
    }
    size_t bytes = sizeof(float) * (size_t)((rows + 2) * width);
    for (int i = 0; i < 2; i++) {
        form->memory[i] =
            mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        check(form->memory[i] != MAP_FAILED, "out of memory");
        madvise(form->memory[i], bytes, MADV_HUGEPAGE); /* as libwhet asks for its own */
    }
}

static void compute(const Form *form, int from, int64_t first, int64_t end)
{
    Operand operands[] = {[2] = {{.buffer = form->memory[from]}, 0, {width, 1}},
                          [3] = {{.buffer = form->memory[!from]}, width + 1, {width, 1}}};
    static Diagnostic diagnostic;
    PreparedKernel *prepared = kernel_prepare(kernel_part(sized, (Range){first, end}), engine,
                                              operands, &(KernelPolicy){0}, &diagnostic);
    check(prepared && kernel_launch(prepared, operands, &diagnostic) == LAUNCH_END_DONE,
          diagnostic.text);
}

static void start_exchange(Form *form, int from, MPI_Request requests[4])
{
    float *grid = form->memory[from] + 1;
    for (int side = 0; side < 2; side++) {
        int other = neighbour(side, MPI_PROC_NULL);
        MPI_Irecv(grid + (side ? rows + 1 : 0) * width, (int)columns, MPI_FLOAT, other, 0,
                  MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(grid + (side ? rows : 1) * width, (int)columns, MPI_FLOAT, other, 0,
                  MPI_COMM_WORLD, &requests[2 + side]);
        form->messages += other != MPI_PROC_NULL;
        form->bytes += other != MPI_PROC_NULL ? columns * (int64_t)sizeof(float) : 0;
    }
}

static void step_waiting(Form *form, int from)
{
    MPI_Request requests[4];
    start_exchange(form, from, requests);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    compute(form, from, 0, rows);
}

static void step_overlapping(Form *form, int from)
{
    MPI_Request requests[4];
    start_exchange(form, from, requests);
    compute(form, from, 1, rows - 1);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    compute(form, from, 0, 1);
    compute(form, from, rows - 1, rows);
}

static double most_of_any_rank(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

/* The steps are even in number, so the result is in the first grid. */
static double seconds_for_a_step(Form *form, int steps)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int step = 0; step < steps; step++)
        form->step(form, step % 2);
    if (form->runtime) {
        check_whet(whet_wait(form->runtime));
        form->messages = whet_counter(form->runtime, "messages_sent", NULL);
        form->bytes = whet_counter(form->runtime, "bytes_sent", NULL);
    }
    return most_of_any_rank(MPI_Wtime() - start) / steps;
}

static void start(Form *form)
{
    form->open(form);
    float *cells = own_cells(form, WHET_WRITE);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            cells[i * width + j] = (float)(1 + rank + (i * 7 + j * 13) % 11);
}

static void compare(Form *form, Form *other)
{
    const float *a = own_cells(form, WHET_READ), *b = own_cells(other, WHET_READ);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            check(fabsf(a[i * width + j] - b[i * width + j]) <= 1e-4F * b[i * width + j],
                  "the forms' results differ");
}

static void report(const Form *form, int steps, const double *seconds, int rounds)
{
    double messages = most_of_any_rank((double)form->messages / steps);
    double bytes = most_of_any_rank((double)form->bytes / steps);
    if (rank)
        return;
    printf("%.9g %.9g", messages, bytes);
    for (int i = 0; i < rounds; i++)
        printf(" %.9g", seconds[i]);
    printf("\n");
}

int main(int count, char **words)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    check(count == 5, "give the rows of each rank, the columns, the steps and the rounds");
    rows = strtol(words[1], NULL, 10);
    columns = strtol(words[2], NULL, 10);
    width = columns + 2;
    int steps = (int)strtol(words[3], NULL, 10), rounds = (int)strtol(words[4], NULL, 10);
    check(rows > 2 && columns > 0 && steps > 0 && steps % 2 == 0 && rounds >= 0 && rounds < 1000,
          "give 3 rows or more, and an even number of steps");

    static Form forms[] = {{open_implicit, step_implicit},
                           {open_explicit, step_explicit},
                           {open_by_hand, step_waiting},
                           {open_by_hand, step_overlapping}};
    static double seconds[COUNT_OF(forms)][1000];
    int form_count = rounds ? COUNT_OF(forms) : 1;
    for (int i = 0; i < form_count; i++) {
        start(&forms[i]);
        seconds_for_a_step(&forms[i], steps); /* which builds the kernels */
    }
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < form_count; i++) {
            int turn = (i + round) % form_count;
            seconds[turn][round] = seconds_for_a_step(&forms[turn], steps);
        }
    for (int i = 0; i < form_count; i++)
        report(&forms[i], steps * (rounds + 1), seconds[i], rounds);
    for (int i = 1; i < form_count; i++)
        compare(&forms[0], &forms[i]);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double peak = most_of_any_rank(1024 * (double)usage.ru_maxrss);
    if (rank == 0 && !rounds)
        printf("%.0f\n", peak);
    for (int i = 0; i < form_count; i++)
        check_whet(forms[i].runtime ? whet_close(forms[i].runtime) : WHET_OK);
    MPI_Finalize();
    return 0;
}
