/* Reads one cache as its option gives it, such as "32K,8,64,fifo". */
#ifndef GLEIPNIR_CACHE_NOTATION_H
#define GLEIPNIR_CACHE_NOTATION_H

#include "cache/geometry.h"

typedef struct {
    enum {
        CHOICE_NOT_GIVEN,
        CHOICE_NONE,
        CHOICE_GIVEN
    } state;
    CacheConfig cache; /* unchecked, and without its name and place */
    bool tells_sharing;
} CacheChoice;

bool notation_parse(const char *text, bool is_tlb, CacheChoice *choice, GError **error);

/* A number, perhaps ending in K, M, G or T for a power of 1024. One too large gives UINT64_MAX. */
bool notation_parse_size(const char *text, uint64_t *size);

#endif
