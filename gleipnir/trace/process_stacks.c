#include "trace/process_stacks.h"

enum {
    /* longjmp and exceptions land at most this far above the frame they leave. A switch to a place
     * deeper inside a frame goes to a stack that is a local array. */
    MAX_LANDING_DISTANCE = 1024,
    /* A thread's stack is first known to end where it starts to run, but clone() then pops the
     * function and its argument. */
    MAX_BYTES_POPPED_AT_START = 16,
};

static int compare_stacks(const void *a, const void *b)
{
    const Stack *left = a;
    const Stack *right = b;
    if (left->end != right->end)
        return left->end < right->end ? -1 : 1;
    /* A probe has no frames, and comes after the stacks with its end. */
    return (left->values < right->values) - (left->values > right->values);
}

static void place_stack(Process *process, Stack *stack, uint64_t start, uint64_t end)
{
    Extent ignored = EXTENT_ALL;
    end &= INT64_MAX;
    stack->is_growing = start >= end;
    stack->start = stack->is_growing ? end - MIN(end, RED_ZONE_BYTES) : start;
    stack->end = end;
    stack->outer = process_stack_at(process, end, &ignored);
    if (stack->outer && stack->outer->start == end) /* only a neighbour */
        stack->outer = stack->outer->outer;
    g_tree_insert(process->stacks, stack, NULL);
    process_new_epoch(process);
}

static Stack *add_stack(Process *process, uint64_t start, uint64_t end)
{
    GPtrArray *unused = process->unused_stacks;
    Stack *stack = unused->len ? g_ptr_array_steal_index(unused, unused->len - 1) : stack_new();
    stack->thread = 0;
    stack_park(stack, 0);
    place_stack(process, stack, start, end);
    return stack;
}

static Stack *next_stack(const Process *process, uint64_t address)
{
    GTreeNode *node = g_tree_upper_bound(process->stacks, &(Stack){.end = address});
    return node ? g_tree_node_key(node) : NULL;
}

static gboolean is_running_on(void *number, void *thread, void *stack)
{
    (void)number;
    return ((Thread *)thread)->stack == stack;
}

static void take_out(Process *process, Stack *stack)
{
    for (GTreeNode *node = g_tree_upper_bound(process->stacks, &(Stack){.end = stack->start});
         node && g_tree_node_key(node) != stack; node = g_tree_node_next(node)) {
        Stack *inner = g_tree_node_key(node);
        if (inner->outer == stack)
            inner->outer = stack->outer;
    }
    g_tree_remove(process->stacks, stack);
}

static void remove_stack(Process *process, Stack *stack)
{
    take_out(process, stack);
    g_hash_table_remove(process->left_stacks, stack);
    stack_clear(stack);
    g_ptr_array_add(process->unused_stacks, stack);
    process_new_epoch(process);
}

void stacks_move(Process *process, Stack *stack, uint64_t start, uint64_t end)
{
    take_out(process, stack);
    place_stack(process, stack, start, end);
    process_note_stack(process);
}

Stack *process_stack_at(const Process *process, uint64_t address, Extent *extent)
{
    GTreeNode *node = g_tree_upper_bound(process->stacks, &(Stack){.end = address});
    GTreeNode *below = node ? g_tree_node_previous(node) : g_tree_node_last(process->stacks);
    if (below)
        extent_cut(extent, address, ((const Stack *)g_tree_node_key(below))->end);
    Stack *stack = node ? g_tree_node_key(node) : NULL;
    while (stack && !extent_narrow(extent, address, stack->start, stack->end))
        stack = stack->outer && stack->outer->end > stack->end ? stack->outer : NULL;
    return stack;
}

void process_forget_stacks(Process *process, uint64_t start, uint64_t end)
{
    Stack *stack;
    while ((stack = next_stack(process, start)) && stack->end <= end) {
        start = stack->end;
        if (!stack->thread && !g_hash_table_find(process->threads, is_running_on, stack))
            remove_stack(process, stack);
    }
}

bool process_has_carved_stacks(const Process *process)
{
    return g_tree_nnodes(process->stacks) > (int)g_hash_table_size(process->threads);
}

void process_note_stack(Process *process)
{
    const Stack *stack = process->stack;
    const Stack *lowest = next_stack(process, stack->start);
    process->quiet_start = stack->start;
    process->quiet_span = (lowest ? MIN(lowest->end, stack->end) : stack->end) - stack->start;
    process_note_top(process);
}

/* A stack in a local array ends with the frame that holds it. */
static void drop_stacks_below(Process *process, uint64_t sp)
{
    if (sp - process->quiet_start < process->quiet_span)
        return;
    process_forget_stacks(process, process->stack->start, sp);
    process_note_stack(process);
}

static void run_on(Process *process, Stack *stack)
{
    process->stack = process->running->stack = stack;
    process->last_exit = 0;
    process->stopped_at = stack->is_parked ? stack->top->call : 0;
    stack_unpark(stack);
    process_note_stack(process);
}

void stacks_begin_thread(Process *process, Thread *thread)
{
    thread->stack = thread->own_stack = add_stack(process, 0, 0);
    thread->own_stack->thread = thread->number;
}

void stacks_resume_thread(Process *process, Thread *thread)
{
    process->running = thread;
    run_on(process, thread->stack);
}

void stacks_end_thread(Process *process, Thread *thread)
{
    Stack *own_stack = thread->own_stack;
    stack_clear(thread->stack);
    thread->stack = NULL;
    own_stack->thread = 0;
    /* The first thread's stack outlives it: it holds the arguments and the environment. */
    if (thread->number > 1 && !g_hash_table_find(process->threads, is_running_on, own_stack))
        remove_stack(process, own_stack);
}

static void move_to(Process *process, Stack *stack, uint32_t instruction)
{
    stack_park(process->stack, instruction);
    g_hash_table_add(process->left_stacks, process->stack);
    g_hash_table_remove(process->left_stacks, stack);
    run_on(process, stack);
}

static Stack *stack_for(Process *process, uint64_t sp)
{
    Extent ignored = EXTENT_ALL;
    Stack *stack = process_stack_at(process, sp - 1, &ignored);
    if (stack) {
        const Frame *inner = stack_frame_holding(stack, sp) + 1;
        if (inner > stack->top || !inner->cfa || sp - inner->cfa <= MAX_LANDING_DISTANCE)
            return stack;
    }
    return add_stack(process, sp + RETURN_ADDRESS_BYTES, sp + RETURN_ADDRESS_BYTES);
}

void process_switch_stack(Process *process, uint64_t sp, uint32_t instruction)
{
    sp &= INT64_MAX;
    /* Most only undo an alloca. */
    if (sp < process->stack->top->cfa &&
        sp - process->stack->start < process->stack->end - process->stack->start &&
        !process_has_carved_stacks(process))
        return;
    Stack *stack = stack_for(process, sp);
    if (stack != process->stack)
        move_to(process, stack, instruction);
    stack_unwind(stack, sp);
    drop_stacks_below(process, sp);
    process_note_top(process);
}

static bool can_grow_to(const Stack *stack, uint64_t address)
{
    if (!stack->is_growing)
        return stack->thread && stack->top == stack->frames &&
               address - stack->end < MAX_BYTES_POPPED_AT_START;
    return (address < stack->start ? stack->start - address : address - stack->end) <=
           MAX_STACK_GROWTH;
}

void process_reach(Process *process, uint64_t address)
{
    Stack *stack = process->stack;
    address &= INT64_MAX;
    if (address >= stack->start && address < stack->end) {
        drop_stacks_below(process, address);
        return;
    }
    if (!can_grow_to(stack, address)) {
        process_switch_stack(process, address + RETURN_ADDRESS_BYTES, 0);
        return;
    }
    g_tree_remove(process->stacks, stack);
    stack->start = MIN(stack->start, address - MIN(address, RED_ZONE_BYTES));
    stack->end = MAX(stack->end, address + RETURN_ADDRESS_BYTES);
    g_tree_insert(process->stacks, stack, NULL);
    process_new_epoch(process);
    process_note_stack(process);
}

/* Only for a stack that is no thread's own. */
static void abandon_for(Process *process, Stack *next)
{
    Stack *stack = process->stack;
    move_to(process, next, 0);
    if (!g_hash_table_find(process->threads, is_running_on, stack))
        remove_stack(process, stack);
    process_note_stack(process);
}

void stacks_set_bounds(Process *process, const RangeEvent *range)
{
    Stack *stack = process->stack;
    if (range->start < range->end ? stack->start == range->start && stack->end == range->end
                                  : !stack->thread)
        return;
    process_forget_stacks(process, range->start, range->end);
    if (stack->thread)
        move_to(process, add_stack(process, range->start, range->end), 0);
    else
        stacks_move(process, stack, range->start, range->end);
}

/* Unwinding gives two registers, which serve for a capture if the function keeps them still. */
static void recover_captures(const Tables *tables, Stack *stack, const UnwoundFrame *frame)
{
    enum {
        DWARF_BP = 6,
        DWARF_SP = 7
    };
    uint32_t id = tables->instructions.rows[frame->instruction].function;
    const Function *function = &tables->functions.rows[id];
    for (uint32_t i = 0; i < function->capture_count; i++) {
        const Capture *capture = &tables->captures.rows[function->first_capture + i];
        if (!capture->steady || capture->load_size || capture->pc > frame->pc ||
            (capture->reg != DWARF_BP && capture->reg != DWARF_SP))
            continue;
        uint64_t base = capture->reg == DWARF_BP ? frame->bp : frame->sp;
        stack_capture(stack, (CapturedValue){id, capture->slot, base + capture->offset});
    }
}

/* Whether the frame in which a jump has landed is one that calls have made. */
static bool recognise_landing(Process *process, const UnwoundFrame *frame)
{
    /* A longjmp that undoes a large alloca looks like a switch to a local array. */
    Stack *outer = process->stack->outer;
    if (outer && !process->stack->thread && process->stack->is_growing &&
        stack_frame_holding(outer, frame->sp)->cfa == frame->cfa) {
        abandon_for(process, outer);
        stack_unwind(outer, frame->sp & INT64_MAX);
        process_note_top(process);
    }
    return process->stack->top->cfa == frame->cfa;
}

/* Returns whether the event's frames are news. */
static bool make_way_for_frames(Process *process, const FramesEvent *unwound, size_t count)
{
    if (unwound->occasion == FRAMES_AT_LANDING) {
        if (!count || recognise_landing(process, &unwound->frames[count - 1]))
            return false;
        stack_clear(process->stack);
    } else if (unwound->occasion == FRAMES_AT_START) {
        if (process->stack->outer && !process->stack->thread)
            abandon_for(process, process->stack->outer);
        stack_clear(process->stack);
        process_switch_stack(process, unwound->sp, 0);
    }
    return true;
}

void stacks_add_frames(Process *process, const Event *event)
{
    const FramesEvent *unwound = event_payload(event);
    size_t count = EVENT_ARRAY_LENGTH(event, FramesEvent, frames);
    uint32_t instruction = unwound->occasion == FRAMES_CONTINUED ? process->stopped_at : 0;
    if (!make_way_for_frames(process, unwound, count))
        return;
    for (size_t i = 0; i < count; i++) {
        const UnwoundFrame *frame = &unwound->frames[i];
        /* Frames beyond a stack of known size belong to the code that a signal interrupted. */
        if (frame->cfa > process->stack->end && !process->stack->is_growing &&
            !can_grow_to(process->stack, frame->cfa - RETURN_ADDRESS_BYTES))
            continue;
        /* Unlike a call, this does not mean that the stacks in deeper frames have ended. */
        uint64_t cfa = frame->cfa & INT64_MAX;
        if (cfa <= process->stack->start || cfa > process->stack->end)
            process_reach(process, cfa - RETURN_ADDRESS_BYTES);
        stack_unwind(process->stack, cfa);
        stack_push(process->stack, cfa, instruction);
        recover_captures(process->tables, process->stack, frame);
        instruction = frame->instruction;
    }
    process->stopped_at = instruction;
    process_note_top(process);
}

void stacks_forget_left(Process *process)
{
    GHashTableIter stacks;
    void *stack;
    g_hash_table_iter_init(&stacks, process->left_stacks);
    while (g_hash_table_iter_next(&stacks, &stack, NULL)) {
        Stack *left = stack;
        g_hash_table_iter_remove(&stacks);
        stack_clear(left);
        /* The frame that holds it may return unseen. */
        if (left->outer && !left->thread &&
            !g_hash_table_find(process->threads, is_running_on, left))
            remove_stack(process, left);
    }
}

void stacks_enter_handler(Process *process, const SignalEvent *signal)
{
    uint32_t instruction = process_current_instruction(process);
    if (signal->stack.start < signal->stack.end) {
        Stack *stack = next_stack(process, signal->stack.end - 1);
        if (!stack || stack->end != signal->stack.end)
            stack = add_stack(process, signal->stack.start, signal->stack.end);
        move_to(process, stack, instruction);
        stack_clear(stack);
        instruction = 0;
    }
    process_call(process, signal->sp, instruction);
    process->last_exit = process->stopped_at = 0;
}

void stacks_init(Process *process)
{
    process->stacks = g_tree_new(compare_stacks);
    process->left_stacks = g_hash_table_new(NULL, NULL);
    process->unused_stacks = g_ptr_array_new_with_free_func((GDestroyNotify)stack_free);
}

void stacks_deinit(Process *process)
{
    for (GTreeNode *node = g_tree_node_first(process->stacks); node; node = g_tree_node_next(node))
        stack_free(g_tree_node_key(node));
    g_tree_unref(process->stacks);
    g_ptr_array_unref(process->unused_stacks);
    g_hash_table_unref(process->left_stacks);
}
