#include "backends/cpu/compilers.h"

#include "backends/cpu/scratch.h"
#include "backends/system/cache.h"
#include "backends/system/process.h"
#include "core/base/text.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *const compiler_flags[] = {
    "-std=gnu11", /* first, as other languages go without it */
    "-O2",
#if defined(__x86_64__)
    "-march=native",
    "-mprefer-vector-width=512", /* or both compilers split 64-byte vectors on Intel's cores */
#else
    "-mcpu=native",
#endif
    "-ffp-contract=fast",
    "-fwrapv",
    "-fno-math-errno",
    "-fopenmp",
    "-fPIC",
    "-shared",
    "-pipe",
    "-w",
    NULL,
};

enum { NEWEST_CLANG = 40, OLDEST_PREFERRED_CLANG = 19, PROBE_SECONDS = 60 };

static const char *const *command_line(Arena *arena, const Compiler *compiler, const char *source,
                                       const char *output, NameList flags)
{
    NameList line = {0};
    LIST_PUSH(arena, line, compiler->path);
    bool is_c = !strcmp(strrchr(source, '.'), ".c");
    for (const char *const *flag = compiler_flags + !is_c; *flag; flag++)
        LIST_PUSH(arena, line, *flag);
    LIST_PUSH(arena, line, "-o");
    LIST_PUSH(arena, line, output);
    LIST_PUSH(arena, line, source);
    for (int i = 0; i < flags.count; i++)
        LIST_PUSH(arena, line, flags.items[i]);
    LIST_PUSH(arena, line, "-lm");
    LIST_PUSH(arena, line, NULL);
    return line.items;
}

/* `setting` is one more for the environment, or NULL. */
static bool run(const char *const *arguments, const char *setting, Process *process,
                Diagnostic *diagnostic)
{
    Command command = {.arguments = arguments,
                       .settings = (const char *[]){"LC_ALL=C", setting, NULL}};
    if (!process_start(process, &command, diagnostic))
        return false;
    if (process_finish(process, PROBE_SECONDS))
        return true;
    char end[128];
    process_describe_end(process, end, sizeof end);
    return diagnose(diagnostic, (Position){arguments[0], 0}, "this compiler %s: %.*s", end,
                    (int)strcspn(process->text, "\n"), process->text);
}

/* Only success is remembered, so that installing what was missing takes effect at once. Without a
 * cache nothing can be built, and the first build says so. */
static bool builds_openmp(const Compiler *compiler, Diagnostic *diagnostic)
{
    Cache cache;
    CachePath folder;
    Diagnostic no_cache = {0};
    if (!cache_open(&cache, &no_cache) || cache_has(&cache, &compiler->identity) ||
        !cache_scratch(&cache, &folder, &no_cache))
        return true;
    Arena arena = {0};
    const char *source = arena_format(&arena, "%s/probe.c", folder.text);
    const char *output = arena_format(&arena, "%s/probe.so", folder.text);
    Process process;
    bool works = !file_write_text(source,
                                  "#include <omp.h>\n"
                                  "void probe(int *x)\n{\n"
                                  "#pragma omp parallel\n"
                                  "    x[omp_get_thread_num()] = 0;\n}\n",
                                  &no_cache) ||
                 run(command_line(&arena, compiler, source, output, (NameList){0}),
                     arena_format(&arena, "TMPDIR=%s", folder.text), &process, diagnostic);
    if (works && !no_cache.failed)
        cache_write(&cache, &compiler->identity, NULL, 0, &no_cache);
    folder_remove(folder.text);
    arena_release(&arena);
    return works;
}

/* Clang itself, and not a script or a cache that may pass the call on to a newer one tomorrow. */
static bool is_clang_proper(const char *path)
{
    char real[PATH_MAX], magic[SELFMAG] = "";
    FILE *file =
        realpath(path, real) && strstr(basename(real), "clang") ? fopen(real, "rbe") : NULL;
    if (!file)
        return false;
    bool is_binary = fread(magic, SELFMAG, 1, file) == 1 && !memcmp(magic, ELFMAG, SELFMAG);
    fclose(file);
    return is_binary;
}

/* Clang's answer is remembered, as it takes longer to start than the rest of most commands. */
static const char *ask_version(Arena *arena, const char *path, const struct stat *facts,
                               Diagnostic *problem)
{
    Key key = {0};
    key_add_text(&key, path);
    key_add(&key, &facts->st_size, sizeof facts->st_size);
    key_add(&key, &facts->st_ctim, sizeof facts->st_ctim);
    Cache cache;
    Diagnostic no_cache = {0};
    bool remembers = is_clang_proper(path) && cache_open(&cache, &no_cache);
    if (remembers && cache_has(&cache, &key)) {
        CachePath entry = cache_path(&cache, &key);
        Bytes answer;
        if (file_read(arena, entry.text, &answer, &no_cache) && strstr(answer.data, "clang"))
            return answer.data;
    }
    Process process;
    if (!run((const char *[]){path, "--version", NULL}, NULL, &process, problem))
        return NULL;
    if (remembers)
        cache_write(&cache, &key, &(Bytes){process.text, strlen(process.text)}, 1, &no_cache);
    return arena_format(arena, "%s", process.text);
}

/* `problem` stays clear if there is no such program. */
static bool identify(Compiler *compiler, const char *program, Diagnostic *problem)
{
    struct stat facts;
    if (!process_find_program(program, compiler->path, sizeof compiler->path) ||
        stat(compiler->path, &facts))
        return false;
    Arena arena = {0};
    const char *answer = ask_version(&arena, compiler->path, &facts, problem);
    if (answer) {
        snprintf(compiler->name, sizeof compiler->name, "%s",
                 strstr(answer, "GNU Fortran") ? FORTRAN_COMPILER
                 : strstr(answer, "clang")     ? "clang"
                                               : "gcc");
        snprintf(compiler->version, sizeof compiler->version, "%.*s", (int)strcspn(answer, "\n"),
                 answer);
    }
    arena_release(&arena);
    if (!answer)
        return false;
    key_add_text(&compiler->identity, compiler->version);
    key_add(&compiler->identity, &facts.st_size, sizeof facts.st_size);
    key_add(&compiler->identity, &facts.st_mtim, sizeof facts.st_mtim);
    return true;
}

static bool add_compiler(Device *device, const char *program, Diagnostic *problem)
{
    Compiler compiler = {0};
    if (!identify(&compiler, program, problem) || device_compiler(device, compiler.name) ||
        !builds_openmp(&compiler, problem))
        return false;
    device->compilers[device->compiler_count++] = compiler;
    return true;
}

static void find_fortran(Device *device)
{
    const char *named = getenv("WHET_FC");
    Compiler compiler = {0};
    if (identify(&compiler, named && *named ? named : FORTRAN_COMPILER, &(Diagnostic){0}) &&
        !strcmp(compiler.name, FORTRAN_COMPILER))
        device->fortran = compiler;
}

static bool add_clang(Device *device, Diagnostic *problem)
{
    for (int version = NEWEST_CLANG; version >= OLDEST_PREFERRED_CLANG; version--) {
        char program[32];
        snprintf(program, sizeof program, "clang-%d", version);
        if (add_compiler(device, program, problem))
            return true;
    }
    return add_compiler(device, "clang", problem);
}

void compilers_find(Device *device)
{
    Diagnostic problem = {0};
    const char *named = getenv("WHET_CC");
    if (named && *named) {
        if (!add_compiler(device, named, &problem))
            diagnose(&device->missing, NO_POSITION,
                     "WHET_CC is '%s', which %s; name a GCC or a Clang, or unset it", named,
                     problem.failed ? "cannot build OpenMP code" : "is not a program");
    } else {
        bool clang = add_clang(device, &problem);
        bool gcc = add_compiler(device, "gcc", &problem);
        if (!clang && !gcc)
            diagnose(&device->missing, NO_POSITION,
                     "no C compiler with OpenMP was found; install gcc, or clang-19 and "
                     "libomp-19-dev, or name one in WHET_CC");
        else if (!clang)
            diagnose(&device->missing, NO_POSITION,
                     "no Clang with OpenMP was found; install clang-19 and libomp-19-dev");
        else if (!gcc)
            diagnose(&device->missing, NO_POSITION, "no GCC with OpenMP was found; install gcc");
    }
    if (device->missing.failed && problem.failed)
        diagnose_note(&device->missing, NO_POSITION, "%s", problem.text);
    find_fortran(device);
}

const char *compiler_symbol(Arena *arena, const Code *code)
{
    return code->alone ? code->entry : arena_format(arena, "%s_%s", code->entry, code->key.text);
}

const char *compiler_type(Type type)
{
    static const char *const types[PARAMETER_ARRAY + 1] = {
        [TYPE_BOOL] = "_Bool",          [TYPE_I8] = "__INT8_TYPE__",
        [TYPE_U8] = "__UINT8_TYPE__",   [TYPE_I16] = "__INT16_TYPE__",
        [TYPE_U16] = "__UINT16_TYPE__", [TYPE_I32] = "__INT32_TYPE__",
        [TYPE_U32] = "__UINT32_TYPE__", [TYPE_INDEX] = "__INT64_TYPE__",
        [TYPE_I64] = "__INT64_TYPE__",  [TYPE_U64] = "__UINT64_TYPE__",
        [TYPE_F32] = "float",           [TYPE_F64] = "double",
        [PARAMETER_ARRAY] = "void *"};
    return types[type];
}

/* It relies on no header, and on no name that a kernel's own file might use. */
static void append_call(Text *text, const Code *code)
{
    text_append(text, "\n#ifdef __cplusplus\nextern \"C\"\n#endif\n");
    text_append(text, "int " COMPILER_CALL "(void *whet_entry, char *whet_values)\n{\n");
    text_append(text, "    return ((int (*)(%s", code->parameters.count ? "" : "void");
    for (int i = 0; i < code->parameters.count; i++)
        text_append(text, "%s%s", i ? ", " : "", compiler_type(code->parameters.items[i]));
    text_append(text, "))whet_entry)(");
    for (int i = 0; i < code->parameters.count; i++)
        text_append(text, "%s*(%s *)(whet_values + %d)", i ? ", " : "",
                    compiler_type(code->parameters.items[i]), 8 * i);
    text_append(text, ");\n}\n");
}

/* The driver builds the call, which is C, along with the Fortran. */
static const char *const *fortran_command(Arena *arena, const Device *device, const Code *code,
                                          const char *folder, const char *output,
                                          Diagnostic *diagnostic)
{
    if (!*device->fortran.name) {
        diagnose(diagnostic, NO_POSITION, "%s", FORTRAN_MISSING);
        return NULL;
    }
    Text call = {.arena = arena};
    for (int i = 0; i < code->glue.count; i++)
        text_append(&call, "%s", code->glue.items[i]);
    append_call(&call, code);
    NameList flags = {0};
    LIST_PUSH(arena, flags, arena_format(arena, "%s/call.c", folder));
    LIST_PUSH(arena, flags, arena_format(arena, "-J%s", folder));
    LIST_PUSH(arena, flags, "-ffree-line-length-none");
    for (int i = 0; i < code->flags.count; i++)
        LIST_PUSH(arena, flags, code->flags.items[i]);
    const char *source = arena_format(arena, "%s/variant.%s", folder, code->ending);
    if (!file_write_text(source, code->source.code, diagnostic) ||
        !file_write_text(flags.items[0], text_string(&call), diagnostic))
        return NULL;
    return command_line(arena, &device->fortran, source, output, flags);
}

const char *const *compiler_command(Arena *arena, const Device *device, const Code *const *codes,
                                    int count, const char *folder, const char *output,
                                    Diagnostic *diagnostic)
{
    if (!strcmp(codes[0]->compiler, FORTRAN_COMPILER))
        return fortran_command(arena, device, codes[0], folder, output, diagnostic);
    const Compiler *compiler = device_compiler(device, codes[0]->compiler);
    if (!compiler) {
        if (device->missing.failed)
            diagnose(diagnostic, NO_POSITION, "%s", device->missing.text);
        diagnose(diagnostic, NO_POSITION, "there is no compiler '%s' here; the default is '%s'",
                 codes[0]->compiler, device->compilers[0].name);
        return NULL;
    }
    Source *sources = ARENA_NEW(arena, Source, count);
    for (int i = 0; i < count; i++) {
        sources[i] = codes[i]->source;
        sources[i].code =
            arena_format(arena, "#define %s %s\n%s\n#undef %s\n", codes[i]->entry,
                         compiler_symbol(arena, codes[i]), codes[i]->source.code, codes[i]->entry);
    }
    Text text = {.arena = arena};
    const char *file = codes[0]->alone ? codes[0]->source.code : print_file(arena, sources, count);
    text_append(&text, "%s%s", codes[0]->alone ? "" : scratch_prelude(file), file);
    append_call(&text, codes[0]);
    const char *source =
        arena_format(arena, "%s/variant.%s", folder, *codes[0]->ending ? codes[0]->ending : "c");
    if (!file_write_text(source, text_string(&text), diagnostic))
        return NULL;
    return command_line(arena, compiler, source, output, codes[0]->flags);
}
