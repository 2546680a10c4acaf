/* An NVIDIA board, by NVML's total. That advances only about ten times a second, and a reading can
 * take milliseconds. So a thread of its own watches for two of its steps, which give the power
 * between them, while the caller keeps the board busy. */
#include "autotune/counters/energy.h"

#include "backends/system/watch.h"
#include "core/base/library.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double SETTLING_SECONDS = 0.05, WINDOW_SECONDS = 0.25, PATIENCE_SECONDS = 2;

typedef struct {
    int (*Init_v2)(void);
    const char *(*ErrorString)(int error);
    int (*DeviceGetHandleByUUID)(const char *uuid, void **device);
    int (*DeviceGetTotalEnergyConsumption)(void *device, unsigned long long *millijoules);
} Functions;

typedef struct {
    Functions call;
    void *device;
    pthread_t watcher;
    bool is_watching;
    atomic_bool is_ready;
    double start, watts;
} Nvml;

#define FUNCTION(name) LIBRARY_FUNCTION("nvml", Functions, name)

static const LibraryFunction functions[] = {
    FUNCTION(Init_v2),
    FUNCTION(ErrorString),
    FUNCTION(DeviceGetHandleByUUID),
    FUNCTION(DeviceGetTotalEnergyConsumption),
};

static const Library library = {
    .title = "NVML",
    .remedy = "it comes with NVIDIA's driver, and whet reads no other maker's boards",
    .files = (const char *const[]){"libnvidia-ml.so.1", NULL},
    .functions = functions,
    .function_count = COUNT_OF(functions),
};

/* NVML numbers the boards in its own order, and sees those that CUDA_VISIBLE_DEVICES hides. */
static void *nvml_open(Arena *arena, const Device *device, Diagnostic *diagnostic)
{
    Nvml *nvml = ARENA_NEW(arena, Nvml, 1);
    if (!library_load(&library, &nvml->call, diagnostic))
        return NULL;
    char uuid[48] = "GPU";
    for (int i = 0; i < COUNT_OF(device->uuid); i++)
        snprintf(uuid + strlen(uuid), sizeof uuid - strlen(uuid), "%s%02x",
                 i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", device->uuid[i]);
    unsigned long long total;
    int error = nvml->call.Init_v2();
    if (!error)
        error = nvml->call.DeviceGetHandleByUUID(uuid, &nvml->device);
    if (!error)
        error = nvml->call.DeviceGetTotalEnergyConsumption(nvml->device, &total);
    if (!error)
        return nvml;
    diagnose(diagnostic, NO_POSITION,
             "NVML gives none for %s (%s); it does for whole NVIDIA boards from Volta on", uuid,
             nvml->call.ErrorString(error));
    return NULL;
}

static void *watch_steps(void *state)
{
    Nvml *nvml = state;
    unsigned long long total = 0, last = 0, first = 0;
    double first_time = 0;
    while (isnan(nvml->watts) &&
           nvml->call.DeviceGetTotalEnergyConsumption(nvml->device, &total) == 0) {
        double now = clock_seconds();
        bool stepped = last && total > last && now > nvml->start + SETTLING_SECONDS;
        if (stepped && !first) {
            first = total;
            first_time = now;
        } else if (stepped && now >= first_time + WINDOW_SECONDS) {
            nvml->watts = 1e-3 * (double)(total - first) / (now - first_time);
        } else if (now > nvml->start + PATIENCE_SECONDS) {
            break;
        }
        last = total;
        usleep(500);
    }
    nvml->is_ready = true;
    return NULL;
}

static void nvml_start(void *state)
{
    Nvml *nvml = state;
    nvml->watts = NAN;
    nvml->is_ready = false;
    nvml->start = clock_seconds();
    nvml->is_watching = pthread_create(&nvml->watcher, NULL, watch_steps, nvml) == 0;
}

static bool nvml_is_ready(void *state)
{
    const Nvml *nvml = state;
    return !nvml->is_watching || nvml->is_ready;
}

static double nvml_stop(void *state)
{
    Nvml *nvml = state;
    double seconds = clock_seconds() - nvml->start;
    if (nvml->is_watching)
        pthread_join(nvml->watcher, NULL);
    return nvml->watts * seconds;
}

const EnergySource energy_nvml = {nvml_open, nvml_start, nvml_is_ready, nvml_stop};
