#include "cache/entrance.h"

/* Its one line covers the lower half of all addresses. */
static Level *stand_in_new(bool holds_line)
{
    static const CacheConfig config = {.size = 1, .ways = 1, .line = 1, .sub_block = 1};
    Level *level = level_new(&config, NULL, 0, 0);
    level->hints = lazy_new(2, sizeof *level->hints);
    level->sets.line_shift = 63;
    level->sets.lines[0] = (Line){.tag = holds_line, .is_sole = true};
    return level;
}

void entrance_init(Entrance *entrance)
{
    *entrance = (Entrance){.always_hits = stand_in_new(true), .never_hits = stand_in_new(false)};
}

void entrance_deinit(Entrance *entrance)
{
    level_free(entrance->always_hits);
    level_free(entrance->never_hits);
}

static bool has_quick_hits(const Level *level, bool writes)
{
    const CacheConfig *config = level->config;
    return level->sets.shifts_lines && config->line > 1 && config->sub_block == config->line &&
           config->prefetch != PREFETCH_STRIDE && config->inclusion != INCLUSION_EXCLUSIVE &&
           !(writes && config->writes_through) && !(level->used && config->line > 64);
}

void entrance_connect(Entrance *entrance, unsigned core, ReferenceKind kind, Level *level,
                      uint64_t *accesses)
{
    Door *door = &entrance->doors[core << 2 | kind];
    *door = (Door){.quick = entrance->always_hits, .level = level};
    door->accesses = accesses;
    if (!level)
        return;
    entrance->has_levels = true;
    door->writes = !level->config->is_tlb && (kind == REFERENCE_WRITE || kind == REFERENCE_MODIFY);
    door->quick = entrance->never_hits;
    if (!has_quick_hits(level, door->writes))
        return;
    door->quick = level;
    if (!level->hints)
        level->hints = lazy_new(HINT_COUNT, sizeof *level->hints);
    entrance->has_shadows |= level->shadow.holders != NULL;
    entrance->has_extras |=
        level->directory || level->used || level->sets.parts || sets_promote_on_hits(&level->sets);
}

/* core << 2 | kind, in one load. */
ALWAYS_INLINE unsigned reference_door(const Reference *reference)
{
    return ((const uint8_t *)reference)[offsetof(Reference, count) - 1];
}

/* The template's switches. */
enum {
    WITH_COUNTS = 1,
    WITH_SHADOWS = 2,
    WITH_EXTRAS = 4
};

ALWAYS_INLINE bool is_quick_hit(const Door *door, uint64_t line, size_t slot, unsigned with)
{
    const Level *level = door->quick;
    const Line *held = &level->sets.lines[slot];
    if (held->tag != line + 1)
        return false;
    if (!(with & WITH_EXTRAS))
        return true;
    if (level->directory && door->writes > held->is_sole)
        return false;
    return !level->sets.parts || level->sets.parts[slot].demanded;
}

ALWAYS_INLINE void hit(const Door *door, const Reference *reference, uint64_t line, size_t slot,
                       unsigned with)
{
    Level *level = door->quick;
    uint64_t *stamp = &level->sets.stamps[slot];
    uint64_t last_use = *stamp;
    bool *is_dirty = &level->sets.lines[slot].is_dirty;
    sets_touch(&level->sets, slot, !(with & WITH_EXTRAS));
    if (with & WITH_COUNTS)
        *is_dirty |= door->writes;
    if (with & WITH_SHADOWS)
        shadow_use(&level->shadow, last_use);
    if ((with & WITH_EXTRAS) && level->used) {
        Span span = sets_span(&level->sets, line, reference->address, reference->size);
        level->used[slot] |= bit_span(span.first, span.last);
    }
}

/* Does nothing unless all of the reference hits. */
ALWAYS_INLINE bool try_hit(const Door *door, const Reference *reference, unsigned with)
{
    const Level *level = door->quick;
    uint64_t line = reference->address >> level->sets.line_shift;
    uint64_t last = (reference->address + reference->size - 1) >> level->sets.line_shift;
    size_t slot = *level_hint(level, line);
    if (G_UNLIKELY(!is_quick_hit(door, line, slot, with)))
        return false;
    if ((with & WITH_SHADOWS) && G_UNLIKELY(level->sets.clock + 1 >= level->shadow.limit))
        return false;
    if (G_LIKELY(last == line)) {
        hit(door, reference, line, slot, with);
        return true;
    }
    size_t last_slot = *level_hint(level, last);
    if (last != line + 1 || !is_quick_hit(door, last, last_slot, with))
        return false;
    hit(door, reference, line, slot, with);
    hit(door, reference, last, last_slot, with);
    return true;
}

ALWAYS_INLINE void run(Entrance *entrance, const Reference *references, size_t count,
                       MissMask *misses, unsigned with)
{
    const Reference *end = references + count;
    for (const Reference *reference = references; reference < end; reference++) {
        const Door *door = &entrance->doors[reference_door(reference)];
        if (with & WITH_COUNTS)
            door->accesses[reference->owner] += reference->count;
        if (G_UNLIKELY(!try_hit(door, reference, with)) && door->level)
            level_enter(door->level, reference,
                        misses ? &misses[reference - references] : &entrance->unwanted_misses);
    }
}

void entrance_run(Entrance *entrance, const Reference *references, size_t count, MissMask *misses,
                  bool is_for_caches)
{
    if (!is_for_caches && !entrance->has_levels)
        return;
    if (!is_for_caches && entrance->has_extras)
        run(entrance, references, count, misses, WITH_EXTRAS);
    else if (!is_for_caches)
        run(entrance, references, count, misses, 0);
    else if (entrance->has_extras)
        run(entrance, references, count, misses, WITH_COUNTS | WITH_SHADOWS | WITH_EXTRAS);
    else if (entrance->has_shadows)
        run(entrance, references, count, misses, WITH_COUNTS | WITH_SHADOWS);
    else
        run(entrance, references, count, misses, WITH_COUNTS);
}
