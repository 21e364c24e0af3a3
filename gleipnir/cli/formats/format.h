/* A way to write a trace. To add one, write its file and add its row here. */
#ifndef GLEIPNIR_CLI_FORMATS_FORMAT_H
#define GLEIPNIR_CLI_FORMATS_FORMAT_H

#include "gleipnir_reader.h"
#include "names/digits.h"
#include "trace/output.h"

typedef struct {
    const char *header; /* may be NULL */
    /* Makes the state for one trace. May be NULL, and then so may `finish`. */
    void *(*start)(gleipnir_reader *reader);
    void (*write)(void *state, Output *output, const gleipnir_batch *batch);
    void (*finish)(void *state);
} Format;

/* X(name) stands for name_output, in name.c. */
#define FOR_EACH_EXPORT_FORMAT(X)                                                                  \
    X(din)                                                                                         \
    X(xdin)                                                                                        \
    X(lackey)                                                                                      \
    X(csv)                                                                                         \
    X(jsonl)

#define X(name) extern const Format name##_output;
FOR_EACH_EXPORT_FORMAT(X)
#undef X

extern const Format text_output;

/* Returns where to go on writing, with OUTPUT_SLACK bytes of room. */
static inline char *make_room(Output *output, char *out)
{
    if (G_LIKELY(out < output->limit))
        return out;
    output->cursor = out;
    output_flush(output);
    return output->cursor;
}

/* Writes one access at `out`, and returns the end. */
typedef char *(*PutAccess)(char *out, const gleipnir_access *access);

/* The whole of `write` for a format with short records and no state. */
static inline void write_each_access(Output *output, const gleipnir_batch *batch, PutAccess put)
{
    char *out = output->cursor;
    for (size_t i = 0; i < batch->count; i++)
        out = put(make_room(output, out), &batch->accesses[i]);
    output->cursor = out;
}

#endif
