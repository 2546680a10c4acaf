/* `whet export` for an FPGA. */
#ifndef WHET_APPS_EXPORT_PROJECT_H
#define WHET_APPS_EXPORT_PROJECT_H

#include "apps/whet/command.h"

/* The call's database is open. `tuning` is NULL unless the kernel is to be tuned first. */
ExitStatus export_project(Call *call, const Setup *setups, int count, const TuneOptions *tuning);

#endif
