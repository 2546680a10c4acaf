/* LIBXSMM's code for these sizes. It is column-major, so it computes the transpose: c' = b' a'. */
#include <libxsmm.h>

const char version[] = LIBXSMM_VERSION;

void peer(const REAL *a, const REAL *b, REAL *c)
{
    static void (*kernel)(const REAL *, const REAL *, REAL *, ...);
    static const REAL one = 1, zero = 0;
    static const int flags = LIBXSMM_GEMM_FLAG_NONE, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    if (!kernel)
        kernel = _Generic(one, float: libxsmm_smmdispatch, double: libxsmm_dmmdispatch)(
            SIZE_n, SIZE_m, SIZE_k, NULL, NULL, NULL, &one, &zero, &flags, &prefetch);
    kernel(b, a, c);
}
