/* The exits of a trace's blocks as the referrer runs them, with the hits that they have left out.
 */
#ifndef GLEIPNIR_ANALYSIS_ROUTES_H
#define GLEIPNIR_ANALYSIS_ROUTES_H

#include "analysis/attribution.h"
#include "analysis/held_code.h"
#include "analysis/latest_lines.h"

/* The switches of the referrer's template. */
enum {
    WITH_DETAIL = 1,
    WITHOUT_HELD_CODE = 2,
    WITHOUT_REPEATS = 4
};

enum {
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

typedef struct {
    Namer *namer;
    Attribution *attribution;
    unsigned with;
    bool with_fetches;
    GArray *by_exit;
    HeldCode *held;
    CodeLine never_held;
    LatestLines latest;
} Routes;

/* For `by_exit`. */
GArray *route_array_new(void);

/* Before a route's first run. */
void routes_prepare(Routes *self, Route *route, ExitId id);

/* These add what was left out to the owners' repeats. */
void routes_settle(const Routes *self);
void routes_settle_site(const Routes *self, Site *site);

static inline size_t site_bytes(unsigned with)
{
    return with & WITH_DETAIL ? sizeof(DetailedSite) : sizeof(Site);
}

static inline Site *site_at(Site *sites, size_t index, unsigned with)
{
    return (Site *)((char *)sites + index * site_bytes(with));
}

static inline uint64_t *repeats_of(const Routes *self, uint32_t owner)
{
    return &attribution_owners(self->attribution)->repeats[owner];
}

#endif
