/* Data that threads write without sharing it, in one line. Where the trace does not say whether two
 * accesses were to one struct or to its neighbours, both cures are proposed. */
#include <inttypes.h>

#include "analysis/advice/evidence.h"
#include "analysis/keys.h"
#include "analysis/what_if/holders.h"

typedef enum {
    CURE_MEMBERS,  /* of one struct */
    CURE_ELEMENTS, /* that are structs */
    CURE_NUMBERS,  /* the elements, or rows, of a plain array */
    CURE_VARIABLES,
} Cure;

/* Two offsets in a struct, or two variables. */
typedef struct {
    uint64_t sides[2];
} Rivals;

typedef struct {
    Cure cure;
    uint32_t subject; /* a type, or a variable */
    uint64_t misses;
    OwnerPair worst;
    GArray *rivals; /* of Rivals */
} Case;

typedef struct {
    Evidence *evidence;
    GHashTable *numbers;
    GArray *cases;
} Cases;

static void add_case(Cases *all, Cure cure, uint32_t subject, const OwnerPair *pair, Rivals rivals)
{
    const Tables *tables = all->evidence->tables;
    uint32_t name = cure < CURE_NUMBERS ? tables->types.rows[subject].name : subject;
    uint32_t number = keys_number(all->numbers, KEY(cure, name));
    if (number == all->cases->len)
        g_array_append_vals(
            all->cases, &(Case){cure, subject, .rivals = g_array_new(FALSE, FALSE, sizeof(Rivals))},
            1);
    Case *known = &g_array_index(all->cases, Case, number);
    known->misses += pair->count;
    if (pair->count > known->worst.count)
        known->worst = *pair;
    g_array_append_val(known->rivals, rivals);
}

static void add_pair(Cases *all, const OwnerPair *pair)
{
    const Owners *owners = all->evidence->owners;
    const Owner *victim = &owners->rows[pair->victim];
    const Owner *writer = &owners->rows[pair->other];
    Holder ours[MAX_PATH_PARTS];
    Holder theirs[MAX_PATH_PARTS];
    unsigned our_depth = holders_of(owners, victim, ours);
    unsigned their_depth = holders_of(owners, writer, theirs);
    unsigned depth = MIN(our_depth, their_depth);
    if (!victim->variable || !writer->variable)
        return;
    if (victim->variable != writer->variable ||
        (!depth && variable_is_block(&owners->tables->variables.rows[victim->variable])))
        add_case(all, CURE_VARIABLES, 0, pair, (Rivals){{victim->variable, writer->variable}});
    if (victim->variable != writer->variable)
        return;
    if (!depth)
        add_case(all, CURE_NUMBERS, victim->variable, pair, (Rivals){0});
    for (unsigned i = 0; i < depth && ours[i].type == theirs[i].type; i++) {
        if (ours[i].setting != HELD_ALONE && ours[i].setting != HELD_INSIDE)
            add_case(all, CURE_ELEMENTS, ours[i].type, pair, (Rivals){0});
        if (ours[i].inner != theirs[i].inner)
            add_case(all, CURE_MEMBERS, ours[i].type, pair,
                     (Rivals){{ours[i].inner, theirs[i].inner}});
    }
}

static char *spell_side(const Evidence *evidence, uint32_t id)
{
    const Owner *owner = &evidence->owners->rows[id];
    const char *field = owner_field(evidence->owners, owner)->name;
    g_autofree char *line =
        spell_source_line(evidence->tables, owner_instruction(evidence->owners, owner)->source);
    return g_strconcat(field ? field : variable_name(evidence, owner->variable),
                       line ? " at " : NULL, line, NULL);
}

static Advice start_advice(const Evidence *evidence, const Case *known)
{
    g_autofree char *victim = spell_side(evidence, known->worst.victim);
    g_autofree char *writer = spell_side(evidence, known->worst.other);
    return (Advice){.kind = "separate",
                    .evidence = g_strdup_printf(
                        "False sharing makes %.0f%% of the %s misses. Most often, one thread "
                        "misses %s because another wrote %s, elsewhere in the same line.",
                        100.0 * (double)known->misses / (double)MAX(evidence->total_misses, 1),
                        evidence->simulation->config.caches[evidence->cache].name, victim, writer)};
}

/* A member starts a line if it has a rival in the line so far. */
static void list_line_starts(const Layout *layout, const GArray *rivals, GString *list)
{
    uint64_t line_start = 0;
    for (unsigned n = 1; n < layout->units->len; n++) {
        const Unit *unit = layout_unit(layout, n);
        for (unsigned i = 0; i < rivals->len && line_start != unit->old_offset; i++) {
            const uint64_t *two = g_array_index(rivals, Rivals, i).sides;
            uint64_t earlier = MIN(two[0], two[1]);
            if (MAX(two[0], two[1]) - unit->old_offset < unit->size && earlier >= line_start &&
                earlier < unit->old_offset) {
                g_string_append_printf(list, "%s%s", list->len ? "," : "", unit->name);
                line_start = unit->old_offset;
            }
        }
    }
}

static void propose_for_struct(Evidence *evidence, const Case *known, double cost)
{
    const char *name =
        tables_string(evidence->tables, evidence->tables->types.rows[known->subject].name);
    g_autoptr(Layout) layout = layout_new(evidence->tables, known->subject);
    g_autoptr(GString) members = g_string_new(NULL);
    if (layout && known->cure == CURE_MEMBERS)
        list_line_starts(layout, known->rivals, members);
    if (!*name || (known->cure == CURE_MEMBERS && !members->len))
        return;
    Advice advice = start_advice(evidence, known);
    if (known->cure == CURE_MEMBERS) {
        advice.title = g_strdup_printf(
            "Put the members of %s that different threads use on separate lines", name);
        advice.what_if = g_strdup_printf("separate:%s=%s", name, members->str);
    } else {
        advice.title = g_strdup_printf(
            "Give each %s a line of its own; on the heap, that needs aligned_alloc", name);
        advice.what_if = g_strdup_printf("align:%s=%u", name, evidence->line_bytes);
    }
    propose_layout(evidence, advice, known->subject, false, cost);
}

static void propose_for_numbers(Evidence *evidence, const Case *known, double cost)
{
    Dimensions shape = dimensions_of(evidence->tables, known->subject);
    uint64_t row = shape.count ? shape.strides[0] : evidence->owners->rows[known->worst.other].size;
    uint64_t padding = round_up(MAX(row, 1), evidence->line_bytes) - row;
    if (!padding)
        return;
    g_autofree char *subject = spell_subject(evidence, known->subject);
    Advice advice = start_advice(evidence, known);
    advice.title = g_strdup_printf(
        "Pad each %s of %s to %" PRIu64 " bytes, and align the array to %u",
        shape.count > 1 ? "row" : "element", variable_name(evidence, known->subject), row + padding,
        evidence->line_bytes);
    advice.what_if = g_strdup_printf("realign:%s=%u", subject, evidence->line_bytes);
    propose_longer_rows(evidence, advice, known->subject, row, padding, cost);
}

static void propose_for_variables(Evidence *evidence, const Case *known, double cost)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GString *names = g_string_new(NULL);
    GString *changes = g_string_new(NULL);
    const Rivals *rivals = (const Rivals *)known->rivals->data;
    for (unsigned i = 0; i < 2 * known->rivals->len; i++) {
        uint32_t variable = rivals[i / 2].sides[i % 2];
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(variable)))
            continue;
        g_autofree char *subject = spell_subject(evidence, variable);
        g_string_append_printf(names, "%s%s", i ? ", " : "", variable_name(evidence, variable));
        g_string_append_printf(changes, "%srealign:%s=%u", i ? ";" : "", subject,
                               evidence->line_bytes);
    }
    Advice advice = start_advice(evidence, known);
    advice.title = g_strdup_printf("Align %s to %u bytes, so that each has lines of its own",
                                   names->str, evidence->line_bytes);
    advice.subject = g_string_free(names, FALSE);
    advice.what_if = g_string_free(changes, FALSE);
    propose(evidence, advice, variable_source(evidence, rivals->sides[0]), cost);
}

void find_sharing_advice(Evidence *evidence)
{
    g_autoptr(Grouping) grouping =
        grouping_new(evidence->owners, (Traits){{BY_VARIABLE, BY_FIELD, BY_LINE}, 3});
    g_autoptr(GArray) pairs =
        sum_pairs(evidence->simulation, grouping, evidence->cache, PAIR_FALSE_SHARING);
    g_autoptr(GHashTable) numbers = keys_new();
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(Case));
    const OwnerPair *pair = (const OwnerPair *)pairs->data;
    /* Stray pairs, as from the start of a thread, would only spread members that belong together.
     */
    for (unsigned i = 0; i < pairs->len && pair[i].count * 100 >= pair[0].count; i++)
        add_pair(&(Cases){evidence, numbers, cases}, &pair[i]);
    for (unsigned i = 0; i < cases->len; i++) {
        const Case *known = &g_array_index(cases, Case, i);
        uint32_t victim = known->worst.victim;
        uint64_t misses =
            simulation_counts(evidence->simulation, evidence->owners, evidence->cache, victim)
                .misses;
        double cost = (double)known->misses * evidence->costs[victim] / (double)MAX(misses, 1);
        if (known->cure == CURE_VARIABLES)
            propose_for_variables(evidence, known, cost);
        else if (known->cure == CURE_NUMBERS)
            propose_for_numbers(evidence, known, cost);
        else
            propose_for_struct(evidence, known, cost);
        g_array_unref(known->rivals);
    }
}
