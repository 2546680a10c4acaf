#include "autotune/formats/replay.h"
#include "autotune/formats/t4.h"
#include "core/base/text.h"
#include "tests/support/support.h"

static Arena arena;

static int release(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

/* Each row's values, status and milliseconds; or the error. */
static const char *describe(const char *path)
{
    Diagnostic diagnostic = {0};
    const Recording *recording = recording_read(&arena, path, &diagnostic);
    Text text = {.arena = &arena};
    text_append(&text, "%s", diagnostic.text);
    for (int r = 0; recording && r < recording->rows.count; r++) {
        const RecordedRow *row = &recording->rows.items[r];
        for (int k = 0; k < recording->knobs.count; k++) {
            const Knob *knob = &recording->knobs.items[k];
            text_append(&text, "%s=%s ", knob->name,
                        knob_value_text(&arena, knob->values[row->choice[k]]));
        }
        text_append(&text, "%d %g|", row->status, 1e3 * row->cost);
    }
    return text_string(&text);
}

static const char CLEAN[] = "a=2 b=true 0 1.5|a=16 b=false 2 inf|a=16 b=true 0 1250|";

static void spreadsheets_forms_read_like_the_clean_one(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "a,b,time_ms,status\n2,true,1.5,ok\n16,false,,compile_failed\n16,true,1250,ok\n",
        ("\xEF\xBB\xBF"
         "a;b;TIME_MS;Status\r\n2;TRUE;1,5;OK\r\n;;;\r\n\r\n16;FALSE;;Compile_Failed\r\n"
         "16;TRUE;1,25E+03;Ok"),
        ("My space, measured\n\n\"a\",\"b\",\"Time (s)\",\"status\",,\n16.0, true ,1.25,ok,,\n"
         "a,b,Time (s),status\n2,true,0.0015,ok\n2,true,0.0015,ok\n16,false,n/a,build_failed\n"),
        ("\tstatus\tb\ttime_us\ta\r\tok\ttrue\t1500\t2\r\tcompile\tfalse\t\t16\r"
         "\tok\ttrue\t1250000\t16\r"),
    };
    for (int i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(describe(scratch_write("space.csv", forms[i])), CLEAN);
    assert_string_equal(describe(scratch_write("space.csv", "f,seconds\n\"a,\"\"b\",1\n0.50,\n")),
                        "f=0.5 3 inf|f=a,\"b 0 1000|");
}

static void notes_are_not_knobs(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "a,b,time_ms,status,Notes\n2,true,1.5,ok,good\n16,false,,compile,bad\n16,true,1250,ok,"
        "slow\n",
        "a,Bemerkung,b,time_ms,status\n2,,true,1.5,ok\n16,kaputt,false,,compile\n16,,true,1250,"
        "ok\n",
        ("#,why,a,b,time_ms,status,unused\n1,\"a first,\ntry\",2,true,1.5,ok\n"
         "2,too large,16,false,,compile\n3,slow,16,true,1250,ok\n"),
    };
    for (int i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(describe(scratch_write("space.csv", forms[i])), CLEAN);

    Text rates = {.arena = &arena};
    for (int i = 1; i <= 9; i++)
        text_append(&rates, "%s%d,%d,%d.5\n", i > 1 ? "" : "a,time_ms,GFLOP/s\n", i, i, 20 - i);
    assert_contains(describe(scratch_write("space.csv", text_string(&rates))), "|a=2 0 2|");

    /* Text that tells two rows apart is a knob, whatever it looks like. */
    assert_string_equal(
        describe(scratch_write("space.csv", "a,flags,time_ms\n1,-O2,4\n1,-O3 -g,3\n")),
        "a=1 flags=-O2 0 4|a=1 flags=-O3 -g 0 3|");
}

static void bad_tables_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"a,b\n1,2\n", "no header names a time column"},
        {"a,time_ms\n", "no results"},
        {"a,a,time_ms\n", ":1: two knobs are named 'a'"},
        {"a,time_ms,time_s\n", "second time column"},
        {"a,time_ms,status\n1,2,ok\n2,3,fine\n", ":3: 'fine' is not a status"},
        {"a,time_ms,status\n1,,ok\n", ":2: the time '' is not a positive number"},
        {"a,time_ms,status\n1,nan,ok\n", "not a positive number"},
        {"a,time_ms,status\n1,-1,ok\n", "not a positive number"},
        {"a,time_ms,status\n,1,ok\n", "knob 'a' has no value"},
        {"a,time_ms,status\n1,2,5,ok\n", "column 4, which the header does not name"},
        {"a;time_ms\n1.024;2,5\n", "thousands separators"},
        {"a;time_ms\n1;1.002,5\n", "thousands separators"},
        {"a,time_ms\n1,2\n\n1,3\n", "lines 2 and 4 have the same knob values"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(describe(scratch_write("bad.csv", cases[i][0])), cases[i][1]);
}

static void written_results_read_back(void **state)
{
    (void)state;
    json_t *document = json_loads(T4_OPENING T4_CLOSING, 0, NULL);
    for (int i = 0; i < 3; i++) {
        json_t *row =
            json_pack("{s:{s:i, s:b}, s:s, s:f}", "knobs", "a", i ? 16 : 2, "b", i != 1, "status",
                      i == 1 ? "build_failed" : "ok", "seconds", i ? 1.25 : 0.0015);
        json_array_append_new(json_object_get(document, "results"), t4_from_row(row));
        json_decref(row);
    }
    const char *path = scratch_path("results.T4.json");
    json_dump_file(document, path, 0);
    assert_string_equal(describe(path), CLEAN);

    json_t *last = json_array_get(json_object_get(document, "results"), 2);
    json_object_set_new(last, "correctness", json_integer(0));
    json_dump_file(document, path, 0);
    assert_contains(describe(path), "a=16 b=true 5 inf|");

    json_object_del(json_object_get(last, "configuration"), "b");
    json_dump_file(document, path, 0);
    assert_contains(describe(path), "result 3: its \"configuration\"");
    json_decref(document);
    assert_contains(describe(scratch_write("other.json", "[]")), "not a T4 file");
}

static const Recording *read_shared(const char *name)
{
    Diagnostic diagnostic = {0};
    const Recording *recording = recording_read(&arena, support_shared(name), &diagnostic);
    assert_string_equal(diagnostic.text, "");
    return recording;
}

static void real_results_are_read(void **state)
{
    (void)state;
    const Recording *times = read_shared("formats/convolution_a100_excerpt.T4.json");
    assert_int_equal(times->rows.count, 15);
    assert_float_equal(1e3 * recorded_best(times->rows)->cost, 0.5536, 1e-5);
    const Recording *scores = read_shared("formats/dual_annealing_hyperparameters.T4.json");
    assert_string_equal(scores->objective, "score");
    assert_true(scores->maximised);
}

static void a_replay_tries_each_row_once(void **state)
{
    (void)state;
    /* Fifty rows in a product of 50^12. */
    Text text = {.arena = &arena};
    text_append(&text, "a,b,c,d,e,f,g,h,i,j,k,l,time_ms\n");
    for (int row = 0; row < 50; row++) {
        for (int k = 0; k < 12; k++)
            text_append(&text, "%d,", (row + 7 * k) % 50);
        text_append(&text, "%d\n", row + 1);
    }
    Diagnostic diagnostic = {0};
    const Recording *recording =
        recording_read(&arena, scratch_write("sparse.csv", text_string(&text)), &diagnostic);
    Space *space = space_create(&arena, recording->knobs, recording->constraints, &diagnostic);
    Search *search = search_create(&arena, space, NULL, 0, &diagnostic);
    assert_int_equal(replay_hint(search, recording->knobs, 0, recording, recording->rows), 50);
    RecordedRows tried = replay_run(&arena, search, recording->knobs, recording, 200);
    assert_int_equal(tried.count, 50);
    assert_ptr_equal(recorded_best(tried), &tried.items[0]);
    uint64_t lines = 0;
    for (int r = 0; r < tried.count; r++)
        lines |= (uint64_t)1 << tried.items[r].number;
    assert_int_equal(__builtin_popcountll(lines), 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spreadsheets_forms_read_like_the_clean_one),
        cmocka_unit_test(notes_are_not_knobs),
        cmocka_unit_test(bad_tables_are_refused_with_their_line),
        cmocka_unit_test(written_results_read_back),
        cmocka_unit_test(real_results_are_read),
        cmocka_unit_test(a_replay_tries_each_row_once),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
