#include "cache/level.h"

#include "cache/steps.h"

Level *level_new(const CacheConfig *config, Ledger *ledger, unsigned watches, uint64_t seed)
{
    Level *level = lazy_new(1, sizeof *level);
    level->config = config;
    level->ledger = ledger;
    level->watches_evictions = watches & WATCH_EVICTIONS;
    sets_init(&level->sets, config, seed,
              config->sub_block != config->line || config->prefetch == PREFETCH_NEXT_LINE);
    shadow_init(&level->shadow, &level->sets, watches & WATCH_CAUSES, level->watches_evictions);
    if (watches & WATCH_LINE_USE)
        level->used =
            lazy_new(sets_slots(&level->sets) * level_words_per_line(level), sizeof *level->used);
    if (config->prefetch == PREFETCH_STRIDE)
        sparse_init(&level->strides, sizeof(Stride));
    level->included = g_ptr_array_new();
    level->queue = level_own_queue(level);
    return level;
}

void level_free(Level *level)
{
    sets_deinit(&level->sets);
    shadow_deinit(&level->shadow);
    sparse_deinit(&level->strides);
    g_ptr_array_unref(level->included);
    lazy_free(level->shortcuts);
    lazy_free(level->used);
    lazy_free(level);
}

void level_choose_path(Level *level)
{
    const CacheConfig *config = level->config;
    bool is_plain = sets_are_plain(&level->sets) && !config->writes_through &&
                    !config->skips_write_allocation && config->prefetch == PREFETCH_NONE &&
                    config->inclusion == INCLUSION_NEITHER && !is_exclusive(level->below[0]) &&
                    !is_exclusive(level->below[1]) && !level->used;
    bool is_bare = !level->shadow.holders && !level->watches_evictions && !level->directory;
    level->template = !is_plain ? TEMPLATE_ANY : is_bare ? TEMPLATE_BARE : TEMPLATE_PLAIN;
}

void level_clean(Level *level, size_t slot)
{
    Line *line = &level->sets.lines[slot];
    if (!line->is_dirty)
        return;
    level_close_shortcuts(level, slot);
    send_line(level, line, 0);
    line->is_dirty = false;
}

void level_count_use(Level *level, size_t slot)
{
    const Sets *sets = &level->sets;
    Counts *counts = counts_of(level, sets->lines[slot].owner);
    counts->fetched_bytes += (uint64_t)sets->sub_block *
                             (sets->parts ? __builtin_popcountl(sets->parts[slot].valid) : 1);
    size_t words = level_words_per_line(level);
    for (uint64_t *word = level->used + slot * words; words; words--, word++) {
        counts->used_bytes += __builtin_popcountl(*word);
        *word = 0;
    }
}

void level_remove(Level *level, size_t slot)
{
    if (level->used)
        level_count_use(level, slot);
    if (level->shadow.holders)
        shadow_drop(&level->shadow, level->sets.lines[slot].history, level->sets.stamps[slot]);
    level_close_shortcuts(level, slot);
    sets_remove(&level->sets, slot);
}

bool level_recall(Level *level, uint64_t victim)
{
    bool was_dirty = false;
    uint32_t size = level->sets.line_size;
    for (unsigned i = 0; i < level->included->len; i++) {
        Level *above = level->included->pdata[i];
        FOR_EACH_LINE(line, &above->sets, victim * size, size, false) {
            size_t slot = sets_find(&above->sets, line, false);
            if (slot == NO_SLOT)
                continue;
            const Line *held = &above->sets.lines[slot];
            counts_of(above, held->owner)->write_backs += held->is_dirty;
            was_dirty |= held->is_dirty;
            level_remove(above, slot);
        }
    }
    return was_dirty;
}
