/* Lua text: kernel files and boards. */
#include "autotune/space/space.h"
#include "backends/fpga/model/estimate.h"
#include "core/print/print.h"
#include "dsl/board_file.h"
#include "dsl/guard/rewrite.h"
#include "dsl/native.h"
#include "dsl/state/sources.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/fixture.h"

#include <lauxlib.h>
#include <string.h>

#define LUA_WORDS                                                                                  \
    "( ) { } [ ] [[ ]] --[=[ ]=] , ; . : .. ... = == ~= < + - * // % ^ # \" ' \\ \n \r nil true "  \
    "not and or local function end if then else for in do return break goto ::a:: <const> {} "     \
    "math.huge 0/0 "

static bool generate(Schedule *schedule, const int64_t *sizes)
{
    const Program *program = lower(schedule, &(LowerOptions){.sizes = sizes});
    if (!program)
        return false;
    Unit *unit = schedule->unit;
    FUZZ_REQUIRE(print_program(unit, program, "entry").code && !unit->diagnostic.failed);
    if (schedule->target->family == FAMILY_FPGA) {
        const char *explanation;
        Estimate estimate = estimate_design(unit, program, &explanation);
        FUZZ_REQUIRE(estimate.cycles >= 0 && estimate.fits == !*estimate.refusal);
    }
    return true;
}

static bool make_variant(KernelFile *file, Unit *unit, const KernelSpace *space, bool is_general)
{
    Space *points = space_create(&unit->arena, space->knobs, space->constraints, &unit->diagnostic);
    if (!points)
        return false;
    KnobValue values[POINT_MAX_KNOBS];
    Point point = space_sample(points, &(Random){kernel_file_source(file, 0)->length});
    point_values(space->knobs, &point, values);
    const Native *native;
    Schedule *schedule;
    if (kernel_file_native_language(file, space->target) != NATIVE_NONE)
        return kernel_file_native(file, unit, space, values, &native) == TRACE_OK;
    return kernel_file_trace(file, unit, space, values, &schedule) == TRACE_OK &&
           generate(schedule, is_general ? NULL : space->sizes);
}

static bool make_data(KernelFile *file, Unit *unit, const int64_t *sizes)
{
    const Kernel *kernel = kernel_file_signature(file);
    void **buffers = UNIT_NEW(unit, void *, kernel->arguments.count);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Array *array = kernel->arguments.items[i].array;
        double elements = 1;
        for (int j = 0; array && j < array->rank; j++) {
            const Expr *extent = kernel_file_evaluate(file, sizes, array->shape[j]);
            elements *= expr_is_constant(extent) ? (double)extent->integer : 0;
            if (elements < 1 || elements > 1000)
                return true;
        }
        if (array)
            buffers[i] = arena_allocate(&unit->arena, (size_t)elements * type_bytes(array->type));
    }
    return kernel_file_make_data(file, sizes, 1, buffers, &unit->diagnostic);
}

static bool use_kernel(KernelFile *file, const Target *target, bool is_general,
                       Diagnostic *diagnostic)
{
    Unit unit = {0};
    const Kernel *kernel = kernel_file_signature(file);
    LIST(int64_t) sizes = {0};
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            UNIT_PUSH(&unit, sizes, kernel->arguments.items[i].default_value->integer);
    KernelSpace *space = kernel_file_space(file, target, sizes.items, &unit.diagnostic);
    bool used = space && make_data(file, &unit, sizes.items) &&
                make_variant(file, &unit, space, is_general);
    *diagnostic = unit.diagnostic;
    kernel_space_release(space);
    unit_release(&unit);
    return used;
}

bool fuzz_read_kernel(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    static Target amd, altera;
    if (!amd.board.die_count) {
        amd = fixture_board("u50");
        altera = fixture_board("ia420f");
    }
    KernelFile *file = kernel_file_open(path, diagnostic);
    if (!file)
        return false;
    const char *text = kernel_file_source(file, 0)->text;
    const char *line = arena_format(arena, "%.*s", (int)strcspn(text, "\n"), text);
    Target target = strstr(line, "amd")      ? amd
                    : strstr(line, "altera") ? altera
                    : strstr(line, "gpu")    ? fixture_gpu
                                             : fixture_cpu;
    if (target.family == FAMILY_CPU && strstr(line, "fortran"))
        target.language = LANGUAGE_FORTRAN;
    if (target.family == FAMILY_GPU && strstr(line, "cuda"))
        target.language = LANGUAGE_CUDA;
    bool is_general = target.family != FAMILY_FPGA && strstr(line, "general");
    bool used = use_kernel(file, &target, is_general, diagnostic);
    /* Whatever the algorithm, a Lua error in a scheduler is whet's fault. */
    FUZZ_REQUIRE(!strstr(diagnostic->text, "whet/automatic"));
    kernel_file_close(file);
    return used;
}

static Bytes sample_source(Arena *arena, Random *random)
{
    static const char *const targets[] = {"cpu", "fortran", "gpu", "amd"};
    return fuzz_text(arena_format(
        arena,
        "-- %s\n"
        "local whet = require 'whet'\n"
        "local k <const> = whet.kernel [[blur]] --[==[ a ]] comment ]==]\n"
        "local n, weights = k:size('n', 24, {max = 0x1p10}), {[-1] = .25, [0] = 5e-1; 0.25}\n"
        "local x, y = k:input('x', whet.f32, {n}), k:output(\"\\x79\", whet.f32, {n})\n"
        "function weights.at(self, i) return self[i] ~= nil and self[i] or -1 end\n"
        "k:knobs {taps = {1, 0}}\n"
        "k:algorithm(function(knob, ...)\n"
        "  for i in whet.loop('i', 0, n) do\n"
        "    local sum, t = 0, {}\n"
        "    for tap = -knob.taps, knob.taps do\n"
        "      if not (tap == 2) then t[#t + 1], sum = tap, sum + weights:at(tap) * x[(i + tap) %% "
        "n]\n"
        "      elseif t[1] then goto skip else break end\n"
        "      ::skip::\n"
        "    end\n"
        "    repeat local done = true until done\n"
        "    y[i] = sum\n"
        "  end\n"
        "end)\n"
        "for _, family in pairs {'cpu', 'fpga'} do k:schedule(family, {knobs = {tile = {4, 8}},\n"
        "  where = function(tile, n) return tile <= n end,\n"
        "  apply = function(s, knob) s:unroll((select(2, s:split('i', knob.tile)))) end}) end\n"
        "return k\n",
        targets[random_below(random, COUNT_OF(targets))]));
}

/* Whatever Lua can parse, it can parse with the guards in it, unless they pass a limit of Lua's. */
static bool read_source(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    Bytes text;
    FUZZ_REQUIRE(file_read(arena, path, &text, diagnostic));
    lua_State *lua = luaL_newstate();
    if (luaL_loadbufferx(lua, text.data, strlen(text.data), "=", "t") == LUA_OK &&
        luaL_loadstring(lua, guard_rewrite(arena, text.data)) != LUA_OK)
        FUZZ_REQUIRE(strstr(lua_tostring(lua, -1), "too many") ||
                     strstr(lua_tostring(lua, -1), "overflow"));
    lua_close(lua);
    return fuzz_read_kernel(arena, path, diagnostic);
}

const FuzzSubject fuzz_source = {
    "source",   "kernel.lua", 300, sample_source, LUA_WORDS "whet k n x y i s t sum knob weights",
    read_source};

static Bytes sample_board(Arena *arena, Random *random)
{
    LIST(Bytes) boards = {0};
    for (const SourceFile *file = embedded_files; file->name; file++)
        if (strstr(file->name, "/boards/"))
            LIST_PUSH(arena, boards, fuzz_text(strstr(file->text, "return {")));
    return boards.items[random_below(random, boards.count)];
}

/* A board that is accepted must be one that the model can work with. */
static bool read_board(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    static KernelFile *file;
    Target target;
    if (!board_file_load(path, &target, diagnostic))
        return false;
    if (!file)
        file = kernel_file_open(
            scratch_write("scale.lua",
                          fixture_algorithm("for i in loop('i', 0, n) do y[i] = c * x[i] end")),
            diagnostic);
    Unit unit = {0};
    Schedule *schedule = NULL;
    FUZZ_REQUIRE(file && kernel_file_trace_reference(file, &unit, &target, &schedule) == TRACE_OK);
    generate(schedule, (const int64_t[]){1000, 5});
    unit_release(&unit);
    (void)arena;
    return true;
}

const FuzzSubject fuzz_board = {
    "board",
    "board.lua",
    300,
    sample_board,
    LUA_WORDS "%d %s %n dies device memory count die kind hbm ddr altera dsp lut megabytes name",
    read_board};
