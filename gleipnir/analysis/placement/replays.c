/* Each reference finds its piece once, and is dropped if it hits under every placement. Then, for
 * each placement, a loop without branches moves it and drops it if it repeats the latest line of
 * its set. Only the rest is simulated. */
#include "analysis/placement/replays.h"

#include "analysis/fanout.h"
#include "analysis/placement/sure_hits.h"
#include "analysis/simulation.h"
#include "cache/entrance.h"

enum {
    MAX_WATCHED_SETS = 512,
    USUAL_LINE_SHIFT = 6,
    WORD_BITS = 64,
    MAX_LISTED_WAYS = 16,
    STRETCH = 1024 /* references that are moved at a time, so that they stay in our own cache */
};

typedef struct {
    Stage stage;
    const Replays *replays;
    const uint64_t *shifts;
    Hierarchy *hierarchy; /* or else these two */
    uint64_t *recent;     /* the lines of each set, latest first */
    GArray *misses;       /* by owner */
    uint64_t latest[MAX_WATCHED_SETS];
} Variant;

/* Where an owner was last. */
typedef struct {
    uint64_t first;
    uint64_t span;
    uint64_t accesses;
    uint32_t piece;
    int8_t offset_mask; /* what is no object goes by its own address */
    char segment;
} Haunt;

struct Replays {
    Stage stage;
    HierarchyConfig config;
    unsigned cache;
    bool needs_fetches;
    uint32_t watched_sets; /* 0 if repeats matter */
    unsigned line_shift;
    const Pieces *pieces;
    SureHits *sure_hits; /* may be NULL */
    GArray *haunts;
    Fanout *all;
    Variant *rows;
    Reference references[MAX_RUN];
    uint64_t their_pieces[MAX_RUN];
};

/* A bit for each reference that is no repeat. With several cores, a repeat must also have the same
 * core and kind. Copying the others here would make each look-up wait for the one before. */
ALWAYS_INLINE uint64_t sift(Variant *variant, const Reference *references, const uint64_t *pieces,
                            size_t count, bool is_plain)
{
    const uint64_t *shifts = variant->shifts;
    uint64_t *latest = variant->latest;
    unsigned line_shift = is_plain ? USUAL_LINE_SHIFT : variant->replays->line_shift;
    uint64_t set_mask = variant->replays->watched_sets - 1;
    uint64_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t address = references[i].address + shifts[pieces[i]];
        uint64_t line = address >> line_shift;
        uint64_t last = (address + references[i].size - 1) >> line_shift;
        uint64_t door = is_plain ? 0 : (uint64_t)door_of(&references[i]) << 56;
        if (!is_plain && references[i].kind == REFERENCE_FETCH) {
            kept = 2 * kept + 1;
            continue;
        }
        uint64_t news = latest[line & set_mask] ^ (line | door);
        latest[line & set_mask] = line | door;
        while (G_UNLIKELY(line < last)) {
            line++;
            news |= latest[line & set_mask] ^ (line | door);
            latest[line & set_mask] = line | door;
        }
        kept = 2 * kept + (news != 0);
    }
    return kept;
}

/* The first reference has the highest bit. */
static uint64_t choose(Variant *variant, const Run *run, size_t first, size_t count)
{
    const Replays *replays = variant->replays;
    const Reference *references = run->references + first;
    const uint64_t *pieces = run->offsets + first;
    if (!replays->watched_sets)
        return bit_span(0, count - 1);
    if (run->core_count == 1 && !replays->needs_fetches && replays->line_shift == USUAL_LINE_SHIFT)
        return sift(variant, references, pieces, count, true);
    return sift(variant, references, pieces, count, false);
}

/* For a lone LRU cache on one core, whose misses are all that is asked. The hierarchy takes several
 * times as long over a miss. */
static void count_misses(Variant *variant, const Reference *references, size_t count)
{
    const Replays *replays = variant->replays;
    unsigned ways = replays->config.caches[replays->cache].ways, line_shift = replays->line_shift;
    uint64_t set_mask = replays->watched_sets - 1, *recent = variant->recent;
    uint64_t *misses = (uint64_t *)variant->misses->data;
    for (const Reference *at = references; at < references + count; at++) {
        uint64_t last = (at->address + at->size - 1) >> line_shift;
        bool has_missed = false;
        for (uint64_t line = at->address >> line_shift; line <= last; line++) {
            uint64_t *way = recent + (line & set_mask) * ways, *end = way + ways, pushed = line;
            do {
                uint64_t held = *way;
                *way = pushed;
                pushed = held;
            } while (pushed != line && ++way < end);
            has_missed |= pushed != line;
        }
        misses[at->owner] += has_missed;
    }
}

static void simulate(Variant *variant, const Run *run, const Reference *moved, size_t count)
{
    if (variant->hierarchy) {
        hierarchy_reserve(variant->hierarchy, run->owner_count, run->core_count);
        hierarchy_run(variant->hierarchy, moved, count, NULL);
    } else {
        g_array_set_size(variant->misses, run->owner_count);
        count_misses(variant, moved, count);
    }
}

/* The run's offsets are its pieces. */
static void take_placed(Stage *stage, const Run *run)
{
    Variant *variant = (Variant *)stage;
    Reference moved[STRETCH + WORD_BITS] = {0};
    size_t total = 0;
    for (size_t first = 0, end; first < run->count; first = end) {
        end = MIN(run->count, first + WORD_BITS);
        uint64_t chosen = choose(variant, run, first, end - first);
        total += __builtin_popcountll(chosen);
        for (Reference *at = moved + total; chosen; chosen &= chosen - 1) {
            size_t i = end - 1 - __builtin_ctzll(chosen);
            *--at = run->references[i];
            at->address += variant->shifts[run->offsets[i]];
        }
        if (total >= STRETCH || end == run->count) {
            simulate(variant, run, moved, total);
            total = 0;
        }
    }
}

G_GNUC_NO_INLINE static void find_haunt(const Pieces *pieces, Haunt *haunt, uint64_t start)
{
    Extent extent = EXTENT_ALL;
    if (haunt->segment == 'S') {
        bool is_main = extent_narrow(&extent, start, pieces->stack.start, pieces->stack.end);
        haunt->piece = is_main ? STACK_PIECE : FIXED_PIECE;
    } else if (haunt->offset_mask || haunt->segment == 'G' || haunt->segment == 'H') {
        haunt->piece = pieces_find(pieces, start);
        extent.start = pieces_get(pieces, haunt->piece)->start;
        if (haunt->piece + 1 < pieces->rows->len)
            extent.end = pieces_get(pieces, haunt->piece + 1)->start;
    }
    haunt->first = extent.start;
    haunt->span = extent.end - extent.start;
}

static void take(Stage *stage, const Run *run)
{
    Replays *self = (Replays *)stage;
    Haunt *haunts = (Haunt *)self->haunts->data;
    bool drops_repeats = self->watched_sets && run->core_count == 1;
    bool needs_fetches = self->needs_fetches;
    uint64_t latest = UINT64_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < run->count; i++) {
        const Reference *reference = &run->references[i];
        if (reference->kind == REFERENCE_FETCH && !needs_fetches)
            continue;
        Haunt *haunt = &haunts[reference->owner];
        uint64_t start = reference->address - (run->offsets[i] & (int64_t)haunt->offset_mask);
        if (G_UNLIKELY(start - haunt->first >= haunt->span))
            find_haunt(self->pieces, haunt, start);
        haunt->accesses += reference->kind != REFERENCE_FETCH;
        self->references[kept] = *reference;
        self->their_pieces[kept] = haunt->piece;
        /* No placement splits a granule. */
        uint64_t first = granule_of(reference->address, haunt->piece);
        uint64_t last = granule_of(reference->address + reference->size - 1, haunt->piece);
        kept += !drops_repeats | (first != latest) | (last != latest);
        latest = last;
    }
    if (drops_repeats && self->sure_hits)
        kept = sure_hits_drop(self->sure_hits, self->references, self->their_pieces, kept);
    Run placed = *run;
    placed.references = self->references;
    placed.offsets = self->their_pieces;
    placed.count = kept;
    if (kept)
        self->all->stage.take(&self->all->stage, &placed);
}

static void meet(Stage *stage, const Owners *owners)
{
    GArray *haunts = ((Replays *)stage)->haunts;
    while (haunts->len < owners->count) {
        const Owner *owner = &owners->rows[haunts->len];
        Haunt haunt = {.offset_mask = owner->variable && owner->segment != 'S' ? -1 : 0,
                       .segment = owner->segment};
        g_array_append_val(haunts, haunt);
    }
}

static void finish(Stage *stage)
{
    stage_finish(&((Replays *)stage)->all->stage);
}

HierarchyConfig caches_down_to(const HierarchyConfig *config, unsigned cache)
{
    HierarchyConfig needed = *config;
    needed.count = cache + 1;
    for (unsigned i = needed.count; i < config->count; i++)
        if (config->caches[i].inclusion != INCLUSION_NEITHER)
            needed.count = i + 1;
    return needed;
}

static bool fetches_reach(const HierarchyConfig *config, unsigned cache)
{
    HierarchyConfig needed = caches_down_to(config, cache);
    for (unsigned i = 0; i < needed.count; i++)
        if (needed.caches[i].holds == HOLDS_BOTH)
            return true;
    return false;
}

Replays *replays_new(const HierarchyConfig *config, unsigned cache, const Pieces *pieces,
                     const GPtrArray *placements)
{
    Replays *self = g_new0(Replays, 1);
    self->stage = (Stage){.meet = meet, .take = take, .finish = finish};
    self->config = caches_down_to(config, cache);
    self->cache = cache;
    self->needs_fetches = fetches_reach(config, cache);
    uint32_t line = config->caches[first_data_cache(config)].line;
    uint32_t sets = steady_sets(&self->config, false, line);
    if (line >= GRANULE && __builtin_popcount(line) == 1)
        self->watched_sets = MIN(sets & -sets, MAX_WATCHED_SETS);
    if (self->watched_sets)
        self->sure_hits = sure_hits_new(&config->caches[first_data_cache(config)]);
    self->line_shift = __builtin_ctz(line);
    self->pieces = pieces;
    self->haunts = g_array_new(FALSE, FALSE, sizeof(Haunt));
    const CacheConfig *chosen = &config->caches[cache];
    bool is_lone = cache == first_data_cache(config) && !pieces->has_threads &&
                   self->watched_sets == cache_sets(chosen) && chosen->replacement == REPLACE_LRU &&
                   chosen->ways <= MAX_LISTED_WAYS;
    self->all = fanout_new();
    self->rows = g_new(Variant, placements->len);
    for (unsigned i = 0; i < placements->len; i++) {
        Variant *variant = &self->rows[i];
        *variant = (Variant){.stage.take = take_placed,
                             .replays = self,
                             .shifts = placements->pdata[i],
                             .hierarchy = is_lone ? NULL : hierarchy_new(&self->config, 0),
                             .misses = g_array_new(FALSE, TRUE, sizeof(uint64_t))};
        size_t bytes = chosen->size / chosen->line * sizeof *variant->recent;
        variant->recent = is_lone ? memset(g_malloc(bytes), 0xff, bytes) : NULL;
        memset(variant->latest, 0xff, sizeof variant->latest);
        fanout_add(self->all, &variant->stage);
    }
    fanout_spread(self->all);
    return self;
}

void replays_free(Replays *replays)
{
    unsigned count = replays->all->stages->len;
    fanout_free(replays->all);
    for (unsigned i = 0; i < count; i++) {
        hierarchy_free(replays->rows[i].hierarchy);
        g_free(replays->rows[i].recent);
        g_array_unref(replays->rows[i].misses);
    }
    g_free(replays->rows);
    g_free(replays->sure_hits);
    g_array_unref(replays->haunts);
    g_free(replays);
}

Stage *replays_stage(Replays *replays)
{
    return &replays->stage;
}

uint64_t replays_misses(const Replays *replays, unsigned placement, uint32_t owner)
{
    const Variant *variant = &replays->rows[placement];
    if (variant->hierarchy)
        return hierarchy_counts(variant->hierarchy, replays->cache, owner).misses;
    return owner < variant->misses->len ? g_array_index(variant->misses, uint64_t, owner) : 0;
}

uint64_t replays_total(const Replays *replays, unsigned placement)
{
    uint64_t total = 0;
    for (uint32_t owner = 0; owner < replays->haunts->len; owner++)
        total += replays_misses(replays, placement, owner);
    return total;
}

uint64_t replays_data_accesses(const Replays *replays, uint32_t owner)
{
    return g_array_index(replays->haunts, Haunt, owner).accesses;
}
