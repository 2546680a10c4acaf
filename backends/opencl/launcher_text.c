#include "backends/launcher_text.h"

static const char includes[] = "#ifndef CL_TARGET_OPENCL_VERSION\n"
                               "#define CL_TARGET_OPENCL_VERSION 120\n"
                               "#endif\n"
                               "#include <CL/cl.h>\n";

static const char open_comment[] =
    "/* Builds the kernels for the device of `queue`, an in-order queue. Returns as above. */\n";

static const char opening[] =
    "struct @_state {\n"
    "    cl_command_queue queue;\n"
    "    cl_context context;\n"
    "    cl_program program;\n"
    "    cl_kernel kernels[WHET_PASSES];\n"
    "    whet_buffer temporaries[WHET_TEMPORARIES];\n"
    "    size_t temporary_bytes[WHET_TEMPORARIES];\n"
    "};\n"
    "\n"
    "static void whet_release(whet_buffer buffer)\n"
    "{\n"
    "    if (buffer)\n"
    "        clReleaseMemObject(buffer);\n"
    "}\n"
    "\n"
    "static void whet_discard(@_state *state)\n"
    "{\n"
    "    for (int i = 0; i < WHET_PASSES && state->kernels[i]; i++)\n"
    "        clReleaseKernel(state->kernels[i]);\n"
    "    if (state->program)\n"
    "        clReleaseProgram(state->program);\n"
    "    clReleaseCommandQueue(state->queue);\n"
    "}\n"
    "\n"
    "static int whet_build(@_state *state, cl_command_queue queue)\n"
    "{\n"
    "    state->queue = queue;\n"
    "    cl_device_id device = NULL;\n"
    "    const char *source = whet_source;\n"
    "    cl_int error = clRetainCommandQueue(queue);\n"
    "    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &state->context, "
    "NULL);\n"
    "    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);\n"
    "    if (!error)\n"
    "        state->program = clCreateProgramWithSource(state->context, 1, &source, NULL, "
    "&error);\n"
    "    if (!error)\n"
    "        error = clBuildProgram(state->program, 1, &device, \"-cl-std=CL1.2 -w\", NULL, "
    "NULL);\n"
    "    for (int i = 0; whet_passes[i] && !error; i++)\n"
    "        state->kernels[i] = clCreateKernel(state->program, whet_passes[i], &error);\n"
    "    return !error;\n"
    "}\n";

static const char launching[] =
    "static int whet_allocate(@_state *state, whet_buffer *buffer, size_t bytes)\n"
    "{\n"
    "    *buffer = clCreateBuffer(state->context, CL_MEM_READ_WRITE, bytes ? bytes : 1, NULL, "
    "NULL);\n"
    "    return *buffer ? 0 : WHET_NO_MEMORY;\n"
    "}\n"
    "\n"
    "static int whet_upload(@_state *state, whet_buffer to, const void *from, size_t bytes)\n"
    "{\n"
    "    return clEnqueueWriteBuffer(state->queue, to, CL_TRUE, 0, bytes, from, 0, NULL, NULL)\n"
    "               ? WHET_DEVICE_FAILED : 0;\n"
    "}\n"
    "\n"
    "static int whet_download(@_state *state, void *to, whet_buffer from, size_t bytes)\n"
    "{\n"
    "    return clEnqueueReadBuffer(state->queue, from, CL_TRUE, 0, bytes, to, 0, NULL, NULL)\n"
    "               ? WHET_DEVICE_FAILED : 0;\n"
    "}\n"
    "\n"
    "static inline int whet_launch(@_state *state, int pass, const int64_t groups[3],\n"
    "                              const int items[3], int count, const whet_argument *arguments)\n"
    "{\n"
    "    size_t global[3], local[3];\n"
    "    for (int axis = 0; axis < 3; axis++) {\n"
    "        if (groups[axis] < 1)\n"
    "            return 0;\n"
    "        local[axis] = (size_t)items[axis];\n"
    "        global[axis] = local[axis] * (size_t)groups[axis];\n"
    "    }\n"
    "    cl_kernel kernel = state->kernels[pass];\n"
    "    for (int i = 0; i < count; i++)\n"
    "        if (clSetKernelArg(kernel, (cl_uint)i, arguments[i].bytes, arguments[i].value))\n"
    "            return WHET_DEVICE_FAILED;\n"
    "    return clEnqueueNDRangeKernel(state->queue, kernel, 3, NULL, global, local, 0, NULL, "
    "NULL)\n"
    "               ? WHET_DEVICE_FAILED : 0;\n"
    "}\n";

static const char entering[] =
    "/* Device number WHET_DEVICE, counting through the platforms. */\n"
    "static cl_device_id whet_find_device(void)\n"
    "{\n"
    "    cl_platform_id platforms[64];\n"
    "    cl_device_id devices[64];\n"
    "    cl_uint platform_count = 0, index = WHET_DEVICE;\n"
    "    clGetPlatformIDs(64, platforms, &platform_count);\n"
    "    for (cl_uint i = 0; i < platform_count && i < 64; i++) {\n"
    "        cl_uint count = 0;\n"
    "        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 64, devices, &count);\n"
    "        if (index < count)\n"
    "            return index < 64 ? devices[index] : NULL;\n"
    "        index -= count;\n"
    "    }\n"
    "    return NULL;\n"
    "}\n"
    "\n"
    "/* The state for calls on host arrays, which the first of them opens. */\n"
    "static @_state *whet_enter(void)\n"
    "{\n"
    "    static @_state *state;\n"
    "    cl_device_id device = state ? NULL : whet_find_device();\n"
    "    cl_context context = device ? clCreateContext(NULL, 1, &device, NULL, NULL, NULL) : "
    "NULL;\n"
    "    cl_command_queue queue = context ? clCreateCommandQueue(context, device, 0, NULL) : "
    "NULL;\n"
    "    if (queue) {\n"
    "        @_open(&state, queue);\n"
    "        clReleaseCommandQueue(queue);\n"
    "    }\n"
    "    if (context)\n"
    "        clReleaseContext(context);\n"
    "    return state;\n"
    "}\n"
    "\n"
    "static void whet_leave(@_state *state)\n"
    "{\n"
    "    clFinish(state->queue);\n"
    "}\n";

static void add_flags(Arena *arena, NameList *flags)
{
    LIST_PUSH(arena, *flags, "-lOpenCL");
}

const LauncherText launcher_opencl = {
    .extension = "cl",
    .includes = includes,
    .buffer_type = "cl_mem",
    .queue_type = "cl_command_queue",
    .queue = "queue",
    .open_comment = open_comment,
    .helpers = (const char *const[]){opening, launching, entering, NULL},
    .add_flags = add_flags,
};
