#include "tests/autotune/measure/bench.h"

#include "autotune/measure/targets.h"

#include <string.h>

enum { ITEMS = 64 };

static void declare(Bench *bench, bool in_place)
{
    Unit *unit = &bench->unit;
    Kernel *kernel = &bench->kernel;
    *kernel = (Kernel){.name = "twice", .body = stmt_empty(unit)};
    const Symbol *size = symbol_new(unit, SYMBOL_SIZE, TYPE_INDEX, "n");
    const Expr *shape = expr_symbol(unit, size);
    UNIT_PUSH(unit, kernel->arguments,
              (Argument){.kind = ARGUMENT_SIZE, .name = "n", .type = TYPE_INDEX, .symbol = size});
    const Array *arrays[] = {
        array_new(unit, ARRAY_INPUT, TYPE_F32, "x", 1, &shape),
        array_new(unit, in_place ? ARRAY_INOUT : ARRAY_OUTPUT, TYPE_F32, "y", 1, &shape)};
    for (int i = 0; i < COUNT_OF(arrays); i++)
        UNIT_PUSH(unit, kernel->arguments,
                  (Argument){.kind = ARGUMENT_ARRAY,
                             .name = arrays[i]->name,
                             .type = TYPE_F32,
                             .array = arrays[i]});
}

static void expect(Problem *problem)
{
    Slot *slot = &problem->slots[2];
    const float *x = problem_initial(problem, &problem->slots[1]);
    const float *before = problem_initial(problem, slot);
    float *y = problem_expected(problem, slot);
    for (int64_t i = 0; i < slot->elements; i++)
        y[i] = 2 * x[i] + (slot->role == ARRAY_INOUT ? before[i] : 0);
    slot->magnitude = 2;
    slot->tolerance = 1e-5;
    problem->has_expected = true;
}

void bench_open(Bench *bench, BenchOptions options)
{
    scratch_path("");
    *bench = (Bench){.size = options.size};
    if (!target_find(options.target ? options.target : "cpu", options.threads, &bench->device,
                     &bench->diagnostic)) {
        print_message("%s\n", bench->diagnostic.text);
        skip();
    }
    declare(bench, options.in_place);
    assert_true(problem_open(&bench->problem, &bench->unit, &bench->kernel,
                             &(ProblemOptions){.sizes = &bench->size}, &bench->diagnostic));
    expect(&bench->problem);
    bench->tester =
        tester_open(&bench->device, &bench->problem, &options.tester, &bench->diagnostic);
    assert_non_null(bench->tester);
}

void bench_close(Bench *bench)
{
    tester_close(bench->tester);
    problem_close(&bench->problem);
    unit_release(&bench->unit);
}

static const char *const preludes[] = {
    [LANGUAGE_C] =
        "#include <signal.h>\n#include <stdint.h>\n#include <stdio.h>\n"
        "#include <stdlib.h>\n#include <time.h>\n#include <unistd.h>\n"
        "#define RIGHT for (int64_t i = 0; i < n; i++) y[i] ASSIGN 2 * x[i];\n"
        "static inline void spin(double seconds)\n{\n"
        "    struct timespec a, b;\n    clock_gettime(CLOCK_MONOTONIC, &a);\n"
        "    do clock_gettime(CLOCK_MONOTONIC, &b);\n"
        "    while (b.tv_sec - a.tv_sec + 1e-9 * (b.tv_nsec - a.tv_nsec) < seconds);\n}\n",
    [LANGUAGE_OPENCL] = "#define RIGHT if (i < n) y[i] ASSIGN 2 * x[i];\n",
    [LANGUAGE_CUDA] = "#define RIGHT if (i < n) y[i] ASSIGN 2 * x[i];\n",
};

static const char *const openings[] = {
    [LANGUAGE_C] = "int " CODE_ENTRY "(int64_t n, float *x, float *y)\n{\n",
    [LANGUAGE_OPENCL] =
        "__kernel void " CODE_ENTRY "(long n, __global float *x, __global float *y)\n"
        "{\nlong i = get_global_id(0);\n",
    [LANGUAGE_CUDA] =
        "extern \"C\" __global__ void " CODE_ENTRY "(long long n, float *x, float *y)\n"
        "{\nlong long i = blockIdx.x * blockDim.x + threadIdx.x;\n",
};

Code *bench_variant(Bench *bench, const char *body)
{
    Unit *unit = &bench->unit;
    Language language = bench->device.target.language;
    Code *code = UNIT_NEW(unit, Code, 1);
    *code = (Code){.entry = CODE_ENTRY, .compiler = bench->device.compilers[0].name};
    UNIT_PUSH(unit, code->source.definitions,
              arena_format(&unit->arena, "#define ASSIGN %s\n%s",
                           bench->problem.slots[2].role == ARRAY_INOUT ? "+=" : "=",
                           preludes[language]));
    code->source.code = arena_format(&unit->arena, "%s%s\n%s}\n", openings[language], body,
                                     language == LANGUAGE_C ? "return 0;\n" : "");
    for (int i = 0; i < 3; i++)
        UNIT_PUSH(unit, code->parameters, i ? PARAMETER_ARRAY : TYPE_INDEX);
    if (language != LANGUAGE_C) {
        UNIT_PUSH(unit, code->passes, (Pass){CODE_ENTRY, {ITEMS, 1, 1}, 0});
        UNIT_PUSH(unit, code->launches, (Launch){.groups = {bench->size / ITEMS + 1, 1, 1}});
    }
    code_set_key(code, &bench->device);
    return code;
}

Outcome bench_check(Bench *bench, const Code *code)
{
    Outcome outcome;
    if (!tester_check(bench->tester, code, &outcome, &bench->diagnostic))
        fail_msg("%s", bench->diagnostic.text);
    return outcome;
}

Outcome bench_time(Bench *bench, const Code *code, double best_seconds)
{
    Outcome outcome;
    if (!tester_time(bench->tester, code, best_seconds, &outcome, &bench->diagnostic))
        fail_msg("%s", bench->diagnostic.text);
    return outcome;
}

void assert_outcome(const Outcome *outcome, Status status, const char *message_part)
{
    if (outcome->status != status || !strstr(outcome->message, message_part))
        fail_msg("wanted %s with \"%s\", but got %s: %s", status_name(status), message_part,
                 status_name(outcome->status), outcome->message);
}

void bench_try_all(Bench *bench, const Case *cases, int count)
{
    const Code **codes = UNIT_NEW(&bench->unit, const Code *, count + 1);
    Outcome *built = UNIT_NEW(&bench->unit, Outcome, count + 1);
    for (int i = 0; i <= count; i++)
        codes[i] = bench_variant(bench, i < count ? cases[i].body : "RIGHT");
    assert_true(tester_build(bench->tester, codes, count + 1, built, &bench->diagnostic));
    for (int i = 0; i < count; i++) {
        Outcome outcome = built[i].status == STATUS_OK ? bench_time(bench, codes[i], 0) : built[i];
        assert_outcome(&outcome, cases[i].status, cases[i].message_part);
        assert_int_equal(outcome.timing.samples > 0, cases[i].status == STATUS_OK);
        outcome = bench_check(bench, codes[count]);
        assert_outcome(&outcome, STATUS_OK, "");
    }
}
