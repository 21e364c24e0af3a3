#include "analysis/sampling/warmth.h"

#include "cache/tables.h"

enum {
    RECENT_LINES = 2048,
    REGION_LINES = 64,
    MANY_SAMPLES = 3,
    FEWEST_SAMPLES_FOR_CHAO = 16,
    /* Chao's estimate falls short where some things are much easier to catch than others. */
    UNSEEN_RESERVE = 3
};

/* Beyond this load, some sets are likely to overflow. */
static const double safe_load = 0.75;

typedef struct {
    uint32_t last_sample : 30;
    uint32_t samples : 2; /* up to MANY_SAMPLES */
} Sighting;

/* Of lines, or of regions of them. */
typedef struct {
    SparseArray sightings;
    uint64_t seen_in[MANY_SAMPLES + 1]; /* how many were, by their number of samples */
} Census;

typedef struct {
    uint32_t sample;
    uint32_t lines;
} SetFill;

typedef struct {
    const CacheConfig *config;
    uint64_t sets;
    SetFill *fills;
    Census lines;
    Census regions;
} Watch;

typedef struct {
    uint64_t accesses;
    uint32_t outcomes; /* where they start, plus 1; or 0 */
} OwnerCounts;

typedef struct {
    MissMask doubted;
    MissMask new;
} Touch;

struct Warmth {
    Stage stage;
    Stage *next;
    HierarchyConfig config;
    uint32_t sample; /* from 1 */
    GArray *places;  /* by sample */
    MissMask roomy;  /* the caches whose new misses are hidden */
    Watch watches[MAX_CACHES];
    GArray *owners;
    GArray *outcomes;
    /* Of data and of code: some pieces of lines that this sample has touched, plus 1. */
    unsigned piece_shift;
    uint64_t recent[2][RECENT_LINES];
    MissMask told[MAX_RUN]; /* to the next stage */
};

/* Returns how many samples have now seen it, or 0 if this one already had. */
static unsigned sight(const Warmth *warmth, Census *census, uint64_t key)
{
    uint32_t sample = warmth->sample;
    Sighting *sighting = sparse_at(&census->sightings, key);
    if (sighting->last_sample == sample)
        return 0;
    const uint32_t *places = (const uint32_t *)warmth->places->data;
    bool is_retaken = sighting->samples && places[sighting->last_sample] == places[sample];
    sighting->last_sample = sample;
    if (sighting->samples < MANY_SAMPLES && !is_retaken) {
        census->seen_in[sighting->samples]--;
        census->seen_in[++sighting->samples]++;
    }
    return sighting->samples;
}

/* An outcome that is in doubt puts those below it in doubt too. */
static void touch_levels(Warmth *warmth, uint64_t address, bool is_fetch, bool is_tlb, Touch *touch)
{
    bool is_doubted = false;
    for (unsigned i = 0; i < warmth->config.count; i++) {
        Watch *watch = &warmth->watches[i];
        if (watch->config->is_tlb != is_tlb || !cache_holds(watch->config, is_fetch))
            continue;
        uint64_t line = address / watch->config->line;
        unsigned samples = sight(warmth, &watch->lines, line);
        if (!samples)
            return;
        sight(warmth, &watch->regions, line / REGION_LINES);
        SetFill *fill = &watch->fills[line % watch->sets];
        *fill = (SetFill){warmth->sample, fill->sample == warmth->sample ? fill->lines + 1 : 1};
        is_doubted |= fill->lines <= watch->config->ways;
        touch->doubted |= is_doubted << i;
        touch->new |= (samples == 1) << i;
    }
}

static inline void touch_piece(Warmth *warmth, uint64_t piece, bool is_fetch, Touch *touch)
{
    uint64_t *recent = &warmth->recent[is_fetch][piece % RECENT_LINES];
    if (G_LIKELY(*recent == piece + 1))
        return;
    *recent = piece + 1;
    touch_levels(warmth, piece << warmth->piece_shift, is_fetch, false, touch);
    touch_levels(warmth, piece << warmth->piece_shift, is_fetch, true, touch);
}

/* Returns the misses to tell of. */
static MissMask count_outcomes(Warmth *warmth, OwnerCounts *owner, MissMask misses, Touch touch)
{
    if (!owner->outcomes) {
        owner->outcomes = warmth->outcomes->len + 1;
        g_array_set_size(warmth->outcomes,
                         warmth->outcomes->len + warmth->config.count * OUTCOME_COUNT);
    }
    uint32_t *outcomes = &g_array_index(warmth->outcomes, uint32_t, owner->outcomes - 1);
    MissMask hidden = misses & touch.new & warmth->roomy;
    for (unsigned left = misses | touch.doubted; left; left &= left - 1) {
        unsigned cache = __builtin_ctz(left);
        Outcome miss = (touch.new >> cache & 1 ? SURE_NEW_MISS : SURE_MISS) +
                       (touch.doubted >> cache & 1 ? DOUBTED_MISS - SURE_MISS : 0);
        outcomes[cache * OUTCOME_COUNT + (misses >> cache & 1 ? miss : DOUBTED_HIT)]++;
        outcomes[cache * OUTCOME_COUNT + HIDDEN_MISS] += hidden >> cache & 1;
    }
    return misses & ~hidden;
}

static void take(Stage *stage, const Run *run)
{
    Warmth *warmth = (Warmth *)stage;
    if (warmth->owners->len < run->owner_count)
        g_array_set_size(warmth->owners, run->owner_count);
    OwnerCounts *owners = (OwnerCounts *)warmth->owners->data;
    for (size_t i = 0; i < run->count; i++) {
        const Reference *reference = &run->references[i];
        bool is_fetch = reference->kind == REFERENCE_FETCH;
        uint64_t first = reference->address >> warmth->piece_shift;
        uint64_t last = (reference->address + reference->size - 1) >> warmth->piece_shift;
        Touch touch = {0};
        touch_piece(warmth, first, is_fetch, &touch);
        for (uint64_t piece = first + 1; G_UNLIKELY(piece <= last) && piece; piece++)
            touch_piece(warmth, piece, is_fetch, &touch);
        owners[reference->owner].accesses += reference->count;
        warmth->told[i] =
            run->misses[i] | touch.doubted
                ? count_outcomes(warmth, &owners[reference->owner], run->misses[i], touch)
                : 0;
    }
    Run told = *run;
    told.misses = warmth->told;
    if (warmth->next)
        warmth->next->take(warmth->next, &told);
}

static void meet(Stage *stage, const Owners *owners)
{
    stage_meet(((Warmth *)stage)->next, owners);
}

Warmth *warmth_new(const HierarchyConfig *config, Stage *next)
{
    Warmth *warmth = g_new0(Warmth, 1);
    warmth->stage = (Stage){.meet = next && next->meet ? meet : NULL, .take = take};
    warmth->next = next;
    warmth->config = *config;
    warmth->places = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
    warmth->owners = g_array_new(FALSE, TRUE, sizeof(OwnerCounts));
    warmth->outcomes = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    uint32_t line_bits = 0;
    for (unsigned i = 0; i < config->count; i++) {
        Watch *watch = &warmth->watches[i];
        watch->config = &warmth->config.caches[i];
        watch->sets = cache_sets(watch->config);
        watch->fills = lazy_new(watch->sets, sizeof(SetFill));
        sparse_init(&watch->lines.sightings, sizeof(Sighting));
        sparse_init(&watch->regions.sightings, sizeof(Sighting));
        line_bits |= watch->config->line;
    }
    warmth->piece_shift = __builtin_ctz(line_bits);
    return warmth;
}

void warmth_free(Warmth *warmth)
{
    for (Watch *watch = warmth->watches; watch < warmth->watches + warmth->config.count; watch++) {
        lazy_free(watch->fills);
        sparse_deinit(&watch->lines.sightings);
        sparse_deinit(&watch->regions.sightings);
    }
    g_array_unref(warmth->places);
    g_array_unref(warmth->owners);
    g_array_unref(warmth->outcomes);
    g_free(warmth);
}

Stage *warmth_stage(Warmth *warmth)
{
    return &warmth->stage;
}

static OwnerCounts counts_of(const Warmth *warmth, uint32_t owner)
{
    return owner < warmth->owners->len ? g_array_index(warmth->owners, OwnerCounts, owner)
                                       : (OwnerCounts){0};
}

uint64_t warmth_accesses(const Warmth *warmth, uint32_t owner)
{
    return counts_of(warmth, owner).accesses;
}

const uint32_t *warmth_outcomes(const Warmth *warmth, uint32_t owner)
{
    uint32_t start = counts_of(warmth, owner).outcomes;
    return start ? &g_array_index(warmth->outcomes, uint32_t, start - 1) : NULL;
}

void warmth_clear(Warmth *warmth)
{
    g_array_set_size(warmth->owners, 0);
    g_array_set_size(warmth->outcomes, 0);
}

static double seen_by(const Census *census)
{
    return (double)(census->seen_in[1] + census->seen_in[2] + census->seen_in[MANY_SAMPLES]);
}

/* At worst, each thing that one sample saw stands for as many as there are unsampled stretches. */
static double most_by(const Census *census, double share)
{
    return seen_by(census) + (double)(census->seen_in[1] + 1) * (1 - share) / share;
}

/* Chao's estimate of what no sample saw, from how often they met the same things. */
static double missed_by(const Census *census)
{
    double once = (double)census->seen_in[1];
    return once * (once - 1) / (2 * (double)(census->seen_in[2] + 1));
}

/* How many lines it keeps for good; less than 0 if it may lose even one. */
static double room_in(const CacheConfig *cache)
{
    bool is_plain = cache->replacement == REPLACE_LRU && cache->sub_block == cache->line &&
                    cache->prefetch == PREFETCH_NONE && cache->inclusion != INCLUSION_EXCLUSIVE &&
                    !cache->skips_write_allocation;
    return is_plain ? safe_load * (double)cache->size / cache->line : -1;
}

void warmth_begin_sample(Warmth *warmth, uint32_t place)
{
    warmth->sample = g_array_append_val(warmth->places, place)->len - 1;
    memset(warmth->recent, 0, sizeof warmth->recent);
    warmth->roomy = 0;
    for (unsigned i = 0; i < warmth->config.count; i++) {
        const Watch *watch = &warmth->watches[i];
        double lines = seen_by(&watch->lines) +
                       (warmth->sample > FEWEST_SAMPLES_FOR_CHAO ? missed_by(&watch->lines) : 0);
        warmth->roomy |= (watch->config->level > 1 && lines <= room_in(watch->config)) << i;
    }
}

Footprint warmth_footprint(const Warmth *warmth, unsigned cache, double share)
{
    const Watch *watch = &warmth->watches[cache];
    double seen = seen_by(&watch->lines);
    double most =
        MIN(most_by(&watch->lines, share), REGION_LINES * most_by(&watch->regions, share));
    double likely = MIN(seen + missed_by(&watch->lines), most);
    /* Regions are met again far more often than lines, so their number is better known. */
    double ample =
        REGION_LINES * (seen_by(&watch->regions) + UNSEEN_RESERVE * missed_by(&watch->regions));
    double room = room_in(watch->config);
    bool fits = MIN(MAX(ample, likely), most) <= room;
    return (Footprint){seen, likely, fits ? MIN(most, room) : most, fits, likely <= room};
}
