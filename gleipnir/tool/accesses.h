/* The memory accesses that the processor makes for one instruction. */
#ifndef GLEIPNIR_TOOL_ACCESSES_H
#define GLEIPNIR_TOOL_ACCESSES_H

#include "tool/amd64.h"
#include "tool/anchors.h"

enum {
    MAX_INSTRUCTION_ACCESSES = 128
}; /* VEX's xrstor has the most, about 70 */

typedef struct {
    Anchor anchor;
    Sum address;
    Int statement; /* the first that makes part of it; its address is known just before */
    Int last_statement;
} Access;

typedef struct {
    UInt count;
    Access list[MAX_INSTRUCTION_ACCESSES];
} Accesses;

/* Reads the statements [first, end), which are one instruction's. */
void accesses_find(Accesses *found, const IRSB *in, Int first, Int end, const Values *values,
                   const Decoded *decoded);

/* Appends the anchors of one that was found. Leaves in it the anchor that stands for all of it, or
 * one of size 0. */
void access_anchor(IRSB *out, Access *access, const Values *values, const Decoded *decoded);

/* Once it is anchored and done: appends anchors for the bytes that it has read or left. */
void access_anchor_value(IRSB *out, const Access *access);

#endif
