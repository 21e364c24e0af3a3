/* The textbook matrix product, accumulated over and over. The size is the number of rows made. */
#include "workload.h"

enum {
    ORDER = 150
};

static double left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];

static void multiply_row(int row)
{
    for (int column = 0; column < ORDER; column++) {
        double sum = 0.0;
        for (int k = 0; k < ORDER; k++)
            sum += left[row][k] * right[k][column];
        product[row][column] += sum;
    }
}

int main(int argc, char **argv)
{
    long rows = size_argument(argc, argv);
    double trace = 0.0;

    for (int row = 0; row < ORDER; row++) {
        for (int column = 0; column < ORDER; column++) {
            left[row][column] = row + column;
            right[row][column] = row - column;
        }
    }
    for (long done = 0; done < rows; done++)
        multiply_row((int)(done % ORDER));
    for (int i = 0; i < ORDER; i++)
        trace += product[i][i];
    printf("%f\n", trace);
    return 0;
}
