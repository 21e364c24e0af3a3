/* Makes a fuzzer change each frame of an unwrapped trace equally often. Left to itself, it would
 * spend nearly all its time in the tables, which are by far the longest. */
#include <glib.h>
#include <string.h>

#include "target.h"
#include "unwrapped.h"

static size_t end_of_frame(const uint8_t *data, size_t size, size_t start)
{
    const uint8_t *next = memmem(data + start, size - start, FRAME_START, strlen(FRAME_START));
    return next ? (size_t)(next - data) : size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t at = 0; at <= size; at = end_of_frame(data, size, at) + strlen(FRAME_START))
        g_array_append_val(starts, at);
    size_t start = g_array_index(starts, size_t, seed % starts->len);
    size_t end = end_of_frame(data, size, start);
    size_t rest = size - end;
    if (size >= capacity)
        return LLVMFuzzerMutate(data, size, capacity);

    memmove(data + capacity - rest, data + end, rest);
    end = start + LLVMFuzzerMutate(data + start, end - start, capacity - rest - start);
    memmove(data + end, data + capacity - rest, rest);
    return end + rest;
}
