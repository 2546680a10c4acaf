#include "apps/whet/original.h"
#include "backends/system/files.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 4 << 20 };

/* A file that is not named for its language is OpenCL C if it marks a kernel. */
static bool find_language(Call *call, const char *text, bool *is_opencl)
{
    static const char *const others[] = {".cpp", ".cc", ".cxx", ".hpp",
                                         ".cu",  ".f",  ".f90", ".lua"};
    const char *path = call->arguments.operand, *language = call->arguments.language;
    *is_opencl = language ? strcmp(language, "opencl") == 0
                          : name_ends_with(path, ".cl") ||
                                (!name_ends_with(path, ".c") && strstr(text, "kernel void"));
    if (language)
        return *is_opencl || strcmp(language, "c") == 0 ||
               diagnose(&call->diagnostic, NO_POSITION, "--lang cannot be '%s'; give c or opencl",
                        language);
    for (int i = 0; i < COUNT_OF(others); i++)
        if (name_ends_with(path, others[i]))
            return diagnose(&call->diagnostic, (Position){path, 0},
                            "only C and OpenCL C can be imported; tune other source as it is, with "
                            "k:native, or give --lang c if this is plain C");
    return true;
}

static bool check_source(Call *call, SyntaxRequest *source)
{
    const char *path = source->path;
    Position file = {path, 0};
    struct stat input, output;
    if (stat(path, &input) == 0 && (!S_ISREG(input.st_mode) || input.st_size > LARGEST_SOURCE))
        return diagnose(&call->diagnostic, file,
                        "this is not a plain file of %d MB or less; give the source of the kernel",
                        LARGEST_SOURCE >> 20);
    Bytes bytes;
    if (!file_read(&call->arena, path, &bytes, &call->diagnostic))
        return false;
    if (memchr(bytes.data, 0, bytes.size))
        return diagnose(&call->diagnostic, file,
                        "this file holds zero bytes, so it is not source text; save it as UTF-8");
    if (stat(call->arguments.out, &output) == 0 && output.st_dev == input.st_dev &&
        output.st_ino == input.st_ino)
        return diagnose(&call->diagnostic, file,
                        "--out names the source itself; give a new file, such as kernel.lua");
    return find_language(call, bytes.data, &source->is_opencl);
}

static bool make_request(Call *call, ImportRequest *request)
{
    const Arguments *arguments = &call->arguments;
    *request = (ImportRequest){
        .source = {arguments->operand, arguments->entry},
        .global = arguments->global,
        .local = arguments->local,
        .sizes = arguments->sizes,
        .scalars = arguments->scalars,
        .shapes = arguments->shapes,
    };
    for (int i = 0; i < arguments->macros.count; i++)
        LIST_PUSH(&call->arena, request->source.options,
                  arena_format(&call->arena, "-D%s", arguments->macros.items[i]));
    for (int i = 0; i < arguments->folders.count; i++)
        LIST_PUSH(&call->arena, request->source.options,
                  arena_format(&call->arena, "-I%s", arguments->folders.items[i]));
    return check_source(call, &request->source);
}

static void print_result(Call *call, const Imported *imported, const char *checked_on)
{
    const char *out = call->arguments.out;
    progress_clear(&call->progress);
    if (call->json) {
        json_t *notes = json_array();
        for (int i = 0; i < imported->notes.count; i++)
            json_array_append_new(notes, json_from_text(imported->notes.items[i]));
        command_print_json(
            json_pack("{so so sb so so}", "kernel", json_from_text(imported->name), "file",
                      json_from_text(out), "checked", checked_on != NULL, "device",
                      checked_on ? json_from_text(checked_on) : json_null(), "notes", notes));
    } else if (checked_on) {
        printf("%s is in %s, and matches the original on %s\n", imported->name, out, checked_on);
    } else {
        printf("%s is in %s, and has NOT been checked against the original\n", imported->name, out);
    }
}

static ExitStatus import_into(Call *call, Unit *unit)
{
    ImportRequest request;
    Imported imported;
    if (!make_request(call, &request))
        return EXIT_MISTAKE;
    if (!import_source(unit, &request, &imported)) {
        call->diagnostic = unit->diagnostic;
        return EXIT_MISTAKE;
    }
    for (int i = 0; i < imported.notes.count; i++)
        call_note(call, "%s", imported.notes.items[i]);
    const char *checked_on = NULL;
    ExitStatus status = original_check(call, &request.source, &imported, &checked_on);
    if (status != EXIT_OK)
        return status;
    if (!file_write_text(call->arguments.out,
                         arena_format(&call->arena, "%s\nreturn kernel\n", imported.text),
                         &call->diagnostic))
        return EXIT_MISTAKE;
    print_result(call, &imported, checked_on);
    return EXIT_OK;
}

static ExitStatus run_import(Call *call)
{
    Unit unit = {0};
    ExitStatus status = import_into(call, &unit);
    unit_release(&unit);
    return status;
}

const Command import_command = {
    .name = "import",
    .operand = "FILE",
    .synopsis = "--out FILE.lua",
    .summary = "turn an OpenCL C kernel or a C function into a kernel file",
    .description =
        "Writes the kernel as loops over arrays with shapes, under the author's names, ready to\n"
        "tune or to edit. It is first run beside the original, on the same data: OpenCL C on an\n"
        "OpenCL device, which --target may choose, and C as the compiler builds it. If they\n"
        "differ, nothing is written and the status is 1.",
    .example = "whet import blur.cl --out blur.lua --entry blur --local 16,16 -D RADIUS=2",
    .options = OPTION_OUT | OPTION_IMPORT | OPTION_UNCHECKED | OPTION_LANG | OPTION_SIZE |
               OPTION_TARGET | OPTION_TIMEOUT | OPTION_JSON,
    .required = OPTION_OUT,
    .run = run_import,
};
