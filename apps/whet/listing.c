#include "apps/whet/listing.h"

#include "autotune/formats/t4.h"
#include "autotune/tuning/words.h"
#include "core/base/quote.h"
#include "core/base/text.h"

#include <stdbool.h>
#include <string.h>

static const char *cell(Arena *arena, json_t *row, const char *name)
{
    json_t *value = json_object_get(row, name);
    return json_is_object(value)
               ? words_settings(arena, value)
               : quote_for_terminal(arena_format(arena, "%s", words_value(arena, value)));
}

static const char *counts_cell(Arena *arena, json_t *row)
{
    Text text = {.arena = arena};
    const char *name;
    json_t *count;
    json_object_foreach(json_object_get(row, "counters"), name, count) text_append(
        &text, "%s%s: %s", text.length ? ", " : "  ", name, words_count(arena, name, count));
    return text_string(&text);
}

/* What --isa and --lang have added to a processor's driver. */
static const char *narrowing_cell(Arena *arena, json_t *row)
{
    const char *driver = cell(arena, row, "driver"), *added = strstr(driver, ", as ");
    added = added ? added : strstr(driver, ", in Fortran");
    return added && !strcmp(cell(arena, row, "target"), "cpu") ? added : "";
}

static void table_row(Listing *listing, Arena *arena, json_t *row)
{
    static const char layout[] = "  %-12s  %9s  %-8s  %s%s%s\n";
    if (!json_equal(json_object_get(row, "problem"), json_object_get(listing->last, "problem"))) {
        const char *data = cell(arena, row, "data");
        fprintf(listing->file, "%s%s %s on %s: %s%s, threads=%s%s%s\n", listing->last ? "\n" : "",
                cell(arena, row, "kernel"), cell(arena, row, "sizes"), cell(arena, row, "target"),
                cell(arena, row, "device"), narrowing_cell(arena, row), cell(arena, row, "threads"),
                *data ? ", data from " : "", data);
        fprintf(listing->file, layout, "status", "time", "basis", "knobs", "", "");
    }
    json_t *seconds = json_object_get(row, "seconds");
    bool timed = json_is_number(seconds);
    fprintf(listing->file, layout, cell(arena, row, "status"),
            timed ? words_time(arena, json_number_value(seconds)) : "",
            timed ? cell(arena, row, "basis") : "", cell(arena, row, "knobs"),
            counts_cell(arena, row),
            json_is_true(json_object_get(row, "stale")) ? "  (stale)" : "");
    const char *message = cell(arena, row, "message");
    if (*message)
        fprintf(listing->file, "      %.*s\n", (int)strcspn(message, "\n"), message);
}

/* A spreadsheet takes a text that starts like a formula for one, unless an apostrophe comes first.
 * It may trim spaces, and split at semicolons or tabs as well as commas. */
static void csv_cell(FILE *file, const char *text, bool is_number)
{
    const char *start = text + strspn(text, " ");
    bool formula = !is_number && *start && strchr("=+-@\t\r\n", *start);
    if (!formula && !strpbrk(text, ",;\t\"\r\n")) {
        fputs(text, file);
        return;
    }
    fputs(formula ? "\"'" : "\"", file);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputc('"', file);
}

static void csv_begin(Listing *listing)
{
    for (size_t i = 0; i < json_array_size(listing->columns); i++)
        fprintf(listing->file, "%s%s", i ? "," : "",
                json_string_value(json_array_get(listing->columns, i)));
    fputc('\n', listing->file);
}

static void csv_row(Listing *listing, Arena *arena, json_t *row)
{
    for (size_t i = 0; i < json_array_size(listing->columns); i++) {
        json_t *value =
            json_object_get(row, json_string_value(json_array_get(listing->columns, i)));
        fputs(i ? "," : "", listing->file);
        csv_cell(listing->file, words_value(arena, value), json_is_number(value));
    }
    fputc('\n', listing->file);
}

static void array_row(Listing *listing, Arena *arena, json_t *row)
{
    (void)arena;
    fputs(listing->last ? ",\n " : "[", listing->file);
    json_dumpf(row, listing->file, JSON_STYLE);
}

static void array_end(Listing *listing)
{
    fputs(listing->last ? "]\n" : "[]\n", listing->file);
}

static void t4_begin(Listing *listing)
{
    fputs(T4_OPENING, listing->file);
}

static void t4_row(Listing *listing, Arena *arena, json_t *row)
{
    (void)arena;
    json_t *result = t4_from_row(row);
    fputs(listing->last ? ",\n " : "\n ", listing->file);
    json_dumpf(result, listing->file, JSON_STYLE);
    json_decref(result);
}

static void t4_end(Listing *listing)
{
    fputs(T4_CLOSING "\n", listing->file);
}

static const ListingFormat formats[] = {
    {"table", ".txt", NULL, table_row, NULL},
    {"csv", ".csv", csv_begin, csv_row, NULL},
    {"t4", ".T4.json", t4_begin, t4_row, t4_end}, /* before the ending that it includes */
    {"json", ".json", NULL, array_row, array_end},
};

const ListingFormat *listing_format(int index)
{
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}
