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
    GPtrArray *names;
    GPtrArray *changes;
} Loop;

static Loop *find_loop(GArray *loops, const Instruction *code)
{
    for (unsigned i = 0; i < loops->len; i++) {
        Loop *loop = &g_array_index(loops, Loop, i);
        if (loop->function == code->function && loop->source.file == code->source.file &&
            loop->source.line + LINES_OF_A_LOOP - code->source.line <= 2U * LINES_OF_A_LOOP)
            return loop;
    }
    Loop added = {code->function, code->source, .names = g_ptr_array_new_with_free_func(g_free),
                  .changes = g_ptr_array_new_with_free_func(g_free)};
    return &g_array_index(g_array_append_val(loops, added), Loop, loops->len - 1);
}

/* Takes over the text. */
static void add_once(GPtrArray *texts, char *text)
{
    if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(texts, text);
}

static char *join(GPtrArray *texts, const char *separator)
{
    g_ptr_array_add(texts, NULL);
    char *joined = g_strjoinv(separator, (char **)texts->pdata);
    g_ptr_array_unref(texts);
    return joined;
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
    g_autofree char *subject = spell_subject(evidence, owner->variable);
    burden_add(&loop->burden, evidence, id);
    add_once(loop->names, g_strdup(variable_name(evidence, owner->variable)));
    add_once(loop->changes, g_strdup_printf("transpose:%s=%" PRIu64 ",%" PRIu64 ",%u", subject,
                                            walk.stride, walk.length, code->source.line));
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
        Advice advice = {.kind = "loop",
                         .subject = join(loop->names, ", "),
                         .what_if = join(loop->changes, ";")};
        advice.title = g_strdup_printf(
            "Interchange the loops that walk %s against its layout, or transpose or tile it",
            advice.subject);
        advice.evidence =
            g_strdup_printf("The walk has %s. The inner loop takes %" PRIu64 " steps of %" PRIu64
                            " bytes, and only an outer loop comes back for what lies between them.",
                            share, walk.length, walk.stride);
        propose(evidence, advice, code->source, loop->burden.cost);
    }
}
