// The comments are as in pointers.c.
#include <list>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#define APART __attribute__((noinline))

struct Base {
    long id = 1;
};

struct Particle : Base {
    APART Particle()
    {
        mass = 2; /* access this Particle 8 0 */
    }
    double mass;
};

std::vector<Particle> particles;

APART double mass_at(long i)
{
    return particles[i].mass; /* access (particles|-) Particle 8 (0|16) */
}

APART Base *make_base()
{
    return new Particle; /* call - Particle site=[1-9][0-9]* returns=1 */
}

APART void make_array(int *&numbers)
{
    numbers = new int[100]; /* call numbers int site=[1-9][0-9]* returns=0 */
}

APART std::unique_ptr<Particle> make_owned()
{
    return std::make_unique<Particle>();
}

APART void grow(std::vector<float> &vector, std::list<short> &list, std::map<int, char> &map,
                std::unordered_map<long, char> &table)
{
    vector.push_back(1);
    list.push_back(1);
    map[1] = 1;
    table[1] = 1;
}

int main()
{
}
