/* Conditions are not evaluated: every header that a file might include counts. One that is written
 * into the text stays under the conditions around its #include. */
#include "autotune/native/includes.h"

#include "autotune/native/lines.h"
#include "backends/fpga/foreign.h"
#include "core/base/letters.h"
#include "core/base/quote.h"
#include "core/base/text.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LIMIT_INLINED_BYTES = 4 << 20 }; /* later headers are left to the compiler */

typedef struct {
    NativeFiles *files;
    Arena *arena;
    const Native *native;
    Diagnostic *diagnostic;
    const char *base; /* the kernel file's folder */
    NameList folders, system_folders;
    Text text;
    Gathered result;
    LIST(const NativeFile *) stack;
    bool needs_folders;
} Gathering;

static const char *join(Gathering *gathering, const char *folder, const char *name)
{
    return *name == '/' ? name : arena_format(gathering->arena, "%s%s", folder, name);
}

static NativeFile *search(Gathering *gathering, NameList folders, const char *name)
{
    NativeFile *file = NULL;
    for (int i = 0; i < folders.count && !file; i++)
        file = native_files_read(gathering->files, join(gathering, folders.items[i], name));
    return file;
}

static bool is_fortran(const Gathering *gathering)
{
    return gathering->native->language == NATIVE_FORTRAN;
}

typedef struct {
    NativeFile *file; /* NULL: none, or none that is found */
    bool is_quoted, is_computed, is_users;
    const char *rest; /* of the line */
} Inclusion;

/* A Fortran module is found as a header is, but is never written into the text. */
static Inclusion find_module(Gathering *gathering, const char *line)
{
    line = line_skip_blanks(line);
    if (strncasecmp(line, "use", 3) != 0 || line_name_length(line) != 3)
        return (Inclusion){0};
    line += 3 + strspn(line + 3, " \t:");
    const char *name =
        letters_lower(gathering->arena, arena_format(gathering->arena, "%.*s.mod",
                                                     (int)line_name_length(line), line));
    return (Inclusion){search(gathering, gathering->folders, name), .is_users = true};
}

static Inclusion find_inclusion(Gathering *gathering, const NativeFile *from, const char *line)
{
    const char *at = line_after_directive(line, "include");
    if (!at && is_fortran(gathering)) {
        at = line_skip_blanks(line);
        at = strncasecmp(at, "include", 7) ? NULL : line_skip_blanks(at + 7);
        if (!at || (*at != '"' && *at != '\''))
            return find_module(gathering, line);
    }
    if (!at)
        return (Inclusion){0};
    Inclusion inclusion = {.is_quoted = *at == '"' || *at == '\''};
    if (!inclusion.is_quoted && *at != '<')
        return (Inclusion){.is_computed = true};
    int length = (int)strcspn(at + 1, (char[]){(char)(*at == '<' ? '>' : *at), '\n', 0});
    const char *name = arena_format(gathering->arena, "%.*s", length, at + 1);
    inclusion.rest = at + 1 + length + (at[1 + length] != '\n');
    if (inclusion.is_quoted)
        inclusion.file = native_files_read(gathering->files, join(gathering, from->folder, name));
    if (!inclusion.file)
        inclusion.file = search(gathering, gathering->folders, name);
    inclusion.is_users = inclusion.file;
    if (!inclusion.file)
        inclusion.file = search(gathering, gathering->system_folders, name);
    return inclusion;
}

static void watch(Gathering *gathering, NativeFile *file, bool is_users);

static void watch_matches(Gathering *gathering, const char *folder, const char *pattern)
{
    Text escaped = {.arena = gathering->arena};
    for (; *folder; folder++)
        text_append(&escaped, "%s%c", strchr("*?[]{}\\", *folder) ? "\\" : "", *folder);
    text_append(&escaped, "%s", pattern);
    glob_t found = {0};
    glob(text_string(&escaped), GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        watch(gathering, native_files_read(gathering->files, found.gl_pathv[i]), true);
    globfree(&found);
}

/* A macro may name any header, so all those in reach count. */
static void watch_folders(Gathering *gathering, const NativeFile *from)
{
    static const char headers[] = "{,*/}*.{h,hh,hpp,cuh,clh,inc,inl,def,c,cpp,cl,cu,f,f90,F,F90}";
    watch_matches(gathering, from->folder, headers);
    for (int i = 0; i < gathering->folders.count; i++)
        watch_matches(gathering, gathering->folders.items[i], headers);
}

static void watch(Gathering *gathering, NativeFile *file, bool is_users)
{
    int number = gathering->files->gatherings;
    gathering->needs_folders |= file && is_users;
    if (!file || file->watched_by == number)
        return;
    file->watched_by = number;
    key_add_text(&gathering->result.outside, file->key.text);
    for (const char *line = file->text; line && *line; line = line_next(line)) {
        Inclusion inclusion = find_inclusion(gathering, file, line);
        watch(gathering, inclusion.file, is_users && inclusion.is_users);
        if (inclusion.is_computed && is_users)
            watch_folders(gathering, file);
    }
}

static void mark_line(Gathering *gathering, const NativeFile *file, int line)
{
    size_t length = strlen(gathering->base);
    const char *path = file->path + (strncmp(file->path, gathering->base, length) ? 0 : length);
    text_append(&gathering->text, "#line %d %s\n", line, quote_for_c(gathering->arena, path));
}

static bool is_once(const char *line)
{
    const char *pragma = line_after_directive(line, "pragma");
    return pragma && line_name_length(pragma) == 4 && !strncmp(pragma, "once", 4);
}

/* A library that embeds its kernels in C++ opens each file with R"( and closes it with )". */
static bool is_raw_string_mark(const char *line, bool *is_raw, bool has_code)
{
    line = line_skip_blanks(line);
    const char *mark = *is_raw ? ")\"" : "R\"(";
    if ((!*is_raw && has_code) || strncmp(line, mark, strlen(mark)) != 0 ||
        *line_skip_blanks(line + strlen(mark)) != '\n')
        return false;
    *is_raw = !*is_raw;
    return true;
}

/* The preprocessor would take a slash and a star in a Fortran comment for the start of its own. */
static bool is_risky_comment(const char *line, size_t length)
{
    return *line_skip_blanks(line) == '!' && line_skip_blanks(line)[1] != '$' &&
           (memmem(line, length, "/*", 2) || memmem(line, length, "\\\n", 2));
}

static void write_file(Gathering *gathering, const NativeFile *file);

static bool is_open(const Gathering *gathering, const NativeFile *file)
{
    for (int i = 0; i < gathering->stack.count; i++)
        if (gathering->stack.items[i] == file)
            return true;
    return false;
}

/* Returns whether it took the line's place. */
static bool write_inclusion(Gathering *gathering, const NativeFile *from, const char *line,
                            int number)
{
    Inclusion inclusion = find_inclusion(gathering, from, line);
    NativeLanguage language = gathering->native->language;
    if (inclusion.is_computed) {
        watch_folders(gathering, from);
        LIST_PUSH(gathering->arena, gathering->folders, from->folder);
    }
    if (!inclusion.file)
        return false;
    if (!inclusion.is_users || !inclusion.rest ||
        (!inclusion.is_quoted && (language == NATIVE_C || language == NATIVE_FORTRAN))) {
        watch(gathering, inclusion.file, inclusion.is_users);
        return false;
    }
    if (!inclusion.file->text || inclusion.file == from ||
        gathering->text.length > LIMIT_INLINED_BYTES) {
        watch(gathering, inclusion.file, true);
        text_append(&gathering->text, "#include \"%s\"\n", inclusion.file->path);
    } else if (!is_open(gathering, inclusion.file)) { /* if it is, its guard would empty it */
        write_file(gathering, inclusion.file);
    }
    mark_line(gathering, from, number);
    text_append(&gathering->text, "%.*s\n",
                is_fortran(gathering) ? 0 : (int)strcspn(inclusion.rest, "\n"), inclusion.rest);
    return true;
}

static void write_file(Gathering *gathering, const NativeFile *file)
{
    bool once = false, in_comment = false, is_raw = false, has_code = false;
    for (const char *line = file->text; *line; line = line_next(line))
        once |= is_once(line);
    if (once)
        text_append(&gathering->text, "#ifndef WHET_ONCE_%s\n#define WHET_ONCE_%s\n",
                    file->key.text, file->key.text);
    LIST_PUSH(gathering->arena, gathering->stack, file);
    mark_line(gathering, file, 1);
    int number = 1;
    bool has_inclusions = false;
    for (const char *line = file->text; *line; line = line_next(line), number++) {
        size_t length = (size_t)(line_next(line) - line);
        if (!in_comment && (is_once(line) ||
                            (is_fortran(gathering) ? is_risky_comment(line, length)
                                                   : is_raw_string_mark(line, &is_raw, has_code))))
            text_append(&gathering->text, "\n");
        else if (!in_comment && write_inclusion(gathering, file, line, number))
            has_inclusions = true;
        else
            text_append(&gathering->text, "%.*s", (int)length, line);

        /* A #line that a condition skipped would leave the numbers wrong. */
        if (has_inclusions && !in_comment && !line_ends_in_comment(line, false) &&
            line[length - 2] != '\\' &&
            (line_after_directive(line, "endif") || line_after_directive(line, "else")))
            mark_line(gathering, file, number + 1);
        has_code |= !in_comment && !strchr("/\n", *line_skip_blanks(line));
        in_comment = !is_fortran(gathering) && line_ends_in_comment(line, in_comment);
    }
    gathering->stack.count--;
    if (once)
        text_append(&gathering->text, "#endif\n");
}

static const char *as_folder(Gathering *gathering, const char *name)
{
    const char *path = join(gathering, gathering->base, name);
    return path[strlen(path) - 1] == '/' ? path : arena_format(gathering->arena, "%s/", path);
}

static void add_system_folders(Gathering *gathering)
{
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    NativeLanguage language = gathering->native->language;
    if (language == NATIVE_OPENCL || language == NATIVE_CUDA)
        return; /* their own headers change with the driver's version */
    const char *vitis = language == NATIVE_HLS ? foreign_vitis_headers(gathering->arena) : NULL;
    if (vitis)
        LIST_PUSH(gathering->arena, gathering->system_folders, vitis);
    for (int i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        char *rest;
        for (char *name =
                 strtok_r(arena_format(gathering->arena, "%s", value ? value : ""), ":", &rest);
             name; name = strtok_r(NULL, ":", &rest))
            LIST_PUSH(gathering->arena, gathering->system_folders,
                      arena_format(gathering->arena, "%s/", name));
    }
    glob_t found = {0};
    glob("{/usr/local/include,/usr/include/*-linux-gnu,/usr/include}/", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        LIST_PUSH(gathering->arena, gathering->system_folders,
                  arena_format(gathering->arena, "%s", found.gl_pathv[i]));
    globfree(&found);
}

/* The value of an option that is written as `-Ivalue` or as `-I value`; otherwise NULL. */
static const char *option_value(NameList flags, int *index, const char *option)
{
    const char *flag = flags.items[*index];
    if (strncmp(flag, option, strlen(option)) != 0)
        return NULL;
    if (flag[strlen(option)])
        return flag + strlen(option);
    return *index + 1 < flags.count ? flags.items[++*index] : NULL;
}

static void add_flag(Gathering *gathering, const char *option, const char *value)
{
    LIST_PUSH(gathering->arena, gathering->result.flags,
              arena_format(gathering->arena, "%s%s", option, value));
}

/* Paths in flags start from the kernel file's folder, as the others do. */
static void take_flags(Gathering *gathering)
{
    NameList flags = gathering->native->flags, libraries = {0}, library_folders = {0}, named = {0};
    for (int i = 0; i < flags.count; i++) {
        const char *value;
        if ((value = option_value(flags, &i, "-I")) ||
            (value = option_value(flags, &i, "-isystem")) ||
            (value = option_value(flags, &i, "-iquote"))) {
            LIST_PUSH(gathering->arena, gathering->folders, as_folder(gathering, value));
        } else if ((value = option_value(flags, &i, "-L"))) {
            LIST_PUSH(gathering->arena, library_folders, as_folder(gathering, value));
            add_flag(gathering, "-L", as_folder(gathering, value));
            add_flag(gathering, "-Xlinker", ""); /* -Wl would cut the path at its commas */
            add_flag(gathering, "-rpath=", as_folder(gathering, value));
        } else if ((value = option_value(flags, &i, "-l"))) {
            LIST_PUSH(gathering->arena, libraries, value);
            add_flag(gathering, "-l", value);
        } else if (native_files_read(gathering->files,
                                     value = join(gathering, gathering->base, flags.items[i]))) {
            LIST_PUSH(gathering->arena, named, value);
            add_flag(gathering, "", value);
        } else {
            add_flag(gathering, "", flags.items[i]);
        }
    }
    for (int i = 0; i < named.count; i++)
        watch(gathering, native_files_read(gathering->files, named.items[i]), true);
    for (int i = 0; i < 2 * libraries.count; i++)
        watch(gathering,
              search(gathering, library_folders,
                     arena_format(gathering->arena, "lib%s.%s", libraries.items[i / 2],
                                  i % 2 ? "a" : "so")),
              true);
}

static bool gather(Gathering *gathering)
{
    const Native *native = gathering->native;
    char base[PATH_MAX];
    gathering->base = realpath(*native->folder ? native->folder : ".", base)
                          ? arena_format(gathering->arena, "%s/", base)
                          : native->folder;
    for (int i = 0; i < native->include.count; i++)
        LIST_PUSH(gathering->arena, gathering->folders,
                  as_folder(gathering, native->include.items[i]));
    add_system_folders(gathering);
    take_flags(gathering);
    if (is_fortran(gathering))
        LIST_PUSH(gathering->arena, gathering->folders, gathering->base);

    for (int i = 0; i < native->files.count; i++) {
        const char *name = join(gathering, native->folder, native->files.items[i]);
        const NativeFile *file = native_files_read(gathering->files, name);
        if (!file)
            return diagnose(gathering->diagnostic, native->position,
                            "there is no file %s to read; give its path from this file's folder",
                            name);
        if (!file->text)
            return diagnose(gathering->diagnostic, (Position){name, 0},
                            "this is UTF-16, not text, or over %d MB; save the source as UTF-8",
                            LIMIT_SOURCE_FILE_MB);
        write_file(gathering, file);
    }
    if (native->source)
        write_file(gathering,
                   &(NativeFile){.path = "source",
                                 .folder = gathering->base,
                                 .text = native_plain_text(gathering->arena, native->source)});
    for (int i = 0; gathering->needs_folders && i < gathering->folders.count; i++)
        add_flag(gathering, "-I", gathering->folders.items[i]);
    gathering->result.text = text_string(&gathering->text);
    gathering->result.is_whole = !gathering->needs_folders;
    return true;
}

const Gathered *native_gather(NativeFiles *files, const Native *native, Diagnostic *diagnostic)
{
    Key request = {0};
    const NameList lists[] = {native->files, native->include, native->flags};
    for (int i = 0; i < COUNT_OF(lists); i++) {
        key_add(&request, &lists[i].count, sizeof lists[i].count);
        for (int j = 0; j < lists[i].count; j++)
            key_add_text(&request, lists[i].items[j]);
    }
    key_add_text(&request, native->source ? native->source : "");
    for (int i = 0; i < COUNT_OF(files->kept); i++)
        if (key_equal(&files->kept[i].request, &request))
            return &files->kept[i].gathered;

    KeptGathering *kept = &files->kept[files->gatherings++ % COUNT_OF(files->kept)];
    arena_release(&kept->arena);
    kept->request = (Key){0};
    Gathering gathering = {files, &kept->arena, native, diagnostic, .text.arena = &kept->arena};
    if (!gather(&gathering))
        return NULL;
    kept->request = request;
    kept->gathered = gathering.result;
    return &kept->gathered;
}

bool native_ends_in(const Native *native, const char *const *endings)
{
    const char *ending = native->files.count ? strrchr(native->files.items[0], '.') : NULL;
    for (; ending && *endings; endings++)
        if (!strcmp(ending + 1, *endings))
            return true;
    return false;
}
