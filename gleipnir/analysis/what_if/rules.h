/* Works out, once for each owner, what a list of changes does to its addresses. */
#ifndef GLEIPNIR_ANALYSIS_WHAT_IF_RULES_H
#define GLEIPNIR_ANALYSIS_WHAT_IF_RULES_H

#include "analysis/owners.h"
#include "analysis/what_if/change.h"

/* What grows, and each further part of a struct, gets addresses that no program has. The low bits,
 * which choose the set, stay. */
enum {
    REFUGE_SHIFT = 48,
    REFUGE_BITS = 6,
    PART_SHIFT = REFUGE_SHIFT + REFUGE_BITS
};

typedef enum {
    RULE_KEEP,
    RULE_ROWS,    /* the variable is rows of `pitch` bytes from `start` on */
    RULE_OBJECTS, /* the heap is objects `pitch` bytes apart */
    RULE_TRANSPOSE,
    RULE_ALLOCATOR, /* its accesses between objects move with them */
} RuleKind;

/* An access across members that the change takes apart becomes several. */
typedef struct {
    uint64_t pitch; /* the new one */
    uint64_t shift;
    uint16_t size;
} Fragment;

typedef struct {
    RuleKind kind;
    bool seeks_refuge;
    bool has_fixed_inner;
    bool fits_old_place; /* an object can stay where it is, among others */
    uint32_t first_fragment;
    uint32_t fragment_count;
    uint32_t change; /* the one that its state in the remap belongs to */
    uint64_t start;
    uint64_t pitch;
    uint64_t alignment_mask;
    uint64_t stagger;
    uint64_t object_bytes; /* or, for a transposition, the element's */
    uint64_t inner;
    uint64_t rows;
    uint64_t chunk_pitch; /* the new one, of objects that are each a block; else 0 */
} Rule;

typedef struct Rules Rules;

/* It borrows the changes. */
Rules *rules_new(const GPtrArray *changes, uint32_t line_bytes);
void rules_free(Rules *rules);

/* Appends the rule's fragments to the array. */
Rule rules_make(Rules *rules, const Owners *owners, const Owner *owner, GArray *fragments);

/* Fails if a change could not be made, or has applied to no owner. */
bool rules_check(const Rules *rules, GError **error);

#endif
