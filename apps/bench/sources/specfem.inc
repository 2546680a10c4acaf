/* Plain loops for SPECFEM3D's kernels. Form 0 takes a point at a time. Form 1 has a loop nest for
 * each derivative, and one over all 125 points between them, which suits a vectoriser. */
enum { NGLOB = SIZE_nglob };

#ifdef KERNEL_newmark_predict

void peer(float dt, float *restrict displ, float *restrict veloc, float *restrict accel)
{
    for (int i = 0; i < 3 * NGLOB; i++) {
        displ[i] += dt * veloc[i] + dt * dt / 2 * accel[i];
        veloc[i] += dt / 2 * accel[i];
        accel[i] = 0;
    }
}

#else

enum { NSPEC = SIZE_nspec, N = 5, POINTS = N * N * N };

static const float w[N] = {1.0f / 10, 49.0f / 90, 32.0f / 45, 49.0f / 90, 1.0f / 10};
static const float D[N][N] = {
    {-5, 6.75650249f, -2.66666667f, 1.41016418f, -0.5f},
    {-1.24099025f, 0, 1.74574312f, -0.763762616f, 0.259009747f},
    {0.375f, -1.33658458f, 0, 1.33658458f, -0.375f},
    {-0.259009747f, 0.763762616f, -1.74574312f, 0, 1.24099025f},
    {0.5f, -1.41016418f, 2.66666667f, -6.75650249f, 5},
};

#define AT(k, j, i) (((k) * N + (j)) * N + (i))
#define EACH(index, count) for (int index = 0; index < (count); index++)
#define EACH_POINT EACH(k, N) EACH(j, N) EACH(i, N)

typedef const float (*restrict Property)[POINTS];
#define GEOMETRY                                                                                   \
    const int ibool[restrict NSPEC][POINTS], Property xix, Property xiy, Property xiz,             \
        Property etax, Property etay, Property etaz, Property gammax, Property gammay,             \
        Property gammaz, Property jacobian

#ifdef KERNEL_sem_elastic
enum { COMPONENTS = 3 };
#define MATERIAL Property kappa, Property mu
#define LAW(c, d)                                                                                  \
    (mu[e][p] * (du[c][d] + du[d][c]) +                                                            \
     (c == d ? (kappa[e][p] - 2.0f / 3 * mu[e][p]) * (du[0][0] + du[1][1] + du[2][2]) : 0))
#else
enum { COMPONENTS = 1 };
#define MATERIAL Property rho
#define LAW(c, d) (du[c][d] * (1 / rho[e][p]))
#endif

void peer(GEOMETRY, MATERIAL, const float field[restrict NGLOB][COMPONENTS],
          float result[restrict NGLOB][COMPONENTS])
{
    EACH(e, NSPEC) {
        float u[COMPONENTS][POINTS], along[COMPONENTS][3][POINTS], F[COMPONENTS][3][POINTS];
        EACH(p, POINTS) EACH(c, COMPONENTS) u[c][p] = field[ibool[e][p]][c];

        EACH_POINT {
            const int p = AT(k, j, i);
            EACH(c, COMPONENTS) {
                float xi = 0, eta = 0, gamma = 0;
                EACH(l, N) {
                    xi += D[i][l] * u[c][AT(k, j, l)];
                    eta += D[j][l] * u[c][AT(k, l, i)];
                    gamma += D[k][l] * u[c][AT(l, j, i)];
                }
                along[c][0][p] = xi;
                along[c][1][p] = eta;
                along[c][2][p] = gamma;
            }
#if FORM == 1
        }
        EACH(p, POINTS) {
#endif
            const float G[3][3] = {{xix[e][p], xiy[e][p], xiz[e][p]},
                                   {etax[e][p], etay[e][p], etaz[e][p]},
                                   {gammax[e][p], gammay[e][p], gammaz[e][p]}};
            float du[COMPONENTS][3];
            EACH(c, COMPONENTS) EACH(d, 3)
                du[c][d] = G[0][d] * along[c][0][p] + G[1][d] * along[c][1][p] +
                           G[2][d] * along[c][2][p];
            EACH(c, COMPONENTS) EACH(r, 3)
                F[c][r][p] = jacobian[e][p] *
                             (G[r][0] * LAW(c, 0) + G[r][1] * LAW(c, 1) + G[r][2] * LAW(c, 2));
        }

        EACH_POINT EACH(c, COMPONENTS) {
            float xi = 0, eta = 0, gamma = 0;
            EACH(l, N) {
                xi += w[l] * D[l][i] * F[c][0][AT(k, j, l)];
                eta += w[l] * D[l][j] * F[c][1][AT(k, l, i)];
                gamma += w[l] * D[l][k] * F[c][2][AT(l, j, i)];
            }
            const float force = w[j] * w[k] * xi + w[i] * w[k] * eta + w[i] * w[j] * gamma;
#if FORM == 1
            u[c][AT(k, j, i)] = force;
        }
        EACH(p, POINTS) EACH(c, COMPONENTS) result[ibool[e][p]][c] -= u[c][p];
#else
            result[ibool[e][AT(k, j, i)]][c] -= force;
        }
#endif
    }
}

#endif
