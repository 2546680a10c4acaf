/* `whet export` for a kernel that has existing source. */
#ifndef WHET_APPS_EXPORT_NATIVE_H
#define WHET_APPS_EXPORT_NATIVE_H

#include "apps/whet/command.h"

/* Whether the export of these kernels involves existing source. */
bool export_is_native(const Call *call, const Setup *setups, int count);

/* `tuning` is NULL unless it is to be tuned first. */
ExitStatus export_native(Call *call, const Setup *setups, int count, const TuneOptions *tuning);

#endif
