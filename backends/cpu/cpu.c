#include "backends/cpu/cpu.h"

#include "backends/cpu/compilers.h"
#include "backends/cpu/scratch.h"
#include "backends/host_memory.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct Context {
    Diagnostic *diagnostic;
    bool timing;
    struct timespec started;
    ScratchPool *pool; /* NULL unless it serves an application */
    int threads;
};

struct Module {
    void *library, *entry;
    int (*call)(void *entry, const Value *arguments);
    int (*get_threads)(void); /* OpenMP's, if the code uses it */
    void (*set_threads)(int count);
};

_Static_assert(sizeof(Value) == 8, "generated calls step through the arguments by 8 bytes");

static bool cpu_describe(Arena *arena, DeviceList *devices, Diagnostic *diagnostic)
{
    (void)diagnostic;
    Device device = {.backend = "cpu"};
    cpu_describe_host(&device);
    compilers_find(&device);
    LIST_PUSH(arena, *devices, device);
    return true;
}

static Context *cpu_open(const Device *device, Purpose purpose, Diagnostic *diagnostic)
{
    Context *context = host_memory_allocate(sizeof *context, diagnostic);
    if (context)
        *context = (Context){.diagnostic = diagnostic,
                             .pool = purpose == PURPOSE_SERVE ? scratch_open() : NULL,
                             .threads = device->target.threads};
    return context;
}

static void cpu_close(Context *context)
{
    scratch_close(context->pool);
    free(context);
}

static Buffer cpu_allocate(Context *context, size_t bytes)
{
    return host_memory_allocate(bytes, context->diagnostic);
}

/* Its threads outlive the variant, so the OpenMP runtime must never be unloaded. */
static void keep_openmp(void *library)
{
    Dl_info runtime;
    void *function = dlsym(library, "omp_get_max_threads");
    if (function && dladdr(function, &runtime))
        dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

static Module *cpu_load(Context *context, const Code *code, const char *binary_path)
{
    /* Loading code built with -ffast-math turns flush-to-zero on for the whole thread. */
    fenv_t environment;
    fegetenv(&environment);
    void *library = dlopen(binary_path, RTLD_NOW | RTLD_LOCAL);
    fesetenv(&environment);

    Arena arena = {0};
    void *entry = library ? dlsym(library, compiler_symbol(&arena, code)) : NULL;
    void *call = entry ? dlsym(library, COMPILER_CALL) : NULL;
    arena_release(&arena);
    if (!call)
        diagnose(context->diagnostic, NO_POSITION, "cannot load the build: %s", dlerror());
    Module *module = call ? host_memory_allocate(sizeof *module, context->diagnostic) : NULL;
    if (module) {
        keep_openmp(library);
        *module = (Module){library, entry, (int (*)(void *, const Value *))call,
                           (int (*)(void))dlsym(library, "omp_get_max_threads"),
                           (void (*)(int))dlsym(library, "omp_set_num_threads")};
        if (context->pool)
            scratch_connect(library);
    } else if (library) {
        dlclose(library);
    }
    return module;
}

static void cpu_unload(Context *context, Module *module)
{
    (void)context;
    dlclose(module->library);
    free(module);
}

/* The number of threads is a setting of the calling thread, which may be the application's. */
static int serve(const Context *context, const Module *module, const Value *arguments)
{
    int usual = module->get_threads ? module->get_threads() : context->threads;
    if (usual != context->threads)
        module->set_threads(context->threads);
    scratch_choose(context->pool);
    int returned = module->call(module->entry, arguments);
    scratch_choose(NULL);
    if (usual != context->threads)
        module->set_threads(usual);
    return returned < 0 ? LAUNCH_FAILED : returned;
}

static int cpu_launch(Context *context, Module *module, const Value *arguments)
{
    if (context->pool)
        return serve(context, module, arguments);
    if (!context->timing) {
        context->timing = true;
        clock_gettime(CLOCK_MONOTONIC, &context->started);
    }
    int returned = module->call(module->entry, arguments);
    if (returned >= 0)
        return returned;
    diagnose(context->diagnostic, NO_POSITION, "the kernel returned %d, not 0", returned);
    return LAUNCH_FAILED;
}

static bool cpu_wait(Context *context, double *seconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *seconds = context->timing ? (double)(now.tv_sec - context->started.tv_sec) +
                                     1e-9 * (double)(now.tv_nsec - context->started.tv_nsec)
                               : 0;
    context->timing = false;
    return true;
}

const Backend backend_cpu = {
    .name = "cpu",
    .describe = cpu_describe,
    .command = compiler_command,
    .flags = compiler_flags,
    .open = cpu_open,
    .close = cpu_close,
    .allocate = cpu_allocate,
    HOST_MEMORY_FUNCTIONS,
    .load = cpu_load,
    .unload = cpu_unload,
    .launch = cpu_launch,
    .wait = cpu_wait,
};
