#include "names/replay.h"

#include "names/namer.h"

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

struct Replay {
    Namer namer;
    bool with_instructions;
    GArray *routes; /* by exit */
    const Access *batch;
    AccessValue *values;
    Move *next_move;
    Move moves[BATCH_CAPACITY + 1];
};

Replay *replay_new(Process *process, Heap *heap, VariableFinder finder, bool with_instructions)
{
    Replay *replay = g_new0(Replay, 1);
    namer_init(&replay->namer, process, heap, finder);
    replay->with_instructions = with_instructions;
    replay->routes = g_array_new(FALSE, TRUE, sizeof(Route));
    return replay;
}

void replay_free(Replay *replay)
{
    namer_deinit(&replay->namer);
    g_array_unref(replay->routes);
    g_free(replay->values);
    g_free(replay);
}

AccessValue *replay_keep_values(Replay *replay)
{
    return replay->values = g_new0(AccessValue, BATCH_CAPACITY);
}

void replay_merge_instructions(Replay *replay, Merging merging)
{
    replay->namer.merging = merging;
}

Namer *replay_namer(Replay *replay)
{
    return &replay->namer;
}

static Route route_of(const Exit *exit, Site *sites, size_t site_count)
{
    return (Route){sites, site_count, exit_record_bytes(exit), exit->instruction_count};
}

G_GNUC_NO_INLINE static void prepare_block(Replay *replay, ExitId taken)
{
    const Tables *tables = replay->namer.tables;
    const Block *block = &tables->blocks.rows[tables->exits.rows[taken].block];
    g_autofree uint16_t *counts = g_new(uint16_t, block->exit_count);
    Site *sites =
        namer_make_sites(&replay->namer, block, replay->with_instructions, sizeof(Site), counts);
    for (uint32_t i = 0, id = block->first_exit; i < block->exit_count; i++, id++)
        g_array_index(replay->routes, Route, id) =
            route_of(&tables->exits.rows[id], sites, counts[i]);
}

static inline void note_move(Replay *replay, const Access *first_after)
{
    const Stack *stack = replay->namer.process->stack;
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
    namer_move_unseen(&replay->namer, site, value);
}

/* Returns the next free access. */
G_ALWAYS_INLINE static inline Access *run_slowly(Replay *replay, Site *site, uint64_t value,
                                                 Access *out)
{
    if (site->action == DO_CALL || site->action == DO_RETURN) {
        out->offset = 0;
        fill_access(out++, site, value);
        note_move(replay, out);
        namer_call_or_return(&replay->namer, site, value);
    } else if (site->action == DO_UNSEEN) {
        run_unseen(replay, site, value, out);
    } else if (site->action != DO_GUARDED || value != ABSENT_ADDRESS) {
        out->offset = namer_refresh(&replay->namer, site, value);
        fill_access(out++, site, value);
    }
    return out;
}

G_ALWAYS_INLINE static inline Access *run_route(Replay *replay, const Route *route,
                                                const Word64 *words, Access *out)
{
    for (Site *site = route->sites, *end = site + route->site_count; site < end; site++) {
        uint64_t value = site_value(site, words);
        uint64_t inside = site_inside(site, value);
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
    if (replay->routes->len != replay->namer.tables->exits.count)
        g_array_set_size(replay->routes, replay->namer.tables->exits.count);
}

const uint8_t *replay_records(Replay *replay, const uint8_t *at, const uint8_t *end, uint64_t until,
                              Batch *batch)
{
    begin_batch(replay, batch);
    const Route *routes = (const Route *)replay->routes->data;
    Access *out = batch->accesses;
    const Access *full = out + BATCH_TARGET;
    uint64_t instructions = replay->namer.process->instructions;
    ExitId last = replay->namer.process->last_exit;
    ExitId id;

    while (at < end && out < full && replay->next_move < replay->moves + BATCH_TARGET &&
           (id = *(const ExitId *)at)) {
        const Route *route = &routes[id];
        if (G_UNLIKELY(!route->sites))
            prepare_block(replay, id);
        if (G_UNLIKELY(instructions + route->instruction_count > until))
            break;
        instructions += route->instruction_count;
        const Word64 *words = (const Word64 *)(at + sizeof id);
        at += route->record_bytes;
        out = run_route(replay, route, words, out);
        last = id;
    }
    replay->namer.process->instructions = instructions;
    replay->namer.process->last_exit = last;
    batch->count = out - batch->accesses;
    return at;
}

/* The sites of the completed steps are made anew, since a merged fetch may end sooner. */
static void replay_cut(Replay *replay, const CutEvent *cut, Batch *batch)
{
    const Tables *tables = replay->namer.tables;
    Exit exit = cut_exit(tables, cut);
    uint32_t first = tables->blocks.rows[exit.block].first_step;
    const Site *end = namer_draft(&replay->namer, first, first + exit.step_count,
                                  replay->with_instructions, replay->namer.drafts);
    Route route = route_of(&exit, replay->namer.drafts, end - replay->namer.drafts);
    batch->count = run_route(replay, &route, cut->words, batch->accesses) - batch->accesses;
    replay->namer.process->instructions += route.instruction_count;
}

void replay_event(Replay *replay, const Event *event, Batch *batch)
{
    begin_batch(replay, batch);
    if (event->kind == EVENT_CUT)
        replay_cut(replay, event_payload(event), batch);
    replay->namer.last_block = NULL;
    if (event->kind == EVENT_BLOCK)
        heap_apply(replay->namer.heap, replay->namer.process, event_payload(event));
    else
        process_apply(replay->namer.process, event);
    namer_follow_epoch(&replay->namer);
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
    const Stack *stack = later < replay->next_move ? later->stack : replay->namer.process->stack;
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
