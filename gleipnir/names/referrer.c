/* A table holds the latest line of each set, so one comparison tells a repeat. While no fetch
 * changes that table, a block that has run needs no look at its fetches either. */
#include "names/referrer.h"

#define RARELY(condition) __builtin_expect_with_probability(condition, 1, 0.001)

/* The switches of the loop's template. */
enum {
    WITH_DETAIL = 1,
    WITH_RULES = 2
};

/* What a set's latest line is good for. Each lane holds its first address, or NO_LINE. */
enum {
    LANE_READ,
    LANE_WRITE,
    LANE_FETCH,
    LANE_UNUSED,
    LANE_COUNT,
    MIN_LINE_BYTES = LANE_COUNT * sizeof(uint64_t),
    TABLE_BYTES = 16 * 1024
};

#define NO_LINE (UINT64_C(1) << 63)

typedef struct {
    Site site;
    Stripes stripes;
} DetailedSite;

/* An exit, ready to run. Each pair is with fetches and without. */
typedef struct {
    Site *sites[2]; /* shared by the exits of a block; NULL until they are needed */
    uint16_t site_counts[2];
    uint16_t record_bytes;
    uint16_t instruction_count;
    uint64_t era;  /* when its last run began */
    uint64_t runs; /* without fetches */
} Route;

struct Referrer {
    /* Sets lie a line apart, which saves a shift. */
    uint64_t latest[TABLE_BYTES / sizeof(uint64_t)];
    uint64_t era; /* it ends with any fetch that is no repeat */
    Namer *namer;
    const Referring *referring;
    bool with_fetches;
    bool has_rules;
    uint64_t line_bytes;
    size_t site_bytes;
    GArray *routes;
};

Referrer *referrer_new(Namer *namer, const Referring *referring, bool with_fetches)
{
    const RepeatRules *rules = &referring->rules;
    Referrer *self = g_new(Referrer, 1);
    *self = (Referrer){.namer = namer,
                       .referring = referring,
                       .with_fetches = with_fetches,
                       .has_rules = __builtin_popcount(rules->line_bytes) == 1 &&
                                    rules->line_bytes >= MIN_LINE_BYTES &&
                                    (rules->code_sets || rules->data_sets),

                       .line_bytes = rules->line_bytes,
                       .site_bytes = referring->is_detailed ? sizeof(DetailedSite) : sizeof(Site),
                       .routes = g_array_new(FALSE, TRUE, sizeof(Route))};
    namer->skips_typing = !referring->is_detailed;
    referrer_forget_lines(self);
    return self;
}

void referrer_free(Referrer *referrer)
{
    g_array_unref(referrer->routes);
    g_free(referrer);
}

void referrer_forget_lines(Referrer *referrer)
{
    for (size_t i = 0; i < G_N_ELEMENTS(referrer->latest); i++)
        referrer->latest[i] = NO_LINE;
    referrer->era++;
}

static inline Site *site_after(Site *site, size_t bytes)
{
    return (Site *)((char *)site + bytes);
}

static uint32_t sets_for(const Referrer *self, const Site *site)
{
    const RepeatRules *rules = &self->referring->rules;
    return site->lane == LANE_FETCH ? rules->code_sets : rules->data_sets;
}

/* The latest line of several sets together is also the latest of its own. */
static void apply_rules(const Referrer *self, Site *site)
{
    unsigned kind = site->identity.kind;
    site->lane = kind == STEP_INSTRUCTION ? LANE_FETCH : kind == STEP_LOAD ? LANE_READ : LANE_WRITE;
    uint32_t sets = sets_for(self, site);
    if (!sets && site->lane != LANE_FETCH)
        site->lane = LANE_UNUSED;
    uint32_t size = MAX(site->identity.size, 1);
    site->set_mask = ((sets & -sets) - 1) * self->line_bytes % TABLE_BYTES;
    site->fit = sets && size <= self->line_bytes ? MIN(self->line_bytes - size + 1, UINT8_MAX) : 0;
}

G_GNUC_NO_INLINE static void prepare_block(Referrer *self, ExitId taken, bool skips_fetches)
{
    const Tables *tables = self->namer->tables;
    const Block *block = &tables->blocks.rows[tables->exits.rows[taken].block];
    g_autofree uint16_t *counts = g_new(uint16_t, block->exit_count);
    Site *sites = namer_make_sites(self->namer, block, self->with_fetches && !skips_fetches,
                                   self->site_bytes, counts);
    for (size_t i = 0; i < counts[block->exit_count - 1]; i++) {
        Site *site = site_after(sites, i * self->site_bytes);
        site->span = 0; /* even a fetch has yet to get its owner */
        apply_rules(self, site);
    }
    for (uint32_t i = 0, id = block->first_exit; i < block->exit_count; i++, id++) {
        Route *route = &g_array_index(self->routes, Route, id);
        route->sites[skips_fetches] = sites;
        route->site_counts[skips_fetches] = counts[i];
        route->record_bytes = exit_record_bytes(&tables->exits.rows[id]);
        route->instruction_count = tables->exits.rows[id].instruction_count;
    }
}

G_GNUC_NO_INLINE static void find_owner(const Referrer *self, Site *site, uint64_t address,
                                        uint64_t offset)
{
    const Referring *referring = self->referring;
    Access access = {.offset = offset};
    Stripes unwanted;
    fill_access(&access, site, address);
    site->tail = referring->find_owner(referring->context, &access,
                                       referring->is_detailed ? &((DetailedSite *)site)->stripes
                                                              : &unwanted);
}

/* What the owner depends on. */
static inline uint64_t essence_of(const Site *site)
{
    return (uint64_t)site->identity.variable << 16 | site->identity.typing << 8 |
           (uint8_t)site->identity.segment;
}

/* Returns the offset in the variable. */
G_GNUC_NO_INLINE static uint64_t name_anew(const Referrer *self, Site *site, uint64_t address)
{
    uint64_t essence = essence_of(site);
    uint64_t offset = 0;
    if (site->lane == LANE_FETCH)
        site->span = 1;
    else
        offset = namer_refresh(self->namer, site, address);
    if (!site->tail || essence != essence_of(site))
        find_owner(self, site, address, offset);
    return offset;
}

/* Returns whether the step is an access. */
G_ALWAYS_INLINE static inline bool run_slowly(const Referrer *self, Site *site, uint64_t value,
                                              uint64_t *offset, unsigned with)
{
    Namer *namer = self->namer;
    *offset = 0;
    if (site->action == DO_CALL || site->action == DO_RETURN) {
        if (G_UNLIKELY(!site->tail))
            find_owner(self, site, value, 0);
        namer_call_or_return(namer, site, value);
    } else if (site->action == DO_UNSEEN) {
        namer_move_unseen(namer, site, value);
        return false;
    } else if (site->action == DO_GUARDED && value == ABSENT_ADDRESS) {
        return false;
    } else if (with & WITH_DETAIL || site->identity.segment != 'H' ||
               !namer->blocks_are_uncovered ||
               !block_index_surely_has(namer->heap->blocks, value, site->identity.variable)) {
        *offset = name_anew(self, site, value);
    }
    return true;
}

G_ALWAYS_INLINE static inline uint64_t *lanes_of(Referrer *self, const Site *site, uint64_t address)
{
    return (uint64_t *)((char *)self->latest + (address & site->set_mask));
}

/* Without a branch: a read closes the lane for writes, and a fetch its unused neighbour. */
G_ALWAYS_INLINE static inline void make_latest(Referrer *self, uint64_t *lanes, size_t lane,
                                               uint64_t line)
{
    lanes[lane | 1] = NO_LINE;
    lanes[lane & LANE_FETCH] = lanes[lane] = line;
    self->era += lane / LANE_FETCH;
}

/* For a reference that does not fit. Returns whether it is a repeat in each of its lines. */
G_GNUC_NO_INLINE static bool pass_lines(Referrer *self, const Site *site, uint64_t address)
{
    bool is_repeat = sets_for(self, site);
    self->era += !is_repeat && site->lane == LANE_FETCH;
    uint64_t line = address & -self->line_bytes;
    for (uint64_t end = line + (address - line) + MAX(site->identity.size, 1);
         (int64_t)(end - line) > 0; line += self->line_bytes) {
        uint64_t *lanes = lanes_of(self, site, line);
        if (lanes[site->lane] != line) {
            make_latest(self, lanes, site->lane, line);
            is_repeat = false;
        }
    }
    return is_repeat;
}

G_ALWAYS_INLINE static inline void count_repeats(uint64_t *repeats, const Site *site, uint64_t runs)
{
    const uint8_t *tail = (const uint8_t *)&site->tail - offsetof(Reference, owner);
    uint32_t owner;
    memcpy(&owner, tail + offsetof(Reference, owner), sizeof owner);
    repeats[owner] += runs * tail[offsetof(Reference, count)];
}

G_ALWAYS_INLINE static inline Reference *put(const Referrer *self, const Site *site,
                                             uint64_t address, uint64_t offset, Reference *out,
                                             unsigned with)
{
    const Referring *referring = self->referring;
    if (with & WITH_DETAIL && referring->offsets)
        referring->offsets[out - referring->references] = offset;
    out->address = address;
    memcpy((char *)out + offsetof(Reference, owner), &site->tail, sizeof site->tail);
    return out + 1;
}

G_ALWAYS_INLINE static inline Reference *run_sites(Referrer *self, const Route *route,
                                                   bool skips_fetches, const Word64 *words,
                                                   Reference *out, uint64_t **repeats,
                                                   unsigned with)
{
    size_t stride = with & WITH_DETAIL ? sizeof(DetailedSite) : sizeof(Site);
    Site *site = route->sites[skips_fetches];
    for (const Site *end = site_after(site, route->site_counts[skips_fetches] * stride); site < end;
         site = site_after(site, stride)) {
        uint64_t address = site_value(site, words);
        uint64_t inside = site_inside(site, address);
        uint64_t offset = inside + site->skipped;
        if (RARELY(inside >= site->span)) {
            if (!run_slowly(self, site, address, &offset, with))
                continue;
            *repeats = *self->referring->repeats;
        }
        if (with & WITH_DETAIL && RARELY(!stripes_hold(&((DetailedSite *)site)->stripes, offset))) {
            find_owner(self, site, address, offset);
            *repeats = *self->referring->repeats;
        }
        if (!(with & WITH_RULES)) {
            out = put(self, site, address, offset, out, with);
            continue;
        }
        uint64_t *lanes = lanes_of(self, site, address);
        if (__builtin_expect_with_probability(address - lanes[site->lane] >= site->fit, 1, 0.1)) {
            uint64_t line = address & -self->line_bytes;
            bool fits = address - line < site->fit;
            if (G_LIKELY(fits))
                make_latest(self, lanes, site->lane, line);
            if (fits || site->lane == LANE_UNUSED || !pass_lines(self, site, address)) {
                out = put(self, site, address, offset, out, with);
                continue;
            }
        }
        count_repeats(*repeats, site, 1);
    }
    return out;
}

G_ALWAYS_INLINE static inline const uint8_t *run(Referrer *self, const uint8_t *at,
                                                 const uint8_t *end, size_t *count, unsigned with)
{
    Process *process = self->namer->process;
    Route *routes = (Route *)self->routes->data;
    uint64_t *repeats = *self->referring->repeats;
    Reference *out = self->referring->references;
    const Reference *full = out + REFERENCES_TARGET;
    ExitId last = process->last_exit;
    ExitId id;
    while (at < end && out < full && (id = *(const ExitId *)at)) {
        Route *route = &routes[id];
        if (RARELY(!route->sites[false]))
            prepare_block(self, id, false);
        const Word64 *words = (const Word64 *)(at + sizeof id);
        at += route->record_bytes;
        /* A branch, or else all that follows would wait for the era. */
        if (with & WITH_RULES && route->era == self->era) {
            if (RARELY(!route->sites[true]))
                prepare_block(self, id, true);
            route->runs++;
            out = run_sites(self, route, true, words, out, &repeats, with);
        } else {
            /* Large code does not fit this machine's caches. */
            const char *next =
                (const char *)routes[at < end ? *(const ExitId *)at : 0].sites[false];
            __builtin_prefetch(next);
            __builtin_prefetch(next + sizeof(Site));
            route->era = self->era;
            out = run_sites(self, route, false, words, out, &repeats, with);
        }
        process->instructions += route->instruction_count;
        last = id;
    }
    process->last_exit = last;
    *count = out - self->referring->references;
    return at;
}

const uint8_t *referrer_run(Referrer *referrer, const uint8_t *at, const uint8_t *end,
                            size_t *count)
{
    const Referring *referring = referrer->referring;
    if (referrer->routes->len != referrer->namer->tables->exits.count)
        g_array_set_size(referrer->routes, referrer->namer->tables->exits.count);
    if (referrer->has_rules && referring->rules.line_bytes)
        return referring->is_detailed ? run(referrer, at, end, count, WITH_RULES | WITH_DETAIL)
                                      : run(referrer, at, end, count, WITH_RULES);
    return referring->is_detailed ? run(referrer, at, end, count, WITH_DETAIL)
                                  : run(referrer, at, end, count, 0);
}

void referrer_settle(Referrer *referrer)
{
    for (ExitId id = 0; id < referrer->routes->len; id++) {
        Route *route = &g_array_index(referrer->routes, Route, id);
        for (size_t i = 0; route->runs && i < route->site_counts[0]; i++) {
            const Site *site = site_after(route->sites[0], i * referrer->site_bytes);
            if (site->identity.kind == STEP_INSTRUCTION)
                count_repeats(*referrer->referring->repeats, site, route->runs);
        }
        route->runs = 0;
    }
}
