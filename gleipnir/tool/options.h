/* The tool's command-line options. */
#ifndef GLEIPNIR_TOOL_OPTIONS_H
#define GLEIPNIR_TOOL_OPTIONS_H

#include "tool/core.h"

typedef enum {
    FROM_START_AUTO,
    FROM_START_YES,
    FROM_START_NO
} FromStart;

typedef struct {
    const HChar *out_file; /* before %p and %q are expanded */
    Bool to_standard_output;
    Bool binary;
    FromStart from_start;
    Bool instructions;
    Bool read_debug;
    Bool malloc_calls;
    Long site_depth;
    Bool after_exec;
} Options;

extern Options options;

/* The tool passes this to the tool that follows an exec. */
#define AFTER_EXEC_OPTION "--gleipnir-after-exec"

void options_register(void);

#endif
