/* What happens to one line of a level, with all that is counted of it. A function that takes a
 * Template is a template, without all that a level of that template lacks. */
#ifndef GLEIPNIR_CACHE_STEPS_H
#define GLEIPNIR_CACHE_STEPS_H

#include "cache/coherence.h"

static inline bool is_exclusive(const Level *level)
{
    return level && level->config->inclusion == INCLUSION_EXCLUSIVE;
}

static inline Counts *counts_of(const Level *level, uint32_t owner)
{
    return &level->ledger->counts[owner];
}

static inline void count_pair(Level *level, PairKind kind, uint32_t victim, uint32_t other)
{
    NumberMap *pairs = &level->ledger->pairs[kind];
    uint64_t key = (uint64_t)victim << 32 | other;
    NumberCell *cell = number_map_find(pairs, key);
    if (cell->value)
        cell->value++;
    else
        number_map_insert(pairs, key, 1);
}

/* Returns whether a dirty line came up from an exclusive level. */
ALWAYS_INLINE bool send_down(const Level *from, Request request)
{
    Level *level = from->below[(request.flags & REQUEST_OF_CODE) != 0];
    if (!level)
        return false;
    if (!level->defers) {
        Request copy = request; /* lets the original stay in registers */
        return level_serve(level, &copy);
    }
    level->queue.requests[level->queue.count] = request;
    if (++level->queue.count == level->queue.room)
        level_drain(level);
    return false;
}

ALWAYS_INLINE void send_line(Level *level, const Line *line, unsigned flags)
{
    counts_of(level, line->owner)->write_backs += line->is_dirty;
    flags |= REQUEST_UNCOUNTED | (line->is_dirty ? REQUEST_DIRTY : 0) |
             (level->config->holds == HOLDS_CODE ? REQUEST_OF_CODE : 0);
    uint32_t size = level->sets.line_size;
    send_down(level, (Request){(line->tag - 1) * size, NULL, size, line->owner, flags});
}

ALWAYS_INLINE void evict(Level *level, size_t slot, uint32_t evictor, Template template)
{
    Line *victim = &level->sets.lines[slot];
    level_close_shortcuts(level, slot);
    if (template != TEMPLATE_BARE && level->shadow.holders)
        shadow_keep(&level->shadow, victim->history, level->sets.stamps[slot]);
    if (template != TEMPLATE_BARE && level->watches_evictions) {
        count_pair(level, PAIR_EVICTION, victim->owner, evictor);
        if (victim->history)
            *victim->history->evictor = evictor;
    }
    if (template == TEMPLATE_ANY && level->used)
        level_count_use(level, slot);
    if (template == TEMPLATE_ANY && level->included->len)
        victim->is_dirty |= level_recall(level, victim->tag - 1);
    if (victim->is_dirty || (template == TEMPLATE_ANY &&
                             is_exclusive(level->below[level->config->holds == HOLDS_CODE])))
        send_line(level, victim, REQUEST_EVICTED);
}

/* Why a line is missing. */
typedef struct {
    History *history;
    Cause cause; /* CAUSE_COUNT if that is not watched */
    uint32_t writer;
} Absence;

ALWAYS_INLINE Absence explain(Level *level, uint64_t line, const Request *request,
                              Template template)
{
    Absence absence = {.cause = CAUSE_COUNT};
    if (template == TEMPLATE_BARE)
        return absence;
    if (level->shadow.holders) {
        absence.history = sparse_at(&level->shadow.histories, line);
        absence.cause = shadow_cause(&level->shadow, absence.history);
    }
    const Loss *loss = G_UNLIKELY(level->loss_count) ? coherence_loss(level, line) : NULL;
    if (loss) {
        Span span = sets_span(&level->sets, line, request->address, request->size);
        absence.cause = bits_any(loss->written, span.first, span.last) ? CAUSE_TRUE_SHARING
                                                                       : CAUSE_FALSE_SHARING;
        absence.writer = loss->writer;
    }
    return absence;
}

/* A missing sub-block has the cause for which its line was missing, unless that was sharing. */
static inline Absence explain_part(const Level *level, size_t slot)
{
    Cause cause = level->sets.lines[slot].cause;
    if (cause > CAUSE_CONFLICT)
        cause = level->shadow.holders ? CAUSE_CAPACITY : CAUSE_COUNT;
    return (Absence){.cause = cause};
}

ALWAYS_INLINE void count_miss(Level *level, const Request *request, Absence absence)
{
    Counts *counts = counts_of(level, request->owner);
    counts->misses++;
    if (request->misses)
        *request->misses |= level->bit;
    if (absence.cause == CAUSE_COUNT)
        return;
    counts->causes[absence.cause]++;
    if (level->watches_evictions && absence.cause == CAUSE_CONFLICT && absence.history)
        count_pair(level, PAIR_CONFLICT, request->owner, *absence.history->evictor);
    if (G_UNLIKELY(absence.cause >= CAUSE_TRUE_SHARING))
        count_pair(level,
                   absence.cause == CAUSE_TRUE_SHARING ? PAIR_TRUE_SHARING : PAIR_FALSE_SHARING,
                   request->owner, absence.writer);
}

/* Before each touch() or fill(). */
ALWAYS_INLINE void spare_a_tick(Level *level, Template template)
{
    if (template != TEMPLATE_BARE && G_UNLIKELY(level->sets.clock == level->shadow.limit))
        shadow_compact(&level->shadow, &level->sets);
}

ALWAYS_INLINE void touch(Level *level, size_t slot, Template template)
{
    spare_a_tick(level, template);
    if (template != TEMPLATE_BARE && level->shadow.holders)
        shadow_use(&level->shadow, level->sets.stamps[slot]);
    sets_touch(&level->sets, slot, template);
}

ALWAYS_INLINE size_t fill(Level *level, uint64_t line, uint32_t owner, Absence absence,
                          Template template)
{
    Sets *sets = &level->sets;
    if (template != TEMPLATE_BARE && G_UNLIKELY(level->directory))
        coherence_fill(level, line);
    spare_a_tick(level, template);
    size_t slot = sets_choose(sets, line, template);
    if (sets_holds(sets, slot))
        evict(level, slot, owner, template);
    if (absence.history)
        shadow_use(&level->shadow, absence.history->stamp);
    sets_fill(sets, slot, line, owner, template);
    sets->lines[slot].history = absence.history;
    sets->lines[slot].cause = absence.cause;
    return slot;
}

#endif
