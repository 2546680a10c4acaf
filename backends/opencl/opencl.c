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
    Handle upload;      /* the event of the last one from lent memory, until it is awaited */
    bool is_timed;
    int64_t releases; /* of buffers, whose handles may then come back as others */
};

/* What one of a kernel's parameters was last set to. */
typedef struct {
    Value value;
    int64_t until; /* it stands while the context's `releases` are fewer */
} Setting;

struct Module {
    Arena arena;
    const Code *code;
    Handle program, *kernels;
    Setting **settings; /* for each pass */
    int64_t *offsets;   /* for each argument */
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
        context->api.Finish(context->queue);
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
        context->queue =
            api->CreateCommandQueue(context->handle, context->device,
                                    context->is_timed ? OPENCL_QUEUE_PROFILING_ENABLE : 0, &error);
    return check(context, error, "open the OpenCL device");
}

static Context *opencl_open(const Device *device, Purpose purpose, Diagnostic *diagnostic)
{
    Arena arena = {0};
    Context *context = ARENA_NEW(&arena, Context, 1);
    *context =
        (Context){.arena = arena, .diagnostic = diagnostic, .is_timed = purpose != PURPOSE_SERVE};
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
        bool small = true, from_zero = true;
        for (int axis = 0; axis < 3; axis++) {
            small &= launch->groups[axis] * items[axis] < 65535;
            from_zero &= !launch->first[axis];
        }
        const char *shape = arena_format(&arena, ",%d-%d-%d%s%s,", items[0], items[1], items[2],
                                         from_zero ? "-goffs0" : "", small ? "-smallgrid" : "");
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
    context->releases++;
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

/* Where in a buffer rows start, as OpenCL wants it: a byte of a row. */
#define ORIGIN(rows) ((const size_t[3]){(rows).offset % (rows).pitch, (rows).offset / (rows).pitch})

static int32_t upload_rows(Context *context, Rows to, Rows from, const size_t *region)
{
    const Opencl *api = &context->api;
    Handle event = NULL, *wanted = from.is_lent ? &event : NULL;
    int32_t error =
        region[1] == 1
            ? api->EnqueueWriteBuffer(context->queue, to.buffer, !from.is_lent, to.offset,
                                      region[0], (char *)from.buffer + from.offset, 0, NULL, wanted)
            : api->EnqueueWriteBufferRect(context->queue, to.buffer, !from.is_lent, ORIGIN(to),
                                          ORIGIN(from), region, to.pitch, 0, from.pitch, 0,
                                          from.buffer, 0, NULL, wanted);
    if (!event)
        return error;
    if (context->upload)
        api->ReleaseEvent(context->upload);
    context->upload = event;
    return api->Flush(context->queue);
}

static bool opencl_copy_rows(Context *context, Rows to, Rows from, size_t bytes, size_t count)
{
    const Opencl *api = &context->api;
    const size_t region[3] = {bytes, count, 1};
    if (from.is_host)
        return check(context, upload_rows(context, to, from, region), "copy to the device");
    if (count == 1 && to.is_host)
        return opencl_download(context, (char *)to.buffer + to.offset, from.buffer, from.offset,
                               bytes);
    int32_t error;
    if (count == 1)
        error = api->EnqueueCopyBuffer(context->queue, from.buffer, to.buffer, from.offset,
                                       to.offset, bytes, 0, NULL, NULL);
    else if (to.is_host)
        error = api->EnqueueReadBufferRect(context->queue, from.buffer, OPENCL_TRUE, ORIGIN(from),
                                           ORIGIN(to), region, from.pitch, 0, to.pitch, 0,
                                           to.buffer, 0, NULL, NULL);
    else
        error = api->EnqueueCopyBufferRect(context->queue, from.buffer, to.buffer, ORIGIN(from),
                                           ORIGIN(to), region, from.pitch, 0, to.pitch, 0, 0, NULL,
                                           NULL);
    return check(context, error, "copy rows");
}

static bool opencl_await_uploads(Context *context)
{
    if (!context->upload)
        return true;
    int32_t error = context->api.WaitForEvents(1, &context->upload);
    context->api.ReleaseEvent(context->upload);
    context->upload = NULL;
    return check(context, error, "copy to the device");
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

/* NULL stands for a group's memory. A parameter that has the value already is left alone. */
static int32_t set_parameter(Context *context, const Module *module, int pass, int index,
                             size_t bytes, const Value *value)
{
    Setting *setting = &module->settings[pass][index];
    if (context->releases < setting->until && (!value || !memcmp(&setting->value, value, bytes)))
        return 0;
    int32_t error = context->api.SetKernelArg(module->kernels[pass], (uint32_t)index, bytes, value);
    *setting = (Setting){.until = error ? 0 : context->releases + 1};
    if (value)
        memcpy(&setting->value, value, bytes);
    return error;
}

static int32_t bind_parameter(Context *context, const Module *module, int index,
                              const Value *arguments)
{
    const ParameterBinding *binding = &module->code->bindings.items[index];
    size_t bytes;
    Value value = code_bind(module->code, binding, arguments, &bytes);
    bool is_local = binding->kind == BINDING_LOCAL;
    return set_parameter(context, module, 0, index, is_local ? (size_t)value.i64 : bytes,
                         is_local ? NULL : &value);
}

static bool check_bindings(Context *context, Module *module)
{
    const Code *code = module->code;
    uint32_t count = 0;
    context->api.GetKernelInfo(module->kernels[0], OPENCL_KERNEL_NUM_ARGS, sizeof count, &count,
                               NULL);
    if (!code->takes_offsets && (int)count != code->bindings.count)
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
    module->settings = ARENA_NEW(&arena, Setting *, code->passes.count);
    for (int i = 0; i < code->passes.count; i++)
        module->settings[i] = ARENA_NEW(&arena, Setting,
                                        2 * code->parameters.count + code->temporaries.count +
                                            code->bindings.count + LIMIT_COUNTERS);
    module->offsets = ARENA_NEW(&arena, int64_t, code->parameters.count);
    module->code = code;
    module->arena = arena;
    if (load_kernels(context, module, binary_path))
        return module;
    opencl_unload(context, module);
    return NULL;
}

static void opencl_set_offsets(Module *module, const int64_t *offsets)
{
    memcpy(module->offsets, offsets, (size_t)module->code->parameters.count * sizeof *offsets);
}

static int32_t set_parameters(Context *context, const Module *module, const Launch *launch,
                              const Value *arguments)
{
    const Code *code = module->code;
    int32_t error = 0;
    int next = 0, pass = launch->pass;
    for (; next < code->bindings.count && !error; next++)
        error = bind_parameter(context, module, next, arguments);
    int count = code->is_foreign ? 0 : code->parameters.count + code->temporaries.count;
    for (int i = 0; i < count && !error; i++) {
        Type type = i < code->parameters.count ? code->parameters.items[i] : PARAMETER_ARRAY;
        size_t bytes = type == PARAMETER_ARRAY ? sizeof(Buffer) : (size_t)type_bytes(type);
        error = set_parameter(context, module, pass, next++, bytes, &arguments[i]);
    }
    for (int i = 0; i < code->passes.items[pass].counter_count && !error; i++)
        error = set_parameter(context, module, pass, next++, sizeof(int64_t),
                              &(Value){.i64 = launch->counters[i]});
    for (int i = 0; code->takes_offsets && i < code->parameters.count && !error; i++)
        if (code->parameters.items[i] == PARAMETER_ARRAY)
            error = set_parameter(context, module, pass, next++, sizeof(int64_t),
                                  &(Value){.i64 = module->offsets[i]});
    return error;
}

static int32_t enqueue(Context *context, const Module *module, const Launch *launch,
                       const Value *arguments)
{
    const Opencl *api = &context->api;
    const Pass *pass = &module->code->passes.items[launch->pass];
    size_t first[3], global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = (size_t)launch->first[axis];
        local[axis] = (size_t)pass->items[axis];
        global[axis] = (local[axis] ? local[axis] : 1) * (size_t)launch->groups[axis];
    }
    Handle event = NULL;
    int32_t error = set_parameters(context, module, launch, arguments);
    if (!error)
        error = api->EnqueueNDRangeKernel(context->queue, module->kernels[launch->pass], 3,
                                          first[0] || first[1] || first[2] ? first : NULL, global,
                                          *local ? local : NULL, 0, NULL,
                                          context->is_timed ? &event : NULL);
    if (!event)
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
    if (!error && !context->is_timed) /* the application may not wait for a long time */
        error = context->api.Flush(context->queue);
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
    .copy_rows = opencl_copy_rows,
    .await_uploads = opencl_await_uploads,
    .load = opencl_load,
    .unload = opencl_unload,
    .launch = opencl_launch,
    .set_offsets = opencl_set_offsets,
    .wait = opencl_wait,
};
