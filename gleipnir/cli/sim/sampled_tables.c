#include "cli/sim/sampled_tables.h"

#include <math.h>

#include "analysis/sampling/rows.h"
#include "cli/spelling.h"

typedef struct {
    const Sim *sim;
    const View *view;
    const HierarchyConfig *config;
    const Sampler *sampler;
    SampledRows *rows;
    bool has_rows; /* beyond the total */
} Sheet;

static Standing standing_in(const SampledRow *row, unsigned cache)
{
    return (Standing){.accesses = sum_of_kinds(row->levels[cache].accesses),
                      .misses = sum_of_kinds(row->levels[cache].misses),
                      .stalls = row->stalls.value};
}

static Standing standing_of(const void *row, void *sheet)
{
    return standing_in(row, ((const Sheet *)sheet)->view->cache);
}

static int compare_names(const void *one, const void *other, void *sheet)
{
    return grouping_compare_names(((Sheet *)sheet)->rows->grouping,
                                  ((const SampledRow *)one)->owner,
                                  ((const SampledRow *)other)->owner);
}

static void set_rounded(json_t *row, const char *key, double value, bool is_known)
{
    json_object_set_new(row, key, is_known ? json_integer(llround(MAX(value, 0))) : json_null());
}

/* Three digits are all that an estimate has. `round` is round, floor or ceil. */
static double to_three_digits(double value, double (*round)(double))
{
    double unit = pow(10, MAX(floor(log10(MAX(value, 1))) - 2, 0));
    return round(value / unit) * unit;
}

static void set_figure(const Sheet *sheet, json_t *row, const char *key, Figure figure)
{
    if (sheet->view->is_for_people) {
        set_rounded(row, key, to_three_digits(figure.value, round), !figure.is_cold);
        set_rounded(row, "at least", to_three_digits(figure.low, floor), true);
        set_rounded(row, "at most", to_three_digits(figure.high, ceil), true);
        return;
    }
    g_autofree char *low = g_strconcat(key, "_low", NULL);
    g_autofree char *high = g_strconcat(key, "_high", NULL);
    set_rounded(row, key, figure.value, !figure.is_cold);
    set_rounded(row, low, floor(figure.low), true);
    set_rounded(row, high, ceil(figure.high), true);
}

/* Below the first level, the accesses are the misses above. */
static bool knows_accesses(const Sheet *sheet, const SampledRow *sums, unsigned cache)
{
    MissMask above = caches_above(sheet->config, cache, false);
    return !above || !sums->levels[g_bit_storage(above) - 1].figure.is_cold;
}

static void set_level(const Sheet *sheet, json_t *row, const SampledRow *sums, unsigned cache)
{
    const SampledLevel *level = &sums->levels[cache];
    double writes = level->accesses[REFERENCE_WRITE];
    double write_misses = level->misses[REFERENCE_WRITE];
    bool is_known = knows_accesses(sheet, sums, cache);
    set_rounded(row, "reads", sum_of_kinds(level->accesses) - writes, is_known);
    set_rounded(row, "writes", writes, is_known);
    is_known = !level->figure.is_cold;
    set_rounded(row, "read_misses", sum_of_kinds(level->misses) - write_misses, is_known);
    set_rounded(row, "write_misses", write_misses, is_known);
    set_figure(sheet, row, "misses", level->figure);
}

static json_t *totals_table(const Sheet *sheet)
{
    json_t *table = json_array();
    const SampledRow *total = sheet->rows->total;
    for (unsigned cache = 0; cache < sheet->config->count; cache++) {
        const SampledLevel *level = &total->levels[cache];
        json_t *row = add_row(table);
        set_text(row, "level", sheet->config->caches[cache].name);
        if (!sheet->view->is_for_people) {
            set_level(sheet, row, total, cache);
            continue;
        }
        double accesses = sum_of_kinds(level->accesses);
        bool is_first = !caches_above(sheet->config, cache, false) ||
                        sheet->config->caches[cache].holds == HOLDS_CODE;
        set_rounded(row, "accesses", is_first ? accesses : to_three_digits(accesses, round),
                    knows_accesses(sheet, total, cache));
        set_figure(sheet, row, "misses", level->figure);
        bool has_rate = !level->figure.is_cold && knows_accesses(sheet, total, cache);
        set_ratio(row, "miss %", llround(100 * level->figure.value), has_rate * llround(accesses));
    }
    return table;
}

static void set_names(const Sheet *sheet, json_t *row, const SampledRow *sums)
{
    const SampledRows *rows = sheet->rows;
    bool is_others = rows->others && sums == rows->rows->pdata[rows->rows->len - 1];
    g_autofree char *others = spell_others(rows->others);
    const char *instead = sums == rows->total  ? "total"
                          : sums == rows->rest ? "(unsampled)"
                          : is_others          ? others
                                               : NULL;
    set_row_names(sheet->view, row, rows->grouping, sums->owner, instead);
    if (!sheet->view->is_for_people)
        set_source(sheet->view, row, "source",
                   instead ? (SourceLine){0}
                           : grouping_get(rows->grouping, 0, sums->owner)->source);
}

/* The rows, then the rest; or just the total. NULL after the last. */
static const SampledRow *listed_row(const Sheet *sheet, unsigned n)
{
    const GPtrArray *rows = sheet->rows->rows;
    if (!sheet->has_rows)
        return n ? NULL : sheet->rows->total;
    return n < rows->len ? rows->pdata[n] : n == rows->len ? sheet->rows->rest : NULL;
}

static json_t *rows_for_people(const Sheet *sheet)
{
    json_t *table = json_array();
    unsigned cache = sheet->view->cache;
    g_autofree char *key = g_strconcat(sheet->config->caches[cache].name, " misses", NULL);
    const SampledRow *sums;
    for (unsigned n = 0; (sums = listed_row(sheet, n)); n++) {
        const SampledLevel *level = &sums->levels[cache];
        bool ranks_stalls = sheet->view->sort == SORT_STALLS;
        double accesses = sum_of_kinds(level->accesses);
        if (is_idle(sheet->view->sort, standing_in(sums, cache)))
            continue;
        json_t *row = add_row(table);
        set_names(sheet, row, sums);
        set_rounded(row, "accesses", to_three_digits(accesses, round),
                    knows_accesses(sheet, sums, cache));
        if (ranks_stalls)
            set_rounded(row, key, to_three_digits(level->figure.value, round),
                        !level->figure.is_cold);
        set_figure(sheet, row, ranks_stalls ? "stall cycles" : key,
                   ranks_stalls ? sums->stalls : level->figure);
    }
    return table;
}

static json_t *rows_by_level(const Sheet *sheet)
{
    json_t *table = json_array();
    for (unsigned cache = 0; cache < sheet->config->count; cache++) {
        const SampledRow *sums;
        for (unsigned n = 0; (sums = listed_row(sheet, n)); n++) {
            if (sheet->has_rows && sums != sheet->rows->rest &&
                sum_of_kinds(sums->levels[cache].accesses) == 0)
                continue;
            json_t *row = add_row(table);
            set_text(row, "level", sheet->config->caches[cache].name);
            set_names(sheet, row, sums);
            set_level(sheet, row, sums, cache);
            if (sheet->sampler->cpi)
                set_figure(sheet, row, "all_stall_cycles", sums->stalls);
        }
    }
    return table;
}

static Figure cpi_of(const Sheet *sheet)
{
    Figure cycles = estimates_total(sheet->rows->estimates, QUANTITY_CYCLES);
    double instructions = (double)sheet->sampler->phases->intervals->instructions;
    return (Figure){cycles.value / instructions, cycles.low / instructions,
                    cycles.high / instructions, cycles.is_cold};
}

static void set_cpi(json_t *object, Figure cpi)
{
    json_object_set_new(object, "cpi", json_real(cpi.value));
    json_object_set_new(object, "cpi_is_guess", json_boolean(cpi.is_cold));
    json_object_set_new(object, "cpi_low", json_real(cpi.low));
    json_object_set_new(object, "cpi_high", json_real(cpi.high));
}

static unsigned count_samples(const Sampler *sampler)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++)
        count += sampler->samples[i] != NULL;
    return count;
}

static void explain_gaps(const Sheet *sheet)
{
    g_autoptr(GString) cold = g_string_new(NULL);
    for (unsigned cache = 0; cache < sheet->config->count; cache++)
        if (sheet->rows->total->levels[cache].figure.is_cold)
            g_string_append_printf(cold, "%s%s", cold->len ? ", " : "",
                                   sheet->config->caches[cache].name);
    if (cold->len)
        print("\nThe samples cannot warm %s, or meet too few misses there, so there are only "
              "bounds.\n"
              "A greater --sample-length narrows them.\n",
              cold->str);
}

static void print_for_people(const Sheet *sheet, const Trace *trace)
{
    const Phases *phases = sheet->sampler->phases;
    g_autofree char *name = spell_printable(trace->name, "");
    g_autofree char *instructions = spell_grouped(phases->intervals->instructions);
    g_autofree char *configuration = spell_configuration(sheet->config);
    print("%s%s: %s instructions", sheet->sim->printed ? "\n" : "", name, instructions);
    print(sheet->sim->configurations->len > 1 ? "\n%s\n" : "\n", configuration);
    print("Estimated from %u samples in %u phase%s, %.1f%% of the run. Bounds have 95%% "
          "confidence.\n",
          count_samples(sheet->sampler), phases->count, phases->count > 1 ? "s" : "",
          100 * (double)sheet->sampler->simulated / (double)phases->intervals->instructions);
    print_section(totals_table(sheet));
    explain_gaps(sheet);
    if (sheet->sampler->cpi) {
        Figure cpi = cpi_of(sheet);
        print(cpi.is_cold
                  ? "\nAn estimate from a model: between %.2f and %.2f cycles per instruction. "
                    "With cold caches, %.2f is only a guess.\n"
                  : "\nAn estimate from a model: between %.3f and %.3f cycles per instruction, "
                    "most likely %.3f.\n",
              cpi.low, cpi.high, cpi.value);
    }
    if (sheet->has_rows)
        print_section(rows_for_people(sheet));
}

static void print_for_programs(const Sheet *sheet, const Trace *trace)
{
    const Sampler *sampler = sheet->sampler;
    json_auto_t *rows = rows_by_level(sheet);
    Figure cpi = sampler->cpi ? cpi_of(sheet) : (Figure){0};
    if (sheet->sim->format == TABLE_CSV) {
        for (size_t i = 0; sampler->cpi && !sheet->has_rows && i < json_array_size(rows); i++)
            set_cpi(json_array_get(rows, i), cpi);
        print_csv(sheet->sim, &sheet->view->simulation->config, trace, rows);
        return;
    }
    g_autofree char *configuration = spell_configuration(sheet->config);
    json_auto_t *result = json_object();
    set_text(result, "trace", trace->name);
    set_text(result, "configuration", configuration);
    set_count(result, "instructions", sampler->phases->intervals->instructions);
    set_count(result, "phases", sampler->phases->count);
    set_count(result, "samples", count_samples(sampler));
    set_count(result, "simulated_instructions", sampler->simulated);
    json_object_set_new(result, "levels", totals_table(sheet));
    if (sampler->cpi) {
        json_t *estimate = json_object();
        set_cpi(estimate, cpi);
        json_object_set_new(result, "estimate", estimate);
    }
    json_object_set(result, "rows", rows);
    table_print_facts(TABLE_JSON, result, !sheet->sim->printed);
}

void print_sampled(const Sim *sim, const View *view, const Trace *trace, const Sampler *sampler)
{
    g_autoptr(Estimates) estimates = estimates_new(sampler);
    g_autoptr(SampledRows) rows = sampled_rows_new(estimates, view->by);
    Sheet sheet = {sim,     view, estimates->config,
                   sampler, rows, view->by.count > 1 || view->by.traits[0] != BY_TOTAL};
    if (sheet.has_rows) {
        order_rows(rows->rows, &(RowKind){standing_of, compare_names, NULL, &sheet}, view->sort);
        sampled_rows_finish(rows, view->limit);
    }
    (view->is_for_people ? print_for_people : print_for_programs)(&sheet, trace);
}
