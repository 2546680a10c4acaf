/* How a Fortran procedure is called, read from the older ways to write it. */
#include "autotune/native/routine.h"
#include "tests/support/support.h"

static void tabs_stand_for_columns(void **state)
{
    (void)state;
    Arena arena = {0};
    Routine routine;
    assert_true(routine_find(&arena, "\tSUBROUTINE BLUR(N,\n\t1 X, Y)\n\t    VALUE N\n\tEND\n",
                             true, "blur", &routine));
    assert_int_equal(routine.dummies.count, 3);
    assert_string_equal(routine.dummies.items[2].name, "y");
    assert_true(routine.dummies.items[0].by_value);
    arena_release(&arena);
}

static void declarations_need_no_colons(void **state)
{
    (void)state;
    Arena arena = {0};
    Routine routine;
    assert_true(routine_find(&arena,
                             "subroutine blur(a, b, c, d, e)\n"
                             "real(kind = 8) a(:), e(3)\nreal*8 b(0:, :)\ndimension c(:)\n"
                             "value :: d\nreale(:) = 1\nend\n",
                             false, "blur", &routine));
    for (int i = 0; i < 5; i++) {
        assert_int_equal(routine.dummies.items[i].assumes_shape, i < 3);
        assert_int_equal(routine.dummies.items[i].by_value, i == 3);
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tabs_stand_for_columns),
        cmocka_unit_test(declarations_need_no_colons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
