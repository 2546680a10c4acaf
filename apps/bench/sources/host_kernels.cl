/* The kernels that libwhet and hand-written host code both run. */

__kernel void saxpy(int n, __global const float *x, __global float *y)
{
    size_t i = get_global_id(0);
    y[i] += 0.5f * x[i];
}

__kernel void heat(int n, __global const float *before, __global float *after)
{
    int j = get_global_id(0), i = get_global_id(1), at = i * n + j;
    if (i == 0 || i == n - 1 || j == 0 || j == n - 1)
        after[at] = before[at];
    else
        after[at] = 0.2f * (before[at] + before[at - n] + before[at + n] + before[at - 1] +
                            before[at + 1]);
}

/* Bodies drift along the pull of all the others. Each is x, y, z and a mass. */
__kernel void nbody(int n, __global const float *before, __global float *after)
{
    float4 own = vload4(get_global_id(0), before);
    float3 pull = 0;
    for (int j = 0; j < n; j++) {
        float4 other = vload4(j, before);
        float3 apart = other.xyz - own.xyz;
        float inverse = rsqrt(dot(apart, apart) + 0.01f);
        pull += other.w * inverse * inverse * inverse * apart;
    }
    vstore4((float4)(own.xyz + 0.001f / n * pull, own.w), get_global_id(0), after);
}
