/* Kernels whose work-items meet at barriers. */
#ifndef TILE
#error TILE must be given
#endif

__kernel void tiled(__global const float *a, __global const float *b, __global float *c, int n)
{
    __local float near[TILE][TILE], far[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        near[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        far[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += near[y][k] * far[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

static float group_sum(__local float *shares, float own)
{
    int item = get_local_id(0);
    shares[item] = own;
    for (int half_width = get_local_size(0) / 2; half_width > 0; half_width >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < half_width)
            shares[item] += shares[item + half_width];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return shares[0];
}

__kernel void centre(__global float *values, __local float *shares, int count, int is_wanted)
{
    int i = get_global_id(0);
    float own = i < count ? values[i] : 0, mean = 0;
    if (is_wanted)
        mean = group_sum(shares, own) / get_local_size(0);
    if (i < count)
        values[i] = own - mean;
}

/* Overlapping groups take several steps each, and leave their loop between two barriers. */
__kernel void diffuse(__global const float *before, __global float *after, int count, int steps)
{
    __local float now[4 * TILE], next[4 * TILE];
    int item = get_local_id(0), place = get_group_id(0) * (4 * TILE - 2 * steps) + item - steps;
    now[item] = place >= 0 && place < count ? before[place] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    bool is_fresh = false;
    for (int step = 1; step <= steps; step++) {
        is_fresh = item >= step && item < 4 * TILE - step && place >= 0 && place < count;
        if (is_fresh)
            next[item] = (now[item - 1] + now[item] + now[item + 1]) / 3;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (step == steps)
            break;
        if (is_fresh)
            now[item] = next[item];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (is_fresh)
        after[place] = next[item];
}

/* A wavefront through a flat block of local memory, with a pointer that walks down the rows. */
__kernel void wavefront(__global int *scores, __local int *block, int width, int corner)
{
    int item = get_local_id(0);
    __global int *row = scores + corner * width + get_group_id(0) * TILE;
    for (int i = 0; i < TILE; i++, row += width)
        block[i * TILE + item] = row[item];
    for (int diagonal = 2; diagonal < 2 * TILE - 1; diagonal++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int i = diagonal - item;
        if (item > 0 && i > 0 && i < TILE)
            block[i * TILE + item] += max(block[(i - 1) * TILE + item], block[i * TILE + item - 1]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = TILE - 1; i >= 0; i--) {
        row -= width;
        row[item] = block[i * TILE + item];
    }
}

__kernel __attribute__((reqd_work_group_size(32, 1, 1))) void
histogram(__global const uchar *pixels, __global uint *counts, __global int *brightest, int count)
{
    __local uint bins[32];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        atomic_inc(&bins[pixels[i] >> 3]);
        atomic_max(brightest, pixels[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(counts + get_local_id(0), bins[get_local_id(0)]);
}
