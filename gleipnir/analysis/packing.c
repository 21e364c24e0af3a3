/* All of a reference but its address is its label. The label picks a slot, which predicts the
 * address by its last stride and expects the same variable. A 16-bit header holds the slot, whether
 * the label is new there, and the lengths of the two errors; the label and the errors follow. */
#include "analysis/packing.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    SLOT_BITS = 9,
    SLOTS = 1 << SLOT_BITS,
    NEW_LABEL = SLOTS,
    ADDRESS_SHIFT = SLOT_BITS + 1,
    BASE_SHIFT = ADDRESS_SHIFT + 3,
    WORD = sizeof(uint64_t)
};

G_STATIC_ASSERT(offsetof(Reference, owner) == WORD && sizeof(Reference) == WORD + WORD);

typedef struct {
    uint64_t label; /* never 0, since a size is not */
    uint64_t address;
    uint64_t stride;
    uint64_t base; /* the address less the offset */
} Slot;

/* Three bits must do for a length, so 7 stands for 8. */
static inline unsigned length_of(unsigned code)
{
    return code + (code == 7);
}

static inline uint64_t load_word(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, WORD);
    return word;
}

/* Returns the code of its length. */
static inline unsigned put_error(uint8_t **cursor, uint64_t error)
{
    uint64_t folded = error << 1 ^ (uint64_t)((int64_t)error >> 63);
    unsigned code = MIN((unsigned)(70 - __builtin_clzll(folded << 1 | 1)) / 8, 7);
    code |= (unsigned)((int64_t)folded >> 63) & 7;
    memcpy(*cursor, &folded, WORD);
    *cursor += length_of(code);
    return code;
}

static inline uint64_t take_error(const uint8_t **cursor, unsigned code)
{
    static const uint64_t masks[] = {0,          0xff,         0xffff,         0xffffff,
                                     0xffffffff, 0xffffffffff, 0xffffffffffff, UINT64_MAX};
    uint64_t folded = load_word(*cursor) & masks[code];
    *cursor += length_of(code);
    return folded >> 1 ^ -(folded & 1);
}

__attribute__((always_inline)) static inline size_t
pack(uint8_t *packed, const Reference *references, const uint64_t *offsets, size_t count)
{
    Slot slots[SLOTS] = {0};
    uint8_t *cursor = packed + count * sizeof(uint16_t);
    for (size_t i = 0; i < count; i++) {
        uint64_t address = references[i].address;
        uint64_t label = load_word((const uint8_t *)&references[i] + WORD);
        unsigned header = label * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
        Slot *slot = &slots[header];
        uint64_t error = address - slot->address - slot->stride;
        slot->address = address;
        if (G_UNLIKELY(slot->label != label)) {
            slot->label = label;
            slot->stride = 0;
            memcpy(cursor, &label, WORD);
            cursor += WORD;
            header |= NEW_LABEL | put_error(&cursor, error) << ADDRESS_SHIFT;
        } else if (G_UNLIKELY(error)) {
            slot->stride += error;
            header |= put_error(&cursor, error) << ADDRESS_SHIFT;
        }
        if (offsets && G_UNLIKELY(address - offsets[i] != slot->base)) {
            header |= put_error(&cursor, address - offsets[i] - slot->base) << BASE_SHIFT;
            slot->base = address - offsets[i];
        }
        memcpy(packed + i * sizeof(uint16_t), &(uint16_t){header}, sizeof(uint16_t));
    }
    memset(cursor, 0, WORD); /* errors are read as whole words */
    return cursor + WORD - packed;
}

__attribute__((always_inline)) static inline void
unpack(const uint8_t *packed, Reference *references, uint64_t *offsets, size_t count)
{
    Slot slots[SLOTS] = {0};
    const uint8_t *cursor = packed + count * sizeof(uint16_t);
    for (size_t i = 0; i < count; i++) {
        uint16_t header;
        memcpy(&header, packed + i * sizeof header, sizeof header);
        Slot *slot = &slots[header % SLOTS];
        uint64_t address = slot->address + slot->stride;
        if (G_UNLIKELY(header >= SLOTS)) {
            if (header & NEW_LABEL) {
                slot->label = load_word(cursor);
                cursor += WORD;
            }
            uint64_t error = take_error(&cursor, header >> ADDRESS_SHIFT & 7);
            address += error;
            slot->stride = header & NEW_LABEL ? 0 : slot->stride + error;
            if (offsets)
                slot->base += take_error(&cursor, header >> BASE_SHIFT);
        }
        references[i].address = slot->address = address;
        memcpy((uint8_t *)&references[i] + WORD, &slot->label, WORD);
        if (offsets)
            offsets[i] = address - slot->base;
    }
}

/* Each has a loop of its own for the usual case. */
size_t pack_references(uint8_t packed[MAX_PACKED_BYTES], const Reference *references,
                       const uint64_t *offsets, size_t count)
{
    return offsets ? pack(packed, references, offsets, count)
                   : pack(packed, references, NULL, count);
}

void unpack_references(const uint8_t *packed, Reference *references, uint64_t *offsets,
                       size_t count)
{
    if (offsets)
        unpack(packed, references, offsets, count);
    else
        unpack(packed, references, NULL, count);
}
