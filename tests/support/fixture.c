#include "tests/support/fixture.h"

#include "core/ir/dump.h"
#include "dsl/board_file.h"

#include <stdio.h>
#include <string.h>

const Target fixture_cpu = {.family = FAMILY_CPU,
                            .is_cpu = true,
                            .threads = 4,
                            .vector_bytes = 32,
                            .registers = 16,
                            .cache_line = 64,
                            .l1_bytes = 32768,
                            .fp64 = true};

const Target fixture_gpu = {.family = FAMILY_GPU,
                            .language = LANGUAGE_OPENCL,
                            .vector_bytes = 16,
                            .fp64 = true,
                            .local_memory = 49152,
                            .group_size = 1024,
                            .group_extent = {1024, 1024, 64},
                            .grid_extent = {1 << 30, 65535, 65535},
                            .warp_size = 32};

Target fixture_board(const char *name)
{
    Target target = {0};
    Diagnostic diagnostic = {0};
    if (!board_file_load(name, &target, &diagnostic))
        fail_msg("%s", diagnostic.text);
    return target;
}

const char fixture_declarations[] =
    "local whet = require 'whet' "
    "local f32, f64, i32, u8, loop = whet.f32, whet.f64, whet.i32, whet.u8, whet.loop "
    "local k = whet.kernel 'test' "
    "local n, m, c = k:size('n', 12), k:size('m', 5), k:scalar('c', f64, 2) "
    "local x, w = k:input('x', f64, {n}), k:input('w', f64, {m, n}) "
    "local g, p, b = k:input('g', f32, {n}), k:input('p', i32, {n}), k:input('b', u8, {n}) "
    "local y, z = k:output('y', f64, {n}), k:output('z', f64, {m, n}) "
    "local h, q, d = k:output('h', f32, {n}), k:output('q', i32, {n}), k:output('d', u8, {n}) "
    "local a = k:inout('a', f64, {n}) ";

static const char *surround(const char *before, const char *text, const char *after)
{
    static char source[16384];
    snprintf(source, sizeof source, "%s%s%s%s\nreturn k\n", fixture_declarations, before, text,
             after);
    return source;
}

const char *fixture_top(const char *text)
{
    return surround("", text, "\nk:algorithm(function() end)");
}

const char *fixture_algorithm(const char *text)
{
    return surround("k:algorithm(function(knob) ", text, "\nend)");
}

Traced fixture_trace(const char *source, const Target *target)
{
    static const int64_t sizes[] = {12, 5, 7, 3};
    Unit unit = {0};
    Traced traced = {.status = TRACE_MISTAKE};
    Schedule *schedule = NULL;
    KernelFile *file = kernel_file_open(scratch_write("test.lua", source), &unit.diagnostic);
    KernelSpace *space = file ? kernel_file_space(file, target, sizes, &unit.diagnostic) : NULL;
    if (space) {
        KnobValue *values = UNIT_NEW(&unit, KnobValue, space->knobs.count);
        for (int i = 0; i < space->knobs.count; i++)
            values[i] = space->knobs.items[i].values[0];
        traced.status = kernel_file_has_schedule(file, target->family)
                            ? kernel_file_trace(file, &unit, space, values, &schedule)
                            : kernel_file_trace_reference(file, &unit, target, &schedule);
    }
    snprintf(traced.text, sizeof traced.text, "%s",
             schedule ? dump_stmt(&unit, schedule->kernel->body) : unit.diagnostic.text);
    unit_release(&unit);
    kernel_space_release(space);
    kernel_file_close(file);
    return traced;
}

static const char *own_part(const char *source)
{
    size_t length = strlen(fixture_declarations);
    return strncmp(source, fixture_declarations, length) == 0 ? source + length : source;
}

static bool gives_ir(const char *source, const char *ir)
{
    Traced traced = fixture_trace(source, &fixture_cpu);
    if (traced.status == TRACE_OK && strcmp(traced.text, ir) == 0)
        return true;
    fprintf(stderr, "%s\ngives\n%s\nand not\n%s\n", own_part(source), traced.text, ir);
    return false;
}

static bool fails(const char *source, TraceStatus status, int line, const char *wording)
{
    Traced traced = fixture_trace(source, &fixture_cpu);
    char place[1024];
    snprintf(place, sizeof place, line ? "%s:%d: " : "%s: ", scratch_path("test.lua"), line);
    if (traced.status == status && strncmp(traced.text, place, strlen(place)) == 0 &&
        strstr(traced.text, wording))
        return true;
    fprintf(stderr, "%s\ngives status %d,\n%s\nand not status %d, line %d,\n%s\n", own_part(source),
            traced.status, traced.text, status, line, wording);
    return false;
}

void fixture_expect_ir(const char *source, const char *ir)
{
    assert_true(gives_ir(source, ir));
}

void fixture_expect_failure(const char *source, TraceStatus status, int line, const char *wording)
{
    assert_true(fails(source, status, line, wording));
}

void fixture_check_ir(Wrapper *wrap, const IrCase *cases, int count)
{
    int failures = 0;
    for (int i = 0; i < count; i++)
        failures += !gives_ir(wrap(cases[i].text), cases[i].ir);
    assert_int_equal(failures, 0);
}

void fixture_check_mistakes(Wrapper *wrap, const MistakeCase *cases, int count)
{
    int failures = 0;
    for (int i = 0; i < count; i++)
        failures += !fails(wrap(cases[i].text), TRACE_MISTAKE, cases[i].line, cases[i].wording);
    assert_int_equal(failures, 0);
}
