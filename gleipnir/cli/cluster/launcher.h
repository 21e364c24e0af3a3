/* What mpirun or srun has told this process. It comes from the environment, with no call of MPI. */
#ifndef GLEIPNIR_CLI_CLUSTER_LAUNCHER_H
#define GLEIPNIR_CLI_CLUSTER_LAUNCHER_H

#include "trace/job.h"

typedef struct {
    const char *name;
    const char *rank_variable;
    const char *size_variable;
    const char *mpis[3]; /* the modules that may work under it, best first; ends in NULL */
    char *(*job)(void);
} Launcher;

/* Fills the place, whose host and job suit a file's name. Returns NULL if there is no launcher. */
const Launcher *launcher_find(JobPlace *place);

#endif
