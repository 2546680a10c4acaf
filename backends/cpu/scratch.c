#include "backends/cpu/scratch.h"

#include "core/base/arena.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define HOOKS "whet_scratch"

/* It stands before its memory. */
typedef struct Block {
    size_t bytes;
    struct Block *next;
} Block;

struct ScratchPool {
    Arena arena;
    pthread_mutex_t lock;
    Block *idle; /* the smallest first */
};

/* A library is loaded once however many pools use it, so its hooks can name none. */
static _Thread_local ScratchPool *chosen;

typedef struct {
    void *(*take)(size_t bytes);
    void (*give)(void *memory);
} Hooks;

const char *scratch_prelude(const char *file)
{
    return !strstr(file, "allocate_scratch(") ? ""
                                              : "#include <stdlib.h>\n"
                                                "struct {\n"
                                                "    void *(*take)(size_t);\n"
                                                "    void (*give)(void *);\n"
                                                "} " HOOKS " = {malloc, free};\n"
                                                "static inline __attribute__((malloc))\n"
                                                "void *whet_take(size_t bytes)\n"
                                                "{ return " HOOKS ".take(bytes); }\n"
                                                "#define malloc(bytes) whet_take(bytes)\n"
                                                "#define free(memory) " HOOKS ".give(memory)\n";
}

/* The smallest that is large enough, or else the largest. */
static Block *remove_nearest(ScratchPool *pool, size_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    Block **link = &pool->idle;
    while (*link && (*link)->bytes < bytes && (*link)->next)
        link = &(*link)->next;
    Block *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&pool->lock);
    return block;
}

static void *take(size_t bytes)
{
    if (!chosen)
        return malloc(bytes);
    Block *block = remove_nearest(chosen, bytes);
    if (!block || block->bytes < bytes) {
        free(block);
        block = malloc(sizeof *block + bytes);
        if (!block)
            return NULL;
        block->bytes = bytes;
    }
    return block + 1;
}

static void give(void *memory)
{
    if (!chosen || !memory) {
        free(memory);
        return;
    }
    Block *block = (Block *)memory - 1;
    pthread_mutex_lock(&chosen->lock);
    Block **link = &chosen->idle;
    while (*link && (*link)->bytes < block->bytes)
        link = &(*link)->next;
    block->next = *link;
    *link = block;
    pthread_mutex_unlock(&chosen->lock);
}

void scratch_connect(void *library)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Hooks *hooks = dlsym(library, HOOKS);
    pthread_mutex_lock(&lock);
    if (hooks && hooks->take != take)
        *hooks = (Hooks){take, give};
    pthread_mutex_unlock(&lock);
}

ScratchPool *scratch_open(void)
{
    Arena arena = {0};
    ScratchPool *pool = ARENA_NEW(&arena, ScratchPool, 1);
    *pool = (ScratchPool){arena, PTHREAD_MUTEX_INITIALIZER};
    return pool;
}

void scratch_close(ScratchPool *pool)
{
    if (!pool)
        return;
    for (Block *block; (block = remove_nearest(pool, 0));)
        free(block);
    Arena arena = pool->arena;
    arena_release(&arena);
}

void scratch_choose(ScratchPool *pool)
{
    chosen = pool;
}
