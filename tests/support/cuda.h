/* CUDA on a machine without a GPU. */
#ifndef WHET_TESTS_CUDA_H
#define WHET_TESTS_CUDA_H

/* Builds the stand-in driver as the scratch file libcuda.so.1. Workers inherit the search path, and
 * so find it before any real driver. The test is skipped without the toolkit. */
void cuda_use_stand_in(void);

#endif
