/* Peers that generate code for the sizes at hand, as whet does. Nothing is linked with them until
 * a case asks. */
#include "apps/bench/peer.h"

#include "apps/bench/programs.h"
#include "apps/bench/sources.h"

#include <dlfcn.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The last file that matches; NULL, with a diagnostic, if there is none. */
static const char *installed(Bench *bench, const char *pattern, const char *packages)
{
    glob_t found = {0};
    const char *path = glob(pattern, 0, NULL, &found)
                           ? NULL
                           : arena_format(&bench->arena, "%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    if (!path)
        diagnose(&bench->diagnostic, NO_POSITION, "there is no %s; install %s", pattern, packages);
    return path;
}

static bool open_libxsmm(Trial *trial)
{
    Bench *bench = trial->bench;
    if (*bench->host.instruction_set)
        setenv("LIBXSMM_TARGET", "hsw", 1);
    if (!installed(bench, "/usr/include/libxsmm.h", "libxsmm-dev") ||
        !trial_compile(trial, source_libxsmm, job_arguments(trial->job, &bench->arena, false),
                       WORDS("-w", "-Wl,-Bsymbolic", "-lxsmm", "-lxsmmnoblas", "-ldl")))
        return false;
    Dl_info origin = {0};
    dladdr(*(void **)&trial->entry, &origin);
    trial->label = dlsym(dlopen(origin.dli_fname, RTLD_NOW), "version");
    return true;
}

static const char *const schedulers[] = {"Adams2019", "Mullapudi2016", "Li2018"};

static const char *folder_of(Arena *arena, const char *path)
{
    return arena_format(arena, "%.*s", (int)(basename(path) - path - 1), path);
}

/* Once in a run. Linking with an autoscheduler makes it known. */
static bool build_generator(Bench *bench, const char *headers, const char *program)
{
    if (access(program, X_OK) == 0)
        return true;
    Arena *arena = &bench->arena;
    const char *plugin =
        installed(bench, "/usr/lib/*/halide14/libautoschedule_adams2019.so", "libhalide14-0-dev");
    const char *source = plugin ? program_input(bench, "halide.cpp", source_halide) : NULL;
    const char *plugins = plugin ? folder_of(arena, plugin) : NULL;
    return source &&
           program_run(bench,
                       WORDS("g++", "-std=c++17", "-I", headers, source, "-o", program, "-L",
                             plugins, arena_format(arena, "-Wl,--no-as-needed,-rpath,%s", plugins),
                             "-lHalide14", "-lautoschedule_adams2019",
                             "-lautoschedule_mullapudi2016", "-lautoschedule_li2018"),
                       &(Execution){0});
}

static bool open_halide(Trial *trial)
{
    Bench *bench = trial->bench;
    Arena *arena = &bench->arena;
    const Job *job = trial->job;
    const char *header = installed(bench, "/usr/include/halide14/Halide.h", "libhalide14-0-dev");
    const char *program = arena_format(arena, "%s/halide", bench->folder),
               *object = arena_format(arena, "%s.o", program), *scheduler = schedulers[trial->form];
    if (!header || !build_generator(bench, folder_of(arena, header), program))
        return false;
    const char *threads = arena_format(arena, "%d", job->threads);
    const char *words[11] = {program,
                             job->kernel,
                             scheduler,
                             threads,
                             *bench->host.instruction_set ? "x86-64-linux-sse41-avx-avx2-f16c-fma"
                                                          : "host",
                             arena_format(arena, "%" PRId64, bench->host.target.l2_bytes),
                             object};
    for (int i = 0; i < 3 && job->problem->slots[i].kind == ARGUMENT_SIZE; i++)
        words[7 + i] = arena_format(arena, "%" PRId64, job->sizes[i]);
    setenv("HL_NUM_THREADS", threads, 1);
    Execution generation = {.is_chatty = true};
    trial->form = 0; /* the first compiler, for the few lines around Halide's own object code */
    if (!program_run(bench, words, &generation) ||
        !trial_compile(trial, generation.output, job_arguments(job, arena, false),
                       WORDS("-w", "-I", folder_of(arena, header), object, "-ldl")))
        return false;
    trial->label = arena_format(arena, "14, %s", scheduler);
    return true;
}

const Peer peer_libxsmm = {"LIBXSMM", WORK_KERNEL, NULL, 1, open_libxsmm, trial_run, LIBRARY};
const Peer peer_halide = {"Halide",    WORK_KERNEL, NULL,   COUNT_OF(schedulers),
                          open_halide, trial_run,   LIBRARY};
