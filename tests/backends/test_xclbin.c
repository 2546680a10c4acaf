#include "backends/fpga/xclbin.h"

#include "autotune/space/random.h"
#include "tests/support/support.h"

#include <string.h>
#include <unistd.h>

static Bytes make_image(Arena *arena)
{
    static const Pin pins[] = {{"n", PARAMETER_VALUE, TYPE_I64}, {"x", PARAMETER_BUFFER, TYPE_F32}};
    static const int dies[] = {0, 0}, banks[] = {-1, 0, -1, 1};
    static const Board board = {.bank_count = 2};
    Wiring wiring = {2, 2, 1, 250, pins, dies, banks};
    return xclbin_describe(arena, &board, "copy", &wiring);
}

static bool reads(Arena *arena, Bytes image, Xclbin *xclbin, Diagnostic *diagnostic)
{
    *diagnostic = (Diagnostic){0};
    const char *path = scratch_path("copy.xclbin");
    unlink(path); /* as replacing a file makes some file systems write it to the disk */
    assert_true(file_write(path, &image, 1, diagnostic));
    return xclbin_read(arena, path, xclbin, diagnostic);
}

static void an_image_tells_its_units_and_clock(void **state)
{
    (void)state;
    Arena arena = {0};
    Xclbin xclbin;
    Diagnostic diagnostic;
    assert_true(reads(&arena, make_image(&arena), &xclbin, &diagnostic));
    assert_int_equal((int)xclbin.clock_mhz, 250);
    assert_true(xclbin_check_units(&xclbin, "copy.xclbin", "copy", 2, &diagnostic));
    assert_false(xclbin_check_units(&xclbin, "copy.xclbin", "copy", 3, &diagnostic));
    assert_contains(diagnostic.text, "no compute unit copy_3");
    arena_release(&arena);
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    Arena arena = {0};
    Bytes image = make_image(&arena);
    for (size_t size = 0; size < image.size; size++) {
        Diagnostic diagnostic;
        assert_false(reads(&arena, (Bytes){image.data, size}, &(Xclbin){0}, &diagnostic));
        assert_contains(diagnostic.text, "copy.xclbin: this is not a sound xclbin");
    }
    arena_release(&arena);
}

static void what_passes_after_damage_stays_inside_the_file(void **state)
{
    (void)state;
    Random random = {1};
    int refused = 0;
    for (int trial = 0; trial < 3000; trial++) {
        Arena arena = {0};
        Bytes image = make_image(&arena);
        char *bytes = (char *)image.data;
        bytes[random_below(&random, (int)image.size)] = (char)random_next(&random);
        Xclbin xclbin;
        bool sound = reads(&arena, image, &xclbin, &(Diagnostic){0});
        for (uint32_t kind = 0; sound && kind <= XCLBIN_CLOCKS; kind++) {
            Bytes section = xclbin_section(&xclbin, kind);
            assert_true(section.size == 0 ||
                        (size_t)((const char *)section.data - (const char *)xclbin.file.data) +
                                section.size <=
                            image.size);
        }
        refused += !sound;
        arena_release(&arena);
    }
    assert_true(refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_tells_its_units_and_clock),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(what_passes_after_damage_stays_inside_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
