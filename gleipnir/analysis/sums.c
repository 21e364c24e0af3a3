#include "analysis/sums.h"

#include <math.h>

#include "analysis/keys.h"

const char *const cause_names[CAUSE_COUNT] = {"compulsory", "capacity", "conflict", "true sharing",
                                              "false sharing"};

Grouping *grouping_new(const Owners *owners, Traits by)
{
    Grouping *grouping = g_new(Grouping, 1);
    *grouping = (Grouping){.owners = owners, .by = by};
    for (unsigned i = 0; i < by.count; i++)
        grouping->groups[i] = groups_new(owners, by.traits[i]);
    return grouping;
}

void grouping_free(Grouping *grouping)
{
    for (unsigned i = 0; i < grouping->by.count; i++)
        groups_free(grouping->groups[i]);
    g_free(grouping);
}

const Group *grouping_get(Grouping *grouping, unsigned n, uint32_t owner)
{
    return groups_get(grouping->groups[n], groups_of(grouping->groups[n], owner));
}

int grouping_compare_names(Grouping *grouping, uint32_t one, uint32_t other)
{
    int order = 0;
    for (unsigned n = 0; !order && n < grouping->by.count; n++) {
        const char *name = grouping_get(grouping, n, one)->name;
        order = strverscmp(name, grouping_get(grouping, n, other)->name);
    }
    return order;
}

static void put_groups(Grouping *grouping, uint32_t owner, uint32_t *words)
{
    for (unsigned i = 0; i < grouping->by.count; i++)
        words[i] = groups_of(grouping->groups[i], owner);
}

uint32_t grouping_number(Grouping *grouping, GHashTable *numbers, uint32_t owner)
{
    Key key = {0};
    put_groups(grouping, owner, key.words);
    return keys_number(numbers, &key);
}

void sum_add(Sum *sum, const Sum *more)
{
    sum->writes += more->writes;
    sum->write_misses += more->write_misses;
    sum->stall_cycles += more->stall_cycles;
    sum->all.accesses += more->all.accesses;
    sum->all.misses += more->all.misses;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum->all.causes[cause] += more->all.causes[cause];
    sum->all.prefetches += more->all.prefetches;
    sum->all.write_backs += more->all.write_backs;
    sum->all.fetched_bytes += more->all.fetched_bytes;
    sum->all.used_bytes += more->all.used_bytes;
}

/* Returns the owner's misses. */
static uint64_t add_owner(Sum *sum, const Simulation *simulation, const Owners *owners,
                          unsigned cache, uint32_t owner)
{
    Counts counts = simulation_counts(simulation, owners, cache, owner);
    bool is_write = owners->rows[owner].kind == REFERENCE_WRITE;
    uint64_t stalls = simulation->cpi ? llround(cpi_stalls_in(simulation->cpi, owner, cache)) : 0;
    sum_add(sum,
            &(Sum){counts, is_write ? counts.accesses : 0, is_write ? counts.misses : 0, stalls});
    return counts.misses;
}

Sum sum_total(const Simulation *simulation, const Owners *owners, unsigned cache)
{
    Sum sum = {0};
    for (uint32_t owner = 0; owner < owners->count; owner++)
        add_owner(&sum, simulation, owners, cache, owner);
    return sum;
}

Cause main_cause(const Counts *counts)
{
    Cause best = 0;
    for (Cause cause = 1; cause < CAUSE_COUNT; cause++)
        if (counts->causes[cause] > counts->causes[best])
            best = cause;
    return counts->causes[best] ? best : CAUSE_COUNT;
}

typedef struct {
    GHashTable *numbers;
    GArray *misses;
} LineMisses;

/* Returns the row's misses so far on the owner's line. */
static uint64_t add_to_line(LineMisses *lines, uint32_t row, const Instruction *code,
                            uint64_t misses)
{
    uint32_t line = keys_number(lines->numbers, KEY(row, code->source.file, code->source.line,
                                                    code->source.line ? 0 : code->function));
    g_array_set_size(lines->misses, g_hash_table_size(lines->numbers));
    return g_array_index(lines->misses, uint64_t, line) += misses;
}

GPtrArray *sum_rows(const Simulation *simulation, Grouping *grouping, unsigned cache)
{
    const Owners *owners = grouping->owners;
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) numbers = keys_new();
    LineMisses lines = {keys_new(), g_array_new(FALSE, TRUE, sizeof(uint64_t))};
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        uint32_t number = grouping_number(grouping, numbers, owner);
        if (number == rows->len) {
            SumRow *added = g_malloc0(sizeof *added + simulation->config.count * sizeof(Sum));
            added->owner = added->worst_owner = owner;
            g_ptr_array_add(rows, added);
        }
        SumRow *row = rows->pdata[number];
        for (unsigned i = 0; i < simulation->config.count; i++) {
            uint64_t misses = add_owner(&row->of_cache[i], simulation, owners, i, owner);
            if (i != cache || !misses)
                continue;
            misses = add_to_line(&lines, number, owner_instruction(owners, &owners->rows[owner]),
                                 misses);
            if (misses > row->worst_misses) {
                row->worst_misses = misses;
                row->worst_owner = owner;
            }
        }
    }
    g_hash_table_unref(lines.numbers);
    g_array_unref(lines.misses);
    return rows;
}

static int compare_pairs(const void *left, const void *right)
{
    const OwnerPair *a = left;
    const OwnerPair *b = right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return a->victim != b->victim ? (int)(a->victim - b->victim) : (int)(a->other - b->other);
}

GArray *sum_pairs(const Simulation *simulation, Grouping *grouping, unsigned cache, PairKind kind)
{
    size_t count;
    g_autofree OwnerPair *pairs = hierarchy_pairs(simulation->hierarchy, cache, kind, &count);
    GArray *rows = g_array_new(FALSE, TRUE, sizeof(OwnerPair));
    g_autoptr(GHashTable) numbers = keys_new();
    for (const OwnerPair *pair = pairs; count--; pair++) {
        Key key = {0};
        put_groups(grouping, pair->victim, key.words);
        put_groups(grouping, pair->other, key.words + MAX_TRAITS);
        uint32_t number = keys_number(numbers, &key);
        if (number == rows->len)
            g_array_append_vals(rows, &(OwnerPair){pair->victim, pair->other, 0}, 1);
        g_array_index(rows, OwnerPair, number).count += pair->count;
    }
    g_array_sort(rows, compare_pairs);
    return rows;
}
