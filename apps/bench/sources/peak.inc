/* FLOPS operations, as independent multiply-adds on the widest registers. */
#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, CHAINS = 24 };
#elif defined(__AVX__)
enum { VECTOR_BYTES = 32, CHAINS = 12 };
#elif defined(__aarch64__)
enum { VECTOR_BYTES = 16, CHAINS = 24 };
#else
enum { VECTOR_BYTES = 16, CHAINS = 12 };
#endif

typedef REAL Vector __attribute__((vector_size(VECTOR_BYTES)));

static volatile REAL half = 0.5;

void peer(void)
{
#pragma omp parallel num_threads(THREADS)
    {
        Vector factor = (Vector){0} + half, sums[CHAINS];
        for (int lane = 0; lane < VECTOR_BYTES / sizeof(REAL); lane++)
            factor[lane] = half;
#pragma GCC unroll 24
        for (int c = 0; c < CHAINS; c++)
            sums[c] = factor * (REAL)c;
        for (long i = FLOPS / THREADS / (2 * CHAINS * VECTOR_BYTES / sizeof(REAL)); i > 0; i--)
#pragma GCC unroll 24
            for (int c = 0; c < CHAINS; c++)
                sums[c] = sums[c] * factor + factor;
#pragma GCC unroll 24
        for (int c = 0; c < CHAINS; c++) {
            volatile Vector kept = sums[c];
        }
    }
}
