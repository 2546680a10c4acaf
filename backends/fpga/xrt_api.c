#include "backends/fpga/xrt_api.h"

#include "backends/system/cache.h"
#include "core/base/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XRT(name) LIBRARY_FUNCTION("xrt", Xrt, name)

static const LibraryFunction functions[] = {
    XRT(DeviceOpen),   XRT(DeviceClose), XRT(DeviceLoadXclbin), XRT(DeviceGetXclbinUUID),
    XRT(PLKernelOpen), XRT(KernelClose), XRT(KernelArgGroupId), XRT(BOAlloc),
    XRT(BOFree),       XRT(BOMap),       XRT(BOSync),           XRT(RunOpen),
    XRT(RunSetArg),    XRT(RunStart),    XRT(RunWait),          XRT(RunClose),
};

static const char core[] = "libxrt_coreutil.so.2";
static const char remedy[] = "install libxrt-dev, or AMD's XRT and source its setup.sh";

static const struct {
    const char *shim, *setting; /* the latter is XCL_EMULATION_MODE */
} modes[] = {
    [FPGA_SOFTWARE_EMULATION] = {"libxrt_noop.so.2", "noop"},
    [FPGA_HARDWARE_EMULATION] = {"libxrt_hwemu.so.2", "hw_emu"},
    [FPGA_CARD] = {"libxrt_core.so.2", NULL},
};

static bool holds(Arena *arena, const char *folder, const char *name)
{
    return access(arena_format(arena, "%s/%s", folder, name), R_OK) == 0;
}

/* A distribution keeps XRT beside the C library. */
static const char *system_folder(Arena *arena)
{
    Dl_info library = {0};
    dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &library);
    const char *slash = library.dli_fname ? strrchr(library.dli_fname, '/') : NULL;
    return slash ? arena_format(arena, "%.*s", (int)(slash - library.dli_fname), library.dli_fname)
                 : "/usr/lib";
}

/* XRT aborts the process if the shim is missing, so that is looked for first. */
const char *xrt_find(Arena *arena, FpgaMode mode, Diagnostic *diagnostic)
{
    const char *root = getenv("XILINX_XRT");
    const char *folders[] = {root && *root ? arena_format(arena, "%s/lib", root) : NULL,
                             "/opt/xilinx/xrt/lib", system_folder(arena)};
    for (int i = 0; i < COUNT_OF(folders); i++) {
        if (!folders[i] || !holds(arena, folders[i], core))
            continue;
        if (holds(arena, folders[i], modes[mode].shim))
            return folders[i];
        diagnose(diagnostic, (Position){folders[i], 0}, "this XRT has no %s; %s", modes[mode].shim,
                 remedy);
        return NULL;
    }
    diagnose(diagnostic, NO_POSITION, "XRT was not found; %s", remedy);
    return NULL;
}

/* Other threads may be reading the environment by the time that a design is loaded. */
static void change_setting(const char *name, const char *value)
{
    const char *old = getenv(name);
    if (!old || strcmp(old, value) != 0)
        setenv(name, value, 1);
}

/* XRT looks for its shim in $XILINX_XRT/lib alone. For a folder of another name, the cache gets a
 * root with a link. */
static bool set_root(Arena *arena, const char *folder, Diagnostic *diagnostic)
{
    const char *name = strrchr(folder, '/');
    const char *root = arena_format(arena, "%.*s", (int)(name - folder), folder);
    if (strcmp(name, "/lib") != 0) {
        Cache cache;
        Key key = {0};
        key_add_text(&key, folder);
        if (!cache_open(&cache, diagnostic))
            return false;
        root = arena_format(arena, "%s/whet-xrt-%.8s", cache.folder, key.text);
        if (!folder_make(root, diagnostic))
            return false;
        if (symlink(folder, arena_format(arena, "%s/lib", root)) != 0 && errno != EEXIST)
            return diagnose(diagnostic, (Position){root, 0},
                            "cannot make a link to XRT: %s; set WHET_CACHE to another folder",
                            strerror(errno));
    }
    change_setting("XILINX_XRT", root);
    return true;
}

bool xrt_start(Xrt *api, FpgaMode mode, Diagnostic *diagnostic)
{
    if (modes[mode].setting)
        change_setting("XCL_EMULATION_MODE", modes[mode].setting);
    else
        unsetenv("XCL_EMULATION_MODE");
    Arena arena = {0};
    const char *folder = xrt_find(&arena, mode, diagnostic);
    const char *files[] = {folder ? arena_format(&arena, "%s/%s", folder, core) : NULL, NULL};
    Library library = {"XRT", remedy, files, functions, COUNT_OF(functions)};
    bool started =
        folder && set_root(&arena, folder, diagnostic) && library_load(&library, api, diagnostic);
    arena_release(&arena);
    return started;
}
