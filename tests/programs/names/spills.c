/* More values than registers, so optimised code keeps some in stack slots for a while, and splits
 * structs in pieces. A callee reads the whole frame: a word's value says which name it may have. */
#include "report.h"

#define TAG 0x5a5a5a5a00L

struct trio {
    long x, y, z;
};

static const char *const names[] = {
    "?S LV a",   "?S LV b",   "?S LV c",   "?S LV d",   "?S LV e",   "?S LV f",
    "?S LS t.x", "?S LS t.y", "?S LS t.z", "?S LS u.x", "?S LS u.y", "?S LS u.z",
};
static const long *frame_end;

NOINLINE static long make(int index)
{
    long value = TAG + index;

    __asm__ volatile("" : "+r"(value));
    return value;
}

NOINLINE static void read_callers_frame(void)
{
    for (const long *word = __builtin_dwarf_cfa(); word < frame_end; word++) {
        unsigned long index = *(const volatile unsigned long *)word - TAG;

        EXPECT(*word, index < sizeof names / sizeof *names ? names[index] : "S");
    }
}

NOINLINE static void crowded(void)
{
    long a = make(0), b = make(1), c = make(2), d = make(3), e = make(4), f = make(5);

    frame_end = __builtin_dwarf_cfa();
    {
        struct trio t = {make(6), make(7), make(8)};

        read_callers_frame();
        KEEP(t.x);
        KEEP(t.y);
        KEEP(t.z);
    }
    {
        struct trio u = {make(9), make(10), make(11)};

        read_callers_frame();
        KEEP(u.z);
        KEEP(u.y);
        KEEP(u.x);
    }
    KEEP(a);
    KEEP(b);
    KEEP(c);
    KEEP(d);
    KEEP(e);
    KEEP(f);
}

int main(void)
{
    GL_START;
    crowded();
    report_print();
    return 0;
}
