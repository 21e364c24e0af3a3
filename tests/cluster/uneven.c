/* Rank r reads the first 1024 * (r + 1) lines of `field` once, and only rank 1 writes `halo`. Each
 * line is new, so each access is a miss in any cache. With -DALONE the rank is the argument. */
#include <stdlib.h>

#include "gleipnir.h"

#ifndef ALONE
#include <mpi.h>
#endif

enum {
    LINE = 64
};

static _Alignas(LINE) volatile char field[8 * 1024][LINE];
static _Alignas(LINE) volatile char halo[100][LINE];

static void work(long rank)
{
    GL_START_INSTR;
    for (long i = 0; i < 1024 * (rank + 1); i++)
        (void)field[i][0];
    for (long i = 0; rank == 1 && i < 100; i++)
        halo[i][0] = 1;
    GL_STOP_INSTR;
}

int main(int argc, char **argv)
{
#ifdef ALONE
    work(strtol(argv[argc - 1], NULL, 10));
    return 0;
#else
    int rank;
    int size;
    int sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    work(rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return sum != size * (size - 1) / 2;
#endif
}
