/* Paths into structs. One stops early where it would have to guess between members. */
#include "parts.h"
#include "report.h"

typedef struct {
    short x, y;
} Point;

typedef Point Row[3];

struct shape {
    char tag;
    Row corners[2];
    struct {
        const struct shape *next;
        double scale[2];
    } style;
};

struct variant {
    int tag;
    union {
        char small;
        int medium;
        struct {
            int low, high;
            long rest;
        } large;
    } as;
};

/* `ready` and `mode` share byte 16, `count` fills byte 17, and `wide` bytes 18 and 19. */
struct flags {
    void *first, *second;
    unsigned ready : 1, mode : 7, count : 8, wide : 16;
    int plain;
};

/* `middle` has byte 1 to itself, and shares bytes 0 and 2. */
struct __attribute__((packed)) straddling {
    unsigned head : 4, middle : 16, tail : 4;
    long unaligned;
};

struct shape shapes[3];
struct variant variant;
struct flags flags;
struct straddling straddling;

NOINLINE static void check_structs(void)
{
    struct shape local[2] = {{0}};
    DECLARE(local);
    DECLARE(shapes);

    EXPECT(shapes[0].tag, "G GS shapes[0].tag");
    EXPECT(shapes[2].corners[1][2].y, "G GS shapes[2].corners[1][2].y");
    EXPECT(shapes[1].style.next, "G GS shapes[1].style.next");
    EXPECT(local[1].style.scale[1], "S LS local[1].style.scale[1]");
    EXPECT(local[0].corners[0][1].x, "S LS local[0].corners[0][1].x");

    /* The first byte decides. */
    EXPECT_AT(uint32_t, &shapes[1].corners[0][1], "G GS shapes[1].corners[0][1].x");
    EXPECT_AT(char, (char *)&shapes[1].style.scale[1] + 3, "G GS shapes[1].style.scale[1]");
}

NOINLINE static void check_unions(void)
{
    DECLARE(variant);

    EXPECT(variant.as.small, "G GS variant.as");
    EXPECT(variant.as.medium, "G GS variant.as");
    EXPECT(variant.as.large.high, "G GS variant.as.large.high");
    EXPECT(variant.as.large.rest, "G GS variant.as.large.rest");
    EXPECT_AT(uint64_t, &variant.as, "G GS variant.as.large.low");
}

NOINLINE static void check_bit_fields(void)
{
    EXPECT_AT(uint8_t, (char *)&flags + 16, "G GS flags");
    EXPECT_AT(uint8_t, (char *)&flags + 17, "G GS flags.count");
    EXPECT_AT(uint16_t, (char *)&flags + 18, "G GS flags.wide");
    EXPECT_AT(uint16_t, (char *)&flags + 17, "G GS flags");
    EXPECT_AT(uint32_t, (char *)&flags + 16, "G GS flags");
    EXPECT(flags.second, "G GS flags.second");
    EXPECT(flags.plain, "G GS flags.plain");

    EXPECT_AT(uint8_t, (char *)&straddling, "G GS straddling");
    EXPECT_AT(uint8_t, (char *)&straddling + 1, "G GS straddling.middle");
    EXPECT_AT(uint8_t, (char *)&straddling + 2, "G GS straddling");
    EXPECT_AT(uint64_t, (char *)&straddling + 3, "G GS straddling.unaligned");
}

void check_members(void)
{
    check_structs();
    check_unions();
    check_bit_fields();
}
