/* Transposes a matrix in tiles. Its rows are 4096 bytes, so each column of a tile lies in one set.
 * -DADVISED makes the change that `gleipnir advise` suggests. The argument is the number of rounds.
 */
#include <stdio.h>
#include <stdlib.h>

enum {
    N = 512,
    TILE = 32
};

#ifndef ADVISED
static double image[N][N];
#else
static double image[N][N + 8];
#endif
static double turned[N][N];

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 10;
    for (long round = 0; round < rounds; round++) {
        image[round % N][1] += 1;
        for (int top = 0; top < N; top += TILE)
            for (int left = 0; left < N; left += TILE)
                for (int i = top; i < top + TILE; i++)
                    for (int j = left; j < left + TILE; j++)
                        turned[i][j] += image[j][i];
    }
    printf("%.0f\n", turned[1][0]);
    return 0;
}
