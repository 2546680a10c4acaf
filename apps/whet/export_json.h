/* What `whet export --json` prints, which has one shape for every kind of export. */
#ifndef WHET_APPS_EXPORT_JSON_H
#define WHET_APPS_EXPORT_JSON_H

#include "apps/whet/command.h"
#include "autotune/export/export.h"

void export_print_json(Call *call, const Export *export);

/* For existing source or an FPGA project: one version, validated at the setup's sizes. `files` lie
 * in the folder of --out. The caller owns the object. */
json_t *export_json_of_version(Call *call, const Setup *setup, const char *function,
                               Version version, NameList files, const char *build);

#endif
