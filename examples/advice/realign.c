/* Mixes fourteen tracks. Each is a multiple of 4096 bytes long, so their samples fall in one set.
 * -DADVISED makes the change that `gleipnir advise` suggests. The argument is the number of rounds.
 */
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES = 8192,
#ifndef ADVISED
    LENGTH = SAMPLES
#else
    LENGTH = SAMPLES + 64 / sizeof(float)
#endif
};

float bass[LENGTH], cello[LENGTH], choir[LENGTH], drums[LENGTH], flute[LENGTH], guitar[LENGTH],
    harp[LENGTH], horn[LENGTH], oboe[LENGTH], organ[LENGTH], piano[LENGTH], viola[LENGTH],
    violin[LENGTH], voice[LENGTH], mix[LENGTH];

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    for (long round = 0; round < rounds; round++) {
        voice[round % SAMPLES] = 1;
        for (int i = 0; i < SAMPLES; i++)
            mix[i] += bass[i] + cello[i] + choir[i] + drums[i] + flute[i] + guitar[i] + harp[i] +
                      horn[i] + oboe[i] + organ[i] + piano[i] + viola[i] + violin[i] + voice[i];
    }
    printf("%.0f\n", mix[0]);
    return 0;
}
