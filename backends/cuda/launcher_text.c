#include "backends/launcher_text.h"

#include <stdlib.h>

static const char open_comment[] =
    "/* Builds the kernels for the current context, which must be current in the calls below too.\n"
    " * They will run on `stream`, which may be NULL. Returns as above. */\n";

static const char opening[] =
    "#include <nvrtc.h>\n"
    "#include <stdio.h>\n"
    "\n"
    "struct @_state {\n"
    "    CUstream stream;\n"
    "    CUmodule module;\n"
    "    CUfunction kernels[WHET_PASSES];\n"
    "    whet_buffer temporaries[WHET_TEMPORARIES];\n"
    "    size_t temporary_bytes[WHET_TEMPORARIES];\n"
    "};\n"
    "\n"
    "static void whet_release(whet_buffer buffer)\n"
    "{\n"
    "    if (buffer)\n"
    "        cuMemFree(buffer);\n"
    "}\n"
    "\n"
    "static void whet_discard(@_state *state)\n"
    "{\n"
    "    cuStreamSynchronize(state->stream);\n"
    "    if (state->module)\n"
    "        cuModuleUnload(state->module);\n"
    "}\n"
    "\n"
    "/* Machine code for the current context's device, for the caller to free; or NULL. */\n"
    "static char *whet_compile(void)\n"
    "{\n"
    "    CUdevice device;\n"
    "    int major, minor;\n"
    "    nvrtcProgram program;\n"
    "    if (cuCtxGetDevice(&device) ||\n"
    "        cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) "
    "||\n"
    "        cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) "
    "||\n"
    "        nvrtcCreateProgram(&program, whet_source, \"@.cu\", 0, NULL, NULL))\n"
    "        return NULL;\n"
    "    char architecture[48], *cubin = NULL;\n"
    "    snprintf(architecture, sizeof architecture, \"--gpu-architecture=sm_%d%d\", major, "
    "minor);\n"
    "    const char *options[] = {architecture};\n"
    "    size_t size;\n"
    "    if (!nvrtcCompileProgram(program, 1, options) && !nvrtcGetCUBINSize(program, &size))\n"
    "        cubin = malloc(size);\n"
    "    if (cubin)\n"
    "        nvrtcGetCUBIN(program, cubin);\n"
    "    nvrtcDestroyProgram(&program);\n"
    "    return cubin;\n"
    "}\n"
    "\n"
    "static int whet_build(@_state *state, CUstream stream)\n"
    "{\n"
    "    state->stream = stream;\n"
    "    char *cubin = whet_compile();\n"
    "    int failed = !cubin || cuModuleLoadData(&state->module, cubin);\n"
    "    free(cubin);\n"
    "    for (int i = 0; whet_passes[i] && !failed; i++)\n"
    "        failed = cuModuleGetFunction(&state->kernels[i], state->module, whet_passes[i]) != "
    "0;\n"
    "    return !failed;\n"
    "}\n";

static const char launching[] =
    "static int whet_allocate(@_state *state, whet_buffer *buffer, size_t bytes)\n"
    "{\n"
    "    (void)state;\n"
    "    *buffer = 0;\n"
    "    return cuMemAlloc(buffer, bytes ? bytes : 1) ? WHET_NO_MEMORY : 0;\n"
    "}\n"
    "\n"
    "static int whet_upload(@_state *state, whet_buffer to, const void *from, size_t bytes)\n"
    "{\n"
    "    (void)state;\n"
    "    return cuMemcpyHtoD(to, from, bytes) ? WHET_DEVICE_FAILED : 0;\n"
    "}\n"
    "\n"
    "static int whet_download(@_state *state, void *to, whet_buffer from, size_t bytes)\n"
    "{\n"
    "    (void)state;\n"
    "    return cuMemcpyDtoH(to, from, bytes) ? WHET_DEVICE_FAILED : 0;\n"
    "}\n"
    "\n"
    "static inline int whet_launch(@_state *state, int pass, const int64_t groups[3],\n"
    "                              const int items[3], int count, const whet_argument *arguments)\n"
    "{\n"
    "    if (groups[0] < 1 || groups[1] < 1 || groups[2] < 1)\n"
    "        return 0;\n"
    "    if (groups[0] > INT32_MAX || groups[1] > 65535 || groups[2] > 65535)\n"
    "        return WHET_BAD_SIZE;\n"
    "    void *values[WHET_MOST_ARGUMENTS];\n"
    "    for (int i = 0; i < count; i++)\n"
    "        values[i] = (void *)arguments[i].value;\n"
    "    return cuLaunchKernel(state->kernels[pass], (unsigned)groups[0], (unsigned)groups[1],\n"
    "                          (unsigned)groups[2], (unsigned)items[0], (unsigned)items[1],\n"
    "                          (unsigned)items[2], 0, state->stream, values, NULL)\n"
    "               ? WHET_DEVICE_FAILED : 0;\n"
    "}\n";

static const char entering[] =
    "static void whet_leave(@_state *state)\n"
    "{\n"
    "    (void)state;\n"
    "    CUcontext context;\n"
    "    cuCtxPopCurrent(&context);\n"
    "}\n"
    "\n"
    "/* The state for calls on host arrays, which the first of them opens on device WHET_DEVICE. "
    "*/\n"
    "static @_state *whet_enter(void)\n"
    "{\n"
    "    static CUcontext context;\n"
    "    static @_state *state;\n"
    "    CUdevice device;\n"
    "    if (!context && (cuInit(0) || cuDeviceGet(&device, WHET_DEVICE) ||\n"
    "                     cuDevicePrimaryCtxRetain(&context, device)))\n"
    "        return NULL;\n"
    "    if (cuCtxPushCurrent(context))\n"
    "        return NULL;\n"
    "    if (!state)\n"
    "        @_open(&state, NULL);\n"
    "    if (!state)\n"
    "        whet_leave(state);\n"
    "    return state;\n"
    "}\n";

/* The driver's stub serves for linking where only libcuda.so.1 is installed. */
static void add_flags(Arena *arena, NameList *flags)
{
    const char *root = getenv("CUDA_HOME");
    root = root && *root ? root : "/usr/local/cuda";
    LIST_PUSH(arena, *flags, arena_format(arena, "-I%s/include", root));
    LIST_PUSH(arena, *flags, arena_format(arena, "-L%s/lib64", root));
    LIST_PUSH(arena, *flags, arena_format(arena, "-L%s/lib64/stubs", root));
    LIST_PUSH(arena, *flags, arena_format(arena, "-Wl,-rpath,%s/lib64", root));
    LIST_PUSH(arena, *flags, "-lcuda");
    LIST_PUSH(arena, *flags, "-lnvrtc");
}

const LauncherText launcher_cuda = {
    .extension = "cu",
    .includes = "#include <cuda.h>\n",
    .buffer_type = "CUdeviceptr",
    .queue_type = "CUstream",
    .queue = "stream",
    .open_comment = open_comment,
    .helpers = (const char *const[]){opening, launching, entering, NULL},
    .add_flags = add_flags,
};
