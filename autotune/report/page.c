/* page/model.js reads what is written here. Rows go out as they are read, so only the distinct
 * texts among them are held in memory. */
#include "autotune/report/page.h"

#include "autotune/database/overview.h"
#include "autotune/report/roofline.h"
#include "dsl/kernel_file.h"

#include <assert.h>
#include <string.h>

extern const SourceFile page_files[];

typedef struct {
    FILE *file;
    Database *database;
    Watch watch;
    Diagnostic *diagnostic;
    Arena arena;
    ProblemRecords unseen; /* the latest first */
    int problems, rows;    /* written so far; the rows, of the present problem */
    json_t *shared;        /* values that rows give by their index here */
    json_t *texts;         /* those indices, by the text */
    json_t *settings[2];   /* and by a knob's name, then its value; the second is for strings */
} Writer;

/* Inside a script element, only a '<' can end the text or change how it is read. */
static int write_escaped(const char *bytes, size_t length, void *file)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(bytes[i], file);
    }
    return 0;
}

/* Takes over the caller's reference. */
static void write_json(Writer *writer, json_t *value, size_t flags)
{
    json_dump_callback(value, write_escaped, writer->file, JSON_STYLE | JSON_COMPACT | flags);
    json_decref(value);
}

/* A new reference to the index of a text, or with a name of the pair [name, value]. Looking one up
 * is most of the work of a large report, so the usual values are not spelt as JSON for it. */
static json_t *share(Writer *writer, const char *name, json_t *value)
{
    Arena arena = {0};
    char digits[24];
    const char *key = json_string_value(value);
    if (json_is_integer(value)) {
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        key = digits;
    } else if (!key) {
        key = json_to_text(&arena, json_incref(value));
    }
    json_t *by_name = name ? writer->settings[json_is_string(value)] : writer->texts;
    if (name && !json_object_get(by_name, name))
        json_object_set_new(by_name, name, json_object());
    json_t *indices = name ? json_object_get(by_name, name) : by_name;
    json_t *index = json_object_get(indices, key);
    if (!index) {
        index = json_integer((json_int_t)json_array_size(writer->shared));
        json_object_set_new(indices, key, index);
        json_array_append_new(writer->shared,
                              name ? json_pack("[sO]", name, value) : json_incref(value));
    }
    arena_release(&arena);
    return json_incref(index);
}

static json_t *share_knobs(Writer *writer, json_t *knobs)
{
    json_t *settings = json_array(), *value;
    const char *name;
    json_object_foreach(knobs, name, value)
        json_array_append_new(settings, share(writer, name, value));
    return settings;
}

/* A row becomes an array without its last nulls, in which each text and each knob is an index. */
static bool write_variant(void *context, json_t *row)
{
    Writer *writer = context;
    json_t *cells = json_array(), *value;
    const char *name;
    json_object_foreach(row, name, value)
    {
        json_array_append_new(cells, strcmp(name, "knobs") == 0 ? share_knobs(writer, value)
                                     : json_is_string(value)    ? share(writer, NULL, value)
                                                                : json_incref(value));
    }
    while (json_is_null(json_array_get(cells, json_array_size(cells) - 1)))
        json_array_remove(cells, json_array_size(cells) - 1);
    fputs(writer->rows++ ? ",\n" : "\n", writer->file);
    write_json(writer, cells, 0);
    return watch_continues(writer->watch, "writing the report", writer->diagnostic);
}

static json_t *describe(const ProblemRecord *problem)
{
    json_t *sizes = json_loads(problem->sizes, 0, NULL);
    return json_pack("{so so so so si ss so so* so* sf sI sf ss}", "kernel",
                     json_from_text(problem->kernel), "target", json_from_text(problem->target),
                     "device", json_from_text(problem->device), "driver",
                     json_from_text(problem->driver), "threads", problem->threads, "basis",
                     basis_name(problem->basis), "sizes", sizes ? sizes : json_object(), "data",
                     problem->data ? json_from_text(problem->data) : NULL, "precision",
                     problem->precision ? json_from_text(problem->precision) : NULL, "flops",
                     problem->flops, "bytes", (json_int_t)problem->bytes, "referenceSeconds",
                     problem->reference_seconds, "reference", reference_name(problem->reference));
}

static bool write_problem(void *context, json_t *winner)
{
    Writer *writer = context;
    ProblemRecords *unseen = &writer->unseen;
    int64_t id = json_integer_value(json_object_get(winner, "problem"));
    for (; unseen->count > 0 && unseen->items->id > id; unseen->count--)
        unseen->items++;
    if (unseen->count == 0 || unseen->items->id != id)
        return true; /* a run in progress has added it since */

    const ProblemRecord *problem = unseen->items;
    Roofline roofline;
    if (!roofline_find(writer->database, problem,
                       json_number_value(json_object_get(winner, "seconds")), &roofline))
        return false;
    json_t *facts = describe(problem);
    json_object_set_new(facts, "algorithm", json_from_text(problem->algorithm.text));
    json_object_set(facts, "winner", winner);
    json_object_set_new(facts, "roofline", roofline_json(&roofline));
    fputs(writer->problems++ ? ",\n{" : "\n{", writer->file);
    write_json(writer, facts, JSON_EMBED);
    fputs(",\"rows\":[", writer->file);
    writer->rows = 0;
    bool read = overview_variants(writer->database, id, write_variant, writer);
    fputs("]}", writer->file);
    return read && !writer->diagnostic->failed && !ferror(writer->file);
}

static void write_results(Writer *writer, const ResultFilter *filter, const char *title)
{
    writer->shared = json_array();
    writer->texts = json_object();
    for (int i = 0; i < COUNT_OF(writer->settings); i++)
        writer->settings[i] = json_object();
    fputs("{\"problems\":[", writer->file);
    if (records_problems(writer->database, &writer->arena, NULL, &writer->unseen))
        overview_problems(writer->database, filter, write_problem, writer);
    fputs("],\n", writer->file);
    write_json(writer,
               json_pack("{so ss so}", "title", json_from_text(title), "version", WHET_VERSION,
                         "shared", writer->shared),
               JSON_EMBED);
    fputs("}\n", writer->file);
    json_decref(writer->texts);
    for (int i = 0; i < COUNT_OF(writer->settings); i++)
        json_decref(writer->settings[i]);
}

static const char *page_file(const char *name, size_t length)
{
    const SourceFile *file = page_files;
    while (file->name && (strlen(file->name) != length || strncmp(file->name, name, length) != 0))
        file++;
    assert(file->name && "page.html names a file that is not there");
    return file->text;
}

/* A line of page.html that starts with '@' stands for the file that it names, or for the results.
 */
bool page_write(FILE *file, Database *database, const ResultFilter *filter, const char *title,
                Watch watch, int *problems, Diagnostic *diagnostic)
{
    Writer writer = {file, database, watch, diagnostic};
    for (const char *line = page_file("page.html", strlen("page.html")); *line;) {
        size_t length = strcspn(line, "\n");
        if (strncmp(line, "@results\n", length + 1) == 0)
            write_results(&writer, filter, title);
        else if (*line == '@')
            fputs(page_file(line + 1, length - 1), file);
        else
            fprintf(file, "%.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    *problems = writer.problems;
    arena_release(&writer.arena);
    return !diagnostic->failed;
}
