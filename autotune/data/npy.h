/* NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order. */
#ifndef WHET_AUTOTUNE_NPY_H
#define WHET_AUTOTUNE_NPY_H

#include "core/ir/type.h"
#include "core/ir/unit.h"

typedef struct {
    Type type;
    int rank;
    int64_t shape[LIMIT_RANK];
    int64_t elements;
    bool big_endian, fortran_order;
    long start; /* of the data in the file */
} NpyHeader;

/* Fails also when the file is shorter than its header promises. */
bool npy_read_header(const char *path, NpyHeader *header, Diagnostic *diagnostic);

/* The header that describes the same bytes as the transposed array. */
NpyHeader npy_transposed(const NpyHeader *header);

/* Gives the elements in C order and in the host's byte order. */
bool npy_read_data(const char *path, const NpyHeader *header, void *array, Diagnostic *diagnostic);

/* The elements are in C order; or for the second, in Fortran's. */
bool npy_write(const char *path, Type type, int rank, const int64_t *shape, const void *array,
               Diagnostic *diagnostic);
bool npy_write_columns(const char *path, Type type, int rank, const int64_t *shape,
                       const void *array, Diagnostic *diagnostic);

const char *npy_type_name(Type type); /* NumPy's: "float32" */

/* As Python writes it: "(3,)" or "(2, 3)". */
typedef struct {
    char text[24 * LIMIT_RANK];
} ShapeText;
ShapeText npy_shape_text(int rank, const int64_t *shape);

#endif
