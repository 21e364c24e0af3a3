#include "debuginfo/compression.h"

#include <libdeflate.h>
#include <stdatomic.h>
#include <zstd.h>

enum {
    MAX_SHARED_SECTIONS = 128
};

/* Whoever sets the key fills the entry. Nobody waits for that: the process may be killed. */
typedef struct {
    _Atomic uint64_t key;  /* the checksum and the size of the stored bytes */
    _Atomic uint64_t size; /* 0 until the bytes are there */
    uint64_t offset;
} Entry;

typedef struct {
    Entry entries[MAX_SHARED_SECTIONS];
    _Atomic uint64_t used;
    uint8_t bytes[];
} Store;

static bool decompress(Contents contents, uint8_t *output)
{
    Bytes input = contents.stored;
    if (contents.compression == COMPRESSION_ZSTD)
        return ZSTD_decompress(output, contents.size, input.data, input.size) == contents.size;
    if (contents.compression != COMPRESSION_ZLIB)
        return false;

    /* libdeflate takes about half of zlib's time, and libc's sections are expanded in every run. */
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool done =
        decompressor && libdeflate_zlib_decompress(decompressor, input.data, input.size, output,
                                                   contents.size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return done;
}

static void fill(Store *store, uint64_t capacity, Entry *entry, Contents contents)
{
    uint64_t offset = store->used;
    do {
        if (contents.size > capacity - offset)
            return;
    } while (!atomic_compare_exchange_weak(&store->used, &offset, offset + contents.size));
    entry->offset = offset;
    if (decompress(contents, store->bytes + offset))
        entry->size = contents.size;
}

static const uint8_t *find_shared(Store *store, uint64_t capacity, Contents contents)
{
    Bytes stored = contents.stored;
    if (!stored.size || !contents.size || contents.size > capacity)
        return NULL;
    uint64_t key = (uint64_t)libdeflate_crc32(0, stored.data, stored.size) << 32 ^ stored.size;
    for (Entry *entry = store->entries; entry < store->entries + MAX_SHARED_SECTIONS; entry++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&entry->key, &found, key))
            fill(store, capacity, entry, contents);
        else if (found != key)
            continue;
        return entry->size == contents.size ? store->bytes + entry->offset : NULL;
    }
    return NULL;
}

Bytes contents_expand(Contents contents, const DebugOptions *options, void **owned)
{
    Store *store = options->section_store;
    const uint8_t *shared =
        store ? find_shared(store, options->section_store_size - sizeof *store, contents) : NULL;
    *owned = NULL;
    if (shared)
        return (Bytes){shared, contents.size};

    g_autofree uint8_t *output = g_try_malloc(contents.size);
    if (!output || !decompress(contents, output))
        return (Bytes){0};
    *owned = g_steal_pointer(&output);
    return (Bytes){*owned, contents.size};
}
