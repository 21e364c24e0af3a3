/* Steps particles with three loops, each of which uses other members.
 * -DADVISED makes the change that `gleipnir advise` suggests. The argument is the number of steps.
 */
#include <stdio.h>
#include <stdlib.h>

enum {
    N = 50000
};

#ifndef ADVISED
struct particle {
    double position;
    double mass;
    double age;
    double charge;
    double velocity;
    double heat;
};
static struct particle particles[N];
#define OF(i, member) particles[i].member
#else
struct particle_arrays {
    double position[N];
    double mass[N];
    double age[N];
    double charge[N];
    double velocity[N];
    double heat[N];
};
static struct particle_arrays particles;
#define OF(i, member) particles.member[i]
#endif

int main(int argc, char **argv)
{
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 20;
    for (int i = 0; i < N; i++) {
        OF(i, velocity) = i % 7;
        OF(i, mass) = 1 + i % 3;
        OF(i, charge) = i % 2;
    }
    for (long step = 0; step < steps; step++) {
        for (int i = 0; i < N; i++)
            OF(i, position) += 0.01 * OF(i, velocity);
        for (int i = 0; i < N; i++)
            OF(i, heat) += OF(i, mass);
        for (int i = 0; i < N; i++)
            OF(i, age) += OF(i, charge);
    }
    printf("%.2f %.2f %.2f\n", OF(N / 2, position), OF(N / 2, heat), OF(N / 2 + 1, age));
    return 0;
}
