#include "cache/lookahead.h"

#include "cache/coherence.h"

enum {
    SIGHT = 128,               /* references at a time */
    WORTHY_MISSES = SIGHT / 8, /* with fewer, looking costs more than it saves */
    BLIND_STRETCH = 32 * SIGHT,
    RECENT_BITS = 7
};

typedef struct {
    uint64_t address;
    const Level *level;
} Miss;

/* Without a branch, so that all of the shortcuts are on their way at once. */
static size_t foresee(const Entrance *entrance, const Reference *reference, size_t count,
                      Miss *misses)
{
    uint32_t recent[1 << RECENT_BITS] = {0}; /* only a line's first use can miss */
    Miss *miss = misses;
    for (const Reference *end = reference + count; reference < end; reference++) {
        const Gate *gate = &entrance->doors[door_of(reference)].cache;
        __builtin_prefetch(reference + SIGHT);
        uint64_t line_end = reference->address | gate->line_mask;
        *miss = (Miss){reference->address, gate->level};
        uint32_t *seen = &recent[scatter(line_end) >> (64 - RECENT_BITS)];
        miss += (shortcut_to(gate->shortcuts, gate->spread, line_end)->end != line_end) &
                (*seen != (uint32_t)line_end);
        *seen = line_end;
    }
    return miss - misses;
}

ALWAYS_INLINE void fetch_both_ends(const void *start, size_t size)
{
    __builtin_prefetch(start);
    __builtin_prefetch((const char *)start + size - 1);
}

ALWAYS_INLINE void fetch_element(const SparseArray *array, uint64_t index)
{
    uintptr_t page = number_map_find(&array->pages, index / SPARSE_PAGE)->value;
    fetch_both_ends((const char *)(page + index % SPARSE_PAGE * array->element_size),
                    array->element_size);
}

/* NULL unless it is a plain one that serves at once. */
ALWAYS_INLINE const Level *second_level(const Miss *miss)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): foresee() has set all that it counts */
    const Level *below = miss->level->below[0];
    return below && below->template != TEMPLATE_ANY && !below->defers ? below : NULL;
}

ALWAYS_INLINE void fetch_sets(const Miss *miss)
{
    const Level *first = miss->level, *second = second_level(miss);
    uint64_t line = sets_line_of(&first->sets, miss->address, true);
    if (first->directory)
        fetch_element(&first->directory->units, line);
    if (first->shadow.holders)
        fetch_element(&first->shadow.histories, line);
    if (second)
        sets_prefetch_set(&second->sets, sets_line_of(&second->sets, miss->address, true));
}

ALWAYS_INLINE void fetch_lines(const Miss *miss)
{
    const Level *second = second_level(miss);
    if (!second)
        return;
    const Sets *sets = &second->sets;
    uint64_t line = sets_line_of(sets, miss->address, true), set = sets_set_of(sets, line);
    unsigned ways = sets_likely_ways(sets, set * sets->ways, line);
    size_t slot = ways ? set * sets->ways + __builtin_ctz(ways) : sets_lowest_narrow(sets, set);
    fetch_both_ends(&sets->lines[slot], sizeof(Line));
    if (!ways && second->shadow.holders)
        fetch_element(&second->shadow.histories, line);
}

void lookahead_run(Entrance *entrance, const Reference *references, size_t count, MissMask *misses)
{
    Miss likely[SIGHT] = {0};
    for (size_t done = 0, part; done < count; done += part) {
        size_t found = foresee(entrance, references + done, MIN(count - done, SIGHT), likely);
        for (size_t i = 0; i < found; i++)
            fetch_sets(&likely[i]);
        for (size_t i = 0; i < found; i++)
            fetch_lines(&likely[i]);
        part = MIN(count - done, found < WORTHY_MISSES ? BLIND_STRETCH : SIGHT);
        entrance_run(entrance, references + done, part, misses ? misses + done : NULL);
    }
}
