/* Counts over time, and the miss-ratio curves. */
#include "report/sections.h"

static json_t *column_of(const Timeline *timeline, const uint64_t *first)
{
    uint64_t values[MAX_BINS];
    for (size_t bin = 0; bin < timeline_bins(timeline); bin++)
        memcpy(&values[bin], (const char *)first + bin * sizeof(Bin), sizeof *values);
    return counts_json(values, timeline_bins(timeline));
}

static json_t *by_variable(const Report *report, const Timeline *timeline, const Samples *samples)
{
    uint64_t values[COLOURED_GROUPS + 1][MAX_BINS] = {0};
    uint32_t coloured = coloured_count(report->variables);
    unsigned shift = __builtin_ctzll(timeline->bin_width);
    for (const Sample *at = samples->rows; at < samples->rows + samples->count; at++)
        values[variable_place(report, at->owner, coloured)][at->time >> shift]++;
    json_t *stacks = json_array();
    for (unsigned place = 0; place < coloured + 1; place++)
        json_array_append_new(stacks, counts_json(values[place], timeline_bins(timeline)));
    return stacks;
}

static json_t *layers_of(const Report *report, const Timeline *timeline)
{
    json_t *layers = json_array();
    for (unsigned i = 0; i < timeline->layer_count; i++) {
        const Samples *samples = &timeline->layers[i];
        const char *cache = report->config->caches[timeline->layer_caches[i]].name;
        json_array_append_new(
            layers, json_pack("{so sI so}", "name",
                              i ? json_sprintf("%s misses", cache) : json_string("accesses"),
                              "weight", (json_int_t)samples->weight, "byVariable",
                              by_variable(report, timeline, samples)));
    }
    return layers;
}

static json_t *marks_of(const Timeline *timeline)
{
    json_t *marks = json_array();
    for (unsigned i = 0; i < timeline->marks->len; i++) {
        const Mark *mark = &g_array_index(timeline->marks, Mark, i);
        json_array_append_new(marks, json_pack("[I o I]", (json_int_t)mark->time,
                                               name_json(mark->text), (json_int_t)mark->count));
    }
    return marks;
}

static json_t *windows_of(const Reuse *reuse)
{
    json_t *list = json_array();
    const GArray *windows = reuse_windows(reuse);
    for (unsigned i = 0; reuse_check(reuse, NULL) && i < windows->len; i++) {
        const ReuseWindow *window = &g_array_index(windows, ReuseWindow, i);
        json_array_append_new(
            list, counts_json((uint64_t[]){window->end, window->lines, window->footprint}, 3));
    }
    return list;
}

json_t *timeline_section(const Report *report)
{
    const Timeline *timeline = report->findings->observers->timeline;
    json_t *misses = json_array();
    for (unsigned cache = 0; cache < report->config->count; cache++)
        json_array_append_new(misses, column_of(timeline, &timeline->bins->misses[cache]));
    return json_pack("{sI sI so so so so so}", "end", (json_int_t)timeline->time, "binWidth",
                     (json_int_t)timeline->bin_width, "writes",
                     column_of(timeline, &timeline->bins->writes), "misses", misses, "layers",
                     layers_of(report, timeline), "marks", marks_of(timeline), "windows",
                     windows_of(report->findings->observers->reuse));
}

/* Block counts also hold the masked accesses that did not happen, so times are scaled to fit. */
json_t *phases_section(const Report *report)
{
    const Phases *phases = report->findings->phases;
    if (!phases)
        return json_null();
    json_t *functions = json_array();
    for (unsigned phase = 0; phase < phases->count; phase++) {
        g_autofree char *text = phase_spell_functions(phases, phase);
        json_array_append_new(functions, text_json(text));
    }
    uint32_t count = phases->intervals->count;
    g_autofree uint64_t *ends = intervals_accesses_so_far(phases->intervals);
    double scale =
        (double)report->findings->observers->timeline->time / (double)MAX(ends[count - 1], 1);
    json_t *stretches = json_array();
    for (uint32_t i = 0; i < count; i++) {
        uint64_t stretch[] = {(uint64_t)((double)ends[i] * scale), phases->of_interval[i]};
        if (i + 1 == count || phases->of_interval[i + 1] != stretch[1])
            json_array_append_new(stretches, counts_json(stretch, 2));
    }
    return json_pack("{so so}", "functions", functions, "stretches", stretches);
}

/* Frees the curve. */
static json_t *curve_json(ReuseCurve *curve, int place)
{
    json_t *points = json_array();
    for (unsigned i = 0; i < curve->points->len; i++) {
        const CurvePoint *point = &g_array_index(curve->points, CurvePoint, i);
        json_array_append_new(points, counts_json((uint64_t[]){point->lines, point->misses}, 2));
    }
    json_t *json = json_pack("{si sI so}", "variable", place, "accesses",
                             (json_int_t)curve->accesses, "points", points);
    reuse_curve_free(curve);
    return json;
}

json_t *curves_section(const Report *report)
{
    const Reuse *reuse = report->findings->observers->reuse;
    g_autoptr(GError) error = NULL;
    json_t *list = json_array();
    if (reuse_check(reuse, &error)) {
        json_array_append_new(list, curve_json(reuse_total_curve(reuse), -1));
        for (uint32_t group = 0; group < reuse_group_count(reuse); group++) {
            uint32_t place =
                variable_place(report, reuse_group(reuse, group)->owner, COLOURED_GROUPS);
            if (place < coloured_count(report->variables))
                json_array_append_new(list,
                                      curve_json(reuse_group_curve(reuse, group), (int)place));
        }
    }
    return json_pack("{so so}", "list", list, "problem", text_json(error ? error->message : NULL));
}
