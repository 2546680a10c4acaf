/* Plain loops for the Polybench kernels, in the order of their formulas. */
#include <math.h>

#define FOR(i, from, to) for (int i = (from); i < (to); i++)
#define MATRIX(name, rows, columns) float name[restrict rows][columns]
#define VECTOR(name) float *restrict name
#define L SIZE_l
#define M SIZE_m
#define N SIZE_n

/* Runs `store` with each element `ab` of the product of a and b. */
#define MULTIPLY(a, b, rows, columns, terms, store)                                                \
    FOR(i, 0, rows) FOR(j, 0, columns) {                                                           \
        float ab = 0;                                                                              \
        FOR(p, 0, terms) ab += a[i][p] * b[p][j];                                                  \
        store;                                                                                     \
    }

#define COLUMN_MEANS                                                                               \
    FOR(j, 0, M) {                                                                                 \
        float sum = 0;                                                                             \
        FOR(i, 0, N) sum += data[i][j];                                                            \
        mean[j] = sum / N;                                                                         \
    }

#define COLUMN_PRODUCTS(skip)                                                                      \
    FOR(p, 0, M) FOR(q, p + skip, M) {                                                             \
        float sum = 0;                                                                             \
        FOR(i, 0, N) sum += data[i][p] * data[i][q];                                               \
        result[p][q] = result[q][p] = sum;                                                         \
    }

#if defined KERNEL_polybench_2dconv
void peer(MATRIX(a, M, N), MATRIX(b, M, N))
{
    FOR(i, 1, M - 1) FOR(j, 1, N - 1)
        b[i][j] = 0.2f * a[i - 1][j - 1] + 0.5f * a[i - 1][j] - 0.8f * a[i - 1][j + 1] -
                  0.3f * a[i][j - 1] + 0.6f * a[i][j] - 0.9f * a[i][j + 1] +
                  0.4f * a[i + 1][j - 1] + 0.7f * a[i + 1][j] + 0.1f * a[i + 1][j + 1];
}
#elif defined KERNEL_polybench_3dconv
void peer(float a[restrict L][M][N], float b[restrict L][M][N])
{
    FOR(z, 1, L - 1) FOR(y, 1, M - 1) FOR(x, 1, N - 1)
        b[z][y][x] = -a[z - 1][y - 1][x - 1] + 21 * a[z + 1][y - 1][x - 1] - 3 * a[z][y - 1][x] +
                     6 * a[z][y][x] - 9 * a[z][y + 1][x] + 2 * a[z - 1][y - 1][x + 1] +
                     4 * a[z + 1][y - 1][x + 1] + 5 * a[z - 1][y][x + 1] + 7 * a[z + 1][y][x + 1] -
                     8 * a[z - 1][y + 1][x + 1] + 10 * a[z + 1][y + 1][x + 1];
}
#elif defined KERNEL_polybench_2mm
void peer(float alpha, float beta, MATRIX(a, M, L), MATRIX(b, L, N), MATRIX(c, N, SIZE_o),
          MATRIX(d, M, SIZE_o))
{
    static float t[M][N];
    MULTIPLY(a, b, M, N, L, t[i][j] = alpha * ab)
    MULTIPLY(t, c, M, SIZE_o, N, d[i][j] = ab + beta * d[i][j])
}
#elif defined KERNEL_polybench_3mm
void peer(MATRIX(a, M, L), MATRIX(b, L, N), MATRIX(c, N, SIZE_q), MATRIX(d, SIZE_q, SIZE_o),
          MATRIX(g, M, SIZE_o))
{
    static float e[M][N], f[N][SIZE_o];
    MULTIPLY(a, b, M, N, L, e[i][j] = ab)
    MULTIPLY(c, d, N, SIZE_o, SIZE_q, f[i][j] = ab)
    MULTIPLY(e, f, M, SIZE_o, N, g[i][j] = ab)
}
#elif defined KERNEL_polybench_adi
void peer(MATRIX(a, N, N), MATRIX(b, N, N), MATRIX(x, N, N))
{
    FOR(step, 0, SIZE_steps) {
        FOR(i, 0, N) FOR(j, 1, N) {
            x[i][j] -= x[i][j - 1] * a[i][j] / b[i][j - 1];
            b[i][j] -= a[i][j] * a[i][j] / b[i][j - 1];
        }
        FOR(i, 0, N) x[i][N - 1] /= b[i][N - 1];
        FOR(i, 0, N) for (int j = N - 2; j > 0; j--)
            x[i][j] = (x[i][j] - x[i][j - 1] * a[i][j - 1]) / b[i][j - 1];
        FOR(i, 1, N) FOR(j, 0, N) {
            x[i][j] -= x[i - 1][j] * a[i][j] / b[i - 1][j];
            b[i][j] -= a[i][j] * a[i][j] / b[i - 1][j];
        }
        FOR(j, 0, N) x[N - 1][j] /= b[N - 1][j];
        for (int i = N - 2; i > 0; i--)
            FOR(j, 0, N) x[i][j] = (x[i][j] - x[i - 1][j] * a[i - 1][j]) / b[i][j];
    }
}
#elif defined KERNEL_polybench_atax
void peer(MATRIX(a, M, N), VECTOR(x), VECTOR(y))
{
    FOR(j, 0, N) y[j] = 0;
    FOR(i, 0, M) {
        float ax = 0;
        FOR(j, 0, N) ax += a[i][j] * x[j];
        FOR(j, 0, N) y[j] += a[i][j] * ax;
    }
}
#elif defined KERNEL_polybench_bicg
void peer(MATRIX(a, M, N), VECTOR(p), VECTOR(r), VECTOR(q), VECTOR(s))
{
    FOR(j, 0, N) s[j] = 0;
    FOR(i, 0, M) {
        q[i] = 0;
        FOR(j, 0, N) {
            s[j] += r[i] * a[i][j];
            q[i] += a[i][j] * p[j];
        }
    }
}
#elif defined KERNEL_polybench_corr
void peer(MATRIX(data, N, M), VECTOR(mean), VECTOR(deviation), MATRIX(result, M, M))
{
    COLUMN_MEANS
    FOR(j, 0, M) {
        float squares = 0;
        FOR(i, 0, N) squares += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
        float spread = sqrtf(squares / N);
        deviation[j] = spread <= 0.005f ? 1 : spread;
    }
    FOR(i, 0, N) FOR(j, 0, M) data[i][j] = (data[i][j] - mean[j]) / (sqrtf(N) * deviation[j]);
    FOR(j, 0, M) result[j][j] = 1;
    COLUMN_PRODUCTS(1)
}
#elif defined KERNEL_polybench_covar
void peer(MATRIX(data, N, M), VECTOR(mean), MATRIX(result, M, M))
{
    COLUMN_MEANS
    FOR(i, 0, N) FOR(j, 0, M) data[i][j] -= mean[j];
    COLUMN_PRODUCTS(0)
}
#elif defined KERNEL_polybench_fdtd_2d
void peer(VECTOR(source), MATRIX(ex, M, N), MATRIX(ey, M, N), MATRIX(hz, M, N))
{
    FOR(step, 0, SIZE_steps) {
        FOR(j, 0, N) ey[0][j] = source[step];
        FOR(i, 1, M) FOR(j, 0, N) ey[i][j] -= 0.5f * (hz[i][j] - hz[i - 1][j]);
        FOR(i, 0, M) FOR(j, 1, N) ex[i][j] -= 0.5f * (hz[i][j] - hz[i][j - 1]);
        FOR(i, 0, M - 1) FOR(j, 0, N - 1)
            hz[i][j] -= 0.7f * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
    }
}
#elif defined KERNEL_polybench_gemm
void peer(float alpha, float beta, MATRIX(a, M, L), MATRIX(b, L, N), MATRIX(c, M, N))
{
    MULTIPLY(a, b, M, N, L, c[i][j] = alpha * ab + beta * c[i][j])
}
#elif defined KERNEL_polybench_gemver
void peer(float alpha, float beta, MATRIX(a, N, N), VECTOR(u1), VECTOR(v1), VECTOR(u2), VECTOR(v2),
          VECTOR(y), VECTOR(z), VECTOR(x), VECTOR(w))
{
    FOR(i, 0, N) FOR(j, 0, N) a[i][j] = a[i][j] + u1[i] * v1[j] + u2[i] * v2[j];
    FOR(i, 0, N) FOR(j, 0, N) x[i] += beta * a[j][i] * y[j];
    FOR(i, 0, N) x[i] += z[i];
    FOR(i, 0, N) FOR(j, 0, N) w[i] += alpha * a[i][j] * x[j];
}
#elif defined KERNEL_polybench_gesummv
void peer(float alpha, float beta, MATRIX(a, N, N), MATRIX(b, N, N), VECTOR(x), VECTOR(y))
{
    FOR(i, 0, N) {
        float ax = 0, bx = 0;
        FOR(j, 0, N) {
            ax += a[i][j] * x[j];
            bx += b[i][j] * x[j];
        }
        y[i] = alpha * ax + beta * bx;
    }
}
#elif defined KERNEL_polybench_gramschm
void peer(MATRIX(a, N, N), MATRIX(r, N, N), MATRIX(q, N, N))
{
    FOR(c, 0, N) {
        float squares = 0;
        FOR(i, 0, N) squares += a[i][c] * a[i][c];
        r[c][c] = sqrtf(squares);
        FOR(i, 0, N) q[i][c] = a[i][c] / r[c][c];
        FOR(j, c + 1, N) {
            float projection = 0;
            FOR(i, 0, N) projection += q[i][c] * a[i][j];
            r[c][j] = projection;
            FOR(i, 0, N) a[i][j] -= q[i][c] * projection;
        }
    }
}
#elif defined KERNEL_polybench_jacobi1d
void peer(VECTOR(a), VECTOR(b))
{
    FOR(step, 0, SIZE_steps) {
        FOR(i, 1, N - 1) b[i] = (1.0f / 3) * (a[i - 1] + a[i] + a[i + 1]);
        FOR(i, 1, N - 1) a[i] = b[i];
    }
}
#elif defined KERNEL_polybench_jacobi2d
void peer(MATRIX(a, N, N), MATRIX(b, N, N))
{
    FOR(step, 0, SIZE_steps) {
        FOR(i, 1, N - 1) FOR(j, 1, N - 1)
            b[i][j] = 0.2f * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j]);
        FOR(i, 1, N - 1) FOR(j, 1, N - 1) a[i][j] = b[i][j];
    }
}
#elif defined KERNEL_polybench_lu
void peer(MATRIX(a, N, N))
{
    FOR(p, 0, N) {
        FOR(j, p + 1, N) a[p][j] /= a[p][p];
        FOR(i, p + 1, N) FOR(j, p + 1, N) a[i][j] -= a[i][p] * a[p][j];
    }
}
#elif defined KERNEL_polybench_mvt
void peer(MATRIX(a, N, N), VECTOR(y1), VECTOR(y2), VECTOR(x1), VECTOR(x2))
{
    FOR(i, 0, N) FOR(j, 0, N) x1[i] += a[i][j] * y1[j];
    FOR(i, 0, N) FOR(j, 0, N) x2[i] += a[j][i] * y2[j];
}
#elif defined KERNEL_polybench_syr2k
void peer(float alpha, float beta, MATRIX(a, N, M), MATRIX(b, N, M), MATRIX(c, N, N))
{
    FOR(i, 0, N) FOR(j, 0, N) {
        float sum = 0;
        FOR(p, 0, M) sum += a[i][p] * b[j][p] + b[i][p] * a[j][p];
        c[i][j] = alpha * sum + beta * c[i][j];
    }
}
#elif defined KERNEL_polybench_syrk
void peer(float alpha, float beta, MATRIX(a, N, M), MATRIX(c, N, N))
{
    FOR(i, 0, N) FOR(j, 0, N) {
        float sum = 0;
        FOR(p, 0, M) sum += a[i][p] * a[j][p];
        c[i][j] = alpha * sum + beta * c[i][j];
    }
}
#endif
