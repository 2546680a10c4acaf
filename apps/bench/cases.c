#include "apps/bench/peer.h"

#include "apps/bench/sources.h"

static const Loops magic_loops = {source_magic_per, {"lines outermost", "lines innermost"}};
static const Loops laplace_loops = {.source = source_laplace};
static const Loops force_loops = {source_specfem, {"point by point", "phase by phase"}};
static const Loops newmark_loops = {.source = source_specfem};
static const Loops suite_loops = {.source = source_polybench};

/* clang-format off */
#define BLAS {&peer_openblas, 0}, {&peer_other_openblas, 0}, {&peer_blis, 0}, {&peer_mkl, 0}
#define GEMM(type, name, m, n, k, threads, ...) \
    {"gemm_" type "-" name, ON_CPU, run_kernel, "m=" #m ",n=" #n ",k=" #k, threads, \
     .products = {{"c", "a", "b"}}, __VA_ARGS__}
#define SQUARE(type, n) \
    GEMM(type, "square-" #n "-one", n, n, n, 1, .rivals = {BLAS, {&peer_peak, 0}}, .lead = 1), \
    GEMM(type, "square-" #n "-all", n, n, n, 0, .rivals = {BLAS, {&peer_peak, 0}}, .lead = 1)

/* The generators of small products have no threads. */
#define SMALL(type, name, m, n, k, level) \
    GEMM(type, "shape-" name "-one", m, n, k, 1, .mean = SMALL_PRODUCTS, .budget = "30s", \
         .rivals = {BLAS, {&peer_mkl_jit, 0}, {&peer_libxsmm, level}, {&peer_peak, 0}}), \
    GEMM(type, "shape-" name "-all", m, n, k, 0, .mean = SMALL_PRODUCTS_ON_ALL, .budget = "30s", \
         .rivals = {BLAS})
#define PRODUCTS(type) \
    SQUARE(type, 256), SQUARE(type, 512), SQUARE(type, 1000), SQUARE(type, 2048), \
    SMALL(type, "8", 8, 8, 8, 1), SMALL(type, "16", 16, 16, 16, 1), \
    SMALL(type, "32", 32, 32, 32, 1), SMALL(type, "64", 64, 64, 64, 1), \
    SMALL(type, "128", 128, 128, 128, 0), SMALL(type, "skinny", 4096, 16, 64, 0), \
    SMALL(type, "odd", 37, 1009, 211, 0)

/* An export that was tuned for other sizes, beside one tuned for these. */
#define ELSEWHERE(kernel, sizes, others) \
    {kernel "-elsewhere", ON_CPU, run_kernel, sizes, 1, .other_sizes = (others), .retention = 0.8}

/* The default budget's winner, beside that of a run which goes on from it. */
#define PATIENT(kernel, sizes) \
    {kernel "-patient", ON_CPU, run_kernel, sizes, .budget = "30s", \
     .baseline = {NULL, "tuned for up to ten minutes", 0.95, "600s"}}

#define HALIDE {&peer_halide, 1.3}
#define COPY {&peer_device_copy, 0.85}

/* What bounds a kernel, with a goal for its share of the peak. */
#define LIMITS(goal) {&peer_copy, 0}, {&peer_peak, goal}
#define DEVICE_LIMITS {&peer_device_copy, 0}, {&peer_device_peak, 0}

#define SKINNY_ON_GPU(name, sizes) \
    {"gemm_f32-" name, ON_GPU, run_kernel, sizes, .rivals = {{&peer_cublas, 0}, DEVICE_LIMITS}}
#define TWO_THREADS(kernel, sizes) \
    {kernel "-two", ON_CPU, run_kernel, sizes, 2, {LIMITS(0)}, .scaling = 1.7}
#define CONVOLUTION_ON_GPU(kernel, sizes) \
    {kernel, ON_GPU, run_kernel, sizes, 0, {DEVICE_LIMITS}, .roofline = 0.7}

/* BigDFT's grids are 124 x 132 x 130 and 32 x 32 x 32. A GPU gets eight times the larger. */
#define GRID "n1=124,n2=132,n3=130"
#define SMALL_GRID "n1=32,n2=32,n3=32"
#define LARGE_GRID "n1=248,n2=264,n3=260"
#define PASS_ROOFLINE (1 / 1.7)
#define SMALL_PASS(kernel, n) \
    {kernel "-small", ON_CPU, run_kernel, "n=" #n ",ndat=1024", 1, .rivals = {LIMITS(0.45), HALIDE}}
#define PASS(kernel, n, small_n) \
    {kernel "-one", ON_CPU, run_kernel, "n=" #n ",ndat=17160", 1, {LIMITS(0), HALIDE}, \
     .roofline = PASS_ROOFLINE}, \
    TWO_THREADS(kernel, "n=" #n ",ndat=17160"), \
    SMALL_PASS(kernel, small_n), \
    CONVOLUTION_ON_GPU(kernel, "n=" #n ",ndat=137280")
#define KINETIC(kernel, ...) \
    {kernel "-one", ON_CPU, run_kernel, GRID, 1, .rivals = {LIMITS(0.35), __VA_ARGS__}}, \
    TWO_THREADS(kernel, GRID), \
    {kernel "-small", ON_CPU, run_kernel, SMALL_GRID, 1, .rivals = {LIMITS(0.35), __VA_ARGS__}}, \
    CONVOLUTION_ON_GPU(kernel, LARGE_GRID)

/* Blocks of 20 and 30 elements along each edge. */
#define MESH "nspec=8000,nglob=531441"
#define LARGE_MESH "nspec=27000,nglob=1771561"
#define FORCES(kernel, goal) \
    {kernel "-one", ON_CPU, run_kernel, MESH, 1, {{&peer_loops, goal}, LIMITS(0)}, \
     .loops = &force_loops}, \
    TWO_THREADS(kernel, MESH), \
    {kernel, ON_GPU, run_kernel, LARGE_MESH, 0, {DEVICE_LIMITS, {&peer_loops_check, 0}}, \
     &force_loops, .roofline = 0.5}

/* Kernels with no schedule. */
#define SUITE_CASE(kernel, sizes, targets, threads, ...) \
    {"polybench_" kernel, targets, run_kernel, sizes, threads, .loops = &suite_loops, \
     .budget = "30s", .in_suite = true, __VA_ARGS__}
#define SUITE_ON_GPU(kernel, sizes) \
    SUITE_CASE(kernel, sizes, ON_GPU, 0, .baseline = {"level=simple", "one item for each output"})
#define SUITE(kernel, sizes) \
    SUITE_CASE(kernel, sizes, ON_CPU, 1, .rivals = {{&peer_loops, 1}, {&peer_polly, 0}}), \
    SUITE_ON_GPU(kernel, sizes)
#define SUITE_PRODUCT(kernel, sizes, ...) \
    SUITE_CASE(kernel, sizes, ON_CPU, 1, .products = {__VA_ARGS__}, \
               .rivals = {{&peer_loops, 1}, {&peer_polly, 0}, {&peer_openblas, 0}}), \
    SUITE_ON_GPU(kernel, sizes)

static const Case cases[] = {
    PRODUCTS("f32"),
    PRODUCTS("f64"),
    {"gemm_means", ON_CPU, .run = run_suite_means},
    {"gemm_f32", ON_GPU, run_kernel, "m=4096,n=4096,k=4096",
     .rivals = {{&peer_cublas, 0.95}, {&peer_clblast, 1}, {&peer_device_peak, 0}}},
    SKINNY_ON_GPU("tall", "m=4096,n=16,k=64"),
    SKINNY_ON_GPU("odd", "m=37,n=1009,k=211"),
    SKINNY_ON_GPU("long", "m=1048576,n=16,k=64"),
    SKINNY_ON_GPU("wide", "m=16,n=4096,k=4096"),
    SKINNY_ON_GPU("deep", "m=64,n=64,k=65536"),
    {"gemm_f32", ON_CPU_DEVICE, run_kernel, "m=1024,n=1024,k=1024",
     .rivals = {{&peer_clblast, 1}, {&peer_device_peak, 0}}},

    {"laplace-one", ON_CPU, run_kernel, "width=7680,height=4320", 1,
     {{&peer_copy, 1 / 1.3}, {&peer_loops, 0}, HALIDE}, .loops = &laplace_loops},
    {"laplace", ON_GPU, run_kernel, "width=7680,height=8640", 0,
     {COPY, {&peer_loops_check, 0}}, .loops = &laplace_loops},
    {"laplace", ON_CPU_DEVICE, run_kernel, "width=7680,height=4320", 0,
     {COPY, {&peer_copy, 0}, {&peer_loops_check, 0}}, .loops = &laplace_loops},

    {"magic_per-one", ON_CPU, run_kernel, "n=124,ndat=17160", 1,
     {{&peer_loops, 6}, LIMITS(0), HALIDE}, &magic_loops, .roofline = PASS_ROOFLINE},
    TWO_THREADS("magic_per", "n=124,ndat=17160"),
    SMALL_PASS("magic_per", 32),
    {"magic_per", ON_GPU, run_kernel, "n=124,ndat=137280", 0,
     {COPY, {&peer_device_peak, 0}, {&peer_loops_check, 0}}, &magic_loops, .roofline = 0.7},
    {"magic_per", ON_CPU_DEVICE, run_kernel, "n=124,ndat=68640", 0,
     {COPY, {&peer_copy, 0}, {&peer_loops_check, 0}}, .loops = &magic_loops},
    PASS("magic_per_t",     124, 32),
    PASS("magic_grow",      124, 32),
    PASS("magic_shrink",    124, 32),
    PASS("analysis_per",    62,  16),
    PASS("analysis_shrink", 62,  16),
    PASS("synthesis_per",   62,  16),
    PASS("synthesis_grow",  62,  16),

    /* Its three passes move the grid three times, and the roofline's copy moves it once. */
    {"magic3d_per-one", ON_CPU, run_kernel, GRID, 1, .rivals = {LIMITS(0), HALIDE}},
    TWO_THREADS("magic3d_per", GRID),
    {"magic3d_per-small", ON_CPU, run_kernel, SMALL_GRID, 1, .rivals = {LIMITS(0), HALIDE}},
    {"magic3d_per", ON_GPU, run_kernel, LARGE_GRID, .rivals = {DEVICE_LIMITS}},
    KINETIC("kinetic_per", HALIDE),
    KINETIC("kinetic_slab", HALIDE),
    KINETIC("kinetic_per_energy", {NULL, 0}),

    FORCES("sem_elastic", 3.5),
    FORCES("sem_acoustic", 2.5),
    {"newmark_predict-one", ON_CPU, run_kernel, "nglob=531441", 1,
     {{&peer_copy, 0.9}, {&peer_peak, 0}, {&peer_loops, 1}}, .loops = &newmark_loops},
    TWO_THREADS("newmark_predict", "nglob=531441"),
    {"newmark_predict", ON_GPU, run_kernel, "nglob=16000000", 0,
     {{&peer_device_copy, 0.9}, {&peer_loops_check, 0}}, .loops = &newmark_loops},

    SUITE("2dconv",   "m=4096,n=4096"),
    SUITE("3dconv",   "l=256,m=256,n=256"),
    SUITE("adi",      "steps=20,n=4096"),
    SUITE("atax",     "m=4096,n=4096"),
    SUITE("bicg",     "m=4096,n=4096"),
    SUITE("corr",     "n=1024,m=1024"),
    SUITE("covar",    "n=1024,m=1024"),
    SUITE("fdtd_2d",  "steps=20,m=4096,n=4096"),
    SUITE("gemver",   "n=4096"),
    SUITE("gesummv",  "n=4096"),
    SUITE("gramschm", "n=1024"),
    SUITE("jacobi1d", "steps=20,n=4000000"),
    SUITE("jacobi2d", "steps=20,n=4096"),
    SUITE("lu",       "n=1024"),
    SUITE("mvt",      "n=4096"),
    SUITE_PRODUCT("gemm", "m=1024,n=1024,l=1024", {"c", "a", "b", "alpha", "beta"}),
    SUITE_PRODUCT("2mm", "m=1024,n=1024,l=1024,o=1024",
                  {"t", "a", "b", "alpha"}, {"d", "t", "c", .beta = "beta"}),
    SUITE_PRODUCT("3mm", "m=1024,n=1024,l=1024,o=1024,q=1024",
                  {"e", "a", "b"}, {"f", "c", "d"}, {"g", "e", "f"}),
    SUITE_PRODUCT("syrk", "n=1024,m=1024", {"c", "a", "a", "alpha", "beta", true}),
    SUITE_PRODUCT("syr2k", "n=1024,m=1024",
                  {"c", "a", "b", "alpha", "beta", true}, {"c", "b", "a", "alpha", "", true}),
    {"polybench_means", ON_CPU | ON_GPU, .run = run_suite_means},
    {"chain", ON_CPU | ON_GPU, run_chain, "n=16000000", .budget = "30s"},

    ELSEWHERE("gemm_f64",    "m=730,n=810,k=590",       "m=1000,n=1000,k=1000"),
    ELSEWHERE("laplace",     "width=5120,height=2880",  "width=7680,height=4320"),
    ELSEWHERE("magic_per",   "n=132,ndat=16120",        "n=124,ndat=17160"),
    ELSEWHERE("kinetic_per", "n1=100,n2=110,n3=120",    GRID),
    ELSEWHERE("sem_elastic", "nspec=4096,nglob=274625", MESH),

    PATIENT("gemm_f64",    "m=1000,n=1000,k=1000"),
    PATIENT("laplace",     "width=7680,height=4320"),
    PATIENT("magic_per",   "n=124,ndat=17160"),
    PATIENT("sem_elastic", MESH),

    {"variants", ON_CPU | ON_DEVICES, .run = run_variant_cost},
    {"memory",   ON_CPU, .run = run_memory},
    {"choices-calm", ON_CPU, .run = run_choices},
    {"choices-busy", ON_CPU, .run = run_choices},
    {"search",   ON_CPU, .run = run_search},
    {"spaces",   ON_CPU, .run = run_spaces},

    {"tasks-chain",   ON_CPU, .run = run_tasks},
    {"tasks-stencil", ON_CPU, .run = run_tasks},
    {"spread-sweep", ON_CPU, .run = run_spread_sweep},
    {"host-saxpy", ON_DEVICES, .run = run_host_code},
    {"host-heat",  ON_DEVICES, .run = run_host_code},
    {"host-nbody", ON_DEVICES, .run = run_host_code},

    {"scaling-statements", ON_CPU | ON_DEVICES, .run = run_statement_scaling},
    {"scaling-rows",       ON_CPU, .run = run_row_scaling},
    {"scaling-tuning",     ON_CPU, .run = run_variant_scaling},

    {"ranks-heat",       ON_CPU, .run = run_heat_on_ranks},
    {"ranks-heat-small", ON_CPU, .run = run_heat_on_ranks},
    {"ranks-scaling",    ON_CPU, .run = run_weak_scaling},

    {"fpga-calibration", ON_CPU, .run = run_calibration},
    {"fpga-model",       ON_CPU, .run = run_model_speed},
    {"fpga-sweep",       ON_CPU, .run = run_board_sweep},
    {"fpga-u280",        ON_CPU, .run = run_board_speeds},
    {"fpga-automatic",   ON_CPU, .run = run_suite_on_board, .budget = "100"},
};
/* clang-format on */

const Case *case_at(int index)
{
    return index < COUNT_OF(cases) ? &cases[index] : NULL;
}

const char *case_budget(const Bench *bench, const Case *row)
{
    if (bench->budget)
        return bench->budget;
    return row->budget ? row->budget : "110s";
}
