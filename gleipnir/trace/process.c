#include "trace/process.h"

#include "trace/process_stacks.h"

enum {
    THREAD_DESCRIPTOR_BYTES = 0x900 /* glibc's, above the thread pointer */
};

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

Exit cut_exit(const Tables *tables, const CutEvent *cut)
{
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
    Exit exit = cut_exit(tables, cut);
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
        stacks_begin_thread(process, thread);
        g_hash_table_insert(process->threads, GUINT_TO_POINTER(number), thread);
    }
    return thread;
}

static void switch_thread(Process *process, uint32_t number)
{
    stack_park(process->stack, process_current_instruction(process));
    stacks_resume_thread(process, thread_numbered(process, number));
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
    set_thread_data(process, thread, 0);
    stacks_end_thread(process, thread);
    g_hash_table_remove(process->threads, GUINT_TO_POINTER(number));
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
    if (!thread->own_stack->end)
        stacks_move(process, thread->own_stack, layout->stack_start, layout->stack_end);
    set_thread_data(process, thread, 0);
    if (layout->thread_pointer && !process->tls_bytes)
        process->tls_bytes = static_tls_bytes(process);
    thread->thread_pointer = layout->thread_pointer;
    set_thread_data(process, thread, thread->number);
}

static void set_thread_block(Process *process, const ThreadBlockEvent *block)
{
    uint32_t object = regions_find(process->mappings, block->in_object, &EXTENT_ALL);
    regions_set(process->thread_blocks, block->range.start, block->range.end,
                object == PLAIN_FILE ? 0 : object);
    process_new_epoch(process);
}

static void add_unwound_frames(Process *process, const Event *event)
{
    uint32_t running = process->running->number;
    switch_thread(process, ((const FramesEvent *)event_payload(event))->thread);
    stacks_add_frames(process, event);
    switch_thread(process, running);
}

static void add_unwound_value(Process *process, const FrameValueEvent *event)
{
    uint32_t running = process->running->number;
    switch_thread(process, event->thread);
    uint32_t function = process->tables->instructions.rows[process->stopped_at].function;
    stack_capture(process->stack, (CapturedValue){function, (uint16_t)event->slot, event->value});
    switch_thread(process, running);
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
        stacks_forget_left(process);
        break;
    case EVENT_FRAMES:
        add_unwound_frames(process, event);
        break;
    case EVENT_FRAME_VALUE:
        add_unwound_value(process, payload);
        break;
    case EVENT_STACK_BOUNDS:
        stacks_set_bounds(process, payload);
        break;
    case EVENT_THREAD_BLOCK:
        set_thread_block(process, payload);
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
        stacks_enter_handler(process, payload);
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
    process->thread_blocks = regions_new();
    stacks_init(process);
    return process;
}

Process *process_new(const Tables *tables)
{
    Process *process = process_new_blank(tables);
    stacks_resume_thread(process, thread_numbered(process, 0));
    return process;
}

void process_free(Process *process)
{
    stacks_deinit(process);
    g_hash_table_unref(process->threads);
    regions_free(process->mappings);
    regions_free(process->thread_data);
    regions_free(process->thread_blocks);
    g_free(process);
}
