/* What the files of this folder share. */
#ifndef WHET_RUNTIME_LOADED_H
#define WHET_RUNTIME_LOADED_H

#include "dsl/native.h"
#include "runtime/kernel/kernel.h"
#include "runtime/kernel/table.h"

#include <pthread.h>

struct LoadedKernel {
    /* Preparing holds `file_lock` for seconds, so sizes and parts are worked out on a trace of
     * their own. */
    pthread_mutex_t file_lock;
    KernelFile *file;
    Arena file_arena;
    Table prepared;
    LIST(PreparedKernel *) all_prepared;

    pthread_mutex_t lock;
    Unit unit;
    const Kernel *signature;
    const Kernel *algorithm; /* or what stands for one in saying where iterations reach */
    ExprList assumptions;
    KernelFile *pattern; /* that stand-in's file, for marked OpenCL C */
    int split_axis;
    int64_t granule;
    const char *indivisible; /* whatever the sizes */
    bool has_algorithm, has_f64, has_any_source;
    bool has_source[FAMILY_COUNT][LANGUAGE_FORTRAN + 1];
    Table bindings, sizes, parts;
};

typedef struct {
    SizedKernel public;
    const int64_t *sizes; /* as the core takes them */
    const Reach *reach;
    double accesses; /* of one call, or 0 until they are counted; under the kernel's lock */
} Sized;

static inline const Sized *sized_of(const SizedKernel *sized)
{
    return (const Sized *)sized;
}

bool part_is_whole(const KernelPart *part);

/* Takes the files over, even if it fails. */
LoadedKernel *kernel_from_file(KernelFile *file, KernelFile *pattern, Diagnostic *diagnostic);

/* How a variant gets one array. */
typedef struct {
    ArrayWindow window;        /* with the strides that the variant has */
    int64_t first[LIMIT_RANK]; /* the element that its pointer is to */
    bool is_packed;            /* it needs a dense copy of the window */
} Passage;

typedef struct {
    Passage *passages; /* for each argument */
    bool uses_source;  /* existing source, in place of the algorithm */
    bool is_restricted, takes_offsets, is_unaligned;
} Layout;

struct PreparedKernel {
    Arena arena;
    const KernelPart *part;
    Engine *engine;
    Layout layout;
    const Code *code;
    Module *module;
    Buffer *temporaries;
    VariantFacts facts;
    const char *failure; /* in place of all the above */
};

void prepared_release(PreparedKernel *prepared);

/* Sets the code, which is built, and the facts. The caller holds the file's lock. */
bool variant_choose(PreparedKernel *prepared, const KernelPolicy *policy, Diagnostic *diagnostic);

/* Existing OpenCL C, launched over the part's items and on the layout's arrays. NULL, with a
 * refusal, if that cannot be done. */
const Code *source_for_part(Arena *arena, const Code *whole, const PreparedKernel *prepared,
                            const char **refusal);

#endif
