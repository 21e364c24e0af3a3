/* The recorder: drains the tool's ring, adds debug information and hands the trace to a sink. */
#ifndef GLEIPNIR_RECORDER_RECORDER_H
#define GLEIPNIR_RECORDER_RECORDER_H

#include "trace/address_map.h"
#include "trace/sink.h"

/* A process that takes the trace itself, so that no file is written. Its tool has HOST_OPTION. */
typedef struct Host Host;

struct Host {
    /* The arguments last as long as the recorder. The sink gets no Output. */
    Sink *(*make_sink)(Host *host, Tables *tables, VariableFinder finder,
                       const char *const *command);
};

typedef struct Recorder Recorder;

/* Waits for the tool's ring, and returns NULL if none comes. It lasts until the process ends.
 * Without a host it writes the trace, and exits if that fails. */
Recorder *recorder_new(int socket, Host *host);

/* Takes one message, one event, or some records. Returns false once the trace is over. */
bool recorder_step(Recorder *recorder);

/* Whether most of the ring is empty. */
bool recorder_is_starved(const Recorder *recorder);

#endif
