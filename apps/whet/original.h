/* Runs an imported kernel beside the source that it came from. */
#ifndef WHET_APPS_ORIGINAL_H
#define WHET_APPS_ORIGINAL_H

#include "apps/whet/command.h"
#include "dsl/import/import.h"

/* Sets `*device` to where the original gave the same results. With --unchecked, it only makes sure
 * that the kernel file loads. */
ExitStatus original_check(Call *call, const SyntaxRequest *source, const Imported *imported,
                          const char **device);

#endif
