/* One walk over a structure's fields serves to write it as bytes and to read it back. Pass them one
 * by one, so that no padding reaches a key. */
#ifndef WHET_BACKENDS_SYSTEM_PACKER_H
#define WHET_BACKENDS_SYSTEM_PACKER_H

#include "backends/system/files.h"

typedef struct {
    Arena *arena; /* for the lists that are read; NULL while writing */
    char *bytes;  /* NULL while only measuring */
    size_t used;
} Packer;

typedef void PackerWalk(Packer *packer, void *structure);

Bytes packer_write(Arena *arena, PackerWalk *walk, void *structure);

/* Texts then point into the bytes. Returns how many it took. */
size_t packer_read(Arena *arena, PackerWalk *walk, void *structure, const void *bytes);

#define PACKER_PASS(packer, field) packer_pass(packer, &(field), sizeof(field))
void packer_pass(Packer *packer, void *field, size_t bytes);
void packer_pass_text(Packer *packer, const char **text);

/* Both return where the items are. The second leaves it to the walk to pass each. */
void *packer_pass_items(Packer *packer, const void *items, int count, size_t item_bytes);
void *packer_find_items(Packer *packer, const void *items, int count, size_t item_bytes);

#endif
