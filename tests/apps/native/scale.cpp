// y = a x as a dataflow design, whose definition is awkward to read the ports from.
#include "hls_stream.h"
#include <hls_vector.h>
#define LANES 4
typedef hls::vector<float, LANES> word;
static void load(const word *from, hls::stream<word> &words, int count)
{
    for (int i = 0; i < count; i++)
        words << from[i];
}
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the definition names ports
extern "C" void top(word *to, const word from[], int count, float factor, char *work);
extern "C" void top(hls::vector<float, LANES> *results, /* x, */ const word sources[1 << 8],
                    int count, float factor, char *work) // the ports
{
#pragma HLS dataflow
    hls::stream<word, 4> words("words");
    load(sources, words, count);
    for (int i = 0; i < count + EXTRA; i++)
        results[i] = factor * words.read();
    work[7] = 0;
}
