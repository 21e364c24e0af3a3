/* Each step has its own prices for each variable. A new layout may make a step miss that never did,
 * since the first to touch a line takes the miss. It then pays as the rest of its function. */
#include "analysis/advice/prices.h"

#include "analysis/keys.h"

/* A price that rests on fewer misses leans towards what the other levels suggest. */
#define TRUSTED_MISSES 16.0

typedef struct {
    double stalls[MAX_CACHES];
    double misses[MAX_CACHES];
    double all_stalls;
    double all_penalties; /* what those would be if nothing overlapped */
} Account;

struct Prices {
    const Cpi *cpi;
    GHashTable *accounts;
};

typedef enum {
    OF_STEP,
    OF_FUNCTION,
    OF_PROGRAM,
    SCOPE_COUNT
} Scope;

static Key key_of(const Owners *owners, uint32_t owner, Scope scope)
{
    const Owner *row = &owners->rows[owner];
    uint32_t code = scope == OF_STEP ? row->step : owner_instruction(owners, row)->function;
    return scope == OF_PROGRAM ? *KEY(scope) : *KEY(scope, code, row->variable, row->segment);
}

static Account *open_account(Prices *prices, Key key)
{
    Account *account = g_hash_table_lookup(prices->accounts, &key);
    if (!account) {
        account = g_new0(Account, 1);
        g_hash_table_insert(prices->accounts, g_memdup2(&key, sizeof key), account);
    }
    return account;
}

static const Account *closest_account(const Prices *prices, const Owners *owners, uint32_t owner)
{
    static const Account empty;
    for (Scope scope = 0; scope < SCOPE_COUNT; scope++) {
        Key key = key_of(owners, owner, scope);
        const Account *account = g_hash_table_lookup(prices->accounts, &key);
        if (account)
            return account;
    }
    return &empty;
}

/* For each cache, the misses that go no further. Returns whether there are any. */
static bool count_misses(const Simulation *simulation, uint32_t owner, bool is_fetch,
                         double *misses)
{
    double below = 0;
    for (unsigned cache = simulation->config.count; cache--;) {
        const CacheConfig *config = &simulation->config.caches[cache];
        if (config->is_tlb || !cache_holds(config, is_fetch))
            continue;
        misses[cache] =
            (double)hierarchy_counts(simulation->hierarchy, cache, owner).misses - below;
        below += misses[cache];
    }
    return below > 0;
}

static void add_to_account(Account *account, const Simulation *simulation, uint32_t owner,
                           const double *misses)
{
    for (unsigned cache = 0; cache < simulation->config.count; cache++) {
        if (misses[cache] <= 0)
            continue;
        double stalls = cpi_stalls_in(simulation->cpi, owner, cache);
        account->stalls[cache] += stalls;
        account->misses[cache] += misses[cache];
        account->all_stalls += stalls;
        account->all_penalties += misses[cache] * cpi_penalty(simulation->cpi, cache);
    }
}

Prices *prices_new(const Simulation *simulation, const Owners *owners)
{
    Prices *prices = g_new0(Prices, 1);
    prices->cpi = simulation->cpi;
    prices->accounts = g_hash_table_new_full(key_hash, keys_are_equal, g_free, g_free);
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        double misses[MAX_CACHES] = {0};
        if (!count_misses(simulation, owner, owners->rows[owner].kind == REFERENCE_FETCH, misses))
            continue;
        for (Scope scope = 0; scope < SCOPE_COUNT; scope++)
            add_to_account(open_account(prices, key_of(owners, owner, scope)), simulation, owner,
                           misses);
    }
    return prices;
}

void prices_free(Prices *prices)
{
    g_hash_table_unref(prices->accounts);
    g_free(prices);
}

double prices_apply(const Prices *prices, const Simulation *simulation, const Owners *owners,
                    uint32_t owner)
{
    double misses[MAX_CACHES] = {0};
    if (!count_misses(simulation, owner, owners->rows[owner].kind == REFERENCE_FETCH, misses))
        return 0;
    const Account *account = closest_account(prices, owners, owner);
    double exposed = account->all_stalls / MAX(account->all_penalties, 1);
    double cycles = 0;
    for (unsigned cache = 0; cache < simulation->config.count; cache++) {
        double suggested = exposed * cpi_penalty(prices->cpi, cache);
        double price = (account->stalls[cache] + TRUSTED_MISSES * suggested) /
                       (account->misses[cache] + TRUSTED_MISSES);
        /* What hides a miss now, such as a chain of sums, may go with the change. */
        cycles += misses[cache] * MAX(price, cpi_parameters(prices->cpi)->transfer);
    }
    return cycles;
}
