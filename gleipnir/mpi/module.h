/* What the command needs of MPI. MPIs differ in ABI, so module.c is built once for each, and is
 * loaded only under its launcher. An error in MPI ends the job. */
#ifndef GLEIPNIR_MPI_MODULE_H
#define GLEIPNIR_MPI_MODULE_H

#include <stdbool.h>

#define MPI_MODULE_SYMBOL "gleipnir_mpi_1"

/* All are called by one thread. */
typedef struct {
    void (*start)(int *rank, int *size);
    void (*send)(int rank, const void *bytes, int count);
    /* Does not wait. If a message has come, gives its sender and size. */
    bool (*probe)(int *rank, int *count);
    void (*receive)(int rank, void *bytes, int count);
    void (*finish)(void);
} MpiModule;

#endif
