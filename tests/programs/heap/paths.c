/* The types of blocks in C. Blocks are left to the end of the process. */
#include <stdlib.h>

#include "blocks.h"

typedef struct Leaf {
    struct Leaf *next;
    long key;
    int hits;
} Leaf;

typedef struct {
    double sum;
    struct {
        short tag;
        int w[3];
    } in[2];
} Row;

typedef struct {
    float x, y, z;
} Particle;

typedef struct {
    long count;
    Particle items[];
} Swarm;

typedef struct {
    long id;
    Particle *particles;
} World;

typedef struct {
    int low, high;
    long wide;
    long last;
} Other;

static volatile int three = 3;
static Row *global_rows;

static NOINLINE void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static NOINLINE void *xrealloc(void *old, size_t size)
{
    void *block = realloc(old, size);
    if (!block)
        abort();
    return block;
}

static NOINLINE void one_struct(void)
{
    Leaf *leaf;
    BLOCK("MALLOC", leaf = malloc(sizeof *leaf), sizeof *leaf);
    PATH(leaf->hits, "->hits");
    BLOCK("MALLOC", leaf->next = xmalloc(sizeof *leaf), sizeof *leaf);
    PATH(leaf->next->key, "->key");
}

static NOINLINE void arrays(void)
{
    Row *rows;
    BLOCK("CALLOC", rows = calloc(8, sizeof *rows), 8 * sizeof *rows);
    PATH(rows[6].in[1].w[1], "[6].in[1].w[1]");
    for (int i = 0; i < three; i++)
        PATH_AT(rows[i].sum, "[%d].sum", i);
    BLOCK("MALLOC", global_rows = xmalloc(4 * sizeof(Row)), 4 * sizeof(Row));
    PATH(global_rows[three].in[0].tag, "[3].in[0].tag");
    int(*grid)[5];
    BLOCK("MALLOC", grid = malloc(4 * sizeof *grid), 4 * sizeof *grid);
    PATH(grid[three][2], "[3][2]");
}

static NOINLINE void grown(void)
{
    Particle *cloud;
    BLOCK("MALLOC", cloud = malloc(2 * sizeof *cloud), 2 * sizeof *cloud);
    RELEASE(cloud, BLOCK("REALLOC", cloud = realloc(cloud, 600), 600));
    PATH(cloud[49].y, "[49].y");
    RELEASE(cloud, BLOCK("REALLOC", cloud = xrealloc(cloud, 1200), 1200));
    PATH(cloud[99].z, "[99].z");
}

static NOINLINE void flexible(void)
{
    /* 8 + 6 * 12 bytes are also 10 headers. */
    Swarm *swarm;
    BLOCK("MALLOC", swarm = malloc(sizeof *swarm + 6 * sizeof(Particle)), 80);
    PATH(swarm->count, "->count");
    PATH(swarm->items[5].y, "->items[5].y");
}

static NOINLINE void row_pointers(void)
{
    int count = three;
    double **m;
    BLOCK("MALLOC", m = malloc(count * sizeof *m), count * sizeof *m);
    for (int i = 0; i < count; i++)
        BLOCK("MALLOC", m[i] = malloc(7 * sizeof **m), 7 * sizeof **m);
    PATH(m[2], "[2]");
    PATH(m[1][5], "[5]");
    PATH(m[2][0], "[0]");
}

static NOINLINE Particle *make_particles(int count)
{
    return malloc(count * sizeof(Particle));
}
enum {
    MAKE_PARTICLES_LINE = __LINE__ - 3
};

static NOINLINE void without_variable(World *world)
{
    BLOCK("MALLOC", world->particles = malloc(60), 60);
    PATH(world->particles[4].z, "[4].z");
    world->particles = make_particles(three + 2);
    /* A tail call leaves no frame for the site. */
#ifndef __OPTIMIZE__
    BLOCK_FROM(MAKE_PARTICLES_LINE, "MALLOC", world->particles, 60);
#endif
    LABEL(world->particles[3].x, "H H-0 [^ ]+\\.36 [^ ]+\\[3\\]\\.x");
}

static NOINLINE void through_pointer(const Particle *p)
{
    PATH(p->y, "->y");
}

static NOINLINE void through_index(const Particle *p, int i)
{
    PATH(p[i].z, "[3].z");
}

static NOINLINE void typed_late(void)
{
    void *one, *many;
    BLOCK("MALLOC", one = malloc(sizeof(Particle)), sizeof(Particle));
    through_pointer(one);
    BLOCK("MALLOC", many = malloc(5 * sizeof(Particle)), 5 * sizeof(Particle));
    through_index(many, three);
}

static char *pool;

static NOINLINE void *from_pool(size_t size)
{
    static size_t used;
    if (!pool)
        pool = malloc(40 * sizeof(Leaf));
    used += size;
    return pool + used - size;
}

static NOINLINE void index_piece(const Particle *p, int i)
{
    PATH(p[i].y, "none|[3].y|[].y|[100]");
}

/* The first piece is the whole block's address, and the block could hold an array of its type. */
static NOINLINE void pooled(void)
{
    Leaf *leaf = from_pool(sizeof *leaf);
    Other *other = from_pool(sizeof *other);
    Particle *particle = from_pool(sizeof *particle);
    PATH(leaf->key, "none|->key|[8]");
    PATH(other->high, "none|->high|[28]");
    PATH(other->last, "none|->last|[40]");
    PATH(particle->z, "none|->z|[56]");
    index_piece(from_pool(4 * sizeof(Particle)), three);
}

static NOINLINE void *with_header(size_t size)
{
    Other *header = malloc(sizeof *header + size);
    header->wide = (long)size;
    return header + 1;
}

/* The block is neither an array of headers nor one of doubles. */
static NOINLINE void behind_header(void)
{
    double *values = with_header(9 * sizeof *values);
    PATH(values[4], "none|[4]");
}

static NOINLINE void as_other(const Other *other)
{
    PATH(other->high, "none|->high");
}

static NOINLINE void as_leaf(const Leaf *leaf)
{
    PATH(leaf->hits, "none|->hits");
}

/* One site gives blocks of two types of one size, and then one block changes its type. */
static NOINLINE void conflicting(void)
{
    void *block = NULL;
    for (int i = 0; i <= three; i++) {
        BLOCK("MALLOC", block = malloc(sizeof(Leaf)), sizeof(Leaf));
        if (i % 2)
            as_other(block);
        else
            as_leaf(block);
    }
    as_leaf(block);
}

static NOINLINE void reused(void)
{
    Leaf *leaf;
    Other *other;
    BLOCK("MALLOC", leaf = malloc(sizeof *leaf), sizeof *leaf);
    PATH(leaf->key, "->key");
    RELEASE(leaf, free(leaf));
    BLOCK("MALLOC", other = malloc(sizeof *other), sizeof *other);
    PATH(other->wide, "->wide");
}

int main(void)
{
    static World world;
    GL_START;
    one_struct();
    arrays();
    grown();
    flexible();
    row_pointers();
    without_variable(&world);
    typed_late();
    pooled();
    behind_header();
    conflicting();
    reused();
    report_print();
    return 0;
}
