/* One path through XRT for a card, for hardware emulation and for software emulation. In the last,
 * XRT's noop shim takes every call but runs nothing, and the C simulation does the arithmetic. */
#include "backends/fpga/fpga.h"
#include "backends/fpga/simulation.h"
#include "backends/fpga/xclbin.h"
#include "backends/fpga/xrt_api.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The noop shim gives a buffer's size to aligned_alloc, for which it must be whole pages. */
enum { PAGE_BYTES = 4096 };

typedef struct {
    Xrt api;
    void *device;
    void **kernels, **runs; /* of each unit */
    void **buffers;         /* like the host's memory */
    Simulation simulation;
} Card;

static bool refuse(const Host *host, const char *action, int unit)
{
    return diagnose(host->diagnostic, NO_POSITION, "XRT cannot %s of %s_%d: %s", action,
                    host->code->entry, unit + 1, strerror(errno));
}

static void *open_device(Xrt *api, FpgaMode mode, Diagnostic *diagnostic)
{
    int number;
    if (!fpga_card_number(&number, diagnostic) || !xrt_start(api, mode, diagnostic))
        return NULL;
    number = mode == FPGA_CARD && number > 0 ? number : 0;
    void *device = api->DeviceOpen((unsigned)number);
    if (!device && mode == FPGA_CARD)
        diagnose(diagnostic, NO_POSITION,
                 "XRT finds no card %d; `xbutil examine` lists them, and WHET_CARD chooses one",
                 number);
    else if (!device)
        diagnose(diagnostic, NO_POSITION, "XRT cannot start its emulation: %s", strerror(errno));
    return device;
}

/* Hardware emulation cannot start before the design's own folder is known. */
static bool xrt_probe(const Device *device, Diagnostic *diagnostic)
{
    Xrt api;
    if (device->fpga_mode == FPGA_HARDWARE_EMULATION)
        return xrt_start(&api, device->fpga_mode, diagnostic);
    void *handle = open_device(&api, device->fpga_mode, diagnostic);
    if (handle)
        api.DeviceClose(handle);
    return handle;
}

static bool find_image(Host *host, Arena *arena, Bytes *image)
{
    const Code *code = host->code;
    const Pin *pin = wiring_unlinkable_pin(&host->wiring);
    if (pin)
        return diagnose(host->diagnostic, NO_POSITION,
                        "XRT cannot feed '%s', whose port is not \"axi\"", pin->name);
    if (host->device->fpga_mode == FPGA_SOFTWARE_EMULATION) {
        *image = xclbin_describe(arena, &host->device->target.board, code->entry, &host->wiring);
        return simulation_load(&((Card *)host->state)->simulation, host);
    }
    Xclbin xclbin;
    if (!xclbin_read(arena, code->image, &xclbin, host->diagnostic) ||
        !xclbin_check_units(&xclbin, code->image, code->entry, host->wiring.unit_count,
                            host->diagnostic))
        return false;
    *image = xclbin.file;
    const char *slash = strrchr(code->image, '/');
    if (slash && host->device->fpga_mode == FPGA_HARDWARE_EMULATION) /* for its emconfig.json */
        setenv("EMCONFIG_PATH",
               arena_format(arena, "%.*s", (int)(slash - code->image), code->image), 1);
    return true;
}

static bool program(Host *host, Card *card, unsigned char uuid[16])
{
    Arena arena = {0};
    Bytes image = {0};
    if (find_image(host, &arena, &image))
        card->device = open_device(&card->api, host->device->fpga_mode, host->diagnostic);
    bool loaded = card->device && card->api.DeviceLoadXclbin(card->device, image.data) == 0 &&
                  card->api.DeviceGetXclbinUUID(card->device, uuid) == 0;
    if (card->device && !loaded)
        diagnose(host->diagnostic, (Position){host->code->image, 0},
                 "XRT cannot load the design: %s; check that the card runs the platform %s",
                 strerror(errno), host->device->target.board.platform);
    arena_release(&arena);
    return loaded;
}

/* A handle on one unit alone tells the banks that this unit is wired to. */
static bool open_unit(Host *host, Card *card, int unit, const unsigned char uuid[16])
{
    const Xrt *api = &card->api;
    const char *entry = host->code->entry;
    int only = host->device->fpga_unit;
    const char *name = arena_format(
        &host->arena, "%s:{%s}", entry,
        wiring_unit_name(&host->arena, entry, only ? (only - 1) % host->wiring.unit_count : unit));
    card->kernels[unit] = api->PLKernelOpen(card->device, uuid, name);
    card->runs[unit] = card->kernels[unit] ? api->RunOpen(card->kernels[unit]) : NULL;
    if (!card->runs[unit])
        return refuse(host, "open the kernel", unit);
    for (int pin = 0; pin < host->wiring.pin_count; pin++) {
        if (host->wiring.pins[pin].kind != PARAMETER_BUFFER)
            continue;
        int index = unit * host->wiring.pin_count + pin;
        int group = api->KernelArgGroupId(card->kernels[unit], pin);
        size_t pages = (host_buffer_bytes(host, unit, pin) + PAGE_BYTES - 1) / PAGE_BYTES;
        if (group >= 0)
            card->buffers[index] =
                api->BOAlloc(card->device, pages * PAGE_BYTES, 0, (uint32_t)group);
        host->memory[index] = card->buffers[index] ? api->BOMap(card->buffers[index]) : NULL;
        if (!host->memory[index])
            return refuse(host,
                          arena_format(&host->arena, "allocate '%s'", host->wiring.pins[pin].name),
                          unit);
    }
    return true;
}

static bool xrt_open(Host *host)
{
    int units = host->wiring.unit_count;
    Card *card = ARENA_NEW(&host->arena, Card, 1);
    card->kernels = ARENA_NEW(&host->arena, void *, units);
    card->runs = ARENA_NEW(&host->arena, void *, units);
    card->buffers = ARENA_NEW(&host->arena, void *, units * host->wiring.pin_count + 1);
    host->state = card;
    unsigned char uuid[16];
    bool opened = program(host, card, uuid);
    for (int unit = 0; opened && unit < units; unit++)
        opened = open_unit(host, card, unit, uuid);
    return opened;
}

/* XRT crashes at exit if a handle is left open. */
static void xrt_close(Host *host)
{
    Card *card = host->state;
    for (int unit = 0; unit < host->wiring.unit_count; unit++)
        if (card->runs[unit])
            card->api.RunClose(card->runs[unit]);
    for (int i = 0; i < host->wiring.unit_count * host->wiring.pin_count; i++)
        if (card->buffers[i])
            card->api.BOFree(card->buffers[i]);
    for (int unit = 0; unit < host->wiring.unit_count; unit++)
        if (card->kernels[unit])
            card->api.KernelClose(card->kernels[unit]);
    if (card->device)
        card->api.DeviceClose(card->device);
    simulation_unload(&card->simulation);
}

static bool xrt_move(Host *host, int unit, int pin, Direction direction)
{
    const Card *card = host->state;
    return card->api.BOSync(card->buffers[unit * host->wiring.pin_count + pin],
                            direction == TO_DEVICE ? XRT_SYNC_TO_DEVICE : XRT_SYNC_FROM_DEVICE,
                            host_buffer_bytes(host, unit, pin), 0) == 0 ||
           refuse(host, "copy a buffer", unit);
}

/* The call is variadic: a float goes as a double, and a narrow integer as 32 bits. */
static int set_parameter(const Host *host, int unit, int index, const Value *arguments)
{
    const Card *card = host->state;
    const Pin *pin = &host->wiring.pins[index];
    void *run = card->runs[unit];
    Value value = host_value(host, unit, index, arguments);
    if (pin->kind == PARAMETER_BUFFER)
        return card->api.RunSetArg(run, index,
                                   card->buffers[unit * host->wiring.pin_count + index]);
    if (type_is_real(pin->type))
        return card->api.RunSetArg(run, index, pin->type == TYPE_F32 ? value.f32 : value.f64);
    int bytes = type_bytes(pin->type);
    if (bytes == 8)
        return card->api.RunSetArg(run, index, value.u64);
    return card->api.RunSetArg(run, index,
                               bytes == 4   ? value.u32
                               : bytes == 2 ? value.u16
                                            : value.u8);
}

static bool xrt_run(Host *host, const Value *arguments)
{
    const Card *card = host->state;
    int units = host->wiring.unit_count;
    for (int unit = 0; unit < units; unit++)
        for (int pin = 0; pin < host->wiring.pin_count; pin++)
            if (set_parameter(host, unit, pin, arguments) != 0)
                return refuse(host, "set a parameter", unit);
    for (int unit = 0; unit < units; unit++)
        if (card->api.RunStart(card->runs[unit]) != 0)
            return refuse(host, "start the run", unit);
    if (card->simulation.call && !simulation_run(&card->simulation, host, arguments))
        return false;
    for (int unit = 0; unit < units; unit++) {
        int state = card->api.RunWait(card->runs[unit]);
        if (state != XRT_RUN_COMPLETED)
            return diagnose(host->diagnostic, NO_POSITION,
                            "%s_%d ended in XRT's state %d, not as completed", host->code->entry,
                            unit + 1, state);
    }
    return true;
}

const HostKind host_xrt = {xrt_probe, xrt_open, xrt_close, xrt_move, xrt_run};
