#include "analysis/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

enum {
    FULL_PAGE = 64 * 1024,
    SMALL_PAGE = 1024,      /* not worth a block of the disk */
    PAGE_ROOM = 128 * 1024, /* in the file, which is sparse */
    SPARE_PAGES = 16,       /* keep their blocks, since overwriting is cheaper */
    COMPRESSION_LEVEL = -5,
    PLAIN_PAGES = 15 /* follow one that zstd could not halve, since it is slowest on those */
};

G_STATIC_ASSERT(FULL_PAGE + sizeof(uint32_t) + MAX_SPILL_ITEM <= PAGE_ROOM);

typedef struct {
    uint32_t next;        /* in its queue, or among the free ones */
    uint32_t stored_size; /* less than the size if it is compressed */
    uint32_t size;
} Page;

struct Spill {
    int descriptor;
    struct rlimit size_limit;
    GArray *pages; /* numbered from 1 */
    uint32_t first_free;
    uint32_t free_count;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    unsigned plain_pages; /* still to come */
    int failure;          /* an errno */
    uint8_t stored[PAGE_ROOM];
};

Spill *spill_new(void)
{
    Spill *spill = g_new0(Spill, 1);
    spill->descriptor = -1;
    getrlimit(RLIMIT_FSIZE, &spill->size_limit);
    spill->pages = g_array_set_size(g_array_new(false, true, sizeof(Page)), 1);
    spill->compressor = ZSTD_createCCtx();
    spill->decompressor = ZSTD_createDCtx();
    return spill;
}

void spill_free(Spill *spill)
{
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    g_array_unref(spill->pages);
    ZSTD_freeCCtx(spill->compressor);
    ZSTD_freeDCtx(spill->decompressor);
    g_free(spill);
}

bool spill_check(const Spill *spill, GError **error)
{
    if (spill->failure)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(spill->failure),
                    "cannot hold the threads in a temporary file in %s: %s; set TMPDIR to a folder "
                    "with more room, or use --order=recorded",
                    g_get_tmp_dir(), g_strerror(spill->failure));
    return !spill->failure;
}

static Page *page_at(const Spill *spill, uint32_t number)
{
    return &g_array_index(spill->pages, Page, number);
}

static off_t page_position(uint32_t number)
{
    return (off_t)(number - 1) * PAGE_ROOM;
}

static uint32_t allocate_page(Spill *spill)
{
    uint32_t number = spill->first_free;
    if (!number)
        return g_array_set_size(spill->pages, spill->pages->len + 1)->len - 1;
    spill->first_free = page_at(spill, number)->next;
    spill->free_count--;
    return number;
}

/* The file shrinks only once it is all free. Punching a hole for each page would make ext4 write
 * the page out first, and wait for the disk. */
static void release_page(Spill *spill, uint32_t number)
{
    page_at(spill, number)->next = spill->first_free;
    spill->first_free = number;
    if (++spill->free_count < spill->pages->len - 1 || spill->free_count <= SPARE_PAGES)
        return;
    if (ftruncate(spill->descriptor, page_position(SPARE_PAGES + 1)) < 0)
        spill->failure = errno;
    g_array_set_size(spill->pages, 1);
    spill->first_free = spill->free_count = 0;
}

static bool open_file(Spill *spill)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "gleipnir-XXXXXX", NULL);
    spill->descriptor = mkostemp(path, O_CLOEXEC);
    if (spill->descriptor < 0 || unlink(path) < 0)
        spill->failure = errno;
    return !spill->failure;
}

static Bytes stored_form(Spill *spill, const GByteArray *page)
{
    if (spill->plain_pages) {
        spill->plain_pages--;
        return (Bytes){page->data, page->len};
    }
    size_t size = ZSTD_compressCCtx(spill->compressor, spill->stored, page->len - 1, page->data,
                                    page->len, COMPRESSION_LEVEL);
    if (ZSTD_isError(size) || size > page->len / 2)
        spill->plain_pages = PLAIN_PAGES;
    return ZSTD_isError(size) ? (Bytes){page->data, page->len} : (Bytes){spill->stored, size};
}

static void store_tail(Spill *spill, SpillQueue *queue)
{
    if (spill->failure || (spill->descriptor < 0 && !open_file(spill)))
        return;
    Bytes stored = stored_form(spill, queue->tail);
    size_t size = stored.size;
    uint32_t number = allocate_page(spill);
    if (page_position(number) + size > spill->size_limit.rlim_cur)
        spill->failure = EFBIG; /* the write would raise SIGXFSZ */
    for (size_t done = 0; done < size && !spill->failure;) {
        ssize_t written = pwrite(spill->descriptor, stored.data + done, size - done,
                                 page_position(number) + (off_t)done);
        if (written < 0)
            spill->failure = errno;
        done += written;
    }
    *page_at(spill, number) = (Page){.stored_size = size, .size = queue->tail->len};
    if (queue->first_page)
        page_at(spill, queue->last_page)->next = number;
    else
        queue->first_page = number;
    queue->last_page = number;
    g_byte_array_set_size(queue->tail, 0);
}

static void load_head(Spill *spill, SpillQueue *queue)
{
    uint32_t number = queue->first_page;
    Page page = *page_at(spill, number);
    queue->head = g_byte_array_set_size(queue->head ? queue->head : g_byte_array_new(), page.size);
    bool is_plain = page.stored_size == page.size;
    ssize_t size = pread(spill->descriptor, is_plain ? queue->head->data : spill->stored,
                         page.stored_size, page_position(number));
    if (size < 0)
        spill->failure = errno;
    else if (page.size != (is_plain ? (size_t)size
                                    : ZSTD_decompressDCtx(spill->decompressor, queue->head->data,
                                                          page.size, spill->stored, size)))
        spill->failure = EIO;
    queue->first_page = page.next;
    release_page(spill, number);
}

void spill_push(Spill *spill, SpillQueue *queue, const void *item, uint32_t size)
{
    if (spill->failure)
        return;
    if (!queue->tail)
        queue->tail = g_byte_array_new();
    g_byte_array_append(queue->tail, (const uint8_t *)&size, sizeof size);
    g_byte_array_append(queue->tail, item, size);
    if (queue->tail->len >= FULL_PAGE)
        store_tail(spill, queue);
}

static bool head_is_spent(const SpillQueue *queue)
{
    return !queue->head || queue->taken == queue->head->len;
}

static void renew_head(Spill *spill, SpillQueue *queue)
{
    queue->taken = 0;
    if (queue->first_page) {
        load_head(spill, queue);
        return;
    }
    GByteArray *spent = queue->head;
    queue->head = queue->tail;
    queue->tail = spent ? g_byte_array_set_size(spent, 0) : NULL;
}

Bytes spill_pop(Spill *spill, SpillQueue *queue)
{
    if (head_is_spent(queue))
        renew_head(spill, queue);
    if (spill->failure || head_is_spent(queue))
        return (Bytes){0};
    uint32_t size;
    const uint8_t *start = queue->head->data + queue->taken;
    memcpy(&size, start, sizeof size);
    queue->taken += sizeof size + size;
    return (Bytes){start + sizeof size, size};
}

void spill_close(Spill *spill, SpillQueue *queue)
{
    if (!queue->tail)
        return;
    if (queue->tail->len > SMALL_PAGE)
        store_tail(spill, queue);
    GByteArray *rest = g_byte_array_append(g_byte_array_new(), queue->tail->data, queue->tail->len);
    g_byte_array_unref(queue->tail);
    queue->tail = rest;
}

void spill_queue_deinit(SpillQueue *queue)
{
    if (queue->head)
        g_byte_array_unref(queue->head);
    if (queue->tail)
        g_byte_array_unref(queue->tail);
    *queue = (SpillQueue){0};
}
