#include "apps/bench/folder.h"

#include "backends/system/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The benchmark and all that it starts hold the pipe open, so it ends when the last of them has. */
_Noreturn static void remove_afterwards(const char *folder, const int *ends)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (int i = 0; i < COUNT_OF(stops); i++)
        signal(stops[i], SIG_IGN);
    close(ends[1]);
    while (read(ends[0], &(char){0}, 1) > 0)
        continue;
    folder_remove(folder);
    _exit(0);
}

bool bench_folder_open(Bench *bench)
{
    const char *parent = getenv("TMPDIR");
    char *folder =
        arena_format(&bench->arena, "%s/whet-bench.XXXXXX", parent && *parent ? parent : "/tmp");
    int ends[2];
    if (pipe(ends) || !mkdtemp(folder))
        return diagnose(&bench->diagnostic, (Position){folder, 0},
                        "cannot make this folder: %s; name another in TMPDIR", strerror(errno));
    if (fork() == 0)
        remove_afterwards(folder, ends);
    close(ends[0]);
    bench->folder = folder;
    return true;
}

void bench_folder_close(const Bench *bench)
{
    folder_remove(bench->folder);
}
