/* The tool's side of the ring; see recorder/protocol.h. If the recorder is gone, whichever call
 * notices ends the run with the recorder's message. */
#ifndef GLEIPNIR_TOOL_RING_H
#define GLEIPNIR_TOOL_RING_H

#include "recorder/protocol.h"
#include "tool/core.h"

extern Ring *const ring;

/* As a socket, it drops all that is sent. */
enum {
    NO_RECORDER = -1
};

/* Maps a fresh ring, always at the same address, and gives it to the recorder at the socket. */
void ring_connect(Int socket);
Bool ring_has_recorder(void);

/* Sends the recorder a descriptor, which the caller still owns. */
void ring_send_descriptor(Int descriptor);

/* Called by generated code whose cursor has passed the limit. */
void ring_make_room(void);

/* While discarding, records go to a scratch area. Events still reach the recorder. */
void ring_set_discarding(Bool now);
ULong ring_discarded_bytes(void);

/* Returns the payload to fill in. */
void *ring_begin_event(UInt kind, SizeT size);
void ring_end_event(void);

void ring_send(UInt kind, const void *payload, SizeT size);
#define RING_SEND(kind, Payload, ...) ring_send(kind, &(Payload){__VA_ARGS__}, sizeof(Payload))

/* Sends a payload that ends in text. */
void ring_send_with_text(UInt kind, const void *head, SizeT head_size, const HChar *text);

/* Lets the recorder see all that was written. */
void ring_flush(void);

/* Also waits until it has dealt with it, and prints what it has to say. */
const Answer *ring_ask(void);

#endif
