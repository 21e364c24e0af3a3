#include "names/namer.h"

#include <sys/mman.h>

enum {
    MAX_MERGED_INSTRUCTIONS = 255,
    CACHE_LINE_BYTES = 64,
    HUGE_PAGE_BYTES = 2 << 20
};

static const uint64_t never_changes;

void namer_init(Namer *namer, Process *process, Heap *heap, VariableFinder finder)
{
    namer->process = process;
    namer->tables = process->tables;
    namer->locator = locator_new(process, heap, finder);
    namer->heap = heap;
    namer->site_arrays = g_ptr_array_new_with_free_func(g_aligned_free);
    namer->drafts = g_aligned_alloc(MAX_BLOCK_STEPS, sizeof(Site), CACHE_LINE_BYTES);
    namer->answers =
        g_aligned_alloc0(1 << RECENT_ANSWER_BITS, sizeof(RecentAnswer), CACHE_LINE_BYTES);
    namer_begin_epoch(namer);
}

void namer_deinit(Namer *namer)
{
    locator_free(namer->locator);
    g_ptr_array_unref(namer->site_arrays);
    g_aligned_free(namer->drafts);
    g_aligned_free(namer->answers);
}

static Action action_of(const Step *step)
{
    if (step->kind > STEP_INSTRUCTION)
        return DO_UNSEEN;
    if (step->flags & STEP_GUARDED)
        return DO_GUARDED;
    return step->flags & STEP_CALL ? DO_CALL : step->flags & STEP_RETURN ? DO_RETURN : DO_ACCESS;
}

static Site site_of(const Step *step, uint32_t id)
{
    bool has_word = step->word != NO_WORD;
    return (Site){
        .identity = {.step = id,
                     .size = step->size,
                     .kind = step->kind,
                     .segment = step_is_access(step) ? 'S' : 0},
        .offset = step->offset,
        .start = step->offset,
        .span = step->kind == STEP_INSTRUCTION,
        .anchor = &never_changes,
        .instruction = step->flags & STEP_CALL ? step->instruction : 0,
        .word = has_word ? step->word : 0,
        .action = action_of(step),
        .word_mask = (int8_t)-has_word,
    };
}

static bool fetch_goes_on(const Namer *namer, const Identity *fetch, const Step *step)
{
    const Tables *tables = namer->tables;
    const Step *start = &tables->steps.rows[fetch->step];
    const Instruction *one = &tables->instructions.rows[start->instruction];
    const Instruction *other = &tables->instructions.rows[step->instruction];
    uint64_t line = namer->merging.line_bytes;
    return line && fetch->instance + 1 < MAX_MERGED_INSTRUCTIONS &&
           step->offset == start->offset + fetch->size &&
           (step->offset + step->size - 1) / line == (step->offset - 1) / line &&
           one->function == other->function &&
           (!namer->merging.keeps_source_lines_apart ||
            (one->source.file == other->source.file && one->source.line == other->source.line));
}

Site *namer_draft(const Namer *namer, uint32_t id, uint32_t end, bool with_fetches, Site *next)
{
    for (Site *fetch = NULL; id < end; id++) {
        const Step *step = &namer->tables->steps.rows[id];
        if (step->kind != STEP_INSTRUCTION) {
            *next++ = site_of(step, id);
        } else if (!with_fetches || step->flags & STEP_UNCOUNTED) {
            continue;
        } else if (fetch && fetch_goes_on(namer, &fetch->identity, step)) {
            fetch->identity.size += step->size;
            fetch->identity.instance++;
        } else {
            fetch = next++;
            *fetch = site_of(step, id);
        }
    }
    return next;
}

/* Large code visits its sites in no order, so they lie in huge pages. */
static char *take_room(Namer *namer, size_t bytes)
{
    bytes += -bytes % CACHE_LINE_BYTES;
    if (bytes >= namer->room_left) {
        namer->room = g_aligned_alloc(1, HUGE_PAGE_BYTES, HUGE_PAGE_BYTES);
        namer->room_left = HUGE_PAGE_BYTES;
        madvise(namer->room, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
        g_ptr_array_add(namer->site_arrays, namer->room);
    }
    namer->room_left -= bytes;
    namer->room += bytes;
    return memset(namer->room - bytes, 0, bytes);
}

const Site *namer_draft_block(const Namer *namer, const Block *block, bool with_fetches,
                              uint16_t *counts)
{
    Site *end = namer->drafts;
    uint32_t done = block->first_step;
    for (uint32_t i = 0; i < block->exit_count; i++) {
        uint32_t next =
            block->first_step + namer->tables->exits.rows[block->first_exit + i].step_count;
        end = namer_draft(namer, done, next, with_fetches, end);
        done = next;
        counts[i] = end - namer->drafts;
    }
    return namer->drafts;
}

Site *namer_make_sites(Namer *namer, const Block *block, bool with_fetches, size_t stride,
                       uint16_t *counts)
{
    const Site *drafts = namer_draft_block(namer, block, with_fetches, counts);
    size_t count = counts[block->exit_count - 1];
    char *sites = take_room(namer, count * stride);
    for (size_t i = 0; i < count; i++)
        memcpy(sites + i * stride, &drafts[i], sizeof(Site));
    return (Site *)sites;
}

/* Returns whether the typing holds for the rest of this block. */
bool namer_type(Namer *namer, Site *site, uint64_t block_size, uint64_t offset)
{
    uint32_t step = site->identity.step;
    uint32_t variable = site->identity.variable;
    if (!block_size || namer->skips_typing) {
        site->identity.typing = 0;
        site->keeps_typing = namer->skips_typing;
        return true;
    }
    RecentTyping *recent = &namer->typings[(step * 17UL + variable + offset) % RECENT_TYPINGS];
    if (recent->step != step || recent->variable != variable || recent->offset != offset ||
        recent->typing.depends_on_size)
        *recent = (RecentTyping){step, variable, offset,
                                 choose_typing(namer->tables, &namer->tables->steps.rows[step],
                                               variable, block_size, offset)};
    site->identity.typing = recent->typing.typing;
    site->keeps_typing = !recent->typing.depends_on_size && !recent->typing.depends_on_offset;
    return !recent->typing.depends_on_offset;
}

G_GNUC_NO_INLINE static uint64_t locate_anew(Namer *namer, Site *site, uint64_t address)
{
    const Step *step = &namer->tables->steps.rows[site->identity.step];
    Location location = locate(namer->locator, step, address);
    if (location.segment == 'H' && location.unclaimed.end)
        namer->only_heap = location.unclaimed;
    uint64_t start = address - MIN(address - location.extent.start, MAX_SITE_REACH);
    uint64_t end = address + MIN(location.extent.end - address, MAX_SITE_REACH);
    if (!location.variable)
        location.origin = start;
    site->identity.variable = location.variable;
    site->identity.segment = location.segment;
    site->identity.instance = location.instance;
    if (!namer_type(namer, site, location.block_size, address - location.origin)) {
        start = address;
        end = address + 1;
    }
    site->anchor = location.anchor;
    site->start = start - *location.anchor;
    site->skipped = start - location.origin;
    site->span = site->skipped == start - location.origin ? end - start : 0;
    return location.variable ? address - location.origin : 0;
}

/* Returns the address's offset in its variable. */
uint64_t namer_locate(Namer *namer, Site *site, uint64_t address)
{
    uint64_t key =
        namer->process->stack->top->key + address + ((uint64_t)site->identity.step << 32);
    RecentAnswer *recent = &namer->answers[key * HASH_MULTIPLIER >> (64 - RECENT_ANSWER_BITS)];
    if (recent->identity.step != site->identity.step || !recent->span ||
        address - *recent->anchor - recent->start >= recent->span) {
        uint64_t offset = locate_anew(namer, site, address);
        *recent = (RecentAnswer){site->identity, site->anchor,  site->start,
                                 site->span,     site->skipped, site->keeps_typing};
        return offset;
    }
    site->identity = recent->identity;
    site->anchor = recent->anchor;
    site->start = recent->start;
    site->span = recent->span;
    site->skipped = recent->skipped;
    site->keeps_typing = recent->keeps_typing;
    return site_inside(site, address) + site->skipped;
}

static gboolean note_if_in_block(void *stack, void *unused, void *namer)
{
    (void)unused;
    Namer *self = namer;
    self->blocks_are_uncovered =
        !block_index_find(self->heap->blocks, ((const Stack *)stack)->end - 1, NULL);
    return !self->blocks_are_uncovered;
}

void namer_begin_epoch(Namer *namer)
{
    heap_follow_epoch(namer->heap, namer->process);
    namer->only_heap = (Extent){0};
    namer->blocks_are_uncovered =
        !namer->heap->has_named_ranges && !process_has_carved_stacks(namer->process);
    if (namer->blocks_are_uncovered)
        g_tree_foreach(namer->process->stacks, note_if_in_block, namer);
}
