/* Matrix products by the devices' libraries, loaded when asked for. */
#include "apps/bench/peer.h"

#include "core/base/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111 }; /* for CLBlast */
enum { A = 3, B, C };                         /* the arrays follow three sizes */

bool trial_load_library(Trial *trial, const Library *library, size_t table_bytes)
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
    if (!trial_load_library(trial, &library, sizeof(Cublas)))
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
    if (!trial_load_library(trial, &library, sizeof(Clblast)))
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
