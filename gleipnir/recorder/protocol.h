/* The protocol between the tool and the recorder. Both include this file; it uses no library.
 *
 * They share a Ring and a socket. The tool fills the ring's segments in turn with a trace stream,
 * mixed with the messages below, and the recorder drains them. Whoever has to wait sets its
 * `asleep` flag and reads the socket; the other side sends a byte. The socket's end tells either
 * side that the other has died.
 *
 * To ask a question the tool writes a message, publishes the segment and waits until the ring is
 * empty. The answer is then in Ring.answer, and text for Valgrind's log in Ring.log.
 *
 * A connection opens with the ring's System V id on the socket, then MESSAGE_OPEN.
 */
#ifndef GLEIPNIR_RECORDER_PROTOCOL_H
#define GLEIPNIR_RECORDER_PROTOCOL_H

#include "trace/events.h"

/* The recorder's one argument is this word, so that parts of different builds refuse each other. */
#define PROTOCOL_VERSION "gleipnir-protocol-4"
/* Leaves children and later images without a recorder. */
#define FIRST_ONLY_OPTION "--gleipnir-first-only"
/* Beside that, gives the tool a socket whose other end is a recorder already. */
#define HOST_OPTION "--" PROTOCOL_VERSION
/* Gives the place in a parallel job, as RANK,SIZE,HOST,JOB. */
#define RANK_OPTION "--gleipnir-rank"
#define RECORDER_NAME "gleipnir-recorder"

enum {
    SEGMENT_COUNT = 32, /* enough to go on while the compressor borrows a processor */
    SEGMENT_BYTES = 512 * 1024,
    MAX_RECORD_BYTES = sizeof(ExitId) + MAX_BLOCK_WORDS * sizeof(Word64),
    MAX_FUNCTION_CAPTURES = 1024,
    MAX_OBJECT_WATCHES = 256,
    MAX_CALLER_DEPTH = 64,
    MAX_ARRAY_RANK = 15,
    LOG_BYTES = 16 * 1024,
};

typedef enum {
    MESSAGE_OPEN = 0x100,  /* OpenMessage; a question */
    MESSAGE_ARGUMENT,      /* text: the next word of the command, before the first MESSAGE_OPEN */
    MESSAGE_BLOCK,         /* BlockMessage */
    MESSAGE_MAP_CODE,      /* MapCodeMessage; answered in Answer.watched */
    MESSAGE_ASK_CAPTURES,  /* AddressMessage; answered in Answer.function */
    MESSAGE_ASK_MARKERS,   /* none; answered in Answer.has_start_marker */
    MESSAGE_PREPARE_CHILD, /* none; the child's socket was sent over ours */
    MESSAGE_TRACING_ON,    /* NumberEvent: the thread */
    MESSAGE_ASK_CALLER,    /* CallerMessage; answered in Answer.caller */
    MESSAGE_ALLOCATOR,     /* AllocatorMessage */
    MESSAGE_ARRAY,         /* ArrayMessage */
    MESSAGE_NAME,          /* NameMessage */
    MESSAGE_ASK_FUNCTION,  /* AddressMessage; answered in Answer.function_name */
    MESSAGE_RENAME,        /* text: the trace's new name, without the pid; a question */
    MESSAGE_FAULT,         /* FaultMessage; a question */
    MESSAGE_RANK,          /* text: the value of RANK_OPTION, before the first MESSAGE_OPEN */
} MessageKind;

typedef struct {
    uint32_t binary;
    uint32_t instructions;
    uint32_t read_debug;
    uint32_t malloc_calls;
    uint32_t site_depth;
    uint32_t values;
    uint32_t physical_addresses;
    uint32_t counts_accesses;
    uint32_t counts_pages;
    uint32_t to_standard_output;
    uint32_t is_first_image; /* the others, after a fork or exec, never overwrite a file */
    uint32_t pid;
    int32_t family; /* the System V id of the Family */
    char path[];
} OpenMessage;

typedef struct {
    Word64 address;
    uint8_t length;
    uint8_t bytes[MAX_INSTRUCTION_BYTES];
} BlockInstruction;

/* Followed by its instructions, Steps and Exits. A step's instruction counts from the block's
 * first. Exits get ids from 1 in the order they are described. */
typedef struct {
    uint32_t instruction_count;
    uint32_t step_count;
    uint32_t exit_count;
} BlockMessage;

typedef struct {
    Word64 address;
    Word64 file_offset;
    char path[];
} MapCodeMessage;

typedef struct {
    Word64 address;
} AddressMessage;

/* See Capture in trace/tables.h. */
typedef struct {
    uint64_t pc;
    int64_t offset;
    uint16_t slot;
    uint8_t reg;
    uint8_t load_size;
    uint8_t steady;
} CaptureRequest;

/* All that is to be captured in the code [start, end). */
typedef struct {
    uint64_t start;
    uint64_t end;
    uint32_t count;
    CaptureRequest captures[MAX_FUNCTION_CAPTURES];
} FunctionAnswer;

/* How a watched function takes its arguments. */
typedef enum {
    WATCH_NONE,
    WATCH_MALLOC,           /* (size, ...) */
    WATCH_CALLOC,           /* (count, size) */
    WATCH_MEMALIGN,         /* (alignment, size) */
    WATCH_POSIX_MEMALIGN,   /* (result, alignment, size) */
    WATCH_REALLOC,          /* (block, size) */
    WATCH_REALLOCARRAY,     /* (block, count, size) */
    WATCH_FREE,             /* (block, ...) */
    WATCH_THROW,            /* the allocator, if it is running, will not return */
    WATCH_DESCRIPTOR_STORE, /* no function, but one instruction */
    WATCH_JOIN,             /* (thread, ...) */
    WATCH_TRY_JOIN,
    WATCH_FORTRAN_MARKER = 0x100,
} WatchKind;

typedef struct {
    uint64_t entry;
    uint32_t kind;
} Watch;

typedef struct {
    uint32_t count;
    Watch watches[MAX_OBJECT_WATCHES];
} WatchAnswer;

/* A chain of calls to an allocator is the chain `inner`, or none, and one more caller. */
typedef struct {
    uint32_t inner;
    Word64 pc;
} CallerMessage;

typedef struct {
    uint32_t id;
    uint32_t is_final;         /* further callers make no difference */
    uint64_t descriptor_store; /* see AllocationUse */
} CallerAnswer;

typedef enum {
    ALLOCATOR_GAVE_MALLOC,
    ALLOCATOR_GAVE_CALLOC,
    ALLOCATOR_GAVE_REALLOC,
    ALLOCATOR_MAPPED,
    ALLOCATOR_FREES,
    ALLOCATOR_REALLOCATES, /* one of the next two follows when it returns */
    ALLOCATOR_GAVE_UP_OLD,
    ALLOCATOR_KEPT_OLD,
} AllocatorAction;

typedef struct {
    uint32_t action;
    uint32_t thread;
    uint32_t chain;
    Word64 address;
    Word64 size;
} AllocatorMessage;

/* The fastest dimension comes first. The rank is 0 if the bounds could not be read. */
typedef struct {
    Word64 block;
    uint32_t chain;
    uint32_t rank;
    Word64 lower_bounds[MAX_ARRAY_RANK];
    Word64 lengths[MAX_ARRAY_RANK];
} ArrayMessage;

/* One of the naming markers of gleipnir.h. */
typedef struct {
    uint32_t code;
    Word64 address;
    Word64 size;
    char text[];
} NameMessage;

/* A fault that ends the program. The innermost frame comes first. */
typedef struct {
    uint32_t signal;
    uint32_t code;
    uint32_t frame_count;
    uint8_t bytes[16]; /* at the first pc */
    Word64 address;
    Word64 pcs[MAX_CALLER_DEPTH];
    Word64 sps[MAX_CALLER_DEPTH];
} FaultMessage;

typedef union {
    FunctionAnswer function;
    WatchAnswer watched;
    CallerAnswer caller;
    uint32_t has_start_marker;
    char function_name[MAX_MARK_BYTES];
} Answer;

/* Each side's counter has a cache line to itself. */
typedef struct {
    _Alignas(128) _Atomic uint32_t segments; /* published, or drained, so far */
    _Atomic uint32_t asleep;
} Progress;

typedef struct {
    /* Addresses in the tool. The recorder reads them only after the tool has died. */
    uint64_t cursor;        /* generated code puts its next record here */
    uint64_t limit;         /* and first asks for more room if the cursor is past this */
    uint64_t parked_cursor; /* the ring's cursor, while tracing is off and `cursor` is elsewhere */
    uint64_t tool_address;  /* of this structure */

    Progress tool;
    Progress recorder;
    _Alignas(128) uint32_t lengths[SEGMENT_COUNT];
    int32_t tool_processor; /* where it last filled a segment, or -1 */
    Answer answer;
    char log[LOG_BYTES];
    _Atomic uint32_t has_warning; /* which the tool prints without having asked */
    char warning[LOG_BYTES];
    _Alignas(4096) uint8_t segments[SEGMENT_COUNT][SEGMENT_BYTES];
    uint8_t overread[4096]; /* readers may load a word past a record's end */
} Ring;

/* What all the tools of one run have mapped. Pages that nobody touches cost nothing. */
typedef struct {
    _Atomic int32_t failed_pid;
    _Alignas(4096) uint8_t section_store[24 << 20]; /* for the recorders; see DebugOptions */
} Family;

#endif
