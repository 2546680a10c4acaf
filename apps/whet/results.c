#include "apps/whet/command.h"

#include "apps/whet/interrupt.h"
#include "apps/whet/listing.h"
#include "autotune/database/results.h"
#include "autotune/measure/targets.h"
#include "core/base/text.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) &&
           strcasecmp(text + strlen(text) - strlen(ending), ending) == 0;
}

static const ListingFormat *choose_format(Call *call)
{
    const char *name = call->arguments.format, *out = call->arguments.out;
    if (!name && call->json)
        name = "json";
    Text names = {.arena = &call->arena};
    const ListingFormat *format;
    for (int i = 0; (format = listing_format(i)); i++) {
        if (name ? strcasecmp(name, format->name) == 0 : out && ends_with(out, format->ending))
            return format;
        text_append(&names, "%s%s", i ? ", " : "", format->name);
    }
    if (!name)
        return listing_format(0);
    diagnose(&call->diagnostic, NO_POSITION, "--format cannot be '%s'; give one of %s", name,
             text_string(&names));
    return NULL;
}

/* "a=1,2,b=3" allows {"a": ["1", "2"], "b": ["3"]}. */
static bool parse_allowed(Call *call, const char *option, NameList texts, const char **json)
{
    json_t *allowed = json_object();
    for (int i = 0; i < texts.count; i++) {
        json_t *values = NULL;
        char *rest;
        for (char *item = strtok_r(arena_format(&call->arena, "%s", texts.items[i]), ",", &rest);
             item; item = strtok_r(NULL, ",", &rest)) {
            char *value = strchr(item, '=');
            if (value) {
                *value++ = '\0';
                item += strspn(item, " ");
                if (!json_object_get(allowed, item))
                    json_object_set_new(allowed, item, json_array());
                values = json_object_get(allowed, item);
            }
            if (json_array_append_new(values, json_from_text(value ? value : item)) != 0)
                diagnose(&call->diagnostic, NO_POSITION,
                         "%s: '%s' does not start with a name; write %s NAME=VALUE", option,
                         texts.items[i], option);
        }
    }
    *json = json_to_text(&call->arena, allowed);
    return !call->diagnostic.failed;
}

static bool check_status(Call *call, const char *name)
{
    Text names = {.arena = &call->arena};
    for (Status status = 0; name && status < STATUS_COUNT; status++) {
        if (strcmp(name, status_name(status)) == 0)
            return true;
        text_append(&names, "%s%s", status ? ", " : "", status_name(status));
    }
    return !name || diagnose(&call->diagnostic, NO_POSITION,
                             "--status cannot be '%s'; give one of %s", name, text_string(&names));
}

/* A kernel is named as it was recorded, or by its file. */
static bool name_kernel(Call *call, const char **name)
{
    *name = call->arguments.operand;
    if (!*name || (!strchr(*name, '/') && !ends_with(*name, ".lua")))
        return true;
    KernelFile *file = kernel_file_open(*name, &call->diagnostic);
    if (file)
        *name = arena_format(&call->arena, "%s", kernel_file_signature(file)->name);
    kernel_file_close(file);
    return !call->diagnostic.failed;
}

static bool make_filter(Call *call, ResultFilter *filter)
{
    const Arguments *arguments = &call->arguments;
    *filter = (ResultFilter){.status = arguments->status, .threads = arguments->threads};
    if (arguments->given & OPTION_TARGET) {
        int length = (int)strlen(arguments->target) - (ends_with(arguments->target, ":0") ? 2 : 0);
        filter->target = arena_format(&call->arena, "%.*s", length, arguments->target);
        Device board;
        if (strncmp(arguments->target, "fpga:", 5) == 0 &&
            target_find(arguments->target, 0, &board, &(Diagnostic){0}))
            filter->target = device_target_name(&call->arena, &board);
    }
    return name_kernel(call, &filter->kernel) && check_status(call, arguments->status) &&
           parse_allowed(call, "--size", arguments->sizes, &filter->sizes) &&
           parse_allowed(call, "--knob", arguments->knobs, &filter->knobs);
}

typedef struct {
    const ListingFormat *format;
    Listing listing;
} Writer;

static bool write_row(void *context, json_t *row)
{
    Writer *writer = context;
    Arena arena = {0};
    writer->format->row(&writer->listing, &arena, row);
    arena_release(&arena);
    json_decref(writer->listing.last);
    writer->listing.last = json_incref(row);
    return !ferror(writer->listing.file) && !interrupt_signal();
}

static bool write_rows(Call *call, const ListingFormat *format, const ResultFilter *filter,
                       FILE *file)
{
    Writer writer = {format, {.file = file, .columns = results_columns(call->database)}};
    if (!writer.listing.columns)
        return false;
    if (format->begin)
        format->begin(&writer.listing);
    bool read = results_visit(call->database, filter, write_row, &writer);
    if (format->end)
        format->end(&writer.listing);
    if (read && !writer.listing.last)
        call_note(call, "no result in %s matches", call->arguments.database);
    json_decref(writer.listing.last);
    json_decref(writer.listing.columns);
    return read;
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat one, other;
    return stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool write_file(Call *call, const ListingFormat *format, const ResultFilter *filter)
{
    Position place = {call->arguments.out, 0};
    if (is_same_file(place.file, call->arguments.database))
        return diagnose(&call->diagnostic, place,
                        "this is the database itself; name another file with --out");
    FILE *file = fopen(place.file, "we");
    bool read = file && write_rows(call, format, filter, file);
    bool written = file && !ferror(file);
    if (file && fclose(file) == 0 && written)
        return read;
    return diagnose(&call->diagnostic, place, "cannot write: %s; name another file with --out",
                    strerror(errno));
}

static ExitStatus run_results(Call *call)
{
    const Arguments *arguments = &call->arguments;
    const ListingFormat *format = choose_format(call);
    ResultFilter filter;
    if (!format || !make_filter(call, &filter))
        return EXIT_MISTAKE;
    if (arguments->given & OPTION_DB && access(arguments->database, F_OK) != 0) {
        diagnose(&call->diagnostic, (Position){arguments->database, 0},
                 "there is no such database; check --db, or run `whet tune` first");
        return EXIT_MISTAKE;
    }
    if (!call_open_database(call, DATABASE_CONSULT))
        return EXIT_MISTAKE;
    bool written = arguments->out ? write_file(call, format, &filter)
                                  : write_rows(call, format, &filter, stdout);
    return written ? EXIT_OK : EXIT_MISTAKE;
}

const Command results_command = {
    .name = "results",
    .operand = "[KERNEL]",
    .summary = "list recorded results, as a table, CSV, JSON or T4",
    .description =
        "Lists every recorded result in the order tried, those of earlier versions of a kernel\n"
        "included. KERNEL, --target, --size, --knob, --threads and --status each narrow the list.",
    .example = "whet results magic_per --status ok --out magic_per.csv",
    .options = OPTION_OUT | OPTION_STATUS | OPTION_FORMAT | OPTION_TARGET | OPTION_SIZE |
               OPTION_KNOB | OPTION_THREADS | OPTION_DB | OPTION_JSON,
    .run = run_results,
};
