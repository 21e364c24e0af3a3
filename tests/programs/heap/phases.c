/* Each phase fills a chunk of a binary trace, and gives old addresses to blocks of another type. */
#include <stdlib.h>

#include "gleipnir.h"

enum {
    PHASES = 5,
    SLOTS = 30
};

typedef struct {
    long key, value, spare;
} Entry;

typedef struct {
    int corner[6];
} Box;

static volatile Entry *entries[SLOTS];
static volatile Box *boxes[SLOTS];

static void replace(int slot)
{
    if (entries[slot]) {
        free((void *)entries[slot]);
        entries[slot] = NULL;
        boxes[slot] = malloc(sizeof(Box));
    } else {
        free((void *)boxes[slot]);
        boxes[slot] = NULL;
        entries[slot] = malloc(sizeof(Entry));
    }
}

static void touch(int slot)
{
    if (entries[slot])
        entries[slot]->value = slot;
    else if (boxes[slot])
        boxes[slot]->corner[slot % 6] = slot;
}

int main(void)
{
    for (int slot = 0; slot < SLOTS; slot++)
        replace(slot);
    GL_START;
    for (int phase = 1; phase <= PHASES; phase++) {
        GL_MARK_A;
        for (int slot = 0; slot < SLOTS; slot++) {
            touch(slot);
            if (slot % (phase + 1) == 1)
                replace(slot);
            touch(slot);
        }
        int rounds = 500000;
        __asm__ volatile("1: .rept 32; nop; .endr; dec %0; jnz 1b" : "+r"(rounds));
    }
    GL_STOP;
    return 0;
}
