#include "autotune/tuning/shipped.h"

#include "autotune/tuning/knobs.h"
#include "autotune/tuning/sizes.h"

#include <math.h>
#include <string.h>

extern const SourceFile shipped_knobs[];

static const double NEAR = 3; /* doublings, summed over the sizes and the threads */

/* Devices of one kind have the same knob values to choose from. */
static const char *kind_of(Arena *arena, const Target *target)
{
    if (!target->is_cpu)
        return arena_format(arena, "%s, warps of %d", family_names[target->family],
                            target->warp_size);
    return arena_format(arena, "%s, %d registers of %d bytes",
                        target->family == FAMILY_CPU ? "cpu" : "OpenCL on a cpu", target->registers,
                        target->vector_bytes);
}

const char *shipped_line(Arena *arena, const char *kernel, const Device *device, int threads,
                         json_t *sizes, json_t *knobs)
{
    return json_to_text(arena,
                        json_pack("{s:s, s:s, s:i, s:o, s:o, s:o}", "kernel", kernel, "kind",
                                  kind_of(arena, &device->target), "threads", threads, "sizes",
                                  sizes, "knobs", knobs, "device", json_from_text(device->model)));
}

/* Infinite for another kernel or another kind of device. */
static double distance_to(const Variants *variants, Arena *arena, json_t *row)
{
    const Kernel *kernel = variants->setup->kernel;
    const Target *target = &variants->setup->device.target;
    const char *name = NULL, *kind = NULL;
    int threads = 0;
    json_t *sizes = NULL;
    if (json_unpack(row, "{s:s, s:s, s:i, s:O}", "kernel", &name, "kind", &kind, "threads",
                    &threads, "sizes", &sizes))
        return INFINITY;
    const int64_t *theirs = sizes_from_json(arena, kernel, json_to_text(arena, sizes));
    if (!theirs || strcmp(name, kernel->name) != 0 || strcmp(kind, kind_of(arena, target)) != 0)
        return INFINITY;
    return sizes_distance(kernel, theirs, variants->sizes) +
           fabs(log2((double)threads / target->threads));
}

/* The caller owns the row. */
static json_t *find_nearest(const Variants *variants, Arena *arena, const char *lines,
                            double *least)
{
    const char *quoted = arena_format(arena, "\"%s\"", variants->setup->kernel->name);
    json_t *nearest = NULL;
    for (size_t length = 0; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        if (!memmem(lines, length, quoted, strlen(quoted)))
            continue;
        json_t *row = json_loadb(lines, length, 0, NULL);
        double distance = distance_to(variants, arena, row);
        if (distance < *least) {
            *least = distance;
            json_decref(nearest);
            nearest = json_incref(row);
        }
        json_decref(row);
    }
    return nearest;
}

PointList shipped_guesses(Variants *variants, Arena *arena, const char *lines, PointList authors)
{
    if (authors.count == 0 || variants->setup->device.target.language == LANGUAGE_FORTRAN)
        return authors;
    double distance = INFINITY;
    json_t *row = find_nearest(variants, arena, lines ? lines : shipped_knobs->text, &distance);
    if (!row)
        return authors;

    /* A knob that has changed since, or that the user has fixed, keeps the author's value. */
    int wanted[POINT_MAX_KNOBS];
    for (int k = 0; k < variants->knobs.count; k++) {
        const Knob *knob = &variants->knobs.items[k];
        int choice =
            knobs_find_json(knob, json_object_get(json_object_get(row, "knobs"), knob->name));
        wanted[k] = choice >= 0 ? choice : authors.items[0].choice[k];
    }
    json_decref(row);
    Point winner;
    if (!space_complete(variants->space, wanted, &winner))
        return authors;

    PointList guesses = {0};
    int place = distance <= NEAR ? 0 : 1;
    for (int i = 0; i <= authors.count; i++)
        LIST_PUSH(arena, guesses, i == place ? winner : authors.items[i - (i > place)]);
    return guesses;
}
