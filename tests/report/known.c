/* With 32 KiB in 8 ways, D1 has 64 sets. Built with -O1, these are all of the traced accesses:
 *
 * grid: a row is 4096 bytes, so the first 8 columns of all 64 rows are 64 lines in set 0. Each of
 *   the 64 * 8 = 512 loads misses: 64 for the first time, and 448 by conflict.
 * items: 1024 lines, twice the cache, gone through twice. The 2048 loads of `weight` miss, 32 in
 *   each set; the 2048 stores to `count` hit.
 * vector<T>: 16 loads of one line in set 0, and 1 miss.
 *
 * That is 4624 accesses and 2561 misses, on 64 + 1024 + 1 = 1089 lines.
 */
#include "gleipnir.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the page must show the holes */
struct item {
    char tag; /* then a hole of 7 */
    double weight;
    char name[44];
    short count; /* at 60, then 2 of padding */
};

static _Alignas(4096) volatile double grid[64][512];
static _Alignas(4096) volatile struct item items[1024];
static _Alignas(4096) volatile int pool[16];

int main(void)
{
    double sum = 0;
    GL_RECORD_CUSTOM_MEM((void *)pool, sizeof pool, "vector<T>");
    GL_START_INSTR;
    for (int column = 0; column < 8; column++)
        for (int row = 0; row < 64; row++)
            sum += grid[row][column]; /* <b>down</b> &amp; across */
    GL_MARK_STR("</script><!--<script>");
    for (int i = 0; i < 2048; i++) {
        sum += items[i % 1024].weight;
        items[i % 1024].count = 1;
    }
    for (int i = 0; i < 16; i++)
        sum += pool[i];
    GL_STOP_INSTR;
    return sum != 0;
}
