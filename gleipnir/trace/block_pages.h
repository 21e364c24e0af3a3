/* The inside of a BlockIndex, for the one question that cannot afford a call.
 *
 * Blocks are sorted into levels by size. Each level cuts memory into pages at least as large as its
 * blocks, so a block that holds an address starts in that address's page or in the one before. A
 * page lists its blocks in order, and notes where each 64th of the page begins in that list. */
#ifndef GLEIPNIR_TRACE_BLOCK_PAGES_H
#define GLEIPNIR_TRACE_BLOCK_PAGES_H

#include "trace/block_index.h"

enum {
    LEVEL_COUNT = 6,
    FIRST_PAGE_BITS = 12,
    LEVEL_BITS = 8,
    LINE_BITS = 6,
    LINES = 1 << LINE_BITS,
    RECENT_PAGES = 8192,
    WORD_BYTES = 8,
    PAGE_WORDS = (1 << FIRST_PAGE_BITS) / WORD_BYTES,
};

typedef struct {
    uint16_t before[LINES]; /* how many blocks start in this line or an earlier one */
    uint32_t count;
    uint32_t capacity;
    /* The words that lie in small blocks of the variable that came first. */
    uint32_t first_variable;
    uint64_t its_words[PAGE_WORDS / 64];
    HeapBlock blocks[];
} Page;

typedef struct {
    uint64_t key;
    Page *page; /* may be NULL */
} RecentPage;

struct BlockIndex {
    GHashTable *pages; /* by page_key() */
    size_t counts[LEVEL_COUNT];
    RecentPage recent[RECENT_PAGES];
};

static inline unsigned page_bits(unsigned level)
{
    return FIRST_PAGE_BITS + level * LEVEL_BITS;
}

/* Never 0, and far apart in `recent` for different levels. */
static inline uint64_t page_key(unsigned level, uint64_t address)
{
    return (address >> page_bits(level)) + (level + 1) * ((UINT64_C(1) << 56) + 1361);
}

G_ALWAYS_INLINE static inline Page *page_at(BlockIndex *index, unsigned level, uint64_t address)
{
    uint64_t key = page_key(level, address);
    RecentPage *recent = &index->recent[key % RECENT_PAGES];
    if (G_UNLIKELY(recent->key != key))
        *recent = (RecentPage){key, g_hash_table_lookup(index->pages, GSIZE_TO_POINTER(key))};
    return recent->page;
}

/* If true, block_index_find() would give a block of this variable. It answers far sooner, and is
 * mostly true in a linked structure of small blocks. */
G_ALWAYS_INLINE static inline bool block_index_surely_has(BlockIndex *index, uint64_t address,
                                                          uint32_t variable)
{
    const Page *page = page_at(index, 0, address);
    uint64_t word = address / WORD_BYTES % PAGE_WORDS;
    if (!page)
        return false;
    /* In case the answer is no. */
    __builtin_prefetch(&page->before[word * LINES / PAGE_WORDS]);
    return page->first_variable == variable && page->its_words[word / 64] >> word % 64 & 1;
}

#endif
