/* Deals what runs out to one sequence, or to one for each thread or core, each with its file. */
#ifndef GLEIPNIR_CLI_FLOW_SEQUENCES_H
#define GLEIPNIR_CLI_FLOW_SEQUENCES_H

#include "cli/command.h"
#include "cli/flow/executed.h"

extern const GOptionEntry sequence_options[];

bool sequence_options_are_given(void);

typedef struct Sequences Sequences;

/* From the parsed options. A bad value is bad usage. `name` is the output's, or NULL. */
Sequences *sequences_new(const FlowFormat *format, const char *name, char **traces);

/* Frees them. Returns whether all was written, and says why not. */
bool sequences_close(Sequences *sequences);

/* Once the trace has opened: a single output exists even if nothing runs. */
void sequences_begin(Sequences *sequences);

/* Whether it must see every switch from the trace's start. */
bool sequences_need_switches(const Sequences *sequences);

/* The sequence that the thread now runs in, with any switch to it marked. NULL once writing has
 * failed. `processor` is the recorded one, or UNKNOWN_CORE. */
Sequence *sequences_enter(Sequences *sequences, uint32_t thread, int processor);

/* Each sequence marks it before it goes on. */
void sequences_note_gap(Sequences *sequences);
void sequences_note_exit(Sequences *sequences, uint32_t thread);

#endif
