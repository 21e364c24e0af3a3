/* Sums the columns of a table by walking down each in turn.
 * -DADVISED makes the change that `gleipnir advise` suggests. The argument is the number of rounds.
 */
#include <stdio.h>
#include <stdlib.h>

enum {
    DAYS = 2000,
    STATIONS = 300
};

static double rain[DAYS][STATIONS];
static double totals[STATIONS];

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 5;
    for (int day = 0; day < DAYS; day++)
        for (int station = 0; station < STATIONS; station++)
            rain[day][station] = (day + station) % 9;
    for (long round = 0; round < rounds; round++) {
#ifndef ADVISED
        for (int station = 0; station < STATIONS; station++)
            for (int day = 0; day < DAYS; day++)
                totals[station] += rain[day][station];
#else
        for (int day = 0; day < DAYS; day++)
            for (int station = 0; station < STATIONS; station++)
                totals[station] += rain[day][station];
#endif
    }
    printf("%.0f\n", totals[STATIONS / 2]);
    return 0;
}
