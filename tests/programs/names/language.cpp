/* The names of C++ functions and variables, and frames that an exception leaves. */
#include <array>
#include <fstream>
#include <new>
#include <sstream>
#include <string>

#include "report.h"

namespace geometry
{
struct Point {
    int x, y;
};

struct Tagged {
    long tag;
};

struct Shape : Tagged, Point {
    static int count;
    Point corners[2];

    NOINLINE void check() const
    {
        EXPECT_IN("geometry::Shape::check", tag, "S LS shape.tag");
        EXPECT_IN("geometry::Shape::check", y, "S LS shape.y");
        EXPECT_IN("geometry::Shape::check", corners[1].x, "S LS shape.corners[1].x");
        EXPECT_IN("geometry::Shape::check", count, "G GV geometry::Shape::count");
    }
};
int Shape::count;
Point origin;
} // namespace geometry

namespace
{
int hidden[2];

NOINLINE void by_reference(const geometry::Point &point)
{
    static long calls;

    EXPECT(point.y, "G GS geometry::origin.y");
    EXPECT(hidden[1], "G GS hidden[1]");
    EXPECT(calls, "G GV calls");
}
} // namespace

template <typename T, typename U> struct Box {
    static T shared[2];
    T value;

    NOINLINE bool operator<(const Box &) const
    {
        const char *name = "Box<unsigned_int,std::array<char_const*,2ul>>::operator<";
        EXPECT_IN(name, value, "S LS box.value");
        EXPECT_IN(name, shared[1], "G GS Box<unsigned_int,std::array<char_const*,2ul>>::shared[1]");
        return false;
    }
};
template <typename T, typename U> T Box<T, U>::shared[2];

struct Pooled {
    NOINLINE static void *operator new[](size_t, int *room)
    {
        EXPECT_IN("Pooled::operator_new[]", room[1], "S LS room[1]");
        return room;
    }
};

NOINLINE static void take(const int *element, const char *name)
{
    EXPECT(*element, name);
}

template <typename Class> NOINLINE static void declared_only()
{
    Class object;
    const char *bytes = reinterpret_cast<const char *>(&object);

    EXPECT_IN("declared_only<*>", bytes[sizeof object - 1], "S LS object*");
}

/* Compilers leave it to the library to describe most of these classes. */
NOINLINE static void standard_types()
{
    std::string text = "short";
    std::array<int, 3> triple = {};

    EXPECT(text[1], "S LS text*");
    declared_only<std::string>();
    declared_only<std::istringstream>();
    declared_only<std::ostringstream>();
    declared_only<std::stringstream>();
    declared_only<std::ifstream>();
    declared_only<std::ofstream>();
    declared_only<std::fstream>();
    take(&triple[2], "S LS triple._M_elems[2]");
}

NOINLINE static void lambdas()
{
    int captured[6] = {};
    int copied = 0;

    auto closure = [&captured, copied]() NOINLINE {
        int inside[2] = {};
        EXPECT_IN("lambdas*::operator()", inside[1], "S LS inside[1]");
        take(&captured[1], "S LS captured[1]");
        take(&copied, "S LS closure.*copied");
    };
    KEEP(&closure);
    closure();
}

struct Guard {
    int state[2];

    NOINLINE ~Guard()
    {
        EXPECT_IN("Guard::~Guard", state[1], "S LS guard.state[1]");
    }
};

NOINLINE static void throw_from(int depth)
{
    Guard guard = {};

    if (depth == 0)
        throw 1;
    if (depth > 0)
        throw_from(depth - 1);
}

NOINLINE static void catches(const int *outer)
{
    int survivor[2] = {};

    KEEP(survivor);
    try {
        throw_from(2);
    } catch (int) {
        int in_catch[2] = {};
        take(&in_catch[1], "S LS in_catch[1]");
        EXPECT(survivor[0], "S LS survivor[0]");
    }
    take(&survivor[1], "S LS survivor[1]");
    take(outer, "S LS room[0]");
}

int main()
{
    geometry::Shape shape = {};
    Box<unsigned, std::array<const char *, 2>> box = {};
    int room[4] = {};

    GL_START;
    shape.check();
    by_reference(geometry::origin);
    KEEP(box < box);
    KEEP(new (room) Pooled[1]);
    standard_types();
    lambdas();
    catches(room);
    report_print();
}
