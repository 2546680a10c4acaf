/* Opening files, and what they say beside the algorithm: signature, space and data. */
#include "core/ir/dump.h"
#include "dsl/state/sources.h"
#include "tests/support/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t sizes[] = {12, 5};

static KernelFile *open_text(const char *source)
{
    Diagnostic diagnostic = {0};
    KernelFile *file = kernel_file_open(scratch_write("test.lua", source), &diagnostic);
    assert_string_equal(diagnostic.text, "");
    return file;
}

static void expect_not_to_open(const char *kernel, const char *wording)
{
    Diagnostic diagnostic = {0};
    assert_null(kernel_file_open(kernel, &diagnostic));
    assert_contains(diagnostic.text, wording);
}

static void signature(void **state)
{
    (void)state;
    scratch_write("half.lua", "return 0.5");
    KernelFile *file = open_text(fixture_top(
        "k:flops(2 * n * m) k:tolerance(require 'half') k:schedule('fpga', {knobs = {ii = 1}})"));
    const Kernel *kernel = kernel_file_signature(file);
    assert_string_equal(kernel->name, "test");
    assert_int_equal(kernel->arguments.count, 14);
    assert_int_equal(kernel->arguments.items[1].default_value->integer, 5);
    assert_true(kernel->arguments.items[2].default_value->real == 2 && kernel->tolerance == 0.5);
    assert_int_equal(kernel->arguments.items[13].array->kind, ARRAY_INOUT);
    assert_int_equal(kernel_file_evaluate(file, sizes, kernel->flops)->integer, 120);
    assert_true(kernel_file_has_schedule(file, FAMILY_FPGA));
    assert_false(kernel_file_has_schedule(file, FAMILY_CPU) || kernel_file_has_data(file));
    assert_string_equal(kernel_file_source(file, 2)->name, scratch_path("half.lua"));
    assert_null(kernel_file_source(file, 3));
    kernel_file_close(file);
}

static void files_as_people_save_them(void **state)
{
    (void)state;
    char source[4096];
    snprintf(source, sizeof source,
             "\xEF\xBB\xBF#!/usr/bin/env whet\r\n%s -- caf\xE9\r\nk:algorithm(function()\r\n"
             "if n == 1 then end\r\nend)\r\nreturn k\r\n",
             fixture_declarations);
    fixture_expect_failure(source, TRACE_MISTAKE, 4, "whet.eq");

    const char *deep = scratch_write("a folder whose name is longer than Lua cares to print/k.lua",
                                     "\nlocal t = 1 + {}");
    char place[1024];
    snprintf(place, sizeof place, "%s:2: attempt to perform arithmetic", deep);
    expect_not_to_open(deep, place);

    FILE *wide = fopen(scratch_path("wide.lua"), "wb");
    fwrite("\xFF\xFEr\0e\0", 1, 6, wide);
    fclose(wide);
    expect_not_to_open(scratch_path("wide.lua"), "save it as UTF-8");
    char *huge = calloc(LIMIT_SOURCE_BYTES + 2, 1);
    expect_not_to_open(scratch_write("huge.lua", memset(huge, ' ', LIMIT_SOURCE_BYTES + 1)),
                       "4 MB at most");
    free(huge);
    expect_not_to_open(scratch_path("absent.lua"), "No such file");
    expect_not_to_open(scratch_path(""), "Is a directory");
    expect_not_to_open("absent", "there is no kernel 'absent'");
}

static void an_edit_does_not_reach_an_open_file(void **state)
{
    (void)state;
    KernelFile *file = open_text(fixture_algorithm("y[0] = 1"));
    scratch_write("test.lua", "error()");
    Unit unit = {0};
    Schedule *schedule = NULL;
    assert_int_equal(kernel_file_trace_reference(file, &unit, &fixture_cpu, &schedule), TRACE_OK);
    assert_string_equal(dump_stmt(&unit, schedule->kernel->body), "y[0] = 1.0\n");
    unit_release(&unit);
    kernel_file_close(file);
}

static void a_view_that_may_not_fit_restricts_the_sizes(void **state)
{
    (void)state;
    char source[4096];
    snprintf(source, sizeof source,
             "%s local part, flat = whet.view(x, {m}), whet.view(z, {n * m}) "
             "local tile = whet.view(whet.constant('t', f64, {1, 2}), {(n + 499) // 500 + 1}) "
             "k:algorithm(function() flat[0] = part[0] local _ = tile[0] end) return k",
             fixture_declarations);
    KernelFile *file = open_text(source);
    Unit unit = {0};
    Schedule *schedule = NULL;
    assert_int_equal(kernel_file_trace_reference(file, &unit, &fixture_cpu, &schedule), TRACE_OK);
    assert_string_equal(dump_stmt(&unit, schedule->kernel->body), "z_view[0] = x_view[0]\n");
    assert_int_equal(schedule->assumptions.count, 2);
    assert_string_equal(dump_expr(&unit, schedule->assumptions.items[0]), "m <= n");
    assert_contains(dump_expr(&unit, schedule->assumptions.items[1]), "// 500 + 1 <= 2");
    unit_release(&unit);
    kernel_file_close(file);
}

static void shipped_kernels_open_by_name(void **state)
{
    (void)state;
    Arena arena = {0};
    NameList names = kernel_file_shipped(&arena);
    assert_true(names.count > 0);
    for (int i = 0; i < names.count; i++) {
        Diagnostic diagnostic = {0};
        KernelFile *file = kernel_file_open(names.items[i], &diagnostic);
        assert_string_equal(diagnostic.text, "");
        assert_string_equal(kernel_file_signature(file)->name, names.items[i]);
        assert_contains(kernel_file_source(file, 0)->name, "kernels/");
        kernel_file_close(file);
    }
    arena_release(&arena);
}

static ConstraintResult ask(const Constraint *constraint, int64_t first, int64_t second)
{
    Diagnostic diagnostic = {0};
    KnobValue values[] = {{.integer = first}, {.integer = second}};
    return constraint->test(constraint->context, values, &diagnostic);
}

static void space(void **state)
{
    (void)state;
    KernelFile *file = open_text(fixture_top(
        "k:knobs{way = {'a', true}} k:schedule('cpu', {\n"
        "knobs = function(target, sizes) return {tile = {2 ^ 3, 8, sizes.n}, lanes = "
        "target:lanes(f64)} end,\n"
        "where = {function(tile, n, lanes) return tile * lanes < 3 * n end,\n"
        "  {'target', 'tile', function(device, t) return t <= device.threads end}},\n"
        "start = function(_, sizes) return {{tile = sizes.n}, {tile = 1, way = true}} end})"));
    Diagnostic diagnostic = {0};
    KernelSpace *found = kernel_file_space(file, &fixture_cpu, sizes, &diagnostic);
    assert_string_equal(diagnostic.text, "");
    const Knob *knobs = found->knobs.items;
    assert_true(found->knobs.count == 3 && found->algorithm_knobs == 1);
    assert_string_equal(knobs[0].values[0].string, "a");
    assert_int_equal(knobs[0].values[1].kind, KNOB_BOOLEAN);
    assert_string_equal(knobs[1].name, "lanes");
    assert_true(knobs[1].count == 1 && knobs[1].values[0].integer == 4);
    assert_true(knobs[2].count == 2 && knobs[2].values[1].integer == 12);

    const Constraint *constraints = found->constraints.items;
    assert_true(found->constraints.count == 2 && constraints[0].position.line == 3);
    assert_memory_equal(constraints[0].knobs, ((int[]){2, 1}), 2 * sizeof(int));
    assert_int_equal(ask(&constraints[0], 8, 4), CONSTRAINT_HOLDS);
    assert_int_equal(ask(&constraints[0], 12, 4), CONSTRAINT_BROKEN);
    assert_true(constraints[1].count == 1 && ask(&constraints[1], 4, 0) == CONSTRAINT_HOLDS);
    assert_int_equal(ask(&constraints[1], 5, 0), CONSTRAINT_BROKEN);

    assert_int_equal(found->starts.count, 2);
    assert_memory_equal(found->starts.items[0], ((int[]){-1, -1, 1}), 3 * sizeof(int));
    assert_memory_equal(found->starts.items[1], ((int[]){1, -1, -1}), 3 * sizeof(int));
    kernel_space_release(found);

    found = kernel_file_space(file, &fixture_gpu, sizes, &diagnostic);
    assert_true(found->algorithm_knobs == 1 && knob_find(found->knobs, "level") > 0);
    kernel_space_release(found);
    kernel_file_close(file);
}

static void knobs_bring_their_constraints(void **state)
{
    (void)state;
    KernelFile *file = open_text(
        fixture_top("k:schedule('cpu', {where = function(n) return n > 1 end, knobs = function() "
                    "return {tile = {2, 4}}, {function(tile) return tile > 2 end} end})"));
    Diagnostic diagnostic = {0};
    KernelSpace *found = kernel_file_space(file, &fixture_cpu, sizes, &diagnostic);
    assert_int_equal(found->constraints.count, 2);
    assert_int_equal(ask(&found->constraints.items[0], 2, 0), CONSTRAINT_BROKEN);
    assert_int_equal(found->constraints.items[1].count, 0);
    kernel_space_release(found);
    kernel_file_close(file);
}

static const char *as_schedule(const char *text)
{
    static char call[1024];
    snprintf(call, sizeof call, "k:knobs{way = 1} k:schedule('cpu', {%s})", text);
    return fixture_top(call);
}

static void mistakes_in_a_space(void **state)
{
    (void)state;
    static const MistakeCase cases[] = {
        {"knobs = {way = {2}}", 1, "already a knob of the algorithm"},
        {"knobs = {target = {2}}", 1, "cannot be called 'target'"},
        {"knobs = {tile = {n}}", 1, "make knobs a function(target, sizes)"},
        {"\nknobs = function() end", 2, "the knobs must be a table"},
        {"where = {\nfunction(tile) end}", 2, "asks for 'tile', which is no knob or size"},
        {"where = {\nfunction(...) end}", 2, "does not name its parameters"},
        {"where = {true}", 1, "a constraint must be a function"},
        {"start = {tile = 1}", 1, "there is no knob \"tile\""},
        {"start = 4", 1, "a start must be a table"},
    };
    fixture_check_mistakes(as_schedule, cases, COUNT_OF(cases));

    static const IrCase constraints[] = {
        {"where = \nfunction(way) local _ = way end", ":2: a constraint must return true or false"},
        {"where = \nfunction(way) return way % 2 end",
         ":2: a constraint must return true or false"},
        {"where = \nfunction(way) return whet.lt(way, n) end", "name the sizes that it needs"},
        {"where = function(way)\nreturn way // 0 end", ":2: attempt to "},
    };
    for (int i = 0; i < COUNT_OF(constraints); i++) {
        KernelFile *file = open_text(as_schedule(constraints[i].text));
        Diagnostic diagnostic = {0};
        KernelSpace *found = kernel_file_space(file, &fixture_cpu, sizes, &diagnostic);
        const Constraint *constraint = &found->constraints.items[0];
        assert_int_equal(constraint->test(constraint->context, &(KnobValue){0}, &diagnostic),
                         CONSTRAINT_ERROR);
        assert_contains(diagnostic.text, constraints[i].ir);
        kernel_space_release(found);
        kernel_file_close(file);
    }
}

typedef struct {
    double x[12], w[5][12], a[12];
    float g[12];
    int32_t p[12];
    uint8_t b[12];
    Diagnostic diagnostic;
} Data;

static Data make_data(const char *body, uint64_t seed)
{
    char call[1024];
    snprintf(call, sizeof call, "k:data(function(data, sizes, random)\n%s end)", body);
    KernelFile *file = open_text(fixture_top(call));
    Data data = {.x = {3, 4}};
    void *buffers[14] = {[3] = data.x, data.w, data.g, data.p, data.b, [13] = data.a};
    bool made = kernel_file_make_data(file, sizes, seed, buffers, &data.diagnostic);
    assert_true(made != data.diagnostic.failed);
    kernel_file_close(file);
    return data;
}

static void data(void **state)
{
    (void)state;
    const char *body =
        "for i = 0, sizes.n - 1 do data.p[i] = random(0, 1 << 20) end "
        "data.w[4][#data.x - 1] = data.x[1] data.b[2] = 255 data.g[0] = data.b[2] / 2";
    Data first = make_data(body, 1), again = make_data(body, 1), other = make_data(body, 2);
    assert_true(first.w[4][11] == 4 && first.x[0] == 3 && first.b[2] == 255 && first.g[0] == 127.5);
    assert_memory_equal(first.p, again.p, sizeof first.p);
    assert_memory_not_equal(first.p, other.p, sizeof first.p);

    static const IrCase mistakes[] = {
        {"data.w[5][0] = 1", ":2: subscript 5 is outside dimension 1 of 'w'"},
        {"data.w[0] = 1", ":2: too few subscripts"},
        {"data.b[0] = 256", ":2: 'b' is u8 and cannot hold 256"},
        {"data.p[0] = 0.5", ":2: 'p' is i32 and cannot hold 0.5"},
        {"data.y[0] = 1", ":2: there is no input array \"y\""},
        {"data.x = {}", ":2: k:data sets elements"},
    };
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        Data failed = make_data(mistakes[i].text, 1);
        assert_contains(failed.diagnostic.text, mistakes[i].ir);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signature),
        cmocka_unit_test(files_as_people_save_them),
        cmocka_unit_test(an_edit_does_not_reach_an_open_file),
        cmocka_unit_test(a_view_that_may_not_fit_restricts_the_sizes),
        cmocka_unit_test(shipped_kernels_open_by_name),
        cmocka_unit_test(space),
        cmocka_unit_test(knobs_bring_their_constraints),
        cmocka_unit_test(mistakes_in_a_space),
        cmocka_unit_test(data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
