#include "trace/process.h"

enum {
    THREAD_DESCRIPTOR_BYTES = 0x900, /* glibc's, above the thread pointer */
    /* A stack pointer this far from a stack of unknown size is on another stack. */
    MAX_STACK_GROWTH = 64 << 20,
    /* longjmp and exceptions land at most this far above the frame they leave. A switch to a place
     * deeper inside a frame goes to a stack that is a local array. */
    MAX_LANDING_DISTANCE = 1024,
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

/* An empty range is the top of a stack of unknown size. */
static void place_stack(Process *process, Stack *stack, uint64_t start, uint64_t end)
{
    Extent ignored = EXTENT_ALL;
    end &= INT64_MAX;
    stack->is_growing = start >= end;
    stack->start = stack->is_growing ? end - MIN(end, RED_ZONE_BYTES) : start;
    stack->end = end;
    stack->outer = process_stack_at(process, end, &ignored);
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

static void remove_stack(Process *process, Stack *stack)
{
    for (GTreeNode *node = g_tree_upper_bound(process->stacks, &(Stack){.end = stack->start});
         node && g_tree_node_key(node) != stack; node = g_tree_node_next(node)) {
        Stack *inner = g_tree_node_key(node);
        if (inner->outer == stack)
            inner->outer = stack->outer;
    }
    g_tree_remove(process->stacks, stack);
    g_hash_table_remove(process->left_stacks, stack);
    stack_clear(stack);
    g_ptr_array_add(process->unused_stacks, stack);
    process_new_epoch(process);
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

uint32_t process_current_instruction(const Process *process)
{
    if (!process->last_exit)
        return process->stopped_at;
    const Tables *tables = process->tables;
    const Exit *exit = &tables->exits.rows[process->last_exit];
    if (!exit->step_count)
        return 0;
    const Step *last =
        &tables->steps.rows[tables->blocks.rows[exit->block].first_step + exit->step_count - 1];
    const Stack *stack = process->stack;
    if (last->flags & STEP_RETURN)
        return stack->top < stack->last ? stack->top[1].call : 0;
    return last->flags & STEP_CALL ? 0 : last->instruction;
}

static void run_on(Process *process, Stack *stack)
{
    process->stack = process->running->stack = stack;
    process->last_exit = 0;
    process->stopped_at = stack->is_parked ? stack->top->call : 0;
    stack_unpark(stack);
    process_note_top(process);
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
    process_note_top(process);
}

void process_reach(Process *process, uint64_t address)
{
    Stack *stack = process->stack;
    address &= INT64_MAX;
    if (address >= stack->start && address < stack->end)
        return;
    uint64_t distance = address < stack->start ? stack->start - address : address - stack->end;
    if (!stack->is_growing || distance > MAX_STACK_GROWTH) {
        process_switch_stack(process, address + RETURN_ADDRESS_BYTES, 0);
        return;
    }
    g_tree_remove(process->stacks, stack);
    stack->start = MIN(stack->start, address - MIN(address, RED_ZONE_BYTES));
    stack->end = MAX(stack->end, address + RETURN_ADDRESS_BYTES);
    g_tree_insert(process->stacks, stack, NULL);
    process_new_epoch(process);
}

void process_step(Process *process, const Step *step, uint64_t value)
{
    if (step->kind == STEP_CAPTURE) {
        uint32_t function = process->tables->instructions.rows[step->instruction].function;
        stack_capture(process->stack, (CapturedValue){function, step->size, value});
        process_note_top(process);
    } else if (step->kind == STEP_STACK_SWITCH) {
        process_switch_stack(process, value, step->instruction);
    } else if (step->flags & STEP_CALL) {
        process_call(process, value, step->instruction);
    } else if (step->flags & STEP_RETURN) {
        process_return(process, value);
    }
}

Exit process_cut_exit(const Process *process, const CutEvent *cut)
{
    const Tables *tables = process->tables;
    Exit exit = tables->exits.rows[cut->exit];
    const Block *block = &tables->blocks.rows[exit.block];
    const Step *steps = &tables->steps.rows[block->first_step];

    /* The fault is after the previous exit, where each address occurs once. */
    uint32_t done =
        cut->exit > block->first_exit ? tables->exits.rows[cut->exit - 1].step_count : 0;
    while (done < exit.step_count &&
           tables->instructions.rows[steps[done].instruction].address != cut->pc)
        done++;
    while (done > 0 && done < exit.step_count &&
           steps[done - 1].instruction == steps[done].instruction)
        done--;
    exit.step_count = MIN(done, exit.step_count);
    exit.instruction_count = count_instructions(steps, exit.step_count);
    exit.target = cut->pc;
    return exit;
}

static void note_fault(Process *process, const CutEvent *cut)
{
    const Tables *tables = process->tables;
    Exit exit = process_cut_exit(process, cut);
    const Block *block = &tables->blocks.rows[exit.block];
    process->last_exit = 0;
    process->stopped_at = exit.step_count < block->step_count
                              ? tables->steps.rows[block->first_step + exit.step_count].instruction
                              : 0;
}

static Thread *thread_numbered(Process *process, uint32_t number)
{
    Thread *thread = process_thread(process, number);
    if (!thread) {
        thread = g_new0(Thread, 1);
        thread->number = number;
        thread->stack = thread->own_stack = add_stack(process, 0, 0);
        thread->own_stack->thread = number;
        g_hash_table_insert(process->threads, GUINT_TO_POINTER(number), thread);
    }
    return thread;
}

static void switch_thread(Process *process, uint32_t number)
{
    stack_park(process->stack, process_current_instruction(process));
    process->running = thread_numbered(process, number);
    run_on(process, process->running->stack);
}

static void set_thread_data(Process *process, const Thread *thread, uint32_t value)
{
    if (thread->thread_pointer > process->tls_bytes)
        regions_set(process->thread_data, thread->thread_pointer - process->tls_bytes,
                    thread->thread_pointer + THREAD_DESCRIPTOR_BYTES, value);
    process_new_epoch(process);
}

/* Thread 0 stands in while no thread is running. */
static void end_thread(Process *process, uint32_t number)
{
    Thread *thread = process_thread(process, number);
    if (!thread || !number)
        return;
    if (thread == process->running)
        switch_thread(process, 0);
    Stack *own_stack = thread->own_stack;
    set_thread_data(process, thread, 0);
    stack_clear(thread->stack);
    g_hash_table_remove(process->threads, GUINT_TO_POINTER(number));
    own_stack->thread = 0;
    /* The first thread's stack outlives it: it holds the arguments and the environment. */
    if (number > 1 && !g_hash_table_find(process->threads, is_running_on, own_stack))
        remove_stack(process, own_stack);
}

/* The loader lays out thread-local data once it has loaded all that the program links. */
static uint64_t static_tls_bytes(const Process *process)
{
    uint64_t bytes = 0;
    for (uint32_t i = 1; i < process->tables->objects.count; i++) {
        const Object *object = &process->tables->objects.rows[i];
        Extent ignored = EXTENT_ALL;
        if (regions_find(process->mappings, object->start, &ignored) == i)
            bytes += object->tls_size;
    }
    return MAX(bytes, 1);
}

static void lay_out_thread(Process *process, const ThreadLayoutEvent *layout)
{
    Thread *thread = thread_numbered(process, layout->thread);
    Stack *stack = thread->own_stack;
    if (!stack->end) {
        g_tree_remove(process->stacks, stack);
        place_stack(process, stack, layout->stack_start, layout->stack_end);
    }
    set_thread_data(process, thread, 0);
    if (layout->thread_pointer && !process->tls_bytes)
        process->tls_bytes = static_tls_bytes(process);
    thread->thread_pointer = layout->thread_pointer;
    set_thread_data(process, thread, thread->number);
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

static void add_unwound_frames(Process *process, const Event *event)
{
    const FramesEvent *unwound = event_payload(event);
    uint32_t running = process->running->number;
    switch_thread(process, unwound->thread);
    uint32_t instruction = process->stopped_at;
    if (!unwound->continued) {
        instruction = 0;
        stack_clear(process->stack);
        process_note_top(process);
        process_switch_stack(process, unwound->sp, 0);
    }
    for (size_t i = 0; i < EVENT_ARRAY_LENGTH(event, FramesEvent, frames); i++) {
        const UnwoundFrame *frame = &unwound->frames[i];
        /* Frames beyond a stack of known size belong to the code that a signal interrupted. */
        if (frame->cfa > process->stack->end && !process->stack->is_growing)
            continue;
        process_call(process, frame->cfa - RETURN_ADDRESS_BYTES, instruction);
        recover_captures(process->tables, process->stack, frame);
        instruction = frame->instruction;
    }
    process->stopped_at = instruction;
    switch_thread(process, running);
}

static void forget_left_stacks(Process *process)
{
    GHashTableIter stacks;
    void *stack;
    g_hash_table_iter_init(&stacks, process->left_stacks);
    while (g_hash_table_iter_next(&stacks, &stack, NULL)) {
        stack_clear(stack);
        g_hash_table_iter_remove(&stacks);
    }
}

static void enter_handler(Process *process, const SignalEvent *signal)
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

static void map_file(Process *process, const RangeEvent *range)
{
    /* The loader maps an object's data after its code has made it known. */
    Extent ignored = EXTENT_ALL;
    if (!regions_find(process->mappings, range->start, &ignored)) {
        regions_set(process->mappings, range->start, range->end, PLAIN_FILE);
        process_new_epoch(process);
    }
}

static void load_object(Process *process, uint32_t id)
{
    const Object *object = &process->tables->objects.rows[id];
    regions_set(process->mappings, object->start, object->end, id);
    if (process->entry_point >= object->start && process->entry_point < object->end)
        process->program = id;
    process_new_epoch(process);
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

static void unmap(Process *process, const RangeEvent *range)
{
    if (regions_set(process->mappings, range->start, range->end, 0))
        process_new_epoch(process);
    process_forget_stacks(process, range->start, range->end);
}

static void keep_forking_thread(Process *process, uint32_t number)
{
    g_autoptr(GList) others = g_hash_table_get_keys(process->threads);
    for (const GList *other = others; other; other = other->next)
        if (GPOINTER_TO_UINT(other->data) != number)
            end_thread(process, GPOINTER_TO_UINT(other->data));
    Thread *thread = thread_numbered(process, number);
    g_hash_table_steal(process->threads, GUINT_TO_POINTER(number));
    thread->number = thread->own_stack->thread = 1;
    g_hash_table_insert(process->threads, GUINT_TO_POINTER(1), thread);
    set_thread_data(process, thread, 1);
}

static void start(Process *process, const StartEvent *event)
{
    process->pid = event->pid;
    process->entry_point = event->entry_point;
    process->instructions = 0;
    if (event->forking_thread)
        keep_forking_thread(process, event->forking_thread);
}

void process_apply(Process *process, const Event *event)
{
    const void *payload = event_payload(event);
    switch (event->kind) {
    case EVENT_START:
        start(process, payload);
        break;
    case EVENT_TRACING_OFF:
        forget_left_stacks(process);
        break;
    case EVENT_FRAMES:
        add_unwound_frames(process, event);
        break;
    case EVENT_CUT:
        note_fault(process, payload);
        break;
    case EVENT_THREAD_LAYOUT:
        lay_out_thread(process, payload);
        break;
    case EVENT_THREAD_SWITCH:
        switch_thread(process, ((const ThreadSwitchEvent *)payload)->thread);
        break;
    case EVENT_THREAD_EXIT:
        end_thread(process, ((const NumberEvent *)payload)->number);
        break;
    case EVENT_SIGNAL:
        enter_handler(process, payload);
        break;
    case EVENT_SIGNAL_RETURN:
        process_switch_stack(process, ((const SignalEvent *)payload)->sp, 0);
        process->last_exit = 0;
        break;
    case EVENT_OBJECT:
        load_object(process, ((const NumberEvent *)payload)->number);
        break;
    case EVENT_MAP_FILE:
        map_file(process, payload);
        break;
    case EVENT_UNMAP:
        unmap(process, payload);
        break;
    default:
        break;
    }
}

Process *process_new_blank(const Tables *tables)
{
    Process *process = g_new0(Process, 1);
    process->tables = tables;
    process_new_epoch(process);
    process->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    process->mappings = regions_new();
    process->thread_data = regions_new();
    process->stacks = g_tree_new(compare_stacks);
    process->left_stacks = g_hash_table_new(NULL, NULL);
    process->unused_stacks = g_ptr_array_new_with_free_func((GDestroyNotify)stack_free);
    return process;
}

Process *process_new(const Tables *tables)
{
    Process *process = process_new_blank(tables);
    process->running = thread_numbered(process, 0);
    run_on(process, process->running->stack);
    return process;
}

void process_free(Process *process)
{
    for (GTreeNode *node = g_tree_node_first(process->stacks); node; node = g_tree_node_next(node))
        stack_free(g_tree_node_key(node));
    g_tree_unref(process->stacks);
    g_ptr_array_unref(process->unused_stacks);
    g_hash_table_unref(process->left_stacks);
    g_hash_table_unref(process->threads);
    regions_free(process->mappings);
    regions_free(process->thread_data);
    g_free(process);
}
