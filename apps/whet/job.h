/* A command that `mpirun` or `srun` has started on several ranks. */
#ifndef WHET_APPS_JOB_H
#define WHET_APPS_JOB_H

#include "apps/whet/command.h"

/* Rank 0 runs the command with the others as its team. They serve it, and say nothing. A mistake
 * in the options may be in the call's diagnostic already. */
ExitStatus job_run(Call *call, const Command *command);

/* Leaves MPI. The launcher may end every rank once one has exited, so all output comes first. */
void job_leave(Job *job);

#endif
