#include "analysis/timeline.h"

#include <emmintrin.h>

#include "analysis/simulation.h"

enum {
    MARKS_PER_BIN = MAX_MARKS / MAX_BINS - 1,
    STRETCH = 64,
    LANES = 16
};

static void merge_bins(Timeline *timeline)
{
    for (size_t i = 0; i < MAX_BINS / 2; i++) {
        Bin sum = timeline->bins[2 * i];
        const Bin *second = &timeline->bins[2 * i + 1];
        sum.writes += second->writes;
        for (unsigned cache = 0; cache < MAX_CACHES; cache++)
            sum.misses[cache] += second->misses[cache];
        timeline->bins[i] = sum;
    }
    memset(timeline->bins + MAX_BINS / 2, 0, sizeof timeline->bins / 2);
    timeline->bin_width *= 2;
}

/* A bit for each reference of a stretch. */
typedef struct {
    uint64_t fetches;
    uint64_t writes;
    uint64_t hits;
} Sorted;

_Static_assert(sizeof(Reference) == 16 && offsetof(Reference, count) == 15, "see kinds_of_four()");

/* The last two bytes of each, whose lowest bits are its kind. */
static inline __m128i kinds_of_four(const Reference *four)
{
    const __m128i *rows = (const __m128i *)four;
    __m128i first = _mm_unpackhi_epi32(_mm_loadu_si128(rows), _mm_loadu_si128(rows + 1));
    __m128i second = _mm_unpackhi_epi32(_mm_loadu_si128(rows + 2), _mm_loadu_si128(rows + 3));
    return _mm_srai_epi32(_mm_unpackhi_epi64(first, second), 16);
}

static inline uint64_t lanes_equal_to(__m128i bytes, char value)
{
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(value)));
}

/* This is all that is done for every reference. */
static inline Sorted sort_stretch(const Reference *references, const MissMask *masks, size_t count)
{
    Sorted sorted = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const Reference *at = references + i;
        __m128i low = _mm_packs_epi32(kinds_of_four(at), kinds_of_four(at + 4));
        __m128i high = _mm_packs_epi32(kinds_of_four(at + 8), kinds_of_four(at + 12));
        __m128i kinds = _mm_packus_epi16(low & _mm_set1_epi16(3), high & _mm_set1_epi16(3));
        __m128i misses = _mm_packs_epi16(_mm_loadu_si128((const __m128i *)(masks + i)),
                                         _mm_loadu_si128((const __m128i *)(masks + i) + 1));
        sorted.fetches |= lanes_equal_to(kinds, REFERENCE_FETCH) << i;
        sorted.writes |= lanes_equal_to(kinds, REFERENCE_WRITE) << i;
        sorted.hits |= lanes_equal_to(misses, 0) << i;
    }
    for (; i < count; i++) {
        sorted.fetches |= (uint64_t)(references[i].kind == REFERENCE_FETCH) << i;
        sorted.writes |= (uint64_t)(references[i].kind == REFERENCE_WRITE) << i;
        sorted.hits |= (uint64_t)!masks[i] << i;
    }
    return sorted;
}

/* Adds them to the `count` that are waiting, and returns the new count. */
static size_t gather_misses(Timeline *timeline, const Stretch *stretch, const MissMask *masks,
                            uint64_t missed, size_t count)
{
    unsigned first = timeline->layer_caches[1];
    unsigned last = timeline->layer_caches[2];
    uint64_t in_first = 0;
    uint64_t in_last = 0;
    for (; missed; missed &= missed - 1) {
        unsigned at = __builtin_ctzll(missed);
        uint64_t mask = masks[at];
        timeline->missed_references[count] = stretch->references[at];
        timeline->missed_masks[count++] = mask;
        in_first |= (mask >> first & 1) << at;
        in_last |= (mask >> last & 1) << at;
    }
    samples_offer(&timeline->layers[1], stretch, in_first & stretch->data);
    if (in_last && timeline->layer_count == MAX_LAYERS)
        samples_offer(&timeline->layers[2], stretch, in_last & stretch->data);
    return count;
}

static void pass_misses_on(Timeline *timeline, const Run *run, Bin *bin, size_t count)
{
    /* A lane for each cache. A run is too short to overflow one. */
    typedef uint16_t ByCache __attribute__((vector_size(sizeof(__m128i))));
    const ByCache bits = {1, 2, 4, 8, 16, 32, 64, 128};
    ByCache low = {0};
    ByCache high = {0};
    for (size_t i = 0; i < count; i++) {
        ByCache mask = (ByCache){0} + timeline->missed_masks[i];
        low -= (ByCache)((mask & bits) == bits);
        high -= (ByCache)((mask >> 8 & bits) == bits);
    }
    for (unsigned cache = 0; cache < MAX_CACHES / 2; cache++) {
        bin->misses[cache] += low[cache];
        bin->misses[cache + MAX_CACHES / 2] += high[cache];
    }
    Run missed = *run;
    missed.references = timeline->missed_references;
    missed.misses = timeline->missed_masks;
    missed.offsets = NULL;
    missed.count = count;
    timeline->next->take(timeline->next, &missed);
}

static void take_into_bin(Timeline *timeline, const Run *run, Bin *bin)
{
    size_t misses = 0;
    for (size_t done = 0; done < run->count; done += STRETCH) {
        size_t count = MIN(run->count - done, STRETCH);
        uint64_t all = UINT64_MAX >> (STRETCH - count);
        Sorted sorted = sort_stretch(run->references + done, run->misses + done, count);
        Stretch stretch = {run->references + done, run->offsets + done, timeline->time,
                           all & ~sorted.fetches};
        timeline->time += count_bits(stretch.data);
        bin->writes += count_bits(sorted.writes);
        samples_offer(&timeline->layers[0], &stretch, stretch.data);
        if (sorted.hits != all)
            misses =
                gather_misses(timeline, &stretch, run->misses + done, all & ~sorted.hits, misses);
    }
    if (misses)
        pass_misses_on(timeline, run, bin, misses);
}

static void take(Stage *stage, const Run *run)
{
    Timeline *timeline = (Timeline *)stage;
    Run part = *run;
    for (size_t done = 0; done < run->count; done += part.count) {
        if (timeline->time == MAX_BINS * timeline->bin_width)
            merge_bins(timeline);
        uint64_t width = timeline->bin_width;
        part.references = run->references + done;
        part.offsets = run->offsets + done;
        part.misses = run->misses + done;
        part.count = MIN(run->count - done, width - timeline->time % width);
        take_into_bin(timeline, &part, &timeline->bins[timeline->time / width]);
    }
}

/* Keeps a few different texts in each bin. */
static void merge_marks(Timeline *timeline)
{
    Mark *marks = (Mark *)timeline->marks->data;
    unsigned kept = 0;
    unsigned first_in_bin = 0;
    for (unsigned i = 0; i < timeline->marks->len; i++) {
        Mark mark = marks[i];
        if (mark.time / timeline->bin_width != marks[first_in_bin].time / timeline->bin_width)
            first_in_bin = kept;
        unsigned same = first_in_bin;
        while (same < kept && strcmp(marks[same].text, mark.text) != 0)
            same++;
        if (same == kept && kept - first_in_bin < MARKS_PER_BIN)
            marks[kept++] = mark;
        else
            marks[MIN(same, kept - 1)].count += mark.count;
    }
    g_array_set_size(timeline->marks, kept);
}

static void note(Stage *stage, const Milestone *milestone)
{
    Timeline *timeline = (Timeline *)stage;
    if (milestone->kind != MILESTONE_MARK)
        return;
    if (timeline->marks->len == MAX_MARKS)
        merge_marks(timeline);
    g_array_append_vals(timeline->marks, &(Mark){timeline->time, milestone->text, 1}, 1);
}

static void meet(Stage *stage, const Owners *owners)
{
    stage_meet(((Timeline *)stage)->next, owners);
}

/* Fetches after the last access may have begun a bin that has no time. */
static void finish(Stage *stage)
{
    Timeline *timeline = (Timeline *)stage;
    unsigned count = timeline_bins(timeline);
    if (count && count < MAX_BINS) {
        Bin *last = &timeline->bins[count - 1];
        for (unsigned cache = 0; cache < MAX_CACHES; cache++)
            last->misses[cache] += last[1].misses[cache];
    }
    stage_finish(timeline->next);
}

Timeline *timeline_new(const HierarchyConfig *config, size_t most_samples, Stage *next)
{
    Timeline *timeline = g_new0(Timeline, 1);
    timeline->stage = (Stage){meet, take, note, finish};
    timeline->next = next;
    timeline->bin_width = 1;
    timeline->marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    timeline->layer_caches[1] = first_data_cache(config);
    timeline->layer_count = 2;
    for (unsigned i = timeline->layer_caches[1] + 1; i < config->count; i++) {
        if (cache_holds(&config->caches[i], false) && !config->caches[i].is_tlb) {
            timeline->layer_caches[2] = i;
            timeline->layer_count = 3;
        }
    }
    for (unsigned layer = 0; layer < timeline->layer_count; layer++)
        samples_init(&timeline->layers[layer], most_samples);
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    for (unsigned layer = 0; layer < timeline->layer_count; layer++)
        samples_deinit(&timeline->layers[layer]);
    g_array_unref(timeline->marks);
    g_free(timeline);
}
