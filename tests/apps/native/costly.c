/* y = a x, at a cost that the knobs set: in time, in page faults, and in the microjoules that it
 * adds to the counters under ./powercap. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HASTE 1
#define PAGES 0

static void draw(const char *path, long microjoules)
{
    char text[32] = "";
    int file = open(path, O_RDWR);
    if (read(file, text, 20) == 20) {
        snprintf(text, sizeof text, "%020ld", (strtol(text, NULL, 10) + microjoules) % 1000000000);
        if (pwrite(file, text, 20, 0) != 20)
            abort();
    }
    close(file);
}

void scale(long n, double a, const float *x, float *y);
void scale(long n, double a, const float *x, float *y)
{
    draw("powercap/intel-rapl:0/energy_uj", HASTE ? 3000 : 1000);
    draw("powercap/intel-rapl:0:1/energy_uj", 10);
    if (!HASTE)
        usleep(5000);
#pragma omp parallel for if (PAGES)
    for (int i = 0; i < PAGES; i++) {
        char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *(volatile char *)page = 1;
        munmap(page, 1);
    }
    for (long i = 0; i < n; i++)
        y[i] = (float)(a * x[i]);
}
