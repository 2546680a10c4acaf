/* How text is spelt for each reader. tests/apps/test_text.sh follows it through the commands. */
#include "core/base/quote.h"
#include "tests/support/support.h"

#include <lauxlib.h>

static const char *const texts[] = {
    "",       "plain",        "it's",       "''", "a b\tc", "$HOME `id` \\",
    "\"?\?/", "two\nlines\r", "\0331é\177", "*",  "~",      "#"};

static void lua_reads_its_literals_back(void **state)
{
    (void)state;
    Arena arena = {0};
    lua_State *lua = luaL_newstate();
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const char *chunk = arena_format(&arena, "return %s", quote_for_lua(&arena, texts[i]));
        assert_int_equal(luaL_dostring(lua, chunk), LUA_OK);
        assert_string_equal(lua_tostring(lua, -1), texts[i]);
    }
    lua_close(lua);
    arena_release(&arena);
}

static void each_language_has_its_spelling(void **state)
{
    (void)state;
    Arena arena = {0};
    const char *words[] = {"cc", "", "-DA=it's", "$x y", "*"};
    assert_string_equal(quote_for_shell(&arena, (NameList){words, COUNT_OF(words)}),
                        "cc '' '-DA=it'\\''s' '$x y' '*'");
    assert_string_equal(quote_for_c(&arena, "a\"\\\n\r1?\?/é"), "\"a\\\"\\\\\\n\\0151?\\?/é\"");
    assert_string_equal(quote_for_comment(&arena, "a*/\nb?\?/\\"), "a_/_b__/_");
    assert_string_equal(quote_for_terminal(arena_format(&arena, "\033[2J\tµ\xC2\x9B\r\n")),
                        "?[2J\tµ?? \n");
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lua_reads_its_literals_back),
        cmocka_unit_test(each_language_has_its_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
