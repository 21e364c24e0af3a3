/* The model's containers. They lie on the path of every miss, and never shrink. */
#ifndef GLEIPNIR_CACHE_TABLES_H
#define GLEIPNIR_CACHE_TABLES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef ALWAYS_INLINE
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif

ALWAYS_INLINE uint64_t scatter(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15;
}

typedef struct {
    uint64_t key;
    uint64_t value; /* 0 in a free cell */
} NumberCell;

/* From numbers to numbers other than 0. */
typedef struct {
    NumberCell *cells;
    size_t size;
    size_t count;
    unsigned shift;
} NumberMap;

void number_map_init(NumberMap *map);
void number_map_deinit(NumberMap *map);
void number_map_insert(NumberMap *map, uint64_t key, uint64_t value);

/* The key's cell, or a free one. */
ALWAYS_INLINE NumberCell *number_map_find(const NumberMap *map, uint64_t key)
{
    size_t at = scatter(key) >> map->shift;
    while (map->cells[at].key != key && map->cells[at].value)
        at = (at + 1) & (map->size - 1);
    return &map->cells[at];
}

enum {
    SPARSE_PAGE = 64 /* elements */
};

/* An endless array of zeroed elements that never move. */
typedef struct {
    NumberMap pages;
    size_t element_size;
} SparseArray;

void sparse_init(SparseArray *array, size_t element_size);
void sparse_deinit(SparseArray *array);
char *sparse_add_page(SparseArray *array, uint64_t page);

ALWAYS_INLINE void *sparse_at(SparseArray *array, uint64_t index)
{
    char *page = (char *)number_map_find(&array->pages, index / SPARSE_PAGE)->value;
    if (G_UNLIKELY(!page))
        page = sparse_add_page(array, index / SPARSE_PAGE);
    return page + index % SPARSE_PAGE * array->element_size;
}

/* Zeroed memory that starts on one of this machine's cache lines and costs nothing until used. */
void *lazy_new(size_t count, size_t element_size);
void lazy_free(void *memory);
void *lazy_grow(void *memory, size_t old_count, size_t count, size_t element_size);

/* As lazy_new(), for an array that is used all over: it asks for huge pages. */
void *dense_new(size_t count, size_t element_size);

/* Bits `first` to `last` of a word. */
ALWAYS_INLINE uint64_t bit_span(unsigned first, unsigned last)
{
    return (UINT64_C(2) << last) - (UINT64_C(1) << first);
}

/* The same over several words. */
void bits_set(uint64_t *words, uint32_t first, uint32_t last);
bool bits_any(const uint64_t *words, uint32_t first, uint32_t last);

#endif
