/* Memory that is released all at once, and growable lists that live in it. */
#ifndef WHET_CORE_ARENA_H
#define WHET_CORE_ARENA_H

#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

/* An allocation that takes an arena past `bytes` calls `escape` instead, which jumps out of the
 * work. So that work may hold nothing but the arena's memory. */
typedef struct {
    size_t bytes;
    void (*escape)(void *context);
    void *context;
} ArenaCeiling;

/* A zeroed Arena is empty and ready. */
typedef struct {
    ArenaChunk *chunk;
    size_t bytes;                /* handed out so far */
    const ArenaCeiling *ceiling; /* or NULL */
} Arena;

/* Returns zeroed memory, never NULL: callers bound what they ask for. */
void *arena_allocate(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *source, size_t bytes);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_release(Arena *arena);

#define ARENA_NEW(arena, type, count)                                                              \
    ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))

/* A zeroed list is empty and ready. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        int count, capacity;                                                                       \
    }

#define LIST_PUSH(arena, list, ...)                                                                \
    ((list).items = list_reserve(arena, (list).items, (list).count, &(list).capacity,              \
                                 sizeof(__typeof__(*(list).items))),                               \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* For LIST_PUSH: returns storage with room for one more item. */
void *list_reserve(Arena *arena, void *items, int count, int *capacity, size_t item_bytes);

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(__typeof__((array)[0]))))

#endif
