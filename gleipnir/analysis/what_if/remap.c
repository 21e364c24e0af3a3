#include "analysis/what_if/remap.h"

#include "analysis/what_if/rules.h"
#include "trace/extent.h"

enum {
    SAMPLED_OBJECTS = 64,
    CHUNK_HEADER_BYTES = 16
};

/* What a change learns as the trace goes by. */
typedef struct {
    uint64_t first_object; /* it keeps its place, and the others close up to it */
    uint64_t last_object;
    unsigned sampled;
    unsigned in_step; /* of those, how many lay a whole number of pitches from the one before */
    Rule chunks;      /* of the blocks that have moved, which lay in this range */
    Extent range;
    GHashTable *block_numbers;
} Memory;

struct Remap {
    Stage stage;
    Stage *next;
    Rules *maker;
    GArray *rules;
    GArray *rule_numbers; /* by owner; 0 keeps the address */
    GArray *fragments;
    unsigned change_count;
    Memory *memories;
    Reference out[MAX_RUN];
};

static void meet(Stage *stage, const Owners *owners)
{
    Remap *remap = (Remap *)stage;
    for (uint32_t owner = remap->rule_numbers->len; owner < owners->count; owner++) {
        Rule rule = rules_make(remap->maker, owners, &owners->rows[owner], remap->fragments);
        uint32_t number =
            rule.kind == RULE_KEEP ? 0 : g_array_append_val(remap->rules, rule)->len - 1;
        g_array_append_val(remap->rule_numbers, number);
    }
    stage_meet(remap->next, owners);
}

static inline uint64_t new_base(const Rule *rule, uint64_t base)
{
    uint64_t refuge = (base * HASH_MULTIPLIER >> (64 - REFUGE_BITS) | 1) << REFUGE_SHIFT;
    return ((base + rule->alignment_mask) & ~rule->alignment_mask) +
           (rule->seeks_refuge ? refuge : 0);
}

G_GNUC_NO_INLINE static uint64_t block_number(Memory *memory, uint64_t base)
{
    if (!memory->block_numbers)
        memory->block_numbers = g_hash_table_new(NULL, NULL);
    void *number;
    if (g_hash_table_lookup_extended(memory->block_numbers, (void *)base, NULL, &number))
        return (uintptr_t)number;
    uintptr_t next = g_hash_table_size(memory->block_numbers);
    g_hash_table_insert(memory->block_numbers, (void *)base, (void *)next);
    return next;
}

/* The new address is `rest`, plus the index times a fragment's pitch, plus its shift. */
typedef struct {
    uint64_t index;
    uint64_t rest;
} Position;

static inline bool is_mixed(const Memory *memory)
{
    return 4 * (memory->in_step + 1) < 3 * memory->sampled;
}

/* Counted from the first, so it may be negative. */
static inline uint64_t object_index(const Memory *memory, const Rule *rule, uint64_t object)
{
    return (object - memory->first_object % rule->pitch) / rule->pitch -
           memory->first_object / rule->pitch;
}

/* Objects of a new size move closer, or apart, only where the heap holds little else. */
static inline bool lie_among_others(Memory *memory, uint64_t object, uint64_t pitch)
{
    if (G_UNLIKELY(memory->sampled < SAMPLED_OBJECTS) && object != memory->last_object) {
        memory->sampled++;
        memory->in_step += object % pitch == memory->last_object % pitch;
        memory->last_object = object;
    }
    return is_mixed(memory);
}

static inline Position among_objects(Remap *remap, const Rule *rule, uint64_t address,
                                     uint64_t offset)
{
    uint64_t inner = rule->has_fixed_inner ? rule->inner : offset % rule->object_bytes;
    if (rule->fits_old_place &&
        lie_among_others(&remap->memories[rule->change], address - inner, rule->pitch))
        return (Position){0, address};
    Memory *memory = &remap->memories[rule->change];
    uint64_t object = address - inner;
    if (G_UNLIKELY(!memory->first_object)) {
        memory->first_object = object;
        memory->chunks = *rule;
        memory->range = (Extent){object, object};
    }
    /* The allocator writes the next two headers before the program touches that object. */
    memory->range = (Extent){MIN(memory->range.start, object),
                             MAX(memory->range.end, object + 3 * rule->pitch)};
    return (Position){object_index(memory, rule, object),
                      new_base(rule, memory->first_object) + inner};
}

static uint64_t among_headers(const Remap *remap, uint64_t address)
{
    uint64_t in_chunk = address + CHUNK_HEADER_BYTES;
    for (const Memory *memory = remap->memories; memory < remap->memories + remap->change_count;
         memory++) {
        const Rule *rule = &memory->chunks;
        if (!rule->chunk_pitch || !extent_holds(memory->range, in_chunk) ||
            (rule->fits_old_place && is_mixed(memory)))
            continue;
        uint64_t inner = (in_chunk - memory->first_object % rule->pitch) % rule->pitch;
        return new_base(rule, memory->first_object) +
               object_index(memory, rule, in_chunk) * rule->chunk_pitch +
               inner % rule->chunk_pitch - CHUNK_HEADER_BYTES;
    }
    return address;
}

static inline Position among_rows(Remap *remap, const Rule *rule, uint64_t address, uint64_t offset)
{
    uint64_t inner = offset - rule->start;
    uint64_t base = address - inner;
    Position position = {inner < rule->pitch ? 0 : inner / rule->pitch, new_base(rule, base)};
    inner -= position.index * rule->pitch;
    if (G_UNLIKELY(rule->stagger))
        position.rest += rule->stagger * block_number(&remap->memories[rule->change], base);
    if (rule->kind == RULE_TRANSPOSE) {
        uint64_t within = inner % rule->object_bytes;
        uint64_t row = position.index % rule->rows;
        inner = (position.index - row) * rule->pitch + (inner - within) * rule->rows + within;
        position.index = row;
    }
    position.rest += inner;
    return position;
}

static Reference *pass_on(Remap *remap, Run run, const Reference *end)
{
    run.references = remap->out;
    run.offsets = NULL;
    run.count = end - remap->out;
    if (run.count)
        remap->next->take(remap->next, &run);
    return remap->out;
}

static void take(Stage *stage, const Run *run)
{
    Remap *remap = (Remap *)stage;
    const uint32_t *numbers = (const uint32_t *)remap->rule_numbers->data;
    const Rule *rules = (const Rule *)remap->rules->data;
    const Fragment *fragments = (const Fragment *)remap->fragments->data;
    Reference *out = remap->out;
    for (size_t i = 0; i < run->count; i++) {
        const Reference *reference = &run->references[i];
        if (G_UNLIKELY(out == remap->out + MAX_RUN))
            out = pass_on(remap, *run, out);
        if (!numbers[reference->owner]) {
            *out++ = *reference;
            continue;
        }
        const Rule *rule = &rules[numbers[reference->owner]];
        if (rule->kind == RULE_ALLOCATOR) {
            *out = *reference;
            out++->address = among_headers(remap, reference->address);
            continue;
        }
        Position position = rule->kind == RULE_OBJECTS
                                ? among_objects(remap, rule, reference->address, run->offsets[i])
                                : among_rows(remap, rule, reference->address, run->offsets[i]);
        for (const Fragment *fragment = fragments + rule->first_fragment,
                            *end = fragment + rule->fragment_count;
             fragment < end; fragment++) {
            if (G_UNLIKELY(out == remap->out + MAX_RUN))
                out = pass_on(remap, *run, out);
            *out = *reference;
            out->address = position.rest + position.index * fragment->pitch + fragment->shift;
            out++->size = fragment->size;
        }
    }
    pass_on(remap, *run, out);
}

static void note(Stage *stage, const Milestone *milestone)
{
    stage_note(((Remap *)stage)->next, milestone);
}

static void finish(Stage *stage)
{
    stage_finish(((Remap *)stage)->next);
}

Remap *remap_new(const GPtrArray *changes, uint32_t line_bytes, Stage *next)
{
    Remap *remap = g_new0(Remap, 1);
    remap->stage = (Stage){meet, take, note, finish};
    remap->next = next;
    remap->maker = rules_new(changes, line_bytes);
    remap->rules = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Rule)), 1);
    remap->rule_numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    remap->fragments = g_array_new(FALSE, FALSE, sizeof(Fragment));
    remap->change_count = changes->len;
    remap->memories = g_new0(Memory, changes->len);
    return remap;
}

void remap_free(Remap *remap)
{
    for (unsigned i = 0; i < remap->change_count; i++)
        g_clear_pointer(&remap->memories[i].block_numbers, g_hash_table_unref);
    g_free(remap->memories);
    rules_free(remap->maker);
    g_array_unref(remap->rules);
    g_array_unref(remap->rule_numbers);
    g_array_unref(remap->fragments);
    g_free(remap);
}

Stage *remap_stage(Remap *remap)
{
    return &remap->stage;
}

bool remap_check(const Remap *remap, GError **error)
{
    return rules_check(remap->maker, error);
}
