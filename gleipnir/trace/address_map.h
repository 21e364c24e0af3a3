/* What lies at an address that is on no stack: its segment, and its static variable if any. */
#ifndef GLEIPNIR_TRACE_ADDRESS_MAP_H
#define GLEIPNIR_TRACE_ADDRESS_MAP_H

#include "trace/process.h"

/* Finds static and thread-local variables, perhaps adding them to the tables. `where` is an
 * address, or an offset in the object's thread-local block; pc is the instruction that asks. */
typedef struct {
    uint32_t (*find)(void *context, uint32_t object, bool thread_local, uint64_t where, uint64_t pc,
                     Extent *extent);
    void *context;
} VariableFinder;

/* Holds throughout the extent until the process's epoch changes. */
typedef struct {
    Extent extent;
    uint64_t epoch;
    uint64_t origin;
    uint32_t variable;
    char segment;
} Mapped;

enum {
    RECENT_ADDRESSES = 1024
};

typedef struct {
    const Process *process;
    VariableFinder finder;
    Mapped recent[RECENT_ADDRESSES]; /* by a hash of the address */
} AddressMap;

/* The result lasts until the next call. */
const Mapped *address_map_find(AddressMap *map, uint64_t address, uint32_t instruction);

#endif
