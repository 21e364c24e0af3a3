#include "trace/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_COUNT = 8,
    BUFFER_BYTES = 1 << 20
};

/* A ring of buffers, so that the thread never allocates and a fork finds no lock held by it. */
struct OutputQueue {
    int descriptor;
    char *name;
    atomic_int failure; /* an errno */
    GThread *thread;
    GMutex lock;
    GCond changed;
    unsigned queued;
    unsigned written;
    bool closing;
    size_t sizes[BUFFER_COUNT];
    char buffers[BUFFER_COUNT][BUFFER_BYTES + OUTPUT_SLACK];
};

static void write_all(OutputQueue *queue, const char *bytes, size_t size)
{
    while (size && !queue->failure) {
        ssize_t count = write(queue->descriptor, bytes, size);
        if (count >= 0) {
            bytes += count;
            size -= count;
        } else if (errno == EAGAIN) { /* a pipe that its other users made non-blocking */
            g_poll(&(GPollFD){queue->descriptor, G_IO_OUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            queue->failure = errno;
        }
    }
}

static void *write_queued_buffers(void *data)
{
    OutputQueue *queue = data;
    g_mutex_lock(&queue->lock);
    while (queue->written != queue->queued || !queue->closing) {
        if (queue->written == queue->queued) {
            g_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        unsigned index = queue->written % BUFFER_COUNT;
        g_mutex_unlock(&queue->lock);
        write_all(queue, queue->buffers[index], queue->sizes[index]);
        g_mutex_lock(&queue->lock);
        queue->written++;
        g_cond_signal(&queue->changed);
    }
    g_mutex_unlock(&queue->lock);
    return NULL;
}

static char *current_buffer(OutputQueue *queue)
{
    return queue->buffers[queue->queued % BUFFER_COUNT];
}

static void take_buffer(Output *output)
{
    output->cursor = current_buffer(output->queue);
    output->limit = output->cursor + BUFFER_BYTES;
}

Output *output_new(int descriptor, const char *name)
{
    Output *output = g_new0(Output, 1);
    output->queue = g_new0(OutputQueue, 1);
    output->queue->descriptor = descriptor;
    output->queue->name = g_strdup(name);
    take_buffer(output);
    return output;
}

void output_flush(Output *output)
{
    OutputQueue *queue = output->queue;
    if (!queue->thread)
        queue->thread = g_thread_new("output", write_queued_buffers, queue);
    queue->sizes[queue->queued % BUFFER_COUNT] = output->cursor - current_buffer(queue);
    g_mutex_lock(&queue->lock);
    queue->queued++;
    g_cond_signal(&queue->changed);
    while (queue->queued - queue->written == BUFFER_COUNT)
        g_cond_wait(&queue->changed, &queue->lock);
    g_mutex_unlock(&queue->lock);
    take_buffer(output);
}

void output_write(Output *output, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (output->cursor >= output->limit)
            output_flush(output);
        size_t count = MIN(size - done, (size_t)OUTPUT_SLACK);
        output->cursor = mempcpy(output->cursor, (const char *)bytes + done, count);
        done += count;
    }
}

bool output_check(Output *output, GError **error)
{
    int failure = output->queue->failure;
    if (failure)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(failure), "cannot write %s: %s",
                    output->queue->name, g_strerror(failure));
    return !failure;
}

static void free_output(Output *output)
{
    g_free(output->queue->name);
    g_free(output->queue);
    g_free(output);
}

bool output_close(Output *output, GError **error)
{
    OutputQueue *queue = output->queue;
    if (queue->thread) {
        g_mutex_lock(&queue->lock);
        queue->closing = true;
        g_cond_signal(&queue->changed);
        g_mutex_unlock(&queue->lock);
        g_thread_join(queue->thread);
    }
    write_all(queue, current_buffer(queue), output->cursor - current_buffer(queue));
    if (close(queue->descriptor) < 0 && !queue->failure)
        queue->failure = errno;
    bool worked = output_check(output, error);
    free_output(output);
    return worked;
}

void output_abandon(Output *output)
{
    close(output->queue->descriptor);
    free_output(output);
}
