/* Buffered output whose writes happen on a thread of their own. */
#ifndef GLEIPNIR_TRACE_OUTPUT_H
#define GLEIPNIR_TRACE_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A writer may go this far past the limit before it calls output_flush(). */
enum {
    OUTPUT_SLACK = 64 * 1024
};

typedef struct OutputQueue OutputQueue;

typedef struct {
    char *cursor;
    char *limit;
    OutputQueue *queue;
} Output;

/* Takes over the descriptor. The name is for messages. */
Output *output_new(int descriptor, const char *name);

/* Queues the buffer, and takes a fresh one. After a failed write, all output is dropped. */
void output_flush(Output *output);

void output_write(Output *output, const void *bytes, size_t size);

/* The bytes flushed so far, whether or not they have been written yet. */
uint64_t output_size(const Output *output);
int output_descriptor(const Output *output);
const char *output_file_name(const Output *output);

/* Whether every write so far has worked. */
bool output_check(Output *output, GError **error);

/* Writes what is left, closes the descriptor and frees the output. */
bool output_close(Output *output, GError **error);

/* In a forked child: closes the descriptor and writes nothing. */
void output_abandon(Output *output);

#endif
