/* Each mechanism of the FPGA model, on a kernel small enough to count by hand. */
#include "backends/fpga/model/estimate.h"
#include "dsl/board_file.h"
#include "dsl/kernel_file.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>

/* Every array is behind a RAM port, unless the schedule starts by choosing others. */
static const char kernel_format[] =
    "local whet = require 'whet'\n"
    "local f32, i32, loop = whet.f32, whet.i32, whet.loop\n"
    "local k = whet.kernel 'k'\n"
    "local n = %d\n"
    "local x, p, y = k:input('x', f32, {n}), k:input('p', i32, {n}), k:inout('y', f32, {n})\n"
    "k:algorithm(function() %s end)\n"
    "k:schedule('fpga', {apply = function(s) %s %s end})\n"
    "return k\n";

typedef struct {
    const char *algorithm, *schedule;
    int size;          /* 1024 unless given */
    const char *board; /* the U280 unless given */
    double clock_mhz;
    int tool_version;
} Trial;

static char explanation[8192];

static Estimate estimate(Trial trial)
{
    char source[4096];
    snprintf(source, sizeof source, kernel_format, trial.size ? trial.size : 1024, trial.algorithm,
             strstr(trial.schedule, "'axi'") ? ""
                                             : "s:port(x, 'ram') s:port(p, 'ram') s:port(y, 'ram')",
             trial.schedule);
    Unit unit = {0};
    Target target;
    assert_true(board_file_load(trial.board ? trial.board : "u280", &target, &unit.diagnostic));
    assert_true(!trial.clock_mhz ||
                board_set_clock(&target.board, trial.clock_mhz, &unit.diagnostic));
    target.board.tool_version = trial.tool_version ? trial.tool_version : target.board.tool_version;

    static const int64_t no_sizes[1];
    KernelFile *file = kernel_file_open(scratch_write("kernel.lua", source), &unit.diagnostic);
    KernelSpace *space = file ? kernel_file_space(file, &target, no_sizes, &unit.diagnostic) : NULL;
    Schedule *schedule = NULL;
    const Program *program =
        space && kernel_file_trace(file, &unit, space, NULL, &schedule) == TRACE_OK
            ? lower(schedule, &(LowerOptions){.sizes = no_sizes})
            : NULL;
    if (!program)
        fail_msg("%s", unit.diagnostic.text);
    const char *text = NULL;
    Estimate result = estimate_design(&unit, program, &text);
    snprintf(explanation, sizeof explanation, "%s", text);
    kernel_space_release(space);
    kernel_file_close(file);
    unit_release(&unit);
    return result;
}

/* Filling and starting a pipeline add a little to what its iterations take. */
#define assert_cycles(estimate, least, slack)                                                      \
    assert_in_range((estimate).cycles, least, (least) + (slack))

static const char sum[] = "local s = whet.var(f32, 0, 'total')\n"
                          "for k in loop('k', 0, n) do s.v = s.v + x[k] end y[0] = s.v";
static const char scale[] = "for i in loop('i', 0, n) do y[i] = x[i] * 3 end";

static void a_sum_waits_for_the_adder(void **state)
{
    (void)state;
    Estimate plain = estimate((Trial){sum, "s:pipeline('k')"});
    assert_contains(plain.limit, "II 7: the sum in loop k waits for the adder");
    assert_cycles(plain, 7 * 1024, 10);
    assert_int_equal(plain.resources.of[RESOURCE_DSP], 2);
    assert_true(plain.seconds == (double)plain.cycles / 300e6);

    Estimate unrolled = estimate((Trial){sum, "s:pipeline('k') s:unroll('k', 4)"});
    assert_contains(unrolled.limit, "II 28: the sum in loop k waits for 4 adders in a row");
    assert_cycles(estimate((Trial){sum, "s:pipeline('k', 1, {reduce = 'private'})"}), 1024, 150);
    assert_contains(estimate((Trial){sum, "s:pipeline('k')", .clock_mhz = 330}).limit, "II 10:");
    assert_contains(estimate((Trial){sum, "s:pipeline('k')", .clock_mhz = 100}).limit, "II 3:");
    assert_contains(estimate((Trial){sum, "s:pipeline('k', 9)"}).limit, "II 9: loop k runs at the");
}

static void partial_sums_cover_the_adder_at_any_clock(void **state)
{
    (void)state;
    static const char wide_sum[] = "local s = whet.var(whet.f64, 0)\n"
                                   "for k in loop('k', 0, n) do s.v = s.v + x[k] end y[0] = s.v";
    static const char *const boards[] = {"u280", "ia420f"};
    for (int i = 0; i < COUNT_OF(boards); i++)
        for (int clock_mhz = 100; clock_mhz <= 500; clock_mhz += 100) {
            Trial trial = {wide_sum, "s:port(x, 'axi') s:pipeline('k', 1, {reduce = 'private'})",
                           1 << 14, boards[i], clock_mhz};
            assert_cycles(estimate(trial), 1 << 14, 500);
        }
}

static void the_releases_differ(void **state)
{
    (void)state;
    Trial trial = {sum, "s:pipeline('k') s:unroll('k', 2)", .clock_mhz = 100};
    assert_contains(estimate(trial).limit, "II 8:");
    trial.tool_version = 20211;
    assert_contains(estimate(trial).limit, "II 7:");
}

static void recurrences(void **state)
{
    (void)state;
    static const struct {
        const char *algorithm, *limit;
    } cases[] = {
        {"local s = whet.var(i32, 0) for i in loop('i', 0, n) do s.v = s.v + p[i] end y[0] = s.v",
         "II 1:"},
        /* A load takes 2 cycles, a multiplier 4 and a store 1. */
        {"for i in loop('i', 1, n) do y[i] = y[i - 1] * x[i] end",
         "II 7: the next value of y in loop i waits for the multiplier"},
        {"for i in loop('i', 4, n) do y[i] = y[i - 4] * x[i] end", "II 2:"},
        {"for i in loop('i', 0, n - 1) do y[i] = y[i + 1] * x[i] end", "II 1:"},
        {"for i in loop('i', 0, n) do y[p[i] % n] = y[p[i] % n] + x[i] end", "II 10:"},
        /* Two registers in a ring give the adder two iterations. */
        {"local a, b = whet.var(f32, 0), whet.var(f32, 0) for i in loop('i', 0, n) do\n"
         "a.v, b.v = b.v, a.v + x[i] end y[0] = a.v + b.v",
         "II 4:"},
        /* A window that only shifts is no cycle. */
        {"local a, b = whet.var(f32, 0), whet.var(f32, 0) for i in loop('i', 0, n) do\n"
         "y[i] = b.v b.v = a.v * 3 a.v = x[i] / 7 end",
         "II 1:"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(estimate((Trial){cases[i].algorithm, "s:pipeline('i')"}).limit,
                        cases[i].limit);
}

static void ports_and_banks(void **state)
{
    (void)state;
    Estimate narrow = estimate((Trial){scale, "s:pipeline('i') s:unroll('i', 8)"});
    assert_contains(narrow.limit, "II 4: 8 accesses to x in loop i take turns at its ports");
    assert_int_equal(narrow.resources.of[RESOURCE_DSP], 2 * 3);
    Estimate wide =
        estimate((Trial){scale, "s:pipeline('i') s:unroll('i', 8)\n"
                                "s:partition(x, {factor = 4}) s:partition(y, {factor = 4})"});
    assert_cycles(wide, 1024 / 8, 12);
    assert_int_equal(wide.resources.of[RESOURCE_DSP], 8 * 3);
    assert_contains(estimate((Trial){scale, "s:pipeline('i') s:unroll('i', 8)\n"
                                            "s:partition(x, {kind = 'block', factor = 4})\n"
                                            "s:partition(y, {factor = 4})"})
                        .limit,
                    "II 4: 8 accesses to x in loop i take turns at the ports of one bank");
}

static void loops_left_to_the_tool(void **state)
{
    (void)state;
    static const char nest[] = "for i in loop('i', 0, 32) do for j in loop('j', 0, 32) do\n"
                               "y[32 * i + j] = x[32 * j + i] * 3 end end";
    assert_contains(estimate((Trial){nest, ""}).limit, "II 16: 32 accesses to x in loop i");
    assert_cycles(estimate((Trial){nest, "s:unroll('j', 1)"}), 1024, 12);
    assert_contains(explanation, "pipelined by the tool, depth 7, flattened with 1 loop around it");
    assert_cycles(estimate((Trial){nest, "s:pipeline('i', false)"}), 1024, 12);
    Estimate serial = estimate((Trial){nest, "s:pipeline('j', false)"});
    assert_cycles(serial, 1024 * 7, 40);
    assert_contains(serial.limit, "no pipeline");
}

static void a_factor_that_unrolls_in_full(void **state)
{
    (void)state;
    static const char nest[] = "for i in loop('i', 0, 256) do for j in loop('j', 0, 4) do\n"
                               "y[4 * i + j] = x[4 * i + j] * 3 end end";
    Estimate whole = estimate((Trial){nest, "s:pipeline('j') s:unroll('j', 4)"});
    assert_contains(whole.limit, "II 2: 4 accesses to x in loop i");
    assert_cycles(whole, 2 * 256, 12);
}

static void a_memory_that_the_tool_copies(void **state)
{
    (void)state;
    /* Copies serve 64 reads in 4 cycles, but each must take every write. */
    estimate((Trial){"local t = whet.array('t', f32, {n})\n"
                     "for i in loop('i', 0, 16) do for j in loop('j', 0, 64) do\n"
                     "t[64 * i + j] = x[64 * i + j] end end\n"
                     "for a in loop('a', 0, 16) do local s = whet.var(f32, 0)\n"
                     "for b in loop('b', 0, 64) do s.v = s.v + t[16 * b + a] end y[a] = s.v end",
                     ""});
    assert_contains(explanation, "II 64: 64 accesses to t in loop i");
    assert_contains(explanation, "II 4: 64 accesses to t in loop a");
    assert_contains(explanation, "t: 1 bank, 15 copies to read from, 30 bram18k");
}

static void trips_that_vary(void **state)
{
    (void)state;
    Estimate triangle = estimate(
        (Trial){"for i in loop('i', 0, n) do for j in loop('j', 0, i) do y[j] = x[j] end end",
                "s:pipeline('j')"});
    assert_cycles(triangle, 1024 * 1023 / 2, 1024 * 6);
    estimate((Trial){"for j in loop('j', 0, whet.clamp(p[0], 0, n)) do y[j] = x[j] end", ""});
    assert_contains(explanation, "16 iterations (a guess: the data decide)");
    assert_contains(explanation, "; the length of loop j is a guess");
}

static void memory_traffic(void **state)
{
    (void)state;
    enum { SIZE = 1 << 20, WORDS = SIZE / 16 };
    static const char format[] =
        "s:port(x, 'axi', {width = 512, bank = %s}) s:port(y, 'axi', {width = 512, bank = %s})\n"
        "local tile, inner = s:split('i', 16384)\n"
        "local word, lane = s:split(inner, 16)\n"
        "s:stage(x, tile, {buffers = %d}) s:stage(y, tile, {buffers = %d})\n"
        "s:unroll(lane) s:pipeline(word) %s";
    char schedule[512];
    snprintf(schedule, sizeof schedule, format, "1", "2", 2, 2, "s:dataflow(tile)");
    Estimate overlapped = estimate((Trial){scale, schedule, SIZE});
    /* A channel sustains 0.9 of 14.375 GB/s, which is 43 bytes in a cycle. */
    assert_cycles(overlapped, 4 * SIZE / 44, 4 * SIZE / 44 / 10);
    assert_contains(overlapped.limit, "memory: ");
    assert_int_equal(overlapped.memory_bytes, 2 * 4 * SIZE);
    assert_contains(explanation, "process load_x");

    snprintf(schedule, sizeof schedule, format, "1", "1", 2, 2, "s:dataflow(tile)");
    Estimate shared = estimate((Trial){scale, schedule, SIZE});
    assert_cycles(shared, 8 * SIZE / 44, 8 * SIZE / 44 / 10);
    assert_string_equal(shared.limit, "memory: the bank HBM[0] is busy all the time");

    snprintf(schedule, sizeof schedule, format, "1", "2", 1, 1, "");
    assert_cycles(estimate((Trial){scale, schedule, SIZE}), 8 * SIZE / 44 + WORDS, WORDS / 3);

    Estimate strided = estimate((Trial){"for i in loop('i', 0, n // 2) do y[i] = x[2 * i] end",
                                        "s:port(x, 'axi') s:pipeline('i')", SIZE});
    assert_contains(strided.limit, "waits for short bursts of x");
    assert_true(strided.cycles > 4 * SIZE / 2);
}

static void bursts_run_on_through_outer_loops(void **state)
{
    (void)state;
    static const char format[] = "for i in loop('i', 0, 4096) do for j in loop('j', 0, 2) do\n"
                                 "y[%d * i + j] = 1 end end";
    static const char schedule[] = "s:port(y, 'axi') s:pipeline('j')";
    char algorithm[256];
    snprintf(algorithm, sizeof algorithm, format, 2);
    assert_cycles(estimate((Trial){algorithm, schedule, 1 << 14}), 2 * 4096, 100);
    /* Each burst of two now costs a bank the time of 192 bytes, or a 16th of the latency. */
    snprintf(algorithm, sizeof algorithm, format, 4);
    Estimate gaps = estimate((Trial){algorithm, schedule, 1 << 14});
    assert_cycles(gaps, 4096 * 72 / 16, 100);
    assert_contains(gaps.limit, "short bursts of y");
}

static void explanations(void **state)
{
    (void)state;
    static const char tiles[] = "s:port(x, 'axi', {width = 64}) s:port(y, 'axi', {width = 64})\n"
                                "local tile, inner = s:split('i', 4096) s:stage(x, tile)\n"
                                "s:stage(y, tile) s:pipeline(inner)";
    static const struct {
        Trial trial;
        const char *limit, *remedy;
    } cases[] = {
        {{sum, "s:pipeline('k')"}, "waits for the adder", "{reduce = \"private\"}"},
        {{scale, "s:pipeline('i') s:unroll('i', 8)"}, "take turns", "partition the array"},
        {{scale, "s:pipeline('i') s:unroll('i', 2)"},
         "II 1: loop i does 2 operations a cycle, with ",
         "unroll further"},
        {{scale, tiles, 1 << 16}, "; other steps take 51% of the time", "overlap the steps"},
        {{"for i in loop('i', 0, n) do y[i] = x[i] end", "s:port(x, 'axi') s:pipeline('i')"},
         "port width: loop i moves a word of y in every cycle",
         "widen the port"},
        {{"for i in loop('i', 1, n) do y[i] = y[i - 1] + 1 end",
          "s:port(y, 'axi') s:pipeline('i')"},
         "each load of y in loop i waits for an earlier store to reach memory",
         "stage the array on the chip"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(estimate(cases[i].trial).limit, cases[i].limit);
        assert_contains(strstr(explanation, "to go faster: "), cases[i].remedy);
    }
}

static void host_transfers(void **state)
{
    (void)state;
    Trial trial = {scale, "s:port(x, 'axi') s:pipeline('i')", 3 << 20};
    /* x goes in, and y both ways: three copies of 12 MB, at 12 GB/s. */
    assert_in_range(estimate(trial).transfer_seconds * 1e6, 3145, 4400);
    trial.board = "zcu102";
    assert_true(estimate(trial).transfer_seconds == 0);
}

static void units_and_dies(void **state)
{
    (void)state;
    static const char format[] = "s:port(x, 'axi') local unit, i = s:split('i', {parts = 3})\n"
                                 "s:replicate(unit, {dies = %s}) s:pipeline(i)";
    char schedule[256];
    snprintf(schedule, sizeof schedule, format, "{1, 3, 3}");
    Estimate three = estimate((Trial){scale, schedule, 3 << 14});
    assert_int_equal(three.units, 3);
    assert_cycles(three, 1 << 14, 250);
    assert_int_equal(three.dies[0].of[RESOURCE_DSP], 3);
    assert_int_equal(three.dies[1].of[RESOURCE_DSP], 0);
    assert_int_equal(three.dies[2].of[RESOURCE_DSP], 6);
    assert_int_equal(three.resources.of[RESOURCE_DSP], 9);
}

static void what_does_not_fit(void **state)
{
    (void)state;
    Trial trial = {scale,
                   "s:pipeline('i') s:unroll('i', 512)\n"
                   "s:partition(x, {factor = 512}) s:partition(y, {factor = 512})",
                   4096};
    assert_true(estimate(trial).fits);
    trial.clock_mhz = 450;
    assert_contains(estimate(trial).refusal,
                    "die 1 of the u280 needs 1536 dsp, and a design at 450 MHz may use 971");
    trial = (Trial){trial.algorithm, trial.schedule, trial.size, "kv260"};
    assert_false(estimate(trial).fits);

    assert_contains(estimate((Trial){scale, "s:port(x, 'axi', {bank = 1})", 1 << 27}).refusal,
                    "the bank HBM[0] would hold");
    assert_contains(estimate((Trial){scale, "s:port(x, 'axi')", 1 << 30, "kv260"}).refusal,
                    "and the kv260 has 4096");
    assert_contains(estimate((Trial){scale, "s:unroll('i', 90000)", 1 << 20}).refusal,
                    "unrolling makes more than 250000 operations");
}

static void what_cannot_be_linked(void **state)
{
    (void)state;
    static const char format[] = "s:replicate((s:split('i', {parts = %d})), {dies = 3})\n"
                                 "s:port(x, 'axi', {bank = %s})";
    char schedule[256];
    snprintf(schedule, sizeof schedule, format, 10, "1");
    assert_true(estimate((Trial){scale, schedule, 1 << 12}).fits);
    snprintf(schedule, sizeof schedule, format, 16, "1");
    assert_contains(estimate((Trial){scale, schedule, 1 << 12}).refusal,
                    "the bank HBM[0] would have 16 AXI masters, and takes 15");
    snprintf(schedule, sizeof schedule, format, 11, "1");
    assert_contains(estimate((Trial){scale, schedule, 1 << 12}).refusal,
                    "the HBM would have 33 AXI masters, and takes 32");
}

static void the_pareto_front(void **state)
{
    (void)state;
    static const Estimate designs[] = {
        {.seconds = 2, .utilisation = 0.5, .fits = true},
        {.seconds = 1, .utilisation = 1.5},
        {.seconds = 3, .utilisation = 0.5, .fits = true},
        {.seconds = 4, .utilisation = 0.1, .fits = true},
        {.seconds = 2, .utilisation = 0.5, .fits = true},
        {.seconds = 2, .utilisation = 0.6, .fits = true},
    };
    static const bool expected[] = {true, false, false, true, false, false};
    bool on_front[COUNT_OF(designs)];
    estimate_pareto_front(designs, COUNT_OF(designs), on_front);
    assert_memory_equal(on_front, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sum_waits_for_the_adder),
                                       cmocka_unit_test(partial_sums_cover_the_adder_at_any_clock),
                                       cmocka_unit_test(the_releases_differ),
                                       cmocka_unit_test(recurrences),
                                       cmocka_unit_test(ports_and_banks),
                                       cmocka_unit_test(loops_left_to_the_tool),
                                       cmocka_unit_test(a_factor_that_unrolls_in_full),
                                       cmocka_unit_test(a_memory_that_the_tool_copies),
                                       cmocka_unit_test(trips_that_vary),
                                       cmocka_unit_test(memory_traffic),
                                       cmocka_unit_test(bursts_run_on_through_outer_loops),
                                       cmocka_unit_test(explanations),
                                       cmocka_unit_test(host_transfers),
                                       cmocka_unit_test(units_and_dies),
                                       cmocka_unit_test(what_does_not_fit),
                                       cmocka_unit_test(what_cannot_be_linked),
                                       cmocka_unit_test(the_pareto_front)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
