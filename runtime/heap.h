/* The runtime's own bookkeeping, which is small and bounded, and so like an arena's takes memory
 * for granted. Arrays do not come from here. */
#ifndef WHET_RUNTIME_HEAP_H
#define WHET_RUNTIME_HEAP_H

#include <stdlib.h>
#include <string.h>

static inline void *heap_resize(void *memory, size_t bytes)
{
    void *resized = realloc(memory, bytes ? bytes : 1);
    if (!resized)
        abort();
    return resized;
}

static inline void *heap_copy(const void *from, size_t bytes)
{
    return memcpy(heap_resize(NULL, bytes), from, bytes);
}

/* Zeroed. */
#define HEAP_NEW(type, count)                                                                      \
    ((type *)memset(heap_resize(NULL, sizeof(type) * (size_t)(count)), 0,                          \
                    sizeof(type) * (size_t)(count)))

/* LIST_PUSH for a list whose items are for free(). */
#define HEAP_PUSH(list, ...)                                                                       \
    do {                                                                                           \
        if ((list).count == (list).capacity) {                                                     \
            (list).capacity = 2 * (list).capacity + 4;                                             \
            (list).items = (__typeof__((list).items))heap_resize(                                  \
                (void *)(list).items, sizeof *(list).items * (size_t)(list).capacity);             \
        }                                                                                          \
        (list).items[(list).count++] = (__VA_ARGS__);                                              \
    } while (0)

#endif
