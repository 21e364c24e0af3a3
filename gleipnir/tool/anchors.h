/* Anchors carry what the processor would do through VEX's optimiser.
 *
 * The optimiser deletes and folds loads, so accesses are read from each instruction's IR before it
 * runs. Each becomes an anchor: a store, which the optimiser keeps in place, of the access's
 * address to an impossible address that encodes the rest. Instrumenting replaces every anchor.
 */
#ifndef GLEIPNIR_TOOL_ANCHORS_H
#define GLEIPNIR_TOOL_ANCHORS_H

#include "tool/ir.h"
#include "trace/code.h"

/* Kinds of anchor beyond the kinds of step. */
enum {
    ANCHOR_KEEP = STEP_KIND_COUNT, /* the value must be computed, since doing so may fault */
    ANCHOR_MARKER,                 /* `size` is the marker's code */
};

typedef struct {
    UInt kind;
    UInt flags;
    UInt size;
    IRExpr *value;
    IRExpr *guard; /* or NULL; once anchored, it is part of the value, and a flag says so */
} Anchor;

void anchor_add(IRSB *out, const Anchor *anchor);

/* Whether the statement is an anchor, and which. */
Bool anchor_read(const IRStmt *statement, Anchor *anchor);

/* Returns a flat, unoptimised basic block with its anchors. It ends at its first marker. Unless
 * `traced`, markers are all that is anchored. */
IRSB *anchor_block(IRSB *in, Bool traced);

#endif
