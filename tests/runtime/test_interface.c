/* What programs that are already built rely on. Lines may be added here, and none may change. */
#include "runtime/whet.h"
#include "tests/support/support.h"

#define assert_field(type, field, offset, bytes)                                                   \
    do {                                                                                           \
        assert_int_equal(offsetof(type, field), offset);                                           \
        assert_int_equal(sizeof(__typeof__(((type *)NULL)->field)), bytes);                        \
    } while (0)

/* Programs pass arrays of them, so not even their sizes may grow. */
static void structures_keep_their_layout(void **state)
{
    (void)state;
    assert_int_equal(sizeof(whet_arg), 32);
    assert_field(whet_arg, kind, 0, 4);
    assert_field(whet_arg, array, 8, 8);
    assert_field(whet_arg, integer, 16, 8);
    assert_field(whet_arg, real, 24, 8);
    assert_int_equal(sizeof(whet_use), 16);
    assert_field(whet_use, array, 0, 8);
    assert_field(whet_use, mode, 8, 4);
    assert_int_equal(sizeof(whet_named), 32);
    assert_field(whet_named, name, 0, 8);
    assert_field(whet_named, array, 8, 8);
    assert_field(whet_named, first, 16, 8);
    assert_field(whet_named, whole, 24, 8);
}

static void constants_keep_their_values(void **state)
{
    (void)state;
    static const int from_one[][11] = {
        {WHET_INVALID, WHET_UNAVAILABLE, WHET_NO_MEMORY, WHET_FAILED},
        {WHET_I8, WHET_U8, WHET_I16, WHET_U16, WHET_I32, WHET_U32, WHET_I64, WHET_U64, WHET_F32,
         WHET_F64},
        {WHET_READ, WHET_WRITE, WHET_READ_WRITE},
        {WHET_ARG_ARRAY, WHET_ARG_INTEGER, WHET_ARG_REAL},
        {WHET_SUM, WHET_MIN, WHET_MAX},
    };
    int count = 0;
    for (size_t row = 0; row < sizeof from_one / sizeof *from_one; row++)
        for (int i = 0; from_one[row][i]; i++, count++)
            assert_int_equal(from_one[row][i], i + 1);
    assert_int_equal(count, 23);
    assert_int_equal(WHET_OK, 0);
    assert_int_equal(WHET_NOBODY, -1);
    assert_string_equal(WHET_ANY, "any");
    assert_string_equal(WHET_ALL, "all");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structures_keep_their_layout),
        cmocka_unit_test(constants_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
