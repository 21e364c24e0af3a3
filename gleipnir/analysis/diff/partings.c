/* Cuts the path where the gap between the runs, in time or in misses, changes its slope. */
#include <math.h>

#include "analysis/diff/alignment.h"

enum {
    MOST_PARTINGS = 8,
    /* A parting opens the gap by so many steps of the alignment, or by this share of all misses, */
    LEAST_STEPS = 3,
    LEAST_SHARE_OF_RUN = 50,
    LEAST_TIME = 500,
    LEAST_MISSES = 100,
    LEAST_SHARE_OF_STRETCH = 50 /* and by this share of its own */
};

enum {
    IN_TIME,
    IN_MISSES,
    MEASURES
};

typedef struct {
    double counts[MEASURES][2];
} Point;

typedef struct {
    Course *const *courses;
    const Moment *path;
    Point *points;
    double least[MEASURES];
    GArray *partings;
    size_t last_start, last_end; /* of the latest parting */
} Cutting;

/* How much more the second run has between two points. */
static double gain(const Cutting *cutting, size_t from, size_t to, unsigned measure)
{
    const double *a = cutting->points[from].counts[measure],
                 *b = cutting->points[to].counts[measure];
    return b[1] - a[1] - (b[0] - a[0]);
}

static double amount(const Cutting *cutting, size_t from, size_t to, unsigned measure,
                     unsigned side)
{
    return cutting->points[to].counts[measure][side] - cutting->points[from].counts[measure][side];
}

static double duration(const Cutting *cutting, size_t from, size_t to)
{
    return amount(cutting, from, to, IN_TIME, 0) + amount(cutting, from, to, IN_TIME, 1);
}

/* Above 1 or below -1 for a parting. */
static double weigh(const Cutting *cutting, size_t from, size_t to, unsigned measure)
{
    double more = gain(cutting, from, to, measure);
    return fabs(more) * LEAST_SHARE_OF_STRETCH > amount(cutting, from, to, measure, 0)
               ? more / cutting->least[measure]
               : 0;
}

static Parting describe(const Cutting *cutting, size_t from, size_t to)
{
    Parting parting = {.from = cutting->path[from], .to = cutting->path[to]};
    unsigned side = gain(cutting, from, to, IN_TIME) >= 0;
    for (unsigned n = 0; n < 2; n++)
        parting.misses[n] = llround(amount(cutting, from, to, IN_MISSES, n));
    parting.function =
        course_function(cutting->courses[side], parting.from.times[side], parting.to.times[side]);
    parting.weight =
        MAX(fabs(weigh(cutting, from, to, IN_TIME)), fabs(weigh(cutting, from, to, IN_MISSES)));
    return parting;
}

/* Whether it is more of the latest parting, after no more than a short pause. */
static bool goes_on(const Cutting *cutting, size_t from, size_t to, const Parting *next)
{
    if (!cutting->partings->len ||
        2 * duration(cutting, cutting->last_end, from) >
            duration(cutting, cutting->last_start, to) ||
        g_strcmp0(g_array_index(cutting->partings, Parting, cutting->partings->len - 1).function,
                  next->function) != 0)
        return false;
    for (unsigned measure = 0; measure < MEASURES; measure++)
        if (weigh(cutting, cutting->last_start, from, measure) * weigh(cutting, from, to, measure) <
            -1)
            return false;
    return true;
}

static void add_stretch(Cutting *cutting, size_t from, size_t to)
{
    Parting parting = describe(cutting, from, to);
    if (parting.weight < 1)
        return;
    if (goes_on(cutting, from, to, &parting)) {
        g_array_set_size(cutting->partings, cutting->partings->len - 1);
        parting = describe(cutting, from = cutting->last_start, to);
    }
    g_array_append_val(cutting->partings, parting);
    cutting->last_start = from;
    cutting->last_end = to;
}

/* Douglas and Peucker's method: cuts at the point that is furthest from the chord. */
static void cut(Cutting *cutting, size_t from, size_t to)
{
    size_t furthest = 0;
    double most = 0.5;
    for (size_t i = from + 1; i < to; i++) {
        double share = duration(cutting, from, i) / duration(cutting, from, to);
        double off = 0;
        for (unsigned measure = 0; measure < MEASURES; measure++)
            off +=
                fabs(gain(cutting, from, i, measure) - share * gain(cutting, from, to, measure)) /
                cutting->least[measure];
        if (off > most) {
            most = off;
            furthest = i;
        }
    }
    if (furthest) {
        cut(cutting, from, furthest);
        cut(cutting, furthest, to);
    } else {
        add_stretch(cutting, from, to);
    }
}

static int compare_weights(const void *left, const void *right)
{
    double a = ((const Parting *)left)->weight, b = ((const Parting *)right)->weight;
    return (a < b) - (a > b);
}

static int compare_starts(const void *left, const void *right)
{
    const uint64_t *a = ((const Parting *)left)->from.times,
                   *b = ((const Parting *)right)->from.times;
    return (a[0] + a[1] > b[0] + b[1]) - (a[0] + a[1] < b[0] + b[1]);
}

GArray *partings_new(Course *const courses[2], const Alignment *alignment, bool heeds_misses)
{
    const Moment *path = (const Moment *)alignment->path->data;
    size_t last = alignment->path->len - 1;
    g_autofree Point *points = g_new0(Point, last + 1);
    for (size_t i = 0; i <= last; i++) {
        for (unsigned side = 0; side < 2; side++) {
            double time = points[i].counts[IN_TIME][side] = (double)path[i].times[side];
            points[i].counts[IN_MISSES][side] = course_count(courses[side], COUNT_OF_MISSES, time);
        }
    }
    const double *misses = points[last].counts[IN_MISSES];
    double least_misses = MAX(MAX(misses[0], misses[1]) / LEAST_SHARE_OF_RUN, LEAST_MISSES);
    Cutting cutting = {.courses = courses,
                       .path = path,
                       .points = points,
                       .least = {(double)MAX(LEAST_STEPS * alignment->step, LEAST_TIME),
                                 heeds_misses ? least_misses : INFINITY},
                       .partings = g_array_new(FALSE, FALSE, sizeof(Parting))};
    cut(&cutting, 0, last);
    GArray *partings = cutting.partings;
    g_array_sort(partings, compare_weights);
    g_array_sort(g_array_set_size(partings, MIN(partings->len, MOST_PARTINGS)), compare_starts);
    for (unsigned i = 0; i < partings->len; i++) {
        Parting *parting = &g_array_index(partings, Parting, i);
        uint64_t slack = MIN(alignment->step, (parting->to.times[1] - parting->from.times[1]) / 2);
        parting->mark = course_mark_before(courses[1], parting->from.times[1] + slack);
    }
    return partings;
}
