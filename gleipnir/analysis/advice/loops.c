/* Loops that walk an array across its rows, and come back later for the rest of each line. */
#include <inttypes.h>

#include "analysis/advice/evidence.h"
#include "analysis/what_if/holders.h"

enum {
    LINES_OF_A_LOOP = 6 /* walks this close in one function are taken for one loop's */
};

typedef struct {
    uint32_t function;
    SourceLine source;
    Burden burden;
    GArray *walkers; /* for each variable and line, its costliest owner */
} Loop;

static Loop *find_loop(GArray *loops, const Instruction *code)
{
    for (unsigned i = 0; i < loops->len; i++) {
        Loop *loop = &g_array_index(loops, Loop, i);
        if (loop->function == code->function && loop->source.file == code->source.file &&
            loop->source.line + LINES_OF_A_LOOP - code->source.line <= 2U * LINES_OF_A_LOOP)
            return loop;
    }
    Loop added = {code->function, code->source,
                  .walkers = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    return &g_array_index(g_array_append_val(loops, added), Loop, loops->len - 1);
}

static uint32_t line_of(const Evidence *evidence, uint32_t owner)
{
    return owner_instruction(evidence->owners, &evidence->owners->rows[owner])->source.line;
}

static const char *name_of(const Evidence *evidence, uint32_t owner)
{
    return variable_name(evidence, evidence->owners->rows[owner].variable);
}

/* Whether a change can tell their walks apart. */
static bool are_distinct(const Evidence *evidence, uint32_t one, uint32_t other)
{
    const Variable *a = &evidence->tables->variables.rows[evidence->owners->rows[one].variable];
    const Variable *b = &evidence->tables->variables.rows[evidence->owners->rows[other].variable];
    return a->name != b->name || a->line != b->line ||
           line_of(evidence, one) != line_of(evidence, other);
}

/* An unrolled loop and its remainder walk differently, but a line can be transposed only once. */
static void add_walker(const Evidence *evidence, GArray *walkers, uint32_t owner)
{
    for (unsigned i = 0; i < walkers->len; i++) {
        uint32_t *known = &g_array_index(walkers, uint32_t, i);
        if (!are_distinct(evidence, *known, owner)) {
            *known = evidence->costs[owner] > evidence->costs[*known] ? owner : *known;
            return;
        }
    }
    g_array_append_val(walkers, owner);
}

static void add_owner(const Evidence *evidence, GArray *loops, uint32_t id)
{
    const Owner *owner = &evidence->owners->rows[id];
    const Instruction *code = owner_instruction(evidence->owners, owner);
    Walk walk = walks_of(evidence->walks, id);
    Dimensions shape = dimensions_of(evidence->tables, owner->variable);
    uint64_t element = shape.count ? shape.strides[shape.count - 1] : owner->size;
    if (!walk.comes_back || walk.stride < evidence->line_bytes || walk.stride <= element ||
        !code->source.line || evidence->costs[id] < evidence->least_cost / 100)
        return;
    Loop *loop = find_loop(loops, code);
    burden_add(&loop->burden, evidence, id);
    add_walker(evidence, loop->walkers, id);
}

static Advice start_advice(const Evidence *evidence, const GArray *walkers)
{
    GString *names = g_string_new(NULL);
    GString *changes = g_string_new(NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < walkers->len; i++) {
        uint32_t owner = g_array_index(walkers, uint32_t, i);
        Walk walk = walks_of(evidence->walks, owner);
        g_autofree char *subject = spell_subject(evidence, evidence->owners->rows[owner].variable);
        if (g_hash_table_add(named, (char *)name_of(evidence, owner)))
            g_string_append_printf(names, "%s%s", i ? ", " : "", name_of(evidence, owner));
        g_string_append_printf(changes, "%stranspose:%s=%" PRIu64 ",%" PRIu64 ",%u", i ? ";" : "",
                               subject, walk.stride, walk.length, line_of(evidence, owner));
    }
    return (Advice){.kind = "loop",
                    .subject = g_string_free(names, FALSE),
                    .what_if = g_string_free(changes, FALSE)};
}

void find_loop_advice(Evidence *evidence)
{
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(Loop));
    for (uint32_t owner = 0; owner < evidence->owners->count; owner++)
        add_owner(evidence, loops, owner);
    for (unsigned i = 0; i < loops->len; i++) {
        const Loop *loop = &g_array_index(loops, Loop, i);
        Walk walk = walks_of(evidence->walks, loop->burden.worst);
        const Instruction *code =
            owner_instruction(evidence->owners, &evidence->owners->rows[loop->burden.worst]);
        g_autofree char *share = spell_burden(evidence, &loop->burden);
        Advice advice = start_advice(evidence, loop->walkers);
        advice.title = g_strdup_printf(
            "Interchange the loops that walk %s against its layout, or transpose or tile it",
            advice.subject);
        advice.evidence =
            g_strdup_printf("The walk has %s. The inner loop takes %" PRIu64 " steps of %" PRIu64
                            " bytes, and only an outer loop comes back for what lies between them.",
                            share, walk.length, walk.stride);
        propose(evidence, advice, code->source, loop->burden.cost);
        g_array_unref(loop->walkers);
    }
}
