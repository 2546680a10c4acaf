#include "core/target.h"

#include <stddef.h>

const char *const family_names[FAMILY_COUNT + 1] = {"cpu", "gpu", "fpga", NULL};
