#include "apps/bench/calibration.h"

#include "apps/bench/programs.h"
#include "apps/bench/sources.h"
#include "autotune/space/point.h"
#include "autotune/tuning/sizes.h"
#include "core/base/text.h"
#include "dsl/board_file.h"
#include "dsl/kernel_file.h"
#include "dsl/t1/input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Bench *bench;
    Position position;
    NameList header, cells;
} Line;

static NameList split_cells(Arena *arena, char *line)
{
    NameList cells = {0};
    line[strcspn(line, "\r")] = '\0';
    while (line)
        LIST_PUSH(arena, cells, strsep(&line, ","));
    return cells;
}

static const char *text_in(const Line *line, const char *column)
{
    for (int i = 0; i < line->header.count && i < line->cells.count; i++)
        if (strcmp(line->header.items[i], column) == 0)
            return line->cells.items[i];
    diagnose(&line->bench->diagnostic, line->position,
             "this row has no '%s'; give a table with commas and a header that names that column",
             column);
    return "";
}

static double number_in(const Line *line, const char *column)
{
    const char *text = text_in(line, column);
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= 0 && number < 1e15))
        diagnose(&line->bench->diagnostic, line->position,
                 "'%.60s' in the column '%s' is not a number; correct it, or set 'valid' to 0",
                 text, column);
    return line->bench->diagnostic.failed ? 0 : number;
}

static const char *find_kernel(const Line *line, const char *name)
{
    static const struct {
        const char *name, *source;
    } kernels[] = {{"atax", source_calibration_atax},
                   {"gemm", source_calibration_gemm},
                   {"stencil2d", source_calibration_stencil2d},
                   {"syrk", source_calibration_syrk}};
    Bench *bench = line->bench;
    const char *own = arena_format(&bench->arena, "%s/%s.lua", bench->calibration, name);
    if (access(own, F_OK) == 0)
        return own;
    for (int i = 0; i < COUNT_OF(kernels); i++)
        if (strcmp(kernels[i].name, name) == 0)
            return program_input(bench, "directives.lua", source_directives)
                       ? program_input(bench, "calibration.lua", kernels[i].source)
                       : NULL;
    diagnose(&bench->diagnostic, line->position, "there is no kernel '%.60s'; write it as %s", name,
             own);
    return NULL;
}

/* Each knob takes its value from the column of its name. */
static bool estimate_variant(const Line *line, KernelFile *file, const KernelSpace *space,
                             Synthesised *row)
{
    Bench *bench = line->bench;
    KnobValue *values = ARENA_NEW(&bench->arena, KnobValue, space->knobs.count);
    Text settings = {.arena = &bench->arena};
    for (int i = 0; i < space->knobs.count; i++) {
        const Knob *knob = &space->knobs.items[i];
        const char *text = text_in(line, knob->name);
        values[i] = knob->values[0].kind == KNOB_STRING
                        ? (KnobValue){.kind = KNOB_STRING, .string = text}
                        : (KnobValue){.integer = (int64_t)number_in(line, knob->name)};
        text_append(&settings, "%s%s", i ? " " : "", text);
    }
    row->settings = text_string(&settings);
    Unit unit = {0};
    Schedule *schedule = NULL;
    const Program *program = NULL;
    if (!bench->diagnostic.failed &&
        kernel_file_trace(file, &unit, space, values, &schedule) == TRACE_OK)
        program = lower(schedule, &(LowerOptions){.sizes = space->sizes});
    if (program)
        row->estimate = estimate_design(&unit, program, NULL);
    else
        diagnose(&bench->diagnostic, line->position, "%s", unit.diagnostic.text);
    unit_release(&unit);
    return program != NULL;
}

static bool estimate_row(const Line *line, Target target, Synthesised *row)
{
    Bench *bench = line->bench;
    *row = (Synthesised){text_in(line, "kernel"), text_in(line, "tool"),
                         .cycles = number_in(line, "cycles")};
    for (int i = 0; i < RESOURCE_COUNT; i++)
        row->resources.of[i] = i == RESOURCE_URAM ? 0 : (int64_t)number_in(line, resource_names[i]);
    target.board.tool_version = (int)lround(10 * fmin(number_in(line, "tool"), 1e4));
    double period = number_in(line, "clock_ns");
    if (bench->diagnostic.failed ||
        !board_set_clock(&target.board, 1000 / period, &bench->diagnostic))
        return false;

    const char *path = find_kernel(line, row->kernel);
    KernelFile *file = path ? kernel_file_open(path, &bench->diagnostic) : NULL;
    if (!file)
        return false;
    const int64_t *sizes = sizes_default(&bench->arena, kernel_file_signature(file));
    KernelSpace *space = kernel_file_space(file, &target, sizes, &bench->diagnostic);
    bool estimated = space && estimate_variant(line, file, space, row);
    kernel_space_release(space);
    kernel_file_close(file);
    return estimated;
}

bool calibration_read(Bench *bench, SynthesisedList *rows)
{
    Arena *arena = &bench->arena;
    Line line = {bench, {arena_format(arena, "%s/hls_results.csv", bench->calibration), 1}};
    char *rest = input_text(arena, line.position.file, &bench->diagnostic);
    Target target;
    if (!rest || !board_file_load("zcu102", &target, &bench->diagnostic))
        return false;
    line.header = split_cells(arena, strsep(&rest, "\n"));
    while (rest && !bench->diagnostic.failed) {
        line.position.line++;
        line.cells = split_cells(arena, strsep(&rest, "\n"));
        Synthesised row;
        if (*line.cells.items[0] && number_in(&line, "valid") != 0 &&
            estimate_row(&line, target, &row))
            LIST_PUSH(arena, *rows, row);
    }
    return !bench->diagnostic.failed &&
           (rows->count > 0 || diagnose(&bench->diagnostic, (Position){line.position.file, 0},
                                        "no row has results; set 'valid' to 1 in those that do"));
}
