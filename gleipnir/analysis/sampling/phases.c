#include "analysis/sampling/phases.h"

#include <math.h>

enum {
    LEAST_LISTED_PERCENT = 5
};

GRand *seeded_random(uint64_t seed)
{
    return g_rand_new_with_seed_array((const guint32[]){seed, seed >> 32}, 2);
}

/* A random projection of the basic-block vector. The square roots of the shares have unit length,
 * so that distances mean the same in a program of ten hot blocks as in one of ten thousand. */
static Point project(const Interval *interval, const Tables *tables, const uint32_t *signs)
{
    /* Four dimensions at a time. */
    static const float directions[16][4] = {
        {1, 1, 1, 1},   {-1, 1, 1, 1},   {1, -1, 1, 1},   {-1, -1, 1, 1},
        {1, 1, -1, 1},  {-1, 1, -1, 1},  {1, -1, -1, 1},  {-1, -1, -1, 1},
        {1, 1, 1, -1},  {-1, 1, 1, -1},  {1, -1, 1, -1},  {-1, -1, 1, -1},
        {1, 1, -1, -1}, {-1, 1, -1, -1}, {1, -1, -1, -1}, {-1, -1, -1, -1}};
    Point point = {0};
    float total = 0;
    for (ExitCount at = exit_counts(interval->counts); exit_counts_next(&at);) {
        /* The later rounds of a `rep` instruction count as none, but are work. */
        float work = (float)at.count * (float)MAX(tables->exits.rows[at.exit].instruction_count, 1);
        float length = sqrtf(work);
        total += work;
        for (unsigned d = 0; d < DIMENSIONS; d += 4)
            for (unsigned i = 0; i < 4; i++)
                point.at[d + i] += length * directions[signs[at.exit] >> d & 15][i];
    }
    for (unsigned d = 0; d < DIMENSIONS; d++)
        point.at[d] /= sqrtf(MAX(total, 1) * DIMENSIONS);
    return point;
}

Phases *phases_find(const Intervals *intervals, unsigned most, uint64_t seed)
{
    const Tables *tables = intervals->tables;
    g_autoptr(GRand) random = seeded_random(seed);
    g_autofree uint32_t *signs = g_new(uint32_t, tables->exits.count);
    for (ExitId exit = 0; exit < tables->exits.count; exit++)
        signs[exit] = g_rand_int(random);
    g_autofree Point *points = g_new(Point, intervals->count);
    for (uint32_t i = 0; i < intervals->count; i++)
        points[i] = project(&intervals->rows[i], tables, signs);

    Phases *phases = g_new0(Phases, 1);
    phases->intervals = intervals;
    phases->of_interval = g_new(uint8_t, intervals->count);
    uint32_t central[MAX_PHASES];
    phases->count =
        find_clusters(points, intervals->count, most, random, phases->of_interval, central);
    for (uint32_t i = 0; i < intervals->count; i++) {
        Phase *phase = &phases->rows[phases->of_interval[i]];
        phase->intervals++;
        phase->instructions += intervals->rows[i].end - intervals->rows[i].start;
        phase->representative = central[phases->of_interval[i]];
    }
    return phases;
}

void phases_free(Phases *phases)
{
    g_free(phases->of_interval);
    g_free(phases);
}

/* By row of the functions. The caller frees it. */
static uint64_t *count_by_function(const Phases *phases, unsigned phase)
{
    const Intervals *intervals = phases->intervals;
    const Tables *tables = intervals->tables;
    g_autofree uint64_t *taken = g_new0(uint64_t, tables->exits.count);
    for (uint32_t i = 0; i < intervals->count; i++)
        for (ExitCount at = exit_counts(intervals->rows[i].counts);
             phases->of_interval[i] == phase && exit_counts_next(&at);)
            taken[at.exit] += at.count;
    uint64_t *instructions = g_new0(uint64_t, tables->functions.count);
    for (ExitId id = 1; id < tables->exits.count; id++) {
        const Exit *exit = &tables->exits.rows[id];
        const Step *steps = &tables->steps.rows[tables->blocks.rows[exit->block].first_step];
        for (uint32_t i = 0; taken[id] && i < exit->step_count; i++)
            instructions[tables->instructions.rows[steps[i].instruction].function] +=
                taken[id] * count_instructions(&steps[i], 1);
    }
    return instructions;
}

char *phase_spell_functions(const Phases *phases, unsigned phase)
{
    const Tables *tables = phases->intervals->tables;
    g_autofree uint64_t *instructions = count_by_function(phases, phase);
    GString *text = g_string_new(NULL);
    for (unsigned listed = 0; listed < PHASE_FUNCTIONS; listed++) {
        uint32_t top = 0;
        for (uint32_t i = 1; i < tables->functions.count; i++)
            top = instructions[i] > instructions[top] ? i : top;
        double percent =
            100.0 * (double)instructions[top] / (double)MAX(phases->rows[phase].instructions, 1);
        if (listed && percent < LEAST_LISTED_PERCENT)
            break;
        StringId name = tables->functions.rows[top].name;
        g_string_append_printf(text, "%s%s %.0f%%", listed ? ", " : "",
                               name ? tables_string(tables, name) : "???", percent);
        instructions[top] = 0;
    }
    return g_string_free(text, FALSE);
}
