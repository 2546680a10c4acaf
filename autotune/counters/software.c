#include "autotune/counters/software.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    const char *name, *long_name;
    int number;
    bool in_kernel; /* it would stay at 0 if only the user's code were watched */
} Event;

#define EVENT(name, symbol, in_kernel)                                                             \
    {                                                                                              \
        name, #symbol, symbol, in_kernel                                                           \
    }

static const Event events[] = {
    EVENT("TASK-CLOCK", PERF_COUNT_SW_TASK_CLOCK, false),
    EVENT("CPU-CLOCK", PERF_COUNT_SW_CPU_CLOCK, false),
    EVENT("PAGE-FAULTS", PERF_COUNT_SW_PAGE_FAULTS, false),
    EVENT("MINOR-FAULTS", PERF_COUNT_SW_PAGE_FAULTS_MIN, false),
    EVENT("MAJOR-FAULTS", PERF_COUNT_SW_PAGE_FAULTS_MAJ, false),
    EVENT("CONTEXT-SWITCHES", PERF_COUNT_SW_CONTEXT_SWITCHES, true),
    EVENT("CPU-MIGRATIONS", PERF_COUNT_SW_CPU_MIGRATIONS, true),
};

static const Event *find(const char *name)
{
    name += strncasecmp(name, "perf::", 6) == 0 ? 6 : 0;
    for (const Event *event = events; event < events + COUNT_OF(events); event++)
        if (strcasecmp(name, event->name) == 0 || strcasecmp(name, event->long_name) == 0)
            return event;
    return NULL;
}

bool software_event_exists(const char *name)
{
    return find(name);
}

int software_event_open(const char *name, Diagnostic *diagnostic)
{
    const Event *event = find(name);
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = (unsigned)event->number,
                                         .inherit = 1,
                                         .exclude_kernel = !event->in_kernel};
    int descriptor =
        (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        diagnose(diagnostic, NO_POSITION,
                 "Linux will not count it (%s); it needs the sysctl kernel.perf_event_paranoid at "
                 "%d or less, and in a container the call perf_event_open",
                 strerror(errno), event->in_kernel ? 1 : 2);
    return descriptor;
}

double software_event_read(int descriptor)
{
    uint64_t total;
    return read(descriptor, &total, sizeof total) == sizeof total ? (double)total : NAN;
}
