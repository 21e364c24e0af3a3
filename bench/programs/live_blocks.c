/* A list of as many blocks as the size says, all live at once, which is walked and then freed. */
#include "workload.h"

enum {
    WALKS = 4
};

typedef struct Cell {
    struct Cell *next;
    long value;
} Cell;

int main(int argc, char **argv)
{
    long count = size_argument(argc, argv);
    Cell *head = NULL;
    for (long i = 0; i < count; i++) {
        Cell *cell = malloc(sizeof *cell);
        if (!cell)
            abort();
        *cell = (Cell){head, i};
        head = cell;
    }
    long sum = 0;
    for (int walk = 0; walk < WALKS; walk++)
        for (Cell *cell = head; cell; cell = cell->next)
            sum += cell->value++;
    while (head) {
        Cell *next = head->next;
        free(head);
        head = next;
    }
    printf("%ld\n", sum);
    return 0;
}
