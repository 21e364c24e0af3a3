#include "trace/binary/heap_codec.h"

#include "trace/binary/encoder.h"

/* The first byte, above the operation. */
enum {
    OPERATION_MASK = 15,
    IS_QUIET = 16,
    HAS_THREAD = 32,
    FROM_OTHER_ADDRESS = 64,
    IN_UNITS = 128,
    UNIT = 16,
};

static bool makes_block(uint32_t operation)
{
    return operation <= BLOCK_REALLOC;
}

void heap_event_encode(HeapHistory *history, const BlockEvent *event, GString *bytes)
{
    bool other = zigzag(event->address - history->addresses[1]) <
                 zigzag(event->address - history->addresses[0]);
    int64_t distance = (int64_t)(event->address - history->addresses[other]);
    bool in_units = distance % UNIT == 0;
    bool has_thread = event->thread != history->thread;
    g_string_append_c(bytes, (char)(event->operation | (event->is_quiet ? IS_QUIET : 0) |
                                    has_thread * HAS_THREAD | other * FROM_OTHER_ADDRESS |
                                    in_units * IN_UNITS));
    if (has_thread)
        append_uleb(bytes, history->thread = event->thread);
    append_uleb(bytes, zigzag(in_units ? distance / UNIT : distance));
    history->addresses[!makes_block(event->operation)] = event->address;
    if (event->operation == BLOCK_FREE)
        return;

    uint32_t *instance = &history->instances[event->variable % RECENT_VARIABLES];
    append_uleb(bytes, event->size);
    append_uleb(bytes, event->variable);
    append_uleb(bytes, zigzag((uint64_t)event->instance - *instance));
    *instance = event->instance;
    if (!makes_block(event->operation))
        append_uleb(bytes, event->address - event->origin);
}

bool heap_event_decode(HeapHistory *history, const Tables *tables, Cursor *cursor,
                       BlockEvent *event)
{
    unsigned first = cursor_unsigned(cursor, 1);
    if (first & HAS_THREAD)
        history->thread = cursor_uleb(cursor);
    *event = (BlockEvent){.operation = first & OPERATION_MASK,
                          .is_quiet = !!(first & IS_QUIET),
                          .thread = history->thread};
    event->address = history->addresses[!!(first & FROM_OTHER_ADDRESS)] +
                     unzigzag(cursor_uleb(cursor)) * (first & IN_UNITS ? UNIT : 1);
    history->addresses[!makes_block(event->operation)] = event->address;
    if (event->operation == BLOCK_FREE)
        return !cursor->failed;

    event->size = cursor_uleb(cursor);
    event->variable = cursor_uleb(cursor);
    event->instance = history->instances[event->variable % RECENT_VARIABLES] +=
        unzigzag(cursor_uleb(cursor));
    if (!makes_block(event->operation))
        event->origin = event->address - cursor_uleb(cursor);
    return !cursor->failed && event->variable < tables->variables.count;
}
