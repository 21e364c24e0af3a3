#include "analysis/advice/walks.h"

#include "analysis/keys.h"

enum {
    /* The start of the trace, then one stretch in eight. */
    STRETCH = 1 << 20,
    WHOLE_STRETCHES = 16,
    STRETCH_PERIOD = 8,
    SHORTEST_WALK = 4,
    SMALLEST_VARIABLE = 2048
};

typedef struct {
    uint64_t last;
    uint64_t stride; /* the winner so far of a majority vote */
    int64_t votes;
    uint64_t steps; /* of the current walk */
    uint64_t start;
    uint64_t longest;
    uint32_t walks;
    uint32_t returns;
} Walker;

struct Walks {
    Stage stage;
    uint64_t references;
    GArray *walkers;
    GArray *by_owner; /* 0 for an owner that cannot walk far */
    GHashTable *numbers;
};

/* Valgrind copies the body of a short loop, so one instruction has several owners. */
static void meet(Stage *stage, const Owners *owners)
{
    Walks *walks = (Walks *)stage;
    for (uint32_t id = walks->by_owner->len; id < owners->count; id++) {
        const Owner *owner = &owners->rows[id];
        uint64_t size = owners->tables->variables.rows[owner->variable].size;
        uint64_t pc = owner_instruction(owners, owner)->address;
        uint32_t number = 0;
        if (owner->variable && (!size || size >= SMALLEST_VARIABLE))
            number = 1 + keys_number(walks->numbers, KEY(pc, pc >> 32, owner->variable, owner->kind,
                                                         owner->thread));
        g_array_append_val(walks->by_owner, number);
    }
    g_array_set_size(walks->walkers, 1 + g_hash_table_size(walks->numbers));
}

static uint64_t magnitude(uint64_t difference)
{
    return MIN(difference, -difference);
}

static inline void step(Walker *walker, uint64_t address)
{
    uint64_t stride = address - walker->last;
    walker->last = address;
    if (stride == walker->stride) {
        walker->votes++;
        walker->steps++;
        return;
    }
    if (walker->steps + 1 >= SHORTEST_WALK) {
        walker->walks += address != walker->start;
        walker->returns += magnitude(address - walker->start) - 1 < magnitude(walker->stride) - 1;
        walker->longest = MAX(walker->longest, walker->steps + 1);
    }
    walker->steps = 0;
    walker->start = address;
    if (--walker->votes < 0)
        *walker =
            (Walker){.last = address, .stride = stride, .steps = 1, .start = address - stride};
}

static void take(Stage *stage, const Run *run)
{
    Walks *walks = (Walks *)stage;
    uint64_t stretch = walks->references / STRETCH;
    walks->references += run->count;
    if (stretch >= WHOLE_STRETCHES && stretch % STRETCH_PERIOD)
        return;
    const uint32_t *numbers = (const uint32_t *)walks->by_owner->data;
    Walker *walkers = (Walker *)walks->walkers->data;
    for (size_t i = 0; i < run->count; i++)
        if (numbers[run->references[i].owner])
            step(&walkers[numbers[run->references[i].owner]], run->references[i].address);
}

Walks *walks_new(void)
{
    Walks *walks = g_new(Walks, 1);
    *walks = (Walks){{.meet = meet, .take = take},
                     0,
                     g_array_new(FALSE, TRUE, sizeof(Walker)),
                     g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     keys_new()};
    return walks;
}

void walks_free(Walks *walks)
{
    g_array_unref(walks->walkers);
    g_array_unref(walks->by_owner);
    g_hash_table_unref(walks->numbers);
    g_free(walks);
}

Stage *walks_stage(Walks *walks)
{
    return &walks->stage;
}

Walk walks_of(const Walks *walks, uint32_t owner)
{
    const Walker *walker =
        &g_array_index(walks->walkers, Walker, g_array_index(walks->by_owner, uint32_t, owner));
    uint64_t length = MAX(walker->longest, walker->steps + 1);
    if (length < SHORTEST_WALK || walker->votes < SHORTEST_WALK)
        return (Walk){0};
    return (Walk){magnitude(walker->stride), length, 2UL * walker->returns > walker->walks};
}
