#include "trace/block_pages.h"

#include <string.h>

enum {
    MAX_SMALL_BLOCK = 256
};

BlockIndex *block_index_new(void)
{
    BlockIndex *index = g_new0(BlockIndex, 1);
    index->pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return index;
}

void block_index_free(BlockIndex *index)
{
    g_hash_table_unref(index->pages);
    g_free(index);
}

static unsigned line_of(unsigned level, uint64_t address)
{
    return (address >> (page_bits(level) - LINE_BITS)) % LINES;
}

/* How many of the page's blocks start at or before the address. */
static inline uint32_t rank_of(const Page *page, unsigned level, uint64_t address)
{
    uint32_t rank = page->before[line_of(level, address)];
    while (rank && page->blocks[rank - 1].start > address)
        rank--;
    return rank;
}

static void count_from_line(Page *page, unsigned first_line, uint16_t change)
{
    typedef int16_t Lanes __attribute__((vector_size(16), aligned(2), may_alias));
    Lanes lines = {0, 1, 2, 3, 4, 5, 6, 7};
    for (Lanes *counts = (Lanes *)page->before; counts < (Lanes *)(page->before + LINES);
         counts++, lines += 8)
        *counts += (lines >= (int16_t)first_line) & (int16_t)change;
    page->count += (int16_t)change;
}

static void flip_words(Page *page, const HeapBlock *block)
{
    if (block->size > MAX_SMALL_BLOCK || block->variable != page->first_variable)
        return;
    uint64_t start = block->start % (1 << FIRST_PAGE_BITS);
    uint64_t first = (start + WORD_BYTES - 1) / WORD_BYTES;
    uint64_t end = MIN((start + block->size) / WORD_BYTES, PAGE_WORDS);
    if (first >= end)
        return;
    uint64_t bits = (UINT64_C(1) << (end - first)) - 1;
    page->its_words[first / 64] ^= bits << first % 64;
    if ((end - 1) / 64 != first / 64)
        page->its_words[first / 64 + 1] ^= bits >> (64 - first % 64);
}

static void remove_at(BlockIndex *index, unsigned level, Page *page, uint32_t position)
{
    flip_words(page, &page->blocks[position]);
    count_from_line(page, line_of(level, page->blocks[position].start), -1);
    if (position < page->count)
        memmove(&page->blocks[position], &page->blocks[position + 1],
                (page->count - position) * sizeof(HeapBlock));
    index->counts[level]--;
}

static Page *page_with_room(BlockIndex *index, unsigned level, uint64_t address)
{
    Page *page = page_at(index, level, address);
    if (page && page->count < page->capacity)
        return page;
    /* A heap that grows fills each page much like the one before. */
    const Page *previous =
        page ? NULL : page_at(index, level, address - (UINT64_C(1) << page_bits(level)));
    uint32_t capacity =
        page ? page->capacity + page->capacity / 2 : MAX(previous ? previous->count : 0, 4);
    Page *larger = g_malloc(sizeof(Page) + capacity * sizeof(HeapBlock));
    if (page)
        memcpy(larger, page, sizeof(Page) + page->count * sizeof(HeapBlock));
    else
        *larger = (Page){0};
    larger->capacity = capacity;
    uint64_t key = page_key(level, address);
    g_hash_table_insert(index->pages, GSIZE_TO_POINTER(key), larger);
    index->recent[key % RECENT_PAGES] = (RecentPage){key, larger};
    return larger;
}

void block_index_add(BlockIndex *index, const HeapBlock *block)
{
    unsigned level = 0;
    while (level < LEVEL_COUNT - 1 && (uint64_t)block->size > UINT64_C(1) << page_bits(level))
        level++;
    Page *page = page_with_room(index, level, block->start);
    uint32_t position = rank_of(page, level, block->start);
    if (position && block->start - page->blocks[position - 1].start <
                        MAX((uint64_t)page->blocks[position - 1].size, 1))
        remove_at(index, level, page, --position);
    while (position < page->count && page->blocks[position].start - block->start < block->size)
        remove_at(index, level, page, position);

    if (position < page->count)
        memmove(&page->blocks[position + 1], &page->blocks[position],
                (page->count - position) * sizeof(HeapBlock));
    page->blocks[position] = *block;
    if (!page->count)
        page->first_variable = block->variable;
    flip_words(page, block);
    count_from_line(page, line_of(level, block->start), 1);
    index->counts[level]++;
}

bool block_index_remove(BlockIndex *index, uint64_t start, HeapBlock *removed)
{
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        Page *page = index->counts[level] ? page_at(index, level, start) : NULL;
        uint32_t rank = page ? rank_of(page, level, start) : 0;
        if (rank && page->blocks[rank - 1].start == start) {
            *removed = page->blocks[rank - 1];
            remove_at(index, level, page, rank - 1);
            return true;
        }
    }
    return false;
}

G_ALWAYS_INLINE static inline const HeapBlock *find_in_level(BlockIndex *index, unsigned level,
                                                             uint64_t address, Extent *gap)
{
    uint64_t page_size = UINT64_C(1) << page_bits(level);
    const Page *page = page_at(index, level, address);
    uint32_t rank = page ? rank_of(page, level, address) : 0;
    const HeapBlock *below = rank ? &page->blocks[rank - 1] : NULL;
    if (!below) {
        const Page *previous = page_at(index, level, address - page_size);
        below = previous && previous->count ? &previous->blocks[previous->count - 1] : NULL;
    }
    if (below && address - below->start < below->size)
        return below;
    if (gap) {
        extent_narrow(gap, address, address & -page_size, (address & -page_size) + page_size);
        if (below)
            extent_cut(gap, address, below->start + below->size);
        if (page && rank < page->count)
            extent_cut(gap, address, page->blocks[rank].start);
    }
    return NULL;
}

const HeapBlock *block_index_find(BlockIndex *index, uint64_t address, Extent *gap)
{
    const HeapBlock *block = index->counts[0] ? find_in_level(index, 0, address, gap) : NULL;
    for (unsigned level = 1; level < LEVEL_COUNT && !block; level++)
        if (index->counts[level])
            block = find_in_level(index, level, address, gap);
    return block;
}

size_t block_index_count(const BlockIndex *index)
{
    size_t count = 0;
    for (unsigned level = 0; level < LEVEL_COUNT; level++)
        count += index->counts[level];
    return count;
}

static int compare_keys(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

GArray *block_index_list(const BlockIndex *index)
{
    GArray *blocks = g_array_sized_new(FALSE, FALSE, sizeof(HeapBlock), block_index_count(index));
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(index->pages), compare_keys);
    for (const GList *key = keys; key; key = key->next) {
        const Page *page = g_hash_table_lookup(index->pages, key->data);
        g_array_append_vals(blocks, page->blocks, page->count);
    }
    return blocks;
}
