#include "mpi/module.h"

#include <mpi.h>
#include <stddef.h>

enum {
    TAG = 1
};

static void start(int *rank, int *size)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

static void send_bytes(int rank, const void *bytes, int count)
{
    MPI_Send(bytes, count, MPI_BYTE, rank, TAG, MPI_COMM_WORLD);
}

static bool probe(int *rank, int *count)
{
    int has_come;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &has_come, &status);
    if (!has_come)
        return false;
    *rank = status.MPI_SOURCE;
    MPI_Get_count(&status, MPI_BYTE, count);
    return true;
}

static void receive(int rank, void *bytes, int count)
{
    MPI_Recv(bytes, count, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void finish(void)
{
    MPI_Finalize();
}

const MpiModule gleipnir_mpi_1 = {start, send_bytes, probe, receive, finish};
