/* Uses the whole public interface of the reader, and its intervals, on any input. */
#include "target.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reader/binary_source.h"
#include "reader/intervals.h"

/* A few bytes may rightly unpack to a very long trace. */
enum {
    MAX_WORK = 100000
};

/* Makes the sanitizers look at the whole string. */
static void touch(const char *text)
{
    static volatile size_t total;
    total = total + (text ? strlen(text) : 0);
}

static void inspect(gleipnir_reader *reader, const gleipnir_access *access, unsigned flags)
{
    g_assert_cmpuint(access->kind, <=, flags ? GLEIPNIR_INSTRUCTION : GLEIPNIR_MODIFY);
    g_assert_nonnull(strchr("SGHM", access->segment));
    touch(gleipnir_name(reader, access));
    touch(gleipnir_variable_name(reader, access->variable));

    gleipnir_code path[8];
    size_t depth = gleipnir_call_path(reader, access, path, G_N_ELEMENTS(path));
    g_assert_true(depth >= 1 && depth <= G_N_ELEMENTS(path));
    g_assert_cmpuint(path[0].address, ==, gleipnir_code_of(reader, access).address);
    for (size_t i = 0; i < depth; i++) {
        touch(path[i].function);
        touch(path[i].file);
    }
}

static void read_some(gleipnir_reader *reader, unsigned flags, size_t limit)
{
    gleipnir_batch batch;
    int status;
    for (size_t work = 0; work < limit && (status = gleipnir_read(reader, &batch)); work++) {
        g_assert_true((status < 0) == (gleipnir_error(reader) != NULL));
        touch(gleipnir_error(reader));
        if (status < 0)
            continue;
        g_assert_true(!batch.event || !batch.count);
        touch(batch.event);
        for (size_t i = 0; i < batch.count; i++)
            inspect(reader, &batch.accesses[i], flags);
        work += batch.count;
    }
}

static void seek_and_read(gleipnir_reader *reader, uint64_t instructions, unsigned flags)
{
    bool has_failed = gleipnir_seek(reader, instructions) < 0;
    g_assert_true(has_failed == (gleipnir_error(reader) != NULL));
    read_some(reader, flags, 4);
}

static void jump_about(gleipnir_reader *reader, unsigned flags, bool with_heap)
{
    Source *source = reader_source(reader);
    g_autoptr(Intervals) intervals =
        source_is_binary_file(source) ? intervals_read(source, NULL) : NULL;
    for (uint32_t i = 0; intervals && i < MIN(intervals->count, 3); i++) {
        const Interval *interval = &intervals->rows[(i + 1) % intervals->count];
        for (ExitCount at = exit_counts(interval->counts); exit_counts_next(&at);)
            g_assert_cmpuint(at.exit, <, source->tables->exits.count);
        if (binary_source_jump(source, interval->first_chunk, interval->last_chunk, with_heap,
                               NULL))
            read_some(reader, flags, 4);
    }
}

void exercise_reader(const uint8_t *data, size_t size)
{
    int fd = memfd_create("trace", 0);
    g_assert_true(fd >= 0 && write(fd, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    unsigned flags = size % 2 ? GLEIPNIR_WITH_INSTRUCTIONS : 0;

    gleipnir_reader *reader = gleipnir_open(path, flags);
    bool is_trace = !gleipnir_error(reader);
    read_some(reader, flags, MAX_WORK);
    gleipnir_close(reader);

    if (is_trace) {
        flags ^= GLEIPNIR_WITH_INSTRUCTIONS;
        reader = gleipnir_open(path, flags);
        seek_and_read(reader, size % 3, flags);
        gleipnir_stop_at(reader, size % 1021);
        seek_and_read(reader, size % 509, flags);
        seek_and_read(reader, 1, flags);
        read_some(reader, flags, MAX_WORK);
        gleipnir_close(reader);

        reader = gleipnir_open(path, flags);
        jump_about(reader, flags, size % 3);
        gleipnir_close(reader);
    }
    close(fd);
}
