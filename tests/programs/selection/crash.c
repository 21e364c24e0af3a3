/* Faults in the way that its argument names. Tests look for the lines by their comments. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct Node {
    long key;
    struct Node *next;
} Node;

static const int constants[4] = {1, 2, 3, 4};
static Node *volatile nothing;

int main(int argc, char **argv)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char local[16] = {0};
    Node *list = nothing;
    munmap(pages + 4096, 4096);
    switch (argv[argc - 1][0]) {
    case 'c':
        return *(volatile int *)&constants[2] = argc; // constant
    case 'm':
        return pages[4096 + 24]; // mapping
    case 'l':
        return local[(long)argc << 20]; // local
    case 'n':
        return list->next != NULL; // null
    case 's':
        return (int)strlen((const char *)list); // string
    default:
        return 100 / (argc - 2); // division
    }
}
