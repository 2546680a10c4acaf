/* Everything runs on the default stream of the primary context, which is also cuBLAS's. */
#include "apps/bench/accelerator.h"

#include "backends/cuda/api.h"

typedef struct {
    Accelerator base;
    Arena *arena;
    Driver driver;
    int architecture;
} Session;

static const Driver *driver(Accelerator *self)
{
    return &((Session *)self)->driver;
}

static bool check(Accelerator *self, int error, const char *action)
{
    return driver_check(driver(self), error, action, self->diagnostic);
}

static void *upload(Accelerator *self, const void *from, size_t bytes)
{
    void *buffer = NULL;
    return check(self, driver(self)->MemAlloc_v2(&buffer, bytes), "allocate an array") &&
                   check(self, driver(self)->MemcpyHtoD_v2(buffer, from, bytes), "upload an array")
               ? buffer
               : NULL;
}

static bool download(Accelerator *self, void *to, void *from, size_t bytes)
{
    return check(self, driver(self)->MemcpyDtoH_v2(to, from, bytes), "download an array");
}

static bool copy(Accelerator *self, void *to, void *from, size_t bytes)
{
    return check(self, driver(self)->MemcpyDtoD_v2(to, from, bytes), "copy an array");
}

static void *build(Accelerator *self, const char *source)
{
    const Session *session = (Session *)self;
    Nvrtc nvrtc;
    if (!nvrtc_start(&nvrtc, self->diagnostic))
        return NULL;
    const char *option =
        arena_format(session->arena, "--gpu-architecture=sm_%d", session->architecture);
    void *program = NULL, *module = NULL, *kernel = NULL;
    size_t size = 0;
    int error = nvrtc.CreateProgram(&program, source, "peer.cu", 0, NULL, NULL);
    if (!error)
        error = nvrtc.CompileProgram(program, 1, &option);
    if (!error)
        error = nvrtc.GetCUBINSize(program, &size);
    char *binary = arena_allocate(session->arena, size);
    if (!error)
        error = nvrtc.GetCUBIN(program, binary);
    if (error)
        diagnose(self->diagnostic, NO_POSITION, "cannot build a kernel: %s",
                 nvrtc.GetErrorString(error));
    else if (check(self, driver(self)->ModuleLoadData(&module, binary), "load a kernel"))
        check(self, driver(self)->ModuleGetFunction(&kernel, module, "peer"), "find a kernel");
    return kernel;
}

static bool launch(Accelerator *self, void *kernel, size_t groups, size_t items, void **two_buffers)
{
    void *parameters[] = {&two_buffers[0], &two_buffers[1]};
    return check(self,
                 driver(self)->LaunchKernel(kernel, (unsigned)groups, 1, 1, (unsigned)items, 1, 1,
                                            0, NULL, parameters, NULL),
                 "launch a kernel");
}

static bool finish(Accelerator *self)
{
    return check(self, driver(self)->StreamSynchronize(NULL), "finish");
}

Accelerator *accelerator_cuda(Arena *arena, const Device *device, Diagnostic *diagnostic)
{
    Session *session = ARENA_NEW(arena, Session, 1);
    *session = (Session){{diagnostic, NULL, upload, download, copy, build, launch, finish},
                         arena,
                         .architecture = device->architecture};
    Accelerator *self = &session->base;
    int handle = 0;
    void *context = NULL;
    const char *action = "open the device";
    return driver_start(&session->driver, diagnostic) &&
                   check(self, driver(self)->DeviceGet(&handle, device->index), action) &&
                   check(self, driver(self)->DevicePrimaryCtxRetain(&context, handle), action) &&
                   check(self, driver(self)->CtxSetCurrent(context), action)
               ? self
               : NULL;
}
