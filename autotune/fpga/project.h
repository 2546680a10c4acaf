/* A design as a project that needs nothing of whet: its source and configuration, a host for
 * applications, a test bench with its data, and a Makefile that runs the vendor's tools. */
#ifndef WHET_AUTOTUNE_FPGA_PROJECT_H
#define WHET_AUTOTUNE_FPGA_PROJECT_H

#include "autotune/tuning/workload.h"

typedef struct {
    const char *name; /* within the project's folder */
    Bytes contents;
} ProjectFile;

typedef LIST(ProjectFile) ProjectFiles;

/* The workload has its expected values, and must outlive the files. `function` is the host's, and
 * `knobs` are in words. */
ProjectFiles project_files(Arena *arena, Workload *workload, const Code *code, const char *function,
                           const char *knobs);

bool project_write(ProjectFiles files, const char *folder, Diagnostic *diagnostic);

#endif
