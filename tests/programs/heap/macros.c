/* The naming macros. The checker knows a name of the user's by its start, "given". */
#include <stdlib.h>
#include <sys/mman.h>

#include "blocks.h"

static char *map_page(void)
{
    return mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static NOINLINE void queued(void)
{
    char name[] = "given_a";
    GL_SET_MALLOC_NAME(name);
    name[6] = 'b';
    GL_SET_MALLOC_NAME(name);
    GL_SET_MALLOC_NAME("given_a");
    GL_SET_MALLOC_NAME("given with space");
    GL_SET_MMAP_NAME("given_page");
    char *blocks[5];
    for (int i = 0; i < 5; i++)
        blocks[i] = malloc(32);
    char *page = map_page();
    LABEL(blocks[0][1], "H H-0 given_a\\.1( .*)?");
    LABEL(blocks[1][2], "H H-0 given_b\\.2( .*)?");
    LABEL(blocks[2][3], "H H-1 given_a\\.3( .*)?");
    LABEL(blocks[3][4], "H H-0 given%%20with%%20space\\.4( .*)?");
    LABEL(blocks[4][5], "H H-\\d macros_c_\\d+\\.5( .*)?");
    LABEL(page[6], "M M-0 given_page\\.6( .*)?");
}

static NOINLINE void renamed(void)
{
    char *blocks[2];
    for (int i = 0; i < 2; i++)
        BLOCK("MALLOC", blocks[i] = malloc(32), 32);
    char *page = map_page();
    for (int round = 0; round < 2; round++) {
        /* One instruction sees both names. */
        STATE("label", &blocks[0][9], 1,
              round ? "H H-0 given_later\\.9( .*)?" : "H H-0 macros_c_\\d+\\.9( .*)?", 0);
        (void)*(volatile char *)&blocks[0][9];
        if (!round)
            GL_UPDATE_MALLOC(blocks[0], "given_later");
    }
    INSIDE(blocks[1][9]);
    GL_UPDATE_MMAP(page, "given_map");
    LABEL(page[70], "M M-0 given_map\\.70( .*)?");
    GL_UPDATE_MALLOC(NULL, "given_to_nothing");
    GL_UPDATE_MMAP(&page, "given_to_nothing");
    INSIDE(blocks[1][10]);
}

static NOINLINE void ranges(void)
{
    static char arena[256];
    GL_RECORD_GLOBAL(arena + 64, 32, "given_part");
    LABEL(arena[63], "G GS arena\\[63\\]");
    LABEL(arena[70], "G [^ ]+ given_part(\\.6|\\[6\\])?");
    LABEL(arena[96], "G GS arena\\[96\\]");
    GL_UNRECORD_GLOBAL(arena + 64);
    LABEL(arena[70], "G GS arena\\[70\\]");

    char *pool;
    BLOCK("MALLOC", pool = malloc(256), 256);
    GL_RECORD_CUSTOM_MEM(pool + 16, 16, "given_piece");
    GL_RECORD_CUSTOM_MEM(pool + 32, 16, "given_piece");
    INSIDE(pool[15]);
    LABEL(pool[20], "H [HM]-0 given_piece\\.4( pool\\[20\\])?");
    LABEL(pool[47], "H [HM]-1 given_piece\\.15( pool\\[47\\])?");
    INSIDE(pool[48]);
    GL_UNRECORD_CUSTOM_MEM(pool + 16);
    INSIDE(pool[20]);
    LABEL(pool[32], "H [HM]-1 given_piece\\.0( pool\\[32\\])?");
}

int main(void)
{
    GL_START;
    queued();
    renamed();
    ranges();
    report_print();
    return 0;
}
