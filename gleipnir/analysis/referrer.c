/* Each site keeps its last owner, and counts its own repeats. A route whose lines of code are all
 * held needs no look at its fetches. */
#include "analysis/referrer.h"

#include "analysis/latest_lines.h"
#include "trace/block_pages.h"

#define RARELY(condition) __builtin_expect_with_probability(condition, 1, 0.001)

/* The switches of the loop's template. */
enum {
    WITH_DETAIL = 1,
    WITHOUT_HELD_CODE = 2,
    WITHOUT_REPEATS = 4
};

enum {
    MIN_LINE_BYTES = 32, /* more than an instruction, so that a fetch has two lines at most */
    ROUTE_LINES = 4
};

typedef struct {
    Site site;
    Stripes stripes;
} DetailedSite;

typedef struct {
    Reference reference;
    CodeLine *first;
    CodeLine *last;
    size_t sites_before;
} Fetch;

/* An exit, ready to run. Its fetches are among its sites unless held code is left out. */
typedef struct {
    Site *sites; /* shared by the exits of a block */
    uint16_t site_count;
    uint16_t record_bytes; /* 0 until it is ready */
    uint16_t instruction_count;
    uint16_t fetch_count;
    uint64_t runs; /* since it was settled */
    /* Its lines, some perhaps twice. If they are too many, or share a set, one is never held. */
    CodeLine *lines[ROUTE_LINES];
    Fetch *fetches;
} Route;

struct Referrer {
    Runner runner;
    Namer *namer;
    Attribution *attribution;
    const Room *room;
    unsigned with;
    bool with_fetches;
    GArray *routes;
    HeldCode *held;
    CodeLine never_held;
    uint64_t clock; /* of instructions */
    LatestLines latest;
};

static inline size_t site_bytes(unsigned with)
{
    return with & WITH_DETAIL ? sizeof(DetailedSite) : sizeof(Site);
}

static inline Site *site_at(Site *sites, size_t index, unsigned with)
{
    return (Site *)((char *)sites + index * site_bytes(with));
}

static inline uint64_t *repeats_of(const Referrer *self, uint32_t owner)
{
    return &attribution_owners(self->attribution)->repeats[owner];
}

static void settle_site(const Referrer *self, Site *site)
{
    if (site->repeats)
        *repeats_of(self, reference_of(0, site->owner).owner) += site->repeats;
    site->repeats = 0;
}

static void settle(Runner *runner)
{
    const Referrer *self = (Referrer *)runner;
    for (ExitId id = 0; id < self->routes->len; id++) {
        Route *route = &g_array_index(self->routes, Route, id);
        for (size_t i = 0; route->runs && i < route->site_count; i++)
            settle_site(self, site_at(route->sites, i, self->with));
        for (size_t i = 0; route->runs && i < route->fetch_count; i++) {
            const Reference *fetch = &route->fetches[i].reference;
            *repeats_of(self, fetch->owner) += route->runs * fetch->count;
        }
        route->runs = 0;
    }
}

static void prepare_sites(Referrer *self, const Block *block)
{
    g_autofree uint16_t *counts = g_new(uint16_t, block->exit_count);
    Site *sites = namer_make_sites(self->namer, block,
                                   self->with_fetches && !(self->with & WITHOUT_HELD_CODE),
                                   site_bytes(self->with), counts);
    for (size_t i = 0; i < counts[block->exit_count - 1]; i++) {
        Site *site = site_at(sites, i, self->with);
        site->span = 0; /* even a fetch has yet to get its owner */
        latest_prepare(&self->latest, site);
    }
    for (uint32_t i = 0; i < block->exit_count; i++) {
        Route *route = &g_array_index(self->routes, Route, block->first_exit + i);
        route->sites = sites;
        route->site_count = counts[i];
    }
}

static void prepare_fetches(Referrer *self, Route *route, const Block *block, ExitId id)
{
    g_autofree uint16_t *counts = g_new(uint16_t, block->exit_count);
    const Site *drafts = namer_draft_block(self->namer, block, self->with_fetches, counts);
    size_t count = counts[id - block->first_exit];
    route->fetches = g_new0(Fetch, count - route->site_count);
    for (size_t i = 0; i < count; i++) {
        if (drafts[i].identity.kind != STEP_INSTRUCTION)
            continue;
        Access access = {0};
        Stripes same = EVERY_OFFSET;
        fill_access(&access, &drafts[i], drafts[i].offset);
        Reference fetch =
            reference_of(access.address, attribute_one(self->attribution, &access, &same));
        route->fetches[route->fetch_count] = (Fetch){
            fetch, held_code_line(self->held, fetch.address),
            held_code_line(self->held, fetch.address + fetch.size - 1), i - route->fetch_count};
        route->fetch_count++;
    }
}

/* Returns false if the route has too many lines, or two in one set, whose order would be lost. */
static bool list_lines(const Referrer *self, Route *route)
{
    uint64_t addresses[ROUTE_LINES];
    size_t count = 0;
    for (size_t end = 0; end < 2 * (size_t)route->fetch_count; end++) {
        const Fetch *fetch = &route->fetches[end / 2];
        CodeLine *line = end % 2 ? fetch->last : fetch->first;
        uint64_t address = fetch->reference.address + end % 2 * (fetch->reference.size - 1);
        size_t i = 0;
        while (i < count && !held_code_shares_set(self->held, address, addresses[i]))
            i++;
        if (i == ROUTE_LINES || (i < count && route->lines[i] != line))
            return false;
        addresses[i] = address;
        route->lines[i] = line;
        count += i == count;
    }
    for (size_t i = count; i < ROUTE_LINES; i++)
        route->lines[i] = route->lines[0];
    return count;
}

G_GNUC_NO_INLINE static void prepare_route(Referrer *self, Route *route, ExitId id)
{
    const Exit *exit = &self->namer->tables->exits.rows[id];
    const Block *block = &self->namer->tables->blocks.rows[exit->block];
    if (!route->sites)
        prepare_sites(self, block);
    route->record_bytes = exit_record_bytes(exit);
    route->instruction_count = exit->instruction_count;
    if (!(self->with & WITHOUT_HELD_CODE))
        return;
    prepare_fetches(self, route, block, id);
    if (!list_lines(self, route))
        for (size_t i = 0; i < ROUTE_LINES; i++)
            route->lines[i] = &self->never_held;
}

G_GNUC_NO_INLINE static void find_owner(const Referrer *self, Site *site, uint64_t address,
                                        uint64_t offset)
{
    Access access = {.offset = offset};
    Stripes unwanted = EVERY_OFFSET;
    fill_access(&access, site, address);
    settle_site(self, site);
    site->owner =
        attribute_one(self->attribution, &access,
                      self->with & WITH_DETAIL ? &((DetailedSite *)site)->stripes : &unwanted);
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
        offset = namer_refresh(self->namer, site, address);
    if (!site->owner || essence != essence_of(site))
        find_owner(self, site, address, offset);
    return offset;
}

/* Returns whether the step is an access. */
ALWAYS_INLINE bool run_slowly(const Referrer *self, Site *site, uint64_t value, uint64_t *offset,
                              unsigned with)
{
    Namer *namer = self->namer;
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
        if (with & WITHOUT_REPEATS && latest_pass(&self->latest, site, address)) {
            if (RARELY(++site->repeats == UINT16_MAX))
                settle_site(self, site);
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
    Reference *end = held_code_admit(self->held, fetch->first, reference->address, reference, out);
    if (fetch->last != fetch->first)
        end = held_code_admit(self->held, fetch->last, reference->address + reference->size - 1,
                              reference, end);
    *end++ = *reference;
    clear_offsets(self, out, end);
    *repeats_of(self, reference->owner) -= reference->count; /* the route's runs count it too */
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
    Process *process = self->namer->process;
    Route *routes = (Route *)self->routes->data;
    Reference *out = self->room->references;
    const Reference *full = out + REFERENCES_TARGET;
    uint64_t clock = self->clock;
    const uint8_t *last = NULL;
    ExitId id;
    while (at < end && out < full && (id = *(const ExitId *)at)) {
        Route *route = &routes[id];
        if (RARELY(!route->record_bytes))
            prepare_route(self, route, id);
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
    if (self->routes->len != self->namer->tables->exits.count)
        g_array_set_size(self->routes, self->namer->tables->exits.count);
    switch (self->with) {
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
    self->namer = namer;
    namer->skips_typing = !(self->with & WITH_DETAIL);
    g_array_set_size(self->routes, 0);
}

static void clear_route(void *route)
{
    g_free(((Route *)route)->fetches);
}

Referrer *referrer_new(Attribution *attribution, const StreamOptions *options, const Room *room)
{
    Referrer *self = g_new(Referrer, 1);
    *self = (Referrer){.runner = {start, run, settle},
                       .attribution = attribution,
                       .room = room,
                       .with_fetches = options->fetch_bytes != NO_FETCHES,
                       .routes = g_array_new(FALSE, TRUE, sizeof(Route))};
    g_array_set_clear_func(self->routes, clear_route);
    latest_init(&self->latest, options->fetch_bytes, options->data_sets);
    if (options->with_offsets || options->details & DETAIL_FIELD)
        self->with |= WITH_DETAIL;
    uint32_t line = options->fetch_bytes;
    if (!options->code_sets || line < MIN_LINE_BYTES || line & (line - 1))
        return self;
    uint32_t sets = MIN(options->code_sets & -options->code_sets, MAX_HELD_SETS);
    bool is_whole = sets == options->code_sets && sets > 1 && options->code_ways <= MAX_HELD_WAYS;
    self->held = held_code_new(line, sets, is_whole ? options->code_ways : 1);
    self->with |= WITHOUT_HELD_CODE | (options->data_sets ? WITHOUT_REPEATS : 0);
    return self;
}

void referrer_free(Referrer *referrer)
{
    g_clear_pointer(&referrer->held, held_code_free);
    g_array_unref(referrer->routes);
    g_free(referrer);
}

Runner *referrer_runner(Referrer *referrer)
{
    return &referrer->runner;
}

size_t referrer_pause(Referrer *referrer)
{
    if (!referrer->namer || !(referrer->with & WITHOUT_HELD_CODE))
        return 0;
    latest_forget(&referrer->latest);
    Reference *end = held_code_release(referrer->held, referrer->room->references);
    clear_offsets(referrer, referrer->room->references, end);
    return end - referrer->room->references;
}

size_t referrer_keep_all(Referrer *referrer)
{
    if (!(referrer->with & WITHOUT_HELD_CODE))
        return 0;
    size_t count = referrer_pause(referrer);
    settle(&referrer->runner);
    g_array_set_size(referrer->routes, 0);
    referrer->with &= WITH_DETAIL;
    return count;
}
