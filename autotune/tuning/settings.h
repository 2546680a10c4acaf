/* --size and --knob for a command with several kernels. A setting applies to each kernel that has
 * that name; KERNEL.NAME applies to that kernel alone, and there takes the place of NAME. */
#ifndef WHET_AUTOTUNE_SETTINGS_H
#define WHET_AUTOTUNE_SETTINGS_H

#include "autotune/tuning/setup.h"

typedef struct {
    const char *kernel; /* or NULL */
    const char *name, *values;
    bool used;
} Setting;

typedef LIST(Setting) SettingList;

/* Start with `Settings settings = {.arena = arena}`. The arena must outlive the setups. */
typedef struct {
    Arena *arena;
    SettingList sizes, knobs;
} Settings;

/* As setup_open, with only those of the options' sizes and knobs that the kernel has there. Calls
 * with different options add up. */
bool settings_open_setup(Settings *settings, Setup *setup, const SetupOptions *options,
                         Diagnostic *diagnostic);

/* Leaves in the options only the sizes that their kernel has, and checks those. `*sizes` gets the
 * values of all its sizes, as a JSON object. */
bool settings_narrow_sizes(Settings *settings, SetupOptions *options, const char **sizes,
                           Diagnostic *diagnostic);

/* Fails for a setting that none of the kernels has taken. */
bool settings_check_used(const Settings *settings, Diagnostic *diagnostic);

#endif
