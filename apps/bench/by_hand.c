#include "apps/bench/by_hand.h"

static size_t bytes_of(const ByHand *hand, int64_t rows)
{
    return (size_t)(rows * hand->program->columns) * sizeof(float);
}

static int32_t open_device(const ByHand *hand, HandDevice *device, Handle id, const char *source)
{
    const Opencl *api = &hand->api;
    int32_t error = 0;
    device->context = api->CreateContext(NULL, 1, &id, NULL, NULL, &error);
    if (!error)
        device->queue = api->CreateCommandQueue(device->context, id, 0, &error);
    if (!error)
        device->program = api->CreateProgramWithSource(device->context, 1, &source, NULL, &error);
    if (!error)
        error = api->BuildProgram(device->program, 1, &id, "", NULL, NULL);
    if (!error)
        device->kernel = api->CreateKernel(device->program, hand->program->entry, &error);
    for (int i = 0; i < 2 && !error; i++)
        device->buffers[i] = api->CreateBuffer(device->context, OPENCL_MEM_READ_WRITE,
                                               bytes_of(hand, hand->program->n), NULL, &error);
    return error ? error
                 : api->SetKernelArg(device->kernel, 0, sizeof(int32_t),
                                     &(int32_t){(int32_t)hand->program->n});
}

bool by_hand_open(ByHand *hand, const HostProgram *program, const char *source, int index,
                  int count, Diagnostic *diagnostic)
{
    *hand = (ByHand){program, .count = count};
    Handle ids[LIMIT_OPENCL_DEVICES] = {0};
    if (!opencl_start(&hand->api, ids, diagnostic))
        return false;
    for (int i = 0; i < count && !hand->error; i++) {
        hand->devices[i].first = program->n * i / count;
        hand->devices[i].end = program->n * (i + 1) / count;
        hand->error = open_device(hand, &hand->devices[i], ids[index + i], source);
    }
    return opencl_check(hand->error, "set up the hand-written program", diagnostic);
}

void by_hand_close(ByHand *hand)
{
    const Opencl *api = &hand->api;
    for (const HandDevice *device = hand->devices; device < hand->devices + hand->count; device++) {
        Handle handles[] = {device->buffers[0], device->buffers[1], device->kernel,
                            device->program,    device->queue,      device->context};
        int32_t (*releases[])(Handle) = {api->ReleaseMemObject,    api->ReleaseMemObject,
                                         api->ReleaseKernel,       api->ReleaseProgram,
                                         api->ReleaseCommandQueue, api->ReleaseContext};
        for (int i = 0; i < COUNT_OF(handles); i++)
            if (handles[i])
                releases[i](handles[i]);
    }
}

int host_program_result(const HostProgram *program)
{
    return program->steps ? program->steps % 2 : 1;
}

static void note(ByHand *hand, int32_t error)
{
    if (!hand->error)
        hand->error = error;
}

typedef struct {
    int64_t first, end;
} Rows;

/* Neither direction waits. */
static void move(ByHand *hand, const HandDevice *device, bool sends, int array, float *values,
                 Rows rows)
{
    if (rows.end <= rows.first)
        return;
    size_t offset = bytes_of(hand, rows.first), bytes = bytes_of(hand, rows.end - rows.first);
    Handle buffer = device->buffers[array];
    char *host = (char *)values + offset;
    note(hand, sends ? hand->api.EnqueueWriteBuffer(device->queue, buffer, 0, offset, bytes, host,
                                                    0, NULL, NULL)
                     : hand->api.EnqueueReadBuffer(device->queue, buffer, 0, offset, bytes, host, 0,
                                                   NULL, NULL));
    hand->bytes += (int64_t)bytes;
}

static void finish(ByHand *hand)
{
    for (int i = 0; i < hand->count; i++)
        note(hand, hand->api.Finish(hand->devices[i].queue));
}

static Rows rows_read(const ByHand *hand, const HandDevice *device)
{
    int64_t n = hand->program->n, halo = hand->program->halo == ALL_ROWS ? n : hand->program->halo;
    return (Rows){device->first > halo ? device->first - halo : 0,
                  device->end + halo < n ? device->end + halo : n};
}

static void launch(ByHand *hand, const HandDevice *device, int first)
{
    const Opencl *api = &hand->api;
    size_t offset[] = {0, (size_t)device->first};
    size_t items[] = {(size_t)hand->program->columns, (size_t)(device->end - device->first)};
    int skipped = hand->program->has_grid ? 0 : 1;
    note(hand, api->SetKernelArg(device->kernel, 1, sizeof(Handle), &device->buffers[first]));
    note(hand, api->SetKernelArg(device->kernel, 2, sizeof(Handle), &device->buffers[1 - first]));
    note(hand, api->EnqueueNDRangeKernel(device->queue, device->kernel, (uint32_t)(2 - skipped),
                                         offset + skipped, items + skipped, NULL, 0, NULL, NULL));
}

/* Each of two devices gets the rows that it reads of the other's. */
static void exchange(ByHand *hand, int array, float *values)
{
    const HandDevice *upper = &hand->devices[0], *lower = &hand->devices[1];
    Rows down = {rows_read(hand, lower).first, lower->first};
    Rows up = {upper->end, rows_read(hand, upper).end};
    move(hand, upper, false, array, values, down);
    move(hand, lower, false, array, values, up);
    finish(hand);
    move(hand, lower, true, array, values, down);
    move(hand, upper, true, array, values, up);
}

bool by_hand_run(ByHand *hand, float *const arrays[2], Diagnostic *diagnostic)
{
    const HandDevice *end = hand->devices + hand->count;
    int steps = hand->program->steps, result = host_program_result(hand->program);
    for (const HandDevice *device = hand->devices; device < end; device++) {
        move(hand, device, true, 0, arrays[0], rows_read(hand, device));
        if (steps == 0)
            move(hand, device, true, 1, arrays[1], (Rows){device->first, device->end});
    }
    for (int step = 0; step == 0 || step < steps; step++) {
        if (step > 0 && hand->count > 1)
            exchange(hand, step % 2, arrays[step % 2]);
        for (const HandDevice *device = hand->devices; device < end; device++)
            launch(hand, device, step % 2);
    }
    for (const HandDevice *device = hand->devices; device < end; device++)
        move(hand, device, false, result, arrays[result], (Rows){device->first, device->end});
    finish(hand);
    return opencl_check(hand->error, "run the hand-written program", diagnostic);
}
