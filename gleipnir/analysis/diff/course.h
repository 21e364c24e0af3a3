/* Observes a simulation, to learn what a run does when, in terms that another build shares. */
#ifndef GLEIPNIR_ANALYSIS_DIFF_COURSE_H
#define GLEIPNIR_ANALYSIS_DIFF_COURSE_H

#include "analysis/owners.h"

enum {
    COURSE_BINS = 2048,
    NAME_BUCKETS = 32,
};

/* A bin's counts. Names go to their buckets by a hash. */
enum {
    COUNT_BY_FUNCTION = 0,            /* time */
    COUNT_BY_VARIABLE = NAME_BUCKETS, /* accesses */
    COUNT_OF_MISSES = 2 * NAME_BUCKETS,
    COUNTS_PER_BIN
};

/* A function's calls, or the marks with one text. */
typedef struct {
    const char *name;
    bool is_mark;
    uint64_t count;
    uint64_t interval; /* a power of 2 */
    GArray *times;     /* of the first, and then one in each interval */
} Landmark;

/* The function that takes most of some time, if any takes more than half. */
typedef struct {
    const Landmark *function;
    uint64_t lead;
} Leader;

typedef struct {
    Stage stage;
    unsigned cache;
    bool counts_instructions; /* as its time, or else accesses to data */
    uint64_t time;
    uint64_t bin_width;
    /* Once it has finished, each bin also holds all before it. */
    uint64_t bins[COURSE_BINS][COUNTS_PER_BIN];
    Leader leaders[COURSE_BINS];
    GHashTable *functions, *marks; /* from a name to its Landmark */
    GArray *actors;
    uint64_t calling_cores;
} Course;

/* Its names last as long as the owners. */
Course *course_new(unsigned cache, bool counts_instructions);
void course_free(Course *course);

/* The count up to any time, as if each bin were even. */
double course_count(const Course *course, unsigned count, double time);

/* Each may be NULL. */
const char *course_function(const Course *course, uint64_t from, uint64_t to);
const char *course_mark_before(const Course *course, uint64_t time);

#endif
