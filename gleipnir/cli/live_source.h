/* The trace of a running program. This process is its recorder, and replays the tool's ring in
 * place. */
#ifndef GLEIPNIR_CLI_LIVE_SOURCE_H
#define GLEIPNIR_CLI_LIVE_SOURCE_H

#include "reader/source.h"

typedef struct LiveSource LiveSource;

/* Returns NULL if the tool ends before its trace begins. Like a recorder, it lasts until the
 * process ends. The flags are those of gleipnir_open(), and the name is for messages. */
LiveSource *live_source_new(int socket, unsigned flags, const char *name);
Source *live_source_base(LiveSource *live);

/* After the source is freed: serves the tool until the program ends. */
void live_source_finish(LiveSource *live);

#endif
