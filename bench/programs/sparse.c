/* A random sparse matrix times a vector, again and again, on four OpenMP threads. The size is the
 * number of products. */
#include "workload.h"

enum {
    ROW_COUNT = 1 << 15,
    ROW_ENTRIES = 16
};

static uint32_t columns[ROW_COUNT][ROW_ENTRIES];
static double weights[ROW_COUNT][ROW_ENTRIES];
static double vectors[2][ROW_COUNT];

static void multiply(const double *from, double *to)
{
#pragma omp parallel for num_threads(4)
    for (int row = 0; row < ROW_COUNT; row++) {
        double sum = 0;
        for (int entry = 0; entry < ROW_ENTRIES; entry++)
            sum += weights[row][entry] * from[columns[row][entry]];
        to[row] = sum;
    }
}

int main(int argc, char **argv)
{
    long products = size_argument(argc, argv);
    uint64_t seed = 1;

    for (int row = 0; row < ROW_COUNT; row++) {
        vectors[0][row] = row;
        for (int entry = 0; entry < ROW_ENTRIES; entry++) {
            columns[row][entry] = next_random(&seed) % ROW_COUNT;
            weights[row][entry] = 1.0 / ROW_ENTRIES;
        }
    }
    for (long done = 0; done < products; done++)
        multiply(vectors[done % 2], vectors[!(done % 2)]);
    printf("%f\n", vectors[products % 2][0]);
    return 0;
}
