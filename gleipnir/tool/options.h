/* The tool's command-line options. */
#ifndef GLEIPNIR_TOOL_OPTIONS_H
#define GLEIPNIR_TOOL_OPTIONS_H

#include "tool/core.h"

typedef enum {
    FROM_START_AUTO,
    FROM_START_YES,
    FROM_START_NO
} FromStart;

/* One word of a list option. */
typedef struct Pattern {
    struct Pattern *next;
    const HChar *option;
    const HChar *text;
    Bool has_matched;
} Pattern;

/* A count is 0 if it was not given. */
typedef struct {
    const HChar *out_file; /* before %p and %q are expanded */
    Bool to_standard_output;
    Bool binary;
    FromStart from_start;
    Bool instructions;
    Bool read_debug;
    Bool malloc_calls;
    Long site_depth;
    Bool values;
    Bool physical_addresses;
    Bool pages;
    ULong stack_offset;
    ULong trace_after;
    ULong trace_for;
    ULong trace_every;
    ULong abort_at;
    ULong flush_at;
    Pattern *traced_functions;
    Pattern *ignored_functions;
    Pattern *final_functions;
    Pattern *ignored_objects;
    Bool first_only;
    const HChar *rank; /* NULL unless RANK_OPTION gave one */
    Long host_socket;  /* 0 unless HOST_OPTION gave one */
    Long family_key;   /* 0 unless this image follows an exec */
} Options;

extern Options options;

/* The tool passes this, with its family's key, to the tool that follows an exec. */
#define AFTER_EXEC_OPTION "--gleipnir-after-exec"

void options_register(void);

/* Ends the run if some options do not go together. */
void options_check(void);

static inline Bool options_have_window(void)
{
    return options.trace_after || options.trace_for;
}

#endif
