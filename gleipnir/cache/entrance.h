/* The loop that sees every reference. It settles the hits in the first level by itself. */
#ifndef GLEIPNIR_CACHE_ENTRANCE_H
#define GLEIPNIR_CACHE_ENTRANCE_H

#include "cache/level.h"

/* For one kind of reference from one core. */
typedef struct {
    Level *quick; /* the level, or a stand-in where its hits take more than the loop can do */
    Level *level;
    uint64_t *accesses; /* by owner */
    bool writes;
} Door;

/* To the caches, or to the TLBs. */
typedef struct {
    Door doors[MAX_CORES * (REFERENCE_FETCH + 1)];
    bool has_levels;
    bool has_shadows;
    bool has_extras; /* some hit needs more than a stamp */
    MissMask unwanted_misses;
    /* The stand-ins. */
    Level *always_hits;
    Level *never_hits;
} Entrance;

void entrance_init(Entrance *entrance);
void entrance_deinit(Entrance *entrance);

/* `level` is NULL if nothing holds that kind. */
void entrance_connect(Entrance *entrance, unsigned core, ReferenceKind kind, Level *level,
                      uint64_t *accesses);

/* Sets bits in `misses`, if it is not NULL. The caches' run counts accesses for the TLBs too. */
void entrance_run(Entrance *entrance, const Reference *references, size_t count, MissMask *misses,
                  bool is_for_caches);

#endif
