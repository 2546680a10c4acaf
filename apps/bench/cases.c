#include "apps/bench/peer.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void measure_gemm(const int64_t *sizes, int64_t *elements, double *flops)
{
    int64_t m = sizes[0], n = sizes[1], k = sizes[2];
    elements[0] = m * k;
    elements[1] = k * n;
    elements[2] = m * n;
    *flops = 2.0 * (double)(m * n) * (double)k;
}

static void measure_magic(const int64_t *sizes, int64_t *elements, double *flops)
{
    elements[0] = elements[1] = sizes[0] * sizes[1];
    *flops = 32.0 * (double)elements[0];
}

static void measure_laplace(const int64_t *sizes, int64_t *elements, double *flops)
{
    elements[0] = elements[1] = 3 * sizes[0] * sizes[1];
    *flops = 0;
}

static const Shape gemm_f32 = {"gemm_f32", TYPE_F32, 3, {"m", "n", "k"}, measure_gemm};
static const Shape gemm_f64 = {"gemm_f64", TYPE_F64, 3, {"m", "n", "k"}, measure_gemm};
static const Shape magic_per = {"magic_per", TYPE_F64, 2, {"n", "ndat"}, measure_magic};
static const Shape laplace = {"laplace", TYPE_U8, 2, {"width", "height"}, measure_laplace};

/* clang-format off */
#define BLAS {{&peer_openblas, 0.9}, {&peer_peak, 0}}
#define COPY {&peer_device_copy, 0.75}

static const Case cases[] = {
    {"gemm_f32-960-one",  ON_CPU, run_kernel, &gemm_f32, {960, 960, 960},    1, BLAS},
    {"gemm_f32-960-all",  ON_CPU, run_kernel, &gemm_f32, {960, 960, 960},    0, BLAS},
    {"gemm_f32-1000-one", ON_CPU, run_kernel, &gemm_f32, {1000, 1000, 1000}, 1, BLAS},
    {"gemm_f32-1000-all", ON_CPU, run_kernel, &gemm_f32, {1000, 1000, 1000}, 0, BLAS},
    {"gemm_f64-960-one",  ON_CPU, run_kernel, &gemm_f64, {960, 960, 960},    1, BLAS},
    {"gemm_f64-960-all",  ON_CPU, run_kernel, &gemm_f64, {960, 960, 960},    0, BLAS},
    {"gemm_f64-1000-one", ON_CPU, run_kernel, &gemm_f64, {1000, 1000, 1000}, 1, BLAS},
    {"gemm_f64-1000-all", ON_CPU, run_kernel, &gemm_f64, {1000, 1000, 1000}, 0, BLAS},
    {"magic_per", ON_CPU, run_kernel, &magic_per, {124, 17160}, 1,
     {{&peer_magic_loops, 6}, {&peer_memcpy, 0}, {&peer_peak, 0}}},
    {"laplace", ON_CPU, run_kernel, &laplace, {7680, 4320}, 1,
     {{&peer_memcpy, 0.5}, {&peer_laplace_loops, 0}}},

    {"gemm_f32", ON_GPU, run_kernel, &gemm_f32, {4096, 4096, 4096}, 0,
     {{&peer_cublas, 0.85}, {&peer_clblast, 1}, {&peer_device_peak, 0}}},
    {"magic_per", ON_GPU, run_kernel, &magic_per, {124, 137280}, 0, {COPY, {&peer_magic_check, 0}}},
    {"laplace",   ON_GPU, run_kernel, &laplace,   {7680, 8640},  0, {COPY, {&peer_laplace_check, 0}}},

    {"gemm_f32", ON_CPU_DEVICE, run_kernel, &gemm_f32, {1024, 1024, 1024}, 0,
     {{&peer_clblast, 1}, {&peer_device_peak, 0}}},
    {"magic_per", ON_CPU_DEVICE, run_kernel, &magic_per, {124, 68640}, 0,
     {COPY, {&peer_memcpy, 0}, {&peer_magic_check, 0}}},
    {"laplace",   ON_CPU_DEVICE, run_kernel, &laplace,   {7680, 4320}, 0,
     {COPY, {&peer_memcpy, 0}, {&peer_laplace_check, 0}}},

    {"variants", ON_CPU | ON_DEVICES, .run = run_variant_cost},
    {"memory",   ON_CPU, run_memory, &magic_per, {124, 17160}, .threads = 0},
    {"search",   ON_CPU, .run = run_search},
    {"spaces",   ON_CPU, .run = run_spaces},
};
/* clang-format on */

const Case *case_at(int index)
{
    return index < COUNT_OF(cases) ? &cases[index] : NULL;
}

static int64_t chosen_size(Bench *bench, const char *name, int64_t usual)
{
    const char *key = arena_format(&bench->arena, ",%s=", name);
    const char *found =
        bench->sizes ? strstr(arena_format(&bench->arena, ",%s", bench->sizes), key) : NULL;
    return found ? strtoll(found + strlen(key), NULL, 10) : usual;
}

Job case_job(Bench *bench, const Case *self)
{
    const Shape *shape = self->shape;
    Job job = {shape, .threads = self->threads ? self->threads : bench->host.target.threads,
               .standard = true};
    Text option = {.arena = &bench->arena};
    for (int i = 0; i < shape->count; i++) {
        job.sizes[i] = chosen_size(bench, shape->sizes[i], self->sizes[i]);
        job.standard &= job.sizes[i] == self->sizes[i];
        text_append(&option, "%s%s=%" PRId64, i ? "," : "", shape->sizes[i], job.sizes[i]);
    }
    job.option = text_string(&option);
    int64_t elements[MOST_SIZES];
    shape->measure(job.sizes, elements, &job.flops);
    for (int i = 0; i < shape->count; i++) {
        job.bytes[i] = (size_t)elements[i] * (size_t)type_bytes(shape->type);
        job.total_bytes += job.bytes[i];
    }
    return job;
}
