/* What the scenes of the cluster's tests share. */
#ifndef WHET_TESTS_CLUSTER_SCENE_H
#define WHET_TESTS_CLUSTER_SCENE_H

#include "runtime/whet.h"
#include "tests/support/launch.h"
#include "tests/support/support.h"

#include <string.h>

#define SHAPE(...) ((const int64_t[]){__VA_ARGS__})

#define require_ok(status) launch_require((status) == WHET_OK, whet_error(), __FILE__, __LINE__)
#define require_error(status, part)                                                                \
    (require((status) != WHET_OK), require_contains(whet_error(), part))

/* Ends a kernel `k` with a schedule that does nothing, which is the quickest to compile. */
#define PLAIN_ENDING "k:schedule('cpu', {apply = function() end})\nreturn k\n"

/* Set by scene_open. */
extern int rank, size;

/* Buffers are poisoned. `mode` is the option "cluster". */
whet_runtime *scene_open(const char *devices, const char *mode);

/* y[i][j] = 3 x[i - 1][j] + x[i + 1][j] + x[i][j + 1] + 1, in u32 and with wrapped subscripts. */
whet_kernel *scene_stencil(whet_runtime *runtime);
void scene_stencil_plainly(int64_t rows, int64_t columns, int64_t stride, const uint32_t *x,
                           uint32_t *y);

#endif
