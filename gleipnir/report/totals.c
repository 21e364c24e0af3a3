/* The run, its caches and advice, and the table from variable to field to line. */
#include "analysis/advice.h"
#include "cache/geometry.h"
#include "report/sections.h"

enum {
    MOST_FIELDS = 2000,
    MOST_LINES = 3000
};

json_t *run_section(const Report *report)
{
    const Findings *findings = report->findings;
    json_t *notices = json_array();
    for (const char *const *notice = findings->notices; *notice; notice++)
        json_array_append_new(notices, text_json(*notice));
    return json_pack("{so so sI si si so si ss}", "title", name_json(findings->title), "notices",
                     notices, "instructions", (json_int_t)report->owners->source->instructions,
                     "threads", findings->threads, "cores", findings->cores, "figures",
                     figures_json(&report->figures, report->figures.total), "coloured",
                     coloured_count(report->variables), "version", PACKAGE_VERSION);
}

json_t *caches_section(const Report *report)
{
    json_t *caches = json_array();
    for (unsigned i = 0; i < report->config->count; i++) {
        const CacheConfig *cache = &report->config->caches[i];
        Counts counts = sum_total(report->findings->simulation, report->owners, i).all;
        g_autofree char *geometry = geometry_spell(cache);
        json_array_append_new(
            caches,
            json_pack("{ss ss sI si si sb sb sI sI}", "name", cache->name, "geometry", geometry,
                      "size", (json_int_t)cache->size, "ways", cache->ways, "line", cache->line,
                      "holdsData", cache_holds(cache, false), "isTlb", cache->is_tlb, "accesses",
                      (json_int_t)counts.accesses, "misses", (json_int_t)counts.misses));
    }
    return caches;
}

json_t *advice_section(const Report *report)
{
    const GPtrArray *all = report->findings->advice;
    unsigned caches = report->config->count;
    json_t *list = json_array();
    for (unsigned i = 0; i < all->len; i++) {
        const Advice *advice = all->pdata[i];
        json_array_append_new(
            list, json_pack("{ss so so si so so so so so sf si}", "kind", advice->kind, "title",
                            text_json(advice->title), "file", text_json(advice->file), "line",
                            advice->line, "evidence", text_json(advice->evidence), "code",
                            text_json(advice->code), "whatIf", text_json(advice->what_if), "before",
                            counts_json(advice->before, caches), "after",
                            counts_json(advice->after, caches), "savedShare", advice->saved_share,
                            "alternativeTo", advice->alternative_to));
    }
    return json_pack("{so so}", "list", list, "whyNone",
                     text_json(all->len ? NULL : report->findings->no_advice));
}

static const char *const segment_names[] = {"stack",   "heap", "global",
                                            "mapping", "code", "unknown"};

static size_t segment_of(const Owner *owner)
{
    static const char letters[] = "SHGMI";
    return strchrnul(letters, owner->kind == REFERENCE_FETCH ? 'I' : owner->segment) - letters;
}

json_t *segments_section(const Report *report)
{
    const Figures *figures = &report->figures;
    g_autofree uint64_t *sums = g_new0(uint64_t, G_N_ELEMENTS(segment_names) * figures->width);
    for (uint32_t owner = 0; owner < report->owners->count; owner++)
        figures_add(figures, sums + segment_of(&report->owners->rows[owner]) * figures->width,
                    figures_of(figures, owner));
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(segment_names); i++)
        json_array_append_new(list, json_pack("{ss so}", "name", segment_names[i], "figures",
                                              figures_json(figures, sums + i * figures->width)));
    return list;
}

/* A row is [name, parent's place, figures, file, line, remark]. */
static json_t *tier(const Report *report, const Ranking *ranking, const Ranking *parents,
                    unsigned most)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < MIN(ranking->ranks->len, most); i++) {
        const Rank *rank = ranking->ranks->pdata[i];
        const Owner *owner = &report->owners->rows[rank->owner];
        const Group *group = ranking_group(ranking, rank);
        g_autofree char *declared = spell_source_line(report->tables, group->source);
        g_autofree char *remark = NULL;
        if (!parents)
            remark = g_strjoin(", ", segment_names[segment_of(owner)], declared, NULL);
        else if (declared)
            remark = g_strdup(
                function_name(report->tables, report->tables->steps.rows[owner->step].instruction));
        json_array_append_new(rows,
                              json_pack("[o i o i i o]", name_json(group->name),
                                        parents ? parents->by_owner[rank->owner]->place : 0,
                                        figures_json(&report->figures, rank->sum),
                                        group->source.file, group->source.line, name_json(remark)));
    }
    return rows;
}

json_t *table_section(const Report *report)
{
    g_autoptr(Ranking) fields = ranking_new(&report->figures, (Traits){{BY_VARIABLE, BY_FIELD}, 2});
    g_autoptr(Ranking) lines =
        ranking_new(&report->figures, (Traits){{BY_VARIABLE, BY_FIELD, BY_LINE}, 3});
    return json_pack("[o o o]", tier(report, report->variables, NULL, MOST_VARIABLES),
                     tier(report, fields, report->variables, MOST_FIELDS),
                     tier(report, lines, fields, MOST_LINES));
}
