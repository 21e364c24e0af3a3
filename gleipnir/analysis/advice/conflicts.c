/* Rows and arrays that lie a multiple of a cache's way apart, and so crowd into a few sets. */
#include <inttypes.h>

#include "analysis/advice/evidence.h"
#include "analysis/what_if/holders.h"

enum {
    MOST_MOVED_VARIABLES = 32,
    /* A pair with less of the worst pair's conflicts than one in so many does not count. */
    FAINTEST_PAIR = 20
};

typedef struct {
    Evidence *evidence;
    unsigned cache;
    Grouping *grouping;
} Crowd;

static uint32_t variable_of(const Crowd *crowd, uint32_t owner)
{
    return crowd->evidence->owners->rows[owner].variable;
}

/* The owners of the same variable that have conflict misses. */
static void add_variable(Burden *burden, const Crowd *crowd, uint32_t like)
{
    const Evidence *evidence = crowd->evidence;
    Groups *groups = crowd->grouping->groups[0];
    for (uint32_t owner = 0; owner < evidence->owners->count; owner++)
        if (groups_of(groups, owner) == groups_of(groups, like) &&
            simulation_counts(evidence->simulation, evidence->owners, crowd->cache, owner)
                .causes[CAUSE_CONFLICT])
            burden_add(burden, evidence, owner);
}

/* The longest of its dimensions that the walk steps over whole; else the walk's own stride. */
static uint64_t choose_row(const Dimensions *shape, uint64_t stride, uint32_t line_bytes)
{
    for (unsigned i = 0; i < shape->count; i++)
        if (shape->strides[i] > line_bytes && stride % shape->strides[i] == 0)
            return shape->strides[i];
    return stride;
}

static void propose_against_itself(const Crowd *crowd, const OwnerPair *pair)
{
    Evidence *evidence = crowd->evidence;
    const CacheConfig *cache = &evidence->simulation->config.caches[crowd->cache];
    Burden burden = {0};
    add_variable(&burden, crowd, pair->victim);
    uint32_t variable = variable_of(crowd, burden.worst);
    const char *name = variable_name(evidence, variable);
    Dimensions shape = dimensions_of(evidence->tables, variable);
    uint64_t row = choose_row(&shape, walks_of(evidence->walks, burden.worst).stride, cache->line);
    g_autofree char *share = spell_burden(evidence, &burden);
    g_autofree char *start = g_strdup_printf("It has %s. It pushes itself out of %s %" PRIu64
                                             " times while there is room",
                                             share, cache->name, pair->count);
    const Type *element = &evidence->tables->types.rows[shape.element];

    if (row && row % (2UL * cache->line) == 0) {
        uint64_t way = cache->size / cache->ways;
        uint64_t sets = MAX(way / MIN(row & -row, way), 1);
        Advice advice = {.kind = "pad",
                         .evidence = g_strdup_printf("%s: addresses %" PRIu64
                                                     " bytes apart fall in only %" PRIu64
                                                     " of the %" PRIu64 " sets.",
                                                     start, row, sets, cache_sets(cache))};
        if (row == element->size && element->kind == TYPE_STRUCT && element->name) {
            advice.title = g_strdup_printf(
                "Pad %s by %u bytes", tables_string(evidence->tables, element->name), cache->line);
            advice.what_if = g_strdup_printf(
                "pad:%s=%u", tables_string(evidence->tables, element->name), cache->line);
            propose_layout(evidence, advice, shape.element, false, burden.cost);
            return;
        }
        uint64_t padding = round_up(cache->line, MAX(element->size, 1));
        advice.title = g_strdup_printf("Pad each row of %s, from %" PRIu64 " to %" PRIu64 " bytes",
                                       name, row, row + padding);
        propose_longer_rows(evidence, advice, variable, row, padding, burden.cost);
    } else if (variable_is_block(&evidence->tables->variables.rows[variable]) &&
               2 * burden.counts.causes[CAUSE_CONFLICT] > burden.counts.misses) {
        g_autofree char *subject = spell_subject(evidence, variable);
        propose(evidence,
                (Advice){.kind = "realign",
                         .subject = g_strdup(name),
                         .title = g_strdup_printf("Start each block of %s %u bytes further into "
                                                  "its allocation than the one before",
                                                  name, cache->line),
                         .evidence = g_strdup_printf(
                             "%s, as blocks do that start at the same place in a page.", start),
                         .what_if = g_strdup_printf("stagger:%s=%u", subject, cache->line)},
                variable_source(evidence, variable), burden.cost);
    }
}

static int compare_sources(const void *left, const void *right, void *data)
{
    const Crowd *crowd = data;
    uint32_t a = variable_of(crowd, *(const uint32_t *)left);
    uint32_t b = variable_of(crowd, *(const uint32_t *)right);
    int order =
        (int)(variable_source(crowd->evidence, a).line - variable_source(crowd->evidence, b).line);
    return order ? order
                 : strverscmp(variable_name(crowd->evidence, a), variable_name(crowd->evidence, b));
}

/* `rivals` has an owner for each variable. */
static void propose_against_others(Crowd *crowd, GArray *rivals, uint64_t conflicts)
{
    Evidence *evidence = crowd->evidence;
    const CacheConfig *cache = &evidence->simulation->config.caches[crowd->cache];
    g_array_sort_with_data(rivals, compare_sources, crowd);
    GString *names = g_string_new(NULL);
    GString *changes = g_string_new(NULL);
    Burden burden = {0};
    for (unsigned i = 0; i < rivals->len; i++) {
        uint32_t variable = variable_of(crowd, g_array_index(rivals, uint32_t, i));
        g_autofree char *subject = spell_subject(evidence, variable);
        add_variable(&burden, crowd, g_array_index(rivals, uint32_t, i));
        g_string_append_printf(names, "%s%s", i ? ", " : "", variable_name(evidence, variable));
        if (i)
            g_string_append_printf(changes, "%smove:%s=%u", i > 1 ? ";" : "", subject,
                                   i * cache->line);
    }
    g_autofree char *share = spell_burden(evidence, &burden);
    Advice advice = {.kind = "realign",
                     .title = g_strdup_printf("Shift each of %s by %u bytes more than the one "
                                              "before, as by lengthening each that much",
                                              names->str, cache->line),
                     .evidence =
                         g_strdup_printf("They have %s. They push each other out of %s %" PRIu64
                                         " times while there is room, since elements that are used "
                                         "together fall in the same sets.",
                                         share, cache->name, conflicts),
                     .what_if = g_string_free(changes, FALSE)};
    advice.subject = g_string_free(names, FALSE);
    propose(evidence, advice,
            variable_source(evidence, variable_of(crowd, g_array_index(rivals, uint32_t, 0))),
            burden.cost);
}

static void add_rival(const Crowd *crowd, GArray *rivals, uint32_t owner)
{
    Groups *groups = crowd->grouping->groups[0];
    for (unsigned i = 0; i < rivals->len; i++)
        if (groups_of(groups, g_array_index(rivals, uint32_t, i)) == groups_of(groups, owner))
            return;
    if (rivals->len < MOST_MOVED_VARIABLES)
        g_array_append_val(rivals, owner);
}

/* Small blocks lie anywhere, so moving all of a site's changes nothing. */
static bool can_move(const Crowd *crowd, uint32_t owner)
{
    const Variable *variable = &crowd->evidence->tables->variables.rows[variable_of(crowd, owner)];
    return variable->name &&
           (!variable->size || variable->size >= 16UL * crowd->evidence->line_bytes);
}

static void search_cache(Crowd *crowd)
{
    const Evidence *evidence = crowd->evidence;
    g_autoptr(GArray) pairs =
        sum_pairs(evidence->simulation, crowd->grouping, crowd->cache, PAIR_CONFLICT);
    g_autoptr(GArray) rivals = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Groups *groups = crowd->grouping->groups[0];
    double least =
        evidence->least_cost / MAX(cpi_penalty(evidence->simulation->cpi, crowd->cache), 1);
    uint64_t conflicts = 0;
    const OwnerPair *all = (const OwnerPair *)pairs->data;
    for (const OwnerPair *pair = all;
         pair < all + pairs->len && pair->count * FAINTEST_PAIR >= all->count; pair++) {
        if (!can_move(crowd, pair->victim) || !can_move(crowd, pair->other))
            continue;
        if (groups_of(groups, pair->victim) != groups_of(groups, pair->other)) {
            add_rival(crowd, rivals, pair->victim);
            add_rival(crowd, rivals, pair->other);
            conflicts += pair->count;
        } else if ((double)pair->count >= least) {
            propose_against_itself(crowd, pair);
        }
    }
    if (rivals->len > 1 && (double)conflicts >= least)
        propose_against_others(crowd, rivals, conflicts);
}

void find_conflict_advice(Evidence *evidence)
{
    const HierarchyConfig *config = &evidence->simulation->config;
    g_autoptr(Grouping) grouping = grouping_new(evidence->owners, (Traits){{BY_VARIABLE}, 1});
    for (unsigned cache = 0; cache < config->count; cache++)
        if (cache_holds(&config->caches[cache], false) && !config->caches[cache].is_tlb)
            search_cache(&(Crowd){evidence, cache, grouping});
}
