/* Matrix products by the processor's libraries, loaded when asked for. */
#include "apps/bench/peer.h"

#include "autotune/data/element.h"

#include <stdlib.h>
#include <string.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111, TRANSPOSE = 112 };

/* The arguments of one call, found once so that a small product is timed without the search. */
typedef struct {
    int form, m, n, k, b_stride;
    double alpha, beta;
    void *a, *b, *c;
} Call;

typedef struct {
    void (*sgemm)(int layout, int a_form, int b_form, int m, int n, int k, float alpha,
                  const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                  int c_stride);
    void (*dgemm)(int layout, int a_form, int b_form, int m, int n, int k, double alpha,
                  const double *a, int a_stride, const double *b, int b_stride, double beta,
                  double *c, int c_stride);
    Call calls[MOST_PRODUCTS];
    int count;
} Blas;

#define CBLAS_FUNCTIONS                                                                            \
    {"cblas_sgemm", offsetof(Blas, sgemm)},                                                        \
    {                                                                                              \
        "cblas_dgemm", offsetof(Blas, dgemm)                                                       \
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

static void plan_calls(Trial *trial, Blas *blas)
{
    const Product *products = trial->job->row->products;
    Matrix results[MOST_PRODUCTS] = {0};
    for (int i = 0; i < MOST_PRODUCTS && products[i].result; blas->count = ++i) {
        const Product *product = &products[i];
        Matrix a = operand(trial, product->left, results),
               b = operand(trial, product->right, results);
        int m = a.rows, n = product->transposes_right ? b.rows : b.columns;
        results[i] = (Matrix){NULL, m, n};
        if (!argument(trial, product->result))
            results[i].values = ARENA_NEW(&trial->bench->arena, double, (size_t)m *(size_t)n);
        blas->calls[i] = (Call){product->transposes_right ? TRANSPOSE : NO_TRANSPOSE,
                                m,
                                n,
                                a.columns,
                                b.columns,
                                factor(trial, product->alpha),
                                product->beta ? factor(trial, product->beta) : 0,
                                a.values,
                                b.values,
                                operand(trial, product->result, results).values};
    }
}

/* Each library's table starts with a Blas. */
static bool call_blas(Trial *trial)
{
    Blas *blas = trial->state;
    if (!blas->count)
        plan_calls(trial, blas);
    for (const Call *call = blas->calls; call < blas->calls + blas->count; call++)
        if (trial->job->type == TYPE_F32)
            blas->sgemm(ROW_MAJOR, NO_TRANSPOSE, call->form, call->m, call->n, call->k,
                        (float)call->alpha, call->a, call->k, call->b, call->b_stride,
                        (float)call->beta, call->c, call->n);
        else
            blas->dgemm(ROW_MAJOR, NO_TRANSPOSE, call->form, call->m, call->n, call->k, call->alpha,
                        call->a, call->k, call->b, call->b_stride, call->beta, call->c, call->n);
    return true;
}

/* One of a library's sets of kernels. The first of a list is the library's own choice. */
typedef struct {
    const char *setting;
    int vector_bytes;
} Kernels;

/* False if the processor cannot run the form's, or is held to less than the library would choose.
 */
static bool choose_kernels(const Trial *trial, const char *variable, const Kernels *choices)
{
    const Kernels *choice = &choices[trial->form];
    if (choice->setting)
        setenv(variable, choice->setting, 1);
    else
        unsetenv(variable);
    const Device *host = &trial->bench->host;
    return choice->setting ? choice->vector_bytes <= host->target.vector_bytes
                           : !*host->instruction_set;
}

static void set_threads(const Trial *trial, const char *variable)
{
    setenv(variable, arena_format(&trial->bench->arena, "%d", trial->job->threads), 1);
}

static const char *in_peers(const Trial *trial, const char *file)
{
    Bench *bench = trial->bench;
    return bench->peers ? arena_format(&bench->arena, "%s/lib/%s", bench->peers, file) : file;
}

typedef struct {
    Blas blas;
    const char *(*configuration)(void), *(*core_name)(void);
} OpenBlas;

static const Kernels core_types[] = {
    {NULL, 0}, {"Haswell", 32}, {"Zen", 32}, {"SkylakeX", 64}, {"Cooperlake", 64}};

static bool open_openblas_in(Trial *trial, const char *file, const char *remedy)
{
    static const LibraryFunction functions[] = {
        CBLAS_FUNCTIONS,
        {"openblas_get_config", offsetof(OpenBlas, configuration)},
        {"openblas_get_corename", offsetof(OpenBlas, core_name)},
    };
    unsetenv("OPENBLAS_L2_SIZE");
    set_threads(trial, "OPENBLAS_NUM_THREADS");
    Library library = {"OpenBLAS", remedy, (const char *[]){file, NULL}, functions,
                       COUNT_OF(functions)};
    if (!choose_kernels(trial, "OPENBLAS_CORETYPE", core_types) ||
        !trial_load_library(trial, &library, sizeof(OpenBlas)))
        return false;
    const OpenBlas *blas = trial->state;
    const char *version = blas->configuration(); /* "OpenBLAS 0.3.21 DYNAMIC_ARCH ..." */
    version += strcspn(version, "0123456789");
    trial->label = arena_format(&trial->bench->arena, "%.*s, %s %s", (int)strcspn(version, " "),
                                version, trial->form ? "set to" : "chose", blas->core_name());
    return true;
}

static bool open_openblas(Trial *trial)
{
    return open_openblas_in(trial, "libopenblas.so.0", "install libopenblas-dev");
}

static bool open_other_openblas(Trial *trial)
{
    static const char remedy[] = "name an installation of it in --peers";
    return trial->bench->peers
               ? open_openblas_in(trial, in_peers(trial, "libopenblas.so.0"), remedy)
               : diagnose(&trial->bench->diagnostic, NO_POSITION, "%s", remedy);
}

typedef struct {
    Blas blas;
    void (*start)(void);
    const char *(*version)(void), *(*architecture_name)(int number);
    int (*architecture)(void);
} Blis;

/* BLIS numbers its kernels: those for Haswell, and for Skylake, which it shuns in a virtual
 * machine. */
static const Kernels architectures[] = {{NULL, 0}, {"3", 32}, {"0", 64}};

static bool open_blis(Trial *trial)
{
    static const LibraryFunction functions[] = {
        CBLAS_FUNCTIONS,
        {"bli_init", offsetof(Blis, start)},
        {"bli_info_get_version_str", offsetof(Blis, version)},
        {"bli_arch_string", offsetof(Blis, architecture_name)},
        {"bli_arch_query_id", offsetof(Blis, architecture)},
    };
    static const char *const files[] = {"libblis.so.4", NULL};
    set_threads(trial, "BLIS_NUM_THREADS");
    Library library = {"BLIS", "install libblis4-openmp", files, functions, COUNT_OF(functions)};
    if (!choose_kernels(trial, "BLIS_ARCH_TYPE", architectures) ||
        !trial_load_library(trial, &library, sizeof(Blis)))
        return false;
    const Blis *blis = trial->state;
    blis->start();
    trial->label = arena_format(&trial->bench->arena, "%s, %s %s", blis->version(),
                                trial->form ? "set to" : "chose",
                                blis->architecture_name(blis->architecture()));
    return true;
}

typedef void MklKernel(void *generator, void *a, void *b, void *c);

typedef struct {
    Blas blas;
    void (*describe)(char *text, int room);
    int (*make_sgemm)(void **generator, int layout, int a_form, int b_form, int m, int n, int k,
                      float alpha, int a_stride, int b_stride, float beta, int c_stride);
    int (*make_dgemm)(void **generator, int layout, int a_form, int b_form, int m, int n, int k,
                      double alpha, int a_stride, int b_stride, double beta, int c_stride);
    MklKernel *(*sgemm_of)(void *generator), *(*dgemm_of)(void *generator), *kernel;
    void *generator;
} Mkl;

static const Kernels instructions[] = {{NULL, 0}, {"AVX2", 32}};

static bool open_mkl(Trial *trial)
{
    static const LibraryFunction functions[] = {
        CBLAS_FUNCTIONS,
        {"MKL_Get_Version_String", offsetof(Mkl, describe)},
        {"mkl_cblas_jit_create_sgemm", offsetof(Mkl, make_sgemm)},
        {"mkl_cblas_jit_create_dgemm", offsetof(Mkl, make_dgemm)},
        {"mkl_jit_get_sgemm_ptr", offsetof(Mkl, sgemm_of)},
        {"mkl_jit_get_dgemm_ptr", offsetof(Mkl, dgemm_of)},
    };
    set_threads(trial, "MKL_NUM_THREADS");
    setenv("MKL_DYNAMIC", "false", 1);
    setenv("MKL_THREADING_LAYER", trial->job->threads == 1 ? "sequential" : "intel", 1);
    Library library = {"MKL", "name an installation of it in --peers",
                       (const char *[]){in_peers(trial, "libmkl_rt.so"), NULL}, functions,
                       COUNT_OF(functions)};
    if (!choose_kernels(trial, "MKL_ENABLE_INSTRUCTIONS", instructions) ||
        !trial_load_library(trial, &library, sizeof(Mkl)))
        return false;
    char text[256] =
        ""; /* "Intel(R) oneAPI Math Kernel Library Version 2025.0-Product Build ..." */
    ((Mkl *)trial->state)->describe(text, sizeof text - 1);
    const char *version = text + strcspn(text, "0123456789");
    trial->label = arena_format(&trial->bench->arena, "%.*s%s", (int)strspn(version, "0123456789."),
                                version, trial->form ? ", set to AVX2" : "");
    return true;
}

/* The first call, which is not timed, has MKL generate code for these sizes. */
static bool call_mkl_jit(Trial *trial)
{
    enum { FAILED = 2 };
    Mkl *mkl = trial->state;
    const Call *call = mkl->blas.calls;
    if (!mkl->kernel) {
        plan_calls(trial, &mkl->blas);
        bool is_single = trial->job->type == TYPE_F32;
        int status =
            is_single ? mkl->make_sgemm(&mkl->generator, ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE,
                                        call->m, call->n, call->k, 1, call->k, call->n, 0, call->n)
                      : mkl->make_dgemm(&mkl->generator, ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE,
                                        call->m, call->n, call->k, 1, call->k, call->n, 0, call->n);
        if (status == FAILED)
            return diagnose(&trial->bench->diagnostic, NO_POSITION, "MKL generated no code");
        mkl->kernel = (is_single ? mkl->sgemm_of : mkl->dgemm_of)(mkl->generator);
    }
    mkl->kernel(mkl->generator, call->a, call->b, call->c);
    return true;
}

const Peer peer_openblas = {"OpenBLAS",    WORK_KERNEL, NULL,        COUNT_OF(core_types),
                            open_openblas, call_blas,   BLAS_LIBRARY};
const Peer peer_other_openblas = {"newer OpenBLAS",     WORK_KERNEL,         NULL,
                                  COUNT_OF(core_types), open_other_openblas, call_blas,
                                  BLAS_LIBRARY};
const Peer peer_blis = {"BLIS",    WORK_KERNEL, NULL,        COUNT_OF(architectures),
                        open_blis, call_blas,   BLAS_LIBRARY};
const Peer peer_mkl = {"MKL",    WORK_KERNEL, NULL,        COUNT_OF(instructions),
                       open_mkl, call_blas,   BLAS_LIBRARY};
const Peer peer_mkl_jit = {"MKL's JIT", WORK_KERNEL,  NULL,   COUNT_OF(instructions),
                           open_mkl,    call_mkl_jit, LIBRARY};
