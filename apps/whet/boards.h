/* The FPGA part of `whet targets`: the boards, and the tools that each basis needs. */
#ifndef WHET_APPS_BOARDS_H
#define WHET_APPS_BOARDS_H

#include "apps/whet/command.h"

/* Adds an object for each board to the array, and prints them unless the call is for JSON. */
void boards_list(Call *call, json_t *targets);

#endif
