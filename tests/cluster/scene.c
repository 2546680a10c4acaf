#include "tests/cluster/scene.h"

int rank, size;

whet_runtime *scene_open(const char *devices, const char *mode)
{
    whet_runtime *runtime = whet_open(devices);
    require_ok(whet_set(runtime, "cluster", mode));
    require_ok(whet_set(runtime, "poison", "1"));
    require_ok(whet_set(runtime, "split", "even"));
    require_ok(whet_set(runtime, "validate", "0"));
    rank = whet_cluster_rank(runtime);
    size = whet_cluster_size(runtime);
    launch_require(rank >= 0, whet_error(), __FILE__, __LINE__);
    return runtime;
}

whet_kernel *scene_stencil(whet_runtime *runtime)
{
    return whet_load_lua(
        runtime, "local whet = require 'whet'\n"
                 "local k = whet.kernel 'stencil'\n"
                 "local m, n = k:size('m', 12), k:size('n', 12)\n"
                 "local x, y = k:input('x', whet.u32, {m, n}), k:output('y', whet.u32, {m, n})\n"
                 "k:algorithm(function()\n"
                 "  for i in whet.loop('i', 0, m) do for j in whet.loop('j', 0, n) do\n"
                 "    y[i][j] = 3 * x[(i - 1) % m][j] + x[(i + 1) % m][j] + x[i][(j + 1) % n] + 1\n"
                 "  end end\n"
                 "end)\n" PLAIN_ENDING);
}

void scene_stencil_plainly(int64_t rows, int64_t columns, int64_t stride, const uint32_t *x,
                           uint32_t *y)
{
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            y[i * stride + j] = 3 * x[(i + rows - 1) % rows * stride + j] +
                                x[(i + 1) % rows * stride + j] + x[i * stride + (j + 1) % columns] +
                                1;
}
