/* A comment of the form "access NAME TYPE OFFSET STRIDE" or "call NAME TYPE site= returns=" is a
 * pattern for what is found on its line. Every typed access there must match it, and one at least,
 * unless the type is "-". */
#include <stddef.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

struct node {
    long key;
    struct node *next;
    double weight;
};
struct list {
    int length;
    struct node *head;
};
struct header {
    int kind;
    int flags;
};
struct shape {
    struct header header;
    int sides;
};
struct text {
    long length;
    short letters[];
};
struct pool {
    char *free;
};

_Static_assert(offsetof(struct node, weight) == 16 && sizeof(struct node) == 24,
               "as expected below");
_Static_assert(offsetof(struct shape, sides) == 8 && offsetof(struct text, letters) == 8,
               "as well");

struct list *everything;
double **rows;

APART double second_weight(struct node *first)
{
    return first->next->weight; /* access (first node 8|first->next node 16) 0 */
}

APART long first_key(void)
{
    return everything->head->key; /* access (everything list 8|everything->head node 0) 0 */
}

APART double cell(long i, long j)
{
    return rows[i][j]; /* access (rows unnamed|rows\[\] double) 0 8 */
}

APART double weight_at(struct node *nodes, int i)
{
    return nodes[i].weight; /* access nodes node 16 24 */
}

APART void clear_weights(struct node *nodes, int count)
{
    for (int i = 0; i < count; i++)
        nodes[i].weight = i; /* access nodes node [0-9]+ [0-9]+ */
}

APART int letter(struct text *text, long i)
{
    return text->letters[i]; /* access text text 8 2 */
}

APART int hidden_downcast(struct header *header)
{
    return ((struct shape *)header)->sides; /* access - - 0 0 */
}

APART int downcast(struct header *header)
{
    struct shape *shape = (struct shape *)header;
    return shape->sides; /* access shape shape 8 0 */
}

APART double pun(struct header *header, double x)
{
    return x * *(double *)header; /* access - - 0 0 */
}

APART long word_of_bytes(char *bytes)
{
    return *(long *)bytes; /* access - - 0 0 */
}

APART struct node *last(struct node *node)
{
    while (node->next)
        node = node->next;
    return node;
}

APART long key_of_result(struct node *node)
{
    return last(node)->key + 1; /* access - node 0 0 */
}

/* The label is reached through the jump table with one type, and from above with another. */
APART long either(int kind, struct node *node, struct list *list)
{
    void *chosen = list;
    switch (kind) {
    case 0:
        chosen = last(node);
        /* fall through */
    case 1:
        return *(volatile long *)((char *)chosen + 8); /* access - - 0 0 */
    case 2:
        return rand();
    case 3:
        return rand() + 3;
    case 4:
        return rand() * 5;
    case 5:
        return rand() / 7;
    default:
        return 0;
    }
}

APART void *xmalloc(size_t size)
{
    void *block = malloc(size); /* call - - site=0 returns=1 */
    if (!block)
        abort();
    return block;
}

APART void *malloc_with_header(size_t size)
{
    char *block = malloc(size + 16); /* call - - site=0 returns=0 */
    block[0] = 1;
    return block + 16;
}

APART void *malloc_from_pool(struct pool *pool, size_t size)
{
    void *block = malloc(4096); /* call - - site=0 returns=0 */
    pool->free = (char *)block + size;
    return block;
}

APART struct node *make_node(long key)
{
    struct node *made = xmalloc(sizeof *made); /* call made node site=[1-9][0-9]* returns=1 */
    made->key = key;
    return made;
}

APART void fill(struct list *list, size_t count)
{
    list->head = xmalloc(sizeof *list->head); /* call list->head node site=[1-9][0-9]* returns=0 */
    rows = xmalloc(count * sizeof *rows);     /* call rows unnamed site=[1-9][0-9]* returns=0 */
    for (size_t i = 0; i < count; i++)
        rows[i] = xmalloc(count * 8); /* call rows\[\] double site=[1-9][0-9]* returns=0 */
}

int main(void)
{
    return 0;
}
