/* Moves one object at a time, to find those that make the misses vary. */
#ifndef GLEIPNIR_ANALYSIS_PLACEMENT_SUSPECTS_H
#define GLEIPNIR_ANALYSIS_PLACEMENT_SUSPECTS_H

#include "analysis/placement/placement.h"
#include "analysis/placement/replays.h"

enum {
    PLACEMENTS_PER_SUSPECT = 8
};

/* From the recorded placement. */
typedef struct {
    uint64_t bytes; /* of padding, or the stack's offset */
    uint64_t misses;
} Move;

typedef struct {
    char *name;
    char *source;     /* may be NULL */
    GArray *pieces;   /* NULL for the stack */
    uint64_t start;   /* of its first object */
    bool has_company; /* other variables move with it */
    uint64_t own_spread;

    GArray *moves;
    unsigned first_trial;
    /* The results. These three include not moving it. */
    Move best;
    Move worst;
    Move best_exact; /* see exact_stack_step */
    uint64_t relief; /* what moving it saves in the worst random placement */
} Suspect;

/* The stack, and the variables whose own misses varied most in these replays. Appends the
 * placements that try them to `trials`: about as many as the effort. */
GPtrArray *suspects_choose(Placer *placer, const Owners *owners, const Replays *replays,
                           const GPtrArray *placements, unsigned worst, unsigned effort,
                           GPtrArray *trials);

/* Fills in the results and sorts by them. The counts are those of the recorded and the worst
 * placement. */
void suspects_judge(GPtrArray *suspects, const Pieces *pieces, const Replays *trials,
                    uint64_t recorded, uint64_t worst);

/* By how many misses moving it alone changed the total. */
uint64_t suspect_effect(const Suspect *suspect);

#endif
