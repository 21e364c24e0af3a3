/* What optimisers do to frames. Each variable here escapes, so it has a place at every level. */
#include "report.h"

#define INLINE static inline __attribute__((always_inline))

static volatile int three = 3;

NOINLINE static void peek(const int *element, const char *name, int index)
{
    EXPECT(*element, name, index);
}

NOINLINE static void start_here(const int *early, const int *aligned)
{
    GL_START;
    EXPECT(aligned[1], "S LS early_aligned[1]");
    EXPECT(early[2], UNLESS_OPTIMISED "S LS early[2]");
}

NOINLINE static void early_array(int length, const int *aligned)
{
    int early[length];

    start_here(early, aligned);
    EXPECT(early[1], UNLESS_OPTIMISED "S LS early[1]");
}

NOINLINE static void early_realigned(void)
{
    _Alignas(64) int early_aligned[4] = {0};

    early_array(three, early_aligned);
    peek(&early_aligned[3], "S LS early_aligned[%d]", 3);
}

INLINE void first_inlined(void)
{
    int first[8] = {0};

    peek(&first[5], "S LS first[%d]", 5);
}

INLINE void second_inlined(int index)
{
    int second[8] = {0};

    peek(&second[index], "S LS second[%d]", index);
    first_inlined();
    peek(&second[0], "S LS second[%d]", 0);
}

NOINLINE static void shared_slots(void)
{
    for (int i = 0; i < three; i++) {
        first_inlined();
        second_inlined(i);
    }
}

NOINLINE static void tail_called(const int *outer)
{
    int newcomer[12] = {0};

    peek(&newcomer[11], "S LS newcomer[%d]", 11);
    peek(outer, "S LS in_main[%d]", 0);
}

NOINLINE static void tail_calling(const int *outer)
{
    {
        int leaver[12] = {0};

        peek(&leaver[11], "S LS leaver[%d]", 11);
    }
    tail_called(outer);
}

NOINLINE static void many(int a, int b, int c, int d, int e, int f, const int *g, const int *h)
{
    KEEP((intptr_t)(a + b + c + d + e + f));
    EXPECT(*g, "S LS pushing[1]");
    EXPECT(*h, "S LS pushing[2]");
}

/* The stack pointer moves in mid-function. */
NOINLINE static void pushes_arguments(void)
{
    int pushing[3] = {0};

    many(three, three, three, three, three, three, &pushing[1], &pushing[2]);
    EXPECT(pushing[0], "S LS pushing[0]");
}

NOINLINE __attribute__((cold)) static void rarely(const int *element)
{
    EXPECT(*element, "S LS warm[1]");
}

NOINLINE static void has_cold_part(void)
{
    int warm[2] = {0};

    KEEP(warm);
    if (__builtin_expect(three == 3, 0)) {
        int chilly[4] = {0};

        rarely(&warm[1]);
        EXPECT(chilly[3], "S LS chilly[3]");
    }
    EXPECT(warm[0], "S LS warm[0]");
}

NOINLINE static void variable_lengths(int length)
{
    int fixed[2] = {0};

    for (int extra = 0; extra < three; extra++) {
        int growing[length + 8 * extra];
        int last = length + 8 * extra - 1;

        growing[last] = 0;
        peek(&growing[last], "S LS growing[%d]", last);
        peek(&fixed[1], "S LS fixed[%d]", 1);
    }
}

NOINLINE static void two_arrays(int length, size_t size)
{
    int upper[length];
    int lower[size];

    upper[0] = lower[size - 1] = 0;
    peek(&upper[0], "S LS upper[%d]", 0);
    peek(&lower[size - 1], "S LS lower[%d]", (int)size - 1);
    EXPECT(upper[length - 1], "S LS upper[%d]", length - 1);
}

NOINLINE static void realigned_with_array(int length)
{
    _Alignas(64) int wide[16] = {0};
    int tail[length];

    tail[1] = 0;
    peek(&wide[9], "S LS wide[%d]", 9);
    peek(&tail[1], "S LS tail[%d]", 1);
    if (length > 2)
        realigned_with_array(length - 1);
    EXPECT(wide[2], "S LS wide[2]");
}

NOINLINE static void variable_rows(int rows, int columns)
{
    int table[rows][4];
    int grid[rows][columns];

    table[2][1] = grid[2][1] = 0;
    peek(&table[2][1], "S LS table[2][%d]", 1);
    peek(&grid[2][1], "?S LS grid[2][%d]", 1);
}

int main(void)
{
    int in_main[1] = {0};

    early_realigned();
    shared_slots();
    tail_calling(in_main);
    pushes_arguments();
    has_cold_part();
    variable_lengths(three);
    two_arrays(three, three + 20);
    realigned_with_array(three + 1);
    variable_rows(three, three);
    report_print();
    return 0;
}
