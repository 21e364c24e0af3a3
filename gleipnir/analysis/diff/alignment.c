/* The n-th mark of one text, or call of one function, is the same moment in both runs if they have
 * equally many. Between such anchors, dynamic time warping pairs the steps that are most alike. */
#include "analysis/diff/alignment.h"

#include <math.h>

enum {
    STEPS = COURSE_BINS / 2, /* in the longer run */
    FEATURES = 2 * NAME_BUCKETS,
    BAND_SHARE = 8
};

/* Skipping a step in each run costs just more than pairing the two most unlike ones. Where nothing
 * tells which to skip, the pull spreads the skips evenly. */
static const float SKIP_COST = 0.52F, PULL = 0.001F;

static Moment moment_at(const GArray *moments, size_t i)
{
    return g_array_index(moments, Moment, i);
}

static int compare_moments(const void *left, const void *right)
{
    const uint64_t *a = ((const Moment *)left)->times, *b = ((const Moment *)right)->times;
    unsigned side = a[0] == b[0];
    return (a[side] > b[side]) - (a[side] < b[side]);
}

/* How many come no later than the time. */
static size_t count_until(const GArray *moments, unsigned side, uint64_t time)
{
    size_t low = 0;
    for (size_t high = moments->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (moment_at(moments, middle).times[side] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Keeps the most that are in the same order in both runs. */
static void keep_longest_chain(GArray *moments)
{
    g_array_sort(moments, compare_moments);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(Moment)); /* by length */
    g_autofree size_t *places = g_new0(size_t, moments->len + 1);
    for (size_t i = 0; i < moments->len; i++) {
        places[i] = count_until(ends, 1, moment_at(moments, i).times[1]);
        g_array_set_size(ends, MAX(ends->len, places[i] + 1));
        g_array_index(ends, Moment, places[i]) = moment_at(moments, i);
    }
    for (size_t i = moments->len, left = ends->len; left && i--;)
        if (places[i] == left - 1)
            g_array_index(ends, Moment, --left) = moment_at(moments, i);
    g_array_append_vals(g_array_set_size(moments, 0), ends->data, ends->len);
}

static bool fits_between(const GArray *chain, Moment moment)
{
    return count_until(chain, 0, moment.times[0]) == count_until(chain, 1, moment.times[1]);
}

static void add_anchors(GArray *anchors, GHashTable *left, GHashTable *right, const GArray *fixed)
{
    GHashTableIter each;
    void *name, *value;
    for (g_hash_table_iter_init(&each, left); g_hash_table_iter_next(&each, &name, &value);) {
        const Landmark *a = value, *b = g_hash_table_lookup(right, name);
        for (unsigned i = 0; b && a->count == b->count && i < a->times->len; i++) {
            Moment moment = {
                {g_array_index(a->times, uint64_t, i), g_array_index(b->times, uint64_t, i)}};
            if (!fixed || fits_between(fixed, moment))
                g_array_append_val(anchors, moment);
        }
    }
    keep_longest_chain(anchors);
}

/* Marks come first: a call that contradicts them is no anchor. */
static GArray *find_anchors(Course *const courses[2], Alignment *alignment)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Moment));
    GArray *anchors = g_array_new(FALSE, FALSE, sizeof(Moment));
    add_anchors(marks, courses[0]->marks, courses[1]->marks, NULL);
    add_anchors(anchors, courses[0]->functions, courses[1]->functions, marks);
    alignment->mark_anchors = marks->len;
    alignment->call_anchors = anchors->len;
    g_array_sort(g_array_append_vals(anchors, marks->data, marks->len), compare_moments);
    return anchors;
}

/* One run between two anchors, in equal steps. */
typedef struct {
    uint64_t start, length;
    size_t count;
    float (*features)[FEATURES];
} Leg;

static uint64_t time_in(const Leg *leg, size_t step)
{
    return leg->start + leg->length * step / leg->count;
}

static void describe_steps(Leg *leg, const Course *course)
{
    leg->features = g_malloc_n(leg->count, sizeof *leg->features);
    for (size_t i = 0; i < leg->count; i++) {
        double from = (double)time_in(leg, i), to = (double)time_in(leg, i + 1);
        for (unsigned n = 0; n < FEATURES; n++)
            leg->features[i][n] =
                (float)((course_count(course, n, to) - course_count(course, n, from)) /
                        MAX(to - from, 1));
    }
}

/* From 0 to 1, in their code or else their data. */
static float unlikeness(const float *a, const float *b)
{
    float most = 0;
    for (unsigned part = 0; part < FEATURES; part += NAME_BUCKETS) {
        float apart = 0, sum = 0.01F;
        for (unsigned n = part; n < part + NAME_BUCKETS; n++) {
            apart += fabsf(a[n] - b[n]);
            sum += a[n] + b[n];
        }
        most = MAX(most, apart / sum);
    }
    return most;
}

/* Which runs a move advances. */
enum {
    LEFT = 1,
    RIGHT = 2
};

/* For each cell of the band, the last move of the cheapest way there. */
static uint8_t *warp(const Leg *left, const Leg *right)
{
    size_t n = left->count, m = right->count;
    size_t reach = MAX(n, m) - MIN(n, m) + MAX(n, m) / BAND_SHARE + 2;
    uint8_t *moves = g_new0(uint8_t, (n + 1) * (m + 1));
    g_autofree float *costs = g_new0(float, 2 * (m + 1));
    for (size_t i = 0; i <= n; i++) {
        float *row = costs + i % 2 * (m + 1), *above = costs + (i + 1) % 2 * (m + 1);
        size_t middle = i * m / n;
        for (size_t j = !i; j <= m; j++)
            row[j] = INFINITY;
        for (size_t j = MAX(middle - MIN(middle, reach), !i); j <= MIN(middle + reach, m); j++) {
            float apart = unlikeness(left->features[i - !!i], right->features[j - !!j]);
            float ways[] = {[LEFT] = i ? above[j] + SKIP_COST : INFINITY,
                            [RIGHT] = j ? row[j - 1] + SKIP_COST : INFINITY,
                            [LEFT | RIGHT] = i && j ? above[j - 1] + apart : INFINITY};
            uint8_t move = ways[LEFT] <= ways[RIGHT] ? LEFT : RIGHT;
            move = ways[move] < ways[LEFT | RIGHT] ? move : LEFT | RIGHT;
            moves[i * (m + 1) + j] = move;
            row[j] = ways[move] + PULL * fabsf((float)i / (float)n - (float)j / (float)m);
        }
    }
    return moves;
}

static void extend(Alignment *alignment, Course *const courses[2], Moment to)
{
    GArray *path = alignment->path;
    Moment from = moment_at(path, path->len - 1);
    Leg legs[2];
    for (unsigned side = 0; side < 2; side++) {
        uint64_t length = to.times[side] - from.times[side];
        legs[side] =
            (Leg){from.times[side], length, (length + alignment->step / 2) / alignment->step, NULL};
    }
    size_t i = legs[0].count, j = legs[1].count;
    if (i && j && i + j > 2) {
        describe_steps(&legs[0], courses[0]);
        describe_steps(&legs[1], courses[1]);
        g_autofree uint8_t *moves = warp(&legs[0], &legs[1]);
        for (unsigned place = path->len; i || j;) {
            g_array_insert_vals(path, place,
                                &(Moment){{time_in(&legs[0], i), time_in(&legs[1], j)}}, 1);
            uint8_t move = moves[i * (legs[1].count + 1) + j];
            i -= !!(move & LEFT);
            j -= !!(move & RIGHT);
        }
        g_free(legs[0].features);
        g_free(legs[1].features);
    } else if (legs[0].length || legs[1].length) {
        g_array_append_val(path, to);
    }
}

Alignment alignment_new(Course *const courses[2])
{
    Alignment alignment = {.path = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Moment)), 1),
                           .step = MAX(courses[0]->time, courses[1]->time) / STEPS + 1};
    g_autoptr(GArray) anchors = find_anchors(courses, &alignment);
    for (size_t i = 0; i < anchors->len; i++)
        extend(&alignment, courses, moment_at(anchors, i));
    extend(&alignment, courses, (Moment){{courses[0]->time, courses[1]->time}});
    return alignment;
}

void alignment_deinit(Alignment *alignment)
{
    g_clear_pointer(&alignment->path, g_array_unref);
}
