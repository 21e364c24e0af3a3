#include "analysis/advice/adviser.h"

#include "analysis/advice/evidence.h"
#include "analysis/advice/prices.h"
#include "analysis/fanout.h"
#include "analysis/what_if/remap.h"

enum {
    MOST_TRIALS = 8
};

/* A change must save this share of the waiting, of the whole run, and so many
 * cycles. */
#define LEAST_SHARE_OF_WAITING 0.03
#define LEAST_SHARE_OF_RUN 0.01
#define LEAST_CYCLES 20000.0

/* Of two changes to one subject, the more laborious must save this much more and leave this much
 * less, and the other must save at least this share as much. */
#define WORTH_THE_TROUBLE 1.1
#define WORTH_A_MENTION 0.4

typedef struct {
    Advice *advice;
    GPtrArray *changes;
    Remap *remap;
    Simulation *simulation;
} Trial;

struct Adviser {
    Evidence evidence;
    HierarchyConfig caches; /* without the TLBs */
    Prices *prices;
    GArray *trials;
    Fanout *fanout;
};

static void weigh_owners(Evidence *evidence, const Prices *prices)
{
    const Simulation *simulation = evidence->simulation;
    const Owners *owners = evidence->owners;
    evidence->costs = g_new0(double, owners->count + 1);
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        evidence->costs[owner] = prices_apply(prices, simulation, owners, owner);
        evidence->total_cost += evidence->costs[owner];
    }
    evidence->total_misses = sum_total(simulation, owners, evidence->cache).all.misses;
    double run = cpi_stack(simulation->cpi).cycles;
    evidence->least_cost =
        MAX(LEAST_SHARE_OF_WAITING * evidence->total_cost, LEAST_SHARE_OF_RUN * run);
    evidence->least_cost = MAX(evidence->least_cost, LEAST_CYCLES);
}

static int compare_savings(const void *left, const void *right)
{
    double lead = (*(Advice *const *)left)->saved_share - (*(Advice *const *)right)->saved_share;
    return (lead < 0) - (lead > 0);
}

Adviser *adviser_new(const Simulation *simulation, const Owners *owners, const Walks *walks)
{
    Adviser *adviser = g_new0(Adviser, 1);
    adviser->caches = simulation->config;
    while (adviser->caches.caches[adviser->caches.count - 1].is_tlb && adviser->caches.count > 1)
        adviser->caches.count--;
    adviser->trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    adviser->fanout = fanout_new();
    unsigned cache = first_data_cache(&simulation->config);
    Evidence *evidence = &adviser->evidence;
    *evidence =
        (Evidence){.simulation = simulation,
                   .owners = owners,
                   .tables = owners->tables,
                   .walks = walks,
                   .cache = cache,
                   .line_bytes = simulation->config.caches[cache].line,
                   .proposals = g_ptr_array_new_with_free_func((GDestroyNotify)advice_free)};
    adviser->prices = prices_new(simulation, owners);
    weigh_owners(evidence, adviser->prices);
    find_sharing_advice(evidence);
    find_conflict_advice(evidence);
    find_loop_advice(evidence);
    find_struct_advice(evidence);
    g_ptr_array_sort(evidence->proposals, compare_savings);
    return adviser;
}

void adviser_free(Adviser *adviser)
{
    fanout_free(adviser->fanout);
    for (unsigned i = 0; i < adviser->trials->len; i++) {
        Trial *trial = &g_array_index(adviser->trials, Trial, i);
        remap_free(trial->remap);
        simulation_free(trial->simulation);
        g_ptr_array_unref(trial->changes);
    }
    g_array_unref(adviser->trials);
    g_ptr_array_unref(adviser->evidence.proposals);
    prices_free(adviser->prices);
    g_free(adviser->evidence.costs);
    g_free(adviser);
}

Stage *adviser_trials(Adviser *adviser, StreamOptions *options)
{
    const GPtrArray *proposals = adviser->evidence.proposals;
    for (unsigned i = 0; i < proposals->len && adviser->trials->len < MOST_TRIALS; i++) {
        Trial trial = {.advice = proposals->pdata[i]};
        trial.changes = changes_parse(trial.advice->what_if, NULL);
        if (!trial.changes)
            continue;
        trial.simulation = simulation_new(&adviser->caches, 0, NULL);
        trial.remap =
            remap_new(trial.changes, adviser->evidence.line_bytes, &trial.simulation->stage);
        g_array_append_val(adviser->trials, trial);
        fanout_add(adviser->fanout, remap_stage(trial.remap));
    }
    fanout_spread(adviser->fanout);
    *options = (StreamOptions){.details = DETAIL_FIELD, .with_offsets = true};
    stream_suit(options, &adviser->caches, true);
    return adviser->trials->len ? &adviser->fanout->stage : NULL;
}

static void judge(const Adviser *adviser, const Trial *trial, const Owners *owners)
{
    const Evidence *evidence = &adviser->evidence;
    Advice *advice = trial->advice;
    for (unsigned cache = 0; cache < adviser->caches.count; cache++) {
        advice->before[cache] = sum_total(evidence->simulation, evidence->owners, cache).all.misses;
        advice->after[cache] = sum_total(trial->simulation, owners, cache).all.misses;
    }
    double saved = evidence->total_cost;
    for (uint32_t owner = 0; owner < owners->count; owner++)
        saved -= prices_apply(adviser->prices, trial->simulation, owners, owner);
    bool is_worth_it = remap_check(trial->remap, NULL) && saved >= evidence->least_cost;
    advice->saved_share = is_worth_it ? saved / evidence->total_cost : 0;
}

/* 0 unless it rearranges a struct. */
static size_t labour_of(const Advice *advice)
{
    static const char *const kinds[] = {"", "reorder", "split", "soa"};
    size_t labour = G_N_ELEMENTS(kinds) - 1;
    while (labour && strcmp(advice->kind, kinds[labour]) != 0)
        labour--;
    return labour;
}

/* Changes to one subject exclude each other, except for those to different loops. */
static bool are_rivals(const Advice *one, const Advice *other)
{
    bool are_loops = strcmp(one->kind, "loop") == 0 && strcmp(other->kind, "loop") == 0;
    return one != other && !are_loops && strcmp(one->subject, other->subject) == 0;
}

static bool is_outdone(const GArray *trials, const Advice *advice)
{
    for (unsigned i = 0; i < trials->len; i++) {
        const Advice *rival = g_array_index(trials, Trial, i).advice;
        bool is_harder = labour_of(rival) && labour_of(advice) > labour_of(rival);
        double needed = is_harder ? WORTH_THE_TROUBLE : WORTH_A_MENTION;
        bool leaves_as_much = is_harder && rival->saved_share > 0 &&
                              (1 - advice->saved_share) * needed > 1 - rival->saved_share;
        if (are_rivals(advice, rival) &&
            (advice->saved_share < rival->saved_share * needed || leaves_as_much))
            return true;
    }
    return false;
}

static void mark_alternatives(GPtrArray *ranked)
{
    for (unsigned later = 0; later < ranked->len; later++)
        for (unsigned earlier = later; earlier--;)
            if (are_rivals(ranked->pdata[earlier], ranked->pdata[later]))
                ((Advice *)ranked->pdata[later])->alternative_to = earlier + 1;
}

GPtrArray *adviser_conclude(Adviser *adviser, const Owners *owners)
{
    GPtrArray *proposals = adviser->evidence.proposals;
    GPtrArray *kept = g_ptr_array_new_with_free_func((GDestroyNotify)advice_free);
    for (unsigned i = 0; i < adviser->trials->len; i++)
        judge(adviser, &g_array_index(adviser->trials, Trial, i), owners);
    for (unsigned i = 0; i < adviser->trials->len; i++) {
        const Advice *advice = g_array_index(adviser->trials, Trial, i).advice;
        unsigned place;
        if (advice->saved_share > 0 && !is_outdone(adviser->trials, advice) &&
            g_ptr_array_find(proposals, advice, &place))
            g_ptr_array_add(kept, g_ptr_array_steal_index(proposals, place));
    }
    g_ptr_array_sort(kept, compare_savings);
    mark_alternatives(kept);
    return kept;
}
