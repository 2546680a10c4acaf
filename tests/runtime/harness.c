#include "tests/runtime/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void harness_check(bool succeeded, const char *file, int line)
{
    if (succeeded)
        return;
    print_error("%s\n", whet_error());
    _fail(file, line);
}

whet_runtime *harness_open(const char *devices)
{
    static bool is_prepared;
    if (!is_prepared) {
        setenv("POCL_CACHE_DIR", scratch_path("pocl"), 0);
        setenv("POCL_DEVICES", "pthread pthread", 1);
        is_prepared = true;
    }
    whet_runtime *runtime = whet_open(devices);
    if (!runtime && strstr(devices, "opencl"))
        skip();
    assert_made(runtime);
    const char *options[][2] = {{"poison", "1"},   {"split", "even"}, {"threads", "2"},
                                {"validate", "0"}, {"budget", "0"},   {"trace", ""}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        assert_done(whet_set(runtime, options[i][0], options[i][1]));
    return runtime;
}

whet_kernel *sample_load(whet_runtime *runtime, Sample sample)
{
    static const struct {
        const char *name, *y, *margin, *statement;
    } samples[SAMPLE_COUNT] = {
        {"mix", "inout('y', u32, {m, n})", "0", "y[i][j] = 3 * y[i][j] + x[i][j] + a"},
        {"blur", "inout('y', u32, {m, n})", "1",
         "y[i][j] = x[i - 1][j] + x[i + 1][j] + x[i][j - 1] + x[i][j + 1]"},
        {"roll", "output('y', u32, {m, n})", "0",
         "y[i][j] = x[(i + 1) % m][j] + 5 * x[(i - 1) % m][(j + 1) % n]"},
        {"total", "inout('y', u32, {1, n})", "0", "y[0][j] = y[0][j] + x[i][j]"},
    };
    char source[1024];
    snprintf(source, sizeof source,
             "local whet = require 'whet'\n"
             "local u32, loop, margin = whet.u32, whet.loop, %s\n"
             "local k = whet.kernel '%s'\n"
             "local m, n = k:size('m', 8), k:size('n', 8)\n"
             "%s"
             "local x = k:input('x', u32, {m, n})\n"
             "local y = k:%s\n"
             "k:algorithm(function()\n"
             "  for i in loop('i', margin, m - margin) do\n"
             "    for j in loop('j', margin, n - margin) do %s end\n"
             "  end\n"
             "end)\n"
             "return k\n",
             samples[sample].margin, samples[sample].name,
             sample == SAMPLE_MIX ? "local a = k:scalar('a', u32, 1)\n" : "", samples[sample].y,
             samples[sample].statement);
    whet_kernel *kernel = whet_load_lua(runtime, source);
    assert_made(kernel);
    return kernel;
}

void sample_apply(Sample sample, int64_t m, int64_t n, int64_t stride, uint32_t a,
                  const uint32_t *x, uint32_t *y)
{
    int64_t margin = sample == SAMPLE_BLUR;
    for (int64_t i = margin; i < m - margin; i++)
        for (int64_t j = margin; j < n - margin; j++) {
            int64_t at = i * stride + j;
            if (sample == SAMPLE_MIX)
                y[at] = 3 * y[at] + x[at] + a;
            else if (sample == SAMPLE_BLUR)
                y[at] = x[at - stride] + x[at + stride] + x[at - 1] + x[at + 1];
            else if (sample == SAMPLE_ROLL)
                y[at] = x[(i + 1) % m * stride + j] + 5 * x[(i + m - 1) % m * stride + (j + 1) % n];
            else
                y[j] += x[at];
        }
}

static bool becomes_true(atomic_bool *flag)
{
    for (int i = 0; i < 60000 && !*flag; i++)
        usleep(1000);
    return *flag;
}

int gate_pass(void *gate, void *const *data)
{
    (void)data;
    ((Gate *)gate)->is_reached = true;
    return !becomes_true(&((Gate *)gate)->is_open);
}

void harness_await(atomic_bool *flag)
{
    assert_true(becomes_true(flag));
}

int harness_fail(void *context, void *const *data)
{
    (void)context, (void)data;
    return 7;
}
