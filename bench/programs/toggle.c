/* Traces one statement of a loop. The size is the number of start/stop pairs. */
#include "gleipnir.h"
#include "workload.h"

enum {
    BUCKETS = 256
};

static long histogram[BUCKETS];

int main(int argc, char **argv)
{
    long pairs = size_argument(argc, argv);
    uint64_t seed = 1;

    for (long pair = 0; pair < pairs; pair++) {
        uint32_t bucket = next_random(&seed) % BUCKETS;
        GL_START_INSTR;
        histogram[bucket]++;
        GL_STOP_INSTR;
    }
    printf("%ld\n", histogram[0]);
    return 0;
}
