#include "debuginfo/pointers/graph.h"

#include "debuginfo/pointers/jump-tables.h"

/* Until the nodes are in order, a vertex is the index of a node's first operation, or the number
 * of operations plus the index of a jump table. */
typedef struct {
    unsigned target;
    unsigned next; /* of the same vertex; edges count from 1 */
} Edge;

typedef struct {
    unsigned first_edge;
    unsigned next_edge; /* to follow in the search */
    unsigned end;
    unsigned position; /* in the graph */
    bool is_target;
    bool is_seen;
    bool is_root;
} Vertex;

typedef struct {
    Graph *graph;
    const Routine *routine;
    unsigned count; /* of operations */
    GArray *tables;
    GArray *edges;
    Vertex *vertices;
    GArray *postorder;
} Builder;

static bool is_indirect_jump(const Operation *operation)
{
    return operation->kind == OPERATION_JUMP && operation->source != OPERAND_CONSTANT;
}

static unsigned direct_target(const Builder *builder, const Operation *operation)
{
    bool jumps = operation->kind == OPERATION_JUMP || operation->kind == OPERATION_BRANCH;
    return jumps && operation->source == OPERAND_CONSTANT
               ? routine_index(builder->routine, operation->constant)
               : NO_OPERATION;
}

static bool falls_through(const Builder *builder, unsigned index)
{
    const Operation *operation = routine_operation(builder->routine, index);
    return index + 1 < builder->count &&
           operation[1].address == operation->address + operation->length &&
           operation->kind != OPERATION_JUMP && operation->kind < OPERATION_RETURN &&
           !builder->graph->callees[index].never_returns;
}

static void find_starts(Builder *builder)
{
    bool *starts = builder->graph->starts_node;
    starts[0] = true;
    for (unsigned i = 0; i < builder->count; i++) {
        const Operation *operation = routine_operation(builder->routine, i);
        unsigned target = direct_target(builder, operation);
        if (target != NO_OPERATION)
            starts[target] = true;
        else if (operation->kind == OPERATION_CALL || operation->kind == OPERATION_JUMP)
            builder->graph->callees[i] = callee_of(builder->routine, operation);
        starts[i + 1] |= operation->kind == OPERATION_BRANCH || !falls_through(builder, i);
        if (is_indirect_jump(operation) && !builder->tables)
            builder->tables = jump_tables_read(builder->routine);
    }
    if (!builder->tables)
        builder->tables = g_array_new(FALSE, FALSE, sizeof(JumpTable));
}

static void add_edge(Builder *builder, unsigned from, unsigned to)
{
    Vertex *vertex = &builder->vertices[from];
    g_array_append_vals(builder->edges, &(Edge){to, vertex->first_edge}, 1);
    vertex->first_edge = vertex->next_edge = builder->edges->len - 1;
    builder->vertices[to].is_target = true;
}

static void add_table_edges(Builder *builder)
{
    for (unsigned i = 0; i < builder->tables->len; i++) {
        const GArray *targets = g_array_index(builder->tables, JumpTable, i).targets;
        for (unsigned j = 0; j < targets->len; j++) {
            builder->graph->starts_node[g_array_index(targets, unsigned, j)] = true;
            add_edge(builder, builder->count + i, g_array_index(targets, unsigned, j));
        }
    }
}

static void add_exits(Builder *builder, unsigned first, unsigned last)
{
    const Operation *operation = routine_operation(builder->routine, last);
    unsigned target = direct_target(builder, operation);
    builder->vertices[first].end = last + 1;
    if (falls_through(builder, last))
        add_edge(builder, first, last + 1);
    if (target != NO_OPERATION)
        add_edge(builder, first, target);
    if (!is_indirect_jump(operation))
        return;
    g_autoptr(GArray) used = g_array_new(FALSE, FALSE, sizeof(unsigned));
    jump_tables_of(builder->routine, builder->tables, last, used);
    for (unsigned i = 0; i < used->len; i++)
        add_edge(builder, first, builder->count + g_array_index(used, unsigned, i));
}

static void search_from(Builder *builder, unsigned root)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(unsigned));
    builder->vertices[root].is_seen = builder->vertices[root].is_root = true;
    g_array_append_val(stack, root);
    while (stack->len) {
        unsigned top = g_array_index(stack, unsigned, stack->len - 1);
        Vertex *vertex = &builder->vertices[top];
        if (!vertex->next_edge) {
            g_array_append_val(builder->postorder, top);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        Edge edge = g_array_index(builder->edges, Edge, vertex->next_edge);
        vertex->next_edge = edge.next;
        if (!builder->vertices[edge.target].is_seen)
            g_array_append_val(stack, edge.target);
        builder->vertices[edge.target].is_seen = true;
    }
}

static bool is_padding(const Builder *builder, unsigned first)
{
    for (unsigned i = first; i < builder->vertices[first].end; i++)
        if (routine_operation(builder->routine, i)->kind != OPERATION_PADDING)
            return false;
    return true;
}

static void search_all(Builder *builder)
{
    search_from(builder, routine_index(builder->routine, builder->routine->entry));
    /* First the nodes that nothing leads to, then any loops that remain. */
    for (unsigned pass = 0; pass < 2; pass++) {
        for (unsigned i = 0; i < builder->count; i++) {
            const Vertex *vertex = &builder->vertices[i];
            if (vertex->end && !vertex->is_seen && (pass || !vertex->is_target) &&
                !is_padding(builder, i))
                search_from(builder, i);
        }
    }
}

static unsigned vertex_at(const Builder *builder, unsigned position)
{
    return g_array_index(builder->postorder, unsigned, builder->postorder->len - 1 - position);
}

/* Without a place to put them, only counts each node's predecessors. */
static void list_predecessors(const Builder *builder, unsigned *predecessors)
{
    Graph *graph = builder->graph;
    for (unsigned from = graph->node_count; from-- > 0;) {
        for (unsigned next = builder->vertices[vertex_at(builder, from)].first_edge; next;) {
            Edge edge = g_array_index(builder->edges, Edge, next);
            Node *node = &graph->nodes[builder->vertices[edge.target].position];
            if (predecessors)
                predecessors[--node->first_predecessor] = from;
            else
                node->first_predecessor++;
            next = edge.next;
        }
    }
}

static void write_nodes(Builder *builder)
{
    Graph *graph = builder->graph;
    graph->node_count = builder->postorder->len;
    graph->nodes = g_new0(Node, graph->node_count + 1);
    for (unsigned i = 0; i < graph->node_count; i++) {
        unsigned first = vertex_at(builder, i);
        Vertex *vertex = &builder->vertices[first];
        vertex->position = i;
        if (vertex->end)
            graph->nodes[i] = (Node){first, vertex->end, vertex->is_root, 0};
    }
    list_predecessors(builder, NULL);
    for (unsigned i = 0; i < graph->node_count; i++)
        graph->nodes[i + 1].first_predecessor += graph->nodes[i].first_predecessor;
    graph->predecessors = g_new(unsigned, builder->edges->len);
    list_predecessors(builder, graph->predecessors);
}

void graph_init(Graph *graph, const Routine *routine)
{
    unsigned count = routine->operations->len;
    *graph = (Graph){.starts_node = g_new0(bool, count + 1), .callees = g_new0(Callee, count)};
    g_autoptr(GArray) edges = g_array_new(FALSE, TRUE, sizeof(Edge));
    g_autoptr(GArray) postorder = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_array_set_size(edges, 1);
    Builder builder = {graph, routine, count, .edges = edges, .postorder = postorder};
    find_starts(&builder);
    g_autoptr(GArray) tables = builder.tables;
    builder.vertices = g_new0(Vertex, count + tables->len);
    add_table_edges(&builder);
    for (unsigned first = 0, i = 0; i < count; i++) {
        if (graph->starts_node[i + 1]) {
            add_exits(&builder, first, i);
            first = i + 1;
        }
    }
    search_all(&builder);
    write_nodes(&builder);
    g_free(builder.vertices);
}

void graph_deinit(Graph *graph)
{
    g_free(graph->nodes);
    g_free(graph->predecessors);
    g_free(graph->starts_node);
    g_free(graph->callees);
}
