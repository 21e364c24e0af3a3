#include "analysis/reuse.h"

/* By distance. */
typedef struct {
    uint64_t counts[SEATS];
} NearCounts;

struct Reuse {
    Stage stage;
    Stage *next;
    ReuseOptions options;

    Front front;
    uint64_t order;
    /* The stack takes these together, so that its cache misses overlap. */
    Entrant entrants[MAX_ENTRANTS];
    size_t entrant_count;
    ReuseStack *stack;
    bool is_full;

    Groups *groups;
    GArray *owner_groups;
    GArray *near;       /* NearCounts of each owner, until the end */
    GArray *histograms; /* of each group */
    uint32_t carried; /* the greatest distance so far of an access whose last entrant is to come */

    uint64_t accesses;
    /* The length of the trace is not known, so windows are kept for every doubling of their length,
     * each with a mark in the stack. */
    GArray *windows[STACK_MARKS];
    unsigned doublings; /* the fewest that have not given too many windows */
};

/* In place of the owner, for each entrant of an access but the last. */
#define GOES_ON UINT32_MAX

static void meet(Stage *stage, const Owners *owners)
{
    Reuse *reuse = (Reuse *)stage;
    if (!reuse->groups)
        reuse->groups = groups_new(owners, reuse->options.trait);
    for (uint32_t owner = reuse->owner_groups->len; owner < owners->count; owner++) {
        uint32_t group =
            owners->rows[owner].kind == REFERENCE_FETCH ? 0 : groups_of(reuse->groups, owner);
        g_array_append_val(reuse->owner_groups, group);
    }
    g_array_set_size(reuse->near, owners->count);
    g_array_set_size(reuse->histograms, groups_count(reuse->groups));
    stage_meet(reuse->next, owners);
}

static Histogram *histogram_of(const Reuse *reuse, uint32_t owner)
{
    return &g_array_index(reuse->histograms, Histogram,
                          g_array_index(reuse->owner_groups, uint32_t, owner));
}

static void count_entrants(Reuse *reuse)
{
    uint32_t distances[MAX_ENTRANTS];
    size_t count = reuse->entrant_count;
    reuse->entrant_count = 0;
    reuse->is_full =
        reuse->is_full || !reuse_stack_follow(reuse->stack, reuse->entrants, count, distances);
    if (reuse->is_full)
        return;
    unsigned precision = reuse->options.precision;
    uint32_t distance = reuse->carried;
    for (size_t i = 0; i < count; i++) {
        uint32_t owner = reuse->entrants[i].owner;
        distance = MAX(distance, distances[i]);
        if (G_UNLIKELY(owner == GOES_ON))
            continue;
        histogram_add(histogram_of(reuse, owner), distance, precision, 1);
        distance = 0;
    }
    reuse->carried = distance;
}

/* Returns the line's distance, or SEATS if it has become the last entrant. */
__attribute__((always_inline)) static inline unsigned touch(Reuse *reuse, uint64_t *order,
                                                            uint64_t line, uint32_t owner)
{
    uint64_t key = key_of(line);
    if (front_find(&reuse->front, *order, key))
        return front_raise(&reuse->front, order, key);
    if (G_UNLIKELY(reuse->entrant_count == MAX_ENTRANTS))
        count_entrants(reuse);
    unsigned seat = front_admit(&reuse->front, order, key);
    reuse->entrants[reuse->entrant_count++] = (Entrant){line, seat, owner};
    return SEATS;
}

static unsigned touch_several(Reuse *reuse, uint64_t line, uint64_t bytes, uint32_t owner)
{
    unsigned greatest = 0;
    for (uint64_t done = 0; done < bytes; done += reuse->options.line) {
        unsigned distance = touch(reuse, &reuse->order, line++, GOES_ON);
        greatest = MAX(greatest, distance);
    }
    if (greatest == SEATS)
        reuse->entrants[reuse->entrant_count - 1].owner = owner;
    return greatest;
}

/* Returns the number of data accesses. */
__attribute__((always_inline)) static inline size_t
take_with_line(Reuse *reuse, const Reference *references, size_t count, uint64_t line_bytes)
{
    NearCounts *near = (NearCounts *)reuse->near->data;
    uint64_t order = reuse->order;
    size_t accesses = count;
    for (const Reference *at = references; at < references + count; at++) {
        if (at->kind == REFERENCE_FETCH) {
            accesses--;
            continue;
        }
        uint64_t line = at->address / line_bytes;
        uint64_t reach = at->address % line_bytes + at->size;
        unsigned distance;
        if (G_LIKELY(reach <= line_bytes)) {
            distance = touch(reuse, &order, line, at->owner);
        } else {
            reuse->order = order;
            distance = touch_several(reuse, line, reach, at->owner);
            order = reuse->order;
        }
        if (distance < SEATS)
            near[at->owner].counts[distance]++;
    }
    reuse->order = order;
    count_entrants(reuse);
    return accesses;
}

/* The usual line gets a loop without a division. */
static size_t take_references(Reuse *reuse, const Reference *references, size_t count)
{
    return reuse->options.line == USUAL_REUSE_LINE
               ? take_with_line(reuse, references, count, USUAL_REUSE_LINE)
               : take_with_line(reuse, references, count, reuse->options.line);
}

static void end_window(Reuse *reuse, unsigned doublings)
{
    ReuseWindow window = {reuse->accesses,
                          reuse_stack_mark(reuse->stack, &reuse->front, reuse->order, doublings),
                          reuse_stack_height(reuse->stack)};
    if (window.lines)
        g_array_append_val(reuse->windows[doublings], window);
}

static void drop_excess_windows(Reuse *reuse)
{
    while (reuse->windows[reuse->doublings]->len > reuse->options.most_windows)
        g_array_set_size(reuse->windows[reuse->doublings++], 0);
}

static void end_due_windows(Reuse *reuse)
{
    unsigned most = __builtin_ctzll(reuse->accesses / reuse->options.window);
    for (unsigned doublings = reuse->doublings; doublings <= most; doublings++)
        end_window(reuse, doublings);
    drop_excess_windows(reuse);
}

static void take(Stage *stage, const Run *run)
{
    Reuse *reuse = (Reuse *)stage;
    for (size_t done = 0; done < run->count && !reuse->is_full;) {
        uint64_t window = reuse->options.window << reuse->doublings;
        uint64_t left = window - reuse->accesses % window;
        size_t count = MIN(run->count - done, left);
        size_t accesses = take_references(reuse, run->references + done, count);
        done += count;
        reuse->accesses += accesses;
        if (accesses == left && !reuse->is_full)
            end_due_windows(reuse);
    }
    if (reuse->next)
        reuse->next->take(reuse->next, run);
}

static void note(Stage *stage, const Milestone *milestone)
{
    stage_note(((Reuse *)stage)->next, milestone);
}

static void finish(Stage *stage)
{
    Reuse *reuse = (Reuse *)stage;
    for (unsigned doublings = reuse->doublings; doublings < STACK_MARKS && !reuse->is_full;
         doublings++)
        end_window(reuse, doublings);
    drop_excess_windows(reuse);
    for (uint32_t owner = 0; owner < reuse->near->len; owner++) {
        const uint64_t *counts = g_array_index(reuse->near, NearCounts, owner).counts;
        for (unsigned distance = 0; distance < SEATS; distance++)
            if (counts[distance])
                histogram_add(histogram_of(reuse, owner), distance, reuse->options.precision,
                              counts[distance]);
    }
    stage_finish(reuse->next);
}

Reuse *reuse_new(const ReuseOptions *options, Stage *next)
{
    Reuse *reuse = g_new(Reuse, 1);
    *reuse = (Reuse){.stage = {meet, take, note, finish},
                     .next = next,
                     .options = *options,
                     .order = FIRST_ORDER,
                     .stack = reuse_stack_new(),
                     .near = g_array_new(FALSE, TRUE, sizeof(NearCounts)),
                     .owner_groups = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     .histograms = g_array_new(FALSE, TRUE, sizeof(Histogram))};
    front_init(&reuse->front);
    g_array_set_clear_func(reuse->histograms, (GDestroyNotify)histogram_deinit);
    for (unsigned i = 0; i < STACK_MARKS; i++)
        reuse->windows[i] = g_array_new(FALSE, FALSE, sizeof(ReuseWindow));
    return reuse;
}

void reuse_free(Reuse *reuse)
{
    for (unsigned i = 0; i < STACK_MARKS; i++)
        g_array_unref(reuse->windows[i]);
    g_array_unref(reuse->histograms);
    g_array_unref(reuse->near);
    g_array_unref(reuse->owner_groups);
    g_clear_pointer(&reuse->groups, groups_free);
    reuse_stack_free(reuse->stack);
    g_free(reuse);
}

Stage *reuse_stage(Reuse *reuse)
{
    return &reuse->stage;
}

bool reuse_check(const Reuse *reuse, GError **error)
{
    if (reuse->is_full)
        g_set_error(
            error, G_FILE_ERROR, G_FILE_ERROR_NOMEM,
            "the data is spread over more than %d blocks of %d lines, which is the limit for "
            "reuse distances. Choose a longer line",
            MAX_STACK_LINES / STACK_BLOCK_LINES, STACK_BLOCK_LINES);
    return !reuse->is_full;
}

uint32_t reuse_group_count(const Reuse *reuse)
{
    return reuse->histograms->len;
}

const Group *reuse_group(const Reuse *reuse, uint32_t group)
{
    return groups_get(reuse->groups, group);
}

ReuseCurve *reuse_group_curve(const Reuse *reuse, uint32_t group)
{
    return reuse_curve_new(&g_array_index(reuse->histograms, Histogram, group),
                           reuse->options.precision);
}

ReuseCurve *reuse_total_curve(const Reuse *reuse)
{
    Histogram sum = {0};
    for (uint32_t group = 0; group < reuse->histograms->len; group++)
        histogram_merge(&sum, &g_array_index(reuse->histograms, Histogram, group));
    ReuseCurve *curve = reuse_curve_new(&sum, reuse->options.precision);
    histogram_deinit(&sum);
    return curve;
}

uint32_t reuse_footprint(const Reuse *reuse)
{
    return reuse_stack_height(reuse->stack);
}

const GArray *reuse_windows(const Reuse *reuse)
{
    return reuse->windows[reuse->doublings];
}
