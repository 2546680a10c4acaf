#include "backends/fpga/altera.h"

#include "backends/fpga/fpga.h"
#include "backends/fpga/host.h"
#include "backends/host_memory.h"
#include "backends/opencl/api.h"
#include "backends/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

/* CL_CHANNEL_1_INTELFPGA, of which the flag for each further bank is a multiple. */
enum { FIRST_CHANNEL = 1 << 16 };

/* A design has one compute unit. */
typedef struct {
    Opencl api;
    Handle device, context, program, queue, kernel;
    Handle *buffers; /* of each pin */
    bool has_channels;
} Card;

static bool is_fpga(const Device *device)
{
    return strstr(device->driver, "FPGA") && !strstr(device->driver, "Emulation");
}

static bool choose_device(Card *card, FpgaMode mode, Device *chosen, Diagnostic *diagnostic)
{
    int number = -1;
    if (mode == FPGA_CARD && !fpga_card_number(&number, diagnostic))
        return false;
    Handle handles[LIMIT_OPENCL_DEVICES];
    int count = opencl_start(&card->api, handles, diagnostic);
    for (int i = 0; i < count; i++) {
        *chosen = opencl_describe_device(&card->api, handles[i], i);
        card->device = handles[i];
        card->has_channels = is_fpga(chosen);
        if (mode != FPGA_CARD ? chosen->target.is_cpu : number < 0 ? is_fpga(chosen) : i == number)
            return true;
    }
    if (mode == FPGA_CARD)
        return diagnose(diagnostic, NO_POSITION,
                        "OpenCL finds no such card; install the board's support package, or set "
                        "WHET_CARD to the N of its opencl:N in `whet targets`");
    return diagnose(diagnostic, NO_POSITION,
                    "OpenCL has no device on the processor, which validates Altera's designs; "
                    "install pocl-opencl-icd");
}

static bool altera_probe(const Device *device, Diagnostic *diagnostic)
{
    Device chosen;
    return choose_device(&(Card){0}, device->fpga_mode, &chosen, diagnostic);
}

bool altera_compile(const char *source, NameList flags, Arena *arena, Bytes *binary,
                    Diagnostic *diagnostic)
{
    Device device;
    if (!choose_device(&(Card){0}, FPGA_SIMULATION, &device, diagnostic))
        return false;
    Context *context = backend_opencl.open(&device, PURPOSE_COMPILE, diagnostic);
    if (!context)
        return false;
    Code code = {.source.code = source, .flags = flags};
    bool built = backend_opencl.compile(context, &code, arena, binary);
    backend_opencl.close(context);
    return built;
}

static bool load_program(Host *host, Card *card)
{
    const Opencl *api = &card->api;
    const char *path = host->device->fpga_mode == FPGA_CARD ? host->code->image : host->build;
    Arena arena = {0};
    Bytes binary;
    int32_t error = 0;
    bool read = file_read(&arena, path, &binary, host->diagnostic);
    if (read)
        card->context = api->CreateContext(NULL, 1, &card->device, NULL, NULL, &error);
    if (read && !error)
        card->program = api->CreateProgramWithBinary(card->context, 1, &card->device, &binary.size,
                                                     &binary.data, NULL, &error);
    if (read && !error)
        error = api->BuildProgram(card->program, 1, &card->device, "", NULL, NULL);
    bool loaded =
        read && opencl_check(error, arena_format(&arena, "load %s", path), host->diagnostic);
    arena_release(&arena);
    return loaded;
}

static bool open_kernel(Host *host, Card *card)
{
    const Opencl *api = &card->api;
    const Wiring *wiring = &host->wiring;
    int32_t error;
    card->queue = api->CreateCommandQueue(card->context, card->device, 0, &error);
    if (!error)
        card->kernel = api->CreateKernel(card->program, host->code->entry, &error);
    for (int pin = 0; !error && pin < wiring->pin_count; pin++) {
        if (wiring->pins[pin].kind != PARAMETER_BUFFER)
            continue;
        size_t bytes = host_buffer_bytes(host, 0, pin);
        uint64_t channel = card->has_channels ? (uint64_t)(wiring->banks[pin] + 1) : 0;
        card->buffers[pin] = api->CreateBuffer(
            card->context, OPENCL_MEM_READ_WRITE | channel * FIRST_CHANNEL, bytes, NULL, &error);

        host->memory[pin] = host_memory_allocate(bytes, host->diagnostic); /* aligned for DMA */
        if (!host->memory[pin])
            return false;
    }
    return opencl_check(error, "open the kernel", host->diagnostic);
}

static bool altera_open(Host *host)
{
    Card *card = ARENA_NEW(&host->arena, Card, 1);
    card->buffers = ARENA_NEW(&host->arena, Handle, host->wiring.pin_count + 1);
    host->state = card;
    Device device;
    return choose_device(card, host->device->fpga_mode, &device, host->diagnostic) &&
           load_program(host, card) && open_kernel(host, card);
}

static void altera_close(Host *host)
{
    Card *card = host->state;
    for (int i = 0; i < host->wiring.pin_count; i++) {
        if (card->buffers[i])
            card->api.ReleaseMemObject(card->buffers[i]);
        free(host->memory[i]);
        host->memory[i] = NULL;
    }
    if (card->kernel)
        card->api.ReleaseKernel(card->kernel);
    if (card->queue)
        card->api.ReleaseCommandQueue(card->queue);
    if (card->program)
        card->api.ReleaseProgram(card->program);
    if (card->context)
        card->api.ReleaseContext(card->context);
}

static bool altera_move(Host *host, int unit, int pin, Direction direction)
{
    const Card *card = host->state;
    size_t bytes = host_buffer_bytes(host, unit, pin);
    int32_t error = direction == TO_DEVICE
                        ? card->api.EnqueueWriteBuffer(card->queue, card->buffers[pin], OPENCL_TRUE,
                                                       0, bytes, host->memory[pin], 0, NULL, NULL)
                        : card->api.EnqueueReadBuffer(card->queue, card->buffers[pin], OPENCL_TRUE,
                                                      0, bytes, host->memory[pin], 0, NULL, NULL);
    return opencl_check(error, "copy a buffer", host->diagnostic);
}

static bool altera_run(Host *host, const Value *arguments)
{
    const Card *card = host->state;
    int32_t error = 0;
    for (int i = 0; !error && i < host->wiring.pin_count; i++) {
        const Pin *pin = &host->wiring.pins[i];
        bool is_buffer = pin->kind == PARAMETER_BUFFER;
        Value value =
            is_buffer ? (Value){.buffer = card->buffers[i]} : host_value(host, 0, i, arguments);
        error = card->api.SetKernelArg(card->kernel, (uint32_t)i,
                                       is_buffer ? sizeof(Handle) : (size_t)type_bytes(pin->type),
                                       &value);
    }
    const size_t one = 1;
    if (!error)
        error = card->api.EnqueueNDRangeKernel(card->queue, card->kernel, 1, NULL, &one, &one, 0,
                                               NULL, NULL);
    if (!error)
        error = card->api.Finish(card->queue);
    return opencl_check(error, "run the design", host->diagnostic);
}

const HostKind host_opencl = {altera_probe, altera_open, altera_close, altera_move, altera_run};
