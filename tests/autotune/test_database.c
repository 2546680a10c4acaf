#include "autotune/database/records.h"
#include "autotune/database/sql.h"
#include "backends/system/files.h"
#include "tests/support/support.h"

#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

static Diagnostic diagnostic;

static Database *open_file(const char *path, DatabaseUse use)
{
    diagnostic = (Diagnostic){0};
    return database_open(path, use, (Watch){0}, &diagnostic);
}

static void execute(const char *path, const char *sql)
{
    sqlite3 *connection;
    assert_int_equal(sqlite3_open(path, &connection), SQLITE_OK);
    assert_int_equal(sqlite3_exec(connection, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(connection);
}

static void assert_refused_untouched(const char *path, const char *reason)
{
    Arena arena = {0};
    Bytes before, after;
    assert_true(file_read(&arena, path, &before, &diagnostic));
    assert_null(open_file(path, DATABASE_CONSULT));
    assert_null(open_file(path, DATABASE_RECORD));
    assert_contains(diagnostic.text, path);
    assert_contains(diagnostic.text, reason);
    assert_true(file_read(&arena, path, &after, &diagnostic));
    assert_int_equal(before.size, after.size);
    assert_memory_equal(before.data, after.data, before.size);
    arena_release(&arena);
}

static void refuses_what_it_does_not_understand(void **state)
{
    (void)state;
    const char *newer = scratch_path("newer.db"), *foreign = scratch_path("foreign.db");
    database_close(open_file(newer, DATABASE_RECORD));
    execute(newer, "PRAGMA user_version = 999");
    assert_refused_untouched(newer, "newer whet");
    execute(foreign, "CREATE TABLE results (x)");
    assert_refused_untouched(foreign, "not a database of whet's");
    assert_refused_untouched(scratch_write("notes.txt", "some notes, not a database\n"),
                             "not a database");
}

static void consulting_makes_no_file(void **state)
{
    (void)state;
    Database *database = open_file(scratch_path("absent.db"), DATABASE_CONSULT);
    assert_non_null(database);
    database_close(database);
    assert_int_not_equal(access(scratch_path("absent.db"), F_OK), 0);
}

static ProblemRecord example_problem(void)
{
    return (ProblemRecord){.key = {"p"},
                           .kernel = "it's'); DROP TABLE variants; --",
                           .target = "cpu",
                           .device = "a processor",
                           .driver = "",
                           .threads = 2,
                           .sizes = "{\"n\":5}"};
}

static void keeps_one_row_for_knobs_and_code(void **state)
{
    (void)state;
    const char *path = scratch_path("rows.db");
    Database *database = open_file(path, DATABASE_RECORD);
    ProblemRecord problem = example_problem(), again = problem;
    problem.reference_seconds = 0.25;
    assert_true(records_save_problem(database, &problem));
    assert_true(records_save_problem(database, &again));
    assert_int_equal(again.id, problem.id);
    assert_true(again.reference_seconds == 0.25);

    VariantRecord first = {.code = {"c"}, .knobs = "{\"a\":1}", .timeout = 3};
    first.outcome = (Outcome){.status = STATUS_TIMEOUT, .message = "slow \xff"};
    VariantRecord twin = first, retried = first, found;
    twin.knobs = "{\"a\":2}";
    assert_true(records_save_variant(database, problem.id, &first));
    assert_true(records_save_variant(database, problem.id, &twin));
    retried.timeout = 9;
    assert_true(records_save_variant(database, problem.id, &retried));
    assert_int_equal(retried.id, first.id);

    json_t *row = results_row(database, twin.id);
    assert_string_equal(json_string_value(json_object_get(row, "kernel")), problem.kernel);
    assert_string_equal(json_string_value(json_object_get(row, "message")), "slow ?");
    assert_true(json_is_null(json_object_get(row, "seconds")));
    json_decref(row);

    Outcome timed = {.status = STATUS_OK, .timing = {0.5, 0.25, 0.75, 9}};
    assert_true(records_revise(database, problem.id, &first.code, &timed));

    /* Nothing of one use of a statement stays for the next. */
    VariantRecord other = {.code = {"d"}, .knobs = "{}"}, last = other;
    ProblemRecord second = example_problem();
    second.key = (Key){"q"};
    other.outcome = timed;
    last.code = (Key){"e"};
    assert_true(records_save_problem(database, &second));
    assert_true(records_save_variant(database, second.id, &other));
    assert_true(records_save_variant(database, second.id, &last));
    row = results_row(database, last.id);
    assert_true(json_is_null(json_object_get(row, "seconds")));
    json_decref(row);
    database_close(database);

    Arena arena = {0};
    database = open_file(path, DATABASE_CONSULT);
    assert_true(
        records_find_variant(database, &arena, problem.id, &first.code, first.knobs, &found));
    assert_int_equal(found.id, first.id);
    assert_true(found.timeout == 9 && found.outcome.timing.low == 0.25);
    assert_true(records_next_variant(database, &arena, problem.id, found.id, &found));
    assert_string_equal(found.knobs, twin.knobs);
    assert_true(found.outcome.status == STATUS_OK && found.outcome.timing.seconds == 0.5);
    assert_true(records_next_variant(database, &arena, problem.id, found.id, &found));
    assert_int_equal(found.id, 0);
    database_close(database);
    arena_release(&arena);
}

static int count_step(void *steps)
{
    ++*(int *)steps;
    return 0;
}

static void finds_a_twin_without_reading_the_others(void **state)
{
    (void)state;
    enum { TWINS = 500 };
    Arena arena = {0};
    Database *database = open_file(NULL, DATABASE_RECORD);
    ProblemRecord problem = example_problem();
    assert_true(records_save_problem(database, &problem));
    VariantRecord record = {.code = {"c"}}, found;
    for (int i = 0; i < TWINS; i++) {
        record.knobs = arena_format(&arena, "{\"a\":%d}", i);
        assert_true(records_save_variant(database, problem.id, &record));
    }
    int steps = 0;
    sqlite3_progress_handler(database->connection, 1, count_step, &steps);
    assert_true(records_find_variant(database, &arena, problem.id, &record.code, "{}", &found));
    assert_int_equal(found.id, record.id);
    assert_in_range(steps, 1, TWINS / 2);
    database_close(database);
    arena_release(&arena);
}

static bool count_row(void *count, json_t *row)
{
    (void)row;
    ++*(int *)count;
    return true;
}

static int count_matches(Database *database, ResultFilter filter)
{
    int count = 0;
    assert_true(results_visit(database, &filter, count_row, &count));
    return count;
}

static void filters_by_knobs_of_every_kind(void **state)
{
    (void)state;
    static const char *const knobs[] = {"{\"a\":1,\"b\":true}", "{\"a\":2,\"b\":false}",
                                        "{\"a\":\"wide\",\"b\":true}"};
    Database *database = open_file(NULL, DATABASE_RECORD);
    ProblemRecord problem = example_problem();
    assert_true(records_save_problem(database, &problem));
    for (int i = 0; i < COUNT_OF(knobs); i++)
        assert_true(
            records_save_variant(database, problem.id, &(VariantRecord){.knobs = knobs[i]}));

    const char *kernels = "[\"other\", \"it's'); DROP TABLE variants; --\"]";
    assert_int_equal(count_matches(database, (ResultFilter){.kernels = kernels}), 3);
    assert_int_equal(count_matches(database, (ResultFilter){.device = "Process"}), 3);
    assert_int_equal(count_matches(database, (ResultFilter){.device = "%"}), 0);
    assert_int_equal(count_matches(database, (ResultFilter){.basis = "model"}), 0);
    assert_int_equal(count_matches(database, (ResultFilter){.threads = 1}), 0);
    assert_int_equal(count_matches(database, (ResultFilter){.sizes = "{\"n\":[\"5\"]}"}), 3);
    assert_int_equal(count_matches(database, (ResultFilter){.knobs = "{\"b\":[\"true\"]}"}), 2);
    assert_int_equal(count_matches(database, (ResultFilter){.knobs = "{\"c\":[\"1\"]}"}), 0);
    ResultFilter both = {.knobs = "{\"a\":[\"2\",\"wide\"],\"b\":[\"true\"]}"};
    assert_int_equal(count_matches(database, both), 1);
    database_close(database);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_what_it_does_not_understand),
        cmocka_unit_test(consulting_makes_no_file),
        cmocka_unit_test(keeps_one_row_for_knobs_and_code),
        cmocka_unit_test(finds_a_twin_without_reading_the_others),
        cmocka_unit_test(filters_by_knobs_of_every_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
