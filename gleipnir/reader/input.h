/* The bytes of a file or of standard input, decompressed if they are gzip, xz or zstd. */
#ifndef GLEIPNIR_READER_INPUT_H
#define GLEIPNIR_READER_INPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Input Input;

/* "-" is standard input. */
Input *input_open(const char *path, GError **error);
void input_close(Input *input);

/* For messages: the path, or "standard input". */
const char *input_name(const Input *input);

/* Points at the bytes from the current offset on, and returns how many there are: at least `wanted`
 * unless the input ends or fails first. They last until the next peek or seek, and 64 readable
 * bytes follow them. Memory grows with the bytes that arrive, never with `wanted` alone. */
size_t input_peek(Input *input, size_t wanted, const uint8_t **bytes);

/* Moves past bytes that a peek has shown. */
void input_skip(Input *input, size_t count);

/* Counts decompressed bytes. */
uint64_t input_offset(const Input *input);

/* Why the input ended early, such as a read error or damaged compression; else NULL. */
const char *input_failure(const Input *input);

/* Only an uncompressed regular file can seek. */
bool input_can_seek(const Input *input);
void input_seek(Input *input, uint64_t offset);

/* Of the file as stored: its size, or 0 if it is no regular file, and how much has been read. */
uint64_t input_stored_size(const Input *input);
uint64_t input_stored_offset(const Input *input);

#endif
