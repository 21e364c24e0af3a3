/* Counts of reuse distances, and the misses that follow from them.
 *
 * Distances share a bucket if they agree in their highest `precision` bits. Misses are exact for a
 * cache whose number of lines has no other bits set: with a precision of 4, for every size up to 16
 * lines and 8 sizes in each doubling.
 */
#ifndef GLEIPNIR_ANALYSIS_REUSE_CURVE_H
#define GLEIPNIR_ANALYSIS_REUSE_CURVE_H

#include <glib.h>

#include "analysis/reuse_stack.h"

enum {
    USUAL_PRECISION = 4,
    FULL_PRECISION = 31,
    PAGE_BUCKETS = 64
};

/* Starts as all zeros. Bucket 0 counts the first touches. */
typedef struct {
    uint64_t **pages; /* NULL where all counts are 0 */
    uint32_t page_count;
} Histogram;

void histogram_deinit(Histogram *histogram);
uint64_t *histogram_add_page(Histogram *histogram, uint32_t page);
void histogram_merge(Histogram *sum, const Histogram *part);

static inline void histogram_add(Histogram *histogram, uint32_t distance, unsigned precision,
                                 uint64_t count)
{
    unsigned dropped = (31 ^ __builtin_clz(distance | 1U << (precision - 1))) - (precision - 1);
    uint32_t bucket = (dropped << (precision - 1)) + (distance >> dropped) + 1;
    bucket &= -(uint32_t)(distance != FIRST_TOUCH);
    uint32_t page = bucket / PAGE_BUCKETS;
    uint64_t *counts = G_LIKELY(page < histogram->page_count) ? histogram->pages[page] : NULL;
    if (G_UNLIKELY(!counts))
        counts = histogram_add_page(histogram, page);
    counts[bucket % PAGE_BUCKETS] += count;
}

/* The least that is exact for a cache of this many lines. */
unsigned precision_for(uint64_t lines);

/* A fully associative LRU cache of this many lines has this many misses. */
typedef struct {
    uint64_t lines;
    uint64_t misses;
} CurvePoint;

typedef struct {
    uint64_t accesses;
    uint64_t first_touches;
    GArray *points; /* a CurvePoint wherever the misses fall, by size */
} ReuseCurve;

ReuseCurve *reuse_curve_new(const Histogram *histogram, unsigned precision);
void reuse_curve_free(ReuseCurve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReuseCurve, reuse_curve_free)

/* For a size that needs more precision, those of the next smaller size that does not. */
uint64_t reuse_curve_misses(const ReuseCurve *curve, uint64_t lines);

#endif
