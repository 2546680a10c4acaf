/* A program of several passes inside a loop on the host, as whet launches it and as exported. */
#include "tests/autotune/measure/subject.h"

#include "autotune/measure/targets.h"

/* Its arguments bear names that a launcher might want for itself. */
static const char relaxation[] =
    "local n, steps = k:size('count', 50), k:size('status', 3)\n"
    "local weight = k:scalar('queue', whet.f32, 0.25)\n"
    "local u, edge = k:inout('state', whet.f32, {n}), k:output('arrays', whet.f32, {n})\n"
    "k:algorithm(function()\n"
    "  local next = whet.array('next', whet.f32, {n})\n"
    "  for t in loop('t', 0, steps) do\n"
    "    for i in loop('i', 0, n) do next[i] = weight * (u[(i + 1) % n] + t) end\n"
    "    for j in loop('j', 0, n) do u[j] = u[j] + next[j] end\n"
    "  end\n"
    "  for e in loop('e', 1, n) do edge[e] = u[e] - u[e - 1] end\n"
    "end)\n"
    "k:schedule('gpu', {apply = function(s)\n"
    "  for _, name in ipairs{'i', 'j', 'e'} do\n"
    "    local group, item = s:split(name, 16)\n"
    "    s:bind(group, 'group.x') s:bind(item, 'item.x')\n"
    "  end\n"
    "end})";

static void open_on(const char *target, Subject *subject, Device *device)
{
    scratch_path("");
    Diagnostic diagnostic = {0};
    if (!target_find(target, 0, device, &diagnostic)) {
        print_message("%s\n", diagnostic.text);
        skip();
    }
    subject_open(subject, relaxation);
}

static const Code *emit(Subject *subject, const Device *device, const int64_t *sizes)
{
    Unit *unit = &subject->unit;
    return code_emit(&unit->arena, device, unit, subject_lower(subject, unit, device, NULL), sizes,
                     NULL);
}

static void launches_are_planned_for_the_sizes(void **target)
{
    Subject subject;
    Device device;
    open_on(*target, &subject, &device);
    const int64_t sizes[] = {33, 4};
    assert_true(subject_pose(&subject, sizes, NULL));
    const Code *code = emit(&subject, &device, sizes);
    assert_string_equal(subject.unit.diagnostic.text, "");
    assert_int_equal(code->launches.count, 2 * 4 + 1);
    assert_int_equal(code->launches.items[0].groups[0], 3);
    Tester *tester =
        tester_open(&device, &subject.problem, &(TesterOptions){0}, &subject.diagnostic);
    Outcome outcome;
    assert_true(tester_check(tester, code, &outcome, &subject.diagnostic));
    assert_outcome(&outcome, STATUS_OK, "");
    tester_close(tester);

    assert_null(emit(&subject, &device, (int64_t[]){33, LIMIT_LAUNCHES}));
    assert_contains(subject.unit.diagnostic.text, "loop 't' makes over");
    subject_close(&subject);
}

static void the_export_runs_at_its_own_sizes_and_at_others(void **target)
{
    Subject subject;
    Device device;
    open_on(*target, &subject, &device);
    const int64_t sizes[][2] = {{33, 4}, {1, 2}};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        assert_true(subject_pose(&subject, sizes[i], NULL));
        Outcome outcome = subject_check_launcher(&subject, &device, sizes[0]);
        assert_outcome(&outcome, STATUS_OK, "");
    }
    subject_close(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(launches_are_planned_for_the_sizes),
        ON_BOTH(the_export_runs_at_its_own_sizes_and_at_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
