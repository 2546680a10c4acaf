#include "backends/launcher.h"

#include "backends/launcher_text.h"
#include "core/base/quote.h"
#include "core/base/text.h"
#include "core/ir/walk.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const LauncherText *dialect;
    const char *name;
    const LauncherVersion *versions;
    int version_count;
    const Kernel *kernel; /* the first version's; they all have one signature */
    NameList arguments;
    NameList helpers; /* that the host's expressions need */
    NameList passes;  /* of all versions */
    int most_temporaries;
} Writer;

static const char reserve_text[] =
    "/* Grows a temporary, which stays on the device from call to call. */\n"
    "static int whet_reserve(@_state *state, int index, size_t bytes)\n"
    "{\n"
    "    if (state->temporaries[index] && state->temporary_bytes[index] >= bytes)\n"
    "        return 0;\n"
    "    whet_release(state->temporaries[index]);\n"
    "    state->temporary_bytes[index] = bytes;\n"
    "    return whet_allocate(state, &state->temporaries[index], bytes);\n"
    "}\n"
    "\n";

static const char host_arrays_text[] =
    "typedef struct {\n"
    "    const void *before;\n"
    "    void *after; /* NULL for an input */\n"
    "    size_t bytes;\n"
    "    whet_buffer buffer;\n"
    "} whet_array;\n"
    "\n"
    "static pthread_mutex_t whet_mutex = PTHREAD_MUTEX_INITIALIZER;\n"
    "\n"
    "/* Outputs are sent too, so that elements which the kernel never writes keep their values. "
    "*/\n"
    "static int whet_begin(@_state **state, whet_array *arrays, int count)\n"
    "{\n"
    "    pthread_mutex_lock(&whet_mutex);\n"
    "    *state = whet_enter();\n"
    "    int status = *state ? 0 : WHET_DEVICE_FAILED;\n"
    "    for (whet_array *array = arrays; array < arrays + count && !status; array++) {\n"
    "        status = whet_allocate(*state, &array->buffer, array->bytes);\n"
    "        if (!status && array->bytes)\n"
    "            status = whet_upload(*state, array->buffer, array->before, array->bytes);\n"
    "    }\n"
    "    return status;\n"
    "}\n"
    "\n"
    "static int whet_end(@_state *state, whet_array *arrays, int count, int status)\n"
    "{\n"
    "    for (whet_array *array = arrays; array < arrays + count; array++) {\n"
    "        if (!status && array->after && array->bytes)\n"
    "            status = whet_download(state, array->after, array->buffer, array->bytes);\n"
    "        whet_release(array->buffer);\n"
    "    }\n"
    "    if (state)\n"
    "        whet_leave(state);\n"
    "    pthread_mutex_unlock(&whet_mutex);\n"
    "    return status;\n"
    "}\n";

static const char *open_signature(const Writer *writer)
{
    return arena_format(writer->arena, "int %s_open(%s_state **opened, %s %s)", writer->name,
                        writer->name, writer->dialect->queue_type, writer->dialect->queue);
}

static void append_template(const Writer *writer, Text *text, const char *template)
{
    while (*template) {
        int length = (int)strcspn(template, "@");
        text_append(text, "%.*s%s", length, template, template[length] ? writer->name : "");
        template += length + (template[length] != '\0');
    }
}

static const char *host_expr(Writer *writer, const LauncherVersion *version, const Expr *expr)
{
    return print_host_expr(version->unit, version->program->kernel, expr, &writer->helpers);
}

typedef enum { LIST_BUFFERS, LIST_SIZES, LIST_SIZE_NAMES } ListKind;

/* Parameters or arguments, each after ", ". */
static const char *argument_list(const Writer *writer, ListKind kind)
{
    Text text = {.arena = writer->arena};
    for (int i = 0; i < writer->arguments.count; i++) {
        const Argument *argument = &writer->kernel->arguments.items[i];
        if (kind != LIST_BUFFERS && argument->kind != ARGUMENT_SIZE)
            continue;
        text_append(&text, ", ");
        if (kind != LIST_SIZE_NAMES)
            text_append(&text, "%s ",
                        argument->kind == ARGUMENT_ARRAY ? writer->dialect->buffer_type
                                                         : print_c_type(argument->type));
        text_append(&text, "%s", writer->arguments.items[i]);
    }
    return text_string(&text);
}

static const char *without_comma(const char *list, const char *if_empty)
{
    return *list ? list + 2 : if_empty;
}

static const char *declarations(const Writer *writer)
{
    Text text = {.arena = writer->arena};
    text_append(&text, "#include <stdint.h>\n%s\n", writer->dialect->includes);
    text_append(&text, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    text_append(
        &text,
        "/* On host arrays: copies them to the device, runs, and copies the outputs back.\n"
        " * The first call builds the kernels, and calls from several threads take turns.\n"
        " * Returns 0, or 1 for sizes that it does not accept, 2 for lack of memory, and 3\n"
        " * when the device fails or is missing. */\n"
        "int %s(%s);\n\n",
        writer->name, print_parameters(writer->versions[0].unit, writer->kernel));
    append_template(writer, &text, "typedef struct @_state @_state;\n\n");
    append_template(writer, &text, writer->dialect->open_comment);
    text_append(&text, "%s;\n", open_signature(writer));
    append_template(
        writer, &text,
        "\n/* On device buffers, each aligned to 16 bytes: queues one call and does not "
        "wait.\n * One thread at a time may use a state. Returns as above. */\n"
        "int @_enqueue(@_state *whet_state");
    text_append(&text, "%s);\n\n", argument_list(writer, LIST_BUFFERS));
    append_template(writer, &text, "void @_close(@_state *state);\n");
    text_append(&text, "\n#ifdef __cplusplus\n}\n#endif\n");
    return text_string(&text);
}

static const char *entry_of(const Writer *writer, int version)
{
    return arena_format(writer->arena, "%s_v%d", writer->name, version + 1);
}

static const char *condition_of(Writer *writer, const LauncherVersion *version)
{
    const Program *program = version->program;
    if (!program->sizes)
        return program->valid_sizes ? host_expr(writer, version, program->valid_sizes) : "1";
    Text text = {.arena = writer->arena};
    const int64_t *size = program->sizes;
    for (int i = 0; i < writer->arguments.count; i++)
        if (writer->kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            text_append(&text, "%s%s == %" PRId64, text.length ? " && " : "",
                        writer->arguments.items[i], *size++);
    return text.length ? text.bytes : "1";
}

static const char *groups_of(Writer *writer, const LauncherVersion *version, const DevicePass *pass)
{
    return arena_format(writer->arena, "%s, %s, %s", host_expr(writer, version, pass->groups[0]),
                        host_expr(writer, version, pass->groups[1]),
                        host_expr(writer, version, pass->groups[2]));
}

static const char *device_source(Writer *writer)
{
    Source *sources = ARENA_NEW(writer->arena, Source, writer->version_count);
    for (int i = 0; i < writer->version_count; i++) {
        const LauncherVersion *version = &writer->versions[i];
        const Program *program = version->program;
        Text text = {.arena = writer->arena};
        text_append(&text, "// For %s\n", condition_of(writer, version));
        for (int j = 0; j < program->passes.count; j++) {
            const DevicePass *pass = &program->passes.items[j];
            const char *name = print_pass_name(version->unit, program, entry_of(writer, i), j);
            LIST_PUSH(writer->arena, writer->passes, name);
            text_append(&text, "// %s: (%s) groups of (%d, %d, %d) items\n", name,
                        groups_of(writer, version, pass), pass->items[0], pass->items[1],
                        pass->items[2]);
        }
        sources[i] = print_program(version->unit, program, entry_of(writer, i));
        text_append(&text, "%s", sources[i].code);
        sources[i].code = text_string(&text);
        if (program->temporaries.count > writer->most_temporaries)
            writer->most_temporaries = program->temporaries.count;
    }
    return print_file(writer->arena, sources, writer->version_count);
}

/* The host's part of one version. */
typedef struct {
    Writer *writer;
    const LauncherVersion *version;
    int first_pass;
    Text *text;
} Host;

static void write_launch(const Host *host, int number, int indent)
{
    Writer *writer = host->writer;
    const Program *program = host->version->program;
    const DevicePass *pass = &program->passes.items[number];
    int count = writer->arguments.count + program->temporaries.count;
    for (int i = 0; i < pass->counters.count; i++)
        text_append(host->text, "%*swhet_arguments[%d] = (whet_argument){&%s, sizeof(int64_t)};\n",
                    indent, "", count + i,
                    print_counter_name(host->version->unit, pass->counters.items[i]));
    text_append(
        host->text,
        "%*sif (!whet_status)\n"
        "%*s    whet_status = whet_launch(whet_state, %d, (const int64_t[]){%s},\n"
        "%*s                              (const int[]){%d, %d, %d}, %d, whet_arguments);\n",
        indent, "", indent, "", host->first_pass + number, groups_of(writer, host->version, pass),
        indent, "", pass->items[0], pass->items[1], pass->items[2], count + pass->counters.count);
}

static void write_stmt(const Host *host, const Stmt *stmt, int indent)
{
    Writer *writer = host->writer;
    const LauncherVersion *version = host->version;
    const char *name = stmt->symbol ? print_counter_name(version->unit, stmt->symbol) : NULL;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (int i = 0; i < stmt->count; i++)
            write_stmt(host, stmt->children[i], indent);
        return;
    case STMT_LET:
        text_append(host->text, "%*sconst int64_t %s = %s;\n", indent, "", name,
                    host_expr(writer, version, stmt->value));
        return;
    case STMT_LOOP:
        text_append(host->text, "%*sfor (int64_t %s = %s; %s < (%s) && !whet_status; %s++) {\n",
                    indent, "", name, host_expr(writer, version, stmt->first), name,
                    host_expr(writer, version, stmt->end), name);
        break;
    case STMT_IF:
        text_append(host->text, "%*sif (%s) {\n", indent, "",
                    host_expr(writer, version, stmt->condition));
        break;
    default:
        assert(stmt->kind == STMT_LAUNCH && "the host only launches");
        write_launch(host, stmt->pass, indent);
        return;
    }
    write_stmt(host, stmt->body, indent + 4);
    if (stmt->otherwise) {
        text_append(host->text, "%*s} else {\n", indent, "");
        write_stmt(host, stmt->otherwise, indent + 4);
    }
    text_append(host->text, "%*s}\n", indent, "");
}

static const char *bytes_of(Writer *writer, const LauncherVersion *version, const Array *array)
{
    return arena_format(writer->arena, "sizeof(%s) * (size_t)(%s)", print_c_type(array->type),
                        host_expr(writer, version, array_elements(version->unit, array)));
}

static void write_version(const Host *host, int number)
{
    Writer *writer = host->writer;
    const Program *program = host->version->program;
    Text *text = host->text;
    text_append(text, "    case %d:\n", number + 1);
    for (int i = 0; i < program->temporaries.count; i++)
        text_append(
            text,
            "        if (!whet_status)\n"
            "            whet_status = whet_reserve(whet_state, %d, %s);\n"
            "        whet_arguments[%d] =\n"
            "            (whet_argument){&whet_state->temporaries[%d], sizeof(whet_buffer)};\n",
            i, bytes_of(writer, host->version, program->temporaries.items[i]),
            writer->arguments.count + i, i);
    bool declares = stmt_length(program->body) > 1 && stmt_find_kind(program->body, STMT_LET);
    text_append(text, "%s", declares ? "        {\n" : "");
    write_stmt(host, program->body, declares ? 12 : 8);
    text_append(text, "%s        return whet_status;\n", declares ? "        }\n" : "");
}

static void write_choice(Writer *writer, Text *text)
{
    text_append(text, "\n/* The version for these sizes, or 0. */\n");
    text_append(text, "static int whet_version(%s)\n{\n",
                without_comma(argument_list(writer, LIST_SIZES), "void"));
    for (int i = 0; i < writer->version_count; i++)
        text_append(text, "    if (%s)\n        return %d;\n",
                    condition_of(writer, &writer->versions[i]), i + 1);
    text_append(text, "    return 0;\n}\n");
}

static void write_enqueue(Writer *writer, Text *text)
{
    append_template(writer, text, "\nint @_enqueue(@_state *whet_state");
    text_append(text, "%s)\n{\n    whet_argument whet_arguments[WHET_MOST_ARGUMENTS] = {\n",
                argument_list(writer, LIST_BUFFERS));
    for (int i = 0; i < writer->arguments.count; i++)
        text_append(text, "        {&%s, sizeof %s},\n", writer->arguments.items[i],
                    writer->arguments.items[i]);
    text_append(text, "    };\n    int whet_status = 0;\n    switch (whet_version(%s)) {\n",
                without_comma(argument_list(writer, LIST_SIZE_NAMES), ""));
    Host host = {.writer = writer, .text = text};
    for (int i = 0; i < writer->version_count; i++) {
        host.version = &writer->versions[i];
        write_version(&host, i);
        host.first_pass += host.version->program->passes.count;
    }
    text_append(text, "    default:\n        return WHET_BAD_SIZE;\n    }\n}\n");
}

static void write_plain_entry(Writer *writer, Text *text)
{
    text_append(text, "\nint %s(%s)\n{\n", writer->name,
                print_parameters(writer->versions[0].unit, writer->kernel));
    text_append(text, "    if (!whet_version(%s))\n        return WHET_BAD_SIZE;\n",
                without_comma(argument_list(writer, LIST_SIZE_NAMES), ""));
    text_append(text, "    whet_array whet_arrays[] = {\n");
    Text call = {.arena = writer->arena};
    int count = 0;
    for (int i = 0; i < writer->arguments.count; i++) {
        const Argument *argument = &writer->kernel->arguments.items[i];
        const char *name = writer->arguments.items[i];
        if (argument->kind != ARGUMENT_ARRAY) {
            text_append(&call, ", %s", name);
            continue;
        }
        text_append(text, "        {%s, %s, %s, 0},\n", name,
                    argument->array->kind == ARRAY_INPUT ? "NULL" : name,
                    bytes_of(writer, writer->versions, argument->array));
        text_append(&call, ", whet_arrays[%d].buffer", count++);
    }
    text_append(text,
                "    };\n"
                "    %s_state *whet_state;\n"
                "    int whet_status = whet_begin(&whet_state, whet_arrays, %d);\n"
                "    if (!whet_status)\n"
                "        whet_status = %s_enqueue(whet_state%s);\n"
                "    return whet_end(whet_state, whet_arrays, %d, whet_status);\n}\n",
                writer->name, count, writer->name, text_string(&call), count);
}

static void write_string(Text *text, const char *source)
{
    do {
        size_t length = strcspn(source, "\n");
        length += source[length] == '\n';
        const char *line = arena_format(text->arena, "%.*s", (int)length, source);
        text_append(text, "\n    %s", quote_for_c(text->arena, line));
        source += length;
    } while (*source);
}

static void write_constants(const Writer *writer, Text *text, const char *source)
{
    text_append(
        text,
        "#include <pthread.h>\n#include <stdlib.h>\n\n"
        "#ifndef WHET_DEVICE\n#define WHET_DEVICE 0 /* for calls on host arrays */\n#endif\n\n"
        "enum { WHET_BAD_SIZE = 1, WHET_NO_MEMORY = 2, WHET_DEVICE_FAILED = 3 };\n"
        "enum { WHET_PASSES = %d, WHET_TEMPORARIES = %d, WHET_MOST_ARGUMENTS = %d };\n\n"
        "typedef %s whet_buffer;\n"
        "typedef struct {\n    const void *value;\n    size_t bytes;\n} whet_argument;\n\n"
        "static const char *const whet_passes[] = {",
        writer->passes.count ? writer->passes.count : 1,
        writer->most_temporaries ? writer->most_temporaries : 1,
        writer->arguments.count + writer->most_temporaries + LIMIT_COUNTERS,
        writer->dialect->buffer_type);
    for (int i = 0; i < writer->passes.count; i++)
        text_append(text, "\"%s\", ", writer->passes.items[i]);
    text_append(text, "NULL};\n\n/* The text of %s.%s. */\nstatic const char whet_source[] =",
                writer->name, writer->dialect->extension);
    write_string(text, source);
    text_append(text, ";\n");
}

static void write_open_and_close(const Writer *writer, Text *text)
{
    append_template(writer, text,
                    "void @_close(@_state *state)\n"
                    "{\n"
                    "    if (!state)\n"
                    "        return;\n"
                    "    whet_discard(state);\n"
                    "    for (int i = 0; i < WHET_TEMPORARIES; i++)\n"
                    "        whet_release(state->temporaries[i]);\n"
                    "    free(state);\n"
                    "}\n\n");
    text_append(text,
                "%s\n"
                "{\n"
                "    *opened = calloc(1, sizeof **opened);\n"
                "    if (!*opened)\n"
                "        return WHET_NO_MEMORY;\n"
                "    if (whet_build(*opened, %s))\n"
                "        return 0;\n"
                "    %s_close(*opened);\n"
                "    *opened = NULL;\n"
                "    return WHET_DEVICE_FAILED;\n"
                "}\n\n",
                open_signature(writer), writer->dialect->queue, writer->name);
}

Launcher launcher_write(Arena *arena, const Device *device, const char *name,
                        const LauncherVersion *versions, int count)
{
    Writer writer = {
        .arena = arena,
        .dialect = device->target.language == LANGUAGE_CUDA ? &launcher_cuda : &launcher_opencl,
        .name = name,
        .versions = versions,
        .version_count = count,
        .kernel = versions[0].program->kernel,
        .arguments = print_argument_names(versions[0].unit, versions[0].program->kernel)};
    Launcher launcher = {.declarations = declarations(&writer),
                         .device_source = device_source(&writer),
                         .device_extension = writer.dialect->extension};

    /* The entries come last in the file, but writing them tells which helpers they need. */
    Text entries = {.arena = arena}, text = {.arena = arena};
    write_choice(&writer, &entries);
    write_enqueue(&writer, &entries);
    write_plain_entry(&writer, &entries);
    write_constants(&writer, &text, launcher.device_source);
    for (const char *const *part = writer.dialect->helpers; *part; part++) {
        text_append(&text, "\n");
        append_template(&writer, &text, *part);
    }
    text_append(&text, "\n");
    write_open_and_close(&writer, &text);
    append_template(&writer, &text, writer.most_temporaries ? reserve_text : "");
    append_template(&writer, &text, host_arrays_text);
    text_append(&text, "\n%s",
                print_file(arena, &(Source){writer.helpers, text_string(&entries) + 1}, 1));
    launcher.definitions = text_string(&text);

    if (device->index)
        LIST_PUSH(arena, launcher.flags, arena_format(arena, "-DWHET_DEVICE=%d", device->index));
    writer.dialect->add_flags(arena, &launcher.flags);
    return launcher;
}
