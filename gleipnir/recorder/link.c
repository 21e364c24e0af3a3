#include "recorder/link.h"

#include <errno.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

#include "trace/affinity.h"

bool link_connect(Link *link, int socket)
{
    if (link->ring) {
        shmdt(link->ring);
        close(link->socket);
        while (!g_queue_is_empty(&link->descriptors))
            close(GPOINTER_TO_INT(g_queue_pop_head(&link->descriptors)));
        g_string_free(link->unsaid, TRUE);
    }
    *link = (Link){.socket = socket, .unsaid = g_string_new(NULL)};
    int id;
    if (recv(socket, &id, sizeof id, MSG_WAITALL) != sizeof id)
        return false;
    link->ring = shmat(id, NULL, 0);
    return (intptr_t)link->ring != -1;
}

void *link_attach_section_store(int family_id)
{
    Family *family = shmat(family_id, NULL, 0);
    return (intptr_t)family == -1 ? NULL : family->section_store;
}

/* Sleeps until the tool sends a byte, with or without a descriptor, or dies. */
static void listen_to_tool(Link *link)
{
    char bells[64];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){bells, sizeof bells},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t count = recvmsg(link->socket, &message, 0);
    if (count <= 0) {
        link->tool_is_gone = count == 0 || errno != EINTR;
    } else if (CMSG_FIRSTHDR(&message)) {
        int descriptor;
        memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof descriptor);
        g_queue_push_tail(&link->descriptors, GINT_TO_POINTER(descriptor));
    }
}

int link_receive_descriptor(Link *link)
{
    while (g_queue_is_empty(&link->descriptors) && !link->tool_is_gone)
        listen_to_tool(link);
    return g_queue_is_empty(&link->descriptors)
               ? -1
               : GPOINTER_TO_INT(g_queue_pop_head(&link->descriptors));
}

/* Publishes the segment that a killed tool was filling. */
static void publish_for_tool(Ring *ring)
{
    uint32_t index = ring->tool.segments % SEGMENT_COUNT;
    uint64_t start = ring->tool_address + (ring->segments[index] - (uint8_t *)ring);
    bool was_discarding = ring->cursor - ring->tool_address >= sizeof *ring;
    uint64_t length = (was_discarding ? ring->parked_cursor : ring->cursor) - start;
    if (length == 0 || length > SEGMENT_BYTES)
        return;
    ring->lengths[index] = length;
    ring->cursor = ring->tool_address;
    ring->tool.segments++;
}

bool link_next_segment(Link *link, const uint8_t **start, const uint8_t **end)
{
    Ring *ring = link->ring;
    while (ring->recorder.segments == ring->tool.segments && !link->tool_is_gone) {
        ring->recorder.asleep = true;
        if (ring->recorder.segments == ring->tool.segments)
            listen_to_tool(link);
        ring->recorder.asleep = false;
    }
    if (ring->recorder.segments == ring->tool.segments)
        publish_for_tool(ring);
    affinity_avoid(ring->tool_processor);
    uint32_t index = ring->recorder.segments % SEGMENT_COUNT;
    *start = ring->segments[index];
    *end = *start + ring->lengths[index];
    return ring->recorder.segments != ring->tool.segments;
}

void link_leave_last_words(Link *link)
{
    g_strlcpy(link->ring->log, link->unsaid->str, sizeof link->ring->log);
    g_string_truncate(link->unsaid, 0);
}

void link_release_segment(Link *link, bool is_answer)
{
    Ring *ring = link->ring;
    if (is_answer)
        link_leave_last_words(link);
    ring->recorder.segments++;
    if (ring->tool.asleep) {
        ring->tool.asleep = false;
        send(link->socket, "", 1, MSG_NOSIGNAL);
    }
}

void link_say(Link *link, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(link->unsaid, "Gleipnir: "), format, arguments);
    g_string_append_c(link->unsaid, '\n');
    va_end(arguments);
}

void link_warn(Link *link, const char *message)
{
    g_snprintf(link->ring->warning, sizeof link->ring->warning, "Gleipnir: %s\n", message);
    link->ring->has_warning = true;
}
