#include "apps/whet/boards.h"

#include "autotune/tuning/words.h"
#include "backends/fpga/fpga.h"
#include "backends/fpga/simulation.h"
#include "backends/fpga/vendor/steps.h"
#include "backends/fpga/xrt_api.h"
#include "dsl/board_file.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    const char *name, *use;
    Vendor vendor;
    const char *path; /* NULL if it is missing */
    Diagnostic absence;
} Tool;

enum { TOOL_COMPILER, TOOL_XRT, TOOL_VITIS, TOOL_AOC, TOOL_COUNT };

static void find_tools(Arena *arena, Tool *tools)
{
    tools[TOOL_COMPILER] = (Tool){"c++", "validates AMD designs", VENDOR_AMD};
    tools[TOOL_XRT] = (Tool){"xrt", "runs AMD designs", VENDOR_AMD};
    tools[TOOL_VITIS] =
        (Tool){vendor_tool(VENDOR_AMD), "for --basis report or measured", VENDOR_AMD};
    tools[TOOL_AOC] = (Tool){vendor_tool(VENDOR_ALTERA), "the same for Altera", VENDOR_ALTERA};

    char path[PATH_MAX];
    if (simulation_find_compiler(path, sizeof path, &tools[TOOL_COMPILER].absence))
        tools[TOOL_COMPILER].path = arena_format(arena, "%s", path);
    tools[TOOL_XRT].path = xrt_find(arena, FPGA_CARD, &tools[TOOL_XRT].absence);
    for (Tool *tool = tools + TOOL_VITIS; tool <= tools + TOOL_AOC; tool++)
        if (vendor_find(tool->vendor, tool->name, path, sizeof path, &tool->absence))
            tool->path = arena_format(arena, "%s", path);
}

static json_t *describe(const char *target, const Device *device, const Tool *tools)
{
    const Board *board = &device->target.board;
    json_t *resources = json_object(), *found = json_array();
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        json_object_set_new(resources, resource_names[resource],
                            json_integer(board->device.of[resource]));
    for (const Tool *tool = tools; tool < tools + TOOL_COUNT; tool++)
        if (tool->vendor == board->vendor)
            json_array_append_new(
                found, json_pack("{ss so}", "name", tool->name, tool->path ? "path" : "missing",
                                 json_from_text(tool->path ? tool->path : tool->absence.text)));
    return json_pack("{so sb so ss so so sf si si sI sf so so so}", "target",
                     json_from_text(target), "available", true, "device",
                     json_from_text(board->title), "vendor", vendor_names[board->vendor], "part",
                     json_from_text(board->part), "platform", json_from_text(board->platform),
                     "clock_mhz", board->clock_mhz, "dies", board->die_count, "banks",
                     board->bank_count, "memory_bytes", (json_int_t)device->memory_bytes,
                     "memory_bytes_per_second", board->memory_bytes_per_second, "resources",
                     resources, "unconfirmed", json_from_text(board->unconfirmed), "tools", found);
}

static void print_board(const char *target, const Board *board)
{
    printf("%-12s %s: %d die%s, %lld DSPs, %d bank%s at %.0f GB/s, %g MHz%s\n", target,
           board->title, board->die_count, words_plural(board->die_count),
           (long long)board->device.of[RESOURCE_DSP], board->bank_count,
           words_plural(board->bank_count), 1e-9 * board->memory_bytes_per_second, board->clock_mhz,
           *board->unconfirmed ? " *" : "");
}

void boards_list(Call *call, json_t *targets)
{
    Tool tools[TOOL_COUNT];
    find_tools(&call->arena, tools);
    NameList names = board_file_names(&call->arena);
    for (int i = 0; i < names.count; i++) {
        const char *target = arena_format(&call->arena, "fpga:%s", names.items[i]);
        Target facts;
        Diagnostic fault = {0};
        if (board_file_load(names.items[i], &facts, &fault)) {
            Device device = fpga_device(&facts);
            json_array_append_new(targets, describe(target, &device, tools));
            if (!call->json)
                print_board(target, &facts.board);
            continue;
        }
        json_array_append_new(targets,
                              json_pack("{so sb so}", "target", json_from_text(target), "available",
                                        false, "missing", json_from_text(fault.text)));
        if (!call->json)
            printf("%-12s broken: %s\n", target, fault.text);
    }
    if (call->json)
        return;
    printf("%12s * some figures are unconfirmed; --json names them. The model needs no board.\n",
           "");
    for (const Tool *tool = tools; tool < tools + TOOL_COUNT; tool++)
        printf("%12s %s (%s)%s%s\n", "", tool->name, tool->use,
               tool->path ? ": " : " missing: ", tool->path ? tool->path : tool->absence.text);
}
