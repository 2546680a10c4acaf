#include "autotune/native/routine.h"

#include "core/base/letters.h"
#include "core/base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { FIXED_MARK = 5, FIXED_END = 72 }; /* columns, from 0 */

typedef struct {
    Arena *arena;
    LIST(const char *) statements;
    Text statement;
    char quote;
} Splitter;

static void end_statement(Splitter *splitter)
{
    if (splitter->statement.length)
        LIST_PUSH(splitter->arena, splitter->statements, text_string(&splitter->statement));
    splitter->statement = (Text){.arena = splitter->arena};
    splitter->quote = 0;
}

/* Returns whether the line asks for another to follow. */
static bool add_line(Splitter *splitter, const char *at, const char *end)
{
    for (; at < end && (splitter->quote || *at != '!'); at++) {
        if (*at == '&' && (!splitter->quote || at + 1 + strspn(at + 1, " \t") >= end))
            return true;
        if (*at == ';' && !splitter->quote)
            end_statement(splitter);
        else if (splitter->quote || !isblank((unsigned char)*at))
            text_append(&splitter->statement, "%c",
                        splitter->quote ? *at : tolower((unsigned char)*at));
        if (*at == splitter->quote)
            splitter->quote = 0;
        else if (!splitter->quote && (*at == '"' || *at == '\''))
            splitter->quote = *at;
    }
    return false;
}

/* Statements in lower case and without blanks, which mean nothing in fixed form. */
static void split(Splitter *splitter, const char *text, bool is_fixed_form)
{
    bool continues = false;
    for (const char *line = text, *end; *line; line = end + (*end == '\n')) {
        end = line + strcspn(line, "\n");
        const char *start = line + strspn(line, " \t");
        /* A leading tab stands for the first six columns, and a digit after it is the mark. */
        bool tabbed = *line == '\t';
        bool marked = is_fixed_form && start < end && *start != '0' &&
                      (tabbed ? start == line + 1 && isdigit((unsigned char)*start)
                              : start == line + FIXED_MARK);
        ptrdiff_t width = tabbed ? FIXED_END - FIXED_MARK + marked : FIXED_END;
        if (!marked && (strchr("#!\n", *start) || (is_fixed_form && strchr("cC*", *line))))
            continue;
        if (!(is_fixed_form ? marked : continues))
            end_statement(splitter);
        continues = add_line(splitter, start + (marked || *start == '&'),
                             is_fixed_form && end - line > width ? line + width : end);
    }
    end_statement(splitter);
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static size_t name_length(const char *at)
{
    return strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_");
}

/* The length of the first item of a list, within which brackets may hold commas. */
static size_t item_length(const char *at)
{
    size_t length = 0;
    for (int depth = 0; at[length] && (depth || !strchr(",)", at[length])); length++)
        depth += (at[length] == '(') - (at[length] == ')');
    return length;
}

static const char *next_item(const char *at)
{
    at += item_length(at);
    return *at == ',' ? at + 1 : NULL;
}

/* What follows the name in the statement that opens the procedure; otherwise NULL. */
static const char *match_heading(const char *statement, const char *name, bool *is_function)
{
    static const char *const kinds[] = {"subroutine", "function"};
    for (int i = 0; i < COUNT_OF(kinds) && !after(statement, "end") && !after(statement, "call");
         i++) {
        const char *at = strstr(statement, kinds[i]);
        at = at && !strstr(statement, "::") ? at + strlen(kinds[i]) : NULL;
        *is_function = i == 1;
        if (at && name_length(at) == strlen(name) && !strncasecmp(at, name, strlen(name)))
            return at + strlen(name);
    }
    return NULL;
}

/* Whether the bounds in brackets at `at` leave the last extent to the caller: (:), (0:,:). */
static bool is_assumed(const char *at)
{
    const char *last = at + 1;
    while (*at == '(' && next_item(last))
        last = next_item(last);
    return *at == '(' && item_length(last) && last[item_length(last) - 1] == ':';
}

/* What follows the first word of a declaration; NULL for another statement. */
static const char *match_declaration(const char *statement)
{
    static const char *const starts[] = {"real",    "integer",   "doubleprecision",
                                         "complex", "dimension", "value"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (after(statement, starts[i]))
            return after(statement, starts[i]);
    return NULL;
}

/* The names of a declaration without `::`, past any kind: real(8) or real*8. An assignment has
 * none.
 */
static const char *plain_list(const char *statement)
{
    const char *list = match_declaration(statement);
    list += *list == '*' ? 1 + strspn(list + 1, "0123456789") : 0;
    if (*list == '(')
        list += 1 + item_length(list + 1);
    return strchr(list, '=') ? NULL : list + (*list == ')');
}

static void read_declaration(Arena *arena, const char *statement, Routine *routine)
{
    const char *colons = strstr(statement, "::");
    while (colons && colons > statement && strchr("(,:", colons[-1]))
        colons = strstr(colons + 1, "::");
    const char *attributes =
        colons ? arena_format(arena, ",%.*s,", (int)(colons - statement), statement) : "";
    const char *dimension = strstr(attributes, "dimension(");
    const char *list = colons ? colons + 2 : plain_list(statement);
    for (const char *item = list; item; item = next_item(item)) {
        for (int i = 0; i < routine->dummies.count; i++) {
            Dummy *dummy = &routine->dummies.items[i];
            const char *rest = after(item, dummy->name);
            if (!rest || name_length(rest))
                continue;
            dummy->by_value |= after(statement, "value") || strstr(attributes, ",value,");
            dummy->assumes_shape |=
                *rest == '(' ? is_assumed(rest) : dimension && is_assumed(strchr(dimension, '('));
        }
    }
}

static void read_heading(Arena *arena, const char *rest, const char *name, Routine *routine)
{
    for (const char *item = *rest == '(' && rest[1] != ')' ? rest + 1 : NULL; item;
         item = next_item(item))
        LIST_PUSH(arena, routine->dummies,
                  (Dummy){.name = arena_format(arena, "%.*s", (int)item_length(item), item)});
    const char *lower = letters_lower(arena, name);
    const char *binding = strstr(rest, "bind(c"), *label = binding ? strpbrk(binding, "\"'") : NULL;
    if (label)
        routine->symbol = arena_format(arena, "%.*s", (int)strcspn(label + 1, "\"'"), label + 1);
    else if (binding)
        routine->symbol = lower;
    else if (routine->module)
        routine->symbol = arena_format(arena, "__%s_MOD_%s", routine->module, lower);
    else
        routine->symbol = arena_format(arena, "%s_", lower);
}

static bool ends_declarations(const char *statement)
{
    return !strcmp(statement, "end") || !strcmp(statement, "contains") ||
           after(statement, "endsubroutine") || after(statement, "endfunction");
}

bool routine_find(Arena *arena, const char *text, bool is_fixed_form, const char *name,
                  Routine *routine)
{
    Splitter splitter = {.arena = arena, .statement.arena = arena};
    split(&splitter, text, is_fixed_form);
    *routine = (Routine){0};
    int interfaces = 0;
    for (int i = 0; i < splitter.statements.count; i++) {
        const char *statement = splitter.statements.items[i], *rest;
        if (after(statement, "endinterface"))
            interfaces--;
        else if ((after(statement, "interface") && !strchr(statement, '=')) ||
                 after(statement, "interfaceassignment") || after(statement, "abstractinterface"))
            interfaces++;
        else if (interfaces)
            continue;
        else if (routine->symbol && ends_declarations(statement))
            break;
        else if (routine->symbol && match_declaration(statement))
            read_declaration(arena, statement, routine);
        else if (routine->symbol)
            continue;
        else if ((rest = match_heading(statement, name, &routine->is_function)))
            read_heading(arena, rest, name, routine);
        else if (after(statement, "endmodule"))
            routine->module = NULL;
        else if ((rest = after(statement, "module")) && !rest[name_length(rest)])
            routine->module = rest;
    }
    return routine->symbol;
}
