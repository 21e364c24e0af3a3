#include "trace/stack.h"

enum {
    INITIAL_FRAMES = 16
};

Stack *stack_new(void)
{
    Stack *stack = g_new0(Stack, 1);
    stack->top = stack->frames = g_new0(Frame, INITIAL_FRAMES);
    stack->last = stack->frames + INITIAL_FRAMES - 1;
    *stack->top = (Frame){.cfa = UINT64_MAX, .key = 1, .shape = UNKNOWN_FRAME_SHAPE};
    stack->values = g_array_new(FALSE, FALSE, sizeof(CapturedValue));
    return stack;
}

void stack_free(Stack *stack)
{
    g_slist_free_full(stack->outgrown_frames, g_free);
    g_array_unref(stack->values);
    g_free(stack->frames);
    g_free(stack);
}

void stack_grow(Stack *stack)
{
    size_t count = stack->top - stack->frames + 1;
    Frame *frames = g_new0(Frame, 2 * count);
    for (size_t i = 0; i < count; i++) {
        frames[i] = stack->frames[i];
        stack->frames[i].key = 0;
    }
    stack->outgrown_frames = g_slist_prepend(stack->outgrown_frames, stack->frames);
    stack->frames = frames;
    stack->top = frames + count - 1;
    stack->last = frames + 2 * count - 1;
}

void stack_clear(Stack *stack)
{
    stack_unwind(stack, UINT64_MAX - 1);
    if (stack->is_parked)
        stack_push(stack, 0, 0);
}

void stack_park(Stack *stack, uint32_t instruction)
{
    if (!stack->is_parked)
        stack_push(stack, 0, instruction);
    stack->is_parked = true;
}

void stack_unpark(Stack *stack)
{
    stack_unwind(stack, 0);
    stack->is_parked = false;
}

const CapturedValue *stack_captured(const Stack *stack, const Frame *frame, uint32_t function,
                                    uint32_t slot)
{
    uint32_t end = frame == stack->top ? stack->value_count : frame[1].first_value;
    for (uint32_t i = frame->first_value; i < end; i++) {
        const CapturedValue *value = &g_array_index(stack->values, CapturedValue, i);
        if (value->function == function && value->slot == slot)
            return value;
    }
    return NULL;
}

static uint64_t share_of_shape(const Frame *frame, const CapturedValue *value)
{
    uint64_t hash = (value->value - frame->cfa + ((uint64_t)value->slot << 48)) * HASH_MULTIPLIER;
    return (hash ^ hash >> 31) << 1;
}

void stack_capture(Stack *stack, CapturedValue value)
{
    Frame *frame = stack->top;
    if (frame == stack->frames)
        return;
    CapturedValue *slot = (CapturedValue *)stack_captured(stack, frame, value.function, value.slot);
    if (slot) {
        frame->shape -= share_of_shape(frame, slot);
        *slot = value;
    } else {
        g_array_set_size(stack->values, stack->value_count++);
        g_array_append_val(stack->values, value);
    }
    frame->shape += share_of_shape(frame, &value);
}

const Frame *stack_frame_holding(const Stack *stack, uint64_t address)
{
    const Frame *low = stack->frames;
    const Frame *high = stack->top;
    while (low < high) {
        const Frame *middle = high - (high - low) / 2;
        if (middle->cfa > address)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
