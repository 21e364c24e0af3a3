/* generated rewrite|protect|remap: runs three routines in turn, twice over, all at one address. */
#include <string.h>
#include <sys/mman.h>

#include "gleipnir.h"

enum {
    PAGE = 4096,
    ANYTHING = PROT_READ | PROT_WRITE | PROT_EXEC
};

static const unsigned char routines[][4] = {
    {0x89, 0x47, 0x04, 0xc3}, /* mov %eax, 4(%rdi); ret */
    {0x8b, 0x47, 0x08, 0xc3}, /* mov 8(%rdi), %eax; ret */
    {0xfe, 0x47, 0x0c, 0xc3}, /* incb 12(%rdi); ret */
};

int cells[4];

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    void *code = mmap(NULL, PAGE, ANYTHING, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int in_main[4] = {0};
    GL_START;
    for (int round = 0; round < 6; round++) {
        if (!strcmp(how, "remap"))
            code = mmap(code, PAGE, ANYTHING, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        if (!strcmp(how, "protect"))
            mprotect(code, PAGE, PROT_READ | PROT_WRITE);
        memcpy(code, routines[round % 3], sizeof routines[0]);
        if (!strcmp(how, "protect"))
            mprotect(code, PAGE, PROT_READ | PROT_EXEC);
        ((void (*)(int *))code)(round < 3 ? cells : in_main);
    }
    GL_STOP;
}
