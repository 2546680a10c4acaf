#include "autotune/data/npy.h"

#include "backends/system/files.h"
#include "tests/support/support.h"

#include <string.h>

static const char *write_raw(int version, const char *dictionary, const void *data, size_t bytes)
{
    const char *path = scratch_path("raw.npy");
    uint32_t length = (uint32_t)strlen(dictionary);
    Bytes parts[] = {{"\223NUMPY", 6},
                     {(char[]){(char)version, 0}, 2},
                     {&length, version == 1 ? 2 : 4},
                     {dictionary, length},
                     {data, bytes}};
    assert_true(file_write(path, parts, COUNT_OF(parts), &(Diagnostic){0}));
    return path;
}

static void assert_reads_as(const char *path, const int16_t *wanted, int count)
{
    NpyHeader header;
    Diagnostic diagnostic = {0};
    int16_t values[32];
    if (!npy_read_header(path, &header, &diagnostic))
        fail_msg("%s", diagnostic.text);
    assert_int_equal(header.type, TYPE_I16);
    assert_int_equal(header.elements, count);
    assert_true(npy_read_data(path, &header, values, &diagnostic));
    assert_memory_equal(values, wanted, (size_t)count * sizeof *values);
}

static void what_is_written_is_what_numpy_writes(void **state)
{
    (void)state;
    const int16_t values[] = {1, -2, 3, 4, 5, 600};
    const char *path = scratch_path("x.npy");
    assert_true(npy_write(path, TYPE_I16, 2, (int64_t[]){2, 3}, values, &(Diagnostic){0}));
    Arena arena = {0};
    Bytes file;
    assert_true(file_read(&arena, path, &file, &(Diagnostic){0}));
    const char start[] =
        "\223NUMPY\1\0v\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), } ";
    assert_memory_equal(file.data, start, sizeof start - 1);
    assert_int_equal(file.size, 128 + sizeof values);
    assert_int_equal(((const char *)file.data)[127], '\n');
    arena_release(&arena);
    assert_reads_as(path, values, 6);
}

static void every_version_order_and_spelling_reads_alike(void **state)
{
    (void)state;
    int16_t plain[24], fortran[24], swapped[24];
    for (int i = 0; i < 24; i++) {
        plain[i] = (int16_t)(i + 1);
        fortran[i / 12 + i / 4 % 3 * 2 + i % 4 * 6] = plain[i];
    }
    for (int i = 0; i < 24; i++)
        swapped[i] = (int16_t)(fortran[i] << 8);
    for (int version = 1; version <= 3; version++)
        assert_reads_as(
            write_raw(version, "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3, 4), }\n",
                      plain, sizeof plain),
            plain, 24);
    assert_reads_as(write_raw(1, "{\"shape\":(2L,3L,4L,),\"fortran_order\":True,\"descr\":\"=i2\"}",
                              fortran, sizeof fortran),
                    plain, 24);
    assert_reads_as(write_raw(2, "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 4)}",
                              swapped, sizeof swapped),
                    plain, 24);
    assert_reads_as(write_raw(1, "{'descr': '<i2', 'fortran_order': False, 'shape': ()}", plain, 2),
                    plain, 1);
}

static void assert_refused(const char *path, const char *message)
{
    NpyHeader header;
    Diagnostic diagnostic = {0};
    assert_false(npy_read_header(path, &header, &diagnostic));
    assert_contains(diagnostic.text, path);
    assert_contains(diagnostic.text, message);
}

static void bad_files_name_the_cause(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (3,)}",
         "needs 3 elements and it holds 2"},
        {"{'descr': '<c16', 'fortran_order': False, 'shape': (1,)}", "the type '<c16'"},
        {"{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "the type '|O'"},
        {"{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (1,)}", "no kernel takes"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (-1,)}", "damaged"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "damaged"},
        {"{'descr': '<f8', 'shape': (1,)}", "damaged"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (1,1,1,1,1,1,1,1,1)}", "9 dimensions"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(write_raw(1, cases[i][0], (double[2]){0}, 16), cases[i][1]);
    assert_refused(write_raw(4, "{}", NULL, 0), "version 4");
    assert_refused(scratch_write("empty.npy", ""), "it is empty");
    assert_refused(scratch_write("archive.npy", "PK\3\4 and so on"), ".npz");
    assert_refused(scratch_write("text.npy", "1.0, 2.0, 3.0\n"), "not an .npy file");
    assert_refused(scratch_path("absent.npy"), "No such file");
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    const char *path = scratch_path("whole.npy"), *cut = scratch_path("cut.npy");
    assert_true(npy_write(path, TYPE_F32, 1, (int64_t[]){3}, (float[3]){0}, &(Diagnostic){0}));
    Arena arena = {0};
    Bytes file;
    assert_true(file_read(&arena, path, &file, &(Diagnostic){0}));
    while (file.size--) {
        assert_true(file_write(cut, &file, 1, &(Diagnostic){0}));
        assert_refused(cut, file.size < 8 ? "not an .npy file" : "truncated");
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_what_numpy_writes),
        cmocka_unit_test(every_version_order_and_spelling_reads_alike),
        cmocka_unit_test(bad_files_name_the_cause),
        cmocka_unit_test(every_truncation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
