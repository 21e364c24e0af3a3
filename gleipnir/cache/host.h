/* The caches of this machine, as Linux describes them. */
#ifndef GLEIPNIR_CACHE_HOST_H
#define GLEIPNIR_CACHE_HOST_H

#include "cache/plan.h"

#define HOST_CACHE_FOLDER "/sys/devices/system/cpu/cpu0/cache"

/* A preset with their sizes, ways and lines. Linux tells no policies and no TLBs. */
bool host_plan(const char *folder, Plan *plan, GError **error);

#endif
