/* A device's best copy and its peak, as OpenCL C or CUDA, for groups of GROUP items. */
#ifdef __CUDACC__
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define ITEM threadIdx.x
#define GROUP_NUMBER ((size_t)blockIdx.x)
#else
#define KERNEL __kernel void
#define GLOBAL __global
#define ITEM get_local_id(0)
#define GROUP_NUMBER get_group_id(0)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#endif

#ifdef PIECES

/* Each item moves PIECES of 16 bytes. */
KERNEL peer(GLOBAL const uint4 *from, GLOBAL uint4 *to)
{
    size_t first = GROUP_NUMBER * GROUP * PIECES + ITEM;
    uint4 pieces[PIECES];
#pragma unroll
    for (int i = 0; i < PIECES; i++)
        if (first + i * GROUP < COUNT)
            pieces[i] = from[first + i * GROUP];
#pragma unroll
    for (int i = 0; i < PIECES; i++)
        if (first + i * GROUP < COUNT)
            to[first + i * GROUP] = pieces[i];
}

#else

/* Each item does STEPS multiply-adds on each of CHAINS values of type REAL, which may be a vector. */
KERNEL peer(GLOBAL const uint4 *from, GLOBAL REAL *to)
{
    REAL factor = (REAL)((from[0].x & 1) * 0.25f + 0.5f), sums[CHAINS];
#pragma unroll
    for (int c = 0; c < CHAINS; c++)
        sums[c] = to[c] * (REAL)(ITEM + 1.0f);
#pragma unroll 16
    for (int i = 0; i < STEPS; i++)
#pragma unroll
        for (int c = 0; c < CHAINS; c++)
            sums[c] = fma(sums[c], factor, factor);
#pragma unroll
    for (int c = 1; c < CHAINS; c++)
        sums[0] += sums[c];
    to[(1 + GROUP_NUMBER % 31) * GROUP + ITEM] = sums[0]; /* stores to one line would queue */
}

#endif
