/* Peers on the host that are compiled for the sizes at hand. */
#include "apps/bench/peer.h"

#include "apps/bench/programs.h"
#include "apps/bench/sources.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

bool trial_load(Trial *trial, const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    void *entry = library ? dlsym(library, name) : NULL;
    memcpy(&trial->entry, &entry, sizeof entry);
    return entry || diagnose(&trial->bench->diagnostic, NO_POSITION, "%s", dlerror());
}

/* Forms run through the compilers first, and then through the source's FORM. */
static bool compile(Trial *trial, const char *source, const char *description)
{
    Bench *bench = trial->bench;
    const Job *job = trial->job;
    if (trial->form % LIMIT_COMPILERS >= bench->host.compiler_count)
        return false;
    const Compiler *compiler = &bench->host.compilers[trial->form % LIMIT_COMPILERS];
    trial->label = arena_format(&bench->arena, "%s%s", compiler->name, description);
    const char *text = arena_format(
        &bench->arena,
        "#define SIZE_0 %" PRId64 "\n#define SIZE_1 %" PRId64 "\n#define BYTES %zu\n"
        "#define FLOPS %.0f\n#define THREADS %d\n#define REAL %s\n#define FORM %d\n%s",
        job->sizes[0], job->sizes[1], job->total_bytes, job->flops, job->threads,
        job->shape->type == TYPE_F32 ? "float" : "double", trial->form / LIMIT_COMPILERS, source);
    const char *path = program_input(bench, "peer.c", text);
    const char *output = arena_format(&bench->arena, "%s/peer.so", bench->folder);
    const char *widest = source == source_peak && bench->host.target.vector_bytes == 64
                             ? "-mprefer-vector-width=512"
                             : NULL;
    return path &&
           program_run(bench,
                       WORDS(compiler->path, "-O3", "-march=native", "-ffp-contract=fast",
                             "-fopenmp", "-fPIC", "-shared", "-o", output, path, widest),
                       &(Execution){0}) &&
           trial_load(trial, output, "peer");
}

static bool open_magic(Trial *trial)
{
    return compile(trial, source_magic_per,
                   trial->form < LIMIT_COMPILERS ? ", lines outermost" : ", lines innermost");
}

static bool open_laplace(Trial *trial)
{
    return compile(trial, source_laplace, "");
}

static bool open_memcpy(Trial *trial)
{
    bool built = compile(trial, source_copy, "");
    trial->label = "the kernel's footprint";
    return built;
}

static bool open_peak(Trial *trial)
{
    return compile(trial, source_peak, "");
}

static bool call_on_arrays(Trial *trial)
{
    ((void (*)(const void *, void *))trial->entry)(trial->arrays[0], trial->arrays[1]);
    return true;
}

static bool call_alone(Trial *trial)
{
    trial->entry();
    return true;
}

enum { EACH = LIMIT_COMPILERS };

const Peer peer_magic_loops = {"plain loops", WORK_KERNEL, NULL,
                               2 * EACH,      open_magic,  call_on_arrays};
const Peer peer_magic_check = {"plain loops", WORK_CHECK, NULL, 1, open_magic, call_on_arrays};
const Peer peer_laplace_loops = {"plain loops", WORK_KERNEL,  NULL,
                                 EACH,          open_laplace, call_on_arrays};
const Peer peer_laplace_check = {"plain loops", WORK_CHECK, NULL, 1, open_laplace, call_on_arrays};
const Peer peer_memcpy = {"memcpy", WORK_COPY, NULL, 1, open_memcpy, call_on_arrays};
const Peer peer_peak = {"FMA peak", WORK_FLOPS, NULL, EACH, open_peak, call_alone};
