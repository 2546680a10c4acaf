/* The shipped boards, users' own, and each mistake in a board file at its line. */
#include "dsl/board_file.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char small_board[] =
    "return {\n"
    "  part = 'xc7z020clg400-1',\n"
    "  clock_mhz = 100,\n"
    "  device = {dsp = 220, bram18k = 280, lut = 53200, ff = 106400},\n"
    "  dies = {\n"
    "    {dsp = 100, bram18k = 140, lut = 26000, ff = 53000},\n"
    "    {dsp = 120, bram18k = 130, lut = 25000, ff = 52000},\n"
    "  },\n"
    "  memory = {\n"
    "    {name = 'DDR[%d]', kind = 'ddr', count = 2, megabytes = 512, gb_per_second = 2.1},\n"
    "  },\n"
    "  host_gb_per_second = 4,\n"
    "}\n";

static Target load(const char *board)
{
    Target target;
    Diagnostic diagnostic = {0};
    if (!board_file_load(board, &target, &diagnostic))
        fail_msg("%s", diagnostic.text);
    return target;
}

static const char *replace_all(Arena *arena, const char *text, const char *old, const char *new)
{
    const char *found = strstr(text, old);
    return found ? arena_format(arena, "%.*s%s%s", (int)(found - text), text, new,
                                replace_all(arena, found + strlen(old), old, new))
                 : text;
}

static void shipped(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int dsp, dies, banks, gb_per_second;
    } boards[] = {{"ia420f", 4510, 1, 2, 38}, {"kv260", 1248, 1, 4, 19},  {"u200", 6840, 3, 4, 77},
                  {"u250", 12288, 4, 4, 77},  {"u280", 9024, 3, 34, 498}, {"u50", 5952, 2, 32, 316},
                  {"u55c", 9024, 3, 32, 460}, {"zcu102", 2520, 1, 4, 17}};
    Arena arena = {0};
    NameList names = board_file_names(&arena);
    assert_int_equal(names.count, COUNT_OF(boards));
    for (int i = 0; i < names.count; i++) {
        Target target = load(names.items[i]);
        assert_string_equal(target.board.name, boards[i].name);
        assert_int_equal(target.family, FAMILY_FPGA);
        assert_int_equal(target.language, i ? LANGUAGE_HLS : LANGUAGE_OPENCL);
        assert_int_equal(target.board.device.of[RESOURCE_DSP], boards[i].dsp);
        assert_int_equal(target.board.die_count, boards[i].dies);
        assert_int_equal(target.board.bank_count, boards[i].banks);
        assert_int_equal((int)(target.board.memory_bytes_per_second / 1e9),
                         boards[i].gb_per_second);
        assert_contains(target.board.unconfirmed, "clock_mhz");
    }
    arena_release(&arena);

    Board u280 = load("U280").board;
    assert_string_equal(u280.banks[31].name, "HBM[31]");
    assert_string_equal(u280.banks[33].name, "DDR[1]");
    assert_int_equal(u280.banks[33].die, 1);
    assert_int_equal(board_budget(&u280, 0).of[RESOURCE_DSP], 2186);
    assert_string_equal(load("IA-420f").board.name, "ia420f");
}

static void own_files(void **state)
{
    (void)state;
    Board board = load(scratch_write("boards/pynq.lua", small_board)).board;
    assert_string_equal(board.title, "pynq");
    assert_string_equal(board.banks[1].name, "DDR[1]");
    assert_int_equal(board.banks[1].bytes, 512 << 20);
    assert_int_equal(board.dies[1].of[RESOURCE_DSP], 120);
    assert_int_equal(board.tool_version, 20231);

    scratch_write("boards/u280.lua", "local board = require 'whet.boards.u280'\n"
                                     "board.tool_version, board.ceiling = 2021.1, {dsp = 1}\n"
                                     "return board");
    setenv("WHET_BOARDS", scratch_path("boards"), 1);
    board = load("u280").board;
    assert_int_equal(board.tool_version, 20211);
    assert_int_equal(board_budget(&board, 0).of[RESOURCE_DSP], 2733);

    Target target;
    Diagnostic diagnostic = {0};
    assert_false(board_file_load("u290", &target, &diagnostic));
    assert_contains(diagnostic.text, "no board 'u290'");
    assert_contains(diagnostic.text, "ia420f, kv260, pynq, u200, u250, u280, u50, u55c, zcu102");
    unsetenv("WHET_BOARDS");
}

static void as_people_save_it(void **state)
{
    (void)state;
    Arena arena = {0};
    const char *texts[] = {replace_all(&arena, small_board, "\n", "\r\n"),
                           replace_all(&arena, small_board, "\n", "\r"),
                           replace_all(&arena, small_board, "dsp = 220", "[\"dsp\"] = 2.2e2"),
                           arena_format(&arena, "\xEF\xBB\xBF-- M\xFCller's\n%s", small_board)};
    Board clean = load(scratch_write("board.lua", small_board)).board;
    for (int i = 0; i < COUNT_OF(texts); i++) {
        Board board = load(scratch_write("board.lua", texts[i])).board;
        assert_string_equal(board.part, clean.part);
        assert_memory_equal(&board.device, &clean.device, sizeof clean.device);
        assert_int_equal(board.bank_count, clean.bank_count);
    }
    arena_release(&arena);
}

static void mistakes(void **state)
{
    (void)state;
    static const struct {
        const char *old, *new;
        int line;
        const char *wording;
    } cases[] = {
        {"100,\n  device", "100\n  device", 4, "'}' expected"},
        {"return {", "local board = {", 0, "must return a table"},
        {"clock_mhz", "clock", 3, "the board has no option \"clock\"; it has title, vendor"},
        {"  clock_mhz = 100,\n", "", 1, "'clock_mhz' is missing; give a number from 10 to 2000"},
        {"100,\n  device", "'100 MHz',\n  device", 3, "from 10 to 2000, not \"100 MHz\""},
        {"100,\n  device", "0/0,\n  device", 3, "'clock_mhz' must be a number"},
        {"'xc7z020clg400-1'", "'x; exec rm'", 2, "letters, digits and marks (-_.)"},
        {"'xc7z020clg400-1'", "xc7z020", 2, "'xc7z020' is not declared"},
        {"lut = 53200", "lut = 53,200", 4, "digits"},
        {"lut = 53200", "lut = 53.2", 4, "'device.lut' must be a whole number"},
        {"lut = 53200", "lut = 0", 4, "'device.lut' must be a whole number from 1000"},
        {"dsp = 120", "dsp = 221", 7, "'dies[2].dsp' must be a whole number from 0 to 220"},
        {"dsp = 120, ", "", 7, "'dies[2].dsp' is missing"},
        {"'ddr'", "'sram'", 10, "the choices are hbm, ddr"},
        {"DDR[%d]", "DDR", 10, "put one %d where the bank's number goes"},
        {"DDR[%d]", "DDR[%s]", 10, "put one %d where the bank's number goes"},
        {"count = 2", "count = 2, die = 3", 10,
         "'memory[1].die' must be a whole number from 1 to 2"},
        {"count = 2", "count = 65", 10, "from 1 to 64"},
        {"2.1", "2.1e9", 10, "'memory[1].gb_per_second' must be a number from 0.01 to 10000"},
        {"  host_gb_per_second = 4,\n", "", 1, "'host_gb_per_second' is missing"},
        {"= 4,", "= 4, port_bits = 96,", 12, "'port_bits' must be a power of two"},
        {"= 4,", "= 4, tool_version = 'new',", 12, "such as \"2023.1\""},
        {"= 4,", "= 4, unconfirmed = {'clok'},", 12, "one of the board's fields"},
        {"return {", "while true do end return {", 1, "million instructions"},
    };
    Arena arena = {0};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *path = scratch_write(
            "broken.lua", replace_all(&arena, small_board, cases[i].old, cases[i].new));
        Target target;
        Diagnostic diagnostic = {0};
        assert_false(board_file_load(path, &target, &diagnostic));
        assert_contains(diagnostic.text, cases[i].line
                                             ? arena_format(&arena, "%s:%d: ", path, cases[i].line)
                                             : arena_format(&arena, "%s: ", path));
        assert_contains(diagnostic.text, cases[i].wording);
    }
    arena_release(&arena);
}

static void clocks(void **state)
{
    (void)state;
    Board board = load("u280").board;
    Diagnostic diagnostic = {0};
    assert_true(board_set_clock(&board, 250, &diagnostic));
    assert_false(board_set_clock(&board, 900, &diagnostic));
    assert_contains(diagnostic.text, "no clock of 900 MHz; choose one from 10 to 500");
    assert_true(board.clock_mhz == 250 && board.usual_clock_mhz == 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shipped), cmocka_unit_test(own_files),
                                       cmocka_unit_test(as_people_save_it),
                                       cmocka_unit_test(mistakes), cmocka_unit_test(clocks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
