#include "backends/opencl/opencl.h"

#include "backends/opencl/api.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

struct Context {
    Arena arena;
    Diagnostic *diagnostic;
    Opencl api;
    Handle device, handle, queue;
    Handle first, last; /* events of the launches since the last wait; one launch has no `last` */
};

struct Module {
    Arena arena;
    const Code *code;
    Handle program, *kernels;
};

static const char *const flags[] = {"-cl-std=CL1.2", "-w", NULL};

static bool check(Context *context, int32_t error, const char *action)
{
    return opencl_check(error, action, context->diagnostic);
}

static bool opencl_describe(Arena *arena, DeviceList *devices, Diagnostic *diagnostic)
{
    Opencl api;
    Handle handles[LIMIT_OPENCL_DEVICES];
    int count = opencl_start(&api, handles, diagnostic);
    for (int i = 0; i < count; i++)
        LIST_PUSH(arena, *devices, opencl_describe_device(&api, handles[i], i));
    return count > 0;
}

static void forget_events(Context *context)
{
    if (context->first)
        context->api.ReleaseEvent(context->first);
    if (context->last)
        context->api.ReleaseEvent(context->last);
    context->first = context->last = NULL;
}

static void opencl_close(Context *context)
{
    forget_events(context);
    if (context->queue)
        context->api.ReleaseCommandQueue(context->queue);
    if (context->handle)
        context->api.ReleaseContext(context->handle);
    Arena arena = context->arena;
    arena_release(&arena);
}

static bool attach(Context *context, const Device *device)
{
    const Opencl *api = &context->api;
    Handle handles[LIMIT_OPENCL_DEVICES];
    if (device->index >= opencl_start(&context->api, handles, context->diagnostic))
        return diagnose(context->diagnostic, NO_POSITION, "opencl:%d is gone", device->index);
    int32_t error;
    context->device = handles[device->index];
    context->handle = api->CreateContext(NULL, 1, &context->device, NULL, NULL, &error);
    if (!error)
        context->queue = api->CreateCommandQueue(context->handle, context->device,
                                                 OPENCL_QUEUE_PROFILING_ENABLE, &error);
    return check(context, error, "open the OpenCL device");
}

static Context *opencl_open(const Device *device, Purpose purpose, Diagnostic *diagnostic)
{
    (void)purpose;
    Arena arena = {0};
    Context *context = ARENA_NEW(&arena, Context, 1);
    *context = (Context){.arena = arena, .diagnostic = diagnostic};
    if (attach(context, device))
        return context;
    opencl_close(context);
    return NULL;
}

static bool build_program(Context *context, Arena *arena, Handle program, const Code *code)
{
    Text options = {.arena = arena};
    bool has_standard = false;
    for (int i = 0; i < code->flags.count; i++) {
        const char *flag = code->flags.items[i];
        has_standard |= !strncmp(flag, "-cl-std=", 8);
        if (!strncmp(flag, "-I", 2) && strchr(flag, ' '))
            text_append(&options, "-I \"%s\" ", flag + 2);
        else
            text_append(&options, "%s ", flag);
    }
    for (const char *const *flag = flags + has_standard; *flag; flag++)
        text_append(&options, "%s ", *flag);
    const Opencl *api = &context->api;
    int32_t error =
        api->BuildProgram(program, 1, &context->device, text_string(&options), NULL, NULL);
    if (!error)
        return true;
    size_t size = 0;
    api->GetProgramBuildInfo(program, context->device, OPENCL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = arena_allocate(arena, size + 1);
    api->GetProgramBuildInfo(program, context->device, OPENCL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (*log)
        diagnose(context->diagnostic, NO_POSITION, "%s", log);
    return check(context, error, "build the program");
}

static bool opencl_compile(Context *context, const Code *code, Arena *arena, Bytes *binary)
{
    const Opencl *api = &context->api;
    const char *text = print_file(arena, &code->source, 1);
    int32_t error;
    Handle program = api->CreateProgramWithSource(context->handle, 1, &text, NULL, &error);
    if (!check(context, error, "make the program"))
        return false;
    bool built = build_program(context, arena, program, code);
    if (built) {
        size_t size = 0;
        error = api->GetProgramInfo(program, OPENCL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
        void *data = arena_allocate(arena, size);
        if (!error)
            error = api->GetProgramInfo(program, OPENCL_PROGRAM_BINARIES, sizeof data,
                                        (void *)&data, NULL);
        *binary = (Bytes){data, size};
        built = check(context, error, "fetch the program's binary");
    }
    api->ReleaseProgram(program);
    return built;
}

/* PoCL makes machine code for each shape of launch at the first such launch, which would be in the
 * worker, one variant at a time. Told the shapes, it puts that code into the binary. */
static void opencl_prepare_helper(const Code *code)
{
    Arena arena = {0};
    Text shapes = {.arena = &arena};
    for (int i = 0; i < code->launches.count; i++) {
        const Launch *launch = &code->launches.items[i];
        const int *items = code->passes.items[launch->pass].items;
        if (!items[0])
            continue;
        bool small = true;
        for (int axis = 0; axis < 3; axis++)
            small &= launch->groups[axis] * items[axis] < 65535;
        const char *shape = arena_format(&arena, ",%d-%d-%d-goffs0%s,", items[0], items[1],
                                         items[2], small ? "-smallgrid" : "");
        if (!strstr(text_string(&shapes), shape))
            text_append(&shapes, "%s", shape);
    }
    setenv("POCL_BINARY_SPECIALIZE_WG", text_string(&shapes), 1);
    arena_release(&arena);
}

static Buffer opencl_allocate(Context *context, size_t bytes)
{
    int32_t error;
    Buffer buffer = context->api.CreateBuffer(context->handle, OPENCL_MEM_READ_WRITE,
                                              bytes ? bytes : 1, NULL, &error);
    return check(context, error, "allocate device memory") ? buffer : NULL;
}

static void opencl_release(Context *context, Buffer buffer)
{
    context->api.ReleaseMemObject(buffer);
}

static Buffer opencl_view(Context *context, Buffer buffer, size_t offset, size_t bytes)
{
    int32_t error;
    size_t region[2] = {offset, bytes ? bytes : 1};
    Buffer view =
        context->api.CreateSubBuffer(buffer, 0, OPENCL_BUFFER_CREATE_TYPE_REGION, region, &error);
    return check(context, error, "make a sub-buffer") ? view : NULL;
}

static bool opencl_upload(Context *context, Buffer to, size_t offset, const void *from,
                          size_t bytes)
{
    return !bytes || check(context,
                           context->api.EnqueueWriteBuffer(context->queue, to, OPENCL_TRUE, offset,
                                                           bytes, from, 0, NULL, NULL),
                           "copy to the device");
}

static bool opencl_download(Context *context, void *to, Buffer from, size_t offset, size_t bytes)
{
    return !bytes || check(context,
                           context->api.EnqueueReadBuffer(context->queue, from, OPENCL_TRUE, offset,
                                                          bytes, to, 0, NULL, NULL),
                           "copy from the device");
}

static bool opencl_copy(Context *context, Buffer to, size_t offset, Buffer from, size_t bytes)
{
    return !bytes || check(context,
                           context->api.EnqueueCopyBuffer(context->queue, from, to, 0, offset,
                                                          bytes, 0, NULL, NULL),
                           "copy on the device");
}

static bool opencl_fill(Context *context, Buffer to, size_t offset, uint8_t byte, size_t bytes)
{
    uint32_t pattern = byte * 0x01010101U; /* drivers are slow with one byte at a time */
    size_t width = (offset | bytes) % sizeof pattern ? 1 : sizeof pattern;
    return !bytes || check(context,
                           context->api.EnqueueFillBuffer(context->queue, to, &pattern, width,
                                                          offset, bytes, 0, NULL, NULL),
                           "fill device memory");
}

static void opencl_unload(Context *context, Module *module)
{
    for (int i = 0; i < module->code->passes.count && module->kernels[i]; i++)
        context->api.ReleaseKernel(module->kernels[i]);
    if (module->program)
        context->api.ReleaseProgram(module->program);
    Arena arena = module->arena;
    arena_release(&arena);
}

static int32_t bind_parameter(Context *context, const Module *module, int index,
                              const Value *arguments)
{
    const ParameterBinding *binding = &module->code->bindings.items[index];
    size_t bytes;
    Value value = code_bind(module->code, binding, arguments, &bytes);
    bool is_local = binding->kind == BINDING_LOCAL;
    return context->api.SetKernelArg(module->kernels[0], (uint32_t)index,
                                     is_local ? (size_t)value.i64 : bytes,
                                     is_local ? NULL : &value);
}

static bool check_bindings(Context *context, Module *module)
{
    const Code *code = module->code;
    uint32_t count = 0;
    context->api.GetKernelInfo(module->kernels[0], OPENCL_KERNEL_NUM_ARGS, sizeof count, &count,
                               NULL);
    if ((int)count != code->bindings.count)
        return diagnose(context->diagnostic, NO_POSITION,
                        "%s has %u parameters, and would be given %d; list its own in `args`",
                        code->entry, count, code->bindings.count);
    const Value *zeros =
        ARENA_NEW(&module->arena, Value, code->parameters.count + code->temporaries.count);
    for (int i = 0; i < code->bindings.count; i++)
        if (bind_parameter(context, module, i, zeros))
            return diagnose(context->diagnostic, NO_POSITION, "%s",
                            code_describe_misfit(&module->arena, code, i));
    return true;
}

static bool load_kernels(Context *context, Module *module, const char *binary_path)
{
    const Code *code = module->code;
    Bytes binary;
    if (!file_read(&module->arena, binary_path, &binary, context->diagnostic))
        return false;
    int32_t error;
    module->program = context->api.CreateProgramWithBinary(
        context->handle, 1, &context->device, &binary.size, &binary.data, NULL, &error);
    if (!check(context, error, "load the build") ||
        !build_program(context, &module->arena, module->program, code))
        return false;
    for (int i = 0; i < code->passes.count && !error; i++)
        module->kernels[i] =
            context->api.CreateKernel(module->program, code->passes.items[i].name, &error);
    return check(context, error, "find the kernel") &&
           (!code->is_foreign || check_bindings(context, module));
}

static Module *opencl_load(Context *context, const Code *code, const char *binary_path)
{
    Arena arena = {0};
    Module *module = ARENA_NEW(&arena, Module, 1);
    module->kernels = ARENA_NEW(&arena, Handle, code->passes.count);
    module->code = code;
    module->arena = arena;
    if (load_kernels(context, module, binary_path))
        return module;
    opencl_unload(context, module);
    return NULL;
}

static int32_t enqueue(Context *context, const Module *module, const Launch *launch,
                       const Value *arguments)
{
    const Opencl *api = &context->api;
    const Code *code = module->code;
    const Pass *pass = &code->passes.items[launch->pass];
    Handle kernel = module->kernels[launch->pass];
    int32_t error = 0;
    for (int i = 0; i < code->bindings.count && !error; i++)
        error = bind_parameter(context, module, i, arguments);
    int count = code->is_foreign ? 0 : code->parameters.count + code->temporaries.count;
    for (int i = 0; i < count && !error; i++) {
        Type type = i < code->parameters.count ? code->parameters.items[i] : PARAMETER_ARRAY;
        size_t bytes = type == PARAMETER_ARRAY ? sizeof(Buffer) : (size_t)type_bytes(type);
        error = api->SetKernelArg(kernel, (uint32_t)i, bytes, &arguments[i]);
    }
    for (int i = 0; i < pass->counter_count && !error; i++)
        error =
            api->SetKernelArg(kernel, (uint32_t)(count + i), sizeof(int64_t), &launch->counters[i]);
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = (size_t)pass->items[axis];
        global[axis] = (local[axis] ? local[axis] : 1) * (size_t)launch->groups[axis];
    }
    Handle event = NULL;
    if (!error)
        error = api->EnqueueNDRangeKernel(context->queue, kernel, 3, NULL, global,
                                          *local ? local : NULL, 0, NULL, &event);
    if (error)
        return error;
    if (context->last)
        api->ReleaseEvent(context->last);
    *(context->first ? &context->last : &context->first) = event;
    return 0;
}

static int opencl_launch(Context *context, Module *module, const Value *arguments)
{
    int32_t error = 0;
    for (int i = 0; i < module->code->launches.count && !error; i++)
        error = enqueue(context, module, &module->code->launches.items[i], arguments);
    if (check(context, error, "launch the kernel"))
        return RETURN_OK;

    /* NVIDIA's driver reports an earlier kernel's fault by the same code, but then cannot finish.
     */
    bool too_large = error == OPENCL_OUT_OF_RESOURCES || error == OPENCL_INVALID_WORK_GROUP_SIZE;
    bool unharmed = !context->api.Finish(context->queue);
    forget_events(context);
    return too_large && unharmed ? LAUNCH_TOO_LARGE : LAUNCH_FAILED;
}

static bool opencl_wait(Context *context, double *seconds)
{
    const Opencl *api = &context->api;
    uint64_t start = 0, end = 0;
    int32_t error = api->Finish(context->queue);
    if (!error && context->first)
        error = api->GetEventProfilingInfo(context->first, OPENCL_PROFILING_COMMAND_START,
                                           sizeof start, &start, NULL);
    if (!error && context->first)
        error = api->GetEventProfilingInfo(context->last ? context->last : context->first,
                                           OPENCL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    forget_events(context);
    *seconds = end > start ? 1e-9 * (double)(end - start) : 0;
    return check(context, error, "finish the kernel");
}

const Backend backend_opencl = {
    .name = "opencl",
    .has_driver = true,
    .describe = opencl_describe,
    .compile = opencl_compile,
    .prepare_helper = opencl_prepare_helper,
    .flags = flags,
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .view = opencl_view,
    .release_view = opencl_release,
    .upload = opencl_upload,
    .download = opencl_download,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .load = opencl_load,
    .unload = opencl_unload,
    .launch = opencl_launch,
    .wait = opencl_wait,
};
