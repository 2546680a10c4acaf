/* The IR before and after each primitive and pass. cases/[gpu-|fpga-]PASS[-WHAT].lua goes with the
 * text of the same name; WHET_UPDATE=1 writes those afresh, to be read before they are committed.
 * test_execution.sh runs the same cases. */
#include "core/ir/dump.h"
#include "core/lower/lower.h"
#include "tests/support/fixture.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after_pass(Unit *unit, KernelFile *file, const Target *target, const char *pass)
{
    const Argument *arguments = kernel_file_signature(file)->arguments.items;
    int64_t sizes[] = {arguments[0].default_value->integer, arguments[1].default_value->integer};
    KernelSpace *space = kernel_file_space(file, target, sizes, &unit->diagnostic);
    Schedule *schedule = NULL;
    if (!space || kernel_file_trace(file, unit, space, NULL, &schedule) != TRACE_OK)
        fail_msg("%s", unit->diagnostic.text);
    const Program *program = lower(
        schedule, &(LowerOptions){
                      .sizes = sizes, .stop_after = pass, .check_bounds = !strcmp(pass, "checks")});
    if (!program)
        fail_msg("%s", unit->diagnostic.text);
    kernel_space_release(space);
    return program_dump(unit, program);
}

static const char *before_and_after(Unit *unit, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    Target board = fixture_board("u280");
    const Target *target = !strncmp(name, "gpu-", 4)    ? &fixture_gpu
                           : !strncmp(name, "fpga-", 5) ? &board
                                                        : &fixture_cpu;
    name = target == &fixture_cpu ? name : strchr(name, '-') + 1;
    const char *pass = arena_format(&unit->arena, "%.*s", (int)strcspn(name, "-."), name);
    int index = 0;
    while (lower_pass_name(target, index) && strcmp(lower_pass_name(target, index), pass) != 0)
        index++;
    assert_non_null(lower_pass_name(target, index));

    KernelFile *file = kernel_file_open(path, &unit->diagnostic);
    if (!file)
        fail_msg("%s", unit->diagnostic.text);
    const char *before = index ? after_pass(unit, file, target, lower_pass_name(target, index - 1))
                               : dump_stmt(unit, kernel_file_signature(file)->body);
    const char *after = after_pass(unit, file, target, pass);
    kernel_file_close(file);
    if (!strcmp(before, after))
        fail_msg("%s shows nothing: '%s' leaves it as it is", path, pass);
    return arena_format(&unit->arena, "%s=>\n%s", before, after);
}

static void each_case_gives_its_text(void **state)
{
    (void)state;
    glob_t cases;
    assert_int_equal(glob("tests/core/cases/*.lua", 0, NULL, &cases), 0);
    int changed = 0;
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        const char *path = cases.gl_pathv[i];
        if (strstr(path, "/case.lua"))
            continue;
        Unit unit = {0};
        const char *text = before_and_after(&unit, path);
        bool update = getenv("WHET_UPDATE");
        FILE *file = fopen(arena_format(&unit.arena, "%.*s.txt", (int)strlen(path) - 4, path),
                           update ? "w" : "r");
        assert_non_null(file);
        char expected[16384] = {0};
        if (update)
            fputs(text, file);
        else if (!fread(expected, 1, sizeof expected - 1, file) || strcmp(text, expected) != 0) {
            print_error("%s now gives\n%s\n", path, text);
            changed++;
        }
        fclose(file);
        unit_release(&unit);
    }
    globfree(&cases);
    assert_int_equal(changed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_case_gives_its_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
