/* A trace in one format, behind the reader. To add a format, implement this. */
#ifndef GLEIPNIR_READER_SOURCE_H
#define GLEIPNIR_READER_SOURCE_H

#include "gleipnir_reader.h"
#include "names/replay.h"
#include "reader/input.h"
#include "trace/extent.h"
#include "trace/job.h"
#include "trace/tables.h"

/* What a trace says about itself. Fields stay 0 if it does not say. */
typedef struct {
    const char *format; /* such as "binary" or "lackey" */
    uint32_t version;
    uint32_t pid;
    uint32_t program; /* its row of the objects, once it is loaded */
    Extent main_stack;
    const char *id;
    const char *const *command; /* ends in NULL */
    JobPlace place;
    bool has_instructions; /* for text, this turns true at the first one */
    bool marks_its_end;    /* so that a trace without its end was cut short */
    bool has_ended;        /* the end mark has been read */
} TraceFacts;

/* Takes a binary trace's records itself, which saves making accesses of them. */
typedef struct Runner Runner;
struct Runner {
    /* Before the first record, and after each jump or loss. */
    void (*start)(Runner *runner, Namer *namer);
    /* As replay_records(). The count becomes the batch's, which has no accesses. */
    const uint8_t *(*run)(Runner *runner, const uint8_t *at, const uint8_t *end, size_t *count);
    /* Before the namer goes, and whenever a read returns 0. */
    void (*settle)(Runner *runner);
};

typedef struct Source Source;

/* An access's `site` is a row of tables->steps and its `variable` a row of tables->variables. Rows
 * may appear with any batch. */
struct Source {
    Tables *tables;
    TraceFacts facts;
    uint64_t instructions; /* up to the end of the last batch */
    uint64_t gaps;         /* how often tracing was seen to stop so far; binary traces only */
    uint64_t stop;         /* see gleipnir_stop_at(); the reader sets it */
    bool is_ahead;   /* a hint: the caller waits for another thread, which needs its processor */
    bool is_starved; /* a hint to the caller: the source waits for the program, which needs one */
    Merging merging; /* of a binary trace; to be set before the first read */
    /* Likewise, or NULL. It is used if the trace is read whole. No seek or stop may follow. */
    Runner *runner;

    /* As gleipnir_read() and gleipnir_seek(). A trace that was cut short fails once, at its end. */
    int (*read)(Source *source, gleipnir_batch *batch, GError **error);
    bool (*seek)(Source *source, uint64_t instructions, GError **error);

    /* Fills the facts that stand at the start, and reads no accesses. May be NULL. */
    void (*read_facts)(Source *source);

    /* The end of the access's text line, from the kind on, as in "GS cells[2].links[0]": escaped,
     * and empty if there is no name. Lasts until the next call. */
    const char *(*label)(Source *source, const gleipnir_access *access, size_t *length);

    /* Stores the rows of instructions that made the calls, innermost first. May be NULL. */
    size_t (*callers)(const Source *source, const gleipnir_access *access, uint32_t *calls,
                      size_t capacity);

    /* How many accesses of the batch, from this one on, surely have the same callers. */
    size_t (*same_callers)(const Source *source, const gleipnir_access *access);

    /* Set if names follow from the tables alone, so that names/text_writer.h can write them. */
    bool has_typed_variables;

    void (*free)(Source *source);
};

/* Each borrows the input, which the reader closes afterwards. */
bool input_is_binary_trace(Input *input);
Source *binary_source_new(Input *input, unsigned flags, GError **error);
Source *text_source_new(Input *input, bool with_instructions, GError **error);

/* More flags for gleipnir_open(). */
enum {
    READER_INSTRUCTIONS_IN_TEXT = 0x100, /* deliver a text trace's, but not a binary one's */
    READER_WITHOUT_BLOCK_EVENTS = 0x200, /* a binary trace need not spell them */
};

/* For the subcommands, which need more than the public interface. NULL if opening failed. */
Source *reader_source(const gleipnir_reader *reader);
Input *reader_input(const gleipnir_reader *reader);

/* It takes over the source, and has no input. */
gleipnir_reader *reader_of_source(Source *source);

#endif
