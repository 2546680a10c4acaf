#include "backends/build.h"

#include "backends/system/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_CODES = 32,
    BATCH_BYTES = 64 * 1024,  /* of source: past it, a compiler's start hardly counts */
    OPENING_BYTES = 8 * 1024, /* of source that builds in the time that a slow driver starts in */
    EXIT_NO_DEVICE = 3,       /* of a helper that could not begin, which is no variant's fault */
};

typedef LIST(int) Job; /* indices of the codes that one process builds */

typedef struct {
    Job job;
    CachePath folder;
    double started;
} Running;

typedef struct {
    const Builder *builder;
    const Backend *backend;
    const Code *const *codes;
    BuildResult *results;
    Diagnostic *diagnostic;
    Arena arena;
    LIST(Job) queue;
    int next;
} Run;

/* What a helper's file starts with. The packed codes follow. */
typedef struct {
    Device device;
    Cache cache;
} JobHeader;

static bool uses_helper(const Run *run)
{
    return !run->backend->command || run->builder->device->target.language == LANGUAGE_OPENCL;
}

static bool can_share(const Code *first, const Code *second)
{
    return !first->alone && !second->alone && !first->flags.count && !second->flags.count &&
           !strcmp(first->compiler, second->compiler) &&
           first->parameters.count == second->parameters.count &&
           (!first->parameters.count || !memcmp(first->parameters.items, second->parameters.items,
                                                (size_t)first->parameters.count * sizeof(Type)));
}

static int first_with_key(const Run *run, int index)
{
    int first = 0;
    while (!key_equal(&run->codes[first]->key, &run->codes[index]->key))
        first++;
    return first;
}

static void queue_parts(Run *run, Job job, int parts)
{
    for (int part = 0; part < parts; part++) {
        Job share = {0};
        for (int i = part; i < job.count; i += parts)
            LIST_PUSH(&run->arena, share, job.items[i]);
        if (share.count)
            LIST_PUSH(&run->arena, run->queue, share);
    }
}

static int divide_up(size_t dividend, size_t divisor)
{
    return (int)((dividend + divisor - 1) / divisor);
}

/* Each group of like codes gets its share of the processes, and more jobs if they would be large.
 */
static void plan_jobs(Run *run, int count)
{
    LIST(Job) groups = {0};
    int wanted = 0;
    for (int i = 0; i < count; i++) {
        if (first_with_key(run, i) != i || cache_has(run->builder->cache, &run->codes[i]->key))
            continue;
        int group = 0;
        while (group < groups.count &&
               !can_share(run->codes[groups.items[group].items[0]], run->codes[i]))
            group++;
        if (group == groups.count)
            LIST_PUSH(&run->arena, groups, (Job){0});
        LIST_PUSH(&run->arena, groups.items[group], i);
        wanted++;
    }
    for (int group = 0; group < groups.count; group++) {
        Job job = groups.items[group];
        size_t weight = 0;
        for (int i = 0; i < job.count; i++) {
            size_t bytes = strlen(run->codes[job.items[i]]->source.code);
            weight += bytes > BATCH_BYTES / BATCH_CODES ? bytes : BATCH_BYTES / BATCH_CODES;
        }
        int share = (run->builder->processes * job.count + wanted / 2) / wanted;
        if (run->builder->device->slow_to_open && share > divide_up(weight, OPENING_BYTES))
            share = divide_up(weight, OPENING_BYTES);
        int least = divide_up(weight, BATCH_BYTES);
        queue_parts(run, job, share > 1 ? divide_up((size_t)least, (size_t)share) * share : least);
    }
}

static const char *binary_path(Arena *arena, const Running *running)
{
    return arena_format(arena, "%s/binary", running->folder.text);
}

static const char *const *helper_command(Run *run, Arena *arena, const Code *const *codes,
                                         int count, const char *folder)
{
    JobHeader header = {*run->builder->device, *run->builder->cache};
    Bytes *parts = ARENA_NEW(arena, Bytes, count + 1);
    parts[0] = (Bytes){&header, sizeof header};
    for (int i = 0; i < count; i++)
        parts[i + 1] = code_pack(arena, codes[i]);
    const char *line[] = {run->builder->helper, "build", arena_format(arena, "%s/job", folder),
                          NULL};
    if (!file_write(line[2], parts, count + 1, run->diagnostic))
        return NULL;
    return (const char *const *)arena_copy(arena, (const void *)line, sizeof line);
}

static bool start_job(Run *run, Running *running, Process *process)
{
    Job job = run->queue.items[run->next++];
    if (!cache_scratch(run->builder->cache, &running->folder, run->diagnostic))
        return false;
    running->job = job;
    running->started = clock_seconds();

    Arena arena = {0};
    const char *folder = running->folder.text;
    const Code **codes = ARENA_NEW(&arena, const Code *, job.count);
    for (int i = 0; i < job.count; i++)
        codes[i] = run->codes[job.items[i]];
    /* Compilers then leave their own files where they will be removed, even if killed. */
    const char *settings[] = {arena_format(&arena, "TMPDIR=%s", folder),
                              arena_format(&arena, "POCL_CACHE_DIR=%s", folder), "LC_ALL=C", NULL};
    Command command = {.settings = settings};
    command.arguments =
        !uses_helper(run)
            ? run->backend->command(&arena, run->builder->device, codes, job.count, folder,
                                    binary_path(&arena, running), run->diagnostic)
            : helper_command(run, &arena, codes, job.count, folder);
    bool started = command.arguments && process_start(process, &command, run->diagnostic);
    arena_release(&arena);
    return started;
}

/* The log from its first error on, without the scratch folder's name. */
static void explain_failure(const Process *process, const char *folder, BuildResult *result)
{
    const char *log = process->text, *error = strstr(log, "error");
    while (error && error > log && error[-1] != '\n')
        error--;
    size_t length = 0, folder_length = strlen(folder);
    for (const char *at = error && !strstr(log, "undefined") ? error : log;
         *at && length + 1 < sizeof result->message; at++) {
        if (!strncmp(at, folder, folder_length) && at[folder_length] == '/')
            at += folder_length;
        else
            result->message[length++] = *at;
    }
    while (length && result->message[length - 1] == '\n')
        length--;
    result->message[length] = '\0';
    if (!length) {
        char end[128];
        process_describe_end(process, end, sizeof end);
        snprintf(result->message, sizeof result->message, "the compiler %s%s", end,
                 process_succeeded(process) ? " but made nothing" : "");
    }
}

static bool adopt_binary(Run *run, const Running *running)
{
    const char *path = binary_path(&run->arena, running);
    FILE *binary = fopen(path, "rbe");
    if (!binary)
        return true;
    fclose(binary);
    Key *keys = ARENA_NEW(&run->arena, Key, running->job.count);
    for (int i = 0; i < running->job.count; i++)
        keys[i] = run->codes[running->job.items[i]]->key;
    return cache_adopt(run->builder->cache, path, keys, running->job.count, run->diagnostic);
}

static bool finish_job(Run *run, const Running *running, const Process *process, bool timed_out)
{
    const Cache *cache = run->builder->cache;
    if (process_succeeded(process) && !adopt_binary(run, running))
        return false;
    Job left = {0};
    for (int i = 0; i < running->job.count; i++)
        if (!cache_has(cache, &run->codes[running->job.items[i]]->key))
            LIST_PUSH(&run->arena, left, running->job.items[i]);
    if (!left.count)
        return true;
    if (strstr(process->text, strerrordesc_np(ENOSPC)) ||
        strstr(process->text, strerrordesc_np(EDQUOT)))
        return diagnose(run->diagnostic, (Position){cache->folder, 0},
                        "the disk is full; free some space, or set WHET_CACHE to another folder");
    if (uses_helper(run) && WIFEXITED(process->status) &&
        WEXITSTATUS(process->status) == EXIT_NO_DEVICE)
        return diagnose(run->diagnostic, NO_POSITION, "%s", process->text);

    /* Halving finds an error in few runs. A hang would cost the time limit at every halving. */
    if (running->job.count > 1) {
        queue_parts(run, left, timed_out ? left.count : 2);
        return true;
    }
    BuildResult *result = &run->results[left.items[0]];
    result->status = timed_out ? BUILD_TIMEOUT : BUILD_FAILED;
    if (timed_out)
        snprintf(result->message, sizeof result->message,
                 "the build did not finish in %g s; --timeout sets the limit",
                 run->builder->timeout);
    else
        explain_failure(process, running->folder.text, result);
    return true;
}

static void clear_place(Running *running, Process *process)
{
    process_stop(process);
    if (running->job.count)
        folder_remove(running->folder.text);
    running->job.count = 0;
}

static bool run_jobs(Run *run, Running *running, Process *processes, int places)
{
    double timeout = run->builder->timeout;
    for (;;) {
        bool busy = false;
        for (int i = 0; i < places; i++) {
            bool late =
                processes[i].id && timeout > 0 && clock_seconds() - running[i].started > timeout;
            if (late)
                process_stop(&processes[i]);
            if (running[i].job.count && !processes[i].id) {
                if (!finish_job(run, &running[i], &processes[i], late))
                    return false;
                clear_place(&running[i], &processes[i]);
            }
        }
        for (int i = 0; i < places; i++) {
            if (!processes[i].id && run->next < run->queue.count &&
                !start_job(run, &running[i], &processes[i]))
                return false;
            busy |= processes[i].id != 0;
        }
        if (!busy)
            return true;
        if (!watch_continues(run->builder->watch, "building", run->diagnostic))
            return false;
        process_poll(processes, places, -1, 1);
    }
}

bool build_all(const Builder *builder, const Code *const *codes, int count, BuildResult *results,
               Diagnostic *diagnostic)
{
    Run run = {.builder = builder,
               .backend = backend_named(builder->device->backend),
               .codes = codes,
               .results = results,
               .diagnostic = diagnostic};
    for (int i = 0; i < count; i++)
        results[i] = (BuildResult){.status = BUILD_OK};
    plan_jobs(&run, count);

    int places = builder->processes < LIMIT_PROCESSES ? builder->processes : LIMIT_PROCESSES;
    Running *running = ARENA_NEW(&run.arena, Running, places);
    Process *processes = ARENA_NEW(&run.arena, Process, places);
    bool finished = run_jobs(&run, running, processes, places);
    for (int i = 0; i < places; i++)
        clear_place(&running[i], &processes[i]);
    for (int i = 0; i < count; i++)
        results[i] = results[first_with_key(&run, i)];
    arena_release(&run.arena);
    return finished;
}

bool build_here(const Backend *backend, Context *context, const Cache *cache, const Code *code,
                Diagnostic *diagnostic)
{
    if (cache_has(cache, &code->key))
        return true;
    Arena arena = {0};
    Bytes binary;
    bool built = backend->compile(context, code, &arena, &binary) &&
                 cache_write(cache, &code->key, &binary, 1, diagnostic);
    arena_release(&arena);
    return built;
}

int build_serve(const char *path, Diagnostic *diagnostic)
{
    Arena arena = {0};
    Bytes job;
    int status = EXIT_NO_DEVICE;
    if (file_read(&arena, path, &job, diagnostic)) {
        const JobHeader *header = job.data;
        job = (Bytes){header + 1, job.size - sizeof *header};
        const Backend *backend = backend_named(header->device.backend);
        Context *context = backend->open(&header->device, PURPOSE_COMPILE, diagnostic);
        if (context) {
            /* One failure does not stop the rest; each that failed is then built alone. */
            status = EXIT_SUCCESS;
            while (job.size) {
                const Code *code = code_unpack(&arena, &job);
                if (backend->prepare_helper)
                    backend->prepare_helper(code);
                if (!build_here(backend, context, &header->cache, code, diagnostic))
                    status = EXIT_FAILURE;
            }
            backend->close(context);
        }
    }
    arena_release(&arena);
    return status;
}
