/* A library whose variables are named after PREFIX, so that each build has its own. */
#include "report.h"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define TEXT_(a) #a
#define TEXT(a) TEXT_(a)

static __thread struct {
    long hits;
    int recent[4];
} JOIN(PREFIX, _cache) = {1, {0}};
__thread short JOIN(PREFIX, _depth);
static int JOIN(PREFIX, _totals)[3];

NOINLINE static void check(void)
{
    EXPECT(JOIN(PREFIX, _cache).recent[2], "G GS " TEXT(PREFIX) "_cache.recent[2]");
    EXPECT(JOIN(PREFIX, _depth), "G GV " TEXT(PREFIX) "_depth");
    EXPECT(JOIN(PREFIX, _totals)[1], "G GS " TEXT(PREFIX) "_totals[1]");
}

void JOIN(PREFIX, _check)(int reports)
{
    JOIN(PREFIX, _depth)++;
    if (reports)
        check();
}
