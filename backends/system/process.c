#include "backends/system/process.h"

#include "backends/system/watch.h"
#include "core/base/arena.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char **make_environment(Arena *arena, const char *const *settings)
{
    LIST(const char *) entries = {0};
    for (int i = 0; settings && settings[i]; i++)
        LIST_PUSH(arena, entries, settings[i]);
    int setting_count = entries.count;
    for (char **entry = environ; *entry; entry++) {
        bool replaced = false;
        for (int i = 0; i < setting_count; i++)
            replaced |= !strncmp(entries.items[i], *entry, strcspn(entries.items[i], "=") + 1);
        if (!replaced)
            LIST_PUSH(arena, entries, *entry);
    }
    LIST_PUSH(arena, entries, NULL);
    return (char **)entries.items;
}

/* Returns an error number. */
static int spawn(pid_t *id, const Command *command, int output, int lifeline)
{
    int sink = command->log ? command->log : output;
    int sources[LIMIT_DESCRIPTORS + 4] = {sink, sink};
    int count = 2;
    for (int i = 0; i < command->descriptor_count; i++)
        sources[count++] = command->descriptors[i];
    sources[count++] = lifeline;
    if (command->log) /* the pipe's closing is what tells of its end */
        sources[count++] = output;

    /* Copies above every destination, so that no move overwrites the source of a later one. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < count; i++) {
        sources[i] = fcntl(sources[i], F_DUPFD_CLOEXEC, count + 1);
        posix_spawn_file_actions_adddup2(&actions, sources[i], i + 1);
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (command->folder)
        posix_spawn_file_actions_addchdir_np(&actions, command->folder);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);

    Arena arena = {0};
    int error =
        posix_spawn(id, command->arguments[0], &actions, &attributes, (char **)command->arguments,
                    make_environment(&arena, command->settings));
    arena_release(&arena);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < count; i++)
        close(sources[i]);
    return error;
}

/* The child holds the reading end of a pipe that only we can write to. When we end, even by
 * SIGKILL, the pipe closes, and Linux sends the signal chosen here to the child's whole group. */
static void tie_to_lifeline(pid_t group, int reading_end)
{
    fcntl(reading_end, F_SETOWN, -group);
    fcntl(reading_end, F_SETSIG, SIGKILL);
    fcntl(reading_end, F_SETFL, O_ASYNC);
}

bool process_start(Process *process, const Command *command, Diagnostic *diagnostic)
{
    *process = (Process){.status = -1};
    struct sigaction on_end;
    sigaction(SIGCHLD, NULL, &on_end);
    if (on_end.sa_handler == SIG_IGN || on_end.sa_flags & SA_NOCLDWAIT)
        return diagnose(diagnostic, (Position){command->arguments[0], 0},
                        "cannot run it, as this program ignores SIGCHLD and so would never learn "
                        "how it ended; leave SIGCHLD at SIG_DFL");
    int output[2] = {-1, -1}, lifeline[2] = {-1, -1};
    pid_t id = 0;
    int error = pipe2(output, O_CLOEXEC) || pipe2(lifeline, O_CLOEXEC)
                    ? errno
                    : spawn(&id, command, output[1], lifeline[0]);
    if (!error)
        tie_to_lifeline(id, lifeline[0]);
    close(output[1]);
    close(lifeline[0]);
    if (error) {
        close(output[0]);
        close(lifeline[1]);
        return diagnose(diagnostic, (Position){command->arguments[0], 0}, "cannot start it: %s",
                        strerror(error));
    }
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    process->id = id;
    process->output = output[0];
    process->lifeline = lifeline[1];
    return true;
}

static void read_output(Process *process)
{
    char bytes[65536];
    ssize_t count = process->output < 0 ? -1 : read(process->output, bytes, sizeof bytes);
    if (count == 0) {
        close(process->output);
        process->output = -1;
    }
    for (ssize_t i = 0; i < count && process->length + 1 < sizeof process->text; i++)
        if (bytes[i])
            process->text[process->length++] = bytes[i];
    process->text[process->length] = '\0';
}

void process_stop(Process *process)
{
    if (!process->id)
        return;
    /* The leader is not reaped yet, so its number still names this group and no other. */
    kill(-process->id, SIGKILL);
    while (waitpid(process->id, &process->status, 0) < 0 && errno == EINTR)
        continue;
    read_output(process);
    if (process->output >= 0)
        close(process->output);
    close(process->lifeline);
    process->id = 0;
}

static bool has_ended(const Process *process)
{
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)process->id, &news, WEXITED | WNOHANG | WNOWAIT) || news.si_pid;
}

bool process_poll(Process *processes, int count, int descriptor, double seconds)
{
    struct pollfd waits[LIMIT_PROCESSES + 1] = {{descriptor, POLLIN, 0}};
    Process *running[LIMIT_PROCESSES];
    int used = 0;
    seconds = fmin(fmax(seconds, 0), 1e-3 * WATCH_MILLISECONDS);
    for (Process *process = processes; process < processes + count; process++) {
        if (!process->id)
            continue;
        assert(used < LIMIT_PROCESSES);
        running[used++] = process;
        waits[used] = (struct pollfd){process->output, POLLIN, 0};
        if (process->output < 0) /* it is about to end */
            seconds = fmin(seconds, 5e-4);
    }
    ppoll(waits, (nfds_t)used + 1, &(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
    for (int i = 0; i < used; i++) {
        if (waits[i + 1].revents)
            read_output(running[i]);
        if (has_ended(running[i]))
            process_stop(running[i]);
    }
    return waits[0].revents != 0;
}

bool process_finish(Process *process, double seconds)
{
    double deadline = clock_seconds() + seconds;
    while (process->id && clock_seconds() < deadline)
        process_poll(process, 1, -1, deadline - clock_seconds());
    process_stop(process);
    return process_succeeded(process);
}

bool process_succeeded(const Process *process)
{
    return !process->id && process->status == 0;
}

void process_describe_end(const Process *process, char *text, size_t size)
{
    int status = process->status;
    const char *name = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;
    if (WIFEXITED(status))
        snprintf(text, size, "exited with status %d", WEXITSTATUS(status));
    else if (name)
        snprintf(text, size, "was killed by SIG%s (%s)", name, sigdescr_np(WTERMSIG(status)));
    else
        snprintf(text, size, "was killed");
}

double process_seconds_kept_waiting(const Process *process)
{
    char path[320], line[96];
    snprintf(path, sizeof path, "/proc/%ld/task", (long)process->id);
    DIR *threads = opendir(path);
    if (!threads)
        return 0;
    double nanoseconds = 0;
    for (struct dirent *thread; (thread = readdir(threads));) {
        snprintf(path, sizeof path, "%s/schedstat", thread->d_name);
        int file = *path == '.' ? -1 : openat(dirfd(threads), path, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            continue;
        ssize_t length = read(file, line, sizeof line - 1);
        close(file);
        line[length > 0 ? length : 0] = '\0';
        nanoseconds += (double)strtoll(line + strcspn(line, " "), NULL, 10); /* the second field */
    }
    closedir(threads);
    return 1e-9 * nanoseconds;
}

static bool is_program(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

bool process_find_program(const char *name, char *path, size_t size)
{
    if (strchr(name, '/'))
        return (size_t)snprintf(path, size, "%s", name) < size && is_program(path);
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        int length = (int)strcspn(folder, ":");
        if (length && (size_t)snprintf(path, size, "%.*s/%s", length, folder, name) < size &&
            is_program(path))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}
