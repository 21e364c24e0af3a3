/* The basic blocks of a function, and the ways between them. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_GRAPH_H
#define GLEIPNIR_DEBUGINFO_POINTERS_GRAPH_H

#include "debuginfo/pointers/callees.h"

/* The operations [first, end). A jump table is a node that has none. */
typedef struct {
    unsigned first;
    unsigned end;
    bool is_root; /* the entry, a landing pad, or reached in some way that was not found */
    unsigned first_predecessor; /* they end at the next node's first */
} Node;

typedef struct {
    /* In reverse postorder, as are each node's predecessors. One more row follows the last. */
    Node *nodes;
    unsigned node_count;
    unsigned *predecessors;
    bool *starts_node; /* for each operation */
    Callee *callees;   /* for each operation */
} Graph;

void graph_init(Graph *graph, const Routine *routine);
void graph_deinit(Graph *graph);

#endif
