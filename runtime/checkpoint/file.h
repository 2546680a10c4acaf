/* A checkpoint's file, as docs/cluster.md lays it out. It needs no runtime and no ranks. */
#ifndef WHET_RUNTIME_CHECKPOINT_FILE_H
#define WHET_RUNTIME_CHECKPOINT_FILE_H

#include "runtime/array/box.h"
#include "runtime/error.h"

enum { LIMIT_SAVED_ARRAYS = 4096, SAVED_NAME_BYTES = 64 };

/* An entry of the file's table, byte for byte. */
typedef struct {
    char name[SAVED_NAME_BYTES];
    uint32_t type, rank; /* a whet_type */
    int64_t shape[8];    /* 0 past the rank */
    uint64_t sum;
} SavedArray;

/* Start with `{.descriptor = -1}`, and close it whatever has failed. */
typedef struct {
    const char *path; /* for messages */
    int descriptor;
    int64_t step;
    int count;
    SavedArray *arrays;
    int64_t *offsets;   /* of each array's elements, and then of the file's end */
    uint64_t table_sum; /* of a file that was opened: it tells one checkpoint from another */
} CheckpointFile;

/* Some elements of a saved array, and where they are in memory. */
typedef struct {
    int array;
    Box box; /* in the saved array */
    void *first;
    int64_t strides[LIMIT_RANK];
} SavedPart;

Box saved_frame(const SavedArray *array);

/* Reads and checks the table. The status is WHET_UNAVAILABLE only if nothing is at `path`. */
bool checkpoint_file_open(CheckpointFile *file, const char *path, Failure *failure);

/* The sums of `shares` shares of an array add up to its own. */
bool checkpoint_file_sum(const CheckpointFile *file, int array, int share, int shares,
                         uint64_t *sum, Failure *failure);
bool checkpoint_file_compare(const CheckpointFile *file, int array, uint64_t sum, Failure *failure);

bool checkpoint_file_read(const CheckpointFile *file, const SavedPart *part, Failure *failure);

/* For writing: makes room for a table, which the caller fills; then places the arrays. */
bool checkpoint_file_plan(CheckpointFile *file, int count, Failure *failure);
bool checkpoint_file_place(CheckpointFile *file, Failure *failure);

/* Adds the part's sum to its array's. The table is written last, once those are complete. */
bool checkpoint_file_write(CheckpointFile *file, const SavedPart *part, Failure *failure);
bool checkpoint_file_write_table(const CheckpointFile *file, Failure *failure);

void checkpoint_file_close(CheckpointFile *file);

#endif
