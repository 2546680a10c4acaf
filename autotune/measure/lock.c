#include "autotune/measure/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool lock_open(Lock *lock, Diagnostic *diagnostic)
{
    /* Not under $TMPDIR, which differs between one user's jobs. */
    char standard[64];
    snprintf(standard, sizeof standard, "/tmp/whet-%lu.lock", (unsigned long)getuid());
    const char *path = getenv("WHET_LOCK");
    path = path && *path ? path : standard;
    lock->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    return lock->descriptor >= 0 ||
           diagnose(diagnostic, (Position){path, 0},
                    "cannot open the lock that keeps timings apart: %s; name another file in "
                    "WHET_LOCK",
                    strerror(errno));
}

void lock_close(Lock *lock)
{
    close(lock->descriptor);
}

/* Each device has two bytes: a gate, and the lock itself. An accelerator's are found by its model,
 * which OpenCL and CUDA name alike. */
static off_t gate_of(const Device *device)
{
    if (!device || device->target.is_cpu)
        return 0;
    Key key = {0};
    key_add_text(&key, device->model);
    key.text[6] = '\0';
    return 2 + 2 * strtol(key.text, NULL, 16);
}

static bool set_range(const Lock *lock, short type, off_t start, off_t length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(lock->descriptor, F_OFD_SETLK, &range) == 0;
}

static bool wait_for(const Lock *lock, short type, off_t byte, Watch watch, Diagnostic *diagnostic)
{
    while (!set_range(lock, type, byte, 1)) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR)
            return diagnose(diagnostic, NO_POSITION,
                            "cannot take the lock that keeps timings apart: %s; name a file on a "
                            "local disk in WHET_LOCK",
                            strerror(errno));
        if (!watch_continues(watch, "waiting for another whet", diagnostic))
            return false;
        usleep(2000);
    }
    return true;
}

/* Whoever waits holds the gate, so that a process cannot let go and come straight back first. */
static bool acquire(const Lock *lock, short type, const Device *device, Watch watch,
                    Diagnostic *diagnostic)
{
    off_t gate = gate_of(device);
    bool held = wait_for(lock, F_WRLCK, gate, watch, diagnostic) &&
                wait_for(lock, type, gate + 1, watch, diagnostic);
    set_range(lock, F_UNLCK, gate, 1);
    return held;
}

bool lock_share(const Lock *lock, const Device *device, Watch watch, Diagnostic *diagnostic)
{
    return acquire(lock, F_RDLCK, device, watch, diagnostic);
}

bool lock_take(const Lock *lock, const Device *device, Watch watch, Diagnostic *diagnostic)
{
    return acquire(lock, F_WRLCK, device, watch, diagnostic);
}

void lock_release(const Lock *lock)
{
    set_range(lock, F_UNLCK, 0, 0);
}
