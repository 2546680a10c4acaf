#include "core/base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct ArenaChunk {
    ArenaChunk *previous;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

enum { CHUNK_BYTES = 60 << 10, LARGE_CHUNK_BYTES = 8 << 20, HUGE_PAGE_BYTES = 2 << 20 };

/* AddressSanitizer sees only chunks, unless it is told of the gaps between allocations. */
#ifdef WHET_SANITIZE
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = alignof(max_align_t) };
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes)
enum { GAP_BYTES = 0 };
#endif

/* In small pages, faults and misses of their table would take much of a large kernel's time. */
static void prefer_huge_pages(char *memory, size_t bytes)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    madvise(memory + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

static void add_chunk(Arena *arena, size_t bytes)
{
    const ArenaCeiling *ceiling = arena->ceiling;
    if (ceiling && (bytes > ceiling->bytes || arena->bytes + bytes > ceiling->bytes))
        ceiling->escape(ceiling->context);
    size_t usual = arena->bytes < LARGE_CHUNK_BYTES ? CHUNK_BYTES : LARGE_CHUNK_BYTES;
    size_t capacity = bytes > usual ? bytes : usual;
    ArenaChunk *chunk = malloc(sizeof *chunk + capacity);
    if (!chunk)
        abort();
    if (capacity >= LARGE_CHUNK_BYTES)
        prefer_huge_pages(chunk->bytes, capacity);
    *chunk = (ArenaChunk){.previous = arena->chunk, .capacity = capacity};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
    arena->chunk = chunk;
}

static void *take(Arena *arena, size_t bytes)
{
    size_t rounded = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->chunk || arena->chunk->capacity - arena->chunk->used < rounded + GAP_BYTES)
        add_chunk(arena, rounded + GAP_BYTES);
    void *memory = arena->chunk->bytes + arena->chunk->used;
    arena->chunk->used += rounded + GAP_BYTES;
    arena->bytes += rounded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_allocate(Arena *arena, size_t bytes)
{
    return memset(take(arena, bytes), 0, bytes);
}

void *arena_copy(Arena *arena, const void *source, size_t bytes)
{
    void *memory = take(arena, bytes);
    return bytes ? memcpy(memory, source, bytes) : memory;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    char brief[256];
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(brief, sizeof brief, format, arguments) + 1;
    va_end(arguments);
    if (bytes <= sizeof brief)
        return arena_copy(arena, brief, bytes);
    char *text = arena_allocate(arena, bytes);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(Arena *arena)
{
    while (arena->chunk) {
        ArenaChunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
    arena->bytes = 0;
}

void *list_reserve(Arena *arena, void *items, int count, int *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 4 : 2 * count;
    /* Left as it is, the room of a long list takes no memory until it is used. */
    void *larger = take(arena, (size_t)*capacity * item_bytes);
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}
