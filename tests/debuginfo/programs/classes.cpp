/* Prints, in the words of describe.c, where the fields of its own objects are. */
#include <cstdio>

#include "classes.h"

namespace shapes
{
Derived derived;
Keyed Derived::instance;

int Derived::area(int scale) const
{
    auto times = [&](int factor) {
        int in_lambda = factor * scale;
        return in_lambda;
    };
    static int calls;
    return times(own) + calls++;
}
} // namespace shapes

#define SHOW_FIELD(variable, member)                                                               \
    std::printf("field " #variable "." #member " %td %zu\n",                                       \
                8 * ((char *)&(variable).member - (char *)&(variable)),                            \
                8 * sizeof(variable).member)

int main()
{
    SHOW_FIELD(shapes::derived, key);
    SHOW_FIELD(shapes::derived, own);
    SHOW_FIELD(shapes::derived, method);
    SHOW_FIELD(shapes::Derived::instance, key);
}
