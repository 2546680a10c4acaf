/* The processor's packages and their memory, as Linux's powercap files give them. */
#include "autotune/counters/energy.h"

#include "backends/system/files.h"
#include "backends/system/watch.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The counters advance about every millisecond. */
static const double WINDOW_SECONDS = 0.1;

typedef struct {
    const char *path;
    double range, start; /* microjoules; the counter wraps at the first */
} Zone;

typedef struct {
    LIST(Zone) zones;
    double start;
} Rapl;

static double read_number(const char *path, Diagnostic *diagnostic)
{
    Arena arena = {0};
    Bytes text;
    char *end = NULL;
    double number = file_read(&arena, path, &text, diagnostic) ? strtod(text.data, &end) : NAN;
    number = end && end != text.data ? number : NAN;
    arena_release(&arena);
    return number;
}

/* The other zones are parts of a package, or hold it. */
static bool add_zone(Rapl *rapl, Arena *arena, const char *folder, Diagnostic *diagnostic)
{
    Bytes name;
    if (!file_read(arena, arena_format(arena, "%s/name", folder), &name, diagnostic))
        return false;
    if (strncmp(name.data, "package", 7) != 0 && strncmp(name.data, "dram", 4) != 0)
        return true;
    Zone zone = {arena_format(arena, "%s/energy_uj", folder),
                 read_number(arena_format(arena, "%s/max_energy_range_uj", folder), diagnostic)};
    zone.start = read_number(zone.path, diagnostic);
    if (zone.start > 0) /* one that a virtual machine only imitates stays at 0 */
        LIST_PUSH(arena, rapl->zones, zone);
    return !diagnostic->failed;
}

static void *rapl_open(Arena *arena, const Device *device, Diagnostic *diagnostic)
{
    (void)device;
    const char *root = getenv("WHET_POWERCAP");
    root = root && *root ? root : "/sys/class/powercap";
    Rapl *rapl = ARENA_NEW(arena, Rapl, 1);
    Diagnostic refusal = {0};
    DIR *folder = opendir(root);
    for (const struct dirent *entry; folder && !refusal.failed && (entry = readdir(folder));)
        if (strncmp(entry->d_name, "intel-rapl:", 11) == 0) /* AMD's go by this name too */
            add_zone(rapl, arena, arena_format(arena, "%s/%s", root, entry->d_name), &refusal);
    if (folder)
        closedir(folder);
    if (refusal.failed)
        diagnose(diagnostic, NO_POSITION,
                 "%s; RAPL's counters are root's alone until it shares them", refusal.text);
    else if (rapl->zones.count == 0)
        diagnose(diagnostic, NO_POSITION,
                 "%s has no RAPL counter, as in most virtual machines; on a real one, load the "
                 "module intel_rapl_msr",
                 root);
    return diagnostic->failed ? NULL : rapl;
}

static void rapl_start(void *state)
{
    Rapl *rapl = state;
    for (int i = 0; i < rapl->zones.count; i++)
        rapl->zones.items[i].start = read_number(rapl->zones.items[i].path, &(Diagnostic){0});
    rapl->start = clock_seconds();
}

static bool rapl_is_ready(void *state)
{
    return clock_seconds() - ((const Rapl *)state)->start >= WINDOW_SECONDS;
}

static double rapl_stop(void *state)
{
    const Rapl *rapl = state;
    double total = 0;
    for (const Zone *zone = rapl->zones.items; zone < rapl->zones.items + rapl->zones.count;
         zone++) {
        double used = read_number(zone->path, &(Diagnostic){0}) - zone->start;
        total += used < 0 ? used + zone->range : used;
    }
    return total > 0 ? 1e-6 * total : NAN;
}

const EnergySource energy_rapl = {rapl_open, rapl_start, rapl_is_ready, rapl_stop};
