/* Batches, their splitting, keys, and the cpu backend in this very process. */
#include "backends/build.h"

#include "backends/system/process.h"
#include "tests/support/support.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static Arena arena;

static Device describe(void)
{
    DeviceList devices = {0};
    assert_true(backend_named("cpu")->describe(&arena, &devices, &(Diagnostic){0}));
    return devices.items[0];
}

/* A compiler that logs its runs, hangs on one word and finds the disk full on another. */
static Device wrapped_compiler(void)
{
    const char *log = scratch_write("runs", "");
    const char *path = scratch_write(
        "my cc", arena_format(&arena,
                              "#!/bin/sh\nfor word; do case $word in *variant.c)\n"
                              "  printf x >> '%s'\n  grep -q HANG \"$word\" && sleep 100\n"
                              "  grep -q FULL \"$word\" && echo No space left on device && exit 1\n"
                              "esac; done\nexec gcc \"$@\"\n",
                              log));
    assert_int_equal(chmod(path, 0700), 0);
    setenv("WHET_CC", path, 1);
    Device device = describe();
    unsetenv("WHET_CC");
    if (!process_find_program("gcc", (char[1024]){0}, 1024))
        skip();
    assert_int_equal(device.compiler_count, 1);
    return device;
}

static int compiler_runs(void)
{
    return (int)strlen(support_read(scratch_path("runs")));
}

static Code *make_code(const Device *device, const char *value)
{
    Code *code = ARENA_NEW(&arena, Code, 1);
    *code = (Code){.entry = CODE_ENTRY, .compiler = device->compilers[0].name};
    code->source.code = arena_format(
        &arena,
        "int " CODE_ENTRY "(signed char a, float b, double *y) { *y = a * b + %s; return 0; }",
        value);
    LIST_PUSH(&arena, code->parameters, TYPE_I8);
    LIST_PUSH(&arena, code->parameters, TYPE_F32);
    LIST_PUSH(&arena, code->parameters, PARAMETER_ARRAY);
    code_set_key(code, device);
    return code;
}

static bool build(const Device *device, const Code *const *codes, int count, double timeout,
                  BuildResult *results, Diagnostic *diagnostic)
{
    Cache cache;
    assert_true(cache_open(&cache, diagnostic));
    Builder builder = {.device = device, .cache = &cache, .processes = 2, .timeout = timeout};
    return build_all(&builder, codes, count, results, diagnostic);
}

static double call(const Device *device, const Code *code)
{
    Cache cache;
    Diagnostic diagnostic = {0};
    assert_true(cache_open(&cache, &diagnostic));
    CachePath path = cache_path(&cache, &code->key);
    const Backend *backend = backend_named("cpu");
    Context *context = backend->open(device, PURPOSE_RUN, &diagnostic);
    Module *module = backend->load(context, code, path.text);
    assert_non_null(module);

    double y = 0;
    Buffer first = backend->allocate(context, sizeof y);
    Buffer second = backend->allocate(context, VIEW_ALIGNMENT + sizeof y);
    Buffer view = backend->view(context, second, VIEW_ALIGNMENT, sizeof y);
    Value arguments[] = {{.i8 = -2}, {.f32 = 0.5F}, {.buffer = view}};
    assert_int_equal(backend->launch(context, module, arguments), RETURN_OK);
    assert_true(backend->wait(context, &(double){0}));
    assert_true(backend->copy(context, first, 0, view, sizeof y));
    assert_true(backend->download(context, &y, first, 0, sizeof y));
    backend->release_view(context, view);
    backend->release(context, first);
    backend->release(context, second);
    backend->unload(context, module);
    backend->close(context);
    return y;
}

static void variants_share_compiler_runs_and_are_cached_alone(void **state)
{
    (void)state;
    Device device = wrapped_compiler();
    const Code *codes[20];
    BuildResult results[20];
    for (int i = 0; i < 20; i++)
        codes[i] = make_code(&device, arena_format(&arena, "%d", i % 19));
    assert_true(build(&device, codes, 20, 0, results, &(Diagnostic){0}));
    assert_int_equal(compiler_runs(), 2);
    for (int i = 0; i < 20; i++)
        assert_true(call(&device, codes[i]) == i % 19 - 1);
    assert_true(build(&device, codes + 7, 1, 0, results, &(Diagnostic){0}));
    assert_int_equal(compiler_runs(), 2);
}

static void a_batch_is_split_around_a_fault(void **state)
{
    (void)state;
    Device device = wrapped_compiler();
    const char *values[] = {"100", "101", "undeclared", "103 /* HANG */",
                            "104", "105", "undeclared"};
    const Code *codes[COUNT_OF(values)];
    BuildResult results[COUNT_OF(values)];
    for (int i = 0; i < COUNT_OF(values); i++)
        codes[i] = make_code(&device, values[i]);
    assert_true(build(&device, codes, COUNT_OF(values), 2, results, &(Diagnostic){0}));
    const BuildStatus wanted[] = {BUILD_OK, BUILD_OK, BUILD_FAILED, BUILD_TIMEOUT,
                                  BUILD_OK, BUILD_OK, BUILD_FAILED};
    for (int i = 0; i < COUNT_OF(values); i++)
        assert_int_equal(results[i].status, wanted[i]);
    assert_contains(results[2].message, "undeclared");
    assert_null(strstr(results[2].message, "scratch"));
    assert_true(call(&device, codes[5]) == 104);
}

static void a_full_disk_is_no_fault_of_the_variant(void **state)
{
    (void)state;
    Device device = wrapped_compiler();
    const Code *code = make_code(&device, "1 /* FULL */");
    Diagnostic diagnostic = {0};
    assert_false(build(&device, &code, 1, 0, &(BuildResult){0}, &diagnostic));
    assert_contains(diagnostic.text, "the disk is full");
}

static void a_missing_compiler_says_what_to_do(void **state)
{
    (void)state;
    scratch_path("");
    const char *settings[][3] = {{"WHET_CC", "no-such-cc", "'no-such-cc', which is not a program"},
                                 {"WHET_CC", "/bin/false", "cannot build OpenMP code"},
                                 {"PATH", "/nowhere", "install gcc, or clang-19"}};
    const char *path = arena_format(&arena, "%s", getenv("PATH"));
    for (int i = 0; i < COUNT_OF(settings); i++) {
        setenv(settings[i][0], settings[i][1], 1);
        Device device = describe();
        setenv("PATH", path, 1);
        unsetenv("WHET_CC");
        const Code *code = make_code(&device, "1");
        Diagnostic diagnostic = {0};
        assert_false(build(&device, &code, 1, 0, &(BuildResult){0}, &diagnostic));
        assert_contains(diagnostic.text, settings[i][2]);
    }
}

static void a_key_covers_all_that_shapes_a_binary(void **state)
{
    (void)state;
    scratch_path("");
    const Device original = describe();
    const Code *plain = make_code(&original, "1");
    assert_true(key_equal(&plain->key, &code_copy(&arena, plain)->key));
    for (int change = 0; change <= 5; change++) {
        Device device = original;
        Code *code = make_code(&device, "1");
        if (change == 1)
            device.model[0] ^= 1;
        if (change == 2)
            device.driver[0] ^= 1;
        if (change == 3)
            key_add_text(&device.compilers[0].identity, "an update");
        if (change == 4)
            LIST_PUSH(&arena, code->flags, "-O3");
        if (change == 5)
            LIST_PUSH(&arena, code->source.definitions, "#include <math.h>");
        code_set_key(code, &device);
        assert_int_equal(key_equal(&plain->key, &code->key), change == 0);
    }
}

static void fast_math_does_not_outlast_loading(void **state)
{
    (void)state;
    Device device = wrapped_compiler();
    Code *code = make_code(&device, "1");
    LIST_PUSH(&arena, code->flags, "-ffast-math");
    code_set_key(code, &device);
    assert_true(build(&device, (const Code *[]){code}, 1, 0, &(BuildResult){0}, &(Diagnostic){0}));
    assert_true(call(&device, code) == 0);
    volatile double tiny = DBL_MIN;
    tiny /= 4;
    assert_true(tiny > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variants_share_compiler_runs_and_are_cached_alone),
        cmocka_unit_test(a_batch_is_split_around_a_fault),
        cmocka_unit_test(a_full_disk_is_no_fault_of_the_variant),
        cmocka_unit_test(a_missing_compiler_says_what_to_do),
        cmocka_unit_test(a_key_covers_all_that_shapes_a_binary),
        cmocka_unit_test(fast_math_does_not_outlast_loading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
