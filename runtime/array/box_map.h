/* A small value for each element of an array, held as boxes of equal values. */
#ifndef WHET_RUNTIME_BOX_MAP_H
#define WHET_RUNTIME_BOX_MAP_H

#include "runtime/array/box.h"

typedef struct Bands Bands;

/* Finding a box takes a binary search in each dimension. Values are compared as bytes. */
typedef struct {
    Box frame;
    size_t value_bytes; /* a multiple of 8 */
    int64_t cell_count;
    Bands *bands;
} BoxMap;

/* All of `frame` gets the value. Like arenas, maps take their few bytes for granted. */
void box_map_start(BoxMap *map, const Box *frame, const void *value, size_t value_bytes);
void box_map_release(BoxMap *map);

/* Visits disjoint pieces that make up `box`, in the order of memory. */
typedef void BoxReader(void *context, const Box *piece, const void *value);
void box_map_read(const BoxMap *map, const Box *box, BoxReader *reader, void *context);

/* The same, but the values may be changed. Neighbours that end up equal are joined. */
typedef void BoxWriter(void *context, const Box *piece, void *value);
void box_map_update(BoxMap *map, const Box *box, BoxWriter *writer, void *context);

#endif
