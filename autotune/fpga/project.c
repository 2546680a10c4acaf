#include "autotune/fpga/project.h"

#include "autotune/data/element.h"
#include "autotune/fpga/template.h"
#include "autotune/tuning/sizes.h"
#include "backends/fpga/foreign.h"
#include "backends/fpga/fpga.h"
#include "backends/fpga/simulation.h"
#include "backends/fpga/vendor/steps.h"
#include "backends/fpga/xclbin.h"
#include "core/base/quote.h"
#include "core/base/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Device *device;
    const Code *code;
    Wiring wiring;
    Filling filling;
    ProjectFiles files;
} Project;

/* Takes the platform's place in the vendor's steps, so that `make PLATFORM=...` can choose another.
 */
static const char platform_mark[] = "WHET_PLATFORM";

static void add_text(Project *project, const char *name, const char *text)
{
    LIST_PUSH(project->arena, project->files, (ProjectFile){name, {text, strlen(text)}});
}

static const char *as_comment(Arena *arena, const char *words)
{
    return quote_for_comment(arena, *words ? words : "none");
}

static void describe_pins(Project *project)
{
    const Wiring *wiring = &project->wiring;
    Text pins = {.arena = project->arena}, banks = {.arena = project->arena};
    for (const Pin *pin = wiring->pins; pin < wiring->pins + wiring->pin_count; pin++)
        text_append(&pins, "    {\"%s\", WHET_%s, %d, %d, %d, %d, %d},\n", pin->name,
                    pin->kind == PARAMETER_BUFFER ? "BUFFER"
                    : pin->kind == PARAMETER_UNIT ? "UNIT"
                    : type_is_real(pin->type)     ? "REAL"
                                                  : "INTEGER",
                    type_bytes(pin->type), pin->port, pin->stripe,
                    pin->kind == PARAMETER_BUFFER && pin->argument >= 0,
                    pin->is_written && pin->argument >= 0);
    for (int i = 0; i < wiring->pin_count; i++)
        text_append(&banks, "%s%d", i ? ", " : "", wiring->banks[i]);
    template_set(&project->filling, "UNITS", "%d", wiring->unit_count);
    template_set(&project->filling, "PIN_COUNT", "%d", wiring->pin_count);
    template_set(&project->filling, "PINS", "%s", text_string(&pins));
    template_set(&project->filling, "BANKS", "%s", text_string(&banks));
}

static void describe_portions(Project *project)
{
    const Wiring *wiring = &project->wiring;
    Text text = {.arena = project->arena};
    int rank = 1;
    for (int i = 0; i < wiring->unit_count * wiring->port_count; i++) {
        const Portion *portion = &wiring->portions[i];
        const int64_t *rows[] = {portion->shape,  portion->strides,    portion->first,
                                 portion->extent, portion->kept_first, portion->kept_end};
        rank = portion->rank > rank ? portion->rank : rank;
        text_append(&text, "    %s{%" PRId64 ", %d, %d, %d, %d", i % wiring->port_count ? " " : "{",
                    portion_bytes(portion), portion->rank, portion->element_bytes, portion->lanes,
                    portion->stripes);
        for (int row = 0; row < COUNT_OF(rows); row++)
            for (int k = 0; k < portion->rank; k++)
                text_append(&text, ", %s%" PRId64 "%s", k ? "" : "{", rows[row][k],
                            k + 1 < portion->rank ? "" : "}");
        text_append(&text, "}%s,\n", (i + 1) % wiring->port_count ? "" : "}");
    }
    template_set(&project->filling, "PORT_COUNT", "%d", wiring->port_count);
    template_set(&project->filling, "RANK", "%d", rank);
    template_set(&project->filling, "PORTIONS", "%s", text_string(&text));
}

static const char *give_pin(const Project *project, NameList names, int index)
{
    Arena *arena = project->arena;
    const Pin *pin = &project->wiring.pins[index];
    if (pin->argument >= 0 && pin->kind == PARAMETER_BUFFER)
        return arena_format(arena, ".buffer = (void *)%s", names.items[pin->argument]);
    if (pin->argument >= 0)
        return arena_format(arena, ".%s = %s",
                            type_name(pin->type == TYPE_INDEX ? TYPE_I64 : pin->type),
                            names.items[pin->argument]);
    if (project->code->is_foreign && pin->kind == PARAMETER_VALUE)
        return arena_format(arena, ".u64 = %#" PRIx64,
                            project->code->bindings.items[index].number.u64);
    return "0";
}

static void describe_arguments(Project *project, Workload *workload)
{
    const Problem *problem = &workload->problem;
    NameList names = print_argument_names(&workload->unit, workload->algorithm);
    Text given = {.arena = project->arena}, sizes = {.arena = project->arena};
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (slot->kind == ARGUMENT_SIZE)
            text_append(&sizes, "%s%s == %" PRId64, sizes.length ? " && " : "", names.items[i],
                        slot->value.i64);
    }
    for (int i = 0; i < project->wiring.pin_count; i++)
        text_append(&given, "        {%s},\n", give_pin(project, names, i));
    template_set(&project->filling, "PARAMETERS", "%s",
                 print_parameters(&workload->unit, workload->algorithm));
    template_set(&project->filling, "GIVEN", "%s", text_string(&given));
    template_set(&project->filling, "SIZES_HOLD", "%s", sizes.length ? text_string(&sizes) : "1");
}

static const char *literal(Arena *arena, const Slot *slot)
{
    if (slot->kind == ARGUMENT_SIZE)
        return arena_format(arena, "%" PRId64, slot->value.i64);
    if (!type_is_real(slot->type))
        return arena_format(arena, "%" PRId64, element_integer(slot->type, &slot->value, 0));
    double value = element_real(slot->type, &slot->value, 0);
    if (isfinite(value))
        return arena_format(arena, "%#.17g", value);
    return isnan(value) ? "0.0 / 0.0" : value > 0 ? "1.0 / 0.0" : "-1.0 / 0.0";
}

/* An element that is never written has the test bench's poison in place of whet's. */
static const void *expected_values(Arena *arena, const Problem *problem, const Slot *slot)
{
    size_t bytes = (size_t)type_bytes(slot->type);
    char *values = arena_copy(arena, problem_expected(problem, slot), slot->bytes);
    for (int64_t i = 0; slot->role == ARRAY_OUTPUT && i < slot->elements; i++)
        if (element_same(slot->type, values, problem_initial(problem, slot), i))
            memset(values + (size_t)i * bytes, 0xFF, bytes);
    return values;
}

static void add_data(Project *project, const Slot *slot, const char *ending, const void *values)
{
    LIST_PUSH(project->arena, project->files,
              (ProjectFile){arena_format(project->arena, "test/data/%s%s", slot->name, ending),
                            {values, slot->bytes}});
}

static void add_test_bench(Project *project, const Problem *problem)
{
    Text arrays = {.arena = project->arena}, values = {.arena = project->arena};
    for (int i = 0, count = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        text_append(&values, "%s", i ? ", " : "");
        if (slot->kind != ARGUMENT_ARRAY) {
            text_append(&values, "%s", literal(project->arena, slot));
            continue;
        }
        text_append(&values, "whet_arrays[%d].values", count++);
        double bound = type_is_real(slot->type) && slot_is_written(slot)
                           ? fmax(slot->tolerance * slot->magnitude, DBL_MIN)
                           : 0;
        text_append(&arrays, "    {\"%s\", WHET_%s, %" PRId64 ", %d, %.9g, NULL},\n", slot->name,
                    slot->role == ARRAY_INPUT    ? "INPUT"
                    : slot->role == ARRAY_OUTPUT ? "OUTPUT"
                                                 : "INOUT",
                    slot->elements, type_bytes(slot->type), bound);
        if (slot->role != ARRAY_OUTPUT)
            add_data(project, slot, ".bin", problem_initial(problem, slot));
        if (slot_is_written(slot))
            add_data(project, slot, ".expected.bin",
                     expected_values(project->arena, problem, slot));
    }
    template_set(&project->filling, "ARRAYS", "%s", text_string(&arrays));
    template_set(&project->filling, "VALUES", "%s", text_string(&values));
    add_text(project, "test/testbench.c", template_fill(&project->filling, "testbench.c"));
}

static void add_simulation(Project *project)
{
    Arena *arena = project->arena;
    const char *entry = project->code->entry;
    add_text(project, "test/simulate.cpp",
             arena_format(arena,
                          "// The design for the processor, under a name that the host's function "
                          "does not have.\n#define %s whet_top\n#include \"../%s\"\n\n%s",
                          entry, fpga_source_name(arena, project->device, project->code),
                          simulation_caller(arena, entry, &project->wiring)));
    for (const SimulationHeader *header = project->code->is_foreign ? foreign_simulation_headers
                                                                    : simulation_headers;
         header->name; header++)
        add_text(project, arena_format(arena, "test/include/%s", header->name), header->text);
    if (!wiring_unlinkable_pin(&project->wiring))
        LIST_PUSH(arena, project->files,
                  (ProjectFile){"test/sw_emu.xclbin",
                                xclbin_describe(arena, &project->device->target.board, entry,
                                                &project->wiring)});
}

/* The words as make must have them, to give them to the shell. */
static const char *for_make(Arena *arena, NameList words, bool in_recipe)
{
    Text text = {.arena = arena};
    for (const char *rest = quote_for_shell(arena, words); *rest; rest++) {
        if (strncmp(rest, platform_mark, strlen(platform_mark)) == 0) {
            text_append(&text, "$(PLATFORM)");
            rest += strlen(platform_mark) - 1;
        } else {
            text_append(&text, "%s%c",
                        *rest == '$'                 ? "$"
                        : *rest == '#' && !in_recipe ? "\\"
                                                     : "",
                        *rest);
        }
    }
    return text_string(&text);
}

static void append_rule(Arena *arena, Text *text, const VendorStep *step)
{
    text_append(text, "\n%s:%s%s\n", step->product, step->needs.count ? " " : "",
                for_make(arena, step->needs, false));
    const char *line = for_make(arena, step->line, true);
    if (strstr(line, "$(PLATFORM)"))
        text_append(text, "\t$(if $(PLATFORM),,$(error name the platform with PLATFORM=...))\n");
    text_append(text, "\tmkdir -p $(@D)\n\t%s\n", line);
}

static void describe_steps(Project *project)
{
    Arena *arena = project->arena;
    Device marked = *project->device;
    Board *board = &marked.target.board;
    NameList platform = {0}, products = {0};
    if (*board->platform)
        LIST_PUSH(arena, platform, project->device->target.board.platform);
    template_set(&project->filling, "PLATFORM", "%s", for_make(arena, platform, false));

    Text rules = {.arena = arena};
    for (Goal goal = GOAL_REPORT; goal <= GOAL_HARDWARE; goal++) {
        if (platform.count || (goal != GOAL_REPORT && board->vendor == VENDOR_AMD))
            snprintf(board->platform, sizeof board->platform, "%s", platform_mark);
        VendorSteps steps = vendor_steps(arena, &marked, project->code, goal, &(Diagnostic){0});
        for (const VendorStep *step = steps.items; step < steps.items + steps.count; step++) {
            if (!name_list_has(products, step->product))
                append_rule(arena, &rules, step);
            LIST_PUSH(arena, products, step->product);
            if (goal == GOAL_REPORT)
                template_set(&project->filling, "REPORT", "%s%s%s", step->product,
                             step->report ? "\n\t@echo the report is " : "",
                             step->report ? step->report : "");
        }
    }
    template_set(&project->filling, "STEPS", "%.*s", (int)rules.length - 1, text_string(&rules));
}

static void add_makefile(Project *project)
{
    Arena *arena = project->arena;
    Filling *filling = &project->filling;
    NameList flags = {0};
    for (const char *const *flag = simulation_flags; *flag; flag++)
        LIST_PUSH(arena, flags, *flag);
    for (int i = 0; i < project->code->flags.count; i++)
        LIST_PUSH(arena, flags, project->code->flags.items[i]);
    describe_steps(project);
    template_set(filling, "CXXFLAGS", "%s %s", for_make(arena, flags, true),
                 project->code->is_foreign
                     ? "$(if $(XILINX_HLS),-isystem $(XILINX_HLS)/include) -idirafter test/include"
                     : "-Itest/include");
    template_set(filling, "SOURCE", "%s", fpga_source_name(arena, project->device, project->code));
    template_set(filling, "LINKED", "%s",
                 template_fill(filling, wiring_unlinkable_pin(&project->wiring) ? "unlinked.mk"
                                                                                : "linked.mk"));
    bool is_amd = project->device->target.board.vendor == VENDOR_AMD;
    add_text(project, "Makefile", template_fill(filling, is_amd ? "amd.mk" : "altera.mk"));
}

ProjectFiles project_files(Arena *arena, Workload *workload, const Code *code, const char *function,
                           const char *knobs)
{
    const Setup *setup = workload->setup;
    const Board *board = &setup->device.target.board;
    Project project = {arena, &setup->device, code, wiring_unpack(arena, code), {arena}};
    Filling *filling = &project.filling;
    template_set(filling, "FUNCTION", "%s", function);
    template_set(filling, "ENTRY", "%s", code->entry);
    template_set(filling, "TITLE", "%s", as_comment(arena, board->title));
    template_set(filling, "VERSION", WHET_VERSION);
    template_set(filling, "KNOBS", "%s", as_comment(arena, knobs));
    template_set(filling, "SIZES", "%s",
                 as_comment(arena, sizes_words(arena, setup->kernel, workload->sizes)));
    describe_pins(&project);
    describe_portions(&project);
    describe_arguments(&project, workload);
    template_set(filling, "DEVICE", "%s",
                 template_fill(filling, board->vendor == VENDOR_AMD ? "xrt.c" : "opencl.c"));

    VendorFiles design = vendor_files(arena, &setup->device, code);
    for (int i = 0; i < design.count; i++)
        add_text(&project, design.items[i].name, design.items[i].text);
    add_text(&project, arena_format(arena, "%s.h", function), template_fill(filling, "header.h"));
    add_text(&project, arena_format(arena, "%s.c", function), template_fill(filling, "host.c"));
    add_makefile(&project);
    add_test_bench(&project, &workload->problem);
    if (board->vendor == VENDOR_AMD)
        add_simulation(&project);
    return project.files;
}

/* A file that has not changed keeps its date, or make would link for hours again. */
static bool write_file(Arena *arena, const char *path, Bytes contents, Diagnostic *diagnostic)
{
    Bytes old;
    if (file_read(arena, path, &old, &(Diagnostic){0}) && old.size == contents.size &&
        memcmp(old.data, contents.data, old.size) == 0)
        return true;
    return folder_make(arena_format(arena, "%.*s", (int)(strrchr(path, '/') - path), path),
                       diagnostic) &&
           file_write(path, &contents, 1, diagnostic);
}

/* Of all the project's files, this is the one that a user's own folder is likely to have. */
static bool check_makefile(const char *folder, Diagnostic *diagnostic)
{
    Arena arena = {0};
    const char *path = arena_format(&arena, "%s/Makefile", folder);
    Bytes old;
    bool is_ours =
        !file_read(&arena, path, &old, &(Diagnostic){0}) ||
        memmem(old.data, strcspn(old.data, "\n"), "written by whet", 15) ||
        diagnose(diagnostic, (Position){path, 0},
                 "whet did not write this file, and leaves it; give --out another folder");
    arena_release(&arena);
    return is_ours;
}

bool project_write(ProjectFiles files, const char *folder, Diagnostic *diagnostic)
{
    bool written = check_makefile(folder, diagnostic);
    for (int i = 0; written && i < files.count; i++) {
        Arena arena = {0};
        written = write_file(&arena, arena_format(&arena, "%s/%s", folder, files.items[i].name),
                             files.items[i].contents, diagnostic);
        arena_release(&arena);
    }
    return written;
}
