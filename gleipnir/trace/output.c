#include "trace/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "trace/worker.h"

enum {
    BUFFER_COUNT = 8,
    BUFFER_BYTES = 1 << 20
};

struct OutputQueue {
    int descriptor;
    char *name;
    uint64_t queued_bytes;
    atomic_int failure; /* an errno */
    Worker worker;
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

static void write_buffer(void *context, unsigned slot)
{
    OutputQueue *queue = context;
    write_all(queue, queue->buffers[slot], queue->sizes[slot]);
}

static char *current_buffer(OutputQueue *queue)
{
    return queue->buffers[worker_next_slot(&queue->worker)];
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
    output->queue->worker = (Worker){.run = write_buffer,
                                     .context = output->queue,
                                     .slot_count = BUFFER_COUNT,
                                     .runs_beside_caller = true};
    take_buffer(output);
    return output;
}

void output_flush(Output *output)
{
    OutputQueue *queue = output->queue;
    queue->sizes[worker_next_slot(&queue->worker)] = output->cursor - current_buffer(queue);
    queue->queued_bytes += output->cursor - current_buffer(queue);
    worker_submit(&queue->worker, 1);
    worker_wait(&queue->worker, BUFFER_COUNT - 1);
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

uint64_t output_size(const Output *output)
{
    return output->queue->queued_bytes;
}

int output_descriptor(const Output *output)
{
    return output->queue->descriptor;
}

const char *output_file_name(const Output *output)
{
    return output->queue->name;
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
    worker_stop(&queue->worker);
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
