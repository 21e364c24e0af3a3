/* Tells possible caches from impossible ones, before any is built. */
#ifndef GLEIPNIR_CACHE_GEOMETRY_H
#define GLEIPNIR_CACHE_GEOMETRY_H

#include <glib.h>

#include "cache/config.h"

#define CACHE_ERROR g_quark_from_static_string("gleipnir-cache")
#define MAX_CACHE_BYTES (UINT64_C(16) << 30)

enum {
    MAX_LINE_BYTES = 1 << 16,
    MAX_PAGE_BYTES = 1 << 30,
    MAX_CACHE_LINES = 1 << 26,
    MAX_TOTAL_LINES = 1 << 28,
    MAX_PREFETCH_DISTANCE = 1 << 16
};

/* The error names the cache, the cause and the nearest valid geometry. */
bool geometry_check(const HierarchyConfig *config, GError **error);

/* Of checked hierarchies that are simulated together, each on up to MAX_CORES cores. */
bool geometry_check_total(const HierarchyConfig *configs, unsigned count, GError **error);

/* As an option takes it, such as "32768,8,64,fifo". The caller frees it. */
char *geometry_spell(const CacheConfig *cache);

/* The choices that an option can make after its three numbers. */
typedef enum {
    SETTING_REPLACEMENT,
    SETTING_WRITES_THROUGH,
    SETTING_SKIPS_WRITE_ALLOCATION,
    SETTING_INCLUSION,
    SETTING_PREFETCH,
    SETTING_IS_SHARED,
    SETTING_COUNT
} Setting;

/* For each setting, the words for its values from 0 on, then NULL. */
extern const char *const setting_words[SETTING_COUNT][6];

#endif
