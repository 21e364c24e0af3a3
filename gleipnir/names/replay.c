/* A step nearly always touches what it touched last time. Each has a Site, one cache line that
 * holds how to compute its address and the last answer of locate().
 *
 * The answer's extent is kept relative to its anchor, so one comparison tests both: when the answer
 * stops holding, the anchor jumps far enough to put the extent out of reach.
 */
#include "names/replay.h"

#include "names/locate.h"
#include "names/typing.h"

typedef enum {
    DO_ACCESS,
    DO_CALL,
    DO_RETURN,
    DO_GUARDED,
    DO_UNSEEN
} Action;

/* Far below the distance by which anchors jump. */
#define MAX_SITE_REACH (UINT64_C(1) << 31)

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
    _Alignas(64) Identity identity;
    uint64_t word_mask;
    uint64_t offset;
    const uint64_t *anchor;
    uint64_t start;
    uint64_t span; /* 0 for a site that needs more than naming */
    union {
        uint32_t skipped;     /* bytes of the variable before `start` */
        uint32_t instruction; /* of a call */
    };
    uint16_t word;
    uint8_t action;
    bool keeps_typing; /* for any other block of the same variable */
} Site;

/* An exit, ready to run. */
typedef struct {
    Site *sites; /* shared by the exits of a block; NULL until one of them is first taken */
    uint16_t site_count;
    uint16_t record_bytes;
    uint32_t instruction_count;
} Route;

/* The stack as it was before a step moved it, so that the move can be undone. */
typedef struct {
    const Access *first_after;
    const Stack *stack;
    uint32_t depth;
    uint32_t next_call; /* of the slot that a push overwrites */
} Move;

enum {
    RECENT_TYPINGS = 1024
};

typedef struct {
    uint32_t step;
    uint32_t variable;
    uint64_t offset;
    Typing typing;
} RecentTyping;

struct Replay {
    Process *process;
    Heap *heap;
    bool blocks_are_uncovered; /* no stack or named range lies in one */
    Extent only_heap; /* where there are blocks and the space between them, and nothing else */
    const HeapBlock
        *last_block; /* found since the last event; the next access is often to it too */
    const Tables *tables;
    Locator *locator;
    bool with_instructions;
    const Merging *merging;
    CodeFilter *filter;  /* NULL if no fetch is left out */
    GArray *routes;      /* by exit */
    GArray *data_routes; /* the same without fetches, for the filter */
    GPtrArray *site_arrays;
    Site *drafts; /* room for any one block */
    RecentTyping typings[RECENT_TYPINGS];
    const Access *batch;
    AccessValue *values;
    Move *next_move;
    Move moves[BATCH_CAPACITY + 1];
};

static const uint64_t never_changes;

static void begin_epoch(Replay *replay);

Replay *replay_new(Process *process, Heap *heap, VariableFinder finder, bool with_instructions)
{
    Replay *replay = g_new0(Replay, 1);
    replay->process = process;
    replay->tables = process->tables;
    replay->locator = locator_new(process, heap, finder);
    replay->heap = heap;
    begin_epoch(replay);
    replay->with_instructions = with_instructions;
    replay->routes = g_array_new(FALSE, TRUE, sizeof(Route));
    replay->data_routes = g_array_new(FALSE, TRUE, sizeof(Route));
    replay->site_arrays = g_ptr_array_new_with_free_func(g_aligned_free);
    replay->drafts = g_aligned_alloc(MAX_BLOCK_STEPS, sizeof(Site), _Alignof(Site));
    return replay;
}

void replay_free(Replay *replay)
{
    locator_free(replay->locator);
    g_array_unref(replay->routes);
    g_array_unref(replay->data_routes);
    g_clear_pointer(&replay->filter, code_filter_free);
    g_ptr_array_unref(replay->site_arrays);
    g_aligned_free(replay->drafts);
    g_free(replay->values);
    g_free(replay);
}

AccessValue *replay_keep_values(Replay *replay)
{
    return replay->values = g_new0(AccessValue, BATCH_CAPACITY);
}

void replay_merge_instructions(Replay *replay, const Merging *merging)
{
    replay->merging = merging;
    if (merging->cache_sets)
        replay->filter = code_filter_new(replay->tables, merging);
}

static Route route_of(const Exit *exit, Site *sites, size_t site_count)
{
    return (Route){sites, site_count, exit_record_bytes(exit), exit->instruction_count};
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
        .word_mask = has_word ? UINT64_MAX : 0,
    };
}

/* Adds the sites of the steps from `id` up to `end`, which have no exit between them. */
static Site *add_sites(const Replay *replay, uint32_t id, uint32_t end, bool with_fetches,
                       Site *next)
{
    for (Site *fetch = NULL; id < end; id++) {
        const Step *step = &replay->tables->steps.rows[id];
        if (step->kind != STEP_INSTRUCTION) {
            *next++ = site_of(step, id);
        } else if (!with_fetches || step->flags & STEP_UNCOUNTED) {
            continue;
        } else if (fetch && fetch->identity.instance + 1 < MAX_MERGED_INSTRUCTIONS &&
                   fetch_goes_on(replay->tables, replay->merging, fetch->identity.step,
                                 fetch->identity.size, step)) {
            fetch->identity.size += step->size;
            fetch->identity.instance++;
        } else {
            fetch = next++;
            *fetch = site_of(step, id);
        }
    }
    return next;
}

G_GNUC_NO_INLINE static void prepare_block(Replay *replay, ExitId taken, GArray *routes)
{
    const Tables *tables = replay->tables;
    const Block *block = &tables->blocks.rows[tables->exits.rows[taken].block];
    bool with_fetches = replay->with_instructions && routes == replay->routes;
    Site *end = replay->drafts;
    uint32_t done = block->first_step;
    ExitId past_exits = block->first_exit + block->exit_count;
    for (ExitId id = block->first_exit; id < past_exits; id++) {
        const Exit *exit = &tables->exits.rows[id];
        end = add_sites(replay, done, block->first_step + exit->step_count, with_fetches, end);
        done = block->first_step + exit->step_count;
        g_array_index(routes, Route, id) = route_of(exit, NULL, end - replay->drafts);
    }
    size_t count = end - replay->drafts;
    Site *sites = g_aligned_alloc(MAX(count, 1), sizeof(Site), _Alignof(Site));
    g_ptr_array_add(replay->site_arrays, memcpy(sites, replay->drafts, count * sizeof(Site)));
    for (ExitId id = block->first_exit; id < past_exits; id++)
        g_array_index(routes, Route, id).sites = sites;
}

/* Returns whether the typing holds for the rest of this block. */
static bool type_site(Replay *replay, Site *site, uint64_t block_size, uint64_t offset)
{
    uint32_t step = site->identity.step;
    uint32_t variable = site->identity.variable;
    if (!block_size) {
        site->identity.typing = site->keeps_typing = 0;
        return true;
    }
    RecentTyping *recent = &replay->typings[(step * 17UL + variable + offset) % RECENT_TYPINGS];
    if (recent->step != step || recent->variable != variable || recent->offset != offset ||
        recent->typing.depends_on_size)
        *recent = (RecentTyping){step, variable, offset,
                                 choose_typing(replay->tables, &replay->tables->steps.rows[step],
                                               variable, block_size, offset)};
    site->identity.typing = recent->typing.typing;
    site->keeps_typing = !recent->typing.depends_on_size && !recent->typing.depends_on_offset;
    return !recent->typing.depends_on_offset;
}

/* Returns the address's offset in its variable. */
G_GNUC_NO_INLINE static uint64_t locate_anew(Replay *replay, Site *site, uint64_t address)
{
    const Step *step = &replay->tables->steps.rows[site->identity.step];
    Location location = locate(replay->locator, step, address);
    if (location.segment == 'H' && location.unclaimed.end)
        replay->only_heap = location.unclaimed;
    uint64_t start = address - MIN(address - location.extent.start, MAX_SITE_REACH);
    uint64_t end = address + MIN(location.extent.end - address, MAX_SITE_REACH);
    if (!location.variable)
        location.origin = start;
    site->identity.variable = location.variable;
    site->identity.segment = location.segment;
    site->identity.instance = location.instance;
    if (!type_site(replay, site, location.block_size, address - location.origin)) {
        start = address;
        end = address + 1;
    }
    site->anchor = location.anchor;
    site->start = start - *location.anchor;
    site->skipped = start - location.origin;
    site->span = site->skipped == start - location.origin ? end - start : 0;
    return location.variable ? address - location.origin : 0;
}

static uint64_t settle_between_blocks(Replay *replay, Site *site, uint64_t address, Extent gap)
{
    extent_narrow(&gap, address, replay->only_heap.start, replay->only_heap.end);
    site->identity.variable = site->identity.instance = site->identity.typing = 0;
    site->keeps_typing = false;
    site->anchor = heap_gap_anchor(replay->heap, address);
    site->start = gap.start - *site->anchor;
    site->span = gap.end - gap.start;
    site->skipped = 0;
    return 0;
}

/* The same, with short cuts for a step that stays in the heap. */
static inline uint64_t refresh(Replay *replay, Site *site, uint64_t address)
{
    if (site->identity.segment != 'H' || !replay->blocks_are_uncovered)
        return locate_anew(replay, site, address);
    const HeapBlock *block = replay->last_block;
    if (!block || address - block->start >= block->size) {
        Extent gap = heap_gap_around(address);
        block = replay->last_block = block_index_find(replay->heap->blocks, address, &gap);
        if (!block && extent_holds(replay->only_heap, address))
            return settle_between_blocks(replay, site, address, gap);
    }
    if (!block || block->size > MAX_SITE_REACH)
        return locate_anew(replay, site, address);
    uint64_t offset = address - block->start;
    bool holds_for_block = block->variable == site->identity.variable && site->keeps_typing;
    if (!holds_for_block) {
        site->identity.variable = block->variable;
        holds_for_block = type_site(replay, site, block->size, offset);
    }
    site->identity.instance = block->instance;
    site->anchor = heap_anchor_of(replay->heap, block->start);
    site->skipped = holds_for_block ? 0 : offset;
    site->start = block->start + site->skipped - *site->anchor;
    site->span = holds_for_block ? block->size : 1;
    return offset;
}

static gboolean note_if_in_block(void *stack, void *unused, void *replay)
{
    (void)unused;
    Replay *self = replay;
    self->blocks_are_uncovered =
        !block_index_find(self->heap->blocks, ((const Stack *)stack)->end - 1, NULL);
    return !self->blocks_are_uncovered;
}

G_GNUC_NO_INLINE static void begin_epoch(Replay *replay)
{
    heap_follow_epoch(replay->heap, replay->process);
    replay->only_heap = (Extent){0};
    replay->blocks_are_uncovered =
        !replay->heap->has_named_ranges && !process_has_carved_stacks(replay->process);
    if (replay->blocks_are_uncovered)
        g_tree_foreach(replay->process->stacks, note_if_in_block, replay);
}

static inline void follow_epoch(Replay *replay)
{
    if (G_UNLIKELY(replay->heap->followed_epoch != replay->process->epoch))
        begin_epoch(replay);
}

static inline void fill_access(Access *access, const Site *site, uint64_t address)
{
    access->address = address;
    memcpy((char *)access + offsetof(Access, site), &site->identity, sizeof site->identity);
}

static inline void note_move(Replay *replay, const Access *first_after)
{
    const Stack *stack = replay->process->stack;
    *replay->next_move++ = (Move){first_after, stack, stack->top - stack->frames,
                                  stack->top < stack->last ? stack->top[1].call : 0};
}

G_GNUC_NO_INLINE static void run_unseen(Replay *replay, const Site *site, uint64_t value,
                                        const Access *out)
{
    if (site->identity.kind == STEP_VALUE) {
        AccessValue *kept = &replay->values[out - 1 - replay->batch];
        memcpy((char *)kept->words + kept->size, &value, site->identity.size);
        kept->size += site->identity.size;
        return;
    }
    /* Of several moves between two accesses, undoing the first is enough, unless a later one
     * overwrites a frame. */
    if (site->identity.kind == STEP_FRAME || replay->next_move == replay->moves ||
        replay->next_move[-1].first_after != out)
        note_move(replay, out);
    process_step(replay->process, &replay->tables->steps.rows[site->identity.step], value);
    follow_epoch(replay);
}

/* Returns the next free access. */
G_ALWAYS_INLINE static inline Access *run_slowly(Replay *replay, Site *site, uint64_t value,
                                                 Access *out)
{
    Process *process = replay->process;
    if (site->action == DO_CALL || site->action == DO_RETURN) {
        out->offset = 0;
        fill_access(out++, site, value);
        note_move(replay, out);
        if (site->action == DO_CALL)
            process_call(process, value, site->instruction);
        else
            process_return(process, value);
        follow_epoch(replay);
    } else if (site->action == DO_UNSEEN) {
        run_unseen(replay, site, value, out);
    } else if (site->action != DO_GUARDED || value != ABSENT_ADDRESS) {
        out->offset = refresh(replay, site, value);
        fill_access(out++, site, value);
    }
    return out;
}

G_ALWAYS_INLINE static inline Access *run_route(Replay *replay, const Route *route,
                                                const Word64 *words, Access *out)
{
    for (Site *site = route->sites, *end = site + route->site_count; site < end; site++) {
        uint64_t value = (words[site->word] & site->word_mask) + site->offset;
        uint64_t inside = value - *site->anchor - site->start;
        if (G_LIKELY(inside < site->span)) {
            out->offset = inside + site->skipped;
            fill_access(out++, site, value);
        } else {
            out = run_slowly(replay, site, value, out);
        }
    }
    return out;
}

static void begin_batch(Replay *replay, Batch *batch)
{
    batch->count = 0;
    replay->batch = batch->accesses;
    replay->next_move = replay->moves;
    if (replay->routes->len == replay->tables->exits.count)
        return;
    g_array_set_size(replay->routes, replay->tables->exits.count);
    if (replay->filter) {
        g_array_set_size(replay->data_routes, replay->tables->exits.count);
        code_filter_grow(replay->filter);
    }
}

G_ALWAYS_INLINE static inline const uint8_t *run_records(Replay *replay, const uint8_t *at,
                                                         const uint8_t *end, uint64_t until,
                                                         Batch *batch, CodeFilter *filter)
{
    const Route *routes = (const Route *)replay->routes->data;
    const Route *data_routes = (const Route *)replay->data_routes->data;
    Access *out = batch->accesses;
    const Access *full = out + BATCH_TARGET;
    uint64_t instructions = replay->process->instructions;
    ExitId last = replay->process->last_exit;
    ExitId id;

    while (at < end && out < full && replay->next_move < replay->moves + BATCH_TARGET &&
           (id = *(const ExitId *)at)) {
        bool is_repeat = filter && code_filter_pass(filter, id);
        const Route *route = &(is_repeat ? data_routes : routes)[id];
        if (G_UNLIKELY(!route->sites))
            prepare_block(replay, id, is_repeat ? replay->data_routes : replay->routes);
        if (!filter && G_UNLIKELY(instructions + route->instruction_count > until))
            break;
        instructions += route->instruction_count;
        const Word64 *words = (const Word64 *)(at + sizeof id);
        at += route->record_bytes;
        out = run_route(replay, route, words, out);
        last = id;
    }
    replay->process->instructions = instructions;
    replay->process->last_exit = last;
    batch->count = out - batch->accesses;
    return at;
}

const uint8_t *replay_records(Replay *replay, const uint8_t *at, const uint8_t *end, uint64_t until,
                              Batch *batch)
{
    begin_batch(replay, batch);
    CodeFilter *filter = replay->filter;
    if (filter && replay->merging->cache_sets)
        return run_records(replay, at, end, UINT64_MAX, batch, filter);
    return run_records(replay, at, end, until, batch, NULL);
}

void replay_settle(Replay *replay)
{
    for (ExitId id = 0; replay->filter && id < replay->routes->len; id++) {
        uint64_t runs = code_filter_take_runs(replay->filter, id);
        const Route *route = &g_array_index(replay->routes, Route, id);
        for (size_t i = 0; runs && i < route->site_count; i++) {
            Access fetch = {0};
            fill_access(&fetch, &route->sites[i], route->sites[i].offset);
            if (fetch.kind == GLEIPNIR_INSTRUCTION)
                replay->merging->credit(replay->merging->context, &fetch, runs);
        }
    }
}

/* The sites of the completed steps are made anew, since a merged fetch may end sooner. */
static void replay_cut(Replay *replay, const CutEvent *cut, Batch *batch)
{
    const Tables *tables = replay->tables;
    Exit exit = cut_exit(tables, cut);
    uint32_t first = tables->blocks.rows[exit.block].first_step;
    const Site *end = add_sites(replay, first, first + exit.step_count, replay->with_instructions,
                                replay->drafts);
    Route route = route_of(&exit, replay->drafts, end - replay->drafts);
    batch->count = run_route(replay, &route, cut->words, batch->accesses) - batch->accesses;
    replay->process->instructions += route.instruction_count;
    if (replay->filter)
        code_filter_forget(replay->filter);
}

void replay_event(Replay *replay, const Event *event, Batch *batch)
{
    begin_batch(replay, batch);
    if (event->kind == EVENT_CUT)
        replay_cut(replay, event_payload(event), batch);
    replay->last_block = NULL;
    if (event->kind == EVENT_BLOCK)
        heap_apply(replay->heap, replay->process, event_payload(event));
    else
        process_apply(replay->process, event);
    follow_epoch(replay);
}

static const Move *move_after(const Replay *replay, size_t access)
{
    const Move *later = replay->moves;
    while (later < replay->next_move && later->first_after <= replay->batch + access)
        later++;
    return later;
}

size_t replay_same_callers(const Replay *replay, size_t access, const Batch *batch)
{
    const Move *later = move_after(replay, access);
    return (later < replay->next_move ? (size_t)(later->first_after - replay->batch)
                                      : batch->count) -
           access;
}

size_t replay_callers(const Replay *replay, size_t access, uint32_t *calls, size_t capacity)
{
    const Move *later = move_after(replay, access);
    const Stack *stack = later < replay->next_move ? later->stack : replay->process->stack;
    size_t depth = later < replay->next_move ? later->depth : (size_t)(stack->top - stack->frames);

    size_t count = MIN(depth, capacity);
    for (size_t i = 0; i < count; i++)
        calls[i] = stack->frames[depth - i].call;
    for (const Move *move = replay->next_move; move-- > later;)
        if (move->stack == stack && move->depth < depth && depth - move->depth - 1 < count)
            calls[depth - move->depth - 1] = move->next_call;
    /* The outermost frame's caller may be unknown. */
    return count - (count && count == depth && !calls[count - 1]);
}
