/* A set's ways form a ring in the cache's own order, so a reminder only moves the ring's start. */
#include "analysis/held_code.h"

typedef struct {
    CodeLine *lines[MAX_HELD_WAYS];
    uint64_t addresses[MAX_HELD_WAYS];
    uint32_t count;
    uint32_t oldest; /* as the cache sees it */
} CodeSet;

struct HeldCode {
    SparseArray lines;
    unsigned line_shift;
    uint32_t set_count;
    uint32_t ways;
    Reference reminder;
    CodeSet sets[];
};

HeldCode *held_code_new(uint32_t line_bytes, uint32_t sets, uint32_t ways)
{
    HeldCode *held = g_malloc0(sizeof *held + sets * sizeof(CodeSet));
    sparse_init(&held->lines, sizeof(CodeLine));
    held->line_shift = __builtin_ctz(line_bytes);
    held->set_count = sets;
    held->ways = ways;
    held->reminder = (Reference){.size = 1, .kind = REFERENCE_FETCH};
    return held;
}

void held_code_free(HeldCode *held)
{
    sparse_deinit(&held->lines);
    g_free(held);
}

CodeLine *held_code_line(HeldCode *held, uint64_t address)
{
    return sparse_at(&held->lines, address >> held->line_shift);
}

static size_t set_of(const HeldCode *held, uint64_t address)
{
    return address >> held->line_shift & (held->set_count - 1);
}

bool held_code_shares_set(const HeldCode *held, uint64_t address, uint64_t other)
{
    return set_of(held, address) == set_of(held, other);
}

/* Without a branch that depends on the times. */
static uint32_t least_recent(const CodeSet *set)
{
    uint64_t least = UINT64_MAX;
    for (uint32_t way = 0; way < set->count; way++)
        least = MIN(least, set->lines[way]->used * MAX_HELD_WAYS + way);
    return least % MAX_HELD_WAYS;
}

/* The cache is about to take the way for its latest. All reminders are stored, since a branch on
 * their number would often be mispredicted. */
static inline Reference *turn_past(const HeldCode *held, CodeSet *set, uint32_t way, Reference *out)
{
    uint32_t count = set->count, oldest = set->oldest;
    Reference reminder = held->reminder;
    for (uint32_t i = 0, older = oldest; i + 1 < count; i++) {
        reminder.address = set->addresses[older];
        out[i] = reminder;
        older = older + 1 < count ? older + 1 : 0;
    }
    set->oldest = way + 1 < count ? way + 1 : 0;
    return out + (way - oldest + (way < oldest ? count : 0));
}

Reference *held_code_admit(HeldCode *held, CodeLine *line, uint64_t address, const Reference *fetch,
                           Reference *out)
{
    CodeSet *set = &held->sets[set_of(held, address)];
    held->reminder.owner = fetch->owner;
    if (line->is_held)
        return turn_past(held, set, line->way, out);
    if (set->count == held->ways) {
        line->way = least_recent(set);
        set->lines[line->way]->is_held = false;
        out = turn_past(held, set, line->way, out);
    } else {
        /* The victim is a line that was never held. The new one joins the ring at its end. */
        line->way = set->count++;
        if (set->oldest)
            out = turn_past(held, set, line->way, out);
    }
    line->is_held = true;
    set->lines[line->way] = line;
    set->addresses[line->way] = address;
    return out;
}

Reference *held_code_release(HeldCode *held, Reference *out)
{
    for (CodeSet *set = held->sets; set < held->sets + held->set_count; set++) {
        for (set->oldest = 0; set->count;) {
            uint32_t way = least_recent(set);
            *out = held->reminder;
            out++->address = set->addresses[way];
            set->lines[way]->is_held = false;
            set->lines[way] = set->lines[--set->count];
            set->addresses[way] = set->addresses[set->count];
        }
    }
    return out;
}
