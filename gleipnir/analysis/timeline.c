#include "analysis/timeline.h"

#include "analysis/simulation.h"

enum {
    MARKS_PER_BIN = MAX_MARKS / MAX_BINS - 1
};

static void merge_bins(Timeline *timeline)
{
    for (size_t i = 0; i < MAX_BINS / 2; i++) {
        Bin sum = timeline->bins[2 * i];
        const Bin *second = &timeline->bins[2 * i + 1];
        sum.instructions += second->instructions;
        sum.writes += second->writes;
        for (unsigned cache = 0; cache < MAX_CACHES; cache++)
            sum.misses[cache] += second->misses[cache];
        timeline->bins[i] = sum;
    }
    memset(timeline->bins + MAX_BINS / 2, 0, sizeof timeline->bins / 2);
    timeline->bin_width *= 2;
}

static void take_misses(Timeline *timeline, const Run *run, Bin *bin, size_t count)
{
    const Reference *references = timeline->missed_references;
    const MissMask *masks = timeline->missed_masks;
    unsigned caches = 0;
    for (size_t i = 0; i < count; i++) {
        timeline->missed_references[i] = run->references[timeline->missed[i].index];
        caches |= timeline->missed_masks[i] = run->misses[timeline->missed[i].index];
    }
    for (unsigned left = caches; left; left &= left - 1) {
        unsigned cache = __builtin_ctz(left);
        uint64_t misses = 0;
        for (size_t i = 0; i < count; i++)
            misses += masks[i] >> cache & 1;
        bin->misses[cache] += misses;
    }
    for (unsigned layer = 1; layer < timeline->layer_count; layer++) {
        unsigned cache = timeline->layer_caches[layer];
        size_t picked = 0;
        for (size_t i = 0; caches >> cache & 1 && i < count; i++) {
            timeline->data[picked] = timeline->missed[i];
            picked += masks[i] >> cache & (references[i].kind != REFERENCE_FETCH);
        }
        samples_offer(&timeline->layers[layer], run, timeline->time, timeline->data, picked);
    }
    Run missed = *run;
    missed.references = references;
    missed.misses = masks;
    missed.offsets = NULL;
    missed.count = count;
    timeline->next->take(timeline->next, &missed);
}

/* The only loop over every reference, so it has no branch. */
static void take_into_bin(Timeline *timeline, const Run *run, Bin *bin)
{
    const Reference *references = run->references;
    const MissMask *masks = run->misses;
    size_t accesses = 0, misses = 0, writes = 0, all = 0;
    for (size_t i = 0, count = run->count; i < count; i++) {
        unsigned kind = references[i].kind;
        all += references[i].count;
        timeline->missed[misses] = timeline->data[accesses] = (Pick){i, accesses};
        accesses += kind != REFERENCE_FETCH;
        writes += kind == REFERENCE_WRITE;
        misses += masks[i] != 0;
    }
    bin->instructions += all - accesses;
    bin->writes += writes;
    samples_offer(&timeline->layers[0], run, timeline->time, timeline->data, accesses);
    if (misses)
        take_misses(timeline, run, bin, misses);
    timeline->time += accesses;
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
        last->instructions += last[1].instructions;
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
