/* What the cache model takes, and what it says of each. */
#ifndef GLEIPNIR_CACHE_REFERENCE_H
#define GLEIPNIR_CACHE_REFERENCE_H

#include <stdint.h>

typedef enum {
    REFERENCE_READ,
    REFERENCE_WRITE,
    REFERENCE_MODIFY,
    REFERENCE_FETCH,
} ReferenceKind;

enum {
    MAX_CORES = 64
};

/* One access to data, or the fetch of one or more adjacent instructions. */
typedef struct {
    uint64_t address;
    uint32_t owner; /* a small number that its counts go to; an owner has one kind */
    uint16_t size;  /* at least 1 */
    __extension__ uint8_t kind : 2;
    __extension__ uint8_t core : 6;
    uint8_t count; /* how many accesses it stands for: a fetch's instructions, and 1 for data */
} Reference;

/* Bit n is set if the reference missed the n-th cache of the configuration. */
typedef uint16_t MissMask;

#endif
