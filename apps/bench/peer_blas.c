/* Matrix products by the libraries that are tuned for them, loaded when asked for. */
#include "apps/bench/peer.h"

#include "autotune/data/element.h"
#include "core/base/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111, TRANSPOSE = 112 }; /* for both CBLAS and CLBlast */
enum { A = 3, B, C };                                          /* the arrays follow three sizes */

static bool load(Trial *trial, const Library *library, size_t table_bytes)
{
    trial->state = arena_allocate(&trial->bench->arena, table_bytes);
    return library_load(library, trial->state, &trial->bench->diagnostic);
}

static bool succeeded(Trial *trial, const char *function, int status)
{
    return status == 0 || diagnose(&trial->bench->diagnostic, NO_POSITION,
                                   "%s failed with status %d", function, status);
}

typedef struct {
    void (*sgemm)(int layout, int a_form, int b_form, int m, int n, int k, float alpha,
                  const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                  int c_stride);
    void (*dgemm)(int layout, int a_form, int b_form, int m, int n, int k, double alpha,
                  const double *a, int a_stride, const double *b, int b_stride, double beta,
                  double *c, int c_stride);
    const char *(*configuration)(void), *(*core_name)(void);
    void *temporaries[MOST_PRODUCTS];
} OpenBlas;

/* OpenBLAS's own choice, and then those worth trying with vectors of at least so many bytes. */
static const struct {
    const char *name;
    int vector_bytes;
} core_types[] = {{NULL, 0}, {"Haswell", 32}, {"Zen", 32}, {"SkylakeX", 64}, {"Cooperlake", 64}};

static bool open_openblas(Trial *trial)
{
    static const LibraryFunction functions[] = {
        {"cblas_sgemm", offsetof(OpenBlas, sgemm)},
        {"cblas_dgemm", offsetof(OpenBlas, dgemm)},
        {"openblas_get_config", offsetof(OpenBlas, configuration)},
        {"openblas_get_corename", offsetof(OpenBlas, core_name)},
    };
    static const char *const files[] = {"libopenblas.so.0", NULL};
    Arena *arena = &trial->bench->arena;
    const char *core_type = core_types[trial->form].name;
    if (core_types[trial->form].vector_bytes > trial->bench->host.target.vector_bytes)
        return false;
    unsetenv("OPENBLAS_CORETYPE");
    unsetenv("OPENBLAS_L2_SIZE");
    if (core_type)
        setenv("OPENBLAS_CORETYPE", core_type, 1);
    setenv("OPENBLAS_NUM_THREADS", arena_format(arena, "%d", trial->job->threads), 1);
    Library library = {"OpenBLAS", "install libopenblas-dev", files, functions,
                       COUNT_OF(functions)};
    if (!load(trial, &library, sizeof(OpenBlas)))
        return false;
    const OpenBlas *blas = trial->state;
    const char *version = blas->configuration(); /* "OpenBLAS 0.3.21 DYNAMIC_ARCH ..." */
    version += strcspn(version, "0123456789");
    trial->label = arena_format(arena, "%.*s, %s %s", (int)strcspn(version, " "), version,
                                core_type ? "set to" : "chose", blas->core_name());
    return true;
}

typedef struct {
    void *values;
    int rows, columns;
} Matrix;

static const Slot *argument(const Trial *trial, const char *name)
{
    const Problem *problem = trial->job->problem;
    for (int i = 0; name && i < problem->slot_count; i++)
        if (strcmp(problem->slots[i].name, name) == 0)
            return &problem->slots[i];
    return NULL;
}

static double factor(const Trial *trial, const char *name)
{
    const Slot *slot = argument(trial, name);
    return slot ? element_real(slot->type, &slot->value, 0) : 1;
}

/* An argument, or else the result of an earlier product. */
static Matrix operand(const Trial *trial, const char *name, const Matrix *results)
{
    const Slot *slot = argument(trial, name);
    if (slot)
        return (Matrix){trial->arrays[slot - trial->job->problem->slots], (int)slot->shape[0],
                        (int)slot->shape[1]};
    const Product *product = trial->job->row->products;
    while (strcmp(product->result, name) != 0)
        product++;
    return results[product - trial->job->row->products];
}

static bool call_openblas(Trial *trial)
{
    OpenBlas *blas = trial->state;
    const Product *products = trial->job->row->products;
    Matrix results[MOST_PRODUCTS] = {0};
    for (int i = 0; i < MOST_PRODUCTS && products[i].result; i++) {
        const Product *product = &products[i];
        Matrix a = operand(trial, product->left, results),
               b = operand(trial, product->right, results);
        int m = a.rows, k = a.columns, n = product->transposes_right ? b.rows : b.columns;
        if (!argument(trial, product->result) && !blas->temporaries[i])
            blas->temporaries[i] = ARENA_NEW(&trial->bench->arena, double, (size_t)m *(size_t)n);
        results[i] = (Matrix){blas->temporaries[i], m, n};
        void *c = operand(trial, product->result, results).values;
        int form = product->transposes_right ? TRANSPOSE : NO_TRANSPOSE;
        double alpha = factor(trial, product->alpha);
        double beta = product->beta ? factor(trial, product->beta) : 0;
        if (trial->job->type == TYPE_F32)
            blas->sgemm(ROW_MAJOR, NO_TRANSPOSE, form, m, n, k, (float)alpha, a.values, k, b.values,
                        b.columns, (float)beta, c, n);
        else
            blas->dgemm(ROW_MAJOR, NO_TRANSPOSE, form, m, n, k, alpha, a.values, k, b.values,
                        b.columns, beta, c, n);
    }
    return true;
}

const Peer peer_openblas = {"OpenBLAS",           WORK_KERNEL,   NULL,
                            COUNT_OF(core_types), open_openblas, call_openblas};

typedef struct {
    int (*create)(void **handle);
    int (*version)(void *handle, int *version);
    int (*sgemm)(void *handle, int a_form, int b_form, int m, int n, int k, const float *alpha,
                 const float *a, int a_stride, const float *b, int b_stride, const float *beta,
                 float *c, int c_stride);
    void *handle;
} Cublas;

/* Its default mode is true single precision, unless the environment says otherwise. */
static bool open_cublas(Trial *trial)
{
    static const LibraryFunction functions[] = {
        {"cublasCreate_v2", offsetof(Cublas, create)},
        {"cublasGetVersion_v2", offsetof(Cublas, version)},
        {"cublasSgemm_v2", offsetof(Cublas, sgemm)},
    };
    static const char *const files[] = {"libcublas.so", "libcublas.so.13", "libcublas.so.12",
                                        "/usr/local/cuda/lib64/libcublas.so", NULL};
    setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
    unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
    Library library = {"cuBLAS", "install it, and add its folder to LD_LIBRARY_PATH", files,
                       functions, COUNT_OF(functions)};
    if (!load(trial, &library, sizeof(Cublas)))
        return false;
    Cublas *blas = trial->state;
    int version = 0;
    if (!succeeded(trial, "cublasCreate", blas->create(&blas->handle)) ||
        !succeeded(trial, "cublasGetVersion", blas->version(blas->handle, &version)))
        return false;
    trial->label = arena_format(&trial->bench->arena, "%d.%d.%d, true fp32", version / 10000,
                                version / 100 % 100, version % 100);
    return true;
}

/* cuBLAS is column-major, so it computes the transpose: c' = b' a'. */
static bool call_cublas(Trial *trial)
{
    const Cublas *blas = trial->state;
    const int64_t *sizes = trial->job->sizes;
    int m = (int)sizes[0], n = (int)sizes[1], k = (int)sizes[2];
    const float one = 1, zero = 0;
    return succeeded(trial, "cublasSgemm",
                     blas->sgemm(blas->handle, 0, 0, n, m, k, &one, trial->arrays[B], n,
                                 trial->arrays[A], k, &zero, trial->arrays[C], n));
}

const Peer peer_cublas = {"cuBLAS", WORK_KERNEL, "cuda", 1, open_cublas, call_cublas};

typedef struct {
    int (*sgemm)(int layout, int a_form, int b_form, size_t m, size_t n, size_t k, float alpha,
                 void *a, size_t a_offset, size_t a_stride, void *b, size_t b_offset,
                 size_t b_stride, float beta, void *c, size_t c_offset, size_t c_stride,
                 void **queue, void **event);
} Clblast;

static bool open_clblast(Trial *trial)
{
    static const LibraryFunction functions[] = {{"CLBlastSgemm", offsetof(Clblast, sgemm)}};
    static const char *const files[] = {"libclblast.so.1", NULL};
    Library library = {"CLBlast", "install libclblast-dev", files, functions, COUNT_OF(functions)};
    if (!load(trial, &library, sizeof(Clblast)))
        return false;

    /* It has no call for its version, which ends the name of its file. */
    Dl_info origin = {0};
    char *path = dladdr(*(void **)trial->state, &origin) ? realpath(origin.dli_fname, NULL) : NULL;
    const char *version = path ? strstr(basename(path), ".so.") : NULL;
    trial->label = arena_format(&trial->bench->arena, "%s, its own parameters",
                                version ? version + strlen(".so.") : "version unknown");
    free(path);
    return true;
}

static bool call_clblast(Trial *trial)
{
    const Clblast *blas = trial->state;
    const int64_t *sizes = trial->job->sizes;
    size_t m = (size_t)sizes[0], n = (size_t)sizes[1], k = (size_t)sizes[2];
    return succeeded(trial, "CLBlastSgemm",
                     blas->sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1,
                                 trial->arrays[A], 0, k, trial->arrays[B], 0, n, 0,
                                 trial->arrays[C], 0, n, &trial->accelerator->queue, NULL));
}

const Peer peer_clblast = {"CLBlast", WORK_KERNEL, "opencl", 1, open_clblast, call_clblast};
