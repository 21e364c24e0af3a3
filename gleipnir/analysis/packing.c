/* All of a reference but its address is its label. Its owner picks a slot, which expects the same
 * label and variable as last time, and the same slot to come next. The slot's rule gives the
 * address: a step from its own last one, as in an array, or from another slot's, as for the fields
 * of a struct.
 *
 * The packed form is a byte that counts the references that are as predicted, then a correction for
 * one more, and so on. A correction is a byte of flags, then what they announce. */
#include "analysis/packing.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    SLOTS = 4096,
    REGION_BYTES = 1024,
    REGIONS = 64,
    WORD = sizeof(uint64_t)
};

enum {
    ERROR_LENGTH = 7, /* of the address */
    NEW_SLOT = 8,
    NEW_LABEL = 16,
    NEW_RULE = 32,
    NEW_BASE = 64
};

G_STATIC_ASSERT(offsetof(Reference, owner) == WORD && sizeof(Reference) == WORD + WORD);

/* A slot's place is its distance from the first in words, which an instruction scales for free. */
typedef uint16_t Place;

typedef struct {
    uint64_t address;
    uint64_t label; /* never 0, since a size is not */
    uint64_t base;  /* the address less the offset */
    int32_t step;
    Place source;
    Place next;
} Slot;

struct RunUnpacker {
    Slot slots[SLOTS];
    Place latest;
};

/* A slot's last wrong address, and the two rules that would have given it. */
typedef struct {
    uint32_t address;
    int32_t stride;
    int32_t distance;
    Place neighbour;
} Mistake;

struct RunPacker {
    RunUnpacker mirror;
    Mistake mistakes[SLOTS];
    Place last_wrong[REGIONS]; /* by address */
};

enum {
    SLOT_WORDS = sizeof(Slot) / WORD
};

RunPacker *run_packer_new(void)
{
    return g_new0(RunPacker, 1);
}

RunUnpacker *run_unpacker_new(void)
{
    return g_new0(RunUnpacker, 1);
}

static inline Slot *slot_at(RunUnpacker *unpacker, size_t place)
{
    return (Slot *)((uint64_t *)unpacker->slots + place);
}

static inline uint64_t predict(RunUnpacker *unpacker, const Slot *slot)
{
    return slot_at(unpacker, slot->source)->address + slot->step;
}

/* These write and read a whole word, whatever the length. */
static inline void put(uint8_t **cursor, uint64_t value, size_t length)
{
    memcpy(*cursor, &value, WORD);
    *cursor += length;
}

static inline uint64_t take(const uint8_t **cursor, size_t length)
{
    uint64_t word;
    memcpy(&word, *cursor, WORD);
    *cursor += length;
    return word;
}

/* Three bits must do for a length, so 7 stands for 8. */
static inline unsigned length_of(unsigned code)
{
    return code + (code == ERROR_LENGTH);
}

/* Returns the code of its length. */
static inline unsigned put_error(uint8_t **cursor, uint64_t error)
{
    uint64_t folded = error << 1 ^ (uint64_t)((int64_t)error >> 63);
    unsigned code = MIN((unsigned)(70 - __builtin_clzll(folded << 1 | 1)) / 8, ERROR_LENGTH);
    code |= (unsigned)((int64_t)folded >> 63) & ERROR_LENGTH;
    put(cursor, folded, length_of(code));
    return code;
}

static inline uint64_t take_error(const uint8_t **cursor, unsigned code)
{
    static const uint64_t masks[] = {0,          0xff,         0xffff,         0xffffff,
                                     0xffffffff, 0xffffffffff, 0xffffffffffff, UINT64_MAX};
    uint64_t folded = take(cursor, length_of(code)) & masks[code];
    return folded >> 1 ^ -(folded & 1);
}

/* The address is not as predicted. Returns whether the slot has taken a rule that would have been
 * right both now and last time. */
static inline bool learn(RunPacker *packer, Place place, uint64_t address)
{
    Slot *slot = slot_at(&packer->mirror, place);
    Place *neighbour = &packer->last_wrong[address / REGION_BYTES % REGIONS];
    Mistake *last = &packer->mistakes[place / SLOT_WORDS];
    Mistake now = {address, (int32_t)(address - slot->address),
                   (int32_t)(address - slot_at(&packer->mirror, *neighbour)->address), *neighbour};
    bool was_wrong = last->address == (uint32_t)slot->address;
    bool strides = now.stride == last->stride;
    bool follows = (now.neighbour == last->neighbour) & (now.distance == last->distance);
    *last = now;
    if (G_LIKELY(!(was_wrong & (strides | follows)))) {
        *neighbour = place;
        return false;
    }
    slot->source = strides ? place : now.neighbour;
    slot->step = strides ? now.stride : now.distance;
    return true;
}

/* Returns the end of the correction. */
G_ALWAYS_INLINE static inline uint8_t *correct(RunPacker *packer, uint8_t *cursor, Slot *previous,
                                               Place place, uint64_t address, uint64_t label,
                                               const uint64_t *offset)
{
    Slot *slot = slot_at(&packer->mirror, place);
    uint8_t *start = cursor++;
    unsigned flags = previous->next != place ? NEW_SLOT : 0;
    put(&cursor, place, flags ? sizeof place : 0);
    previous->next = place;
    if (G_UNLIKELY(slot->label != label)) {
        flags |= NEW_LABEL;
        put(&cursor, slot->label = label, WORD);
        slot->source = place;
        slot->step = 0;
    } else if (address != predict(&packer->mirror, slot) && learn(packer, place, address)) {
        flags |= NEW_RULE;
        put(&cursor, slot->source, sizeof slot->source);
        put(&cursor, slot->step, sizeof slot->step);
    }
    flags |= put_error(&cursor, address - predict(&packer->mirror, slot));
    if (offset && address - *offset != slot->base) {
        flags |= NEW_BASE;
        uint8_t *code = cursor++;
        *code = put_error(&cursor, address - *offset - slot->base);
        slot->base = address - *offset;
    }
    *start = flags;
    return cursor;
}

G_ALWAYS_INLINE static inline size_t pack(RunPacker *packer, uint8_t *packed,
                                          const Reference *references, const uint64_t *offsets,
                                          size_t count)
{
    RunUnpacker *mirror = &packer->mirror;
    Slot *previous = slot_at(mirror, mirror->latest);
    uint8_t *cursor = packed;
    size_t corrected = 0; /* the references up to the last correction */
    for (size_t i = 0; i < count; i++) {
        uint64_t address = references[i].address, label;
        memcpy(&label, (const uint8_t *)&references[i] + WORD, WORD);
        size_t place = references[i].owner % SLOTS * (size_t)SLOT_WORDS;
        Slot *slot = slot_at(mirror, place);
        if (G_UNLIKELY(previous->next != place || slot->label != label ||
                       address != predict(mirror, slot) || i - corrected == UINT8_MAX ||
                       (offsets && address - offsets[i] != slot->base))) {
            *cursor++ = i - corrected;
            cursor = correct(packer, cursor, previous, place, address, label,
                             offsets ? &offsets[i] : NULL);
            corrected = i + 1;
        }
        slot->address = address;
        previous = slot;
    }
    mirror->latest = (previous - mirror->slots) * SLOT_WORDS;
    *cursor++ = count - corrected;
    put(&cursor, 0, WORD); /* for take() */
    return cursor - packed;
}

G_ALWAYS_INLINE static inline void emit(Slot *slot, uint64_t address, Reference *references,
                                        uint64_t *offsets, size_t index)
{
    references[index].address = slot->address = address;
    memcpy((uint8_t *)&references[index] + WORD, &slot->label, WORD);
    if (offsets)
        offsets[index] = address - slot->base;
}

G_ALWAYS_INLINE static inline void unpack(RunUnpacker *unpacker, const uint8_t *cursor,
                                          Reference *references, uint64_t *offsets, size_t count)
{
    size_t place = unpacker->latest;
    for (size_t i = 0;; i++) {
        for (size_t end = i + *cursor++; i < end;) {
            place = slot_at(unpacker, place)->next;
            /* Owners are numbered as they first run, so most slots lead to their neighbours. This
             * way, the processor need not wait for each link. */
            for (Slot *slot = slot_at(unpacker, place);; slot++, place += SLOT_WORDS) {
                emit(slot, predict(unpacker, slot), references, offsets, i);
                if (++i == end || slot->next != place + SLOT_WORDS)
                    break;
            }
        }
        if (i == count)
            break;
        unsigned flags = *cursor++;
        Slot *previous = slot_at(unpacker, place);
        Place given = take(&cursor, flags & NEW_SLOT ? sizeof given : 0);
        place = previous->next = flags & NEW_SLOT ? given : previous->next;
        Slot *slot = slot_at(unpacker, place);
        if (G_UNLIKELY(flags & NEW_LABEL)) {
            slot->label = take(&cursor, WORD);
            slot->source = place;
            slot->step = 0;
        } else if (G_UNLIKELY(flags & NEW_RULE)) {
            slot->source = take(&cursor, sizeof slot->source);
            slot->step = (int32_t)take(&cursor, sizeof slot->step);
        }
        uint64_t address = predict(unpacker, slot) + take_error(&cursor, flags & ERROR_LENGTH);
        if (offsets && flags & NEW_BASE) {
            unsigned code = *cursor++;
            slot->base += take_error(&cursor, code);
        }
        emit(slot, address, references, offsets, i);
    }
    unpacker->latest = place;
}

/* Each has a loop of its own for the usual case. */
size_t pack_references(RunPacker *packer, uint8_t packed[MAX_PACKED_BYTES],
                       const Reference *references, const uint64_t *offsets, size_t count)
{
    return offsets ? pack(packer, packed, references, offsets, count)
                   : pack(packer, packed, references, NULL, count);
}

void unpack_references(RunUnpacker *unpacker, const uint8_t *packed, Reference *references,
                       uint64_t *offsets, size_t count)
{
    if (offsets)
        unpack(unpacker, packed, references, offsets, count);
    else
        unpack(unpacker, packed, references, NULL, count);
}
