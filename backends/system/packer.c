#include "backends/system/packer.h"

#include <string.h>

Bytes packer_write(Arena *arena, PackerWalk *walk, void *structure)
{
    Packer packer = {0};
    walk(&packer, structure);
    packer = (Packer){.bytes = arena_allocate(arena, packer.used)};
    walk(&packer, structure);
    return (Bytes){packer.bytes, packer.used};
}

size_t packer_read(Arena *arena, PackerWalk *walk, void *structure, const void *bytes)
{
    Packer packer = {arena, (char *)bytes};
    walk(&packer, structure);
    return packer.used;
}

void packer_pass(Packer *packer, void *field, size_t bytes)
{
    if (bytes && packer->arena)
        memcpy(field, packer->bytes + packer->used, bytes);
    else if (bytes && packer->bytes)
        memcpy(packer->bytes + packer->used, field, bytes);
    packer->used += bytes;
}

void packer_pass_text(Packer *packer, const char **text)
{
    if (packer->arena) {
        *text = packer->bytes + packer->used;
        packer->used += strlen(*text) + 1;
    } else {
        packer_pass(packer, (void *)*text, strlen(*text) + 1);
    }
}

void *packer_find_items(Packer *packer, const void *items, int count, size_t item_bytes)
{
    return packer->arena ? arena_allocate(packer->arena, (size_t)count * item_bytes)
                         : (void *)items;
}

void *packer_pass_items(Packer *packer, const void *items, int count, size_t item_bytes)
{
    void *place = packer_find_items(packer, items, count, item_bytes);
    packer_pass(packer, place, (size_t)count * item_bytes);
    return place;
}
