/* Of the caller's text, only names, numbers and arithmetic reach the Lua, each as it is parsed. A
 * name gains an underscore there, so that none is a word of Lua's. */
#include "runtime/kernel/marks.h"

#include "core/base/quote.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define ITEM "i"

enum { LIMIT_PARENTHESES = 32, LIMIT_DIGITS = 12 };

typedef enum { MARK_SIZE, MARK_SCALAR, MARK_IN, MARK_OUT, MARK_INOUT, MARK_LOCAL } MarkKind;

typedef struct {
    MarkKind kind;
    Type type;
    const char *name;
    NameList shape;
    const char *first_row, *last_row; /* NULL: all */
} Mark;

typedef struct {
    Arena *arena;
    const KernelSource *source;
    Diagnostic *diagnostic;
    const char *field, *at;
    LIST(Mark) marks;
    NameList used; /* the names in expressions, which must be sizes */
    NameList global, local;
    bool knows_item;
    int depth;
} Reader;

static void skip_space(Reader *reader)
{
    for (;;) {
        reader->at += strspn(reader->at, " \t\r\n");
        if (strncmp(reader->at, "\xC2\xA0", 2) != 0) /* a no-break space, as pasted from a page */
            return;
        reader->at += 2;
    }
}

static bool fail(Reader *reader, const char *wanted)
{
    skip_space(reader);
    const char *rest =
        *reader->at ? arena_format(reader->arena, "\"%.24s\"", reader->at) : "its end";
    return diagnose(reader->diagnostic, (Position){reader->source->entry, 0},
                    "in `%s`, at %s: expected %s", reader->field, rest, wanted);
}

static bool take(Reader *reader, char sign)
{
    skip_space(reader);
    bool is_next = *reader->at == sign;
    reader->at += is_next;
    return is_next;
}

static const char *take_name(Reader *reader)
{
    skip_space(reader);
    int length = strspn(reader->at, LETTERS) ? (int)strspn(reader->at, LETTERS DIGITS) : 0;
    reader->at += length;
    return length ? arena_format(reader->arena, "%.*s", length, reader->at - length) : NULL;
}

static bool take_word(Reader *reader, const char *word)
{
    const char *before = reader->at, *name = take_name(reader);
    if (name && !strcmp(name, word))
        return true;
    reader->at = before;
    return false;
}

static bool take_type(Reader *reader, Type *type)
{
    static const char *const opencl[TYPE_COUNT] = {
        [TYPE_I8] = "char",   [TYPE_U8] = "uchar",  [TYPE_I16] = "short", [TYPE_U16] = "ushort",
        [TYPE_I32] = "int",   [TYPE_U32] = "uint",  [TYPE_I64] = "long",  [TYPE_U64] = "ulong",
        [TYPE_F32] = "float", [TYPE_F64] = "double"};
    for (Type each = 0; each < TYPE_COUNT; each++)
        if (opencl[each] &&
            (take_word(reader, type_name(each)) || take_word(reader, opencl[each]))) {
            *type = each;
            return true;
        }
    return false;
}

static bool read_sum(Reader *reader, Text *text);

static bool read_operand(Reader *reader, Text *text)
{
    if (take(reader, '-'))
        text_append(text, "- ");
    if (reader->depth < LIMIT_PARENTHESES && take(reader, '(')) {
        reader->depth++;
        bool read = read_sum(reader, text) && (take(reader, ')') || fail(reader, "')'"));
        reader->depth--;
        return read;
    }
    const char *name = take_name(reader);
    int digits = name ? 0 : (int)strspn(reader->at, DIGITS);
    if (name && reader->knows_item && !strcmp(name, ITEM)) {
        text_append(text, "item");
    } else if (name) {
        LIST_PUSH(reader->arena, reader->used, name);
        text_append(text, "_%s", name);
    } else if (digits && digits <= LIMIT_DIGITS) {
        text_append(text, "%.*s", digits, reader->at);
        reader->at += digits;
    } else {
        return fail(reader, "a size or a whole number");
    }
    return true;
}

static bool read_sum(Reader *reader, Text *text)
{
    text_append(text, "(");
    while (read_operand(reader, text)) {
        const char *sign = "+-*/%";
        while (*sign && !take(reader, *sign))
            sign++;
        if (!*sign) {
            text_append(text, ")");
            return true;
        }
        text_append(text, " %c%s ", *sign, *sign == '/' ? "/" : "");
    }
    return false;
}

static const char *read_expression(Reader *reader)
{
    Text text = {.arena = reader->arena};
    return read_sum(reader, &text) ? text_string(&text) : NULL;
}

static Mark *find_mark(const Reader *reader, const char *name)
{
    for (int i = 0; i < reader->marks.count; i++)
        if (!strcmp(reader->marks.items[i].name, name))
            return &reader->marks.items[i];
    return NULL;
}

static bool is_array(const Mark *mark)
{
    return mark->kind >= MARK_IN && mark->kind <= MARK_INOUT;
}

static bool read_shape(Reader *reader, Mark *mark)
{
    while (take(reader, '[')) {
        const char *extent = read_expression(reader);
        if (!extent || !(take(reader, ']') || fail(reader, "']'")))
            return false;
        LIST_PUSH(reader->arena, mark->shape, extent);
    }
    return mark->shape.count || fail(reader, "the array's shape, such as [n] or [m][n]");
}

static bool read_argument(Reader *reader)
{
    static const char *const words[] = {"size", "", "in", "out", "inout", "local"};
    Mark mark = {MARK_SCALAR, TYPE_I32};
    for (int i = 0; i < COUNT_OF(words) && mark.kind == MARK_SCALAR; i++)
        if (take_word(reader, words[i]))
            mark.kind = (MarkKind)i;
    if (!take_type(reader, &mark.type) && mark.kind != MARK_SIZE)
        return fail(reader, mark.kind == MARK_SCALAR
                                ? "size, in, out, inout, local, or a type such as f32"
                                : "a type, such as f32 or int");
    const char *before = reader->at;
    mark.name = take_name(reader);
    if (!mark.name || find_mark(reader, mark.name) || reader->marks.count == LIMIT_ARGUMENTS ||
        (mark.kind == MARK_SIZE && type_is_real(mark.type))) {
        reader->at = before;
        return fail(reader, reader->marks.count == LIMIT_ARGUMENTS ? "fewer arguments"
                            : mark.name && !find_mark(reader, mark.name)
                                ? "a size of a whole type, such as int or long"
                                : "a name that no other argument has");
    }
    if (mark.kind >= MARK_IN && !read_shape(reader, &mark))
        return false;
    LIST_PUSH(reader->arena, reader->marks, mark);
    skip_space(reader);
    return *reader->at != '[' || fail(reader, "a comma; mark an array in, out or inout");
}

static bool read_axis(Reader *reader, NameList *axes)
{
    const char *extent = axes->count < 3 ? read_expression(reader) : NULL;
    LIST_PUSH(reader->arena, *axes, extent);
    return extent || fail(reader, "three axes at most");
}

static bool read_global(Reader *reader)
{
    return read_axis(reader, &reader->global);
}

static bool read_local(Reader *reader)
{
    skip_space(reader);
    size_t digits = strspn(reader->at, DIGITS);
    long items = digits && digits < 8 ? strtol(reader->at, NULL, 10) : 0;
    if (!items || reader->local.count == reader->global.count)
        return fail(reader, "a number of items for each axis of `global`");
    reader->at += digits;
    LIST_PUSH(reader->arena, reader->local, arena_format(reader->arena, "%ld", items));
    return true;
}

static bool read_region(Reader *reader)
{
    const char *before = reader->at, *name = take_name(reader);
    Mark *mark = name ? find_mark(reader, name) : NULL;
    if (!mark || !is_array(mark) || mark->first_row) {
        reader->at = before;
        return fail(reader, "the name of an array that has no region yet");
    }
    if (!take(reader, '['))
        return fail(reader, "the rows that item " ITEM " touches, such as [i] or [i - 1 : i + 1]");
    reader->knows_item = true;
    mark->last_row = mark->first_row = read_expression(reader);
    if (mark->first_row && take(reader, ':'))
        mark->last_row = read_expression(reader);
    return mark->last_row && (take(reader, ']') || fail(reader, "']'"));
}

/* A list may end with a comma. */
static bool read_list(Reader *reader, const char *field, const char *text, bool (*read)(Reader *))
{
    reader->field = field;
    reader->at = text ? text : "";
    do {
        if (!read(reader))
            return false;
    } while (take(reader, ',') && (skip_space(reader), *reader->at));
    for (int i = 0; i < reader->used.count; i++) {
        const Mark *mark = find_mark(reader, reader->used.items[i]);
        if (!*reader->at && (!mark || mark->kind != MARK_SIZE))
            return diagnose(reader->diagnostic, (Position){reader->source->entry, 0},
                            "`%s` uses '%s', which is no size; mark it as in \"size %s\"", field,
                            reader->used.items[i], reader->used.items[i]);
    }
    return !*reader->at || fail(reader, "a comma");
}

static const char *declarations(const Reader *reader)
{
    static const char *const methods[] = {"size", "scalar", "input", "output", "inout"};
    Text text = {.arena = reader->arena}, order = {.arena = reader->arena};
    text_append(&text, "local whet = require 'whet' local k = whet.kernel '%s' ",
                reader->source->entry);
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < reader->marks.count; i++) {
            const Mark *mark = &reader->marks.items[i];
            if (mark->kind == MARK_LOCAL || (mark->kind == MARK_SIZE) == round)
                continue;
            text_append(&text, "local _%s = k:%s('%s', ", mark->name, methods[mark->kind],
                        mark->name);
            if (mark->kind == MARK_SIZE)
                text_append(&text, "120, {max = %lld}) ",
                            type_bytes(mark->type) < 8 ? (long long)type_highest(mark->type)
                                                       : (long long)LIMIT_SIZE);
            else if (mark->kind == MARK_SCALAR)
                text_append(&text, "whet.%s, 1) ", type_name(mark->type));
            else
                text_append(&text, "whet.%s, {%s}) ", type_name(mark->type),
                            name_list_join(reader->arena, mark->shape));
        }
    for (int i = 0; i < reader->marks.count; i++)
        if (reader->marks.items[i].kind != MARK_LOCAL)
            text_append(&order, "'%s', ", reader->marks.items[i].name);
    text_append(&text, "k:order{%s} ", text_string(&order));
    return text_string(&text);
}

static const char *native_file(const Reader *reader, const char *origin)
{
    Text text = {.arena = reader->arena};
    text_append(&text, "%s k:native('opencl', {%s, args = {", declarations(reader), origin);
    for (int i = 0; i < reader->marks.count; i++) {
        const Mark *mark = &reader->marks.items[i];
        if (mark->kind == MARK_LOCAL)
            text_append(&text, "{local_bytes = %d", type_bytes(mark->type));
        else
            text_append(&text, mark->kind == MARK_SIZE ? "{_%s, whet.%s" : "_%s", mark->name,
                        type_name(mark->type));
        for (int j = 0; mark->kind == MARK_LOCAL && j < mark->shape.count; j++)
            text_append(&text, " * %s", mark->shape.items[j]);
        text_append(&text, "%s, ", mark->kind == MARK_SIZE || mark->kind == MARK_LOCAL ? "}" : "");
    }
    text_append(&text, "}, grid = {global = {%s}", name_list_join(reader->arena, reader->global));
    if (reader->local.count)
        text_append(&text, ", items = {%s}", name_list_join(reader->arena, reader->local));
    text_append(&text, "}}) return k");
    return text_string(&text);
}

static void touch_corner(const Reader *reader, Text *text, const Mark *mark, bool is_last)
{
    Text element = {.arena = reader->arena};
    text_append(&element, "_%s", mark->name);
    for (int i = 0; i < mark->shape.count; i++)
        if (!i && mark->first_row)
            text_append(&element, "[%s]", is_last ? mark->last_row : mark->first_row);
        else
            text_append(&element, is_last ? "[%s - 1]" : "[0]", mark->shape.items[i]);
    if (mark->kind != MARK_OUT)
        text_append(text, "whet.var(whet.%s, %s) ", type_name(mark->type), text_string(&element));
    if (mark->kind != MARK_IN)
        text_append(text, "%s = 0 ", text_string(&element));
}

static const char *pattern_file(const Reader *reader)
{
    Text text = {.arena = reader->arena};
    text_append(&text, "%s k:algorithm(function() for item in whet.loop('item', 0, %s) do ",
                declarations(reader), reader->global.items[reader->global.count - 1]);
    for (int i = 0; i < 2 * reader->marks.count; i++)
        if (is_array(&reader->marks.items[i / 2]))
            touch_corner(reader, &text, &reader->marks.items[i / 2], i % 2);
    text_append(&text, "end end) return k");
    return text_string(&text);
}

/* In a part, these would give the part's own numbers. */
static bool check_splitting(Reader *reader, const char *text)
{
    static const char *const names[] = {"get_group_id", "get_num_groups", "get_global_size",
                                        "get_global_offset", "get_global_linear_id"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strstr(text, names[i]))
            return diagnose(reader->diagnostic, (Position){reader->source->entry, 0},
                            "the source uses %s, so a call cannot be split; use get_global_id and "
                            "get_local_id alone, or state no regions",
                            names[i]);
    if (find_mark(reader, ITEM) && find_mark(reader, ITEM)->kind == MARK_SIZE)
        return diagnose(reader->diagnostic, (Position){reader->source->entry, 0},
                        "in `regions`, " ITEM " is the item; give the size another name");
    return read_list(reader, "regions", reader->source->regions, read_region);
}

/* The field of k:native that gives the source. */
static const char *find_source(Reader *reader, const char **text)
{
    const char *given = *text = reader->source->opencl;
    size_t length = strlen(given);
    if (length < 3 || strcmp(given + length - 3, ".cl") != 0 || strchr(given, '\n'))
        return arena_format(reader->arena, "source = %s", quote_for_lua(reader->arena, given));
    Bytes contents;
    if (!file_read(reader->arena, given, &contents, reader->diagnostic))
        return NULL;
    *text = contents.data;
    return arena_format(reader->arena, "file = %s",
                        quote_for_lua(reader->arena, path_absolute(reader->arena, given)));
}

bool marks_read(Arena *arena, const KernelSource *source, Marked *marked, Diagnostic *diagnostic)
{
    Reader reader = {arena, source, diagnostic, "entry", source->entry ? source->entry : ""};
    const char *text, *origin, *entry = take_name(&reader);
    if (!entry || strcmp(entry, source->entry) != 0)
        return diagnose(diagnostic, NO_POSITION, "`entry` must be the name of a __kernel function");
    origin = find_source(&reader, &text);
    if (!origin || !read_list(&reader, "arguments", source->arguments, read_argument) ||
        !read_list(&reader, "global", source->global, read_global) ||
        (source->local && !read_list(&reader, "local", source->local, read_local)) ||
        (source->local && reader.local.count < reader.global.count && !read_local(&reader)) ||
        (source->regions && !check_splitting(&reader, text)))
        return false;
    int axis = reader.global.count - 1;
    *marked = (Marked){native_file(&reader, origin), pattern_file(&reader), axis,
                       source->local ? strtol(reader.local.items[axis], NULL, 10) : 1};
    return true;
}
