/* An unbalanced search tree under churn: a random key is inserted if absent and removed if present,
 * so every step allocates or frees. The size is the number of steps. */
#include "workload.h"

enum {
    KEY_COUNT = 1 << 18
};

typedef struct Node {
    struct Node *left, *right;
    uint32_t key;
} Node;

static Node *root;

static Node **find_link(uint32_t key)
{
    Node **link = &root;
    while (*link && (*link)->key != key)
        link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    return link;
}

static void insert_at(Node **link, uint32_t key)
{
    Node *leaf = malloc(sizeof *leaf);
    if (!leaf)
        abort();
    *leaf = (Node){.key = key};
    *link = leaf;
}

static void remove_at(Node **link)
{
    Node *node = *link;
    if (node->left && node->right) {
        link = &node->right;
        while ((*link)->left)
            link = &(*link)->left;
        node->key = (*link)->key;
        node = *link;
    }
    *link = node->left ? node->left : node->right;
    free(node);
}

int main(int argc, char **argv)
{
    long steps = size_argument(argc, argv);
    uint64_t seed = 1;
    long inserted = 0;

    for (long step = 0; step < steps; step++) {
        uint32_t key = next_random(&seed) % KEY_COUNT;
        Node **link = find_link(key);
        if (*link) {
            remove_at(link);
        } else {
            insert_at(link, key);
            inserted++;
        }
    }
    printf("%ld\n", inserted);
    return 0;
}
