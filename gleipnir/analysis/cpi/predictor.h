/* A branch predictor: a small TAGE for directions, two tables for targets, and a return stack.
 * Each function learns the outcome, and returns whether it had been predicted. All 0 is a start. */
#ifndef GLEIPNIR_ANALYSIS_CPI_PREDICTOR_H
#define GLEIPNIR_ANALYSIS_CPI_PREDICTOR_H

#include <glib.h>
#include <stdbool.h>

#include "trace/code.h"

enum {
    PREDICTOR_BITS = 12,
    PREDICTOR_ENTRIES = 1 << PREDICTOR_BITS,
    SHORT_HISTORY = 12,
    TARGET_HISTORY = 24,
    RETURN_ENTRIES = 32,
    MOST_CONFIDENCE = 3
};

typedef struct {
    uint16_t tag;
    bool is_taken;
    uint8_t confidence;
} Direction;

typedef struct {
    uint64_t history; /* a bit for each conditional branch, and three for each target */
    Direction by_address[PREDICTOR_ENTRIES]; /* its tag is 1 once history is needed */
    Direction by_short_history[PREDICTOR_ENTRIES];
    Direction by_long_history[PREDICTOR_ENTRIES];
    uint32_t last_targets[PREDICTOR_ENTRIES];
    struct {
        uint32_t tag, target;
    } targets[PREDICTOR_ENTRIES];
    uint64_t returns[RETURN_ENTRIES];
    unsigned depth;
} Predictor;

static inline uint64_t branch_hash(uint64_t address, uint64_t history)
{
    return (address * HASH_MULTIPLIER + (history ^ history >> 29)) * HASH_MULTIPLIER;
}

static inline size_t branch_slot(uint64_t hash)
{
    return hash >> (64 - PREDICTOR_BITS);
}

static inline uint16_t branch_tag(uint64_t hash)
{
    return hash >> 32 | 1;
}

static inline bool learn_direction(Direction *direction, bool is_taken)
{
    if (G_LIKELY(direction->is_taken == is_taken)) {
        if (G_UNLIKELY(direction->confidence < MOST_CONFIDENCE))
            direction->confidence++;
        return true;
    }
    if (direction->confidence)
        direction->confidence--;
    else
        direction->is_taken = is_taken;
    return false;
}

/* An entry that has been right gives way only after several tries. */
static inline void claim_direction(Direction *table, uint64_t hash, bool is_taken)
{
    Direction *direction = &table[branch_slot(hash)];
    if (direction->confidence)
        direction->confidence--;
    else
        *direction = (Direction){branch_tag(hash), is_taken, 0};
}

/* The longest history that has an entry decides. If it is wrong, the next longer gets one. */
G_ALWAYS_INLINE static inline bool predict_direction(Predictor *self, uint64_t address,
                                                     bool is_taken)
{
    uint64_t history = self->history;
    self->history = history << 1 | is_taken;
    Direction *plain = &self->by_address[branch_slot(address * HASH_MULTIPLIER)];
    if (!plain->tag) {
        bool was_settled = plain->confidence;
        bool is_right = learn_direction(plain, is_taken);
        if (!is_right)
            plain->tag = was_settled || !is_taken;
        return is_right;
    }
    uint64_t far = branch_hash(address, history);
    if (self->by_long_history[branch_slot(far)].tag == branch_tag(far))
        return learn_direction(&self->by_long_history[branch_slot(far)], is_taken);
    uint64_t near = branch_hash(address, history % (1U << SHORT_HISTORY));
    bool has_near = self->by_short_history[branch_slot(near)].tag == branch_tag(near);
    if (learn_direction(has_near ? &self->by_short_history[branch_slot(near)] : plain, is_taken))
        return true;
    claim_direction(has_near ? self->by_long_history : self->by_short_history,
                    has_near ? far : near, is_taken);
    return false;
}

static inline bool predict_target(Predictor *self, uint64_t address, uint64_t target)
{
    uint64_t hash = branch_hash(address, self->history % (1U << TARGET_HISTORY));
    self->history = self->history << 3 ^ (target * HASH_MULTIPLIER) >> 58;
    uint32_t *last = &self->last_targets[branch_slot(address * HASH_MULTIPLIER)];
    __auto_type entry = &self->targets[branch_slot(hash)];
    bool is_right = (entry->tag == branch_tag(hash) ? entry->target : *last) == (uint32_t)target;
    *last = target;
    if (!is_right) {
        entry->tag = branch_tag(hash);
        entry->target = target;
    }
    return is_right;
}

static inline void expect_return(Predictor *self, uint64_t target)
{
    self->returns[self->depth++ % RETURN_ENTRIES] = target;
}

static inline bool predict_return(Predictor *self, uint64_t target)
{
    return self->returns[--self->depth % RETURN_ENTRIES] == target;
}

#endif
