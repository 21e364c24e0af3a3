/* What the page keeps of a merge of several traces: a few numbers for each rank. */
#include "report/sections.h"

static json_int_t sum_of(const json_t *row, const char *one, const char *another)
{
    return json_integer_value(json_object_get(row, one)) +
           json_integer_value(json_object_get(row, another));
}

/* The first member, or else the second. */
static json_t *either(const json_t *row, const char *one, const char *another)
{
    json_t *value = json_object_get(row, one);
    return value ? value : json_object_get(row, another);
}

static json_t *rows_of_level(const json_t *table, const char *level)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(table); i++) {
        const json_t *row = json_array_get(table, i);
        if (strcmp(json_string_value(json_object_get(row, "level")), level) != 0)
            continue;
        const char *source = json_string_value(json_object_get(row, "source"));
        g_autofree char *place = source ? g_path_get_basename(source) : NULL;
        json_array_append_new(
            rows,
            json_pack("[o o I I O O O O]",
                      name_json(json_string_value(either(row, "name", "level"))), name_json(place),
                      sum_of(row, "reads", "writes"), sum_of(row, "read_misses", "write_misses"),
                      json_object_get(row, "least"), either(row, "least_rank", "least_trace"),
                      json_object_get(row, "greatest"),
                      either(row, "greatest_rank", "greatest_trace")));
    }
    return rows;
}

static json_t *level_json(const json_t *merged, const char *level)
{
    const json_t *traces = json_object_get(merged, "traces");
    json_t *misses = json_array();
    for (size_t i = 0; i < json_array_size(traces); i++)
        json_array_append(
            misses, json_object_get(json_object_get(json_array_get(traces, i), "misses"), level));
    json_auto_t *total = rows_of_level(json_object_get(merged, "levels"), level);
    return json_pack("{so sO so}", "misses", misses, "total", json_array_get(total, 0), "rows",
                     rows_of_level(json_object_get(merged, "rows"), level));
}

json_t *ranks_section(const Report *report)
{
    const json_t *merged = report->findings->merged;
    if (!merged)
        return json_null();
    const json_t *traces = json_object_get(merged, "traces");
    json_t *labels = json_array();
    for (size_t i = 0; i < json_array_size(traces); i++)
        json_array_append(labels, either(json_array_get(traces, i), "rank", "trace"));
    json_t *levels = json_object();
    for (const CacheConfig *cache = report->config->caches;
         cache < report->config->caches + report->config->count; cache++)
        if (cache_holds(cache, false))
            json_object_set_new(levels, cache->name, level_json(merged, cache->name));
    json_int_t worst = json_integer_value(json_object_get(merged, "worst"));
    return json_pack(
        "{sI sO so sI sO so}", "size", json_integer_value(json_object_get(merged, "ranks")),
        "problems", json_object_get(merged, "problems"), "labels", labels, "worst", worst,
        "worstTrace", json_object_get(json_array_get(traces, worst), "trace"), "levels", levels);
}
