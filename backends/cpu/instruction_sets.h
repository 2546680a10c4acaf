/* The x86-64 instruction sets that code can be made for, in place of all that this processor has.
 */
#ifndef WHET_BACKENDS_INSTRUCTION_SETS_H
#define WHET_BACKENDS_INSTRUCTION_SETS_H

#include "backends/device.h"
#include "core/schedule/schedule.h"

typedef struct {
    const char *name;
    int vector_bytes, registers;
    const char *features[6]; /* as -mFEATURE and __builtin_cpu_supports know them, up to a NULL */
} InstructionSet;

typedef LIST(const InstructionSet *) InstructionSets;

/* NULL past the last. */
const char *instruction_set_name(int index);

/* Reads "sse2,avx2" for a device. The result has the widest first. */
bool instruction_sets_parse(Arena *arena, const Device *device, const char *names,
                            InstructionSets *sets, Diagnostic *diagnostic);

/* Whether the processor, as the cpu backend describes it, has the set. */
bool instruction_set_runs(const InstructionSet *set, const Device *device);

/* Makes the device stand for a processor with only this set, whose results are kept apart. The
 * processor's own widest set changes nothing, so that what was tuned without it still counts. */
void instruction_set_apply(const InstructionSet *set, Device *device);

/* The flags that take the place of -march=native. */
NameList instruction_set_flags(Arena *arena, const InstructionSet *set);

/* Those of the set that has been applied to the device; otherwise none. */
NameList instruction_set_device_flags(Arena *arena, const Device *device);

#endif
