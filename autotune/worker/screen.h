/* Comparing large arrays on the device, as fetching them would take far longer than a variant. */
#ifndef WHET_AUTOTUNE_SCREEN_H
#define WHET_AUTOTUNE_SCREEN_H

#include "autotune/worker/rig.h"

/* The comparing kernel, which takes both buffers up to the next multiple of 8 bytes. */
Code screen_code(Arena *arena, const Device *device);

/* A zeroed Screen is ready, and builds its kernel when first used. */
typedef struct {
    Code code;
    Module *module;
    Buffer flag;
} Screen;

/* Sets `*clean` if judge_array would certainly pass the array. */
bool screen_compare(Screen *screen, Rig *rig, const Slot *slot, Buffer actual, Buffer wanted,
                    bool *clean);

#endif
