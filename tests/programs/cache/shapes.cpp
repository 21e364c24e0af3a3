// A vector of a class template with a base class, of which one member is read.
#include <vector>

struct Named {
    virtual ~Named() = default;
    long id = 0;
};

template <typename T, int Spare> struct Shape : Named {
    T outline[Spare] = {};
    T area = 1;
};

int main()
{
    std::vector<Shape<double, 12>> shapes(20000);
    double total = 0;
    for (int round = 0; round < 20; round++)
        for (const auto &shape : shapes)
            total += shape.area;
    return total > 0 ? 0 : 1;
}
