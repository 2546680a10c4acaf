#include "backends/cpu/instruction_sets.h"

#include <stdio.h>
#include <string.h>

static const InstructionSet known[] = {
    {"avx512", 64, 32, {"avx512f", "avx512bw", "avx512dq", "avx512vl", "fma"}},
    {"avx2", 32, 16, {"avx2", "fma"}},
    {"sse2", 16, 16, {"sse2"}},
};

const char *instruction_set_name(int index)
{
    return index < COUNT_OF(known) ? known[index].name : NULL;
}

bool instruction_sets_parse(Arena *arena, const Device *device, const char *names,
                            InstructionSets *sets, Diagnostic *diagnostic)
{
    if (device->target.family != FAMILY_CPU || strncmp(device->driver, "x86-64", 6) != 0)
        return diagnose(diagnostic, NO_POSITION,
                        "--isa is for the target cpu on an x86-64 processor; leave it out");
    bool wanted[COUNT_OF(known)] = {0};
    for (char *rest = arena_format(arena, "%s", names); rest;) {
        rest += strspn(rest, " ");
        const char *name = strsep(&rest, ",");
        int i = 0;
        while (i < COUNT_OF(known) && strcasecmp(known[i].name, name) != 0)
            i++;
        if (i == COUNT_OF(known))
            return diagnose(diagnostic, NO_POSITION,
                            "--isa: there is no instruction set '%s'; give sse2, avx2 or avx512",
                            name);
        wanted[i] = true;
    }
    *sets = (InstructionSets){0};
    for (int i = 0; i < COUNT_OF(known); i++)
        if (wanted[i])
            LIST_PUSH(arena, *sets, &known[i]);
    return true;
}

/* Every processor with these two has the rest of their sets. */
bool instruction_set_runs(const InstructionSet *set, const Device *device)
{
    return set->vector_bytes == 16 ||
           strstr(device->driver, set->vector_bytes == 32 ? " avx2 fma" : " avx512bw");
}

void instruction_set_apply(const InstructionSet *set, Device *device)
{
    if (set->vector_bytes == device->target.vector_bytes && instruction_set_runs(set, device))
        return;
    device->target.vector_bytes = set->vector_bytes;
    device->target.registers = set->registers;
    snprintf(device->instruction_set, sizeof device->instruction_set, "%s", set->name);
    size_t used = strlen(device->driver);
    snprintf(device->driver + used, sizeof device->driver - used, ", as %s", set->name);
}

NameList instruction_set_flags(Arena *arena, const InstructionSet *set)
{
    NameList flags = {0};
    LIST_PUSH(arena, flags, "-march=x86-64");
    for (const char *const *feature = set->features; *feature; feature++)
        LIST_PUSH(arena, flags, arena_format(arena, "-m%s", *feature));
    return flags;
}

NameList instruction_set_device_flags(Arena *arena, const Device *device)
{
    for (int i = 0; i < COUNT_OF(known); i++)
        if (strcmp(known[i].name, device->instruction_set) == 0)
            return instruction_set_flags(arena, &known[i]);
    return (NameList){0};
}
