/* A recorded space as a table: a column for each knob, one for the time and one for the status. */
#include "autotune/formats/columns.h"
#include "autotune/formats/recording.h"
#include "core/base/letters.h"
#include "dsl/t1/input.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    TITLE_LINES = 50, /* that may stand above the header */
    MOST_COLUMNS = 256,
};

typedef struct {
    Recording *recording;
    Diagnostic *diagnostic;
    const char *next;
    int next_line;
    char separator;
    Position position; /* of the row in `cells` */
    LIST(char *) cells;
    char *cell_text; /* as long as the file */

    NameList names;
    bool *is_knob;                  /* for each of them */
    int time_column, status_column; /* -1: there is none */
    int knobs_column;               /* of `whet results`, which holds them all as JSON; or -1 */
    double seconds;                 /* in the time's unit */
    char decimal_mark;              /* the first that was seen */
} Table;

/* Splits the next row, leaving off empty cells at its end. False at the end of the file. */
static bool read_row(Table *table)
{
    const char *in = table->next;
    char *out = table->cell_text, *start = out;
    table->position.line = table->next_line;
    table->cells.count = 0;
    if (!*in)
        return false;
    for (bool quoted = false;; in++) {
        bool line_ends = *in == '\n' || (*in == '\r' && in[1] != '\n');
        table->next_line += line_ends;
        if (*in == '"' && quoted && in[1] == '"') {
            *out++ = *in++;
        } else if (*in == '"') {
            quoted = !quoted;
        } else if (*in && (quoted || (!line_ends && *in != table->separator))) {
            *out++ = *in;
        } else {
            *out = '\0';
            LIST_PUSH(table->recording->arena, table->cells, letters_trim(start));
            start = ++out;
            if (*in != table->separator)
                break;
        }
    }
    table->next = *in ? in + 1 : in;
    while (table->cells.count > 0 && !*table->cells.items[table->cells.count - 1])
        table->cells.count--;
    return true;
}

static const char *cell(const Table *table, int column)
{
    return column >= 0 && column < table->cells.count ? table->cells.items[column] : "";
}

/* Seconds in the unit of a column such as "time_ms" or "Time (ms)"; 0 for any other column. */
static double time_unit(const char *name)
{
    if (strcasecmp(name, "seconds") == 0)
        return 1;
    if (strncasecmp(name, "time", 4) != 0)
        return 0;
    char unit[16] = "";
    name += 4 + strspn(name + 4, "_- ([");
    size_t length = strcspn(name, ")]");
    return length < sizeof unit ? recording_parse_unit(memcpy(unit, name, length)) : 0;
}

/* The header is the first row that, split by some separator, has a time column and another. */
static bool find_header(Table *table, const char *text)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        table->separator = *separator;
        table->next = text;
        table->next_line = 1;
        while (table->next_line <= TITLE_LINES && read_row(table))
            for (int column = 0; column < table->cells.count && table->cells.count > 1; column++) {
                table->seconds = time_unit(cell(table, column));
                table->time_column = column;
                if (table->seconds > 0)
                    return true;
            }
    }
    return diagnose(table->diagnostic, (Position){table->position.file, 0},
                    "no header names a time column; start with a line such as "
                    "'block,unroll,time_ms,status'");
}

static bool is_result(const Table *table)
{
    bool repeats_header = time_unit(cell(table, table->time_column)) == table->seconds;
    return table->cells.count > 0 && !repeats_header;
}

/* Looks ahead at every row, with a copy of the table that keeps the cells of each. */
static CellRows read_ahead(Table table, Arena *arena)
{
    CellRows rows = {0};
    while (read_row(&table)) {
        NameList row = {0};
        for (int column = 0; column < table.cells.count && column < table.names.count; column++)
            LIST_PUSH(arena, row, arena_format(arena, "%s", cell(&table, column)));
        if (is_result(&table))
            LIST_PUSH(arena, rows, row);
    }
    return rows;
}

static bool choose_knobs(Table *table)
{
    Recording *recording = table->recording;
    NameList names = table->names;
    table->is_knob = ARENA_NEW(recording->arena, bool, names.count);
    if (table->knobs_column >= 0)
        return true;
    for (int column = 0; column < names.count; column++)
        table->is_knob[column] =
            column != table->time_column && column != table->status_column && *names.items[column];
    Arena scratch = {0};
    bool *could_be = arena_copy(&scratch, table->is_knob, (size_t)names.count * sizeof(bool));
    if (names.count <= MOST_COLUMNS)
        columns_drop_notes(names, read_ahead(*table, &scratch), table->is_knob);
    bool added = true;
    for (int column = 0; added && column < names.count; column++) {
        if (table->is_knob[column])
            added = recording_add_knob(recording, names.items[column], table->position,
                                       table->diagnostic);
        else if (could_be[column])
            LIST_PUSH(recording->arena, recording->notes, names.items[column]);
    }
    arena_release(&scratch);
    return added;
}

static bool read_header(Table *table)
{
    Arena *arena = table->recording->arena;
    table->status_column = table->knobs_column = -1;
    for (int column = 0; column < table->cells.count; column++)
        if (strcasecmp(cell(table, column), "knobs") == 0)
            table->knobs_column = column;
    for (int column = 0; column < table->cells.count; column++) {
        const char *name = cell(table, column);
        LIST_PUSH(arena, table->names, arena_format(arena, "%s", name));
        bool is_status = strcasecmp(name, "status") == 0;
        if (is_status ? table->status_column >= 0
                      : column != table->time_column && time_unit(name) > 0)
            return diagnose(table->diagnostic, table->position,
                            "'%s' is a second %s column; remove one", name,
                            is_status ? "status" : "time");
        if (is_status)
            table->status_column = column;
    }
    return choose_knobs(table);
}

/* Sets NaN for text that is no number. Fails if a mark in it may be a thousands separator. */
static bool read_number(Table *table, int column, double *number)
{
    const char *text = cell(table, column), *mark = strpbrk(text, ".,");
    char plain[64] = "", *end = NULL;
    size_t length = strlen(text);
    *number = NAN;
    if (length >= sizeof plain || text[strspn(text, "0123456789+-.,eE")])
        return true;
    memcpy(plain, text, length + 1);
    if (mark)
        plain[mark - text] = '.';
    double value = strtod(plain, &end);
    if (end == plain || (*end && !strchr(".,", *end)))
        return true;
    if (mark && !table->decimal_mark)
        table->decimal_mark = *mark;
    if (*end || (mark && *mark != table->decimal_mark))
        return diagnose(table->diagnostic, table->position,
                        "'%s' in column '%s': the file's numbers hold both '.' and ','; write them "
                        "with one decimal mark and no thousands separators",
                        text, table->names.items[column]);
    *number = value;
    return true;
}

static bool read_knob(Table *table, int column, KnobValue *value)
{
    const char *text = cell(table, column);
    double number = 0;
    if (!*text)
        return diagnose(table->diagnostic, table->position,
                        "knob '%s' has no value; fill it in, or remove the row or column",
                        table->names.items[column]);
    if (!read_number(table, column, &number))
        return false;
    bool is_true = strcasecmp(text, "true") == 0;
    if (!isnan(number))
        *value = input_number(table->recording->arena, number);
    else if (is_true || strcasecmp(text, "false") == 0)
        *value = (KnobValue){.kind = KNOB_BOOLEAN, .integer = is_true};
    else
        *value = (KnobValue){.kind = KNOB_STRING, .string = text};
    return true;
}

static bool read_outcome(Table *table, RecordedRow *row)
{
    const char *time = cell(table, table->time_column), *word = cell(table, table->status_column);
    if (table->status_column < 0)
        row->status = *time ? STATUS_OK : STATUS_CRASHED;
    else if (!recording_parse_status(word, &row->status))
        return diagnose(table->diagnostic, table->position,
                        "'%.60s' is not a status; write ok, compile_failed or runtime_failed, in a "
                        "row of %d cells",
                        word, table->names.count);
    if (row->status != STATUS_OK)
        return true;
    if (!read_number(table, table->time_column, &row->cost))
        return false;
    row->cost *= table->seconds;
    return (row->cost > 0 && isfinite(row->cost)) ||
           diagnose(table->diagnostic, table->position,
                    "the time '%.60s' is not a positive number; correct it, or mark the row "
                    "runtime_failed",
                    time);
}

static bool read_result(Table *table)
{
    KnobValue values[POINT_MAX_KNOBS];
    for (int column = 0; column < table->cells.count; column++)
        if (*cell(table, column) && (column >= table->names.count || !*table->names.items[column]))
            return diagnose(table->diagnostic, table->position,
                            "'%.60s' stands in column %d, which the header does not name; name or "
                            "remove the column, and quote any value that holds a '%c'",
                            cell(table, column), column + 1, table->separator);
    for (int column = 0, k = 0; column < table->names.count; column++)
        if (table->is_knob[column] && !read_knob(table, column, &values[k++]))
            return false;
    RecordedRow row = {.number = table->position.line};
    json_t *knobs = json_loads(cell(table, table->knobs_column), 0, NULL);
    bool read =
        (table->knobs_column < 0 ||
         recording_read_knobs(table->recording, knobs, values, table->position,
                              "the JSON object in the column 'knobs'", table->diagnostic)) &&
        read_outcome(table, &row) &&
        recording_add_row(table->recording, values, row, table->diagnostic);
    json_decref(knobs);
    return read;
}

bool recording_read_csv(Recording *recording, Diagnostic *diagnostic)
{
    const char *text = input_text(recording->arena, recording->path, diagnostic);
    if (!text)
        return false;
    Table table = {recording, diagnostic, .position = {recording->path, 0},
                   .cell_text = ARENA_NEW(recording->arena, char, strlen(text) + 1)};
    if (!find_header(&table, text) || !read_header(&table))
        return false;
    while (read_row(&table))
        if (is_result(&table) && !read_result(&table))
            return false;
    return true;
}
