/* Reads Gleipnir's traces. Build with `pkg-config --cflags --libs gleipnir`.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 *
 * It reads binary and text traces, the first Gleipnir's text, lackey logs and din files, plain or
 * compressed with gzip, xz or zstd, and tells them apart by their content. Use a reader from one
 * thread at a time; separate readers share nothing. Nothing here prints or exits.
 */
#ifndef GLEIPNIR_READER_H
#define GLEIPNIR_READER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct gleipnir_reader gleipnir_reader;

enum gleipnir_kind {
    GLEIPNIR_LOAD,
    GLEIPNIR_STORE,
    GLEIPNIR_MODIFY,
    GLEIPNIR_INSTRUCTION
};

/* Where the path of an access to a block comes from. */
enum gleipnir_typing {
    GLEIPNIR_UNTYPED,
    GLEIPNIR_BY_ALLOCATION, /* the type that the block got when it was allocated */
    GLEIPNIR_BY_POINTER,    /* the typed pointer that the instruction uses */
    GLEIPNIR_AS_OBJECT,     /* that pointer's type, taken for the whole block */
    GLEIPNIR_AS_ARRAY       /* an array of that type, taken for the whole block */
};

typedef struct {
    uint64_t address;
    uint64_t offset;   /* in the variable; binary traces only */
    uint32_t site;     /* a small number, the same each time this piece of code runs */
    uint32_t variable; /* a small number, or 0 if the access has no name */
    uint32_t instance; /* for a block, how many its allocation site made before it */
    uint16_t size;
    __extension__ uint8_t kind : 4;
    __extension__ uint8_t typing : 4; /* binary traces only */
    char segment; /* 'S', 'G', 'H' or 'M'; 0 for an instruction, or if the trace does not say */
} gleipnir_access;

/* Either accesses of one thread, in order, or one event. It lasts until the next read or seek. */
typedef struct {
    const gleipnir_access *accesses;
    size_t count;
    uint32_t thread;
    uint64_t instructions; /* how many ran before the batch */
    const char *event;     /* its line in a text trace, such as "X MARK setup at 120", or NULL */
} gleipnir_batch;

/* Also deliver GLEIPNIR_INSTRUCTION records, each before its instruction's accesses. */
#define GLEIPNIR_WITH_INSTRUCTIONS 1U

/* Also deliver the events that only a binary trace has: thread switches, exits, joins, futex
 * wake-ups, system calls and signals, such as "X 1 JOIN 2 at 120". */
#define GLEIPNIR_WITH_ALL_EVENTS 2U

/* "-" is standard input. Never returns NULL: check gleipnir_error(), and close it either way. */
gleipnir_reader *gleipnir_open(const char *path, unsigned flags);
void gleipnir_close(gleipnir_reader *reader);

/* Why the last open, read or seek failed, with the file and the place; NULL if it did not. */
const char *gleipnir_error(const gleipnir_reader *reader);

/* Returns 1 with a batch, 0 at the end, or -1 if part of the trace is damaged or missing. After -1,
 * reading goes on with the next intact part. */
int gleipnir_read(gleipnir_reader *reader, gleipnir_batch *batch);

/* Goes on after the first `instructions` instructions. Returns 0, or -1 on failure. Only a binary
 * trace in an uncompressed file can go backwards, or skip without reading. */
int gleipnir_seek(gleipnir_reader *reader, uint64_t instructions);

/* Makes the trace end after its first `instructions` instructions. */
void gleipnir_stop_at(gleipnir_reader *reader, uint64_t instructions);

/* The functions below take a pointer into the current batch. */

/* Such as "cells[2].links[0]", or NULL. It lasts until the next call of this function. */
const char *gleipnir_name(gleipnir_reader *reader, const gleipnir_access *access);

/* Such as "cells", or a block's site, or NULL. It lasts until the reader is closed, as do the
 * strings below. */
const char *gleipnir_variable_name(const gleipnir_reader *reader, uint32_t variable);

typedef struct {
    uint64_t address;     /* of the instruction, or 0 if the trace does not say */
    const char *function; /* NULL if unknown */
    const char *file;     /* NULL if unknown */
    uint32_t line;
} gleipnir_code;

gleipnir_code gleipnir_code_of(const gleipnir_reader *reader, const gleipnir_access *access);

/* Stores the code of the access, then each call that led there, innermost first. Returns how many
 * it stored, at most `capacity`. Only a binary trace knows the calls. */
size_t gleipnir_call_path(const gleipnir_reader *reader, const gleipnir_access *access,
                          gleipnir_code *path, size_t capacity);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
