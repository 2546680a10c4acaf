/* Each refusal of a primitive or of lowering, at its line. */
#include "core/lower/lower.h"
#include "tests/support/fixture.h"

#include <string.h>

#define EACH(name, from, to, body)                                                                 \
    "for " name " in loop('" name "', " from ", " to ") do " body " end "
#define I(body) EACH("i", "0", "n", body)
#define J(body) EACH("j", "0", "m", body)
#define COPY I("y[i] = x[i]")
#define GRID J(I("z[j][i] = w[j][i]"))
#define SUM I("a[0] = a[0] + x[i]")
#define SKEWED                                                                                     \
    "local t = whet.array('t', f64, {m + 1, n + 1}) " J(                                           \
        I("t[j + 1][i] = t[j][i + 1]")) "y[0] = t[0][0]"
#define RAGGED J(EACH("i", "0", "p[j]", "a[i] = a[i] + w[j][i]"))
#define SCATTER I("y[p[i]] = x[i]")
#define TRUST "s:assume{independent = 'i'} "
#define DOUBLING "local e = p[0] for _ = 1, 20 do e = e ~ (e >> 1) end "
#define TEMPORARY "local t = whet.array('t', f64, {n}) "
#define TWO_STEPS TEMPORARY I("t[i] = x[i]") EACH("j", "0", "n", "y[j] = t[j]")

/* The algorithm and the preparation stand on line 1, and the primitive on line 2. */
typedef struct {
    const char *algorithm, *preparation, *primitive, *wording;
    int line;
} Refusal;

static const Refusal on_cpu[] = {
    {COPY, "", "s:split('i', {parts = 0})", "the number of parts is 0", 2},
    {COPY, "s:vectorize('i')", "s:split('i', 2)", "it is already vectorized; do this first", 2},
    {"local stop = whet.var(i32, 5) " EACH("i", "0", "stop.v", "stop.v = 2 y[i] = 1"), "",
     "s:split('i', 2)", "writes what its bounds load", 2},
    {RAGGED, "", "s:unroll('i')", "its extent depends on data; give a factor", 2},
    {COPY, "", "s:collapse('i')", "two or more nested loops", 2},
    {GRID, "", "s:collapse('i', 'j')", "loop 'j' is not inside loop 'i'", 2},
    {J("y[j] = 0 " I("z[j][i] = 1")), "", "s:collapse('j', 'i')", "is not the whole body", 2},
    {RAGGED, "", "s:collapse('j', 'i')", "collapse rectangular loops only", 2},
    {GRID, "", "s:reorder('i', 'i')", "named twice", 2},
    {TWO_STEPS, "", "s:reorder('j', 'i')", "not all in one nest", 2},
    {SKEWED, "", "s:reorder('i', 'j')", "may write an element of 't' that another reads", 2},
    {RAGGED, "", "s:reorder('i', 'j')", "the bounds of 'i' depend on data", 2},
    {J("y[j] = a[0] " I("a[i] = w[j][i]")), "", "s:reorder('i', 'j')",
     "leave these statements in their order", 2},
    {J("whet.when(whet.lt(a[j], 0), function() " I("a[i] = 1") " end)"), "", "s:reorder('i', 'j')",
     "a condition stands between them", 2},
    {EACH("j", "0", "p[0]", "local v = whet.var(f64, 0, 'v') " I("v.v = v.v + x[i]") "y[j] = v.v"),
     "", "s:reorder('i', 'j')", "'v' would need a copy for each iteration", 2},
    {COPY, "", "s:fuse('i')", "two or more adjacent loops", 2},
    {GRID, "", "s:fuse('j', 'i')", "does not come right after", 2},
    {TEMPORARY I("t[i] = x[i]") EACH("j", "0", "n - 1", "y[j] = t[j + 1]"), "", "s:fuse('i', 'j')",
     "cannot fuse loops 'i' and 'j'", 2},
    {I("q[i] = 1") EACH("j", "0", "q[0]", "y[j] = 1"), "", "s:fuse('i', 'j')",
     "one writes what the other's bounds load", 2},
    {GRID, "", "s:fission('j', 'i', {after = true})", "nothing comes after it", 2},
    {GRID, "", "s:shift('j', 1, 'i')", "name a loop around it", 2},
    {TWO_STEPS, "", "s:shrink('t')", "fuse its loops first", 2},
    {GRID, "", "s:fission('j', 'i')", "nothing comes before it", 2},
    {GRID, "", "s:fission('j', {store = 'z'})", "last store to 'z': nothing comes before it", 2},
    {SUM, "", "s:parallel('i')", "choose another loop, or a reduce method", 2},
    {EACH("i", "1", "n", "a[i] = a[i - 1]"), "", "s:vectorize('i', {reduce = 'private'})",
     "cannot vectorize loop 'i'", 2},
    {"local t = whet.var(f64) " I("t.v = t.v + x[i] y[i] = t.v"), "", "s:vectorize('i')",
     "declare the variable inside", 2},
    {I("y[p[i]] = x[i]"), "", "s:parallel('i')", "say so with s:assume", 2},
    {SCATTER, TRUST "s:stage('y', 'i')", "s:parallel('i')", "cannot run loop 'i' in parallel", 2},
    {SCATTER, TRUST "s:parallel('i')", "s:stage('y', 'i')", "cannot run loop 'i' in parallel", 2},
    {J(I("whet.when(whet.lt(0, x[i]), function() a[i] = a[i] + w[j][i] end)")),
     "s:assume{independent = 'j'} s:parallel('j')", "s:stage('a', 'j', {layout = {'i'}})",
     "cannot run loop 'j' in parallel", 2},
    {"y[0] = 0 " SCATTER, TRUST "s:absorb('i')", "s:parallel('i')",
     "cannot run loop 'i' in parallel", 2},
    {DOUBLING EACH("i", "0", "e", "y[0] = 1"), "", "", "more than 100000 parts", 1},
    {COPY, "s:vectorize('i')", "s:parallel('i')", "already vectorized; split it first", 2},
    {GRID, "s:parallel('j')", "s:parallel('i')", "which lies inside it", 2},
    {"local t = whet.array('t', f64, {m + 1, n + 1}) " J(
         I("t[j + 1][i + 1] = t[j][i]")) "y[0] = t[0][0]",
     "s:parallel('i')", "s:reorder('i', 'j')", "cannot run loop 'i' in parallel", 2},
    {COPY, "", "s:bind('i', 'item.x')", "in a cpu schedule use parallel", 2},
    {TWO_STEPS, "", "s:stage('x', 'j')", "loop 'j' does not access it", 2},
    {TWO_STEPS, "", "s:stage('t', nil)", "outside the loop that declares it", 2},
    {"local flat = whet.view(z, {m * n}, 'flat') " J("z[j][0] = 1 flat[j] = 2"), "",
     "s:stage('z', 'j')", "also accessed as 'flat'", 2},
    {GRID, "", "s:stage('w', 'j', {order = {1, 1}})", "list each dimension of 'w' once", 2},
    {GRID, "", "s:stage('w', 'j', {buffers = 3})", "give 1 or 2", 2},
    {GRID, "", "s:stage('w', 'j', {buffers = 2, slide = true})", "choose one", 2},
    {GRID, "", "s:stage('w', 'j', {order = {1, 2}, layout = {'i'}})", "order and layout both", 2},
    {GRID, "", "s:stage('z', 'j', {buffers = 2})", "a loop that only reads 'z'", 2},
    {GRID, "s:parallel('j')", "s:stage('w', 'j', {buffers = 2})", "need a serial loop", 2},
    {J(I("z[j][i] = x[i]")), "", "s:stage('x', 'j', {slide = true})",
     "moves forward in one dimension", 2},
    {GRID, "", "s:stage('w', nil, {layout = {'i'}})", "lacks loop 'j'", 2},
    {GRID, "", "s:stage('w', 'i', {layout = {'j'}})", "does not enclose all of its accesses", 2},
    {RAGGED, "", "s:stage('w', 'j', {layout = {'i'}})", "whose bounds vary", 2},
    {I("y[p[i]] = x[i]"), "", "s:stage('y', nil, {layout = {'i'}})", "two places in the buffer", 2},
    {I("whet.when(whet.lt(0, p[i]), function() y[i] = x[p[i]] end)"), "",
     "s:stage('x', nil, {layout = {'i'}})", "could not safely load first", 2},
    {COPY, "", "s:compute_at('x', 'i')", "moves a whet.array", 2},
    {TWO_STEPS "y[0] = t[0]", "", "s:compute_at('t', 'j')", "it is read outside that loop", 2},
    {TWO_STEPS, "s:split('i', 2)", "s:compute_at('t', 'j')", "before splitting its loops", 2},
    {TEMPORARY I("t[i] = x[i] h[i] = 1") J("y[j] = t[j]"), "", "s:compute_at('t', 'j')",
     "separate them with fission", 2},
    {TEMPORARY I("t[i] = a[i]") J("a[j] = t[j]"), "", "s:compute_at('t', 'j')",
     "is written in between", 2},
    {COPY, "", "s:place('x', 'local')", "stage it there", 2},
    {COPY, "", "s:stream('x')", "never written", 2},
    {TWO_STEPS, "", "s:prefetch('x', 'j')", "does not access it", 2},
    {TWO_STEPS, "", "s:prefetch('x', 'i', 1, 'j')", "does not hold the loop to spread it along", 2},
    {RAGGED, "", "s:prefetch('w', 'j', 1, 'i')", "whose extent varies", 2},
    {COPY, "", "s:assume(whet.eq(n % 5, 0))", "the schedule assumes n % 5 == 0", 0},
    {EACH("i", "0", "200000", "a[0] = x[i % n]"), "", "s:unroll('i')",
     "more than 100000 statements", 2},
    {RAGGED, "", "s:parallel('j', {reduce = 'serial'})", "the extent of loop 'i' depends on data",
     2},
    {I("q[i] = p[i] a[q[i]] = a[q[i]] + 1"), "", "s:parallel('i', {reduce = 'colour'})",
     "without running loop 'i'", 2},
};

static const Refusal on_gpu[] = {
    {COPY, "", "s:parallel('i')", "in a gpu schedule use bind", 2},
    {GRID, "s:vectorize('j')", "s:bind('i', 'group.x')", "groups, items or threads, vector", 2},
    {COPY, "local _, item = s:split('i', 2048)", "s:bind(item, 'item.x')",
     "constant extent of at most 1024", 2},
    {GRID,
     "local _, row = s:split('j', 64) local _, item = s:split('i', 32) s:bind(item, 'item.x')",
     "s:bind(row, 'item.y')", "more than the device's 1024", 2},
    {EACH("i", "0", "70000", "whet.when(whet.lt(i, n), function() y[i] = 1 end)"), "",
     "s:bind('i', 'group.y')", "65535 groups", 2},
    {EACH("i", "0", "p[0]", "y[i] = 1"), "", "s:bind('i', 'group.x')", "depends on data", 2},
    {J(EACH("l", "0", "j + 2", I("z[j][i] = 1"))), "s:bind('i', 'group.x')",
     "s:bind('j', 'group.y')", "differs from group to group", 2},
    {COPY, "local tile = s:split('i', 8192) s:bind(tile, 'group.x')",
     "s:stage('x', tile, {memory = 'local'})", "needs 65536 bytes of local memory", 2},
    {COPY, "s:bind('i', 'group.x')", "s:stage('x', nil, {memory = 'local'})",
     "several groups use it", 2},
    {J(I("z[j][i] = w[j][n - 1 - i]")), "s:bind('j', 'group.x') s:bind('i', 'item.x')",
     "s:stage('w', 'j', {memory = 'private'})", "items share it", 2},
    {I("d[0] = d[0] + b[i]"), "", "s:bind('i', 'group.x', {reduce = 'atomic'})",
     "cannot update the u8 elements of 'd'", 1},
    {I("a[p[i]] = a[p[i]] + 1"), "", "s:bind('i', 'item.x', {reduce = 'colour'})",
     "colour method is for threads and groups", 2},
    {I("a[p[i]] = a[p[i]] + 1"), "s:bind('i', 'item.x', {reduce = 'owner'})", "",
     "needs loop 'i' to be the only bound one", 1},
    {J(EACH("l", "0", "j + 2", I("z[j][i] = 1") "z[j][0] = z[j][1]")), "s:bind('j', 'item.y')",
     "s:bind('i', 'item.x')", "differs from item to item", 1},
};

#define UNITS "local unit = s:split('j', {parts = 2}) "

static const Refusal on_fpga[] = {
    {COPY, "", "s:parallel('i')", "in an fpga schedule use replicate", 2},
    {DOUBLING "y[0] = whet.select(whet.lt(0, c), x[e], 0)", "", "", "more than 100000 parts", 1},
    {GRID, "s:pipeline('i')", "s:pipeline('j')", "pipeline only the inner one", 2},
    {RAGGED, "", "s:pipeline('j')", "loop 'i' has no fixed length", 2},
    {"local v = whet.var(f64, 9) " I("whet.repeat_while(function() return whet.lt(1, v.v) end, "
                                     "function() v.v = v.v / 2 end) y[i] = v.v"),
     "", "s:pipeline('i')", "has no known length", 2},
    {COPY, "s:unroll('i')", "s:pipeline('i')", "it is already unrolled", 2},
    {COPY, "s:pipeline('i')", "s:split('i', 2)", "it is already pipelined; do this first", 2},
    {SUM, "", "s:pipeline('i', {reduce = 'atomic'})", "a pipeline has no atomic method", 2},
    {I("a[p[i]] = a[p[i]] + x[i]"), "", "s:pipeline('i', {reduce = 'private'})",
     "cannot keep partial sums of 'a'", 2},
    {GRID, "s:dataflow('j')", "s:dataflow('i')", "keep dataflow on the outer one", 2},
    {COPY, "", "s:dataflow('i')", "dataflow finds nothing to run beside the loop", 2},
    {GRID, "", "s:replicate('j')", "takes a fixed number of iterations", 2},
    {TWO_STEPS, "local unit = s:split('j', {parts = 2})", "s:replicate(unit)",
     "it must hold the whole kernel", 2},
    {J(I("a[i] = a[i] + w[j][i]")), UNITS, "s:replicate(unit)", "cannot replicate loop", 2},
    {GRID, UNITS, "s:replicate(unit, {dies = {4}})", "u280 has no die 4", 2},
    {GRID, "local _, unit = s:split('j', 2) s:reorder(unit, 'j.outer')", "s:replicate(unit)",
     "each compute unit must write a box of its own", 2},
    {GRID, UNITS "s:port(w, 'axi', {bank = function(u) return u + 1 end})", "s:replicate(unit)",
     "call replicate before port", 2},
    {GRID, UNITS "s:replicate(unit)", "s:port(w, 'ram')", "compute units need axi ports", 2},
    {COPY, "", "s:port(x, 'axi', {width = 96})", "give a power of two from 64 to 512 bits", 2},
    {COPY, "", "s:port(x, 'axi', {bank = 35})", "u280 has no bank 35", 2},
    {COPY, "", "s:port(x, 'axi', {bank = {1, 2}})", "only copies of a known box can be striped", 2},
    {COPY, "", "s:port(x, 'axi', {bank = {1, 2}, stripes = 3})", "stripes is 3, and bank lists 2",
     2},
    {COPY, "", "s:port(x, 'axi', {width = 512, stripes = 9})", "more than 4096 bits", 2},
    {COPY, "", "s:port(x, 'ram', {width = 128})", "only an axi port has a width", 2},
    {COPY, "s:port(x, 'axi')", "s:port(x, 'ram')", "has a port already, from line 1", 2},
    {I("y[i] = x[n - 1 - i]"), "", "s:port(x, 'fifo')", "each element once, in the order", 2},
    {COPY, "", "s:partition(x, {factor = 2})", "which is in device memory; stage it", 2},
    {COPY, "", "s:partition(x, {dim = 2})", "'x' has no dimension 2", 2},
    {J(I("z[j][i] = w[j][i]") "y[j] = w[j][0]"), "local band = s:split('j', 2)",
     "s:stage(w, band, {buffers = 2, along = 'i'})", "its steps fill_w_tile and work would use 'w'",
     2},
    {GRID, "", "s:stage(w, 'j', {slide = 'i'})", "must be the whole body of the serial loop", 2},
    {COPY, "local tile = s:split('i', 1 << 24)", "s:stage(x, tile)", "use smaller tiles", 2},
};

static void expect_refusal(const Refusal *refusal, const Target *target)
{
    static const int64_t sizes[] = {12, 5};
    Unit unit = {0};
    const char *path = scratch_write(
        "refused.lua",
        arena_format(&unit.arena,
                     "%s k:algorithm(function() %s end) k:schedule('%s', {apply = "
                     "function(s) %s\n%s\nend}) return k",
                     fixture_declarations, refusal->algorithm, family_names[target->family],
                     refusal->preparation, refusal->primitive));
    KernelFile *file = kernel_file_open(path, &unit.diagnostic);
    if (!file)
        fail_msg("%s", unit.diagnostic.text);
    KernelSpace *space = kernel_file_space(file, target, sizes, &unit.diagnostic);
    Schedule *schedule = NULL;
    if (kernel_file_trace(file, &unit, space, NULL, &schedule) == TRACE_OK &&
        lower(schedule, &(LowerOptions){.sizes = sizes}))
        fail_msg("%s was accepted for %s", refusal->primitive, refusal->algorithm);
    assert_contains(unit.diagnostic.text, refusal->wording);
    const char *place =
        arena_format(&unit.arena, refusal->line ? "%s:%d: " : "%s: ", path, refusal->line);
    assert_contains(unit.diagnostic.text, place);
    assert_memory_equal(unit.diagnostic.text, place, strlen(place));
    kernel_space_release(space);
    kernel_file_close(file);
    unit_release(&unit);
}

static void a_cpu_schedule_is_refused_at_its_line(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT_OF(on_cpu); i++)
        expect_refusal(&on_cpu[i], &fixture_cpu);
}

static void a_gpu_schedule_is_refused_at_its_line(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT_OF(on_gpu); i++)
        expect_refusal(&on_gpu[i], &fixture_gpu);
    Target single = fixture_gpu;
    single.fp64 = false;
    expect_refusal(
        &(Refusal){COPY, "", "s:bind('i', 'group.x')", "f64, which this device lacks", 1}, &single);
}

static void an_fpga_schedule_is_refused_at_its_line(void **state)
{
    (void)state;
    Target amd = fixture_board("u280"), altera = fixture_board("ia420f");
    for (int i = 0; i < COUNT_OF(on_fpga); i++)
        expect_refusal(&on_fpga[i], &amd);
    expect_refusal(&(Refusal){COPY, "", "s:port(x, 'axi', {bank = 'hbm'})", "has no hbm", 2},
                   &altera);
    expect_refusal(&(Refusal){GRID, UNITS, "s:replicate(unit)", "one single-work-item kernel", 2},
                   &altera);
    expect_refusal(&(Refusal){COPY, "", "s:stage(x, nil, {memory = 'uram'})", "has no UltraRAM", 2},
                   &altera);
    expect_refusal(&(Refusal){COPY, "", "s:pipeline('i')", "pipeline is for FPGAs", 2},
                   &fixture_cpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cpu_schedule_is_refused_at_its_line),
                                       cmocka_unit_test(a_gpu_schedule_is_refused_at_its_line),
                                       cmocka_unit_test(an_fpga_schedule_is_refused_at_its_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
