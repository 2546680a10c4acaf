/* Recorded spaces, T1 files and their expressions. */
#include "autotune/formats/replay.h"
#include "dsl/t1/expression.h"
#include "dsl/t1/t1.h"
#include "tests/fuzz/fuzz.h"

#define ANY_OF(texts) fuzz_text((texts)[random_below(random, COUNT_OF(texts))])
#define JSON_WORDS "{ } [ ] , : \" null true false [] {} \"\" \\u0000 \\ud800 "
#define PYTHON_WORDS                                                                               \
    "( ) [ ] , ** * // / % << >> & | ^ + - == != < <= not in and or if else for range( min( max( " \
    "pow( sum( len( list( abs( int( round( float( sqrt( log2( math. True 'x' [] a b i 0.0 1e308"

static Bytes sample_csv(Arena *arena, Random *random)
{
    static const char *const texts[] = {
        "block,unroll,time_ms,status\n8,1,0.5,ok\n8,2,0.25,ok\n16,1,,compile_failed\n32,2,2,ok\n",
        "\xEF\xBB\xBFRun 7\r\nmode;ratio;Time "
        "(us)\r\n\"a;\"\"b\";0,5;1,5\r\ntrue;2;3e2\r\nx;1;\r\n",
        "knobs,seconds,status\n\"{\"\"a\"\":1,\"\"b\"\":\"\"x\"\"}\",1e-3,ok\n"
        "\"{\"\"a\"\":2.5,\"\"b\"\":true}\",,wrong\n",
    };
    (void)arena;
    return ANY_OF(texts);
}

static Bytes sample_t4(Arena *arena, Random *random)
{
    static const char *const texts[] = {
        "{\"metadata\":{\"timeunit\":\"us\"},\"results\":["
        "{\"configuration\":{\"a\":1,\"b\":\"x\"},\"invalidity\":\"correct\",\"correctness\":1,"
        "\"measurements\":[{\"name\":\"time\",\"value\":2.5,\"unit\":\"ms\"}]},"
        "{\"configuration\":{\"a\":2,\"b\":true},\"invalidity\":\"correct\","
        "\"times\":{\"runtimes\":[1,[2,3]]}},"
        "{\"configuration\":{\"a\":\"4\",\"b\":0.5},\"invalidity\":\"compile\"}]}",
        "{\"results\":[{\"configuration\":{\"a\":1},\"invalidity\":\"correct\","
        "\"objectives\":[\"score\"],\"measurements\":[{\"name\":\"score\",\"value\":-3}]},"
        "{\"configuration\":{\"a\":2},\"invalidity\":\"correct\","
        "\"measurements\":[{\"name\":\"score\",\"value\":[7]}]}]}",
    };
    (void)arena;
    return ANY_OF(texts);
}

static bool replay_recording(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    const Recording *recording = recording_read(arena, path, diagnostic);
    if (!recording)
        return false;
    Space *space = space_create(arena, recording->knobs, recording->constraints, diagnostic);
    FUZZ_REQUIRE(space && space_count(space).count == recording->rows.count);
    Search *search = search_create(arena, space, NULL, 1, diagnostic);
    int budget = recording->rows.count < 12 ? recording->rows.count : 12;
    FUZZ_REQUIRE(replay_run(arena, search, recording->knobs, recording, budget).count == budget);
    return true;
}

const FuzzSubject fuzz_csv = {
    "csv",
    "space.csv",
    800,
    sample_csv,
    ", ; \t | \" \"\" \n \r \r\n . time_ms seconds status knobs ok timeout true nan inf 1,5 {} a",
    replay_recording};

const FuzzSubject fuzz_t4 = {
    "t4",
    "space.T4.json",
    800,
    sample_t4,
    JSON_WORDS "configuration invalidity correct runtime time score value name unit ns a b",
    replay_recording};

static Bytes sample_t1(Arena *arena, Random *random)
{
    (void)arena, (void)random;
    return fuzz_text("{\"ConfigurationSpace\":{\"TuningParameters\":["
                     "{\"Name\":\"a\",\"Values\":\"[2**i for i in range(0, 4)]\"},"
                     "{\"Name\":\"b\",\"Values\":\"[1, 0.5, True] + list(range(3, 9, 2))\"},"
                     "{\"Name\":\"c\",\"Values\":\"('x', 'y')\"}],\"Conditions\":["
                     "{\"Expression\":\"1 <= a * b < 16 or c == 'x'\"},"
                     "{\"Expression\":\"a % 3 not in [0] and max(a, b) > 0\"}]}}");
}

static bool count_space(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    KnobList knobs;
    ConstraintList constraints;
    if (!t1_read(arena, path, &knobs, &constraints, diagnostic))
        return false;
    for (int k = 0; k < knobs.count; k++)
        knobs.items[k].count = k > 4 ? 1 : knobs.items[k].count > 5 ? 5 : knobs.items[k].count;
    Space *space = space_create(arena, knobs, constraints, diagnostic);
    if (!space)
        return false;
    Point point;
    int listed = 0;
    for (bool more = space_first(space, &point); more; more = space_next(space, &point))
        listed++;
    FUZZ_REQUIRE(space_count(space).count == listed);
    return true;
}

const FuzzSubject fuzz_t1 = {
    "t1",       "space.T1.json", 800, sample_t1, JSON_WORDS "Name Values Expression " PYTHON_WORDS,
    count_space};

static Bytes sample_expression(Arena *arena, Random *random)
{
    static const char *const texts[] = {
        "[i * j for i in range(1, a, 2) if i % 3 for j in [1, 2.5]][-1] // b",
        "(a << 3 | b) ** 2 if not a in (1, 2) else -math.floor(sqrt(a) / 0x10)",
        "0 < sum(i for i in range(a)) <= len([[], 'x']) + round(abs(-b) % 1.5)",
    };
    (void)arena;
    return ANY_OF(texts);
}

static bool evaluate(Arena *arena, const char *path, Diagnostic *diagnostic)
{
    Bytes text;
    Expression expression;
    Datum variables[EXPRESSION_MAX_VARIABLES], result;
    FUZZ_REQUIRE(file_read(arena, path, &text, diagnostic));
    for (int i = 0; i < COUNT_OF(variables); i++)
        variables[i] = (Datum){DATUM_INTEGER, .integer = i + 5};
    const char *error = expression_parse(arena, text.data, &expression);
    if (!error)
        error = expression_evaluate(arena, &expression, variables, &result);
    return !error || diagnose(diagnostic, (Position){path, 0}, "%s", error);
}

const FuzzSubject fuzz_expression = {"expression",      "expression.py", 1500,
                                     sample_expression, PYTHON_WORDS,    evaluate};
