/* The traces that a command line names: files, standard input, or a run of a program. */
#ifndef GLEIPNIR_CLI_TRACES_H
#define GLEIPNIR_CLI_TRACES_H

#include "analysis/stream.h"
#include "cli/command.h"

#define TRACE_OPERANDS "TRACE... | -- PROGRAM [ARGUMENT...]"
#define TRACE_DETAILS                                                                              \
    "A TRACE is binary, text, lackey or din, plain or compressed; - is standard input.\n"          \
    "After --, the program is recorded and read in one go, with any tool options given,\n"         \
    "and its standard output goes to standard error."

typedef struct {
    gleipnir_reader *reader;
    const char *name;
    const char *path;
    bool is_damaged;
    bool is_read_again; /* so its damage is no news */
    unsigned reads;
} Trace;

/* Returns false on a failure that leaves no point in going on. */
typedef bool (*TraceVisitor)(Trace *trace, void *data);

/* Beside those of gleipnir_open(): what comes through a pipe is first kept in a temporary file, so
 * that trace_again() works. */
enum {
    TRACE_TWICE = 0x10000,
    TRACE_PACKED = 0x20000 /* a running program's is packed as a file would be, and has an Input */
};

/* Opens each with these flags of gleipnir_open(). Returns the exit status. */
int traces_visit(const Arguments *arguments, unsigned flags, TraceVisitor visit, void *data);

/* The same trace from its start. The caller closes its reader. On failure, says why and gives none.
 */
Trace trace_again(const Trace *trace, unsigned flags);

/* Returns false at the end. Reports damage and goes on past it, and shows progress. */
bool trace_read(Trace *trace, gleipnir_batch *batch);

/* Feeds the whole trace, opened with stream_reader_flags(), to the stage and finishes it. The
 * caller frees the stream, which holds the owners. */
Stream *trace_stream(Trace *trace, const StreamOptions *options, Stage *stage);

/* Says what an analysis that asked for these details had to do without. */
void trace_say_what_it_lacks(const Trace *trace, const Owners *owners, unsigned details);

/* The same as text, or NULL if it lacks nothing. The caller frees it. */
char *trace_spell_what_it_lacks(const Trace *trace, const Owners *owners, unsigned details);

/* Says why the reader's last call failed. */
void trace_report_damage(Trace *trace);

#endif
