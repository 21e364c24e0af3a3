/* A line that falls out of the front gets the next time, and leaves a hole there when it returns.
 * Its depth is then the front plus the later times that are no holes. When the times run out, the
 * holes are closed up. */
#include "analysis/reuse_stack.h"

#include "analysis/reuse_holes.h"

enum {
    /* A line's cell holds this, or its time, which means nothing while it has a seat. */
    UNTOUCHED,
    FIRST_TIME,
    TIMES_PER_CELL = 8, /* closing up visits every cell, and a time costs under two bits */
    LEAST_TIMES = (1 << 14) - 1,
    FIRST_TABLE_BITS = 12,
    NO_BLOCK = 0
};

typedef struct {
    uint64_t block; /* from 1 */
    uint32_t first_cell;
} Entry;

struct ReuseStack {
    Entry *table; /* open addressing, at most half full */
    unsigned table_bits;
    uint32_t *cells;
    uint32_t cell_count;

    uint32_t seated_cells[SEATS];
    uint32_t seated;

    Holes holes;
    uint32_t now;
    uint32_t end;
    uint32_t marks[STACK_MARKS];
};

static Entry *find_entry(Entry *table, unsigned bits, uint64_t block)
{
    size_t at = key_of(block) >> (64 - bits);
    while (G_UNLIKELY(table[at].block != block) && table[at].block != NO_BLOCK)
        at = (at + 1) & (((size_t)1 << bits) - 1);
    return &table[at];
}

static void resize_table(ReuseStack *stack, unsigned bits)
{
    Entry *table = g_new0(Entry, (size_t)1 << bits);
    for (size_t i = 0; stack->table && i < (size_t)1 << stack->table_bits; i++)
        if (stack->table[i].block != NO_BLOCK)
            *find_entry(table, bits, stack->table[i].block) = stack->table[i];
    g_free(stack->table);
    stack->table = table;
    stack->table_bits = bits;
    stack->cells = g_renew(uint32_t, stack->cells, (size_t)STACK_BLOCK_LINES / 2 << bits);
}

ReuseStack *reuse_stack_new(void)
{
    ReuseStack *stack = g_new0(ReuseStack, 1);
    resize_table(stack, FIRST_TABLE_BITS);
    stack->now = FIRST_TIME;
    stack->end = LEAST_TIMES;
    holes_init(&stack->holes, stack->end);
    for (unsigned mark = 0; mark < STACK_MARKS; mark++)
        stack->marks[mark] = FIRST_TIME;
    return stack;
}

void reuse_stack_free(ReuseStack *stack)
{
    holes_deinit(&stack->holes);
    g_free(stack->cells);
    g_free(stack->table);
    g_free(stack);
}

static inline uint32_t lines_from(const ReuseStack *stack, uint32_t time)
{
    return stack->seated + stack->now - time - holes_from(&stack->holes, time);
}

static void close_holes(ReuseStack *stack)
{
    uint32_t all = holes_from(&stack->holes, 0);
    for (uint32_t *cell = stack->cells; cell < stack->cells + stack->cell_count; cell++)
        *cell -= all - holes_from(&stack->holes, *cell);
    for (unsigned mark = 0; mark < STACK_MARKS; mark++)
        stack->marks[mark] -= all - holes_from(&stack->holes, stack->marks[mark]);
    stack->now -= all;
    stack->end = CLAMP((uint64_t)stack->cell_count * TIMES_PER_CELL, LEAST_TIMES, INT32_MAX);
    holes_deinit(&stack->holes);
    holes_init(&stack->holes, stack->end);
}

static void reserve_times(ReuseStack *stack, size_t count)
{
    if (stack->now + count >= stack->end)
        close_holes(stack);
}

/* A pass of its own, so that its cache misses overlap. */
static void find_cells(ReuseStack *stack, const Entrant *entrants, size_t count, uint32_t *found)
{
    Entry *table = stack->table;
    unsigned bits = stack->table_bits;
    uint32_t *cells = stack->cells;
    for (size_t i = 0; i < count; i++) {
        uint64_t block = entrants[i].line / STACK_BLOCK_LINES + 1;
        Entry *entry = find_entry(table, bits, block);
        if (G_UNLIKELY(entry->block != block)) {
            *entry = (Entry){block, stack->cell_count};
            for (unsigned line = 0; line < STACK_BLOCK_LINES; line++)
                cells[stack->cell_count++] = UNTOUCHED;
        }
        found[i] = entry->first_cell + entrants[i].line % STACK_BLOCK_LINES;
        __builtin_prefetch(&cells[found[i]]);
    }
}

static inline uint32_t lift(ReuseStack *stack, uint32_t cell, unsigned seat)
{
    uint32_t time = stack->cells[cell];
    uint32_t distance = FIRST_TOUCH;
    if (time != UNTOUCHED)
        distance = stack->seated + stack->now - time - 1 - holes_add(&stack->holes, time);
    if (G_LIKELY(stack->seated == SEATS))
        stack->cells[stack->seated_cells[seat]] = stack->now++;
    else
        stack->seated++;
    stack->seated_cells[seat] = cell;
    return distance;
}

/* Wide vectors, and the instruction that counts bits, save a fifth of its time. */
__attribute__((target_clones("avx2", "default"))) static void
lift_all(ReuseStack *restrict stack, const Entrant *entrants, const uint32_t *cells, size_t count,
         uint32_t *restrict distances)
{
    for (size_t i = 0; i < count; i++)
        distances[i] = lift(stack, cells[i], entrants[i].seat);
}

bool reuse_stack_follow(ReuseStack *stack, const Entrant *entrants, size_t count,
                        uint32_t *distances)
{
    size_t blocks = stack->cell_count / STACK_BLOCK_LINES + count;
    if (blocks > MAX_STACK_LINES / STACK_BLOCK_LINES)
        return false;
    if (2 * blocks > (size_t)1 << stack->table_bits)
        resize_table(stack, stack->table_bits + 1);
    reserve_times(stack, count);
    uint32_t found[MAX_ENTRANTS];
    find_cells(stack, entrants, count, found);
    lift_all(stack, entrants, found, count, distances);
    return true;
}

uint32_t reuse_stack_height(const ReuseStack *stack)
{
    return lines_from(stack, FIRST_TIME);
}

uint32_t reuse_stack_mark(ReuseStack *stack, Front *front, uint64_t order, unsigned mark)
{
    /* Once the front is empty, one time parts the earlier touches from the later ones. */
    reserve_times(stack, SEATS);
    for (; stack->seated; stack->seated--)
        stack->cells[stack->seated_cells[front_drop(front, order)]] = stack->now++;
    uint32_t lines = lines_from(stack, stack->marks[mark]);
    stack->marks[mark] = stack->now;
    return lines;
}
