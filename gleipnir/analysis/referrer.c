/* Each site keeps its last owner, and counts its own repeats. A route whose lines of code are all
 * held needs no look at its fetches. */
#include "analysis/referrer.h"

#include "analysis/routes.h"
#include "trace/block_pages.h"

#define RARELY(condition) __builtin_expect_with_probability(condition, 1, 0.001)

enum {
    MIN_LINE_BYTES = 32 /* more than an instruction, so that a fetch has two lines at most */
};

struct Referrer {
    Runner runner;
    const Room *room;
    uint64_t clock; /* of instructions */
    Routes routes;
};

G_GNUC_NO_INLINE static void find_owner(const Referrer *self, Site *site, uint64_t address,
                                        uint64_t offset)
{
    Access access = {.offset = offset};
    Stripes unwanted = EVERY_OFFSET;
    fill_access(&access, site, address);
    routes_settle_site(&self->routes, site);
    site->owner = attribute_one(self->routes.attribution, &access,
                                self->routes.with & WITH_DETAIL ? &((DetailedSite *)site)->stripes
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
    if (site->identity.kind == STEP_INSTRUCTION)
        site->span = 1;
    else
        offset = namer_refresh(self->routes.namer, site, address);
    if (!site->owner || essence != essence_of(site))
        find_owner(self, site, address, offset);
    return offset;
}

/* Returns whether the step is an access. */
ALWAYS_INLINE bool run_slowly(const Referrer *self, Site *site, uint64_t value, uint64_t *offset,
                              unsigned with)
{
    Namer *namer = self->routes.namer;
    *offset = 0;
    if (site->action == DO_CALL || site->action == DO_RETURN) {
        if (G_UNLIKELY(!site->owner))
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

ALWAYS_INLINE Reference *run_sites(Referrer *self, Site *site, const Site *end, const Word64 *words,
                                   Reference *out, unsigned with)
{
    for (; site < end; site = site_at(site, 1, with)) {
        uint64_t address = site_value(site, words);
        uint64_t inside = site_inside(site, address);
        uint64_t offset = inside + site->skipped;
        if (RARELY(inside >= site->span) && !run_slowly(self, site, address, &offset, with))
            continue;
        if (with & WITH_DETAIL && RARELY(!stripes_hold(&((DetailedSite *)site)->stripes, offset)))
            find_owner(self, site, address, offset);
        if (with & WITHOUT_REPEATS && latest_pass(&self->routes.latest, site, address)) {
            if (RARELY(++site->repeats == UINT16_MAX))
                routes_settle_site(&self->routes, site);
            continue;
        }
        if (with & WITH_DETAIL && self->room->offsets)
            self->room->offsets[out - self->room->references] = offset;
        put_reference(out++, address, site->owner);
    }
    return out;
}

static void clear_offsets(const Referrer *self, const Reference *first, const Reference *end)
{
    const Room *room = self->room;
    if (room->offsets)
        memset(room->offsets + (first - room->references), 0, (end - first) * sizeof(uint64_t));
}

G_GNUC_NO_INLINE static Reference *pass_fetch(Referrer *self, const Fetch *fetch, Reference *out)
{
    const Reference *reference = &fetch->reference;
    Reference *end =
        held_code_admit(self->routes.held, fetch->first, reference->address, reference, out);
    if (fetch->last != fetch->first)
        end = held_code_admit(self->routes.held, fetch->last,
                              reference->address + reference->size - 1, reference, end);
    *end++ = *reference;
    clear_offsets(self, out, end);
    *repeats_of(&self->routes, reference->owner) -=
        reference->count; /* the route's runs count it too */
    return end;
}

/* Runs the sites that come before the last fetch that may miss, and moves `site` past them. */
ALWAYS_INLINE Reference *run_fetches(Referrer *self, const Route *route, uint64_t clock,
                                     Site **site, const Word64 *words, Reference *out,
                                     unsigned with)
{
    for (const Fetch *fetch = route->fetches, *end = fetch + route->fetch_count; fetch < end;
         fetch++) {
        if (!(fetch->first->is_held & fetch->last->is_held)) {
            Site *next = site_at(route->sites, fetch->sites_before, with);
            out = pass_fetch(self, fetch, run_sites(self, *site, next, words, out, with));
            *site = next;
        }
        fetch->first->used = fetch->last->used = clock++;
    }
    return out;
}

/* Code that misses the simulated cache does not fit this machine's either. */
ALWAYS_INLINE void prefetch_route(const Route *route, unsigned with)
{
    __builtin_prefetch(route->lines[0]);
    __builtin_prefetch(route->fetches);
    for (size_t i = 0; i < 3; i++)
        __builtin_prefetch(site_at(route->sites, i, with));
}

ALWAYS_INLINE bool use_lines(const Route *route, uint64_t clock)
{
    uint32_t are_held = true;
#pragma GCC unroll 4
    for (size_t i = 0; i < ROUTE_LINES; i++) {
        CodeLine *line = route->lines[i];
        line->used = clock;
        are_held &= line->is_held;
    }
    return are_held;
}

ALWAYS_INLINE const uint8_t *run_records(Referrer *self, const uint8_t *at, const uint8_t *end,
                                         size_t *count, unsigned with)
{
    Process *process = self->routes.namer->process;
    Route *routes = (Route *)self->routes.by_exit->data;
    Reference *out = self->room->references;
    const Reference *full = out + REFERENCES_TARGET;
    uint64_t clock = self->clock;
    const uint8_t *last = NULL;
    ExitId id;
    while (at < end && out < full && (id = *(const ExitId *)at)) {
        Route *route = &routes[id];
        if (RARELY(!route->record_bytes))
            routes_prepare(&self->routes, route, id);
        const Word64 *words = (const Word64 *)(at + sizeof id);
        last = at;
        at += route->record_bytes;
        Site *site = route->sites;
        const Site *sites_end = site_at(site, route->site_count, with);
        if (with & WITHOUT_HELD_CODE) {
            route->runs++;
            if (RARELY(!use_lines(route, clock))) {
                prefetch_route(&routes[at < end ? *(const ExitId *)at : 0], with);
                out = run_fetches(self, route, clock, &site, words, out, with);
            }
        }
        clock += route->instruction_count;
        out = run_sites(self, site, sites_end, words, out, with);
    }
    if (last)
        process->last_exit = *(const ExitId *)last;
    process->instructions += clock - self->clock;
    self->clock = clock;
    *count = out - self->room->references;
    return at;
}

static const uint8_t *run(Runner *runner, const uint8_t *at, const uint8_t *end, size_t *count)
{
    Referrer *self = (Referrer *)runner;
    if (self->routes.by_exit->len != self->routes.namer->tables->exits.count)
        g_array_set_size(self->routes.by_exit, self->routes.namer->tables->exits.count);
    switch (self->routes.with) {
    case 0:
        return run_records(self, at, end, count, 0);
    case WITH_DETAIL:
        return run_records(self, at, end, count, WITH_DETAIL);
    case WITHOUT_HELD_CODE:
        return run_records(self, at, end, count, WITHOUT_HELD_CODE);
    case WITHOUT_HELD_CODE | WITH_DETAIL:
        return run_records(self, at, end, count, WITHOUT_HELD_CODE | WITH_DETAIL);
    case WITHOUT_HELD_CODE | WITHOUT_REPEATS:
        return run_records(self, at, end, count, WITHOUT_HELD_CODE | WITHOUT_REPEATS);
    default:
        return run_records(self, at, end, count, WITHOUT_HELD_CODE | WITHOUT_REPEATS | WITH_DETAIL);
    }
}

static void start(Runner *runner, Namer *namer)
{
    Referrer *self = (Referrer *)runner;
    self->routes.namer = namer;
    namer->skips_typing = !(self->routes.with & WITH_DETAIL);
    g_array_set_size(self->routes.by_exit, 0);
}

static void settle(Runner *runner)
{
    routes_settle(&((Referrer *)runner)->routes);
}

Referrer *referrer_new(Attribution *attribution, const StreamOptions *options, const Room *room)
{
    Referrer *self = g_new(Referrer, 1);
    *self = (Referrer){.runner = {start, run, settle},
                       .room = room,
                       .routes = {.attribution = attribution,
                                  .with_fetches = options->fetch_bytes != NO_FETCHES,
                                  .by_exit = route_array_new()}};
    latest_init(&self->routes.latest, options->fetch_bytes, options->data_sets);
    if (options->with_offsets || options->details & DETAIL_FIELD)
        self->routes.with |= WITH_DETAIL;
    uint32_t line = options->fetch_bytes;
    if (!options->code_sets || line < MIN_LINE_BYTES || line & (line - 1))
        return self;
    uint32_t sets = MIN(options->code_sets & -options->code_sets, MAX_HELD_SETS);
    bool is_whole = sets == options->code_sets && sets > 1 && options->code_ways <= MAX_HELD_WAYS;
    self->routes.held = held_code_new(line, sets, is_whole ? options->code_ways : 1);
    self->routes.with |= WITHOUT_HELD_CODE | (options->data_sets ? WITHOUT_REPEATS : 0);
    return self;
}

void referrer_free(Referrer *referrer)
{
    g_clear_pointer(&referrer->routes.held, held_code_free);
    g_array_unref(referrer->routes.by_exit);
    g_free(referrer);
}

Runner *referrer_runner(Referrer *referrer)
{
    return &referrer->runner;
}

size_t referrer_pause(Referrer *referrer)
{
    if (!referrer->routes.namer || !(referrer->routes.with & WITHOUT_HELD_CODE))
        return 0;
    latest_forget(&referrer->routes.latest);
    Reference *end = held_code_release(referrer->routes.held, referrer->room->references);
    clear_offsets(referrer, referrer->room->references, end);
    return end - referrer->room->references;
}

size_t referrer_keep_all(Referrer *referrer)
{
    if (!(referrer->routes.with & WITHOUT_HELD_CODE))
        return 0;
    size_t count = referrer_pause(referrer);
    routes_settle(&referrer->routes);
    g_array_set_size(referrer->routes.by_exit, 0);
    referrer->routes.with &= WITH_DETAIL;
    return count;
}
