/* Heat spreading through a plate with hot edges. The size is the number of rows relaxed. */
#include "workload.h"

enum {
    SIDE = 384,
    INNER_ROWS = SIDE - 2
};

static double plate[2][SIDE][SIDE];

static void heat_edges(int copy)
{
    for (int i = 0; i < SIDE; i++) {
        plate[copy][0][i] = plate[copy][SIDE - 1][i] = 100.0;
        plate[copy][i][0] = plate[copy][i][SIDE - 1] = 50.0;
    }
}

static void relax_row(int from, int row)
{
    for (int column = 1; column < SIDE - 1; column++)
        plate[!from][row][column] =
            0.25 * (plate[from][row - 1][column] + plate[from][row + 1][column] +
                    plate[from][row][column - 1] + plate[from][row][column + 1]);
}

int main(int argc, char **argv)
{
    long rows = size_argument(argc, argv);

    heat_edges(0);
    heat_edges(1);
    for (long done = 0; done < rows; done++)
        relax_row((int)(done / INNER_ROWS % 2), (int)(done % INNER_ROWS) + 1);
    printf("%f\n", plate[1][1][1]);
    return 0;
}
