#include "analysis/reuse_curve.h"

void histogram_deinit(Histogram *histogram)
{
    for (uint32_t page = 0; page < histogram->page_count; page++)
        g_free(histogram->pages[page]);
    g_free(histogram->pages);
}

uint64_t *histogram_add_page(Histogram *histogram, uint32_t page)
{
    if (page >= histogram->page_count) {
        uint32_t count = page + page / 2 + 1;
        histogram->pages = g_renew(uint64_t *, histogram->pages, count);
        while (histogram->page_count < count)
            histogram->pages[histogram->page_count++] = NULL;
    }
    if (!histogram->pages[page])
        histogram->pages[page] = g_new0(uint64_t, PAGE_BUCKETS);
    return histogram->pages[page];
}

void histogram_merge(Histogram *sum, const Histogram *part)
{
    for (uint32_t page = 0; page < part->page_count; page++) {
        if (!part->pages[page])
            continue;
        uint64_t *counts = histogram_add_page(sum, page);
        for (unsigned i = 0; i < PAGE_BUCKETS; i++)
            counts[i] += part->pages[page][i];
    }
}

unsigned precision_for(uint64_t lines)
{
    return MIN(g_bit_storage(lines >> __builtin_ctzll(lines)), FULL_PRECISION);
}

/* The lines of the smallest cache that all of a bucket's distances hit. */
static uint64_t bucket_end(uint32_t bucket, unsigned precision)
{
    unsigned dropped = MAX(bucket >> (precision - 1), 1) - 1;
    return (uint64_t)(bucket - (dropped << (precision - 1))) << dropped;
}

ReuseCurve *reuse_curve_new(const Histogram *histogram, unsigned precision)
{
    ReuseCurve *curve = g_new0(ReuseCurve, 1);
    curve->points = g_array_new(FALSE, FALSE, sizeof(CurvePoint));
    for (uint32_t page = 0; page < histogram->page_count; page++)
        for (unsigned i = 0; histogram->pages[page] && i < PAGE_BUCKETS; i++)
            curve->accesses += histogram->pages[page][i];
    uint64_t misses = curve->accesses;
    for (uint32_t page = 0; page < histogram->page_count; page++)
        for (unsigned i = page ? 0 : 1; histogram->pages[page] && i < PAGE_BUCKETS; i++) {
            if (!histogram->pages[page][i])
                continue;
            misses -= histogram->pages[page][i];
            CurvePoint point = {bucket_end(page * PAGE_BUCKETS + i, precision), misses};
            g_array_append_val(curve->points, point);
        }
    curve->first_touches = misses;
    return curve;
}

void reuse_curve_free(ReuseCurve *curve)
{
    g_array_unref(curve->points);
    g_free(curve);
}

uint64_t reuse_curve_misses(const ReuseCurve *curve, uint64_t lines)
{
    const CurvePoint *points = (CurvePoint *)curve->points->data;
    unsigned low = 0;
    for (unsigned high = curve->points->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (points[middle].lines <= lines)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? points[low - 1].misses : curve->accesses;
}
