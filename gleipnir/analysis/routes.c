#include "analysis/routes.h"

static void clear_route(void *route)
{
    g_free(((Route *)route)->fetches);
}

GArray *route_array_new(void)
{
    GArray *routes = g_array_new(FALSE, TRUE, sizeof(Route));
    g_array_set_clear_func(routes, clear_route);
    return routes;
}

void routes_settle_site(const Routes *self, Site *site)
{
    if (site->repeats)
        *repeats_of(self, reference_of(0, site->owner).owner) += site->repeats;
    site->repeats = 0;
}

void routes_settle(const Routes *self)
{
    for (ExitId id = 0; id < self->by_exit->len; id++) {
        Route *route = &g_array_index(self->by_exit, Route, id);
        for (size_t i = 0; route->runs && i < route->site_count; i++)
            routes_settle_site(self, site_at(route->sites, i, self->with));
        for (size_t i = 0; route->runs && i < route->fetch_count; i++) {
            const Reference *fetch = &route->fetches[i].reference;
            *repeats_of(self, fetch->owner) += route->runs * fetch->count;
        }
        route->runs = 0;
    }
}

static void prepare_sites(Routes *self, const Block *block)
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
        Route *route = &g_array_index(self->by_exit, Route, block->first_exit + i);
        route->sites = sites;
        route->site_count = counts[i];
    }
}

static void prepare_fetches(Routes *self, Route *route, const Block *block, ExitId id)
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
static bool list_lines(const Routes *self, Route *route)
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

void routes_prepare(Routes *self, Route *route, ExitId id)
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
