/* The original becomes the existing source of a scratch copy of the kernel file, and so is
 * validated like any variant, against the imported algorithm. */
#include "apps/whet/original.h"

#include "autotune/tuning/workload.h"
#include "backends/cpu/compilers.h"
#include "backends/system/files.h"
#include "core/base/quote.h"
#include "core/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void append_quoted(Text *text, const char *string)
{
    text_append(text, "%s", quote_for_lua(text->arena, string));
}

static const char *absolute(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_format(arena, "%s", resolved) : NULL;
}

static bool is_passed(const OriginalArgument *argument)
{
    return !(argument->is_global && argument->kind == ORIGINAL_UNUSED);
}

static void append_arguments(Text *text, const Imported *imported)
{
    text_append(text, "  args = {");
    for (int i = 0; i < imported->arguments.count; i++) {
        const OriginalArgument *argument = &imported->arguments.items[i];
        if (!is_passed(argument))
            continue;
        if (argument->kind == ORIGINAL_VALUE)
            text_append(text, "{\"%s\", whet.%s}, ", argument->name, type_name(argument->type));
        else if (argument->kind == ORIGINAL_ARRAY || argument->kind == ORIGINAL_RESULT)
            text_append(text, "\"%s\", ", argument->name);
        else
            text_append(text, "{%s_bytes = %" PRId64 "}, ",
                        argument->kind == ORIGINAL_LOCAL ? "local" : "scratch", argument->bytes);
    }
    text_append(text, "},\n");
}

/* A caller of a C function, which also moves the file's own variables in and out. */
static const char *write_caller(Arena *arena, const Imported *imported)
{
    Text list = {.arena = arena}, before = list, call = list, after = list;
    const char *result = "";
    for (int i = 0; i < imported->arguments.count; i++) {
        const OriginalArgument *argument = &imported->arguments.items[i];
        bool is_value = argument->kind == ORIGINAL_VALUE;
        const char *type = compiler_type(argument->type), *name = argument->name;
        if (!is_passed(argument))
            continue;
        text_append(&list, "%s%s whet_a%d", list.length ? ", " : "", is_value ? type : "void *", i);
        if (argument->kind == ORIGINAL_RESULT) {
            result = arena_format(arena, "*(%s *)whet_a%d = ", type, i);
        } else if (!argument->is_global) {
            text_append(&call, "%swhet_a%d", call.length ? ", " : "", i);
        } else {
            if (argument->is_external)
                text_append(&before, "__typeof__(%s) %s;\n", name, name);
            text_append(&after, "    __builtin_memcpy((void *)&%s, %swhet_a%d, sizeof %s);\n", name,
                        is_value ? "&" : "", i, name);
        }
    }
    Text text = {.arena = arena};
    text_append(&text, "\n%svoid whet_original(%s)\n{\n%s    %s%s(%s);\n", text_string(&before),
                text_string(&list), text_string(&after), result, imported->name,
                text_string(&call));
    for (int i = 0; i < imported->arguments.count; i++) {
        const OriginalArgument *argument = &imported->arguments.items[i];
        if (argument->is_global && argument->is_written)
            text_append(&text, "    __builtin_memcpy(whet_a%d, %s, sizeof %s);\n", i,
                        argument->name, argument->name);
    }
    text_append(&text, "}\n#pragma GCC visibility push(default)\n");
    return text_string(&text);
}

static void append_build(Text *text, const Arguments *arguments, bool is_opencl)
{
    /* The rest of a program, which may need other files, is left out of the link. */
    static const char for_c[] = ", '-std=gnu17', '-fwrapv', '-fvisibility=hidden', "
                                "'-ffunction-sections', '-fdata-sections', '-Wl,--gc-sections'";
    text_append(text, "  include = {");
    for (int i = 0; i < arguments->folders.count; i++) {
        const char *folder = absolute(text->arena, arguments->folders.items[i]);
        if (folder) {
            append_quoted(text, folder);
            text_append(text, ", ");
        }
    }
    text_append(text, "},\n  flags = {'-DNDEBUG'%s", is_opencl ? "" : for_c);
    for (int i = 0; i < arguments->macros.count; i++) {
        text_append(text, ", ");
        append_quoted(text, arena_format(text->arena, "-D%s", arguments->macros.items[i]));
    }
    text_append(text, "},\n");
}

static const char *describe_original(Call *call, const SyntaxRequest *source,
                                     const Imported *imported)
{
    Text text = {.arena = &call->arena};
    const char *path = absolute(&call->arena, source->path);
    text_append(&text, "kernel:native(\"%s\", {\n  file = ", source->is_opencl ? "opencl" : "c");
    append_quoted(&text, path ? path : source->path);
    text_append(&text, ",\n  entry = \"%s\",\n",
                source->is_opencl ? imported->name : "whet_original");
    append_arguments(&text, imported);
    append_build(&text, &call->arguments, source->is_opencl);
    const int64_t *global = imported->global, *local = imported->local;
    if (source->is_opencl) {
        text_append(&text, "  grid = {global = {%" PRId64 ", %" PRId64 ", %" PRId64 "}", global[0],
                    global[1], global[2]);
        if (local[0])
            text_append(&text, ", items = {%" PRId64 ", %" PRId64 ", %" PRId64 "}", local[0],
                        local[1], local[2]);
        text_append(&text, "},\n");
    } else {
        text_append(&text, "  source = ");
        append_quoted(&text, write_caller(&call->arena, imported));
        text_append(&text, ",\n");
    }
    text_append(&text, "})\n");
    return text_string(&text);
}

/* False if the check could not be made. */
static bool run_both(Call *call, Outcome *outcome, bool *has_effect)
{
    Setup *setup = &call->setup;
    Generated generated;
    if (!variants_open(&call->variants, setup, setup->sizes))
        return false;
    PointList guesses = variants_guesses(&call->variants, &call->arena);
    if (!variants_generate(&call->variants, &call->arena, guesses.items, &generated))
        return false;
    if (!generated.code)
        return !outcome_fail(outcome, STATUS_REJECTED, "%s", generated.refusal);
    Workload workload = {0};
    bool ran = workload_open(&workload, setup, setup->sizes, NULL) && workload_expect(&workload) &&
               workload_start(&workload, &setup->device, call_watch(call)) &&
               tester_run(workload.tester, generated.code, outcome, &call->diagnostic);
    const Problem *problem = &workload.problem;
    for (const Slot *slot = problem->slots; ran && slot < problem->slots + problem->slot_count;
         slot++)
        *has_effect |= slot->kind == ARGUMENT_ARRAY && slot_is_written(slot) &&
                       memcmp(problem_initial(problem, slot), problem_expected(problem, slot),
                              (size_t)(slot->elements * type_bytes(slot->type))) != 0;
    workload_close(&workload);
    return ran;
}

/* Puts the cause in a message about the source, where the scratch file would have been named. */
static ExitStatus fail(Call *call, ExitStatus status, const char *what, const char *cause,
                       const char *remedy)
{
    Diagnostic diagnostic = {0};
    diagnose(&diagnostic, (Position){call->arguments.operand, 0}, "nothing is written, as %s: %s",
             what, cause);
    diagnose_note(&diagnostic, NO_POSITION, "%s", remedy);
    call->diagnostic = diagnostic;
    return status;
}

static ExitStatus fail_to_run(Call *call, const char *path)
{
    const char *cause = call->diagnostic.text;
    /* The line and the remedy would be those of a kernel file that is not written. */
    if (strncmp(cause, path, strlen(path)) == 0) {
        cause += strlen(path) + strspn(cause + strlen(path), ":0123456789 ");
        cause = arena_format(&call->arena, "%.*s", (int)strcspn(cause, ";\n"), cause);
    }
    if (call->arguments.given & OPTION_UNCHECKED)
        return fail(call, EXIT_MISTAKE, "the kernel file would not load", cause,
                    "simplify the source, or tune it as it is with k:native");
    return fail(call, EXIT_MISTAKE, "the import cannot be checked", cause,
                "give the host's values with --size, --scalar, --shape, --global and --local, or "
                "write the file with --unchecked");
}

static const char *explain_difference(const SyntaxRequest *source, const Imported *imported)
{
    if (!source->is_opencl)
        return "it may do what C leaves undefined at these values, or depend on its compiler; give "
               "the caller's with --size, --scalar, --shape and -D";
    if (imported->depends_on_order)
        return "it uses what an atomic function returns, so its results may depend on the order of "
               "the work-items; --unchecked writes it for one order";
    return "its work-items may race at this launch or these values; give the host's with --local, "
           "--global, --size and --scalar";
}

static ExitStatus check_file(Call *call, const char *path, const SyntaxRequest *source,
                             const Imported *imported, const char **device)
{
    const Arguments *arguments = &call->arguments;
    if (arguments->given & OPTION_UNCHECKED) {
        KernelFile *file = kernel_file_open(path, &call->diagnostic);
        kernel_file_close(file);
        return file ? EXIT_OK : fail_to_run(call, path);
    }
    bool is_chosen = source->is_opencl && strncmp(arguments->target, "opencl", 6) == 0;
    SetupOptions options = {
        .kernel = path,
        .target = is_chosen           ? arguments->target
                  : source->is_opencl ? "opencl"
                                      : "cpu",
        .timeout = arguments->timeout,
        .watch = call_watch(call),
    };
    Outcome outcome = {0};
    bool has_effect = false;
    if (!setup_open(&call->setup, &options, &call->diagnostic) ||
        !run_both(call, &outcome, &has_effect))
        return fail_to_run(call, path);
    if (outcome.status == STATUS_WRONG)
        return fail(call, EXIT_INVALID, "the original gives other results", outcome.message,
                    explain_difference(source, imported));
    if (outcome.status != STATUS_OK)
        return fail(call, EXIT_MISTAKE, "the original does not run", outcome.message,
                    "give the host's -D, -I and --local, or write the file with --unchecked");
    if (!has_effect)
        return fail(call, EXIT_MISTAKE, "the import cannot be checked",
                    "the kernel changes no array at these values",
                    "give others with --size and --scalar, or write the file with --unchecked");
    *device = workload_outline(&call->setup, &call->arena, call->setup.sizes).device;
    return EXIT_OK;
}

ExitStatus original_check(Call *call, const SyntaxRequest *source, const Imported *imported,
                          const char **device)
{
    const char *parent = getenv("TMPDIR");
    char *folder =
        arena_format(&call->arena, "%s/whet-import-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder)) {
        diagnose(&call->diagnostic, NO_POSITION, "cannot make %s: %s; set TMPDIR to another folder",
                 folder, strerror(errno));
        return EXIT_MISTAKE;
    }
    const char *path = arena_format(&call->arena, "%s/imported.lua", folder);
    const char *text = arena_format(&call->arena, "%s%sreturn kernel\n", imported->text,
                                    describe_original(call, source, imported));
    ExitStatus status = file_write_text(path, text, &call->diagnostic)
                            ? check_file(call, path, source, imported, device)
                            : EXIT_MISTAKE;
    folder_remove(folder);
    return status;
}
