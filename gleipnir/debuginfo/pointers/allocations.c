#include "debuginfo/pointers/allocations.h"

#include "debuginfo/pointers/flow.h"
#include "debuginfo/pointers/sites.h"

enum {
    MAX_CLUES = 32
};

typedef struct {
    Layout *result; /* of the function */
    View clues[MAX_CLUES];
    unsigned clue_count;
    uint64_t last_store;       /* of the block's address, if that was the last operation */
    View elements;             /* if it went to a Fortran descriptor, */
    uint64_t descriptor_store; /* by this instruction */
    bool returns_start;
    bool returns_inside;
    bool keeps_inside; /* it stores a pointer to a later byte, as a pool does */
} Evidence;

/* A constructor's `this` says nothing about which object it is. */
static unsigned name_rank(const View *view)
{
    if (!view->name || g_str_equal(view->name, "this"))
        return 0;
    return view->flags & VIEW_OF_VARIABLE ? 2 : 1;
}

static void add_clue(Evidence *evidence, const View *view)
{
    if (view->layout->kind == LAYOUT_ELEMENTS) {
        if (!evidence->descriptor_store) {
            evidence->elements = *view;
            evidence->descriptor_store = evidence->last_store;
        }
        return;
    }
    if (view->offset || view->stride || view->flags & VIEW_IS_GUESS)
        return;
    for (View *clue = evidence->clues; clue < evidence->clues + evidence->clue_count; clue++) {
        if (layout_equals(clue->layout, view->layout)) {
            if (name_rank(view) > name_rank(clue))
                *clue = *view;
            return;
        }
    }
    if (evidence->clue_count < MAX_CLUES)
        evidence->clues[evidence->clue_count++] = *view;
}

static void add_clues(Evidence *evidence, Views views)
{
    for (unsigned i = 0; i < views.count; i++)
        add_clue(evidence, &views.rows[i]);
}

static void note_arguments(Evidence *evidence, const Machine *machine, const Operation *call)
{
    for (unsigned i = 0; i < ARGUMENT_REGISTER_COUNT; i++) {
        unsigned reg = amd64_argument_registers[i];
        Layout *type = machine->cells[reg]->block == BLOCK_START
                           ? callee_parameter(machine->routine, call, reg)
                           : NULL;
        if (type)
            add_clues(evidence, views_of_pointer(type, NULL, 0));
    }
}

static void note_result(Evidence *evidence, const Fact *result)
{
    evidence->returns_start |= (result->block & BLOCK_START) != 0;
    evidence->returns_inside |= (result->block & BLOCK_INSIDE) != 0;
}

static void observe(void *context, const Machine *machine, unsigned index)
{
    Evidence *evidence = context;
    const Routine *routine = machine->routine;
    const Operation *operation = routine_operation(routine, index);
    for (unsigned i = 0; i < machine->cell_count; i++)
        if (machine->cells[i]->block & BLOCK_START)
            add_clues(evidence, machine->cells[i]->views);

    bool is_store = operation->kind == OPERATION_MOVE && operation->writes_memory &&
                    operation->source < REGISTER_COUNT;
    evidence->last_store =
        is_store && machine->cells[operation->source]->block & BLOCK_START ? operation->address : 0;

    bool is_tail_call = operation->kind == OPERATION_JUMP &&
                        operation->source == OPERAND_CONSTANT &&
                        routine_index(routine, operation->constant) == NO_OPERATION;
    if (operation->kind == OPERATION_CALL || is_tail_call)
        note_arguments(evidence, machine, operation);
    if (is_tail_call && callee_of(routine, operation).returns_first_argument)
        note_result(evidence, machine->cells[amd64_argument_registers[0]]);
    if (operation->kind == OPERATION_RETURN)
        note_result(evidence, machine->cells[REGISTER_RESULT]);
    if (is_store && machine->cells[operation->source]->block & BLOCK_INSIDE)
        evidence->keeps_inside |= machine_address(machine, operation).anchor != ANCHOR_FRAME;
}

static bool is_raw_pointer(Layout *type)
{
    return layout_is_void_pointer(type) ||
           (type->kind == LAYOUT_POINTER && layout_is_byte(layout_target(type)));
}

/* A pool, or a wrapper that adds a header. Its own pointers say nothing about the block's use. */
static bool hands_out_pieces(const Evidence *evidence)
{
    return is_raw_pointer(evidence->result) &&
           (evidence->returns_inside || (evidence->returns_start && evidence->keeps_inside));
}

static bool returns_block(const Evidence *evidence)
{
    return evidence->result->kind == LAYOUT_POINTER && evidence->returns_start &&
           !evidence->returns_inside && !hands_out_pieces(evidence);
}

/* A pointer to a base class lends its name, but one to a first member does not. */
static const char *best_name(const Evidence *evidence, const Layout *layout)
{
    const View *best = NULL;
    for (const View *clue = evidence->clues; clue < evidence->clues + evidence->clue_count;
         clue++) {
        if (!name_rank(clue))
            continue;
        if (layout_equals(clue->layout, layout))
            return clue->name;
        if (!best && clue->layout->kind == LAYOUT_STRUCT)
            best = clue;
    }
    return best ? best->name : NULL;
}

static Pointee conclude(Reader *reader, const Evidence *evidence, Layout *allocated)
{
    View chosen = {.layout = allocated};
    if (!allocated && !views_choose(evidence->clues, evidence->clue_count, (Touch){0}, &chosen))
        return (Pointee){0};
    /* A wrapper may clear or check the block as words or bytes, whatever it is for. */
    bool is_passed_on = layout_is_void_pointer(evidence->result) && evidence->returns_start;
    if (!allocated &&
        (hands_out_pieces(evidence) || (is_passed_on && layout_is_scalar(chosen.layout))))
        return (Pointee){0};
    uint32_t type = layout_row(chosen.layout);
    return (Pointee){type,
                     type ? tables_intern(reader->tables, best_name(evidence, chosen.layout)) : 0};
}

AllocationUse allocations_find(Reader *reader, uint64_t pc)
{
    DieRef function = routine_find(reader, pc, NULL);
    if (!function.unit)
        return (AllocationUse){0};
    g_auto(Die) die = die_open(function);
    Evidence evidence = {.result = layout_of_entry(reader, &die)};
    const Routine *routine = routine_of(reader, function);
    if (routine)
        flow_run(routine, routine_rank(routine, pc + 1) - 1, observe, &evidence);

    Site site = sites_find(reader, function, pc);
    AllocationUse use = {site.user, site.innermost, .returns_block = returns_block(&evidence)};
    if (use.returns_block)
        add_clues(&evidence, views_of_pointer(evidence.result, NULL, 0));
    use.pointee = conclude(reader, &evidence, site.allocated);
    if (evidence.descriptor_store) {
        use.pointee = (Pointee){layout_row(layout_target(evidence.elements.layout)),
                                tables_intern(reader->tables, evidence.elements.name)};
        use.descriptor_store = evidence.descriptor_store + reader->bias;
    }
    return use;
}
