/* A step nearly always touches what it touched last time. Each has a Site, one cache line that
 * holds how to compute its address and the last answer of locate().
 *
 * The answer's extent is kept relative to its anchor, so one comparison tests both: when the answer
 * stops holding, the anchor jumps far enough to put the extent out of reach.
 */
#ifndef GLEIPNIR_NAMES_NAMER_H
#define GLEIPNIR_NAMES_NAMER_H

#include "names/locate.h"
#include "names/replay.h"
#include "names/typing.h"

typedef enum {
    DO_ACCESS,
    DO_GUARDED,
    DO_CALL,
    DO_RETURN,
    DO_UNSEEN
} Action;

/* Far below the distance by which anchors jump. */
#define MAX_SITE_REACH (UINT64_C(1) << 30)

/* The end of an Access, which as a rule it shares with the next one from the same step. */
typedef struct {
    uint32_t step;
    uint32_t variable;
    uint32_t instance;
    uint16_t size;
    uint8_t kind : 4;
    uint8_t typing : 4;
    char segment;
} Identity;
_Static_assert(offsetof(Access, site) + sizeof(Identity) == sizeof(Access), "they must match");
_Static_assert((int)GLEIPNIR_INSTRUCTION == (int)STEP_INSTRUCTION, "they must match");

typedef struct {
    _Alignas(32) Identity identity;
    uint64_t offset;
    const uint64_t *anchor;
    uint64_t start;
    uint32_t span; /* 0 for a site that needs more than naming */
    union {
        uint32_t skipped;     /* bytes of the variable before `start` */
        uint32_t instruction; /* of a call */
    };
    uint16_t word;
    int8_t word_mask;
    uint8_t action : 7;
    bool keeps_typing : 1; /* for any other block of the same variable */

    /* For a Runner. */
    uint8_t lane;
    uint8_t fit;
    uint16_t repeats;
    uint64_t owner;
} Site;
_Static_assert(sizeof(Site) == 64, "one cache line");

enum {
    RECENT_TYPINGS = 1024,
    RECENT_ANSWER_BITS = 12
};

typedef struct {
    uint32_t step;
    uint32_t variable;
    uint64_t offset;
    Typing typing;
} RecentTyping;

/* What locate() told a site before. A function that is called from many places gets these again. */
typedef struct {
    _Alignas(64) Identity identity;
    const uint64_t *anchor;
    uint64_t start;
    uint32_t span;
    uint32_t skipped;
    bool keeps_typing;
} RecentAnswer;

struct Namer {
    Process *process;
    Heap *heap;
    const Tables *tables;
    Locator *locator;
    Merging merging;
    bool skips_typing;
    bool blocks_are_uncovered; /* no stack or named range lies in one */
    Extent only_heap; /* where there are blocks and the space between them, and nothing else */
    const HeapBlock *last_block; /* found since the last event; the next access is often to it */
    GPtrArray *site_arrays;
    char *room; /* in the last of those */
    size_t room_left;
    Site *drafts; /* room for any one block */
    RecentTyping typings[RECENT_TYPINGS];
    RecentAnswer *answers;
};

/* It starts as zeros. */
void namer_init(Namer *namer, Process *process, Heap *heap, VariableFinder finder);
void namer_deinit(Namer *namer);

/* Puts the sites of the steps from `id` up to `end`, which have no exit between them, at `next`.
 * Returns their end. */
Site *namer_draft(const Namer *namer, uint32_t id, uint32_t end, bool with_fetches, Site *next);

/* The sites of a block, until the next draft. Stores how many lie before each exit. */
const Site *namer_draft_block(const Namer *namer, const Block *block, bool with_fetches,
                              uint16_t *counts);

/* The same, `stride` bytes apart with zeros between; they last as long as the namer. */
Site *namer_make_sites(Namer *namer, const Block *block, bool with_fetches, size_t stride,
                       uint16_t *counts);

/* For the functions below. */
void namer_begin_epoch(Namer *namer);
bool namer_type(Namer *namer, Site *site, uint64_t block_size, uint64_t offset);
uint64_t namer_locate(Namer *namer, Site *site, uint64_t address);

static inline uint64_t site_value(const Site *site, const Word64 *words)
{
    return (words[site->word] & (uint64_t)site->word_mask) + site->offset;
}

/* The site's identity holds for the address if this is below its span. */
static inline uint64_t site_inside(const Site *site, uint64_t address)
{
    return address - *site->anchor - site->start;
}

static inline void fill_access(Access *access, const Site *site, uint64_t address)
{
    access->address = address;
    memcpy((char *)access + offsetof(Access, site), &site->identity, sizeof site->identity);
}

/* After anything that may have moved the process's epoch. */
static inline void namer_follow_epoch(Namer *namer)
{
    if (G_UNLIKELY(namer->heap->followed_epoch != namer->process->epoch))
        namer_begin_epoch(namer);
}

static inline void namer_call_or_return(Namer *namer, const Site *site, uint64_t address)
{
    if (site->action == DO_CALL)
        process_call(namer->process, address, site->instruction);
    else
        process_return(namer->process, address);
    namer_follow_epoch(namer);
}

static inline void namer_move_unseen(Namer *namer, const Site *site, uint64_t value)
{
    process_step(namer->process, &namer->tables->steps.rows[site->identity.step], value);
    namer_follow_epoch(namer);
}

static inline uint64_t settle_between_blocks(Namer *namer, Site *site, uint64_t address, Extent gap)
{
    extent_narrow(&gap, address, namer->only_heap.start, namer->only_heap.end);
    site->identity.variable = site->identity.instance = site->identity.typing = 0;
    site->keeps_typing = false;
    site->anchor = heap_gap_anchor(namer->heap, address);
    site->start = gap.start - *site->anchor;
    site->span = gap.end - gap.start;
    site->skipped = 0;
    return 0;
}

/* Makes the site hold for the address, and returns the offset in its variable. */
static inline uint64_t namer_refresh(Namer *namer, Site *site, uint64_t address)
{
    if (site->identity.segment != 'H' || !namer->blocks_are_uncovered)
        return namer_locate(namer, site, address);
    const HeapBlock *block = namer->last_block;
    if (!block || address - block->start >= block->size) {
        Extent gap = heap_gap_around(address);
        block = namer->last_block = block_index_find(namer->heap->blocks, address, &gap);
        if (!block && extent_holds(namer->only_heap, address))
            return settle_between_blocks(namer, site, address, gap);
    }
    if (!block || block->size > MAX_SITE_REACH)
        return namer_locate(namer, site, address);
    uint64_t offset = address - block->start;
    bool holds_for_block = block->variable == site->identity.variable && site->keeps_typing;
    if (!holds_for_block) {
        site->identity.variable = block->variable;
        holds_for_block = namer_type(namer, site, block->size, offset);
    }
    site->identity.instance = block->instance;
    site->anchor = heap_anchor_of(namer->heap, block->start);
    site->skipped = holds_for_block ? 0 : offset;
    site->start = block->start + site->skipped - *site->anchor;
    site->span = holds_for_block ? block->size : 1;
    return offset;
}

#endif
