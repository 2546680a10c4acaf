#include "backends/fpga/fpga.h"

#include "backends/fpga/altera.h"
#include "backends/fpga/context.h"
#include "backends/fpga/simulation.h"
#include "backends/host_memory.h"
#include "backends/system/watch.h"
#include "core/base/library.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An xclbin has 63 letters for "ENTRY:ENTRY_NUMBER". */
enum { LONGEST_ENTRY = 29 };

Device fpga_device(const Target *target)
{
    const Board *board = &target->board;
    Device device = {.backend = "fpga", .target = *target};
    snprintf(device.model, sizeof device.model, "%s", board->title);
    snprintf(device.driver, sizeof device.driver, "%s: %s at %g MHz%s%.96s", board->name,
             board->part, board->clock_mhz, *board->platform ? ", " : "", board->platform);
    for (int i = 0; i < board->bank_count; i++)
        device.memory_bytes += board->banks[i].bytes;
    return device;
}

void fpga_emit(Code *code, Unit *unit, const Program *program, const int64_t *sizes)
{
    const char *name = program->kernel->name;
    /* OpenCL C has hundreds of functions of its own, such as dot and step. */
    bool is_taken = print_is_reserved(&unit->arena, name) || library_of_c_has(name) ||
                    program->target->language == LANGUAGE_OPENCL;
    code->entry = is_taken || strlen(name) > LONGEST_ENTRY
                      ? arena_format(&unit->arena, "%.*s_top", LONGEST_ENTRY - 4, name)
                      : name;
    code->source = print_program(unit, program, code->entry);
    code->alone = true;
    Wiring wiring = wiring_of_program(unit, program, sizes);
    code->wiring = wiring_pack(&unit->arena, &wiring);
}

void fpga_wire_source(Code *code, Unit *unit, const Device *device, const Kernel *kernel,
                      const int64_t *sizes, NameList names)
{
    Wiring wiring = wiring_of_bindings(unit, code, kernel, &device->target.board, sizes, names);
    code->wiring = wiring_pack(&unit->arena, &wiring);
    code->alone = true;
}

const char *fpga_source_name(Arena *arena, const Device *device, const Code *code)
{
    return arena_format(arena, "%s.%s", code->entry,
                        device->target.board.vendor == VENDOR_ALTERA ? "cl" : "cpp");
}

bool fpga_card_number(int *number, Diagnostic *diagnostic)
{
    const char *text = getenv("WHET_CARD");
    *number = text && *text ? (int)strtol(text, NULL, 10) : -1;
    return !text || (strlen(text) < 4 && !text[strspn(text, "0123456789")]) ||
           diagnose(diagnostic, NO_POSITION, "WHET_CARD is '%s'; give a card's number, from 0",
                    text);
}

size_t host_buffer_bytes(const Host *host, int unit, int pin)
{
    return (size_t)portion_bytes(wiring_portion(&host->wiring, unit, pin));
}

Value host_value(const Host *host, int unit, int pin, const Value *arguments)
{
    const Pin *wanted = &host->wiring.pins[pin];
    if (wanted->kind == PARAMETER_BUFFER)
        return (Value){.buffer = host->memory[unit * host->wiring.pin_count + pin]};
    size_t bytes;
    if (host->code->is_foreign)
        return code_bind(host->code, &host->code->bindings.items[pin], arguments, &bytes);
    return wanted->kind == PARAMETER_UNIT ? (Value){.i64 = unit} : arguments[wanted->argument];
}

static Context *fpga_open(const Device *device, Purpose purpose, Diagnostic *diagnostic)
{
    Context *context = host_memory_allocate(sizeof *context, diagnostic);
    if (!context)
        return NULL;
    *context = (Context){.device = *device, .diagnostic = diagnostic};
    if (device->target.board.vendor == VENDOR_ALTERA)
        context->kind = &host_opencl;
    else
        context->kind = device->fpga_mode == FPGA_SIMULATION ? &host_simulation : &host_xrt;
    if (context->kind->probe && !context->kind->probe(device, diagnostic)) {
        free(context);
        return NULL;
    }
    if (purpose == PURPOSE_SERVE)
        serve_open(context);
    return context;
}

void fpga_vacate(Context *context)
{
    if (!context->programmed)
        return;
    context->kind->close(&context->programmed->host);
    arena_release(&context->programmed->host.arena);
    context->programmed = NULL;
}

static void fpga_close(Context *context)
{
    if (context->serves)
        serve_close(context);
    fpga_vacate(context);
    free(context);
}

static bool fpga_compile(Context *context, const Code *code, Arena *arena, Bytes *binary)
{
    return altera_compile(print_file(arena, &code->source, 1), code->flags, arena, binary,
                          context->diagnostic);
}

static Buffer fpga_allocate(Context *context, size_t bytes)
{
    return host_memory_allocate(bytes, context->diagnostic);
}

static void fpga_release(Context *context, Buffer buffer)
{
    serve_settle(context, buffer, malloc_usable_size(buffer), HOST_FREES);
    free(buffer);
}

static bool fpga_fill(Context *context, Buffer to, size_t offset, uint8_t byte, size_t bytes)
{
    return serve_settle(context, (char *)to + offset, bytes, HOST_WRITES) &&
           host_memory_fill(context, to, offset, byte, bytes);
}

static bool fpga_copy_rows(Context *context, Rows to, Rows from, size_t bytes, size_t count)
{
    return serve_settle(context, (char *)from.buffer + from.offset,
                        (count - 1) * from.pitch + bytes, HOST_READS) &&
           serve_settle(context, (char *)to.buffer + to.offset, (count - 1) * to.pitch + bytes,
                        HOST_WRITES) &&
           host_memory_copy_rows(context, to, from, bytes, count);
}

bool fpga_program(Context *context, Module *module)
{
    if (context->programmed == module)
        return true;
    fpga_vacate(context);
    context->programmed = module;
    if (context->kind->open(&module->host))
        return true;
    fpga_vacate(context);
    return false;
}

static void fpga_unload(Context *context, Module *module)
{
    if (context->serves)
        serve_unload(context, module);
    else if (context->programmed == module)
        fpga_vacate(context);
    Arena arena = module->arena;
    arena_release(&arena);
}

static Module *fpga_load(Context *context, const Code *code, const char *binary_path)
{
    Arena arena = {0};
    Module *module = ARENA_NEW(&arena, Module, 1);
    Host *host = &module->host;
    *host = (Host){.device = &context->device,
                   .code = code,
                   .wiring = wiring_unpack(&arena, code),
                   .build = arena_format(&arena, "%s", binary_path),
                   .diagnostic = context->diagnostic};
    host->memory = ARENA_NEW(&arena, void *, host->wiring.unit_count * host->wiring.pin_count + 1);
    module->tenants = ARENA_NEW(&arena, Tenant, host->wiring.pin_count + 1);
    module->arena = arena;
    if (context->serves || fpga_program(context, module))
        return module;
    fpga_unload(context, module);
    return NULL;
}

/* Temporaries start as NaNs. */
bool fpga_move_pin(Context *context, int unit, int index, Direction direction, void *array)
{
    Host *host = &context->programmed->host;
    const Pin *pin = &host->wiring.pins[index];
    const Portion *portion = wiring_portion(&host->wiring, unit, index);
    void **stripes = host->memory + unit * host->wiring.pin_count + index - pin->stripe;
    if (direction == TO_DEVICE && !array)
        memset(stripes[pin->stripe], 0xFF, host_buffer_bytes(host, unit, index));
    else if (direction == TO_DEVICE && pin->stripe == 0)
        portion_pack(portion, array, stripes);
    if (!context->kind->move(host, unit, index, direction))
        return false;
    if (direction == FROM_DEVICE && pin->stripe == portion->stripes - 1)
        portion_unpack(portion, stripes, array);
    return true;
}

/* Outputs go in too, so that what a design leaves unwritten stays as it was; but only what an
 * application would have to move counts as a transfer. */
static bool move_pin(Context *context, int unit, int index, Direction direction,
                     const Value *arguments)
{
    const Pin *pin = &context->programmed->host.wiring.pins[index];
    bool is_argument = pin->argument >= 0;
    if (direction == FROM_DEVICE && !(is_argument && pin->is_written))
        return true;
    double start = clock_seconds();
    if (!fpga_move_pin(context, unit, index, direction,
                       is_argument ? arguments[pin->argument].buffer : NULL))
        return false;
    if (direction == FROM_DEVICE || pin->is_input)
        context->transfer_seconds += clock_seconds() - start;
    return true;
}

static bool move_all(Context *context, Direction direction, const Value *arguments)
{
    const Wiring *wiring = &context->programmed->host.wiring;
    for (int unit = 0; unit < wiring->unit_count; unit++)
        for (int pin = 0; pin < wiring->pin_count; pin++)
            if (wiring->pins[pin].kind == PARAMETER_BUFFER &&
                !move_pin(context, unit, pin, direction, arguments))
                return false;
    return true;
}

static int fpga_launch(Context *context, Module *module, const Value *arguments)
{
    if (context->serves)
        return serve_launch(context, module, arguments);
    context->transfer_seconds = 0;
    if (!fpga_program(context, module) || !move_all(context, TO_DEVICE, arguments))
        return LAUNCH_FAILED;
    double start = clock_seconds();
    if (!context->kind->run(&module->host, arguments))
        return LAUNCH_FAILED;
    context->seconds += clock_seconds() - start;
    return move_all(context, FROM_DEVICE, arguments) ? RETURN_OK : LAUNCH_FAILED;
}

static bool fpga_wait(Context *context, double *seconds)
{
    *seconds = context->seconds;
    context->seconds = 0;
    return true;
}

static double fpga_transferred(Context *context)
{
    return context->transfer_seconds;
}

const Backend backend_fpga = {
    .name = "fpga",
    .estimate = estimate_design,
    .command = simulation_command,
    .compile = fpga_compile,
    .flags = simulation_flags,
    .open = fpga_open,
    .close = fpga_close,
    .allocate = fpga_allocate,
    .release = fpga_release,
    .view = host_memory_view,
    .release_view = host_memory_release_view,
    .upload = host_memory_upload,
    .download = host_memory_download,
    .copy = host_memory_copy,
    .fill = fpga_fill,
    .copy_rows = fpga_copy_rows,
    .load = fpga_load,
    .unload = fpga_unload,
    .launch = fpga_launch,
    .wait = fpga_wait,
    .transferred = fpga_transferred,
};
