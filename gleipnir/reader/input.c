/* A compressed input is two Inputs: one reads the file, and a library fills the other from it. That
 * is zlib for gzip, whose checksum libarchive ignores. */
#include "reader/input.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    READ_BYTES = 128 * 1024, /* small enough to be parsed while it is still in the cache */
    PADDING = 64,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

struct Input {
    char *name;
    char *failure;
    bool has_ended;

    uint8_t *buffer;
    size_t capacity;
    size_t start; /* buffer[start, end) holds the bytes from `offset` on */
    size_t end;
    uint64_t offset;

    int fd;       /* or -1 if the bytes come from the archive */
    off_t origin; /* of offset 0 in a regular file, else -1 */
    uint64_t size;
    size_t lent;     /* how many bytes from `offset` on libarchive has been shown */
    bool is_probing; /* those are kept, in case the file is not compressed */

    struct archive *archive;
    Input *stored;
    z_stream *gzip; /* in place of the archive */
};

static Input *input_new(const char *name, int fd)
{
    Input *input = g_new(Input, 1);
    *input = (Input){.name = g_strdup(name),
                     .buffer = g_malloc0(READ_BYTES + PADDING),
                     .capacity = READ_BYTES,
                     .fd = fd,
                     .origin = -1};
    return input;
}

void input_close(Input *input)
{
    g_clear_pointer(&input->archive, archive_read_free);
    if (input->gzip)
        inflateEnd(input->gzip);
    g_free(input->gzip);
    g_clear_pointer(&input->stored, input_close);
    if (input->fd >= 0)
        close(input->fd);
    g_free(input->buffer);
    g_free(input->failure);
    g_free(input->name);
    g_free(input);
}

static Input *open_stored(const char *path, GError **error)
{
    bool is_standard = g_str_equal(path, "-");
    const char *name = is_standard ? "standard input" : path;
    int fd =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        int cause = errno;
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot open %s: %s", name,
                    g_strerror(cause));
        return NULL;
    }
    Input *input = input_new(name, fd);
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        input->origin = lseek(fd, 0, SEEK_CUR);
        input->size = MAX(status.st_size - input->origin, 0);
    }
    return input;
}

static la_ssize_t lend_bytes(struct archive *archive G_GNUC_UNUSED, void *data, const void **block)
{
    Input *stored = data;
    if (!stored->is_probing) {
        input_skip(stored, stored->lent);
        stored->lent = 0;
    }
    const uint8_t *bytes;
    size_t count = input_peek(stored, stored->lent + 1, &bytes) - stored->lent;
    *block = bytes + stored->lent;
    stored->lent += count;
    return !count && stored->failure ? -1 : (la_ssize_t)count;
}

/* Without a format's library, libarchive would run an outside program for it. */
static struct archive *new_decompressor(void)
{
    struct archive *archive = archive_read_new();
    if (archive_zlib_version())
        archive_read_support_filter_gzip(archive);
    if (archive_liblzma_version())
        archive_read_support_filter_xz(archive);
    if (archive_libzstd_version())
        archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

static void note_failure(Input *input, const char *cause)
{
    input->has_ended = true;
    input->failure = input->stored->failure
                         ? g_strdup(input->stored->failure)
                         : g_strdup_printf("the compressed data is damaged or cut short (%s)",
                                           cause ? cause : "no cause given");
}

Input *input_open(const char *path, GError **error)
{
    Input *stored = open_stored(path, error);
    if (!stored)
        return NULL;

    struct archive *archive = new_decompressor();
    stored->is_probing = true;
    int status = archive_read_open(archive, stored, NULL, lend_bytes, NULL);
    stored->is_probing = false;
    if (status == ARCHIVE_OK && archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE) {
        archive_read_free(archive);
        return stored;
    }

    Input *input = input_new(stored->name, -1);
    if (status == ARCHIVE_OK && archive_filter_code(archive, 0) == ARCHIVE_FILTER_GZIP) {
        archive_read_free(archive);
        input->stored = stored;
        input->gzip = g_new0(z_stream, 1);
        inflateInit2(input->gzip, GZIP_WINDOW_BITS);
        return input;
    }
    input->archive = archive;
    input->stored = stored;
    struct archive_entry *entry;
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(archive, &entry);
    input->has_ended = status == ARCHIVE_EOF;
    if (status >= ARCHIVE_OK)
        return input;
    note_failure(input, archive_error_string(input->archive));
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "cannot read %s: %s", input->name,
                input->failure);
    input_close(input);
    return NULL;
}

/* The buffer grows only when bytes that have arrived fill it. */
static void make_room(Input *input)
{
    size_t count = input->end - input->start;
    if (input->start) {
        memmove(input->buffer, input->buffer + input->start, count);
        input->start = 0;
        input->end = count;
    }
    if (count == input->capacity) {
        input->capacity *= 2;
        input->buffer = g_realloc(input->buffer, input->capacity + PADDING);
    }
}

static ssize_t read_file(Input *input, size_t wanted)
{
    size_t room = MIN(input->capacity - input->end, MAX(wanted, READ_BYTES));
    ssize_t count = TEMP_FAILURE_RETRY(read(input->fd, input->buffer + input->end, room));
    if (count < 0)
        input->failure = g_strdup(g_strerror(errno));
    return count;
}

/* Takes one block at a time: archive_read_data() drops what it has copied if a later block fails.
 */
static ssize_t read_archive(Input *input)
{
    const void *block;
    size_t count;
    la_int64_t offset;
    int status = archive_read_data_block(input->archive, &block, &count, &offset);
    if (status < ARCHIVE_OK)
        note_failure(input, archive_error_string(input->archive));
    if (status != ARCHIVE_OK)
        return 0;
    if (count > input->capacity - input->end) {
        input->capacity = 2 * (input->end + count);
        input->buffer = g_realloc(input->buffer, input->capacity + PADDING);
    }
    memcpy(input->buffer + input->end, block, count);
    return (ssize_t)count;
}

static ssize_t read_gzip(Input *input)
{
    z_stream *gzip = input->gzip;
    size_t room = MIN(input->capacity - input->end, READ_BYTES);
    gzip->next_out = input->buffer + input->end;
    gzip->avail_out = room;
    while (gzip->avail_out == room && !input->failure) {
        size_t offered = gzip->avail_in = input_peek(input->stored, 1, &gzip->next_in);
        if (!offered && !gzip->total_in && !input->stored->failure)
            break;
        int status = inflate(gzip, Z_NO_FLUSH);
        input_skip(input->stored, offered - gzip->avail_in);
        if (status == Z_STREAM_END)
            inflateReset(gzip);
        else if (status != Z_OK)
            note_failure(input, gzip->msg ? gzip->msg : "truncated gzip input");
    }
    return (ssize_t)(room - gzip->avail_out);
}

size_t input_peek(Input *input, size_t wanted, const uint8_t **bytes)
{
    while (input->end - input->start < wanted && !input->has_ended) {
        make_room(input);
        ssize_t count = input->gzip      ? read_gzip(input)
                        : input->archive ? read_archive(input)
                                         : read_file(input, wanted - input->end);
        input->has_ended = count <= 0;
        input->end += MAX(count, 0);
        memset(input->buffer + input->end, 0, PADDING);
    }
    *bytes = input->buffer + input->start;
    return input->end - input->start;
}

void input_skip(Input *input, size_t count)
{
    input->start += count;
    input->offset += count;
}

void input_seek(Input *input, uint64_t offset)
{
    uint64_t buffer_offset = input->offset - input->start;
    input->offset = offset;
    if (offset >= buffer_offset && offset - buffer_offset <= input->end) {
        input->start = offset - buffer_offset;
        return;
    }
    input->start = input->end = 0;
    g_clear_pointer(&input->failure, g_free);
    /* An offset that no file can have is simply past the end. */
    input->has_ended = offset > (uint64_t)(INT64_MAX - input->origin) ||
                       lseek(input->fd, input->origin + (off_t)offset, SEEK_SET) < 0;
}

const char *input_name(const Input *input)
{
    return input->name;
}

uint64_t input_offset(const Input *input)
{
    return input->offset;
}

const char *input_failure(const Input *input)
{
    return input->failure;
}

bool input_can_seek(const Input *input)
{
    return input->origin >= 0;
}

uint64_t input_stored_size(const Input *input)
{
    return input->stored ? input->stored->size : input->size;
}

uint64_t input_stored_offset(const Input *input)
{
    return input->stored ? input->stored->offset : input->offset;
}
