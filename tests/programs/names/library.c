#include "parts.h"
#include "report.h"

long exported[4] = {1};

/* globals.c has a variable of this name too, of another type. */
static struct {
    char tag;
    float weight;
} twin;

void check_library(const int *callers_local)
{
    int in_library[2] = {0};
    DECLARE(in_library);
    DECLARE(twin);

    EXPECT(in_library[1], "S LS in_library[1]");
    EXPECT(twin.weight, "G GS twin.weight");
    EXPECT(exported[1], "G GS exported[1]");
    EXPECT(*callers_local, "S LV outermost");
}
