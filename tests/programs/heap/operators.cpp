// Every new and delete, and the blocks of the standard containers.
#include <cstdlib>
#include <list>
#include <map>
#include <memory>
#include <new>
#include <vector>

#include "blocks.h"

struct Particle {
    double x, y;
    int charge[2];
};

struct alignas(64) Line {
    long head, tail;
};

// An array of these starts with its length.
struct Counted {
    long id, uses;
    NOINLINE ~Counted()
    {
        __asm__ volatile("");
    }
};

struct Shape {
    virtual ~Shape() = default;
    long sides = 0;
};

struct Square : Shape {
    long width = 0;
};

static volatile size_t too_much = SIZE_MAX / 4;
static void *volatile result;

#define PAIR(allocate, release)                                                                    \
    do {                                                                                           \
        void *p;                                                                                   \
        BLOCK("MALLOC", p = (allocate), 128);                                                      \
        INSIDE(static_cast<char *>(p)[127]);                                                       \
        RELEASE(p, release);                                                                       \
    } while (0)

static NOINLINE void operators()
{
    const auto wide = std::align_val_t(64);
    using std::nothrow;
    PAIR(operator new(128), operator delete(p));
    PAIR(operator new[](128), operator delete[](p));
    PAIR(operator new(128), operator delete(p, 128));
    PAIR(operator new[](128), operator delete[](p, 128));
    PAIR(operator new(128, nothrow), operator delete(p, nothrow));
    PAIR(operator new[](128, nothrow), operator delete[](p, nothrow));
    PAIR(operator new(128, wide), operator delete(p, wide));
    PAIR(operator new[](128, wide), operator delete[](p, wide));
    PAIR(operator new(128, wide), operator delete(p, 128, wide));
    PAIR(operator new[](128, wide), operator delete[](p, 128, wide));
    PAIR(operator new(128, wide, nothrow), operator delete(p, wide, nothrow));
    PAIR(operator new[](128, wide, nothrow), operator delete[](p, wide, nothrow));
}

// The exception leaves the allocator without a return.
static NOINLINE void throwing()
{
    try {
        result = operator new(too_much);
        abort();
    } catch (const std::bad_alloc &) {
        PAIR(operator new(128), operator delete(p));
    }
    result = operator new(too_much, std::nothrow);
    PAIR(operator new(128), operator delete(p));
}

static NOINLINE void expressions()
{
    Particle *one, *many;
    BLOCK("MALLOC", one = new Particle(), sizeof(Particle));
    PATH(one->charge[1], "->charge[1]");
    RELEASE(one, delete one);
    BLOCK("MALLOC", many = new Particle[5](), 5 * sizeof(Particle));
    PATH(many[3].y, "[3].y");
    RELEASE(many, delete[] many);
    Line *line;
    BLOCK("MALLOC", line = new Line(), sizeof(Line));
    PATH(line->tail, "->tail");
    RELEASE(line, delete line);
    Counted *counted = new Counted[4]();
    PATH(counted[2].uses, "none|[2].uses|->uses");
    delete[] counted;
    Shape *shape;
    BLOCK("MALLOC", shape = new Square, sizeof(Square));
    PATH(shape->sides, "->sides");
    PATH(static_cast<Square *>(shape)->width, "none|->width");
    RELEASE(shape, delete shape);
}

static NOINLINE void vectors()
{
    std::vector<Particle> cloud;
    BLOCK("MALLOC", (cloud.resize(6), cloud.data()), 6 * sizeof(Particle));
    PATH(cloud[3].x, "[3].x");
    BLOCK("MALLOC", (cloud.reserve(50), cloud.data()), 50 * sizeof(Particle));
    PATH(cloud[5].charge[1], "[5].charge[1]");
    std::vector<int> numbers;
    BLOCK("MALLOC", (numbers.assign(9, 1), numbers.data()), 9 * sizeof(int));
    PATH(numbers[7], "[7]");
}

static NOINLINE void owners()
{
    std::unique_ptr<Particle> one;
    BLOCK("MALLOC", (one = std::make_unique<Particle>()).get(), sizeof(Particle));
    PATH(one->y, "->y");
    std::unique_ptr<Particle[]> many;
    BLOCK("MALLOC", (many = std::make_unique<Particle[]>(4)).get(), 4 * sizeof(Particle));
    PATH(many[2].y, "[2].y");
}

// A node ends with its value.
template <typename Node, typename Value> static const char *node_of(const Value &value)
{
    return reinterpret_cast<const char *>(&value + 1) - sizeof(Node);
}

static NOINLINE void nodes()
{
    using Link = std::_List_node<Particle>;
    std::list<Particle> chain;
    BLOCK("MALLOC", node_of<Link>(chain.emplace_back()), sizeof(Link));
    PATH(chain.back().y, "->y");

    using Fork = std::_Rb_tree_node<std::pair<const long, Particle>>;
    std::map<long, Particle> index;
    BLOCK("MALLOC", node_of<Fork>(index[7]), sizeof(Fork));
    PATH(index.begin()->first, "->first");
    PATH(index.begin()->second.charge[1], "->second.charge[1]");
}

int main()
{
    GL_START;
    operators();
    throwing();
    expressions();
    vectors();
    owners();
    nodes();
    report_print();
    return 0;
}
