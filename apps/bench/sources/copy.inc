/* Reads and writes BYTES in all, shared among the threads. The arrays are aligned. */
#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { LINE = 64 };

#if FORM == 1 && defined(__AVX512F__)
#define STREAM(to, from) _mm512_stream_si512((void *)(to), *(const __m512i *)(from))
#elif FORM == 1 && defined(__SSE2__)
#define STREAM(to, from)                                                                           \
    for (int piece = 0; piece < LINE / 16; piece++)                                                \
    _mm_stream_si128((__m128i *)(to) + piece, ((const __m128i *)(from))[piece])
#endif

void peer(const char *from, char *to)
{
    const size_t share = (BYTES / 2 / THREADS + LINE - 1) / LINE * LINE;
#if THREADS > 1
#pragma omp parallel for num_threads(THREADS)
#endif
    for (int thread = 0; thread < THREADS; thread++) {
#ifdef STREAM
        for (size_t i = thread * share; i < (thread + 1) * share; i += LINE)
            STREAM(to + i, from + i);
        _mm_sfence();
#else
        memcpy(to + thread * share, from + thread * share, share);
#endif
    }
}
