/* Runs whet and compilers as a user would. Their standard error passes through. */
#ifndef WHET_BENCH_PROGRAMS_H
#define WHET_BENCH_PROGRAMS_H

#include "apps/bench/bench.h"

#include <jansson.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first words of a job on this machine alone, which any user may start. */
#define MPIRUN                                                                                     \
    "env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_pml=ob1",     \
        "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo", "mpirun"

typedef struct {
    bool watch_memory;                 /* set by the caller; watching slows the program a little */
    bool is_chatty;                    /* likewise; its standard error is dropped */
    double seconds, processor_seconds; /* the latter with its children's */
    LIST(int) descriptors;             /* that whet and its workers held at each look, if watched */
    double peak_bytes; /* of whet and its workers together, if watched; else of the program alone */
    const char *output;
} Execution;

/* `words` end with a NULL. A failure, or a status other than 0, sets the bench's diagnostic. */
bool program_run(Bench *bench, const char *const *words, Execution *execution);

/* Runs whet with `words`, the target and --json. The caller releases the result; NULL on failure.
 */
json_t *program_whet(Bench *bench, const char *const *words, Execution *execution);

/* Writes a file in the scratch folder and returns its path; NULL on failure. */
const char *program_input(Bench *bench, const char *name, const char *text);

#endif
