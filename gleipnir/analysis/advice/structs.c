/* Structs whose lines are fetched for a few members: reorder, split, or turn into arrays. */
#include <inttypes.h>

#include "analysis/advice/evidence.h"
#include "analysis/keys.h"
#include "analysis/what_if/holders.h"

enum {
    /* How many times cooler than the hottest member one may be. */
    HOT_RATIO = 5,
    WARM_RATIO = 40,
    LARGEST_STRUCT = 16384,
    MOST_NAMED_MEMBERS = 6
};

typedef struct {
    Layout *layout; /* NULL if it cannot be changed */
    uint32_t type;
    Burden burden;
    double cost_in_arrays;
    double cost_in_blocks;
    double *heats; /* by unit: how often its average byte was touched */
    double hottest;
} Struct;

static void struct_free(void *data)
{
    Struct *self = data;
    g_clear_pointer(&self->layout, layout_free);
    g_free(self->heats);
    g_free(self);
}

/* Each unit of a program has its own rows for a type. */
static Struct *find_struct(const Tables *tables, GHashTable *numbers, GPtrArray *structs,
                           uint32_t type)
{
    const Type *row = &tables->types.rows[type];
    uint32_t number = keys_number(numbers, KEY(row->name, row->size, row->member_count));
    if (number == structs->len) {
        Struct *added = g_new0(Struct, 1);
        added->type = type;
        added->layout = row->name && row->size <= LARGEST_STRUCT ? layout_new(tables, type) : NULL;
        added->heats = added->layout ? g_new0(double, added->layout->units->len) : NULL;
        g_ptr_array_add(structs, added);
    }
    return structs->pdata[number];
}

static void add_owner(Struct *self, const Evidence *evidence, uint32_t id, const Holder *holder)
{
    const Owner *owner = &evidence->owners->rows[id];
    uint64_t accesses =
        simulation_counts(evidence->simulation, evidence->owners, evidence->cache, id).accesses;
    burden_add(&self->burden, evidence, id);
    bool is_in_array = holder->setting == HELD_IN_ARRAY || owner->typing == GLEIPNIR_AS_ARRAY;
    self->cost_in_arrays += is_in_array ? evidence->costs[id] : 0;
    self->cost_in_blocks += holder->setting == HELD_AS_BLOCK ? evidence->costs[id] : 0;
    for (unsigned n = 0; n < self->layout->units->len; n++) {
        const Unit *unit = layout_unit(self->layout, n);
        uint64_t first = MAX(unit->old_offset, holder->inner);
        uint64_t end = MIN(unit->old_offset + unit->size, holder->inner + owner->size);
        if (first < end)
            self->heats[n] += (double)accesses * (double)(end - first) / (double)unit->size;
        self->hottest = MAX(self->hottest, self->heats[n]);
    }
}

typedef enum {
    HOT,
    WARM,
    COLD
} Heat;

static Heat heat_of(const Struct *self, const Unit *unit)
{
    double heat = self->heats[unit->rank];
    if (heat * HOT_RATIO >= self->hottest)
        return HOT;
    return heat * WARM_RATIO >= self->hottest ? WARM : COLD;
}

/* Falling alignment leaves no holes. */
static int compare_units(const void *left, const void *right, void *data)
{
    const Unit *a = left;
    const Unit *b = right;
    int order = (int)heat_of(data, a) - (int)heat_of(data, b);
    return order ? order : (a->alignment < b->alignment) - (a->alignment > b->alignment);
}

typedef struct {
    GString *all; /* these two are for a change */
    GString *hot;
    GString *hot_for_people;
    uint64_t hot_bytes;
    uint64_t hot_span;
    uint64_t used_bytes;
    bool is_as_before;
} Order;

static void append_name(GString *list, const char *separator, const char *name)
{
    g_string_append(g_string_append(list, list->len ? separator : ""), name);
}

static Order choose_order(Struct *self)
{
    g_autoptr(GArray) units = g_array_copy(self->layout->units);
    g_array_sort_with_data(units, compare_units, self);
    Order order = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL),
                   .is_as_before = true};
    Extent hot = {UINT64_MAX, 0};
    for (unsigned n = 0, named = 0; n < units->len; n++) {
        const Unit *unit = &g_array_index(units, Unit, n);
        bool can_move = *unit->name && !unit->is_pinned;
        order.used_bytes += unit->size;
        order.is_as_before &= unit->rank == n;
        if (can_move)
            append_name(order.all, ",", unit->name);
        if (heat_of(self, unit) != HOT)
            continue;
        order.hot_bytes += unit->size;
        hot =
            (Extent){MIN(hot.start, unit->old_offset), MAX(hot.end, unit->old_offset + unit->size)};
        if (can_move)
            append_name(order.hot, ",", unit->name);
        if (can_move && named++ <= MOST_NAMED_MEMBERS)
            append_name(order.hot_for_people, ", ",
                        named > MOST_NAMED_MEMBERS ? "..." : unit->name);
    }
    order.hot_span = hot.end - hot.start;
    return order;
}

static char *describe(const Evidence *evidence, const Struct *self, const Order *order)
{
    g_autofree char *burden = spell_burden(evidence, &self->burden);
    const Counts *counts = &self->burden.counts;
    uint64_t size = self->layout->type.size;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "It has %s. ", burden);
    if (order->hot_bytes == order->used_bytes)
        g_string_append_printf(text, "All members of its %" PRIu64 " bytes are hot", size);
    else
        g_string_append_printf(text, "Of its %" PRIu64 " bytes, the hot members (%s) take %" PRIu64,
                               size, order->hot_for_people->str, order->hot_bytes);
    if (order->hot_span > order->hot_bytes && order->hot_bytes < order->used_bytes)
        g_string_append_printf(text, ", spread over %" PRIu64, order->hot_span);
    if (order->used_bytes < size)
        g_string_append_printf(text, "; %" PRIu64 " are holes", size - order->used_bytes);
    g_string_append_printf(text, ". Of each fetched line, %.0f%% is used.",
                           100.0 * (double)counts->used_bytes /
                               (double)MAX(counts->fetched_bytes, 1));
    return g_string_free(text, FALSE);
}

static void propose_for(Evidence *evidence, Struct *self, const Order *order)
{
    const char *name = tables_string(evidence->tables, self->layout->type.name);
    uint64_t size = self->layout->type.size;
    const Counts *counts = &self->burden.counts;
    /* A struct that is used whole can still lose its holes. */
    double used = MIN((double)counts->used_bytes / (double)MAX(counts->fetched_bytes, 1),
                      (double)order->used_bytes / (double)size);
    double waste = self->burden.cost * (1 - used);
    bool is_linked = self->cost_in_blocks > self->burden.cost / 2;
    bool can_shrink = size - order->used_bytes >= self->layout->alignment;
    if (!order->is_as_before && (can_shrink || order->hot_span > order->hot_bytes))
        propose_layout(evidence,
                       (Advice){.kind = "reorder",
                                .title = g_strdup_printf("Reorder the members of %s", name),
                                .evidence = describe(evidence, self, order),
                                .what_if = g_strdup_printf("reorder:%s=%s", name, order->all->str)},
                       self->type, false, waste);
    bool has_cold_part =
        4 * (order->hot_bytes + (is_linked ? sizeof(void *) : 0)) <= 3 * order->used_bytes;
    if (has_cold_part)
        propose_layout(
            evidence,
            (Advice){
                .kind = "split",
                .title = g_strdup_printf(
                    "Split %s into a hot and a cold part, and keep the cold parts in %s", name,
                    is_linked ? "a pool of their own" : "a second array with the same indexes"),
                .evidence = describe(evidence, self, order),
                .what_if = g_strdup_printf("split:%s=%s", name, order->hot->str)},
            self->type, is_linked, waste);
    if (self->cost_in_arrays > self->burden.cost / 2 && self->layout->units->len > 1 &&
        !layout_unit(self->layout, 0)->is_pinned)
        propose_layout(
            evidence,
            (Advice){.kind = "soa",
                     .title = g_strdup_printf("Turn the array of %s into a struct of arrays", name),
                     .evidence = describe(evidence, self, order),
                     .what_if = g_strdup_printf("soa:%s", name)},
            self->type, false, waste);
}

void find_struct_advice(Evidence *evidence)
{
    g_autoptr(GHashTable) numbers = keys_new();
    g_autoptr(GPtrArray) structs = g_ptr_array_new_with_free_func(struct_free);
    for (uint32_t owner = 0; owner < evidence->owners->count; owner++) {
        Holder holders[MAX_PATH_PARTS];
        unsigned count = holders_of(evidence->owners, &evidence->owners->rows[owner], holders);
        for (const Holder *holder = holders; holder < holders + count; holder++) {
            Struct *self = find_struct(evidence->tables, numbers, structs, holder->type);
            if (self->layout && holder->setting != HELD_INSIDE && holder->setting != HELD_ALONE)
                add_owner(self, evidence, owner, holder);
        }
    }
    for (unsigned i = 0; i < structs->len; i++) {
        Struct *self = structs->pdata[i];
        const uint64_t *causes = self->burden.counts.causes;
        /* Packing members more tightly is no cure for sharing. */
        if (self->burden.cost < evidence->least_cost ||
            2 * (causes[CAUSE_TRUE_SHARING] + causes[CAUSE_FALSE_SHARING]) >
                self->burden.counts.misses)
            continue;
        Order order = choose_order(self);
        if (order.hot->len)
            propose_for(evidence, self, &order);
        g_string_free(order.all, TRUE);
        g_string_free(order.hot, TRUE);
        g_string_free(order.hot_for_people, TRUE);
    }
}
