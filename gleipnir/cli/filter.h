/* The options that choose part of a trace, and reading through them. */
#ifndef GLEIPNIR_CLI_FILTER_H
#define GLEIPNIR_CLI_FILTER_H

#include "cli/traces.h"

extern const GOptionEntry filter_options[];

typedef struct Filter Filter;

/* From the parsed options. A bad value is bad usage. */
Filter *filter_new(void);
void filter_free(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

/* What to open traces with. */
unsigned filter_reader_flags(const Filter *filter);

/* Goes to the start of the range. Call it once for each trace. */
void filter_start(Filter *filter, Trace *trace);

/* As trace_read(), but a batch may come in parts, which share its count of instructions. */
bool filter_read(Filter *filter, gleipnir_batch *batch);

/* For a caller that reads the trace itself, in place of those two. */
void filter_attach(Filter *filter, Trace *trace);
void filter_range(const Filter *filter, uint64_t *from, uint64_t *to);
bool filter_keeps_thread(const Filter *filter, uint32_t thread);
bool filter_keeps_site(Filter *filter, uint32_t site);
bool filter_chooses_accesses(const Filter *filter);

/* Explains an empty result, if a list of patterns has matched no name. */
void filter_report_unmatched(const Filter *filter);

#endif
