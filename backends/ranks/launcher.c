/* What mpirun (Open MPI's, or MPICH's) and srun tell a process through its environment. */
#include "backends/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

/* -1 unless the text starts with one. */
static int count_in(const char *text)
{
    char *end = NULL;
    long count = text ? strtol(text, &end, 10) : -1;
    return end != text && count >= 0 && count <= INT32_MAX ? (int)count : -1;
}

/* Slurm writes the machines' counts as "4(x3),2". */
static int count_on_slurm_machine(const char *list)
{
    int machine = count_in(getenv("SLURM_NODEID"));
    while (list && machine >= 0) {
        const char *end = list + strcspn(list, ",x");
        int repeats = *end == 'x' ? count_in(end + 1) : 1;
        if (machine < repeats)
            return count_in(list);
        machine -= repeats > 0 ? repeats : 1;
        list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
    }
    return -1;
}

static const struct {
    const char *size, *host_rank, *host_size;
    int (*read_host_size)(const char *text);
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", count_in},
    /* srun sets PMI_SIZE too. SLURM_NTASKS would not do, as the batch script has it. */
    {"PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", count_in},
    {"SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", count_on_slurm_machine},
};

int ranks_launched(void)
{
    for (int i = 0; i < COUNT_OF(launchers); i++)
        if (count_in(getenv(launchers[i].size)) > 0)
            return count_in(getenv(launchers[i].size));
    return 1;
}

HostShare ranks_launched_here(void)
{
    for (int i = 0; i < COUNT_OF(launchers); i++) {
        HostShare share = {count_in(getenv(launchers[i].host_rank)),
                           launchers[i].read_host_size(getenv(launchers[i].host_size))};
        if (share.rank >= 0 && share.rank < share.size)
            return share;
    }
    return (HostShare){0, 1};
}

bool ranks_takes_device(HostShare share, int device, int count)
{
    return count >= share.size ? device % share.size == share.rank : device == share.rank % count;
}
