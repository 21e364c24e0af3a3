/* A struct with holes and members of many kinds, of which two are hot. */
#include <stddef.h>

#include "gleipnir.h"

enum colour {
    RED
};
struct pair {
    short left, right;
};
typedef unsigned char byte;

#ifdef ADVISED
#include ADVISED
#else
struct odd {
    char flag;
    long double weight;
    int (*compare)(const void *, const struct odd *const *);
    unsigned small : 3, other : 9;
    const char *volatile names[2];
    enum colour colour;
    double (*row)[4];
    struct pair pairs[3];
    byte tail[5];
    size_t count;
};
#endif

struct odd odds[20000];

int main(void)
{
    GL_START_INSTR;
    for (int round = 0; round < 4; round++)
        for (struct odd *odd = odds; odd < odds + sizeof odds / sizeof *odds; odd++)
            odd->count += odd->flag;
    GL_STOP_INSTR;
    return 0;
}
