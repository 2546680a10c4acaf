/* A stand-in for libnvidia-ml.so.1, beside that for the driver. Its board draws 200 W, and its
 * total advances ten times a second. */
#include <string.h>
#include <time.h>

int nvmlInit_v2(void);
const char *nvmlErrorString(int error);
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device);
int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules);

int nvmlInit_v2(void)
{
    return 0;
}

const char *nvmlErrorString(int error)
{
    return error ? "Not Found" : "Success";
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device)
{
    *device = NULL;
    return strcmp(uuid, "GPU-00112233-4455-6677-8899-aabbccddeeff") == 0 ? 0 : 6;
}

int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules)
{
    (void)device;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *millijoules = 20000ULL * (unsigned long long)(10 * now.tv_sec + now.tv_nsec / 100000000);
    return 0;
}
