/* Runs a branch that is always taken. What follows it leads off the end of the mapping. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
    const size_t page = 4096;
    size_t filler = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    unsigned char *code = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(code + page, page);
    /* xor %eax,%eax; je to the third page */
    const unsigned char branch[] = {0x31, 0xc0, 0x0f, 0x84, filler, page >> 8, 0, 0};
    unsigned char *start = code + page - filler - sizeof branch;
    memcpy(start, branch, sizeof branch);
    code[2 * page] = 0xc3; /* ret */
    return ((int (*)(void))start)() + 7;
}
