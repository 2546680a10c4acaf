#include "dsl/kernel_file.h"

#include "dsl/data.h"
#include "dsl/declare/library.h"
#include "dsl/declare/native.h"
#include "dsl/schedule/apply.h"
#include "dsl/space.h"
#include "dsl/state/read.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct KernelFile {
    Sources sources;
    Unit unit;
    const Declaration *reference; /* its Lua state has gone */
    int callees;
};

typedef struct {
    const Target *target;
    const KernelSpace *space; /* NULL for the reference */
    const KnobValue *values;
    const Declaration *declaration;
    Schedule *schedule;
} Variant;

static void trace_variant(lua_State *lua, void *context)
{
    Variant *variant = context;
    Declaration *declaration = library_load_kernel(lua);
    variant->declaration = declaration;
    apply_begin(lua, declaration, variant->target, variant->values);
    variant->schedule = session_of(lua)->schedule;
    if (variant->space)
        apply_schedule(lua, declaration, variant->space, variant->values);
}

static TraceStatus trace(KernelFile *file, Unit *unit, Variant *variant, Schedule **schedule)
{
    Session session;
    session_open(&session, &file->sources, unit);
    TraceStatus status = session_run(&session, trace_variant, variant, &unit->diagnostic);
    session_close(&session);
    *schedule = status == TRACE_OK ? variant->schedule : NULL;
    return status;
}

TraceStatus kernel_file_trace_reference(KernelFile *file, Unit *unit, const Target *target,
                                        Schedule **schedule)
{
    return trace(file, unit, &(Variant){.target = target}, schedule);
}

TraceStatus kernel_file_trace(KernelFile *file, Unit *unit, const KernelSpace *space,
                              const KnobValue *values, Schedule **schedule)
{
    return trace(file, unit, &(Variant){.target = space->target, .space = space, .values = values},
                 schedule);
}

typedef struct {
    const KernelSpace *space;
    const KnobValue *values;
    const Native *native;
} NativeRequest;

static void read_native(lua_State *lua, void *context)
{
    NativeRequest *request = context;
    request->native = native_read(lua, library_load_kernel(lua), request->space, request->values);
}

TraceStatus kernel_file_native(KernelFile *file, Unit *unit, const KernelSpace *space,
                               const KnobValue *values, const Native **native)
{
    NativeRequest request = {space, values};
    Session session;
    session_open(&session, &file->sources, unit);
    TraceStatus status = session_run(&session, read_native, &request, &unit->diagnostic);
    session_close(&session);
    *native = request.native;
    return status;
}

NativeLanguage kernel_file_native_language(const KernelFile *file, const Target *target)
{
    return file->sources.use.without_source ? NATIVE_NONE
                                            : declaration_native_language(file->reference, target);
}

bool kernel_file_has_algorithm(const KernelFile *file)
{
    return file->reference->algorithm.reference != 0;
}

static void test_for_kernel(lua_State *lua, void *is_kernel)
{
    library_run_file(lua);
    *(bool *)is_kernel = declaration_test(lua, -1) != NULL;
}

/* Shipped modules stand among the kernels, and only running one tells which it is. */
static bool is_shipped_kernel(const char *name)
{
    KernelFile file = {0};
    bool is_kernel = false;
    if (sources_load_kernel(&file.sources, name, &file.unit.diagnostic)) {
        Session session;
        session_open(&session, &file.sources, &file.unit);
        session_run(&session, test_for_kernel, &is_kernel, &file.unit.diagnostic);
        session_close(&session);
    }
    is_kernel |= file.unit.diagnostic.failed; /* so that its fault is seen when it is opened */
    unit_release(&file.unit);
    arena_release(&file.sources.arena);
    return is_kernel;
}

NameList kernel_file_shipped(Arena *arena)
{
    NameList names = {0};
    for (const SourceFile *source = embedded_files; source->name; source++) {
        const char *name = sources_shipped_name(arena, source);
        if (name && is_shipped_kernel(name))
            LIST_PUSH(arena, names, name);
    }
    name_list_sort(names);
    return names;
}

static void explain_missing(const char *kernel, Diagnostic *diagnostic)
{
    Arena arena = {0};
    *diagnostic = (Diagnostic){0};
    diagnose(diagnostic, NO_POSITION,
             "there is no kernel '%s'; give the path of a Lua file, or one of the shipped "
             "kernels: %s",
             kernel, name_list_text(&arena, kernel_file_shipped(&arena)));
    arena_release(&arena);
}

static KernelFile *new_file(void)
{
    KernelFile *file = calloc(1, sizeof *file);
    if (!file)
        abort();
    return file;
}

KernelFile *kernel_file_finish(KernelFile *file, Diagnostic *diagnostic)
{
    Variant variant = {.target = &(Target){0}};
    Schedule *schedule = NULL;
    if (trace(file, &file->unit, &variant, &schedule) == TRACE_OK) {
        file->reference = variant.declaration;
        return file;
    }
    *diagnostic = file->unit.diagnostic;
    kernel_file_close(file);
    return NULL;
}

KernelFile *kernel_file_open(const char *kernel, Diagnostic *diagnostic)
{
    KernelFile *file = new_file();
    if (sources_load_kernel(&file->sources, kernel, diagnostic))
        return kernel_file_finish(file, diagnostic);
    if (!strpbrk(kernel, "/.") && access(kernel, F_OK) != 0 &&
        !sources_find_shipped(&file->unit.arena, kernel))
        explain_missing(kernel, diagnostic);
    kernel_file_close(file);
    return NULL;
}

KernelFile *kernel_file_begin_text(const char *name, const char *text, Diagnostic *diagnostic)
{
    KernelFile *file = new_file();
    if (sources_load_text(&file->sources, name, text, diagnostic))
        return file;
    kernel_file_close(file);
    return NULL;
}

bool kernel_file_add_callee(KernelFile *file, const KernelFile *callee, Diagnostic *diagnostic)
{
    return sources_adopt(&file->sources,
                         arena_format(&file->sources.arena, CALLEE_MODULE "%d", ++file->callees),
                         &callee->sources, diagnostic);
}

KernelFile *kernel_file_open_text(const char *name, const char *text, Diagnostic *diagnostic)
{
    KernelFile *file = kernel_file_begin_text(name, text, diagnostic);
    return file ? kernel_file_finish(file, diagnostic) : NULL;
}

void kernel_file_use(KernelFile *file, KernelUse use)
{
    file->sources.use = use;
}

void kernel_file_close(KernelFile *file)
{
    if (!file)
        return;
    unit_release(&file->unit);
    arena_release(&file->sources.arena);
    free(file);
}

const Kernel *kernel_file_signature(const KernelFile *file)
{
    return &file->reference->kernel;
}

const Expr *kernel_file_evaluate(KernelFile *file, const int64_t *sizes, const Expr *expr)
{
    return kernel_evaluate(&file->unit, &file->reference->kernel, sizes, expr);
}

bool kernel_file_has_schedule(const KernelFile *file, Family family)
{
    return file->reference->schedules[family].reference != 0;
}

const SourceFile *kernel_file_source(const KernelFile *file, int index)
{
    return index < file->sources.loaded.count ? &file->sources.loaded.items[index]->file : NULL;
}

KernelSpace *kernel_file_space(KernelFile *file, const Target *target, const int64_t *sizes,
                               Diagnostic *diagnostic)
{
    return space_read(&file->sources, target, sizes, diagnostic);
}

bool kernel_file_has_data(const KernelFile *file)
{
    return file->reference->data.reference != 0;
}

bool kernel_file_make_data(KernelFile *file, const int64_t *sizes, uint64_t seed,
                           void *const *buffers, Diagnostic *diagnostic)
{
    if (!kernel_file_has_data(file))
        return true;
    return (file->sources.use.restriction ? data_make_windows : data_make)(
        &file->sources, sizes, seed, buffers, diagnostic);
}
