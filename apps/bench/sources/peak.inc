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

/* So that the compiler can neither merge the chains nor drop them. */
static volatile Vector half, kept;

void peer(void)
{
    const long steps = FLOPS / THREADS / (2 * CHAINS * VECTOR_BYTES / sizeof(REAL));
    half = (Vector){0} + (REAL)0.5;
#if THREADS > 1 /* starting even one takes longer than a small kernel */
#pragma omp parallel num_threads(THREADS)
#endif
    {
        Vector factor = half, sums[CHAINS];
#pragma GCC unroll 24
        for (int c = 0; c < CHAINS; c++)
            sums[c] = half;
        for (long i = 0; i < steps; i++)
#pragma GCC unroll 24
            for (int c = 0; c < CHAINS; c++)
                sums[c] = sums[c] * factor + factor;
#pragma GCC unroll 24
        for (int c = 0; c < CHAINS; c++)
            kept = sums[c];
    }
}
