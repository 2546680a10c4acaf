/* Writes kernels as one library that needs nothing of whet, once that has been built and validated.
 */
#ifndef WHET_AUTOTUNE_EXPORT_H
#define WHET_AUTOTUNE_EXPORT_H

#include "autotune/export/versions.h"
#include "autotune/tuning/sizes.h"
#include "autotune/tuning/tune.h"
#include "backends/cpu/instruction_sets.h"

/* The pointers may be NULL. */
typedef struct {
    const char *name;             /* of the library */
    const char *suffix;           /* of each function's name */
    const char *instruction_sets; /* "sse2,avx2" */
    bool plain;                   /* the algorithms, without their schedules */
    const TuneOptions *tuning;    /* to tune each part first; or NULL */
} ExportOptions;

/* One source file: a kernel's versions for one instruction set, or for a device. */
typedef struct {
    Setup setup;               /* the kernel's, with the device as the set narrows it */
    const InstructionSet *set; /* NULL: all that this processor has */
    const char *function, *file;
    VersionList versions;
    NameList flags; /* that it needs beyond the cpu backend's own */
    SizesList validated;
    SizesList skipped; /* awkward sizes at which the algorithm itself fails */
    bool only_built;   /* as this processor lacks the set */
} ExportPart;

static inline bool export_part_is_fortran(const ExportPart *part)
{
    return part->setup.device.target.language == LANGUAGE_FORTRAN;
}

typedef struct {
    const Setup *setup;
    const char *function, *stem;
    LIST(ExportPart) parts;
    const char *chooser;      /* the file whose function chooses among several parts, or NULL */
    const char *declarations; /* for the header */
    Unit *unit;               /* of a version, whose signature is that of all */
    const Kernel *kernel;
} ExportKernel;

typedef struct {
    const char *name, *text;
} ExportFile;

/* Set the options, and leave the rest zero. */
typedef struct {
    ExportOptions options;
    Arena arena;
    const char *name;
    const char *module; /* the file through which Fortran calls the library */
    LIST(ExportKernel) kernels;
    LIST(ExportFile) files;
    const char *build; /* a command that compiles them */
} Export;

/* All but the first set the setups' diagnostic. */
typedef enum { EXPORT_DONE, EXPORT_INVALID, EXPORT_FAILED } ExportStatus;

/* The setups have one target. Nothing is written unless all of them are valid. */
ExportStatus export_library(Export *export, const Setup *setups, int count, Database *database,
                            const char *folder);
void export_release(Export *export);

#endif
