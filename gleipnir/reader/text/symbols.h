/* Turns the names and instruction addresses on lines into rows of the tables, once each. */
#ifndef GLEIPNIR_READER_TEXT_SYMBOLS_H
#define GLEIPNIR_READER_TEXT_SYMBOLS_H

#include "reader/text/scan.h"
#include "trace/tables.h"

/* In a step's flags: a "miscellaneous" reference of din, which is a load that starts no prefetch.
 */
enum {
    STEP_MISCELLANEOUS = 128
};

typedef enum {
    SYMBOL_SITE,
    SYMBOL_INSTRUCTION,
    SYMBOL_FUNCTION,
    SYMBOL_OBJECT,
    SYMBOL_LOCAL,
    SYMBOL_GLOBAL,
    SYMBOL_BLOCK,
} SymbolClass;

typedef struct {
    Span name;
    uint64_t address;
    uint64_t shape; /* its class; for a site, also the step's kind, flags and size */
} SymbolKey;

typedef struct {
    __m128i start; /* of the name, padded with zeros */
    uint64_t address;
    uint64_t shape;
    const char *name;
    uint32_t length;
    uint32_t row; /* 0 in a free slot */
} Symbol;

/* A hash table of its own, so that a hit is inlined and needs no copy of the name. */
typedef struct {
    Tables *tables;
    bool functions_have_objects; /* they are written as object::function */
    Symbol *slots;
    size_t mask;
    unsigned shift; /* from a hash to its slot */
    size_t count;
    GStringChunk *names;
} Symbols;

void symbols_init(Symbols *symbols, Tables *tables);
void symbols_deinit(Symbols *symbols);

/* For symbols_row(). */
uint32_t symbols_add(Symbols *symbols, const char *name, size_t length, uint64_t address,
                     uint64_t shape);

ALWAYS_INLINE __m128i name_start(Span name)
{
    __m128i positions = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m128i inside = _mm_cmplt_epi8(positions, _mm_set1_epi8((char)MIN(name.length, 16)));
    return name.text ? _mm_and_si128(load_16(name.text), inside) : _mm_setzero_si128();
}

/* Only the upper bits depend on all the others. */
ALWAYS_INLINE uint64_t mix(uint64_t a, uint64_t b)
{
    return a * 0x9e3779b97f4a7c15 + b * 0xd6e8feb86659fd93;
}

ALWAYS_INLINE bool same_bytes(__m128i a, __m128i b)
{
    return _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)) == 0xffff;
}

ALWAYS_INLINE bool same_after_start(const char *text, Span name)
{
    for (size_t i = 16; i < name.length; i += 16) {
        size_t at = MIN(i, name.length - 16);
        if (!same_bytes(load_16(text + at), load_16(name.text + at)))
            return false;
    }
    return true;
}

/* The key's slot, or the free one where it belongs. */
ALWAYS_INLINE Symbol *symbols_slot(const Symbols *symbols, SymbolKey key, __m128i start)
{
    Span name = key.name;
    uint64_t hash = mix(start[0] + key.address, start[1] + key.shape);
    for (size_t i = 16; i < name.length; i += 16) {
        __m128i piece = load_16(name.text + MIN(i, name.length - 16));
        hash = mix((hash ^ hash >> 32) + piece[0], piece[1]);
    }
    for (hash >>= symbols->shift;; hash++) {
        Symbol *slot = &symbols->slots[hash & symbols->mask];
        if (G_LIKELY(slot->address == key.address && slot->shape == key.shape &&
                     slot->length == name.length && same_bytes(slot->start, start) &&
                     same_after_start(slot->name, name)))
            return slot;
        if (!slot->row)
            return slot;
    }
}

/* The name is part of a line, or has no text. */
ALWAYS_INLINE uint32_t symbols_row(Symbols *symbols, SymbolKey key)
{
    uint32_t row = symbols_slot(symbols, key, name_start(key.name))->row;
    return G_LIKELY(row)
               ? row
               : symbols_add(symbols, key.name.text, key.name.length, key.address, key.shape);
}

ALWAYS_INLINE uint32_t symbols_site(Symbols *symbols, Span function, uint64_t instruction,
                                    Step step)
{
    uint64_t shape = SYMBOL_SITE | step.kind << 8 | step.flags << 16 | (uint64_t)step.size << 24;
    return symbols_row(symbols, (SymbolKey){function, instruction, shape});
}

#endif
