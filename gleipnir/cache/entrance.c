#include "cache/entrance.h"

/* The switches of the loop's template. */
enum {
    WITH_TLBS = 1,
    WITH_SHADOWS = 2,
    WITH_EXTRAS = 4, /* policies that act on a hit, the use of lines, other odd cases */
};

/* About 1.006 pairs of shortcuts for each line, before the division by its size. */
static const uint64_t SPREAD = UINT64_C(0x40679e37) << (64 - SHORTCUT_BITS - 30);

void entrance_init(Entrance *entrance)
{
    static const CacheConfig config = {.size = 1, .ways = 1, .line = 1, .sub_block = 1};
    Level *nowhere = level_new(&config, NULL, 0, 0);
    nowhere->shortcuts = lazy_new(1, sizeof(Shortcut));
    nowhere->shortcuts[0] = (Shortcut){UINT64_MAX, nowhere->sets.stamps};
    *entrance = (Entrance){.nowhere = nowhere, .clock = FIRST_STAMP};
}

void entrance_deinit(Entrance *entrance)
{
    level_free(entrance->nowhere);
}

static bool allows_shortcuts(const Level *level)
{
    const CacheConfig *config = level->config;
    return level->sets.shifts_lines && config->line >= MIN_SHORTCUT_LINE &&
           config->sub_block == config->line && config->prefetch != PREFETCH_STRIDE &&
           config->inclusion != INCLUSION_EXCLUSIVE && !(level->used && config->line > 64);
}

static Gate gate_to(Entrance *entrance, Level *level, bool writes)
{
    if (!level)
        return (Gate){entrance->nowhere->shortcuts, entrance->nowhere, .line_mask = UINT64_MAX};
    if (level->shadow.holders)
        entrance->needs |= WITH_SHADOWS;
    if (level->is_below_another)
        entrance->needs |= WITH_EXTRAS;
    if (!allows_shortcuts(level))
        return (Gate){&entrance->closed, level, .line_mask = UINT64_MAX};
    if (!level->shortcuts)
        level->shortcuts = lazy_new(2 << SHORTCUT_BITS, sizeof(Shortcut));
    level->spread = SPREAD >> level->sets.line_shift;
    if (level->used || sets_promote_on_hits(&level->sets))
        entrance->needs |= WITH_EXTRAS;
    return (Gate){level->shortcuts + writes, level, level->sets.line_size - 1, level->spread,
                  writes && level->template != TEMPLATE_ANY && !level->directory};
}

void entrance_connect(Entrance *entrance, unsigned core, ReferenceKind kind, Level *cache,
                      Level *tlb, uint64_t *accesses)
{
    Door *door = &entrance->doors[core << 2 | kind];
    door->cache = gate_to(entrance, cache, kind == REFERENCE_WRITE || kind == REFERENCE_MODIFY);
    door->tlb = gate_to(entrance, tlb, false);
    door->accesses = accesses;
    if (tlb)
        entrance->needs |= WITH_TLBS;
}

typedef struct {
    Entrance *entrance;
    const Reference *references;
    MissMask *misses;
    uint64_t clock;
    /* The reference in hand. */
    const Reference *reference;
    uint64_t address;
    uint64_t last_address;
} Loop;

/* Stamps need only rise, unless a shadow counts them. So the loop lends its own clock, which stays
 * in a register, to the levels that nothing else makes tick. That saves a fifth of a hit. */
ALWAYS_INLINE bool lends_clock(unsigned with)
{
    return !(with & (WITH_SHADOWS | WITH_EXTRAS));
}

ALWAYS_INLINE void hit(Loop *loop, Level *level, uint64_t *stamp, uint64_t end, unsigned with)
{
    if (with & WITH_SHADOWS)
        shadow_use(&level->shadow, *stamp);
    if (!(with & WITH_EXTRAS)) {
        *stamp = lends_clock(with) ? loop->clock++ : level->sets.clock++;
        return;
    }
    size_t slot = stamp - level->sets.stamps;
    sets_touch(&level->sets, slot, false);
    if (level->used) {
        uint64_t line = sets_line_of(&level->sets, end, true);
        Span span = sets_span(&level->sets, line, loop->address, loop->reference->size);
        level->used[slot] |= bit_span(span.first, span.last);
    }
}

/* Does nothing unless all of the reference hits. */
ALWAYS_INLINE bool try_shortcuts(Loop *loop, const Gate *gate, unsigned with)
{
    Level *level = gate->level;
    uint64_t end = loop->address | gate->line_mask;
    uint64_t last_end = loop->last_address | gate->line_mask;
    Shortcut *first = shortcut_to(gate->shortcuts, gate->spread, end);
    if ((with & WITH_SHADOWS) && G_UNLIKELY(level->sets.clock + 1 >= level->shadow.limit))
        return false;
    if (G_UNLIKELY(first->end != last_end)) {
        if (G_UNLIKELY(first->end == last_end - 1) && end == last_end) { /* it is watched */
            *first->stamp |=
                bit_span(loop->address & gate->line_mask, loop->last_address & gate->line_mask);
            hit(loop, level, first[-1].stamp, end, with);
            return true;
        }
        if (gate->dirties_at_once && first[-1].end == last_end && end == last_end) {
            level->sets.lines[first->stamp - level->sets.stamps].is_dirty = true;
            first->end = end;
            hit(loop, level, first->stamp, end, with);
            return true;
        }
        Shortcut *second = shortcut_to(gate->shortcuts, gate->spread, last_end);
        if (first->end != end || last_end != end + gate->line_mask + 1 || last_end < end ||
            second->end != last_end)
            return false;
        hit(loop, level, first->stamp, end, with);
        first = second;
    }
    hit(loop, level, first->stamp, last_end, with);
    return true;
}

ALWAYS_INLINE void pass(Loop *loop, const Gate *gate, unsigned with)
{
    if (G_LIKELY(try_shortcuts(loop, gate, with)))
        return;
    if (lends_clock(with))
        gate->level->sets.clock = loop->clock;
    level_enter(gate->level, loop->reference,
                loop->misses ? &loop->misses[loop->reference - loop->references] : NULL);
    if (lends_clock(with))
        loop->clock = gate->level->sets.clock;
}

ALWAYS_INLINE void run(Loop *loop, size_t count, unsigned with)
{
    const Reference *end = loop->references + count;
    for (const Reference *reference = loop->references; reference < end; reference++) {
        const Door *door = &loop->entrance->doors[door_of(reference)];
        loop->reference = reference;
        loop->address = reference->address;
        loop->last_address = reference->address + reference->size - 1;
        door->accesses[reference->owner] += reference->count;
        pass(loop, &door->cache, with);
        if (with & WITH_TLBS)
            pass(loop, &door->tlb, with & ~WITH_SHADOWS);
    }
}

void entrance_run(Entrance *entrance, const Reference *references, size_t count, MissMask *misses)
{
    Loop loop = {.entrance = entrance, .references = references, .clock = entrance->clock};
    loop.misses = misses;
    if (entrance->needs == 0)
        run(&loop, count, 0);
    else if (entrance->needs == WITH_SHADOWS)
        run(&loop, count, WITH_SHADOWS);
    else if (entrance->needs == WITH_TLBS)
        run(&loop, count, WITH_TLBS);
    else if (entrance->needs == (WITH_TLBS | WITH_SHADOWS))
        run(&loop, count, WITH_TLBS | WITH_SHADOWS);
    else
        run(&loop, count, WITH_TLBS | WITH_SHADOWS | WITH_EXTRAS);
    entrance->clock = loop.clock;
}
