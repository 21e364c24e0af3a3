/* Chooses where the path of an access to a block comes from: the type that the block got when it
 * was allocated, or the typed pointer that the instruction uses. It keeps no state, so a reader
 * that has skipped ahead chooses as the text tracer did. */
#ifndef GLEIPNIR_NAMES_TYPING_H
#define GLEIPNIR_NAMES_TYPING_H

#include "gleipnir_reader.h"
#include "trace/tables.h"

typedef struct {
    enum gleipnir_typing typing;
    bool depends_on_offset;
    bool depends_on_size; /* of the block */
} Typing;

Typing choose_typing(const Tables *tables, const Step *step, uint32_t variable, uint64_t block_size,
                     uint64_t offset);

/* Whether it ends in an array that is meant to run past its end. */
bool type_is_flexible(const Tables *tables, uint32_t type);

#endif
