#include "trace/binary/packer.h"

#include "trace/binary/encoder.h"
#include "trace/binary/format.h"

/* One word of one block. */
typedef struct {
    uint64_t last;
    uint64_t stride;
    /* The values for which every variable that the word's steps touch has been looked up. */
    uint64_t known_start;
    uint64_t known_span;
    int64_t link_debt;
} Slot;

/* An exit, ready to pack. */
typedef struct {
    Slot *slots;       /* shared by the exits of a block, as are the moves */
    const Step *moves; /* the steps that move the stack */
    uint64_t generation;
    uint16_t word_count;
    uint16_t move_count;
    uint32_t instruction_count;
    uint32_t count; /* in this chunk */
    ExitId expected_next;
} Route;

struct Packer {
    Process *process;
    const Tables *tables;
    GArray *routes;      /* by exit */
    uint64_t generation; /* changes when variables may have appeared at new addresses */
    ExitId previous_exit;
    uint64_t previous_words[2];
    AddressMap map;
    int32_t links[1 << LINK_BITS];
};

Packer *packer_new(Process *process, VariableFinder finder)
{
    Packer *packer = g_new0(Packer, 1);
    packer->process = process;
    packer->tables = process->tables;
    packer->routes = g_array_new(FALSE, TRUE, sizeof(Route));
    packer->generation = 1;
    packer->map.process = process;
    packer->map.finder = finder;
    return packer;
}

static const Block *block_of(const Packer *packer, ExitId exit)
{
    return &packer->tables->blocks.rows[packer->tables->exits.rows[exit].block];
}

static void make_routes(Packer *packer, const Block *block)
{
    const Exit *exits = &packer->tables->exits.rows[block->first_exit];
    const Step *steps = &packer->tables->steps.rows[block->first_step];
    size_t move_count = 0;
    for (uint32_t i = 0; i < block->step_count; i++)
        move_count += step_moves_stack(&steps[i]);
    uint32_t word_count = exits[block->exit_count - 1].word_count;
    Slot *slots = g_malloc0(word_count * sizeof(Slot) + move_count * sizeof(Step) + 1);
    Step *moves = (Step *)(slots + word_count);

    for (uint32_t i = 0, next = 0; i < block->step_count; i++)
        if (step_moves_stack(&steps[i]))
            moves[next++] = steps[i];
    for (uint32_t i = 0; i < block->exit_count; i++) {
        Route *route = &g_array_index(packer->routes, Route, block->first_exit + i);
        *route = (Route){slots, moves, .word_count = exits[i].word_count,
                         .instruction_count = exits[i].instruction_count};
        for (uint32_t step = 0; step < exits[i].step_count; step++)
            route->move_count += step_moves_stack(&steps[step]);
    }
}

G_GNUC_NO_INLINE static void prepare_route(Packer *packer, Route *route, ExitId id)
{
    const Block *block = block_of(packer, id);
    if (!route->slots)
        make_routes(packer, block);
    route->generation = packer->generation;
    for (uint32_t i = 0; i < route->word_count; i++)
        route->slots[i].known_span = 0;
    const Step *steps = &packer->tables->steps.rows[block->first_step];
    for (uint32_t i = 0; i < packer->tables->exits.rows[id].step_count; i++)
        if (step_is_access(&steps[i]) && steps[i].word == NO_WORD)
            address_map_find(&packer->map, steps[i].offset, steps[i].instruction);
}

G_GNUC_NO_INLINE static void look_up_variables(Packer *packer, ExitId id, uint32_t word, Slot *slot)
{
    const Block *block = block_of(packer, id);
    const Step *steps = &packer->tables->steps.rows[block->first_step];
    uint64_t below = slot->last;
    uint64_t above = ~slot->last;
    for (const Step *step = steps; step < steps + block->step_count; step++) {
        if (step->word != word || !step_is_access(step))
            continue;
        uint64_t address = slot->last + step->offset;
        Extent extent = address_map_find(&packer->map, address, step->instruction)->extent;
        below = MIN(below, address - extent.start);
        above = MIN(above, extent.end - address);
    }
    slot->known_start = slot->last - below;
    slot->known_span = below + above;
}

static inline uint8_t pack_surprise(Slot *slot, uint64_t first_distance, uint64_t second_distance,
                                    int32_t *link, uint8_t **residuals)
{
    uint64_t code = zigzag(slot->stride);
    uint64_t first = zigzag(first_distance);
    uint64_t second = zigzag(second_distance);
    unsigned base = first < code ? BASE_PREVIOUS_WORD : BASE_OWN_LAST;
    code = MIN(code, first);
    base = second < code ? BASE_WORD_BEFORE : base;
    code = MIN(code, second);

    uint64_t rest = code >> 4;
    /* Counting leading zeros is slow on AMD processors, in the baseline instruction set. */
    G_STATIC_ASSERT(LENGTH_CLASSES == 5);
    unsigned length_class = (rest > 0) + (rest > 0xff) + (rest > 0xffff) + (rest > 0xffffff);
    unsigned tag = 1 + (base * LENGTH_CLASSES + length_class) * 16 + (code & 15);
    size_t length = residual_bytes(length_class);
    memcpy(*residuals, &rest, sizeof rest);
    if (slot->link_debt < LINK_DEBT_LIMIT && rest) {
        /* No branch waits for the table, which is seldom in the cache. */
        size_t misses = -(size_t)(*link != (int64_t)first_distance);
        *link = (int32_t)first_distance;
        slot->link_debt += (int64_t)(misses & (1 + LINK_REPAYMENT)) - LINK_REPAYMENT;
        tag = (tag & misses) | (TAG_LINK & ~misses);
        length &= misses;
    }
    *residuals += length;
    return tag;
}

static Route *routes_of(Packer *packer)
{
    if (packer->routes->len < packer->tables->exits.count)
        g_array_set_size(packer->routes, packer->tables->exits.count);
    return (Route *)packer->routes->data;
}

static inline void move_stack(Process *process, const Step *step, const Word64 *words)
{
    uint64_t value = step_value(step, words);
    if (step->flags & STEP_CALL)
        process_call(process, value, step->instruction);
    else if (step->flags & STEP_RETURN)
        process_return(process, value);
    else
        process_step(process, step, value);
}

const uint8_t *packer_add_records(Packer *packer, const uint8_t *at, const uint8_t *end,
                                  uint64_t until, PackedCursors *out)
{
    Process *process = packer->process;
    Route *routes = routes_of(packer);
    Route *previous = &routes[packer->previous_exit];
    uint64_t first = packer->previous_words[0];
    uint64_t second = packer->previous_words[1];
    int64_t left = (int64_t)(until - process->instructions);
    PackedCursors to = *out;
    ExitId id;
    while (at < end && left > 0 && (id = *(const ExitId *)at)) {
        Route *route = &routes[id];
        if (G_UNLIKELY(route->generation != packer->generation))
            prepare_route(packer, route, id);
        const Word64 *words = (const Word64 *)(at + sizeof id);
        size_t word_count = route->word_count;
        at = (const uint8_t *)(words + word_count);
        left -= route->instruction_count;
        route->count++;

        uint32_t code = id - previous->expected_next + EXIT_CODE_BIAS;
        if (G_UNLIKELY(code >= EXIT_CODE_BLOCK)) {
            code = EXIT_CODE_FAR;
            previous->expected_next = id;
            to.residuals = mempcpy(to.residuals, &id, sizeof id);
        }
        *to.exits++ = code;
        previous = route;

        Slot *slot = route->slots;
        for (size_t i = 0; i < word_count; i++, slot++) {
            uint64_t value = words[i];
            uint64_t stride = value - slot->last;
            slot->last = value;
            if (G_UNLIKELY(value - slot->known_start >= slot->known_span))
                look_up_variables(packer, id, i, slot);
            uint8_t tag = 0;
            if (stride != slot->stride) {
                slot->stride = stride;
                tag = pack_surprise(slot, value - first, value - second,
                                    &packer->links[link_index(first, id, i)], &to.residuals);
            }
            *to.tags++ = tag;
            second = first;
            first = value;
        }
        for (size_t i = 0; i < route->move_count; i++)
            move_stack(process, &route->moves[i], words);
    }
    if (to.exits != out->exits)
        process->last_exit = packer->previous_exit = previous - routes;
    *out = to;
    packer->previous_words[0] = first;
    packer->previous_words[1] = second;
    process->instructions = until - left;
    return at;
}

static void follow_cut_block(Packer *packer, const CutEvent *cut)
{
    Exit exit = cut_exit(packer->tables, cut);
    const Step *steps = &packer->tables->steps.rows[block_of(packer, cut->exit)->first_step];
    for (const Step *step = steps; step < steps + exit.step_count; step++) {
        if (step_is_access(step))
            address_map_find(&packer->map, step_value(step, cut->words), step->instruction);
        process_step(packer->process, step, step_value(step, cut->words));
    }
    packer->process->instructions += exit.instruction_count;
}

void packer_add_event(Packer *packer, const Event *event, PackedCursors *out)
{
    *out->exits++ = EXIT_CODE_EVENT;
    if (event->kind == EVENT_CUT)
        follow_cut_block(packer, event_payload(event));
    packer->generation += event->kind == EVENT_OBJECT || event->kind == EVENT_THREAD_LAYOUT ||
                          event->kind == EVENT_THREAD_BLOCK;
    process_apply(packer->process, event);
}

void packer_end_chunk(Packer *packer, GString *counts)
{
    Route *routes = routes_of(packer);
    routes[0].expected_next = 0;
    for (ExitId id = 1, listed = 0; id < packer->routes->len; id++) {
        Route *route = &routes[id];
        if (!route->count)
            continue;
        append_uleb(counts, id - listed);
        append_uleb(counts, route->count);
        listed = id;
        route->count = route->expected_next = 0;
        for (uint32_t i = 0; i < route->word_count; i++)
            route->slots[i].last = route->slots[i].stride = route->slots[i].link_debt = 0;
    }
    memset(packer->links, 0, sizeof packer->links);
    packer->previous_exit = 0;
    packer->previous_words[0] = packer->previous_words[1] = 0;
}
