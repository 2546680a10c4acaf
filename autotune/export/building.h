/* How an exported library is built: by a command line, or by CMake. */
#ifndef WHET_AUTOTUNE_BUILDING_H
#define WHET_AUTOTUNE_BUILDING_H

#include "autotune/export/export.h"

/* With the compiler that the first version was timed with, and the flags that bear on its speed. */
const char *building_part_command(Arena *arena, const ExportPart *part);
const char *building_command(Export *export);

/* NAME.cmake, which defines the target NAME. */
const char *building_cmake_target(Export *export);

/* CMakeLists.txt, or NULL if the folder has one that whet did not write. */
const char *building_cmake_project(Export *export, const char *folder);

#endif
