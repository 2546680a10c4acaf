#include "dsl/board_table.h"

#include "core/base/text.h"
#include "dsl/guard/lexer.h"
#include "dsl/state/read.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A value on the Lua stack, and where the file spells it. */
typedef struct {
    lua_State *lua;
    const SourceFile *file;
    int index;
    const char *path;   /* "dies[2].dsp"; empty for the board itself */
    const Token *token; /* its key or opening brace; failing that, its parent's */
} Field;

static const double default_ceiling[] = {[RESOURCE_DSP] = 0.8,
                                         [RESOURCE_BRAM18K] = 0.8,
                                         [RESOURCE_URAM] = 0.8,
                                         [RESOURCE_LUT] = 0.7,
                                         [RESOURCE_FF] = 0.5};

static const char *const board_keys[] = {"title",
                                         "vendor",
                                         "part",
                                         "platform",
                                         "tool_version",
                                         "clock_mhz",
                                         "max_clock_mhz",
                                         "port_bits",
                                         "device",
                                         "dies",
                                         "ceiling",
                                         "memory",
                                         "memory_gb_per_second",
                                         "host_gb_per_second",
                                         "shares_host_memory",
                                         "unconfirmed",
                                         0};

static Arena *arena_of(Field field)
{
    return &unit_of(field.lua)->arena;
}

/* Mistakes raised from now on name the field's line. */
static void point_at(Field field)
{
    int line = 1;
    for (const char *letter = field.file->text; letter < field.token->start; letter++)
        line += *letter == '\n' || (*letter == '\r' && letter[1] != '\n');
    session_of(field.lua)->fallback = (Position){field.file->name, line};
}

static const char *describe(Field field)
{
    return field.path[0] ? arena_format(arena_of(field), "'%s'", field.path) : "the board";
}

_Noreturn static void fail(Field field, const char *wanted)
{
    point_at(field);
    if (lua_isnil(field.lua, field.index))
        session_fail(field.lua, "%s is missing; give %s", describe(field), wanted);
    read_fail(field.lua, field.index, describe(field), wanted);
}

static bool is_given(Field field)
{
    return !lua_isnil(field.lua, field.index);
}

static Field member(Field table, const char *key)
{
    Field field = table;
    luaL_checkstack(table.lua, LUA_MINSTACK, NULL);
    lua_pushstring(table.lua, key);
    lua_rawget(table.lua, table.index);
    field.index = lua_gettop(table.lua);
    field.path = arena_format(arena_of(table), "%s%s%s", table.path, table.path[0] ? "." : "", key);
    for (const Token *token = table.token; is_given(field) && token->kind != TOKEN_END; token++)
        if (token_is(token, key) && token_is(token + 1, "=")) {
            field.token = token;
            break;
        }
    return field;
}

/* `number` counts from 1. */
static Field element(Field list, int number)
{
    Field field = list;
    luaL_checkstack(list.lua, LUA_MINSTACK, NULL);
    lua_rawgeti(list.lua, list.index, number);
    field.index = lua_gettop(list.lua);
    field.path = arena_format(arena_of(list), "%s[%d]", list.path, number);
    int depth = 0;
    for (const Token *token = list.token; token->kind != TOKEN_END && number; token++) {
        if (token_is(token, "{") && ++depth == 2 && --number == 0)
            field.token = token;
        if (token_is(token, "}") && --depth == 0)
            break;
    }
    return field;
}

static int find_word(const char *const *words, const char *word, size_t length)
{
    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == length && strncmp(words[i], word, length) == 0)
            return i;
    return -1;
}

static void expect_table(Field field, const char *const *keys, const char *wanted)
{
    lua_State *lua = field.lua;
    if (!lua_istable(lua, field.index))
        fail(field, wanted);
    point_at(field);
    for (lua_pushnil(lua); lua_next(lua, field.index); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
        if (lua_isinteger(lua, -2) && lua_isnumber(lua, -1))
            session_fail(lua,
                         "%s holds %s without a name; write numbers with no commas among their "
                         "digits, and with a decimal point",
                         describe(field), read_describe(lua, -1));
        if (find_word(keys, key, strlen(key)) < 0) {
            point_at(member(field, key));
            read_options(lua, field.index, describe(field), keys);
        }
    }
}

static int expect_list(Field field, int most, const char *wanted)
{
    if (!lua_istable(field.lua, field.index))
        fail(field, wanted);
    point_at(field);
    int count = read_list(field.lua, field.index, describe(field));
    if (count < 1 || count > most)
        session_fail(field.lua, "%s has %d entries; give from 1 to %d", describe(field), count,
                     most);
    return count;
}

static double number(Field field, double lowest, double highest)
{
    double value = lua_tonumber(field.lua, field.index);
    if (lua_type(field.lua, field.index) != LUA_TNUMBER || !(value >= lowest && value <= highest))
        fail(field, arena_format(arena_of(field), "a number from %g to %g", lowest, highest));
    return value;
}

static double number_or(Field field, double lowest, double highest, double absent)
{
    return is_given(field) ? number(field, lowest, highest) : absent;
}

static int integer(Field field, int lowest, int highest)
{
    double value = lua_tonumber(field.lua, field.index);
    if (lua_type(field.lua, field.index) != LUA_TNUMBER || value != floor(value) ||
        value < lowest || value > highest)
        fail(field, arena_format(arena_of(field), "a whole number from %d to %d", lowest, highest));
    return (int)value;
}

static int choice(Field field, const char *const *choices)
{
    point_at(field);
    return read_choice(field.lua, field.index, describe(field), choices);
}

/* `marks` are what it may hold besides letters and digits; NULL allows all that is printable. */
static void copy_text(Field field, const char *marks, char *to, size_t capacity)
{
    size_t length = 0;
    const char *text = lua_type(field.lua, field.index) == LUA_TSTRING
                           ? lua_tolstring(field.lua, field.index, &length)
                           : NULL;
    bool is_valid = length > 0 && length < capacity;
    for (size_t i = 0; i < length; i++) {
        int letter = (unsigned char)text[i];
        is_valid &= !iscntrl(letter) && (!marks || isalnum(letter) || strchr(marks, letter));
    }
    if (!is_valid)
        fail(field, marks
                        ? arena_format(arena_of(field),
                                       "a string of 1 to %zu letters, digits and marks (%s)",
                                       capacity - 1, marks)
                        : arena_format(arena_of(field), "one line of 1 to %zu characters in quotes",
                                       capacity - 1));
    memcpy(to, text, length + 1);
}

static Resources read_resources(Field field, const Resources *device)
{
    /* Tables often give logic in thousands, which must not pass for a tiny chip. */
    enum { MOST = 1000000000, LEAST_LOGIC = 1000 };
    expect_table(
        field, resource_names,
        "a table such as {dsp = 2520, bram18k = 1824, uram = 0, lut = 274080, ff = 548160}");
    Resources resources = {0};
    for (int i = 0; i < RESOURCE_COUNT; i++) {
        Field count = member(field, resource_names[i]);
        if (i != RESOURCE_URAM || is_given(count))
            resources.of[i] = integer(count, i >= RESOURCE_LUT ? LEAST_LOGIC : 0,
                                      device ? (int)device->of[i] : MOST);
    }
    return resources;
}

static void read_dies(Field table, Board *board)
{
    board->device = board->dies[0] = read_resources(member(table, "device"), NULL);
    Field dies = member(table, "dies");
    board->die_count =
        is_given(dies) ? expect_list(dies, LIMIT_DIES, "a list with a table for each die") : 1;
    for (int i = 0; is_given(dies) && i < board->die_count; i++)
        board->dies[i] = read_resources(element(dies, i + 1), &board->device);

    Field ceiling = member(table, "ceiling");
    memcpy(board->ceiling, default_ceiling, sizeof board->ceiling);
    if (!is_given(ceiling))
        return;
    expect_table(ceiling, resource_names, "a table of shares, such as {dsp = 0.9}");
    for (int i = 0; i < RESOURCE_COUNT; i++)
        board->ceiling[i] =
            number_or(member(ceiling, resource_names[i]), 0.01, 1, default_ceiling[i]);
}

static bool has_bank(const Board *board, const char *name)
{
    for (int i = 0; i < board->bank_count; i++)
        if (strcmp(board->banks[i].name, name) == 0)
            return true;
    return false;
}

/* "%d" in the pattern becomes the first number that gives a new name. */
static void name_bank(Field field, const Board *board, const char *pattern, Bank *bank)
{
    const char *hole = strstr(pattern, "%d"), *name = pattern;
    for (int i = 0; hole && (!i || has_bank(board, name)); i++)
        name =
            arena_format(arena_of(field), "%.*s%d%s", (int)(hole - pattern), pattern, i, hole + 2);
    point_at(field);
    if (has_bank(board, name) || strchr(name, '%'))
        session_fail(field.lua,
                     "%s does not give each bank a name of its own; put one %%d where the bank's "
                     "number goes, as in \"DDR[%%d]\"",
                     describe(field));
    snprintf(bank->name, sizeof bank->name, "%s", name);
}

static void read_banks(Field group, Board *board)
{
    static const char *const keys[] = {"name",          "kind", "count", "megabytes",
                                       "gb_per_second", "die",  0};
    expect_table(group, keys,
                 "a table such as {name = \"DDR[%d]\", kind = \"ddr\", megabytes = 16384, "
                 "gb_per_second = 19.2}");
    Field name = member(group, "name"), count = member(group, "count"), die = member(group, "die");
    Bank bank = {.kind = (BankKind)choice(member(group, "kind"), bank_kind_names),
                 .die = is_given(die) ? integer(die, 1, board->die_count) - 1 : 0,
                 .bytes = (int64_t)(number(member(group, "megabytes"), 1, 1e7) * (1 << 20)),
                 .bytes_per_second = number(member(group, "gb_per_second"), 0.01, 1e4) * 1e9};
    char pattern[sizeof bank.name];
    copy_text(name, "_[]%", pattern, sizeof pattern);
    int banks = is_given(count) ? integer(count, 1, LIMIT_BANKS) : 1;
    point_at(group);
    if (board->bank_count + banks > LIMIT_BANKS)
        session_fail(group.lua, "a board may have %d banks at most; leave some out", LIMIT_BANKS);
    for (int i = 0; i < banks; i++) {
        name_bank(name, board, pattern, &bank);
        board->banks[board->bank_count++] = bank;
        board->memory_bytes_per_second += bank.bytes_per_second;
    }
}

static void read_memory(Field table, Board *board)
{
    Field memory = member(table, "memory");
    int groups = expect_list(memory, LIMIT_BANKS, "a list with a table for each group of banks");
    for (int i = 1; i <= groups; i++)
        read_banks(element(memory, i), board);
    board->memory_bytes_per_second =
        fmin(board->memory_bytes_per_second,
             number_or(member(table, "memory_gb_per_second"), 0.01, 1e5, INFINITY) * 1e9);

    Field shares = member(table, "shares_host_memory"), host = member(table, "host_gb_per_second");
    point_at(shares);
    if (!is_given(shares) || !read_boolean(table.lua, shares.index, describe(shares)))
        board->host_bytes_per_second = number(host, 0.01, 1e4) * 1e9;
}

/* People write both "2023.1" and 2023.1. */
static int read_tool_version(Field field)
{
    if (!is_given(field))
        return DEFAULT_TOOL_VERSION;
    double tenths = lua_tonumber(field.lua, field.index) * 10;
    if (!(tenths >= 20200 && tenths < 30000) || fabs(tenths - round(tenths)) > 1e-6)
        fail(field, "a release of Vitis from 2020 on, such as \"2023.1\"");
    return (int)round(tenths);
}

static void read_unconfirmed(Field field, Board *board)
{
    if (!is_given(field))
        return;
    point_at(field);
    Text text = {.arena = arena_of(field)};
    for (int i = 1, count = read_list(field.lua, field.index, describe(field)); i <= count; i++) {
        Field entry = element(field, i);
        char name[64];
        copy_text(entry, "_[].", name, sizeof name);
        if (find_word(board_keys, name, strcspn(name, "[.")) < 0)
            fail(entry, "the name of one of the board's fields");
        text_append(&text, "%s%s", i > 1 ? ", " : "", name);
        if (text.length >= sizeof board->unconfirmed)
            session_fail(field.lua, "'unconfirmed' is too long; name whole fields, each once");
    }
    snprintf(board->unconfirmed, sizeof board->unconfirmed, "%s", text_string(&text));
}

void board_table_read(lua_State *lua, const SourceFile *file, Board *board)
{
    if (!lua_istable(lua, -1))
        session_fail(lua, "a board file must return a table; end it with return {part = ..., ...}");
    const char *text = sources_code_start(file->text);
    Field table = {lua, file, lua_gettop(lua), "", lexer_tokens(&unit_of(lua)->arena, text).items};
    expect_table(table, board_keys, "a table");

    Field title = member(table, "title"), vendor = member(table, "vendor");
    Field platform = member(table, "platform"), port = member(table, "port_bits");
    if (is_given(title))
        copy_text(title, NULL, board->title, sizeof board->title);
    board->vendor = is_given(vendor) ? (Vendor)choice(vendor, vendor_names) : VENDOR_AMD;
    copy_text(member(table, "part"), "-_.", board->part, sizeof board->part);
    if (is_given(platform))
        copy_text(platform, NULL, board->platform, sizeof board->platform);
    board->tool_version = read_tool_version(member(table, "tool_version"));
    board->clock_mhz = board->usual_clock_mhz =
        number(member(table, "clock_mhz"), LOWEST_CLOCK_MHZ, 2000);
    board->max_clock_mhz =
        number_or(member(table, "max_clock_mhz"), board->clock_mhz, 2000, board->clock_mhz);
    board->port_bits = is_given(port) ? integer(port, 32, 1024) : 512;
    if (board->port_bits & (board->port_bits - 1))
        fail(port, "a power of two");
    read_dies(table, board);
    read_memory(table, board);
    read_unconfirmed(member(table, "unconfirmed"), board);
}
