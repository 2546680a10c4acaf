#include "tests/property/execute.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CANARY = 0xFF }; /* reads as NaN */

/* An array within a larger buffer that is otherwise canaries. */
typedef struct {
    Buffer whole, view;
    size_t whole_bytes, offset, bytes;
} Region;

static void write_cell(Type type, Cell cell, void *to)
{
    float single = type == TYPE_F32 ? (float)cell.real : 0;
    memcpy(to, type == TYPE_F32 ? (const void *)&single : &cell.integer, (size_t)type_bytes(type));
}

static Cell read_cell(Type type, const void *from)
{
    Cell cell = {.is_defined = true};
    float single = 0;
    memcpy(type == TYPE_F32 ? (void *)&single : &cell.integer, from, (size_t)type_bytes(type));
    if (type == TYPE_F32)
        cell.real = single;
    else if (type != TYPE_F64)
        cell.integer = type_wrap(type, cell.integer);
    return cell;
}

/* On the host one end of the array touches a page that faults. */
static Region open_region(Runner *runner, size_t bytes, bool at_end)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    Region region = {.bytes = bytes};
    if (runner->is_host) {
        region.whole_bytes = (bytes / page + 1) * page;
        region.offset = at_end ? region.whole_bytes - bytes : 0;
        char *pages = mmap(NULL, region.whole_bytes + 2 * page, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED ||
            mprotect(pages + page, region.whole_bytes, PROT_READ | PROT_WRITE))
            abort();
        region.whole = pages + page;
    } else {
        region.whole_bytes = bytes + 2 * VIEW_ALIGNMENT;
        region.offset = VIEW_ALIGNMENT;
        region.whole = runner->backend->allocate(runner->context, region.whole_bytes);
    }
    runner->backend->fill(runner->context, region.whole, 0, CANARY, region.whole_bytes);
    region.view = runner->backend->view(runner->context, region.whole, region.offset, bytes);
    return region;
}

/* Gives the array's bytes, or NULL if a canary has changed. */
static const char *close_region(Runner *runner, Arena *arena, Region region)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *bytes = arena_allocate(arena, region.whole_bytes);
    runner->backend->download(runner->context, bytes, region.whole, 0, region.whole_bytes);
    runner->backend->release_view(runner->context, region.view);
    if (runner->is_host)
        munmap((char *)region.whole - page, region.whole_bytes + 2 * page);
    else
        runner->backend->release(runner->context, region.whole);
    for (size_t i = 0; i < region.whole_bytes; i++)
        if ((i < region.offset || i >= region.offset + region.bytes) && bytes[i] != CANARY)
            return NULL;
    return (const char *)bytes + region.offset;
}

static Region upload(Runner *runner, Trial *trial, Type type, Cells array)
{
    size_t size = (size_t)type_bytes(type);
    Region region = open_region(runner, (size_t)array.count * size, chance(&trial->random, 70));
    char *bytes = arena_allocate(&trial->unit.arena, region.bytes);
    for (int64_t i = 0; i < array.count; i++)
        write_cell(type, array.cells[i], bytes + (size_t)i * size);
    runner->backend->upload(runner->context, region.whole, region.offset, bytes, region.bytes);
    return region;
}

bool execute_trial(Runner *runner, Trial *trial, int set, const Code *code, Module *module)
{
    Unit *unit = &trial->unit;
    const Kernel *kernel = trial->schedule->kernel;
    int arguments = kernel->arguments.count, count = arguments + code->temporaries.count;
    Value *values = UNIT_NEW(unit, Value, count);
    Region *regions = UNIT_NEW(unit, Region, count);
    Cells *data = interpret_copy_data(unit, kernel, trial->initial[set]);
    for (int i = 0; i < count; i++) {
        const Argument *argument = i < arguments ? &kernel->arguments.items[i] : NULL;
        if (!argument)
            regions[i] =
                open_region(runner, (size_t)code->temporaries.items[i - arguments] + 1, true);
        else if (argument->array)
            regions[i] = upload(runner, trial, argument->type, data[i]);
        values[i].buffer = regions[i].view;
        if (argument && argument->kind == ARGUMENT_SIZE)
            values[i].i64 = trial->sizes[set][i];
        else if (argument && argument->kind == ARGUMENT_SCALAR)
            write_cell(argument->type, (Cell){.integer = argument->default_value->integer},
                       &values[i]);
    }

    double seconds = 0;
    int returned = runner->backend->launch(runner->context, module, values);
    runner->backend->wait(runner->context, &seconds);
    bool is_within = true;
    for (int i = 0; i < count; i++) {
        const char *bytes = regions[i].whole ? close_region(runner, &unit->arena, regions[i]) : "";
        is_within &= bytes != NULL;
        for (int64_t j = 0; bytes && i < arguments && j < data[i].count; j++) {
            Type type = kernel->arguments.items[i].type;
            data[i].cells[j] = read_cell(type, bytes + j * type_bytes(type));
        }
    }
    Diagnostic diagnostic = runner->diagnostic;
    runner->diagnostic = (Diagnostic){0};
    if (diagnostic.failed)
        return trial_fail(trial, diagnostic.text);
    if (returned != RETURN_OK)
        return trial_fail(trial, arena_format(&unit->arena, "the code returned %d", returned));
    return is_within ? trial_compare(trial, set, data)
                     : trial_fail(trial, "the code wrote outside an array");
}
