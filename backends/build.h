/* Building many variants at once, in other processes, into the cache. */
#ifndef WHET_BACKENDS_BUILD_H
#define WHET_BACKENDS_BUILD_H

#include "backends/backend.h"
#include "backends/system/cache.h"
#include "backends/system/watch.h"

typedef enum { BUILD_OK, BUILD_FAILED, BUILD_TIMEOUT } BuildStatus;

typedef struct {
    BuildStatus status;
    char message[1024];
} BuildResult;

typedef struct {
    const Device *device;
    const Cache *cache;
    int processes;      /* at once */
    double timeout;     /* seconds for one of them; 0 for no limit */
    const char *helper; /* a program whose `build FILE` calls build_serve, for `compile` backends */
    Watch watch;
} Builder;

/* Afterwards the binary of each code that is ok is the cache's entry for its key. Returns false for
 * a fault that is not a variant's: no compiler, a full disk, an interruption. */
bool build_all(const Builder *builder, const Code *const *codes, int count, BuildResult *results,
               Diagnostic *diagnostic);

/* Compiles, in this process, the job that build_all wrote to a file. Returns an exit status. */
int build_serve(const char *path, Diagnostic *diagnostic);

/* Compiles one code, in this process, unless the cache has it. `diagnostic` is the context's. */
bool build_here(const Backend *backend, Context *context, const Cache *cache, const Code *code,
                Diagnostic *diagnostic);

#endif
