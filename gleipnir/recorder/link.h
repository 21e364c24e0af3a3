/* The recorder's side of the ring and socket; see protocol.h. */
#ifndef GLEIPNIR_RECORDER_LINK_H
#define GLEIPNIR_RECORDER_LINK_H

#include <glib.h>
#include <stdbool.h>

#include "recorder/protocol.h"

typedef struct {
    int socket;
    Ring *ring;
    GString *unsaid;    /* for the log, with the next answer */
    GQueue descriptors; /* received, and not yet asked for */
    bool tool_is_gone;
} Link;

/* Takes the socket and waits for the tool's ring, leaving any earlier one. Fails if none comes. */
bool link_connect(Link *link, int socket);

/* NULL if it cannot be had. */
void *link_attach_section_store(int family_id);

/* Waits for the next segment. Once the tool has died, gives what it left, then fails. */
bool link_next_segment(Link *link, const uint8_t **start, const uint8_t **end);

/* Gives the segment back. If it ended in a question, this is the answer. */
void link_release_segment(Link *link, bool is_answer);

/* Returns -1 if the tool has died. */
int link_receive_descriptor(Link *link);

/* Queues a line for Valgrind's log. */
void link_say(Link *link, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives the log a message that cannot wait for the tool's next question. Once for each ring. */
void link_warn(Link *link, const char *message);

/* Leaves the queued lines where the tool finds them when it sees that the recorder has gone. */
void link_leave_last_words(Link *link);

#endif
