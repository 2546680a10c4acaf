#include "apps/bench/accelerator.h"

#include "backends/opencl/api.h"

typedef struct {
    Accelerator base;
    Opencl api;
    Handle device, context;
} Session;

static const Opencl *api(Accelerator *self)
{
    return &((Session *)self)->api;
}

static void *upload(Accelerator *self, const void *from, size_t bytes)
{
    int32_t error = 0;
    Handle buffer = api(self)->CreateBuffer(((Session *)self)->context, OPENCL_MEM_READ_WRITE,
                                            bytes, NULL, &error);
    if (!error)
        error = api(self)->EnqueueWriteBuffer(self->queue, buffer, OPENCL_TRUE, 0, bytes, from, 0,
                                              NULL, NULL);
    return opencl_check(error, "upload an array", self->diagnostic) ? buffer : NULL;
}

static bool download(Accelerator *self, void *to, void *from, size_t bytes)
{
    return opencl_check(
        api(self)->EnqueueReadBuffer(self->queue, from, OPENCL_TRUE, 0, bytes, to, 0, NULL, NULL),
        "download an array", self->diagnostic);
}

static bool copy(Accelerator *self, void *to, void *from, size_t bytes)
{
    return opencl_check(
        api(self)->EnqueueCopyBuffer(self->queue, from, to, 0, 0, bytes, 0, NULL, NULL),
        "copy an array", self->diagnostic);
}

static void *build(Accelerator *self, const char *source)
{
    const Session *session = (Session *)self;
    int32_t error = 0;
    Handle program = api(self)->CreateProgramWithSource(session->context, 1, &source, NULL, &error);
    if (!error)
        error = api(self)->BuildProgram(program, 1, &session->device, "-w", NULL, NULL);
    Handle kernel = error ? NULL : api(self)->CreateKernel(program, "peer", &error);
    return opencl_check(error, "build a kernel", self->diagnostic) ? kernel : NULL;
}

static bool launch(Accelerator *self, void *kernel, size_t groups, size_t items, void **two_buffers)
{
    int32_t error = 0;
    for (uint32_t i = 0; i < 2 && !error; i++)
        error = api(self)->SetKernelArg(kernel, i, sizeof(Handle), &two_buffers[i]);
    if (!error)
        error = api(self)->EnqueueNDRangeKernel(self->queue, kernel, 1, NULL,
                                                &(size_t){groups * items}, &items, 0, NULL, NULL);
    return opencl_check(error, "launch a kernel", self->diagnostic);
}

static bool finish(Accelerator *self)
{
    return opencl_check(api(self)->Finish(self->queue), "finish", self->diagnostic);
}

Accelerator *accelerator_opencl(Arena *arena, const Device *device, Diagnostic *diagnostic)
{
    Session *session = ARENA_NEW(arena, Session, 1);
    session->base = (Accelerator){diagnostic, NULL, upload, download, copy, build, launch, finish};
    Handle devices[LIMIT_OPENCL_DEVICES] = {0};
    if (!opencl_start(&session->api, devices, diagnostic))
        return NULL;
    int32_t error = 0;
    session->device = devices[device->index];
    session->context = session->api.CreateContext(NULL, 1, &session->device, NULL, NULL, &error);
    if (!error)
        session->base.queue =
            session->api.CreateCommandQueue(session->context, session->device, 0, &error);
    return opencl_check(error, "open the device", diagnostic) ? &session->base : NULL;
}
