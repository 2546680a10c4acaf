/* The files of apps/bench/sources, which the benchmark compiles or hands to whet as it runs. */
#ifndef WHET_BENCH_SOURCES_H
#define WHET_BENCH_SOURCES_H

extern const char source_magic_per[], source_laplace[], source_copy[], source_peak[],
    source_device_limits[], source_small_kernel[], source_large_space[], source_known_times[],
    source_polybench[], source_chain[], source_specfem[], source_halide[], source_libxsmm[],
    source_openmp_tasks[];

extern const char source_long_kernels[], source_many_variants[];
extern const char source_host_kernels[];

extern const char source_directives[], source_calibration_atax[], source_calibration_gemm[],
    source_calibration_stencil2d[], source_calibration_syrk[];

#endif
