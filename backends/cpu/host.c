/* Facts about the processor, from hwloc and from the processor itself. */
#include "backends/cpu/cpu.h"

#include <hwloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A container may see every core and be allowed the time of only a few. */
static int within_quota(int threads)
{
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return threads;
    char line[64], *end = NULL;
    long quota = fgets(line, sizeof line, file) ? strtol(line, &end, 10) : 0;
    long period = quota > 0 ? strtol(end, NULL, 10) : 0;
    fclose(file);
    long allowed = period > 0 ? (quota + period - 1) / period : threads;
    return allowed < threads ? (int)allowed : threads;
}

int cpu_usable_threads(void)
{
    cpu_set_t set;
    return within_quota(sched_getaffinity(0, sizeof set, &set) ? (int)sysconf(_SC_NPROCESSORS_ONLN)
                                                               : CPU_COUNT(&set));
}

static void describe_vectors(Device *device)
{
    Target *target = &device->target;
    target->vector_bytes = 16;
    target->registers = 32;
#ifdef __x86_64__
    const struct {
        const char *name;
        bool present;
    } sets[] = {
        {"sse4.2", __builtin_cpu_supports("sse4.2")},
        {"avx", __builtin_cpu_supports("avx")},
        {"avx2", __builtin_cpu_supports("avx2")},
        {"fma", __builtin_cpu_supports("fma")},
        {"avx512f", __builtin_cpu_supports("avx512f")},
        {"avx512bw", __builtin_cpu_supports("avx512bw")},
        {"avx512vnni", __builtin_cpu_supports("avx512vnni")},
        {"avx512vbmi2", __builtin_cpu_supports("avx512vbmi2")},
        {"avx512bf16", __builtin_cpu_supports("avx512bf16")},
    };
    size_t used = (size_t)snprintf(device->driver, sizeof device->driver, "x86-64");
    for (int i = 0; i < COUNT_OF(sets); i++)
        if (sets[i].present)
            used += (size_t)snprintf(device->driver + used, sizeof device->driver - used, " %s",
                                     sets[i].name);
    if (__builtin_cpu_supports("avx512f")) {
        target->vector_bytes = 64;
    } else {
        target->vector_bytes = __builtin_cpu_supports("avx") ? 32 : 16;
        target->registers = 16;
    }
#endif
}

static int64_t cache_bytes(hwloc_topology_t topology, hwloc_obj_type_t level)
{
    hwloc_obj_t cache = hwloc_get_obj_by_type(topology, level, 0);
    return cache ? (int64_t)cache->attr->cache.size : 0;
}

/* Virtual machines give many generations one name, which these numbers tell apart. */
static void describe_model(Device *device, hwloc_obj_t package)
{
    static const char *const fields[][2] = {{"CPUFamilyNumber", "family"},
                                            {"CPUModelNumber", "model"},
                                            {"CPUImplementer", "implementer"},
                                            {"CPUPart", "part"}};
    const char *model = hwloc_obj_get_info_by_name(package, "CPUModel");
    if (model)
        snprintf(device->model, sizeof device->model, "%s", model);
    for (int i = 0; i < COUNT_OF(fields); i++) {
        const char *value = hwloc_obj_get_info_by_name(package, fields[i][0]);
        size_t used = strlen(device->driver);
        if (value)
            snprintf(device->driver + used, sizeof device->driver - used, "%s%s %s",
                     used ? ", " : "", fields[i][1], value);
    }
}

static void describe_topology(Device *device, hwloc_topology_t topology)
{
    Target *target = &device->target;
    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_PROCESS) == 0)
        hwloc_topology_restrict(topology, usable, 0);
    hwloc_bitmap_free(usable);

    int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    if (cores > 0 && cores < target->threads)
        target->threads = cores;
    target->l1_bytes = cache_bytes(topology, HWLOC_OBJ_L1CACHE);
    target->l2_bytes = cache_bytes(topology, HWLOC_OBJ_L2CACHE);
    target->l3_bytes = cache_bytes(topology, HWLOC_OBJ_L3CACHE);
    hwloc_obj_t first = hwloc_get_obj_by_type(topology, HWLOC_OBJ_L1CACHE, 0);
    if (first && first->attr->cache.linesize)
        target->cache_line = (int)first->attr->cache.linesize;
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    if (package)
        describe_model(device, package);
}

void cpu_describe_host(Device *device)
{
    snprintf(device->model, sizeof device->model, "host processor");
    device->memory_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    device->target = (Target){.family = FAMILY_CPU,
                              .language = LANGUAGE_C,
                              .is_cpu = true,
                              .threads = cpu_usable_threads(),
                              .cache_line = 64,
                              .fp64 = true,
                              .atomics_64 = true};
    describe_vectors(device);
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return;
    if (hwloc_topology_load(topology) == 0)
        describe_topology(device, topology);
    hwloc_topology_destroy(topology);
}
