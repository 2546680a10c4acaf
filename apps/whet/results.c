#include "apps/whet/filter.h"
#include "apps/whet/interrupt.h"
#include "apps/whet/listing.h"
#include "apps/whet/output.h"
#include "core/base/text.h"

#include <strings.h>

static const ListingFormat *choose_format(Call *call)
{
    const char *name = call->arguments.format, *out = call->arguments.out;
    if (!name && call->json)
        name = "json";
    Text names = {.arena = &call->arena};
    const ListingFormat *format;
    for (int i = 0; (format = listing_format(i)); i++) {
        if (name ? strcasecmp(name, format->name) == 0 : out && name_ends_with(out, format->ending))
            return format;
        text_append(&names, "%s%s", i ? ", " : "", format->name);
    }
    if (!name)
        return listing_format(0);
    diagnose(&call->diagnostic, NO_POSITION, "--format cannot be '%s'; give one of %s", name,
             text_string(&names));
    return NULL;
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

static ExitStatus run_results(Call *call)
{
    const ListingFormat *format = choose_format(call);
    ResultFilter filter;
    FILE *file = format && filter_open(call, &filter) ? output_open(call) : NULL;
    return file && output_close(call, file, write_rows(call, format, &filter, file)) ? EXIT_OK
                                                                                     : EXIT_MISTAKE;
}

const Command results_command = {
    .name = "results",
    .operand = "[KERNEL...]",
    .summary = "list recorded results, as a table, CSV, JSON or T4",
    .description =
        "Lists every recorded result in the order tried, those of earlier versions of a kernel\n"
        "included. KERNEL and each of the options that name a property narrow the list;\n"
        "--target takes several.",
    .example = "whet results magic_per --status ok --out magic_per.csv",
    .options = OPTION_OUT | OPTION_FILTER | OPTION_FORMAT | OPTION_TARGET | OPTION_SIZE |
               OPTION_KNOB | OPTION_THREADS | OPTION_BASIS | OPTION_DB | OPTION_JSON,
    .run = run_results,
};
