/* Drops a few particles. Only the time steps, between the markers, are traced.
 *
 *     gcc -g -I include examples/particles.c -o particles
 *     valgrind --tool=gleipnir ./particles
 */
#include <stdio.h>

#include "gleipnir.h"

enum {
    PARTICLES = 4,
    STEPS = 10
};

struct vector {
    double x, y;
};

struct particle {
    struct vector position;
    struct vector velocity;
};

static double gravity = -9.81;
static struct particle particles[PARTICLES];

/* The trace names what each pointer reaches: an element of `particles`, and main's `lowest`. */
static void advance(struct particle *particle, double seconds, double *lowest)
{
    particle->velocity.y += gravity * seconds;
    particle->position.x += particle->velocity.x * seconds;
    particle->position.y += particle->velocity.y * seconds;
    if (particle->position.y < *lowest)
        *lowest = particle->position.y;
}

int main(void)
{
    double lowest = 0;
    for (int i = 0; i < PARTICLES; i++)
        particles[i].velocity = (struct vector){.x = 1, .y = i};

    GL_START_INSTR;
    for (int step = 0; step < STEPS; step++) {
        GL_MARK_STR("step");
        for (int i = 0; i < PARTICLES; i++)
            advance(&particles[i], 0.1, &lowest);
    }
    GL_STOP_INSTR;

    printf("The lowest particle is at %.2f m.\n", lowest);
    return 0;
}
