/* The top of the LRU stack: the 16 latest lines, where most touches end. Each keeps one seat while
 * it is there, and the order of the seats fits in one word. */
#ifndef GLEIPNIR_ANALYSIS_REUSE_FRONT_H
#define GLEIPNIR_ANALYSIS_REUSE_FRONT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SEATS = 16,
    HINT_BITS = 12
};

#define FIRST_ORDER UINT64_C(0xfedcba9876543210)
#define EACH_NIBBLE UINT64_C(0x1111111111111111)

/* The order is kept apart, so that it can stay in a register. It has a nibble for each seat, from
 * the latest up, with the empty ones last. */
typedef struct {
    uint64_t keys[SEATS];
    unsigned seated;
    /* The latest seated line of each hash; if there is none, a key of another hash. */
    uint64_t hint_keys[1 << HINT_BITS];
    uint8_t hint_seats[1 << HINT_BITS];
} Front;

/* No two numbers share a key, and its high bits serve as a hash. */
static inline uint64_t key_of(uint64_t number)
{
    return number * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t hint_of(uint64_t key)
{
    return key >> (64 - HINT_BITS);
}

static inline unsigned seat_at(uint64_t order, unsigned depth)
{
    return order >> 4 * depth & (SEATS - 1);
}

static inline void front_init(Front *front)
{
    front->seated = 0;
    for (uint64_t hint = 0; hint < G_N_ELEMENTS(front->hint_keys); hint++)
        front->hint_keys[hint] = ~hint << (64 - HINT_BITS);
}

static inline void front_set_hint(Front *front, uint64_t key, unsigned seat)
{
    front->hint_keys[hint_of(key)] = key;
    front->hint_seats[hint_of(key)] = seat;
}

/* Whether the line has a seat. */
static inline bool front_find(Front *front, uint64_t order, uint64_t key)
{
    uint64_t hinted = front->hint_keys[hint_of(key)];
    if (G_LIKELY(hinted == key))
        return true;
    if (G_LIKELY(hint_of(hinted) != hint_of(key)))
        return false;
    for (unsigned depth = 0; depth < front->seated; depth++)
        if (front->keys[seat_at(order, depth)] == key) {
            front_set_hint(front, key, seat_at(order, depth));
            return true;
        }
    return false;
}

/* Makes a line that was just found the latest, and returns its former depth. */
static inline unsigned front_raise(const Front *front, uint64_t *order, uint64_t key)
{
    uint64_t seat = front->hint_seats[hint_of(key)];
    uint64_t differences = *order ^ seat * EACH_NIBBLE;
    /* The lowest bit that is set lies in the nibble that equals the seat. */
    uint64_t matches = (differences - EACH_NIBBLE) & ~differences & 8 * EACH_NIBBLE;
    *order ^= (*order ^ (*order << 4 | seat)) & (matches ^ (matches - 1));
    return (unsigned)__builtin_ctzll(matches) / 4;
}

/* Takes out the earliest line, and returns its seat. */
static inline unsigned front_drop(Front *front, uint64_t order)
{
    unsigned seat = seat_at(order, --front->seated);
    uint64_t key = front->keys[seat];
    uint64_t *hinted = &front->hint_keys[hint_of(key)];
    if (G_LIKELY(*hinted == key))
        *hinted = ~key;
    return seat;
}

/* Seats a line that was not found, in place of the earliest if need be. Returns the seat. */
static inline unsigned front_admit(Front *front, uint64_t *order, uint64_t key)
{
    if (G_LIKELY(front->seated == SEATS))
        front_drop(front, *order);
    unsigned seat = seat_at(*order, SEATS - 1);
    *order = *order << 4 | seat;
    front->seated++;
    front->keys[seat] = key;
    front_set_hint(front, key, seat);
    return seat;
}

#endif
