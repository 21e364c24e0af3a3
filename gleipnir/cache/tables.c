#include "cache/tables.h"

#include <string.h>
#include <sys/mman.h>

enum {
    FIRST_MAP_BITS = 4,
    HOST_LINE = 64,
    HOST_PAGE = 4096,
    HUGE_PAGE = 2 << 20
};

void number_map_init(NumberMap *map)
{
    size_t size = 1 << FIRST_MAP_BITS;
    *map = (NumberMap){g_new0(NumberCell, size), size, 0, 64 - FIRST_MAP_BITS};
}

void number_map_deinit(NumberMap *map)
{
    g_free(map->cells);
}

void number_map_insert(NumberMap *map, uint64_t key, uint64_t value)
{
    *number_map_find(map, key) = (NumberCell){key, value};
    if (++map->count <= map->size / 4)
        return;
    NumberMap larger = {g_new0(NumberCell, 2 * map->size), 2 * map->size, map->count,
                        map->shift - 1};
    for (size_t i = 0; i < map->size; i++)
        if (map->cells[i].value)
            *number_map_find(&larger, map->cells[i].key) = map->cells[i];
    g_free(map->cells);
    *map = larger;
}

void sparse_init(SparseArray *array, size_t element_size)
{
    number_map_init(&array->pages);
    array->element_size = element_size;
}

void sparse_deinit(SparseArray *array)
{
    for (size_t i = 0; i < array->pages.size; i++)
        g_free((void *)array->pages.cells[i].value);
    number_map_deinit(&array->pages);
}

char *sparse_add_page(SparseArray *array, uint64_t page)
{
    char *elements = g_malloc0_n(SPARSE_PAGE, array->element_size);
    number_map_insert(&array->pages, page, (uintptr_t)elements);
    return elements;
}

/* Large allocations all start a page, so the same place in each core's array would fall into one
 * set of this machine's cache. They are staggered. The distance stands before the memory. */
void *lazy_new(size_t count, size_t element_size)
{
    size_t size = count * element_size, slack = size >= HOST_PAGE ? HOST_PAGE : HOST_LINE;
    uint8_t *allocation = g_malloc0(size + slack);
    uint16_t distance = HOST_LINE - (uintptr_t)allocation % HOST_LINE +
                        (scatter((uintptr_t)allocation / HOST_PAGE) >> 58) * HOST_LINE % slack;
    memcpy(allocation + distance - sizeof distance, &distance, sizeof distance);
    return allocation + distance;
}

void *dense_new(size_t count, size_t element_size)
{
    char *memory = lazy_new(count, element_size);
    size_t size = count * element_size;
    if (size >= HUGE_PAGE)
        (void)madvise(memory + (-(uintptr_t)memory % HOST_PAGE), size - HOST_PAGE, MADV_HUGEPAGE);
    return memory;
}

void lazy_free(void *memory)
{
    if (memory)
        g_free((uint8_t *)memory - ((const uint16_t *)memory)[-1]);
}

void *lazy_grow(void *memory, size_t old_count, size_t count, size_t element_size)
{
    static const char unused[HOST_PAGE];
    char *grown = lazy_new(count, element_size);
    size_t size = old_count * element_size;
    for (size_t at = 0; at < size; at += HOST_PAGE) {
        size_t part = MIN(size - at, HOST_PAGE);
        if (memcmp((char *)memory + at, unused, part) != 0)
            memcpy(grown + at, (char *)memory + at, part);
    }
    lazy_free(memory);
    return grown;
}

static uint64_t span_in_word(uint32_t word, uint32_t first, uint32_t last)
{
    return bit_span(word == first / 64 ? first % 64 : 0, word == last / 64 ? last % 64 : 63);
}

void bits_set(uint64_t *words, uint32_t first, uint32_t last)
{
    for (uint32_t word = first / 64; word <= last / 64; word++)
        words[word] |= span_in_word(word, first, last);
}

bool bits_any(const uint64_t *words, uint32_t first, uint32_t last)
{
    for (uint32_t word = first / 64; word <= last / 64; word++)
        if (words[word] & span_in_word(word, first, last))
            return true;
    return false;
}
