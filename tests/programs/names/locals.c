/* Locals and parameters, seen from their own frame and from deeper ones. */
#include "parts.h"
#include "report.h"

struct pair {
    int left, right;
};

struct large {
    long words[5];
};

/* The first six words arrive in registers, the rest on the stack. */
NOINLINE static void parameters(char a, struct pair b, long c, long d, long e, long f, long seventh,
                                short eighth, struct large by_value, double real)
{
    DECLARE(a);
    DECLARE(b);
    DECLARE(seventh);
    DECLARE(by_value);

    EXPECT(a, "S LV a");
    EXPECT(b.right, "S LS b.right");
    EXPECT(c, "S LV c");
    EXPECT(d, "S LV d");
    EXPECT(e, "S LV e");
    EXPECT(f, "S LV f");
    EXPECT(seventh, "S LV seventh");
    EXPECT(eighth, "S LV eighth");
    EXPECT(by_value.words[4], "S LS by_value.words[4]");
    EXPECT(real, "S LV real");
}

NOINLINE static void recurse(int depth, const int *parents_slots, const struct pair *root)
{
    int slots[6] = {0};
    DECLARE(slots);

    if (depth > 0)
        EXPECT(parents_slots[depth], "S LS slots[%d]", depth);
    if (depth < 5)
        recurse(depth + 1, slots, root);
    EXPECT(slots[depth], "S LS slots[%d]", depth);
    EXPECT(root->right, "S LS ends.right");
}

/* Optimised, the last two scopes may share their place. */
NOINLINE static void scopes(void)
{
    int shadowed = 0;
    const int *outer = &shadowed;
    DECLARE(shadowed);

    {
        struct pair shadowed = {0};
        DECLARE(shadowed);

        EXPECT(shadowed.left, "S LS shadowed.left");
        EXPECT(*outer, "S LV shadowed");
    }
    {
        long earlier[8] = {0};
        DECLARE(earlier);

        EXPECT(earlier[3], "S LS earlier[3]");
    }
    {
        int later[16] = {0};
        DECLARE(later);

        EXPECT(later[6], "S LS later[6]");
    }
    EXPECT(shadowed, "S LV shadowed");
}

NOINLINE static void read_aligned(const double *lanes)
{
    EXPECT(lanes[7], "S LS aligned[7]");
}

/* The distance from the caller's frame to these locals changes from call to call. */
NOINLINE static void realigned(int depth)
{
    _Alignas(128) double aligned[8] = {0};
    int beside = 0;
    DECLARE(aligned);
    DECLARE(beside);

    if (depth > 0)
        realigned(depth - 1);
    EXPECT(aligned[1], "S LS aligned[1]");
    EXPECT(beside, "S LV beside");
    read_aligned(aligned);
}

NOINLINE static void lower_stack(int levels)
{
    char padding[16] = {0};

    if (levels > 0)
        lower_stack(levels - 1);
    realigned(1);
    EXPECT(padding[0], "S LS padding[0]");
}

/* These two run one after the other at the same addresses. */
NOINLINE static void first_tenant(void)
{
    long moved_out[2] = {0};
    DECLARE(moved_out);

    EXPECT(moved_out[1], "S LS moved_out[1]");
}

NOINLINE static void second_tenant(void)
{
    long moved_in[2] = {0};
    DECLARE(moved_in);

    EXPECT(moved_in[1], "S LS moved_in[1]");
}

NOINLINE static void frame_links(void)
{
    void **frame = __builtin_frame_address(0);

    EXPECT(frame[0], "S");
    EXPECT(frame[1], "S");
}

void check_locals(void)
{
    struct pair ends = {0};
    DECLARE(ends);

    parameters(1, ends, 3, 4, 5, 6, 7, 8, (struct large){{9}}, 10);
    recurse(0, NULL, &ends);
    scopes();
    lower_stack(3);
    first_tenant();
    second_tenant();
    frame_links();
}
