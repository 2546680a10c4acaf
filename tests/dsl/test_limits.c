/* docs/limits.md against the code. Input is made at each limit that the page states, and just past
 * it. The few that take long to reach are compared with the code's constants instead. */
#include "autotune/formats/recording.h"
#include "backends/fpga/vendor/synthesis.h"
#include "core/base/text.h"
#include "core/lower/lower.h"
#include "dsl/state/session.h"
#include "dsl/t1/expression.h"
#include "tests/support/fixture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Limit Limit;
struct Limit {
    const char *row;
    /* Sets the unit's diagnostic if input of this measure is refused. */
    void (*try)(Unit *unit, const Limit *limit, int64_t count);
    const char *wording;
    const char *top, *algorithm, *schedule; /* Lua, in which N is the measure */
    bool is_slow;                           /* to accept, so that only the full test does */
    Language language;
    int64_t constant; /* in the place of all that */
};

static void try_kernel(Unit *unit, const Limit *limit, int64_t count)
{
    static const int64_t sizes[128] = {12, 5};
    const char *source = arena_format(
        &unit->arena,
        "%s local N = %" PRId64 " %s\nk:algorithm(function() %s end)\n"
        "k:schedule('cpu', {apply = function(s) %s end}) return k",
        fixture_declarations, count, limit->top ? limit->top : "",
        limit->algorithm ? limit->algorithm : "", limit->schedule ? limit->schedule : "");
    Target target = fixture_cpu;
    target.language = limit->language;
    KernelFile *file = kernel_file_open(scratch_write("limit.lua", source), &unit->diagnostic);
    KernelSpace *space = file ? kernel_file_space(file, &target, sizes, &unit->diagnostic) : NULL;
    Schedule *schedule = NULL;
    if (space && limit->schedule)
        kernel_file_trace(file, unit, space, NULL, &schedule);
    if (schedule)
        lower(schedule, &(LowerOptions){.sizes = sizes});
    kernel_space_release(space);
    kernel_file_close(file);
}

/* A file of so many megabytes that takes no room. At the limit it is refused for what it holds. */
static void try_large_file(Unit *unit, const Limit *limit, int64_t count)
{
    bool is_report = strstr(limit->row, "report"), is_lua = strstr(limit->row, "Lua");
    const char *path = scratch_write("limit.large", "");
    assert_int_equal(truncate(path, count * (is_report ? 1000000 : 1 << 20)), 0);
    if (is_report)
        synthesis_read(&unit->arena, path, &(Synthesis){0}, &unit->diagnostic);
    else if (is_lua)
        kernel_file_open(path, &unit->diagnostic);
    else
        recording_read(&unit->arena, path, &unit->diagnostic);
    unit->diagnostic.failed = strstr(unit->diagnostic.text, " MB");
}

static void try_column(Unit *unit, const Limit *limit, int64_t count)
{
    (void)limit;
    Text text = {.arena = &unit->arena};
    text_append(&text, "tile,time_ms\n");
    for (int i = 0; i < count; i++)
        text_append(&text, "%d,1\n", i);
    recording_read(&unit->arena, scratch_write("limit.csv", text.bytes), &unit->diagnostic);
}

static void try_expression(Unit *unit, const Limit *limit, int64_t count)
{
    (void)limit;
    Text text = {.arena = &unit->arena};
    for (int i = 0; i <= count; i++)
        text_append(&text, "%s1", i ? " + " : "");
    const char *error = expression_parse(&unit->arena, text.bytes, &(Expression){0});
    if (error)
        diagnose(&unit->diagnostic, (Position){"limit.json", 0}, "%s; as its reader adds", error);
}

#define NEST                                                                                       \
    "local function nest(level) if level == 0 then y[0] = 1 return end "                           \
    "for _ in loop('l' .. level, 0, n) do nest(level - 1) end end "
#define TABLE                                                                                      \
    "local t = {} for i = 1, N do rawset(t, i, 1) end "                                            \
    "y[0] = whet.constant('t', f64, t)[p[0]]"
#define COPY "for i in loop('i', 0, n) do y[i] = x[i] end"

static const Limit limits[] = {
    {"Megabytes in a Lua file", try_large_file, "4 MB at most"},
    {"Lua's instructions, in one run of a file", .constant = LIMIT_INSTRUCTIONS},
    {"Seconds of processor time, in one run", .constant = LIMIT_SECONDS},
    {"Megabytes of Lua's memory, and again of traced IR", .constant = LIMIT_MEMORY >> 20},
    {"Arguments", try_kernel, "arguments at most", "for i = 15, N do k:size('s' .. i, 1) end"},
    {"Characters in a name", try_kernel, "letters", "k:size(('s'):rep(N), 1)"},
    {"Dimensions of an array", try_kernel, "dimensions at most",
     "local shape = {} for i = 1, N do shape[i] = 1 end k:input('s', f32, shape)"},
    {"A size", try_kernel, "must be at most", "k:size('s', N)"},
    {"Elements of an array", try_kernel, "elements at most", "k:input('s', u8, {N})"},
    {"Elements of a constant", try_kernel, "elements at most", .algorithm = TABLE, .is_slow = true},
    {"Elements of a constant, in Fortran", try_kernel, "Fortran", .algorithm = TABLE, "",
     .language = LANGUAGE_FORTRAN},
    {"Loops and conditions around a statement", try_kernel, "deep at most", NEST, "nest(N)"},
    {"Operators between an expression and its deepest leaf", try_kernel, "operators deep",
     .algorithm = "local sum = c for _ = 1, N do sum = sum * c end y[0] = sum"},
    {"Statements, as traced", try_kernel, "statements", .algorithm = "for _ = 1, N do y[0] = 1 end",
     .is_slow = true},
    {"Knobs", try_kernel, "knobs at most",
     "local knobs = {} for i = 1, N do knobs['k' .. i] = 1 end k:knobs(knobs)"},
    {"Values of a knob", try_kernel, "values",
     "local values = {} for i = 1, N do rawset(values, i, -i) end k:knobs{tile = values}"},
    {"A primitive's size, factor or distance", try_kernel, "whole number", .algorithm = COPY,
     "s:split('i', N)"},
    {"Loops and conditions around a statement, once scheduled", try_kernel, "nested loops",
     .algorithm = COPY, "local i = 'i' for _ = 2, N do i = s:split(i, 1) end"},
    {"Statements that unrolling writes, each copy counting as one more", try_kernel, "unroll it",
     .algorithm = "for i in loop('i', 0, (N + 1) // 2) do y[0] = x[0] end", "s:unroll('i')",
     .is_slow = true},
    {"Parts of a statement, with what conditions, bounds and `whet.select` share written out",
     try_kernel, "keep such values",
     .algorithm = "local v = x[0] for _ = 1, N > 100000 and 15 or 14 do v = v * v + c end "
                  "y[0] = whet.select(whet.lt(c, 1), v, 0)",
     ""},
    {"Megabytes of IR for one variant, with all its passes", .constant = LIMIT_VARIANT_MB},
    {"Gigabytes of one temporary, on a CPU", try_kernel, "would take more",
     .algorithm = "local t = whet.array('t', u8, {N << 30}) t[p[0]] = 1 d[0] = t[p[1]]", ""},
    {"Megabytes in a T1 file or a recorded space", try_large_file, "at most"},
    {"Values in a column of a recorded space", try_column, "cannot be a knob"},
    {"Levels of a T1 expression", try_expression, "nested too deeply"},
    {"Megabytes in a synthesis report", try_large_file, "far more", .is_slow = true},
};

/* The number in the row's second cell: 65,535 or 2^40. */
static int64_t stated(const char *page, const char *row)
{
    Arena arena = {0};
    const char *start = arena_format(&arena, "\n| %s | ", row);
    assert_contains(page, start);
    int64_t number = 0;
    const char *next = strstr(page, start) + strlen(start);
    for (; *next != ' ' && *next != '^'; next++)
        number = *next == ',' ? number : 10 * number + (*next - '0');
    arena_release(&arena);
    return *next == '^' ? (int64_t)1 << strtol(next + 1, NULL, 10) : number;
}

static bool holds(const Limit *limit, int64_t count, bool is_past)
{
    Unit unit = {0};
    limit->try(&unit, limit, count + is_past);
    const char *message = unit.diagnostic.text;
    bool is_explained = strstr(message, "limit.") && strstr(message, limit->wording);
    bool is_right = unit.diagnostic.failed == is_past && (!is_past || is_explained);
    if (!is_right)
        print_error("%s, %" PRId64 ": %s\n", limit->row, count + is_past,
                    unit.diagnostic.failed ? message : "it is accepted");
    unit_release(&unit);
    return is_right;
}

static void the_page_states_the_limits(void **state)
{
    (void)state;
    const char *page = support_read(TEST_SOURCE_DIR "/docs/limits.md");
    int failures = 0, rows = 0;
    for (const Limit *limit = limits; limit < limits + COUNT_OF(limits); limit++) {
        int64_t count = stated(page, limit->row);
        if (!limit->try) {
            assert_int_equal(count, limit->constant);
            continue;
        }
        failures += !holds(limit, count, true);
        failures += (!limit->is_slow || support_full()) && !holds(limit, count, false);
    }
    assert_int_equal(failures, 0);
    for (const char *row = page; (row = strstr(row, "\n| ")); row++)
        rows += strncmp(row, "\n| What |", strlen("\n| What |")) != 0;
    assert_int_equal(rows, COUNT_OF(limits));
}

/* The unit is made to look almost full, which spares the test the memory. */
static void a_variant_stops_at_its_limit_of_ir(void **state)
{
    (void)state;
    static const int64_t sizes[] = {12, 5};
    static const char *const schedules[] = {
        "s:unroll('i')", "while true do pcall(s.outline, s) end",
        "coroutine.wrap(function() while true do s:try(s.outline, s) end end)()"};
    for (int i = 0; i < COUNT_OF(schedules); i++) {
        Unit unit = {0};
        const char *source =
            arena_format(&unit.arena,
                         "%s k:algorithm(function() for i in loop('i', 0, 20000) do a[0] = a[0] * "
                         "i end end) k:schedule('cpu', {apply = function(s) %s end}) return k",
                         fixture_declarations, schedules[i]);
        KernelFile *file = kernel_file_open(scratch_write("full.lua", source), &unit.diagnostic);
        KernelSpace *space = kernel_file_space(file, &fixture_cpu, sizes, &unit.diagnostic);
        Schedule *schedule = NULL;
        unit.arena.bytes = (size_t)(LIMIT_VARIANT_MB - 1) << 20;
        assert_int_equal(kernel_file_trace(file, &unit, space, NULL, &schedule),
                         i ? TRACE_REJECTED : TRACE_OK);
        assert_true(!schedule || !lower(schedule, &(LowerOptions){.sizes = sizes}));
        assert_contains(unit.diagnostic.text,
                        "full.lua:1: this variant passed the limit of 2000 MB");
        kernel_space_release(space);
        kernel_file_close(file);
        unit_release(&unit);
    }
}

static void run_long_ago(lua_State *lua, void *unused)
{
    (void)unused;
    session_of(lua)->started = -LIMIT_SECONDS;
    luaL_loadstring(lua, "for i = 1, 100000 do end");
    lua_call(lua, 0, 0);
}

static void a_lua_run_stops_at_its_limit_of_time(void **state)
{
    (void)state;
    Sources sources = {0};
    Unit unit = {0};
    Session session;
    assert_non_null(sources_load_path(&sources, scratch_write("slow.lua", ""), &unit.diagnostic));
    session_open(&session, &sources, &unit);
    assert_int_equal(session_run(&session, run_long_ago, NULL, &unit.diagnostic), TRACE_MISTAKE);
    assert_contains(unit.diagnostic.text, "slow.lua: Lua passed its limit of 60 seconds; look for");
    session_close(&session);
    unit_release(&unit);
    arena_release(&sources.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_states_the_limits),
        cmocka_unit_test(a_variant_stops_at_its_limit_of_ir),
        cmocka_unit_test(a_lua_run_stops_at_its_limit_of_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
