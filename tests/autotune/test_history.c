#include "autotune/database/results.h"
#include "autotune/tuning/finals.h"
#include "tests/support/support.h"

#include <stdlib.h>

static Diagnostic diagnostic;

static History *start(History *history, Database *database)
{
    *history = (History){.database = database};
    history->problem = (ProblemRecord){
        .key = {"p"}, .kernel = "k", .target = "cpu", .device = "", .driver = "", .sizes = "{}"};
    assert_true(records_save_problem(database, &history->problem));
    return history;
}

static Key code_key(int code)
{
    Key key = {0};
    key_add(&key, &code, sizeof code);
    return key;
}

/* Adds point `number`, from the database if it is there. */
static void add(History *history, int number, int code, double seconds)
{
    Key key = code_key(code);
    const char *knobs = arena_format(&history->arena, "{\"a\":%d}", number);
    VariantRecord record;
    assert_true(records_find_variant(history->database, &history->arena, history->problem.id, &key,
                                     knobs, &record));
    if (!record.id || code != number) {
        record = (VariantRecord){.code = key, .knobs = knobs};
        record.outcome.timing = (Timing){seconds, seconds, seconds, 1};
        assert_true(records_save_variant(history->database, history->problem.id, &record));
    }
    history_add(history, &(Point){{(uint16_t)number}}, &record, false);
}

static int winner(History *history)
{
    assert_true(history_judge(history));
    return entry_point(history->winner).choice[0];
}

static void finals_outrank_a_lucky_timing(void **state)
{
    (void)state;
    Database *database = database_open(NULL, DATABASE_RECORD, (Watch){0}, &diagnostic);
    History history;
    add(start(&history, database), 1, 1, 1.0);
    add(&history, 2, 2, 1.1);
    add(&history, 3, 3, 1.2);
    assert_int_equal(winner(&history), 1);
    assert_false(history.selected);

    const char *ties =
        arena_format(&history.arena, "[\"%s\",\"%s\"]", code_key(2).text, code_key(3).text);
    assert_true(history_select(&history, &(SelectionRecord){.winner = code_key(2), .ties = ties}));
    history_release(&history);

    /* In any order, the same entries have the same winner and ties. */
    add(start(&history, database), 3, 3, 0);
    add(&history, 1, 1, 0);
    add(&history, 2, 2, 0);
    assert_int_equal(winner(&history), 2);
    assert_true(history.selected && history.entries.items[0].tied);
    assert_false(history.entries.items[1].tied);

    /* A newcomer must beat the winner, and the loser stays beaten. */
    add(&history, 4, 4, 1.15);
    assert_int_equal(winner(&history), 2);
    assert_false(history.selected);
    add(&history, 5, 5, 1.05);
    assert_int_equal(winner(&history), 5);
    history_release(&history);

    add(start(&history, database), 3, 3, 0);
    add(&history, 1, 1, 0);
    assert_int_equal(winner(&history), 1);
    history_release(&history);
    database_close(database);
}

static bool note_knob(void *knob, json_t *row)
{
    *(json_int_t *)knob = json_integer_value(json_object_get(json_object_get(row, "knobs"), "a"));
    return true;
}

static json_int_t winner_in_view(Database *database)
{
    json_int_t knob = 0;
    assert_true(results_visit(database, &(ResultFilter){.winners = true}, note_knob, &knob));
    return knob;
}

static void a_defeat_lapses_with_its_victor(void **state)
{
    (void)state;
    Database *database =
        database_open(scratch_path("lapse.db"), DATABASE_RECORD, (Watch){0}, &diagnostic);
    History history;
    add(start(&history, database), 1, 1, 5);
    assert_true(history_select(&history, &(SelectionRecord){.winner = code_key(1), .ties = "[]"}));
    add(&history, 2, 2, 1.1);
    add(&history, 3, 3, 1);
    assert_true(history_select(&history, &(SelectionRecord){.winner = code_key(2), .ties = "[]"}));
    assert_int_equal(winner_in_view(database), 2);
    VariantRecord stale = {.id = history.winner->id};
    history_release(&history);

    /* Neither an earlier winner nor a newcomer passes the runner-up while it is slower. */
    add(start(&history, database), 1, 1, 0);
    add(&history, 3, 3, 0);
    add(&history, 4, 4, 4);
    assert_int_equal(winner(&history), 3);
    assert_true(records_restamp(database, &stale));
    assert_int_equal(winner_in_view(database), 3);
    json_t *row = results_row(database, stale.id);
    assert_true(json_is_true(json_object_get(row, "stale")));
    json_decref(row);
    history_release(&history);
    database_close(database);
}

static void ranks_each_valid_code_once(void **state)
{
    (void)state;
    Database *database = database_open(NULL, DATABASE_RECORD, (Watch){0}, &diagnostic);
    History history;
    add(start(&history, database), 1, 1, 3);
    add(&history, 2, 2, 1);
    add(&history, 3, 2, 1);
    add(&history, 4, 4, 2);
    EntryList ranking = history_by_speed(&history, &history.arena);
    assert_int_equal(ranking.count, 3);
    assert_ptr_equal(ranking.items[0], &history.entries.items[1]);
    assert_ptr_equal(ranking.items[2], &history.entries.items[0]);

    Key fastest = code_key(2);
    assert_true(history_revise(&history, &fastest, &(Outcome){.status = STATUS_WRONG}));
    assert_int_equal(winner(&history), 4);
    assert_true(history.best_seconds == 2);
    history_release(&history);
    database_close(database);
}

static void the_best_of_a_slow_spell_reaches_the_finals(void **state)
{
    (void)state;
    Database *database = database_open(NULL, DATABASE_RECORD, (Watch){0}, &diagnostic);
    History history;
    start(&history, database);
    for (int i = 0; i < 24; i++)
        add(&history, i, i, (i < 8 ? 1.6 : i < 16 ? 3 : 1) + 0.01 * abs(i % 8 - 2));
    EntryList entrants = finals_entrants(&history, &history.arena, 6, NULL);
    assert_int_equal(entrants.count, 6);
    assert_ptr_equal(entrants.items[0], &history.entries.items[18]);
    assert_true(entrants.items[4]->seconds < 1.1);
    assert_ptr_equal(entrants.items[5], &history.entries.items[2]);

    /* So does a champion whose finals fell in one, and only once. */
    entrants = finals_entrants(&history, &history.arena, 6, &history.entries.items[9]);
    assert_int_equal(entrants.count, 6);
    assert_ptr_equal(entrants.items[5], &history.entries.items[9]);
    entrants = finals_entrants(&history, &history.arena, 6, &history.entries.items[18]);
    assert_ptr_equal(entrants.items[5], &history.entries.items[2]);
    history_release(&history);
    database_close(database);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finals_outrank_a_lucky_timing),
        cmocka_unit_test(a_defeat_lapses_with_its_victor),
        cmocka_unit_test(ranks_each_valid_code_once),
        cmocka_unit_test(the_best_of_a_slow_spell_reaches_the_finals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
