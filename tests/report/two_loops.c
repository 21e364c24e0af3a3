/* Two phases of about 85 million instructions. The second has twice the accesses of the first. */
#define IDLE() __asm__ volatile(".rept 200; nop; .endr")

enum {
    ROUNDS = 420000
};

static volatile int cell;

__attribute__((noinline)) static void sparse(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        cell = i;
        IDLE();
    }
}

__attribute__((noinline)) static void dense(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        cell = cell + i;
        IDLE();
    }
}

int main(void)
{
    sparse();
    dense();
    return 0;
}
