/* whet-worker: the process in which variants run and device drivers are loaded. */
#include "autotune/worker/serve.h"
#include "backends/build.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* If a variant or a driver exhausts the memory, Linux is to end this process and no other. */
static void volunteer_for_killing(void)
{
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

int main(int count, char **arguments)
{
    /* Crashes are routine here, and a core file would hold all the arrays. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    volunteer_for_killing();
    /* The limits at which glibc arrives in a program that keeps calling a kernel. Left to move,
     * they would make the cost of a variant's temporaries depend on the variants before it. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    int status = 0;
    if (count == 2 && !strcmp(arguments[1], "serve")) {
        worker_serve();
    } else if (count == 3 && !strcmp(arguments[1], "build")) {
        Diagnostic diagnostic = {0};
        status = build_serve(arguments[2], &diagnostic);
        fputs(diagnostic.text, stderr);
    } else {
        fputs("whet-worker is started by whet, and has no use on its own\n", stderr);
        status = 2;
    }
    _exit(status); /* drivers' exit handlers are slow, and have nothing to save */
}
