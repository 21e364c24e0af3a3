#include "analysis/call_paths.h"

#include "analysis/keys.h"

enum {
    RECENT_BITS = 14
};

typedef struct {
    CallPath step;
    uint32_t path;
} Extension;

struct CallPaths {
    Source *source;
    GArray *rows;
    GHashTable *numbers;
    Extension latest[MAX_PATH_CALLS]; /* outermost first */
    Extension recent[1 << RECENT_BITS];
};

CallPaths *call_paths_new(Source *source, GArray *rows)
{
    CallPaths *paths = g_new0(CallPaths, 1);
    paths->source = source;
    paths->rows = g_array_set_size(rows, 1);
    paths->numbers = keys_new();
    keys_number(paths->numbers, KEY(0));
    return paths;
}

void call_paths_free(CallPaths *paths)
{
    g_hash_table_unref(paths->numbers);
    g_free(paths);
}

static uint32_t extend_anew(CallPaths *paths, CallPath step)
{
    const CallPath *rows = (const CallPath *)paths->rows->data;
    for (uint32_t path = step.caller; path; path = rows[path].caller)
        if (rows[path].call == step.call)
            return path;
    uint32_t path = keys_number(paths->numbers, KEY(step.caller, step.call));
    if (path == paths->rows->len)
        g_array_append_val(paths->rows, step);
    return path;
}

static bool extends_alike(const Extension *known, CallPath step)
{
    return known->step.caller == step.caller && known->step.call == step.call;
}

static Extension extend(CallPaths *paths, CallPath step)
{
    uint64_t hash = ((uint64_t)step.caller << 32 | step.call) * HASH_MULTIPLIER;
    Extension *recent = &paths->recent[hash >> (64 - RECENT_BITS)];
    if (!extends_alike(recent, step))
        *recent = (Extension){step, extend_anew(paths, step)};
    return *recent;
}

uint32_t call_paths_find(CallPaths *paths, const Access *access)
{
    uint32_t calls[MAX_PATH_CALLS];
    size_t count = paths->source->callers(paths->source, access, calls, MAX_PATH_CALLS);
    uint32_t path = 0;
    for (Extension *latest = paths->latest; count--; path = latest++->path)
        if (!extends_alike(latest, (CallPath){path, calls[count]}))
            *latest = extend(paths, (CallPath){path, calls[count]});
    return path;
}
