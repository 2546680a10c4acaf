/* Loading a kernel, and what can be said of it without sizes. */
#include "core/base/plain_locale.h"
#include "core/ir/walk.h"
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/marks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_f64(const Expr *expr, void *unused)
{
    (void)unused;
    return expr->type == TYPE_F64;
}

static void note_sources(LoadedKernel *kernel)
{
    for (Family family = 0; family < FAMILY_COUNT; family++)
        for (Language language = 0; language <= LANGUAGE_FORTRAN; language++) {
            Target target = {.family = family, .language = language};
            bool has_source = kernel_file_native_language(kernel->file, &target) != NATIVE_NONE;
            kernel->has_source[family][language] = has_source;
            kernel->has_any_source |= has_source;
        }
}

LoadedKernel *kernel_from_file(KernelFile *file, KernelFile *pattern, Diagnostic *diagnostic)
{
    LoadedKernel *kernel = file ? malloc(sizeof *kernel) : NULL;
    if (!kernel) {
        diagnose(diagnostic, NO_POSITION, "out of memory");
        kernel_file_close(file);
        kernel_file_close(pattern);
        return NULL;
    }
    *kernel = (LoadedKernel){.file_lock = PTHREAD_MUTEX_INITIALIZER,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .file = file,
                             .pattern = pattern,
                             .signature = kernel_file_signature(file),
                             .has_algorithm = kernel_file_has_algorithm(file),
                             .granule = 1};
    Schedule *reference;
    if (kernel_file_trace_reference(pattern ? pattern : file, &kernel->unit, &(Target){0},
                                    &reference) != TRACE_OK) {
        *diagnostic = kernel->unit.diagnostic;
        kernel_release(kernel);
        return NULL;
    }
    kernel->algorithm = reference->kernel;
    kernel->assumptions = reference->assumptions;
    kernel->has_f64 = stmt_find_expr(kernel->algorithm->body, is_f64, NULL);
    if (!kernel->has_algorithm && !pattern)
        kernel->indivisible = "it has existing source and no algorithm";
    note_sources(kernel);
    return kernel;
}

static LoadedKernel *load_marked(const KernelSource *source, Diagnostic *diagnostic)
{
    Arena arena = {0};
    Marked marked;
    LoadedKernel *kernel = NULL;
    if (marks_read(&arena, source, &marked, diagnostic)) {
        KernelFile *pattern = kernel_file_open_text(source->entry, marked.pattern, diagnostic);
        KernelFile *file =
            pattern ? kernel_file_open_text(source->entry, marked.lua, diagnostic) : NULL;
        kernel = kernel_from_file(file, pattern, diagnostic);
    }
    if (kernel) {
        kernel->split_axis = marked.split_axis;
        kernel->granule = marked.granule;
        kernel->indivisible = source->regions ? NULL : "its regions are not stated";
    }
    arena_release(&arena);
    return kernel;
}

/* The files beside it are read at the first call, when the program may have moved elsewhere. */
static KernelFile *open_named(const char *name, Diagnostic *diagnostic)
{
    Arena arena = {0};
    bool is_file = strpbrk(name, "/.") && access(name, F_OK) == 0;
    KernelFile *file = kernel_file_open(is_file ? path_absolute(&arena, name) : name, diagnostic);
    arena_release(&arena);
    return file;
}

LoadedKernel *kernel_load(const KernelSource *source, Diagnostic *diagnostic)
{
    USE_PLAIN_LOCALE();
    if (source->opencl)
        return load_marked(source, diagnostic);
    KernelFile *file = source->lua ? kernel_file_open_text("kernel text", source->lua, diagnostic)
                                   : open_named(source->name, diagnostic);
    return kernel_from_file(file, NULL, diagnostic);
}

void kernel_release(LoadedKernel *kernel)
{
    if (!kernel)
        return;
    for (int i = 0; i < kernel->all_prepared.count; i++)
        prepared_release(kernel->all_prepared.items[i]);
    arena_release(&kernel->file_arena);
    unit_release(&kernel->unit);
    kernel_file_close(kernel->file);
    kernel_file_close(kernel->pattern);
    free(kernel);
}

const Kernel *kernel_signature(const LoadedKernel *kernel)
{
    return kernel->signature;
}

bool kernel_suits(const LoadedKernel *kernel, const Engine *engine)
{
    const Target *target = &engine_device(engine)->target;
    return (kernel->has_algorithm || kernel->has_source[target->family][target->language]) &&
           (target->fp64 || !kernel->has_f64);
}
