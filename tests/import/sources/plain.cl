/* Kernels whose work-items are independent. */
#define AT(row, column) ((row) * width + (column))

typedef struct {
    float real, imaginary;
} Complex;

__constant float weights[3] = {0.25f, 0.5f, 0.25f};

static float clipped(float value, float limit)
{
    if (value > limit)
        return limit;
    return value < -limit ? -limit : value;
}

static void order(float *low, float *high)
{
    if (*low > *high) {
        float kept = *low;
        *low = *high;
        *high = kept;
    }
}

__kernel void product(int rows, int columns, int depth, __global const float *left,
                      __global const float *right, __global float *result)
{
    int column = get_global_id(0), row = get_global_id(1), step;
    float total;
    if (row >= rows || column >= columns)
        return;
    total = 0;
    for (step = 0; step < depth; step++)
        total += left[row * depth + step] * right[step * columns + column];
    result[row * columns + column] = total;
}

__kernel void smooth(__global const float *image, __global float *smoothed, int width, int height,
                     float limit)
{
    int x = get_group_id(0) * get_local_size(0) + get_local_id(0);
    int y = get_global_id(1);
    if (x < width && y < height) {
        float sum = 0;
        for (int tap = -1; tap <= 1; tap++)
            sum += weights[tap + 1] * image[AT(clamp(y + tap, 0, height - 1), x)];
        smoothed[AT(y, x)] = clipped(sum, limit) + (x > 0 ? image[AT(y, x - 1)] : 0);
    }
}

__kernel void eliminate(__global float *matrix, int pivot, int order)
{
    int column = get_global_id(0) + pivot + 1, row = get_global_id(1) + pivot + 1;
    if (row < order && column < order)
        matrix[row * order + column] -= matrix[row * order + pivot] * matrix[pivot * order + column];
}

__kernel void vectors(__global const float4 *points, __global float *moved, __global Complex *waves,
                      __global uchar4 *colours, uint count)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    float4 point = points[i];
    point.xy = point.yx * (float2)(2, 3);
    float4 bent = mad(point, point.wzyx, (float4)(dot(point, point))) + select(point, -point, point < 0);
    vstore3(normalize(cross(bent.xyz, point.xyz) + 5), i, moved);
    Complex wave = waves[i];
    order(&wave.real, &wave.imaginary);
    waves[i] = wave;
    colours[i] = convert_uchar4_sat(convert_int4(colours[i].s3210) * 3 - 200);
}

__kernel void escape(__global const int *seeds, __global int *lengths, int count)
{
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        int value = abs(seeds[i] % 500) + 1, length = 0, recent[4] = {0};
        while (value != 1) {
            switch (value & 1) {
            case 0:
                value /= 2;
                break;
            default:
                value = 3 * value + 1;
            }
            if (++length > 40)
                break;
            if (value % 3 == 0)
                continue;
            recent[length & 3] = value;
        }
        uint hash = (uint)i * 2654435761u;
        lengths[i] = length + recent[1] + (i - 7) / 4 + (i - 7) % 4 + (hash >> 28) + popcount(hash);
    }
}

__kernel void sparse(__global const int *starts, __global const int *columns,
                     __global const float *values, __global const float *x, __global float *y, int rows)
{
    int row = get_global_id(0);
    if (row < rows) {
        float sum = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++)
            sum += values[j] * x[columns[j]];
        y[row] = sqrt(fabs(sum)) + exp(-sum * sum);
    }
}

__kernel void corners(__global const float *from, __global int *to, int count)
{
    size_t i = get_global_id(0);
    if (i < count)
        to[i] = convert_int_sat(100 * sqrt(from[i])) + get_num_groups(0);
}
