/* All work goes to the default stream of the device's primary context, which becomes current in
 * the thread that opens it, or for an application only while a thread is inside. */
#include "backends/cuda/cuda.h"

#include "backends/cuda/api.h"
#include "backends/cuda/foreign.h"
#include "backends/cuda/nvcc.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct Context {
    Arena arena;
    Diagnostic *diagnostic;
    Driver driver;
    Nvrtc nvrtc; /* loaded by the first compilation */
    int architecture, device;
    void *handle, *start, *end;
    bool timing, serves;
};

struct Module {
    Arena arena;
    const Code *code;
    void *handle, **functions;
    int *most_items;                  /* that each function's registers leave room for in a group */
    void **parameters;                /* room for those of any launch */
    Value *bound;                     /* likewise, for what the bindings give */
    Buffer *symbols, *symbol_sources; /* where each is, and the array that it was last given */
};

static const char *const flags[] = {"--fmad=true", "--disable-warnings", NULL};

static bool check(Context *context, int error, const char *action)
{
    return driver_check(&context->driver, error, action, context->diagnostic);
}

static void cuda_close(Context *context)
{
    if (context->start)
        context->driver.EventDestroy_v2(context->start);
    if (context->end)
        context->driver.EventDestroy_v2(context->end);
    if (context->handle)
        context->driver.DevicePrimaryCtxRelease_v2(context->device);
    Arena arena = context->arena;
    arena_release(&arena);
}

static bool attach(Context *context, int index)
{
    const Driver *driver = &context->driver;
    const char *action = "open the CUDA device";
    if (!driver_start(&context->driver, context->diagnostic) ||
        !check(context, driver->DeviceGet(&context->device, index), action) ||
        !check(context, driver->DevicePrimaryCtxRetain(&context->handle, context->device), action))
        return false;
    return context->serves || (check(context, driver->CtxSetCurrent(context->handle), action) &&
                               check(context, driver->EventCreate(&context->start, 0), action) &&
                               check(context, driver->EventCreate(&context->end, 0), action));
}

/* If this fails, so does what follows, and that is reported. */
static void cuda_enter(Context *context)
{
    context->driver.CtxPushCurrent_v2(context->handle);
}

static void cuda_leave(Context *context)
{
    context->driver.CtxPopCurrent_v2(&(void *){NULL});
}

static Context *cuda_open(const Device *device, Purpose purpose, Diagnostic *diagnostic)
{
    Arena arena = {0};
    Context *context = ARENA_NEW(&arena, Context, 1);
    *context = (Context){.arena = arena,
                         .diagnostic = diagnostic,
                         .architecture = device->architecture,
                         .serves = purpose == PURPOSE_SERVE};
    if (purpose == PURPOSE_COMPILE ? nvrtc_start(&context->nvrtc, diagnostic)
                                   : attach(context, device->index))
        return context;
    cuda_close(context);
    return NULL;
}

/* The toolkit keeps its headers beside its libraries. */
static void add_foreign_options(const Context *context, Arena *arena, NameList *options)
{
    LIST_PUSH(arena, *options, "--device-as-default-execution-space");
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr((void *)context->nvrtc.Version, &library) || !realpath(library.dli_fname, path))
        return;
    *strrchr(path, '/') = '\0';
    LIST_PUSH(arena, *options, arena_format(arena, "-I%s/../include", path));
    LIST_PUSH(arena, *options, arena_format(arena, "-I%s/../include/cccl", path));
}

/* The entry, then the symbols, as C++ names them. */
static NameList name_expressions(Arena *arena, const Code *code)
{
    NameList names = {0};
    if (code->is_foreign)
        LIST_PUSH(arena, names, code->entry);
    for (int i = 0; i < code->symbols.count; i++)
        LIST_PUSH(arena, names, arena_format(arena, "&%s", code->symbols.items[i].name));
    return names;
}

static NameList common_options(const Context *context, const Code *code, Arena *arena)
{
    NameList options = {0};
    LIST_PUSH(arena, options,
              arena_format(arena, "--gpu-architecture=sm_%d", context->architecture));
    for (const char *const *flag = flags; *flag; flag++)
        LIST_PUSH(arena, options, *flag);
    for (int i = 0; i < code->flags.count; i++)
        LIST_PUSH(arena, options, code->flags.items[i]);
    return options;
}

static int compile_program(Context *context, const Code *code, Arena *arena, void *program)
{
    NameList options = common_options(context, code, arena);
    if (code->is_foreign)
        add_foreign_options(context, arena, &options);

    /* From 12.9 on, NVRTC starts the driver for a cache of its own, which every build would wait
     * for. */
    int major = 0, minor = 0;
    context->nvrtc.Version(&major, &minor);
    if (major > 12 || (major == 12 && minor >= 9))
        LIST_PUSH(arena, options, "--no-cache");
    int error = context->nvrtc.CompileProgram(program, options.count, options.items);
    size_t size = 0;
    if (error && !context->nvrtc.GetProgramLogSize(program, &size) && size > 1) {
        char *log = arena_allocate(arena, size);
        context->nvrtc.GetProgramLog(program, log);
        diagnose(context->diagnostic, NO_POSITION, "%s", log);
    }
    return error;
}

/* A binary holds the linker's name for each expression, each ending in a zero byte, and then the
 * cubin. */
static Bytes join_binary(Arena *arena, NameList names, Bytes cubin)
{
    size_t start = 0;
    for (int i = 0; i < names.count; i++)
        start += strlen(names.items[i]) + 1;
    char *bytes = arena_allocate(arena, start + cubin.size), *end = bytes;
    for (int i = 0; i < names.count; i++)
        end = stpcpy(end, names.items[i]) + 1;
    memcpy(end, cubin.data, cubin.size);
    return (Bytes){bytes, start + cubin.size};
}

static int fetch_binary(const Nvrtc *nvrtc, Arena *arena, void *program, NameList names,
                        Bytes *binary)
{
    size_t size = 0;
    int error = nvrtc->GetCUBINSize(program, &size);
    for (int i = 0; i < names.count && !error; i++)
        error = nvrtc->GetLoweredName(program, names.items[i], &names.items[i]);
    char *cubin = arena_allocate(arena, size);
    if (!error)
        error = nvrtc->GetCUBIN(program, cubin);
    if (!error)
        *binary = join_binary(arena, names, (Bytes){cubin, size});
    return error;
}

static bool compile_with_nvcc(Context *context, const Code *code, Arena *arena, Bytes *binary)
{
    const char *text =
        arena_format(arena, "%s%s", code->source.code, foreign_assertions(arena, code));
    NameList names = name_expressions(arena, code);
    Bytes cubin;
    if (!nvcc_compile(arena, text, common_options(context, code, arena), names, &cubin,
                      context->diagnostic))
        return false;
    *binary = join_binary(arena, names, cubin);
    return true;
}

static bool cuda_compile(Context *context, const Code *code, Arena *arena, Bytes *binary)
{
    if (code->is_foreign && strcmp(code->compiler, NVCC_COMPILER) == 0)
        return compile_with_nvcc(context, code, arena, binary);
    const Nvrtc *nvrtc = &context->nvrtc;
    if (!nvrtc->DestroyProgram && !nvrtc_start(&context->nvrtc, context->diagnostic))
        return false;
    void *program = NULL;
    const char *text = print_file(arena, &code->source, 1);
    Headers headers = {0};
    if (code->is_foreign) {
        text = arena_format(arena, "%s%s", text, foreign_assertions(arena, code));
        headers = foreign_headers(arena);
    }
    int error = nvrtc->CreateProgram(&program, text, "variant.cu", headers.names.count,
                                     headers.texts.items, headers.names.items);
    NameList names = name_expressions(arena, code);
    for (int i = 0; i < names.count && !error; i++)
        error = nvrtc->AddNameExpression(program, names.items[i]);
    if (!error)
        error = compile_program(context, code, arena, program);
    if (!error)
        error = fetch_binary(nvrtc, arena, program, names, binary);
    if (program)
        nvrtc->DestroyProgram(&program);
    return !error ||
           diagnose(context->diagnostic, NO_POSITION, "error: %s", nvrtc->GetErrorString(error));
}

static Buffer cuda_allocate(Context *context, size_t bytes)
{
    Buffer buffer = NULL;
    int error = context->driver.MemAlloc_v2(&buffer, bytes ? bytes : 1);
    return check(context, error, "allocate device memory") ? buffer : NULL;
}

static void cuda_release(Context *context, Buffer buffer)
{
    if (context->serves) /* queued work may still use it */
        context->driver.StreamSynchronize(NULL);
    context->driver.MemFree_v2(buffer);
}

static Buffer cuda_view(Context *context, Buffer buffer, size_t offset, size_t bytes)
{
    (void)context, (void)bytes;
    return (char *)buffer + offset;
}

static void cuda_release_view(Context *context, Buffer view)
{
    (void)context, (void)view;
}

static bool cuda_upload(Context *context, Buffer to, size_t offset, const void *from, size_t bytes)
{
    return !bytes || check(context, context->driver.MemcpyHtoD_v2((char *)to + offset, from, bytes),
                           "copy to the device");
}

static bool cuda_download(Context *context, void *to, Buffer from, size_t offset, size_t bytes)
{
    return !bytes || check(context, context->driver.MemcpyDtoH_v2(to, (char *)from + offset, bytes),
                           "copy from the device");
}

static bool cuda_copy(Context *context, Buffer to, size_t offset, Buffer from, size_t bytes)
{
    return !bytes || check(context, context->driver.MemcpyDtoD_v2((char *)to + offset, from, bytes),
                           "copy on the device");
}

static bool cuda_fill(Context *context, Buffer to, size_t offset, uint8_t byte, size_t bytes)
{
    return !bytes || check(context, context->driver.MemsetD8_v2((char *)to + offset, byte, bytes),
                           "fill device memory");
}

static struct DriverRowsEnd end_of(Rows rows)
{
    char *start = (char *)rows.buffer + rows.offset;
    return rows.is_host ? (struct DriverRowsEnd){.memory_type = DRIVER_MEMORYTYPE_HOST,
                                                 .host = start,
                                                 .pitch = rows.pitch}
                        : (struct DriverRowsEnd){.memory_type = DRIVER_MEMORYTYPE_DEVICE,
                                                 .device = start,
                                                 .pitch = rows.pitch};
}

static bool cuda_copy_rows(Context *context, Rows to, Rows from, size_t bytes, size_t count)
{
    if (count > 1 && to.pitch <= INT_MAX && from.pitch <= INT_MAX)
        return check(context,
                     context->driver.Memcpy2DUnaligned_v2(
                         &(DriverRows){end_of(from), end_of(to), bytes, count}),
                     "copy rows");
    bool copied = true;
    for (size_t i = 0; copied && i < count; i++) {
        char *target = (char *)to.buffer + to.offset + i * to.pitch;
        char *source = (char *)from.buffer + from.offset + i * from.pitch;
        copied = from.is_host ? cuda_upload(context, target, 0, source, bytes)
                 : to.is_host ? cuda_download(context, target, source, 0, bytes)
                              : cuda_copy(context, target, 0, source, bytes);
    }
    return copied;
}

static void cuda_unload(Context *context, Module *module)
{
    if (context->serves)
        context->driver.StreamSynchronize(NULL);
    if (module->handle)
        context->driver.ModuleUnload(module->handle);
    Arena arena = module->arena;
    arena_release(&arena);
}

static bool find_symbols(Context *context, Module *module, const char *const *names)
{
    for (int i = 0; i < module->code->symbols.count; i++) {
        const SymbolBinding *symbol = &module->code->symbols.items[i];
        size_t bytes = 0;
        if (!check(context,
                   context->driver.ModuleGetGlobal_v2(&module->symbols[i], &bytes, module->handle,
                                                      names[i]),
                   "find a symbol"))
            return false;
        if ((size_t)symbol->bytes > bytes)
            return diagnose(context->diagnostic, NO_POSITION,
                            "%s holds %zu bytes, and would be given %" PRId64, symbol->name, bytes,
                            symbol->bytes);
    }
    return true;
}

static bool load_functions(Context *context, Module *module, const char *binary_path)
{
    const Driver *driver = &context->driver;
    Bytes cubin;
    if (!file_read(&module->arena, binary_path, &cubin, context->diagnostic))
        return false;
    NameList names = name_expressions(&module->arena, module->code);
    for (int i = 0; i < names.count && cubin.size; i++) {
        names.items[i] = cubin.data;
        size_t length = strnlen(cubin.data, cubin.size - 1) + 1;
        cubin = (Bytes){(const char *)cubin.data + length, cubin.size - length};
    }
    if (names.count) /* for its alignment */
        cubin.data = arena_copy(&module->arena, cubin.data, cubin.size + 1);
    int error = driver->ModuleLoadData(&module->handle, cubin.data);
    for (int i = 0; i < module->code->passes.count && !error; i++) {
        error = driver->ModuleGetFunction(&module->functions[i], module->handle,
                                          names.count ? names.items[0]
                                                      : module->code->passes.items[i].name);
        if (!error)
            error = driver->FuncGetAttribute(&module->most_items[i],
                                             DRIVER_FUNCTION_MAX_THREADS_PER_BLOCK,
                                             module->functions[i]);
    }
    return check(context, error, "load the build") &&
           (!names.count || find_symbols(context, module, names.items + 1));
}

static Module *cuda_load(Context *context, const Code *code, const char *binary_path)
{
    Arena arena = {0};
    Module *module = ARENA_NEW(&arena, Module, 1);
    module->functions = ARENA_NEW(&arena, void *, code->passes.count);
    module->most_items = ARENA_NEW(&arena, int, code->passes.count);
    module->parameters = ARENA_NEW(&arena, void *,
                                   code->parameters.count + code->temporaries.count +
                                       code->bindings.count + LIMIT_COUNTERS);
    module->bound = ARENA_NEW(&arena, Value, code->bindings.count);
    module->symbols = ARENA_NEW(&arena, Buffer, code->symbols.count);
    module->symbol_sources = ARENA_NEW(&arena, Buffer, code->symbols.count);
    module->code = code;
    module->arena = arena;
    if (load_functions(context, module, binary_path))
        return module;
    cuda_unload(context, module);
    return NULL;
}

static bool fits(Context *context, const Module *module)
{
    for (int i = 0; i < module->code->passes.count; i++) {
        const int *items = module->code->passes.items[i].items;
        if (items[0] * items[1] * items[2] > module->most_items[i])
            return diagnose(context->diagnostic, NO_POSITION,
                            "its registers leave room for %d items in a group, not %d",
                            module->most_items[i], items[0] * items[1] * items[2]);
    }
    int64_t bytes = module->code->group_bytes;
    return !bytes ||
           (bytes <= INT_MAX &&
            !context->driver.FuncSetAttribute(
                module->functions[0], DRIVER_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)bytes)) ||
           diagnose(context->diagnostic, NO_POSITION,
                    "the device has no room for %" PRId64 " more bytes of shared memory in a group",
                    bytes);
}

/* While tuning, inputs never change, so a symbol is filled once, before the clock starts. */
static int bind(Context *context, Module *module, const Value *arguments)
{
    const Code *code = module->code;
    for (int i = 0; i < code->bindings.count; i++) {
        module->bound[i] = code_bind(code, &code->bindings.items[i], arguments, &(size_t){0});
        module->parameters[i] = &module->bound[i];
    }
    int error = 0;
    for (int i = 0; i < code->symbols.count && !error; i++) {
        const SymbolBinding *symbol = &code->symbols.items[i];
        Buffer source = arguments[symbol->index].buffer;
        if (context->serves || module->symbol_sources[i] != source)
            error =
                context->driver.MemcpyDtoD_v2(module->symbols[i], source, (size_t)symbol->bytes);
        module->symbol_sources[i] = source;
    }
    return error;
}

static int cuda_launch(Context *context, Module *module, const Value *arguments)
{
    const Driver *driver = &context->driver;
    const Code *code = module->code;
    if (!fits(context, module))
        return LAUNCH_TOO_LARGE;
    int count = code->parameters.count + code->temporaries.count;
    for (int i = 0; i < count; i++)
        module->parameters[i] = (void *)&arguments[i];
    int error = bind(context, module, arguments);
    if (!error && !context->timing && !context->serves)
        error = driver->EventRecord(context->start, NULL);
    for (int i = 0; i < code->launches.count && !error; i++) {
        const Launch *launch = &code->launches.items[i];
        const Pass *pass = &code->passes.items[launch->pass];
        for (int j = 0; j < pass->counter_count; j++)
            module->parameters[count + j] = (void *)&launch->counters[j];
        error = driver->LaunchKernel(module->functions[launch->pass], (unsigned)launch->groups[0],
                                     (unsigned)launch->groups[1], (unsigned)launch->groups[2],
                                     (unsigned)pass->items[0], (unsigned)pass->items[1],
                                     (unsigned)pass->items[2], (unsigned)code->group_bytes, NULL,
                                     module->parameters, NULL);
    }
    context->timing = check(context, error, "launch the kernel") && !context->serves;
    if (error == DRIVER_ERROR_LAUNCH_OUT_OF_RESOURCES)
        return LAUNCH_TOO_LARGE;
    return error ? LAUNCH_FAILED : RETURN_OK;
}

static bool cuda_wait(Context *context, double *seconds)
{
    const Driver *driver = &context->driver;
    float milliseconds = 0;
    int error = context->timing ? driver->EventRecord(context->end, NULL) : 0;
    if (!error)
        error = driver->StreamSynchronize(NULL);
    if (!error && context->timing)
        error = driver->EventElapsedTime(&milliseconds, context->start, context->end);
    context->timing = false;
    *seconds = 1e-3 * milliseconds;
    return check(context, error, "finish the kernel");
}

const Backend backend_cuda = {
    .name = "cuda",
    .has_driver = true,
    .describe = cuda_describe,
    .compile = cuda_compile,
    .flags = flags,
    .open = cuda_open,
    .close = cuda_close,
    .enter = cuda_enter,
    .leave = cuda_leave,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .view = cuda_view,
    .release_view = cuda_release_view,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .copy_rows = cuda_copy_rows,
    .load = cuda_load,
    .unload = cuda_unload,
    .launch = cuda_launch,
    .wait = cuda_wait,
};
