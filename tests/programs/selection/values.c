/* Touches known values and pages, and prints the physical address of `word` if it may know it. */
#include <emmintrin.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "gleipnir.h"

static volatile _Alignas(4096) struct {
    int8_t byte;
    uint32_t word;
    uint64_t wide;
    __m128i vector;
    char pages[3][4096];
} data;

int main(void)
{
    const __m128i both = _mm_set_epi64x(0xabc, 7);
    GL_START;
    data.byte = -2;
    data.word = 0x1234;
    __asm__ volatile("addl $1, %0" : "+m"(data.word));
    data.wide = data.word;
    data.vector = both;
    data.pages[1][0] = 0;
    data.pages[2][0] = 0;
    GL_STOP;

    uint64_t entry = 0;
    uintptr_t address = (uintptr_t)&data.word;
    if (pread(open("/proc/self/pagemap", O_RDONLY), &entry, 8, (off_t)(address / 4096 * 8)) < 0)
        return 1;
    uint64_t frame = entry & ((UINT64_C(1) << 55) - 1);
    if (frame)
        printf("%016lx\n", frame * 4096 + address % 4096);
    return 0;
}
