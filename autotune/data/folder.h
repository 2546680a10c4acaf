/* The folder of --data: which file holds what, and reading those files into a problem. */
#ifndef WHET_AUTOTUNE_FOLDER_H
#define WHET_AUTOTUNE_FOLDER_H

#include "autotune/data/npy.h"
#include "autotune/data/problem.h"

/* The file of an argument's initial values, or of its expected ones; NULL if it can have none. */
const char *folder_file(Arena *arena, const char *folder, const Argument *argument, bool expected);

/* Sets the initial values of every input, and of each scalar that has a file. Expected values go to
 * problem_result. */
bool folder_load(Problem *problem, Unit *unit, const Kernel *kernel, const char *folder,
                 Diagnostic *diagnostic);

/* Fails unless the file's type and number of dimensions are the argument's. */
bool folder_read_header(const char *path, const Argument *argument, NpyHeader *header,
                        Diagnostic *diagnostic);

#endif
