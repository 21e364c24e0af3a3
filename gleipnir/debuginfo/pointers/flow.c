#include "debuginfo/pointers/flow.h"

#include "debuginfo/cfi.h"
#include "debuginfo/pointers/graph.h"

enum {
    /* From this sweep on, facts can only weaken, which makes them settle. */
    FIRST_WIDENING_SWEEP = 6,
    MAX_SWEEPS = 40,
};

/* The cells as a node leaves them. */
typedef struct {
    const Fact **cells; /* NULL until it has run */
    unsigned cell_count;
    unsigned ran_at;
    unsigned changed_at;
} Outcome;

typedef enum {
    HINT_START,
    HINT_REMINDER, /* it held before as well */
    HINT_EARLY,    /* the value is there, but is not yet the variable's */
} HintKind;

/* A binding that is applied before an operation. */
typedef struct {
    const View *view;
    unsigned next; /* of the same operation; hints count from 1 */
    uint16_t cell;
    uint16_t kind;
} Hint;

typedef struct {
    const Routine *routine;
    Graph graph;
    Machine machine;
    Outcome *outcomes;
    GArray *hints;
    unsigned *first_hints; /* for each operation */
    unsigned clock;
} Flow;

static void add_hint(Flow *flow, unsigned index, Hint hint)
{
    hint.next = flow->first_hints[index];
    flow->first_hints[index] = flow->hints->len;
    g_array_append_val(flow->hints, hint);
}

/* The scheduler moves accesses ahead of the place where their variable is said to begin. Only
 * straight code is searched, as another path may cast the pointer to something else. */
static void add_early_hint(Flow *flow, const Binding *binding, unsigned first)
{
    unsigned start = first;
    bool is_used = false;
    for (; !flow->graph.starts_node[start]; start--) {
        const Operation *before = routine_operation(flow->routine, start - 1);
        if (before->written & 1U << binding->reg || before->kind == OPERATION_CALL)
            break;
        is_used |= before->base == binding->reg || before->source == binding->reg;
    }
    if (is_used)
        add_hint(flow, start, (Hint){&binding->view, .cell = binding->reg, .kind = HINT_EARLY});
}

/* A binding needs repeating only where paths meet, or its register changes. */
static void add_hints(Flow *flow, const Binding *binding)
{
    const Routine *routine = flow->routine;
    bool is_register = binding->reg < REGISTER_COUNT;
    unsigned cell =
        is_register ? binding->reg : machine_slot(&flow->machine, binding->frame_offset);
    unsigned first = routine_rank(routine, binding->code.start);
    unsigned end = cell == NO_CELL ? 0 : routine_rank(routine, binding->code.end);
    for (unsigned i = first; i < end; i++) {
        if (i > first && !flow->graph.starts_node[i]) {
            const Operation *before = routine_operation(routine, i - 1);
            if (!is_register || !(before->written & 1U << cell))
                continue;
        }
        add_hint(
            flow, i,
            (Hint){&binding->view, .cell = cell, .kind = i > first ? HINT_REMINDER : HINT_START});
    }
    if (is_register && first < end)
        add_early_hint(flow, binding, first);
}

static bool is_known(const Fact *fact, const View *view)
{
    for (const View *old = fact->views.rows; old < fact->views.rows + fact->views.count; old++)
        if (old->layout == view->layout && old->offset == view->offset && !old->stride)
            return old->flags & VIEW_OF_VARIABLE && (old->name || !view->name);
    return false;
}

static void apply_hints(Flow *flow, unsigned index)
{
    Machine *machine = &flow->machine;
    for (unsigned next = flow->first_hints[index]; next;) {
        const Hint *hint = &g_array_index(flow->hints, Hint, next);
        View view = *hint->view;
        if (hint->kind == HINT_EARLY)
            view.flags &= ~VIEW_OF_VARIABLE;
        if (hint->kind != HINT_REMINDER || !is_known(machine->cells[hint->cell], &view))
            machine_learn(machine, hint->cell, view);
        next = hint->next;
    }
}

static void locate_realigned_frame(Flow *flow, uint64_t pc)
{
    static const unsigned bases[] = {REGISTER_BASE_POINTER, REGISTER_FRAME_POINTER,
                                     REGISTER_STACK_POINTER};
    for (unsigned i = 0; i < G_N_ELEMENTS(bases); i++)
        if (flow->routine->realignment.settled_at[bases[i]] == pc)
            machine_point_into_frame(&flow->machine, bases[i], REALIGNED_FRAME);
}

static void join_into(Machine *machine, const Outcome *outcome, bool outcome_comes_first)
{
    for (unsigned i = 0; i < machine->cell_count; i++) {
        const Fact *mine = machine->cells[i];
        const Fact *other = i < outcome->cell_count ? outcome->cells[i] : &unknown_fact;
        if (mine == other || (mine == &unknown_fact && !other->block))
            continue;
        Fact joint = outcome_comes_first ? fact_join(other, mine) : fact_join(mine, other);
        machine->cells[i] = fact_keep(machine->pool, &joint);
    }
}

static void restore(Machine *machine, const Outcome *outcome)
{
    for (unsigned i = 0; i < machine->cell_count; i++)
        machine->cells[i] = i < outcome->cell_count ? outcome->cells[i] : &unknown_fact;
}

static void enter(Flow *flow, const Node *node)
{
    bool has_facts = node->is_root;
    if (has_facts)
        restore(&flow->machine, &(Outcome){0});
    for (unsigned i = node->first_predecessor; i < node[1].first_predecessor; i++) {
        const Outcome *outcome = &flow->outcomes[flow->graph.predecessors[i]];
        if (!outcome->cells)
            continue;
        if (has_facts)
            join_into(&flow->machine, outcome, false);
        else
            restore(&flow->machine, outcome);
        has_facts = true;
    }
    if (!node->end)
        return;
    uint64_t pc = routine_operation(flow->routine, node->first)->address;
    const CfaRow *row = extents_find(flow->routine->cfa_rows, pc, NULL);
    if (row && row->reg < REGISTER_COUNT)
        machine_point_into_frame(&flow->machine, row->reg, (int64_t)-row->offset);
}

static void run_node(Flow *flow, const Node *node, Observer *observe, void *context)
{
    enter(flow, node);
    for (unsigned i = node->first; i < node->end; i++) {
        locate_realigned_frame(flow, routine_operation(flow->routine, i)->address);
        apply_hints(flow, i);
        if (observe)
            observe(context, &flow->machine, i);
        machine_step(&flow->machine, i, &flow->graph.callees[i]);
    }
}

static bool is_stale(const Flow *flow, unsigned position)
{
    const Node *node = &flow->graph.nodes[position];
    unsigned ran_at = flow->outcomes[position].ran_at;
    for (unsigned i = node->first_predecessor; i < node[1].first_predecessor; i++)
        if (flow->outcomes[flow->graph.predecessors[i]].changed_at >= ran_at)
            return true;
    return !ran_at;
}

static bool matches(const Machine *machine, const Outcome *outcome)
{
    for (unsigned i = 0; i < machine->cell_count; i++)
        if (machine->cells[i] != (i < outcome->cell_count ? outcome->cells[i] : &unknown_fact))
            return false;
    return true;
}

/* Returns whether any node had to run. */
static bool sweep(Flow *flow, bool widens)
{
    Machine *machine = &flow->machine;
    unsigned start = flow->clock;
    for (unsigned i = 0; i < flow->graph.node_count; i++) {
        if (!is_stale(flow, i))
            continue;
        Outcome *outcome = &flow->outcomes[i];
        run_node(flow, &flow->graph.nodes[i], NULL, NULL);
        outcome->ran_at = ++flow->clock;
        if (widens)
            join_into(machine, outcome, true);
        if (outcome->cells && matches(machine, outcome))
            continue;
        g_free(outcome->cells);
        outcome->cells = g_memdup2(machine->cells, machine->cell_count * sizeof(void *));
        outcome->cell_count = machine->cell_count;
        outcome->changed_at = flow->clock;
    }
    return flow->clock > start;
}

static bool settle(Flow *flow)
{
    for (unsigned i = 0; i < MAX_SWEEPS; i++)
        if (!sweep(flow, i >= FIRST_WIDENING_SWEEP))
            return true;
    return false;
}

void flow_run(const Routine *routine, unsigned followed_call, Observer *observe, void *context)
{
    g_autoptr(GArray) hints = g_array_new(FALSE, TRUE, sizeof(Hint));
    g_autofree unsigned *first_hints = g_new0(unsigned, routine->operations->len);
    Flow flow = {.routine = routine, .hints = hints, .first_hints = first_hints};
    graph_init(&flow.graph, routine);
    machine_init(&flow.machine, routine, followed_call);
    flow.outcomes = g_new0(Outcome, flow.graph.node_count);
    g_array_set_size(hints, 1);
    /* The lists grow at the front, and the innermost variable is to have the last word. */
    for (unsigned i = routine->bindings->len; i-- > 0;)
        add_hints(&flow, &g_array_index(routine->bindings, Binding, i));

    if (settle(&flow))
        for (unsigned i = 0; i < flow.graph.node_count; i++)
            run_node(&flow, &flow.graph.nodes[i], observe, context);

    for (unsigned i = 0; i < flow.graph.node_count; i++)
        g_free(flow.outcomes[i].cells);
    g_free(flow.outcomes);
    machine_deinit(&flow.machine);
    graph_deinit(&flow.graph);
}
