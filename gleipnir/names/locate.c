#include "names/locate.h"

/* Below its lowest frame a stack has at least this much room or guard page. */
enum {
    STACK_MARGIN = 4096
};

struct Locator {
    Process *process;
    Heap *heap;
    const Tables *tables;
    GPtrArray *live_places; /* by instruction: a GArray of place ids, made on first use */
    AddressMap map;
};

static void free_live_places(void *places)
{
    if (places)
        g_array_unref(places);
}

Locator *locator_new(Process *process, Heap *heap, VariableFinder finder)
{
    Locator *locator = g_new0(Locator, 1);
    locator->process = process;
    locator->heap = heap;
    locator->tables = process->tables;
    locator->live_places = g_ptr_array_new_with_free_func(free_live_places);
    locator->map.process = process;
    locator->map.finder = finder;
    return locator;
}

void locator_free(Locator *locator)
{
    g_ptr_array_unref(locator->live_places);
    g_free(locator);
}

static bool place_covers(const Place *place, uint64_t pc)
{
    return place->pc_start <= pc && pc < place->pc_end;
}

/* The places that hold just before or just after the instruction. */
static const GArray *live_places(Locator *locator, uint32_t id)
{
    const Tables *tables = locator->tables;
    if (id >= locator->live_places->len)
        g_ptr_array_set_size(locator->live_places, (int)tables->instructions.count);
    void **places = &locator->live_places->pdata[id];
    if (!*places) {
        const Instruction *instruction = &tables->instructions.rows[id];
        const Function *function = &tables->functions.rows[instruction->function];
        *places = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        for (uint32_t i = 0; i < function->place_count; i++) {
            uint32_t place = function->first_place + i;
            if (place_covers(&tables->places.rows[place], instruction->address) ||
                place_covers(&tables->places.rows[place],
                             instruction->address + instruction->length))
                g_array_append_val(*places, place);
        }
    }
    return *places;
}

/* A frame, and the instruction at which its function stands. */
typedef struct {
    const Stack *stack;
    const Frame *frame;
    uint32_t instruction;
    bool is_storing;
} Activation;

static const Function *function_of(const Locator *locator, uint32_t instruction)
{
    return &locator->tables->functions
                .rows[locator->tables->instructions.rows[instruction].function];
}

/* Empty if a value that it needs has not been captured. */
static Extent place_extent(const Place *place, const Activation *activation, uint32_t function)
{
    uint64_t base = activation->frame->cfa;
    uint64_t size = place->size;
    if (place->base_slot) {
        const CapturedValue *captured =
            stack_captured(activation->stack, activation->frame, function, place->base_slot);
        if (!captured)
            return (Extent){0};
        base = captured->value;
    }
    if (place->count_slot) {
        /* Fortran may put an automatic array on the heap. */
        if (base >= activation->frame->cfa ||
            base + (activation->stack->is_growing ? MAX_STACK_GROWTH : 0) <
                activation->stack->start)
            return (Extent){0};
        const CapturedValue *captured =
            stack_captured(activation->stack, activation->frame, function, place->count_slot);
        if (captured && place->flags & PLACE_HAS_END)
            return (Extent){base, MAX(base, captured->value)};
        /* A negative count overflows too. */
        if (!captured ||
            __builtin_mul_overflow(size, (int32_t)captured->value + place->count_bias, &size))
            return (Extent){0};
    }
    base += place->offset;
    return (Extent){base, base + size};
}

/* Returns whether a place holds the address, even if two claim it and neither is named. */
static bool locate_in_frame(Locator *locator, const Activation *activation, uint64_t address,
                            Location *location)
{
    if (activation->frame == activation->stack->frames ||
        !function_of(locator, activation->instruction)->place_count)
        return false;
    const GArray *places = live_places(locator, activation->instruction);
    const Instruction *instruction = &locator->tables->instructions.rows[activation->instruction];

    enum {
        NOTHING,
        PASSING_THROUGH,
        AT_HOME
    } best = NOTHING;
    for (unsigned i = 0; i < places->len; i++) {
        const Place *place = &locator->tables->places.rows[g_array_index(places, uint32_t, i)];
        bool is_transient = place->flags & PLACE_TRANSIENT;
        uint64_t pc = instruction->address +
                      (is_transient && activation->is_storing ? instruction->length : 0);
        if (!place_covers(place, pc))
            continue;
        Extent bytes = place_extent(place, activation, instruction->function);
        if (!extent_narrow(&location->extent, address, bytes.start, bytes.end))
            continue;
        unsigned rank = is_transient ? PASSING_THROUGH : AT_HOME;
        uint64_t origin = bytes.start - place->piece_offset;
        if (rank > best) {
            best = rank;
            location->variable = place->variable;
            location->origin = origin;
        } else if (rank == best &&
                   (location->variable != place->variable || location->origin != origin)) {
            location->variable = 0;
        }
    }
    return best != NOTHING;
}

static bool locate_in_caller(Locator *locator, const Stack *stack, const Frame *frame,
                             uint64_t address, Location *location)
{
    return locate_in_frame(locator, &(Activation){stack, frame, frame[1].call, false}, address,
                           location);
}

static void locate_on_stack(Locator *locator, const Stack *stack, uint64_t address,
                            Location *location)
{
    const Frame *frame = stack_frame_holding(stack, address);
    location->segment = 'S';
    if (frame == stack->top) {
        /* A stack that is not parked and not ours has two threads on it. */
        location->anchor =
            stack == locator->process->stack ? &locator->process->top_anchor : &frame->key;
        extent_narrow(&location->extent, address, address - MIN(address, STACK_MARGIN), frame->cfa);
        return;
    }
    const Frame *inner = frame + 1;
    extent_narrow(&location->extent, address, inner->cfa, frame->cfa);
    location->anchor = &inner->key;
    /* Parameters passed on the stack lie in the caller's frame. */
    if (!locate_in_caller(locator, stack, frame, address, location) && inner < stack->top &&
        function_of(locator, inner[1].call)->place_count) {
        location->anchor = &inner[1].key;
        locate_in_caller(locator, stack, inner, address, location);
    }
}

static bool locate_in_range(const Regions *ranges, uint64_t address, Location *location)
{
    if (!regions_find(ranges, address, &location->extent))
        return false;
    const Region *range = regions_next(ranges, address);
    location->variable = range->variable;
    location->instance = range->instance;
    location->origin = range->origin;
    location->block_size = range->end - range->origin;
    return true;
}

static void locate_in_heap(Heap *heap, uint64_t address, Location *location)
{
    Extent gap = heap_gap_around(address);
    const HeapBlock *block = block_index_find(heap->blocks, address, &gap);
    if (block) {
        extent_narrow(&location->extent, address, block->start, block->start + block->size);
        location->segment = 'H';
        location->variable = block->variable;
        location->instance = block->instance;
        location->origin = block->start;
        location->block_size = block->size;
        location->anchor = heap_anchor_of(heap, block->start);
    } else if (heap->has_mappings && locate_in_range(heap->mappings, address, location)) {
        location->segment = 'M';
    } else {
        location->unclaimed = location->extent;
        extent_narrow(&location->extent, address, gap.start, gap.end);
        location->anchor = heap_gap_anchor(heap, address);
    }
}

static void locate_off_stack(Locator *locator, const Step *step, uint64_t address,
                             Location *location)
{
    Heap *heap = locator->heap;
    if (heap->has_named_ranges && locate_in_range(heap->named_ranges, address, location)) {
        location->segment =
            locator->tables->variables.rows[location->variable].storage == STORAGE_HEAP ? 'H' : 'G';
        return;
    }
    const Mapped *mapped = address_map_find(&locator->map, address, step->instruction);
    extent_narrow(&location->extent, address, mapped->extent.start, mapped->extent.end);
    location->segment = mapped->segment;
    location->variable = mapped->variable;
    location->origin = mapped->origin;
    if (mapped->segment != 'G')
        locate_in_heap(heap, address, location);
}

Location locate(Locator *locator, const Step *step, uint64_t address)
{
    Process *process = locator->process;
    Location location = {.segment = 'S', .extent = EXTENT_ALL, .anchor = &process->epoch};
    const Stack *stack = process->stack;
    Activation running = {stack, stack->top, step->instruction, step->kind == STEP_STORE};
    if (locate_in_frame(locator, &running, address, &location)) {
        location.anchor = &process->top_anchor;
        return location;
    }
    /* The running function's places are elsewhere the next time, unless they are on this stack. */
    Extent beside_places = location.extent;
    location.extent = EXTENT_ALL;
    stack = process_stack_at(process, address, &location.extent);
    if (!stack && step->flags & STEP_NEAR_SP)
        stack = process->stack;
    if (stack) {
        extent_narrow(&location.extent, address, beside_places.start, beside_places.end);
        locate_on_stack(locator, stack, address, &location);
    } else {
        locate_off_stack(locator, step, address, &location);
    }
    return location;
}
