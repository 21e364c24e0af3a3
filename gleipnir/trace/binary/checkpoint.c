#include "trace/binary/checkpoint.h"

#include "trace/binary/encoder.h"

enum {
    STACK_IS_GROWING = 1,
    STACK_IS_PARKED = 2,
    STACK_WAS_LEFT = 4
};

static void encode_regions(const Regions *regions, GString *bytes)
{
    for (const Region *region = regions_next(regions, 0); region;
         region = regions_next(regions, region->end)) {
        append_uleb(bytes, region->value);
        append_uleb(bytes, region->start);
        append_uleb(bytes, region->end - region->start);
    }
    append_uleb(bytes, 0);
}

static void encode_frames(const Stack *stack, GString *bytes)
{
    append_uleb(bytes, stack->top - stack->frames);
    for (const Frame *frame = stack->frames + 1; frame <= stack->top; frame++) {
        uint32_t end = frame == stack->top ? stack->value_count : frame[1].first_value;
        append_uleb(bytes, frame[-1].cfa - frame->cfa);
        append_uleb(bytes, frame->call);
        append_uleb(bytes, end - frame->first_value);
        for (uint32_t i = frame->first_value; i < end; i++) {
            const CapturedValue *value = &g_array_index(stack->values, CapturedValue, i);
            append_uleb(bytes, value->function);
            append_uleb(bytes, value->slot);
            append_uleb(bytes, value->value);
        }
    }
}

static uint32_t number_of(GHashTable *numbers, const Stack *stack)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, stack));
}

void checkpoint_encode(const Process *process, GString *bytes)
{
    append_uleb(bytes, process->pid);
    append_uleb(bytes, process->entry_point);
    append_uleb(bytes, process->program);
    append_uleb(bytes, process->tls_bytes);
    append_uleb(bytes, process_current_instruction(process));
    encode_regions(process->mappings, bytes);
    encode_regions(process->thread_data, bytes);
    encode_regions(process->thread_blocks, bytes);

    /* Highest first, so that a stack follows the one that it lies in. */
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    append_uleb(bytes, g_tree_nnodes(process->stacks));
    for (GTreeNode *node = g_tree_node_last(process->stacks); node;
         node = g_tree_node_previous(node)) {
        Stack *stack = g_tree_node_key(node);
        append_uleb(bytes, stack->start);
        append_uleb(bytes, stack->end);
        append_uleb(bytes, stack->is_growing * STACK_IS_GROWING |
                               stack->is_parked * STACK_IS_PARKED |
                               g_hash_table_contains(process->left_stacks, stack) * STACK_WAS_LEFT);
        append_uleb(bytes, stack->thread);
        append_uleb(bytes, number_of(numbers, stack->outer));
        encode_frames(stack, bytes);
        g_hash_table_insert(numbers, stack, GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    }

    append_uleb(bytes, g_hash_table_size(process->threads));
    g_autoptr(GList) threads = g_hash_table_get_values(process->threads);
    for (const GList *link = threads; link; link = link->next) {
        const Thread *thread = link->data;
        append_uleb(bytes, thread->number);
        append_uleb(bytes, thread->thread_pointer);
        append_uleb(bytes, number_of(numbers, thread->own_stack));
        append_uleb(bytes, number_of(numbers, thread->stack));
    }
    append_uleb(bytes, process->running->number);
}

static uint64_t read_below(Cursor *cursor, uint64_t limit)
{
    uint64_t value = cursor_uleb(cursor);
    if (value < limit)
        return value;
    *cursor = (Cursor){.failed = true};
    return 0;
}

static void decode_regions(Cursor *cursor, Regions *regions, uint64_t value_limit)
{
    for (uint32_t value; (value = cursor_uleb(cursor));) {
        uint64_t start = cursor_uleb(cursor);
        uint64_t size = cursor_uleb(cursor);
        if (value < value_limit || value == PLAIN_FILE)
            regions_set(regions, start, start + size, value);
    }
}

static void decode_frames(Cursor *cursor, const Tables *tables, Stack *stack)
{
    for (uint64_t count = cursor_uleb(cursor); count && !cursor->failed; count--) {
        uint64_t cfa = (stack->top->cfa - cursor_uleb(cursor)) & INT64_MAX;
        stack_push(stack, cfa, read_below(cursor, tables->instructions.count));
        for (uint64_t values = read_below(cursor, UINT16_MAX); values && !cursor->failed;
             values--) {
            CapturedValue value = {.function = cursor_uleb(cursor)};
            value.slot = cursor_uleb(cursor);
            value.value = cursor_uleb(cursor);
            stack_capture(stack, value);
        }
    }
}

/* `stacks` holds NULL, then those read so far. */
static Stack *read_stack_number(Cursor *cursor, const GPtrArray *stacks)
{
    return g_ptr_array_index(stacks, read_below(cursor, stacks->len));
}

static void decode_stack(Cursor *cursor, Process *process, GPtrArray *stacks)
{
    Stack *stack = stack_new();
    stack->start = cursor_uleb(cursor);
    stack->end = cursor_uleb(cursor) & INT64_MAX;
    uint64_t flags = cursor_uleb(cursor);
    stack->is_growing = flags & STACK_IS_GROWING;
    stack->is_parked = flags & STACK_IS_PARKED;
    stack->thread = cursor_uleb(cursor);
    stack->outer = read_stack_number(cursor, stacks);
    decode_frames(cursor, process->tables, stack);
    if (flags & STACK_WAS_LEFT)
        g_hash_table_add(process->left_stacks, stack);
    g_tree_insert(process->stacks, stack, NULL);
    g_ptr_array_add(stacks, stack);
}

static void decode_thread(Cursor *cursor, Process *process, const GPtrArray *stacks)
{
    Thread thread = {.number = cursor_uleb(cursor)};
    thread.thread_pointer = cursor_uleb(cursor);
    thread.own_stack = read_stack_number(cursor, stacks);
    thread.stack = read_stack_number(cursor, stacks);
    if (thread.own_stack && thread.stack && thread.own_stack->thread == thread.number)
        g_hash_table_insert(process->threads, GUINT_TO_POINTER(thread.number),
                            g_memdup2(&thread, sizeof thread));
    else
        *cursor = (Cursor){.failed = true};
}

Process *checkpoint_decode(const Tables *tables, Bytes bytes)
{
    Cursor cursor = cursor_at(bytes, 0);
    Process *process = process_new_blank(tables);
    process->pid = cursor_uleb(&cursor);
    process->entry_point = cursor_uleb(&cursor);
    process->program = read_below(&cursor, tables->objects.count);
    process->tls_bytes = cursor_uleb(&cursor);
    process->stopped_at = read_below(&cursor, tables->instructions.count);
    decode_regions(&cursor, process->mappings, tables->objects.count);
    decode_regions(&cursor, process->thread_data, UINT32_MAX);
    decode_regions(&cursor, process->thread_blocks, tables->objects.count);

    g_autoptr(GPtrArray) stacks = g_ptr_array_new();
    g_ptr_array_add(stacks, NULL);
    for (uint64_t count = cursor_uleb(&cursor); count && !cursor.failed; count--)
        decode_stack(&cursor, process, stacks);
    for (uint64_t count = cursor_uleb(&cursor); count && !cursor.failed; count--)
        decode_thread(&cursor, process, stacks);

    process->running = process_thread(process, cursor_uleb(&cursor));
    if (cursor.failed || !process->running) {
        process_free(process);
        return NULL;
    }
    process->stack = process->running->stack;
    process_note_stack(process);
    return process;
}
