/* What every command starts from: a kernel, a device, and the user's options about them. */
#ifndef WHET_AUTOTUNE_SETUP_H
#define WHET_AUTOTUNE_SETUP_H

#include "autotune/counters/counters.h"
#include "autotune/data/outcome.h"
#include "autotune/native/files.h"
#include "backends/device.h"
#include "backends/system/watch.h"
#include "dsl/kernel_file.h"
#include "dsl/native.h"

/* The strings must outlive the setup. */
typedef struct {
    const char *kernel;
    const char *original;        /* where `kernel` is a copy: the path for refusals to name */
    const char *target;          /* "cpu", "opencl:1" */
    int threads;                 /* 0: all */
    const char *instruction_set; /* "avx2"; NULL for all that the processor has */
    const char *language;        /* "c" or "fortran", on a cpu; NULL for the target's own */
    NameList sizes;              /* as typed: "n=124,ndat=17160" */
    NameList knobs;              /* as typed: "lines=8,16" */
    const char *data;            /* a folder of .npy files, or NULL */
    double timeout;              /* seconds for one build or one call; 0 to let whet choose */
    double clock_mhz;            /* of an FPGA; 0: the board's own */
    bool has_basis;
    Basis basis;           /* how far an FPGA run goes */
    NameList counters;     /* as typed: "PAPI_TOT_INS,energy" */
    const char *objective; /* a counter to minimise; NULL for time */
    Watch watch;
} SetupOptions;

typedef struct {
    SetupOptions options;
    Diagnostic *diagnostic; /* where all that works on this setup tells of failure */
    Arena arena;
    KernelFile *file;
    const Kernel *kernel; /* the file's signature */
    Device device;
    Counters counters;
    const int64_t *sizes;      /* from the options, else the data, else the kernel's defaults */
    NativeFiles *native_files; /* NULL unless the kernel has existing source for the device */
} Setup;

/* Close it even after a failure. */
bool setup_open(Setup *setup, const SetupOptions *options, Diagnostic *diagnostic);
void setup_close(Setup *setup);

/* The algorithm alone, built in `unit`; NULL on failure. */
Schedule *setup_trace_reference(const Setup *setup, Unit *unit);

/* Changes with anything that could change what a knob value generates: a file that the kernel has
 * loaded so far, whet itself, the device or a compiler. It is zeroed for existing source, whose
 * files are known only once a variant is generated. */
Key setup_stamp(const Setup *setup);

/* False, with the diagnostic set, once the user has asked to stop. */
bool setup_continues(const Setup *setup, const char *activity);

/* Passes on the unit's diagnostic. Returns false. */
bool setup_fail(const Setup *setup, const Unit *unit);

#endif
