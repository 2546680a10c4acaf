/* Peers on the host that are compiled for the sizes at hand. */
#include "apps/bench/peer.h"

#include "apps/bench/programs.h"
#include "apps/bench/sources.h"
#include "backends/cpu/instruction_sets.h"
#include "core/base/text.h"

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

static const char *definitions(const Trial *trial)
{
    const Job *job = trial->job;
    Text text = {.arena = &trial->bench->arena};
    for (int i = 0; i < job->problem->slot_count; i++) {
        const Slot *slot = &job->problem->slots[i];
        if (slot->kind == ARGUMENT_SIZE)
            text_append(&text, "#define SIZE_%s %" PRId64 "\n", slot->name, slot->value.i64);
    }
    text_append(&text,
                "#define BYTES %zu\n#define FLOPS %.0f\n#define THREADS %d\n#define REAL %s\n"
                "#define FORM %d\n#define KERNEL_%s\n",
                job->total_bytes, job->flops, job->threads,
                job->type == TYPE_F32 ? "float" : "double", trial->form / LIMIT_COMPILERS,
                job->kernel);
    return text_string(&text);
}

/* Forms run through the compilers first, and then through the source's FORM. */
bool trial_compile(Trial *trial, const char *source, const char *arguments,
                   const char *const *options)
{
    Bench *bench = trial->bench;
    if (trial->form % LIMIT_COMPILERS >= bench->host.compiler_count)
        return false;
    const Compiler *compiler = &bench->host.compilers[trial->form % LIMIT_COMPILERS];
    trial->label = compiler->name;
    const char *path = program_input(
        bench, "peer.c",
        arena_format(&bench->arena,
                     "%s%s\nint call(void *state, void **arrays) { peer(%s); return 0; }\n",
                     definitions(trial), source, arguments));
    const char *output = arena_format(&bench->arena, "%s/peer.so", bench->folder);
    NameList line = {0}, narrowing = instruction_set_device_flags(&bench->arena, &bench->host);
    LIST_PUSH(&bench->arena, narrowing, NULL);
    const char *const *parts[] = {WORDS(compiler->path, "-O3", "-march=native",
                                        "-ffp-contract=fast", "-fopenmp", "-fPIC", "-shared", "-o",
                                        output, path),
                                  narrowing.items, options, WORDS("-lm")};
    for (int i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *word = parts[i]; word && *word; word++)
            LIST_PUSH(&bench->arena, line, *word);
    LIST_PUSH(&bench->arena, line, NULL);
    return path && program_run(bench, line.items, &(Execution){0}) &&
           trial_load(trial, output, "call");
}

static bool open_loops(Trial *trial)
{
    Arena *arena = &trial->bench->arena;
    const Loops *loops = trial->job->row->loops;
    const char *form = loops->forms[trial->form / LIMIT_COMPILERS];
    if ((!form && trial->form >= LIMIT_COMPILERS) ||
        !trial_compile(trial, loops->source, job_arguments(trial->job, arena, false), NULL))
        return false;
    if (form)
        trial->label = arena_format(arena, "%s, %s", trial->label, form);
    return true;
}

/* One compiler serves. */
static bool open_copy(Trial *trial)
{
    if (trial->form % LIMIT_COMPILERS ||
        !trial_compile(trial, source_copy, "arrays[0], arrays[1]", NULL))
        return false;
    trial->label = trial->form ? "streaming stores" : "memcpy";
    return true;
}

static bool open_peak(Trial *trial)
{
    bool is_wide = trial->bench->host.target.vector_bytes == 64;
    return trial_compile(trial, source_peak, "",
                         is_wide ? WORDS("-mprefer-vector-width=512") : NULL);
}

/* The form picks the compiler, and then whether Polly also prepares loops for vectors. */
static bool open_polly(Trial *trial)
{
    Bench *bench = trial->bench;
    int index = trial->form % LIMIT_COMPILERS;
    bool strips = trial->form >= LIMIT_COMPILERS;
    if (index >= bench->host.compiler_count ||
        !strstr(bench->host.compilers[index].version, "clang"))
        return false;
    const char *options = program_input(bench, "polly",
                                        strips ? "-mllvm -polly -mllvm -polly-vectorizer=stripmine"
                                               : "-mllvm -polly");
    if (!options || !trial_compile(trial, trial->job->row->loops->source,
                                   job_arguments(trial->job, &bench->arena, false),
                                   WORDS(arena_format(&bench->arena, "@%s", options))))
        return false;
    trial->label = arena_format(&bench->arena, "%s%s", trial->label, strips ? ", strip-mined" : "");
    return true;
}

bool trial_run(Trial *trial)
{
    int status = ((JobCall *)trial->entry)(trial->state, trial->arrays);
    return status == 0 ||
           diagnose(&trial->bench->diagnostic, NO_POSITION, "it returned %d", status);
}

enum { EACH = LIMIT_COMPILERS };

const Peer peer_loops = {"plain loops", WORK_KERNEL, NULL, 2 * EACH, open_loops, trial_run};
const Peer peer_loops_check = {"plain loops", WORK_CHECK, NULL, 1, open_loops, trial_run};
const Peer peer_polly = {"Polly", WORK_KERNEL, NULL, 2 * EACH, open_polly, trial_run};
const Peer peer_copy = {"host copy", WORK_COPY, NULL, 2 * EACH, open_copy, trial_run};
const Peer peer_peak = {"FMA peak", WORK_FLOPS, NULL, EACH, open_peak, trial_run};
