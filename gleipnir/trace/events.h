/* Events: everything in a trace stream that is not the run of a block.
 *
 * A stream is a sequence of records (see code.h) and events. An event starts with a zero where a
 * record has its exit id. The tool includes this file, so it uses no library.
 */
#ifndef GLEIPNIR_TRACE_EVENTS_H
#define GLEIPNIR_TRACE_EVENTS_H

#include "trace/code.h"

/* Each kind, from 1, and the least size of its payload. Stored traces hold these numbers. */
#define FOR_EACH_EVENT(X)                                                                          \
    X(EVENT_START, sizeof(StartEvent)) /* in a forked child, it ends the parent's state */         \
    X(EVENT_END, 0)                                                                                \
    X(EVENT_TRACING_OFF, 0) /* what the stacks hold is unknown until EVENT_FRAMES */               \
    X(EVENT_FRAMES, sizeof(FramesEvent))                                                           \
    X(EVENT_CUT, sizeof(CutEvent))                                                                 \
    X(EVENT_THREAD_CREATE, sizeof(ThreadCreateEvent))                                              \
    X(EVENT_THREAD_LAYOUT, sizeof(ThreadLayoutEvent))                                              \
    X(EVENT_THREAD_SWITCH, sizeof(ThreadSwitchEvent))                                              \
    X(EVENT_THREAD_EXIT, sizeof(NumberEvent)) /* the thread */                                     \
    X(EVENT_SIGNAL, sizeof(SignalEvent))      /* a handler is about to run */                      \
    X(EVENT_SIGNAL_RETURN, sizeof(SignalEvent))                                                    \
    X(EVENT_FORK, sizeof(NumberEvent))   /* the child's pid */                                     \
    X(EVENT_OBJECT, sizeof(NumberEvent)) /* the row of an object that was loaded */                \
    X(EVENT_MAP_FILE, sizeof(RangeEvent))                                                          \
    X(EVENT_UNMAP, sizeof(RangeEvent))                                                             \
    X(EVENT_MARK_TEXT, 1) /* text, ending in NUL */                                                \
    X(EVENT_MARK_COUNT, sizeof(MarkCountEvent))                                                    \
    X(EVENT_BLOCK, sizeof(BlockEvent))                                                             \
    X(EVENT_FRAME_VALUE, sizeof(FrameValueEvent))                                                  \
    X(EVENT_STACK_BOUNDS, sizeof(RangeEvent)) /* of the stack that was just switched to */         \
    X(EVENT_THREAD_BLOCK, sizeof(ThreadBlockEvent))                                                \
    X(EVENT_SYSCALL, sizeof(SyscallEvent)) /* it is about to be made */                            \
    X(EVENT_WAKE, sizeof(FutexEvent))      /* likewise */                                          \
    X(EVENT_WOKEN, sizeof(FutexEvent))     /* a wait has ended by a wake-up */                     \
    X(EVENT_JOIN, sizeof(JoinEvent))                                                               \
    X(EVENT_COUNTERS, sizeof(CountersEvent))                                                       \
    X(EVENT_PAGES, sizeof(PagesEvent))

typedef enum {
    EVENT_NONE,
#define X(kind, least_size) kind,
    FOR_EACH_EVENT(X)
#undef X
    EVENT_KIND_COUNT,
} EventKind;

enum {
    MAX_MARK_BYTES = 4096
};

typedef struct {
    ExitId zero;
    uint32_t kind;
    uint32_t size; /* of the payload, a multiple of 4 */
} Event;

typedef struct {
    uint32_t pid;
    uint32_t forking_thread; /* its number in the parent, or 0; here it becomes thread 1 */
    Word64 entry_point;
} StartEvent;

typedef struct {
    uint32_t number;
} NumberEvent;

typedef struct {
    Word64 start;
    Word64 end;
} RangeEvent;

typedef struct {
    Word64 cfa;
    Word64 pc;
    Word64 sp;
    Word64 bp;
    uint32_t instruction; /* the row for pc, filled in by the recorder */
} UnwoundFrame;

typedef enum {
    FRAMES_AT_START,   /* of tracing; they replace the thread's frames */
    FRAMES_CONTINUED,  /* they lie inside those of the event before */
    FRAMES_AT_LANDING, /* on another stack; they replace its frames unless the innermost is known */
} FramesOccasion;

/* A thread's live frames, outermost first. A deep stack takes several events. */
typedef struct {
    uint32_t thread;
    uint32_t occasion;
    Word64 sp;
    UnwoundFrame frames[];
} FramesEvent;

/* What a capture would have left in the innermost frame that was just announced. */
typedef struct {
    uint32_t thread;
    uint32_t slot;
    Word64 value;
} FrameValueEvent;

/* One thread's copy of a library's thread-local variables. */
typedef struct {
    Word64 in_object; /* any address in the library; 0 if the block is gone */
    RangeEvent range;
} ThreadBlockEvent;

/* A block that faulted at pc on its way to an exit. Words of later steps are meaningless. */
typedef struct {
    ExitId exit;
    Word64 pc;
    Word64 words[];
} CutEvent;

typedef struct {
    uint32_t parent;
    uint32_t child;
} ThreadCreateEvent;

typedef struct {
    uint32_t thread;
    Word64 stack_start; /* equal to stack_end if the stack's size is unknown */
    Word64 stack_end;
    Word64 thread_pointer;
} ThreadLayoutEvent;

typedef struct {
    uint32_t thread;
    uint32_t cpu;
    Word64 nanoseconds; /* since the process started */
} ThreadSwitchEvent;

typedef struct {
    uint32_t number;
    Word64 sp;        /* where the handler starts, or where the interrupted code resumes */
    RangeEvent stack; /* the alternate stack, if the handler moves to it */
} SignalEvent;

typedef struct {
    uint32_t mark; /* 0 for A */
    Word64 count;
} MarkCountEvent;

typedef struct {
    uint32_t thread;
    uint32_t number;
} SyscallEvent;

typedef struct {
    uint32_t thread;
    Word64 address;
} FutexEvent;

/* What the thread does from here on follows the exit of the other. */
typedef struct {
    uint32_t thread;
    uint32_t joined;
} JoinEvent;

/* These two count from the trace's start. The recorder fills them in. */
typedef struct {
    Word64 accesses[STEP_MODIFY + 1];
} CountersEvent;

typedef struct {
    Word64 count;
} PagesEvent;

typedef enum {
    BLOCK_MALLOC, /* each of these three replaces a block that starts at the same address */
    BLOCK_CALLOC,
    BLOCK_REALLOC,
    BLOCK_FREE,     /* has only an address */
    BLOCK_RELEASED, /* changes nothing: the line for a block that was taken out quietly */
    BLOCK_MAP,
    BLOCK_UNMAP,
    BLOCK_NAME_RANGE,
    BLOCK_FORGET_RANGE,
} BlockOperation;

typedef struct {
    uint16_t operation;
    uint16_t is_quiet; /* it has no line in a text trace */
    uint32_t thread;
    Word64 address;
    Word64 size;
    Word64 origin; /* from BLOCK_RELEASED on: where offsets count from */
    uint32_t variable;
    uint32_t instance;
} BlockEvent;

static inline const void *event_payload(const Event *event)
{
    return event + 1;
}

static inline uint32_t event_padded_size(uint64_t size)
{
    return (size + 3) & ~3U;
}

/* The length of the flexible array that ends a payload. */
#define EVENT_ARRAY_LENGTH(event, Payload, array)                                                  \
    (((event)->size - sizeof(Payload)) / sizeof(((Payload *)0)->array[0]))

#endif
