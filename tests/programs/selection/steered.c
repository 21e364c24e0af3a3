/* Stores to the next element for each line of input, and echoes the line. */
#include <unistd.h>

static volatile int steps[8];

int main(void)
{
    char byte;
    for (int i = 0; read(STDIN_FILENO, &byte, 1) == 1; i++) {
        steps[i % 8] = 1;
        if (write(STDOUT_FILENO, &byte, 1) != 1)
            return 1;
    }
    return 0;
}
