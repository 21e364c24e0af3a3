#include "cache/geometry.h"

#include <inttypes.h>

#include "cache/reference.h"

enum {
    USUAL_LINE = 64,
    USUAL_PAGE = 4096
};

const char *const setting_words[SETTING_COUNT][6] = {
    [SETTING_REPLACEMENT] = {"lru", "fifo", "plru", "rrip", "random"},
    [SETTING_WRITES_THROUGH] = {"write-back", "write-through"},
    [SETTING_SKIPS_WRITE_ALLOCATION] = {"write-allocate", "no-write-allocate"},
    [SETTING_INCLUSION] = {"non-inclusive", "inclusive", "exclusive"},
    [SETTING_PREFETCH] = {"no-prefetch", "next-line", "stride"},
    [SETTING_IS_SHARED] = {"private", "shared"},
};

static void append_unusual(GString *text, Setting setting, unsigned value, unsigned usual)
{
    if (value != usual)
        g_string_append_printf(text, ",%s", setting_words[setting][value]);
}

char *geometry_spell(const CacheConfig *cache)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 ",%u,%u",
                    cache->is_tlb ? cache->size / cache->line : cache->size, cache->ways,
                    cache->line);
    append_unusual(text, SETTING_REPLACEMENT, cache->replacement, 0);
    append_unusual(text, SETTING_WRITES_THROUGH, cache->writes_through, 0);
    append_unusual(text, SETTING_SKIPS_WRITE_ALLOCATION, cache->skips_write_allocation, 0);
    append_unusual(text, SETTING_INCLUSION, cache->inclusion, 0);
    if (cache->sub_block != cache->line)
        g_string_append_printf(text, ",sub-block=%u", cache->sub_block);
    append_unusual(text, SETTING_PREFETCH, cache->prefetch, 0);
    if (cache->prefetch && cache->prefetch_distance != 1)
        g_string_append_printf(text, "=%u", cache->prefetch_distance);
    append_unusual(text, SETTING_IS_SHARED, cache->is_shared, g_str_equal(cache->name, "LL"));
    return g_string_free(text, FALSE);
}

/* A cache on its way to the nearest valid one. Each mend_ function relies on those before it. */
typedef struct {
    CacheConfig cache;
    char *first_cause;
} Mending;

G_GNUC_PRINTF(2, 3) static void blame(Mending *mending, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!mending->first_cause)
        mending->first_cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static void set_line(CacheConfig *cache, uint32_t line)
{
    if (cache->is_tlb)
        cache->size = cache->size / MAX(cache->line, 1) * line;
    if (cache->sub_block == cache->line)
        cache->sub_block = line;
    cache->line = line;
}

static void mend_line(Mending *mending)
{
    CacheConfig *cache = &mending->cache;
    uint32_t most = cache->is_tlb ? MAX_PAGE_BYTES : MAX_LINE_BYTES;
    if (cache->line && cache->line <= most)
        return;
    blame(mending, "a %s has from 1 to %u bytes", cache->is_tlb ? "page" : "line", most);
    uint32_t usual = cache->is_tlb ? USUAL_PAGE : USUAL_LINE;
    set_line(cache, cache->line ? most : usual);
}

static bool is_above(const CacheConfig *upper, const CacheConfig *lower)
{
    return upper->is_tlb == lower->is_tlb && upper->level < lower->level &&
           (upper->holds == lower->holds || !upper->holds || !lower->holds);
}

static void mend_sharing(Mending *mending, const CacheConfig *upper)
{
    if (upper->is_shared && !mending->cache.is_shared) {
        blame(mending, "it cannot be private below the shared %s", upper->name);
        mending->cache.is_shared = true;
    }
}

/* Whole lines move between an exclusive cache and those above it. */
static void mend_exclusion(Mending *mending, const CacheConfig *upper, bool may_change_line)
{
    CacheConfig *cache = &mending->cache;
    if (cache->inclusion != INCLUSION_EXCLUSIVE)
        return;
    if (upper->sub_block != upper->line || cache->sub_block != cache->line) {
        blame(mending, "neither an exclusive cache nor one above it can have sub-blocks");
        cache->inclusion = INCLUSION_NEITHER;
    } else if (upper->line != cache->line) {
        blame(mending, "an exclusive cache needs the %u-byte lines of %s", upper->line,
              upper->name);
        if (may_change_line)
            set_line(cache, upper->line);
        else
            cache->inclusion = INCLUSION_NEITHER;
    }
}

static void mend_place(Mending *mending, const CacheConfig *earlier, unsigned count)
{
    CacheConfig *cache = &mending->cache;
    bool is_first = true;
    for (const CacheConfig *upper = earlier; upper < earlier + count; upper++) {
        if (!is_above(upper, cache))
            continue;
        mend_sharing(mending, upper);
        mend_exclusion(mending, upper, is_first);
        is_first = false;
    }
    if (is_first && cache->inclusion) {
        blame(mending, "it has no level above it to be %s of",
              setting_words[SETTING_INCLUSION][cache->inclusion]);
        cache->inclusion = INCLUSION_NEITHER;
    }
}

static void mend_size(Mending *mending)
{
    CacheConfig *cache = &mending->cache;
    const char *units = cache->is_tlb ? "entries" : "lines";
    uint32_t most =
        cache->is_tlb ? MAX_CACHE_LINES : MIN(MAX_CACHE_LINES, MAX_CACHE_BYTES / cache->line);
    if (cache->size / cache->line > most) {
        blame(mending, "it has more than the limit of %u %s", most, units);
        cache->size = (uint64_t)most * cache->line;
    }
    uint32_t lines = MAX(cache->size / cache->line, 1);
    if (!cache->size)
        blame(mending, "it is empty");
    if (!cache->ways)
        blame(mending, "it has no ways");
    else if (cache->ways > lines)
        blame(mending, "it has more ways than %s", units);
    cache->ways = CLAMP(cache->ways, 1, lines);

    uint64_t set_bytes = (uint64_t)cache->ways * cache->line;
    uint64_t sets = CLAMP((cache->size + set_bytes / 2) / set_bytes, 1, most / cache->ways);
    if (sets * set_bytes != cache->size && cache->is_tlb)
        blame(mending, "its entries are no multiple of its %u ways", cache->ways);
    else if (sets * set_bytes != cache->size)
        blame(mending, "its size is no multiple of ways times line, %" PRIu64 " bytes", set_bytes);
    cache->size = sets * set_bytes;
}

static void mend_sub_block(Mending *mending)
{
    CacheConfig *cache = &mending->cache;
    int64_t nearest = cache->line;
    for (uint32_t parts = 2; parts <= MAX_SUB_BLOCKS; parts++) {
        int64_t bytes = cache->line / parts;
        if (cache->line % parts == 0 &&
            ABS(bytes - cache->sub_block) < ABS(nearest - cache->sub_block))
            nearest = bytes;
    }
    if (nearest != cache->sub_block)
        blame(mending, "sub-blocks must divide the line into at most %d equal parts",
              MAX_SUB_BLOCKS);
    cache->sub_block = nearest;
}

static void mend_prefetch(Mending *mending)
{
    CacheConfig *cache = &mending->cache;
    uint32_t distance = CLAMP(cache->prefetch_distance, 1, MAX_PREFETCH_DISTANCE);
    if (cache->prefetch && distance != cache->prefetch_distance)
        blame(mending, "a prefetch distance is from 1 to %d", MAX_PREFETCH_DISTANCE);
    cache->prefetch_distance = distance;
}

bool geometry_check(const HierarchyConfig *config, GError **error)
{
    for (unsigned i = 0; i < config->count; i++) {
        Mending mending = {.cache = config->caches[i]};
        mend_line(&mending);
        mend_place(&mending, config->caches, i);
        mend_size(&mending);
        mend_sub_block(&mending);
        mend_prefetch(&mending);
        if (!mending.first_cause)
            continue;
        g_autofree char *cause = mending.first_cause;
        g_autofree char *nearest = geometry_spell(&mending.cache);
        g_set_error(error, CACHE_ERROR, 0, "%s: %s. The nearest valid geometry is %s",
                    mending.cache.name, cause, nearest);
        return false;
    }
    return true;
}

bool geometry_check_total(const HierarchyConfig *configs, unsigned count, GError **error)
{
    uint64_t lines = 0;
    for (const HierarchyConfig *config = configs; config < configs + count; config++)
        for (const CacheConfig *cache = config->caches; cache < config->caches + config->count;
             cache++)
            lines += cache->size / cache->line * (cache->is_shared ? 1 : MAX_CORES);
    if (lines > MAX_TOTAL_LINES)
        g_set_error(
            error, CACHE_ERROR, 0,
            "the caches have %" PRIu64 " lines in all, with each private one on %d cores, "
            "and the limit is %d. Give fewer or smaller ones, or add 'shared' to the largest",
            lines, MAX_CORES, MAX_TOTAL_LINES);
    return lines <= MAX_TOTAL_LINES;
}
