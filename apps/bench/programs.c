#include "apps/bench/programs.h"

#include "backends/system/files.h"
#include "backends/system/watch.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MICROSECONDS = 20000 };

/* The number after `label` in a file of a process; 0 if it has ended. */
static double process_figure(const char *folder, const char *name, const char *label)
{
    char line[256];
    snprintf(line, sizeof line, "%s%s", folder, name);
    FILE *file = fopen(line, "re");
    double figure = 0;
    while (file && figure == 0 && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            figure = strtod(line + strlen(label), NULL);
    if (file)
        fclose(file);
    return figure;
}

static bool is_worker(const char *folder)
{
    char link[64], program[4096] = "";
    snprintf(link, sizeof link, "%sexe", folder);
    return readlink(link, program, sizeof program - 1) > 0 &&
           strcmp(basename(program), "whet-worker") == 0;
}

static int count_descriptors(const char *folder)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%sfd/*", folder);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

/* It takes proportional set sizes, so that memory which they share counts once. */
static void watch_family(Arena *arena, pid_t parent, Execution *execution)
{
    glob_t processes = {0};
    double kilobytes = 0;
    int descriptors = 0;
    glob("/proc/[0-9]*/", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        const char *folder = processes.gl_pathv[i];
        if (strtol(folder + strlen("/proc/"), NULL, 10) == parent ||
            (is_worker(folder) && process_figure(folder, "status", "PPid:") == parent)) {
            kilobytes += process_figure(folder, "smaps_rollup", "Pss:");
            descriptors += count_descriptors(folder);
        }
    }
    globfree(&processes);
    execution->peak_bytes = fmax(execution->peak_bytes, 1024 * kilobytes);
    LIST_PUSH(arena, execution->descriptors, descriptors);
}

static int wait_for(Arena *arena, pid_t child, Execution *execution)
{
    int status = -1;
    struct rusage usage = {0};
    execution->peak_bytes = 0;
    while (wait4(child, &status, execution->watch_memory ? WNOHANG : 0, &usage) == 0) {
        watch_family(arena, child, execution);
        usleep(WATCH_MICROSECONDS);
    }
    execution->processor_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                                   1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    if (!execution->watch_memory)
        execution->peak_bytes = 1024 * (double)usage.ru_maxrss;
    return status;
}

bool program_run(Bench *bench, const char *const *words, Execution *execution)
{
    const char *path = arena_format(&bench->arena, "%s/output", bench->folder);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    if (execution->is_chatty)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    double start = clock_seconds();
    int error = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return diagnose(&bench->diagnostic, NO_POSITION, "cannot start %s: %s", words[0],
                        strerror(error));
    int status = wait_for(&bench->arena, child, execution);
    execution->seconds = clock_seconds() - start;
    if (status != 0)
        return diagnose(&bench->diagnostic, NO_POSITION, "`%s %s` failed%s", basename(words[0]),
                        words[1], execution->is_chatty ? "" : "; see its message above");
    Bytes output;
    bool read = file_read(&bench->arena, path, &output, &bench->diagnostic);
    execution->output = read ? output.data : NULL;
    return read;
}

json_t *program_whet(Bench *bench, const char *const *words, Execution *execution)
{
    NameList line = {0};
    const char *const *parts[] = {WORDS(bench->whet), words,
                                  WORDS("--target", bench->target, "--json")};
    for (int i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *word = parts[i]; *word; word++)
            LIST_PUSH(&bench->arena, line, *word);
    LIST_PUSH(&bench->arena, line, NULL);
    if (!program_run(bench, line.items, execution))
        return NULL;
    json_t *result = json_loads(execution->output, 0, NULL);
    if (!result)
        diagnose(&bench->diagnostic, NO_POSITION, "`whet %s` printed no JSON", words[0]);
    return result;
}

const char *program_input(Bench *bench, const char *name, const char *text)
{
    const char *path = arena_format(&bench->arena, "%s/%s", bench->folder, name);
    return file_write_text(path, text, &bench->diagnostic) ? path : NULL;
}
