/* The input is a file in any format. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_reader(data, size);
    return 0;
}
