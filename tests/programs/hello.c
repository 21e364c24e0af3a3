/* Shows whether it ran, and exits with its number of arguments. */
#include <stdio.h>

#include "gleipnir.h"

int greeted;

int main(int argc, char **argv)
{
    (void)argv;
    GL_START;
    greeted = 1;
    GL_STOP;
    puts("hello");
    return argc - 1;
}
