/* A list whose nodes take 64 bytes of heap each, or 48 without their holes. */
#include <stdlib.h>

struct node {
#ifndef ADVISED
    char red;
    struct node *next;
    char green;
    long weight;
    char blue;
    long height;
#else
    struct node *next;
    long weight;
    long height;
    char red;
    char green;
    char blue;
#endif
};

int main(int argc, char **argv)
{
    volatile struct node *list = NULL;
    for (int i = 0; i < 60000; i++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){.next = (struct node *)list, .weight = i};
        list = node;
    }
    long total = 0;
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--)
        for (volatile struct node *node = list; node; node = node->next)
            total += node->red + node->green + node->blue + node->weight + node->height;
    return total < 0;
}
