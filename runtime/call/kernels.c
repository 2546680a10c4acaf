/* The application's handles on kernels. */
#include "runtime/call/call.h"
#include "runtime/call/placement.h"
#include "runtime/heap.h"
#include "runtime/runtime.h"

static uint64_t suited_places(whet_runtime *runtime, const LoadedKernel *loaded)
{
    uint64_t suited = 0;
    for (int i = 0; i < runtime->place_count; i++) {
        Place *place = &runtime->places[i];
        if (place->is_spare && !suited)
            place_open_spare(place);
        if (place->engine && kernel_suits(loaded, place->engine))
            suited |= PLACE_BIT(i);
    }
    return suited;
}

whet_kernel *kernel_adopt(whet_runtime *runtime, LoadedKernel *loaded)
{
    whet_kernel *kernel = HEAP_NEW(whet_kernel, 1);
    pthread_mutex_lock(&runtime->lock);
    *kernel = (whet_kernel){runtime,
                            loaded,
                            kernel_signature(loaded),
                            suited_places(runtime, loaded),
                            speeds_new(runtime->place_count),
                            runtime->kernels};
    runtime->kernels = kernel;
    pthread_mutex_unlock(&runtime->lock);
    return kernel;
}

void kernels_release(whet_runtime *runtime)
{
    while (runtime->kernels) {
        whet_kernel *kernel = runtime->kernels;
        runtime->kernels = kernel->next;
        kernel_release(kernel->loaded);
        speeds_free(kernel->speeds);
        free(kernel);
    }
}

static whet_kernel *load(whet_runtime *runtime, const KernelSource *source)
{
    Diagnostic diagnostic = {0};
    LoadedKernel *loaded = kernel_load(source, &diagnostic);
    if (!loaded) {
        runtime_fail(runtime, WHET_INVALID, "%s", diagnostic.text);
        return NULL;
    }
    whet_kernel *kernel = kernel_adopt(runtime, loaded);
    if (kernel->suited)
        return kernel;
    runtime_fail(runtime, WHET_UNAVAILABLE,
                 "no open device can run %s; `whet targets` lists those that whet_open can name",
                 kernel->signature->name);
    return NULL;
}

static whet_status enter(whet_runtime *runtime, const char *function, const char *text)
{
    whet_status status = runtime_enter(runtime, function);
    if (!status && !text)
        return runtime_fail(runtime, WHET_INVALID, "%s: the kernel's name or source is NULL",
                            function);
    return status ? status : runtime_start(runtime);
}

whet_kernel *whet_load(whet_runtime *runtime, const char *name)
{
    return enter(runtime, "whet_load", name) ? NULL : load(runtime, &(KernelSource){.name = name});
}

whet_kernel *whet_load_lua(whet_runtime *runtime, const char *source)
{
    return enter(runtime, "whet_load_lua", source) ? NULL
                                                   : load(runtime, &(KernelSource){.lua = source});
}

whet_kernel *whet_load_opencl(whet_runtime *runtime, const char *source, const char *entry,
                              const char *arguments, const char *global, const char *local,
                              const char *regions)
{
    KernelSource marked = {NULL, NULL, source, entry, arguments, global, local, regions};
    return enter(runtime, "whet_load_opencl", source) ? NULL : load(runtime, &marked);
}
