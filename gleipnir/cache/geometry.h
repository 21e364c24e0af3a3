/* Tells possible caches from impossible ones, before any is built. */
#ifndef GLEIPNIR_CACHE_GEOMETRY_H
#define GLEIPNIR_CACHE_GEOMETRY_H

#include <glib.h>

#include "cache/config.h"

/* The error names the cache, the cause and the nearest valid geometry. */
bool geometry_check(const HierarchyConfig *config, GError **error);

/* As an option takes it, such as "32768,8,64,fifo". The caller frees it. */
char *geometry_spell(const CacheConfig *cache);

#endif
