#include "cache/geometry.h"
#include "names/labels.h"
#include "report/sections.h"

enum {
    LONGEST_NAME = 120
};

/* A file that the build has joined from those of page/, as a string. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"gleipnir/report/" file "\"\n"              \
            ".byte 0\n"                                                                            \
            ".popsection");                                                                        \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(page_frame, "joined-frame.html");
EMBED(report_scripts, "joined-report.js");
EMBED(comparison_scripts, "joined-comparison.js");

json_t *text_json(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *name_json(const char *name)
{
    g_autofree char *valid = name ? g_utf8_make_valid(name, -1) : NULL;
    long length = valid ? g_utf8_strlen(valid, -1) : 0;
    if (length <= LONGEST_NAME)
        return text_json(valid);
    g_autofree char *start = g_utf8_substring(valid, 0, LONGEST_NAME / 2);
    return json_sprintf("%s…%s", start, g_utf8_offset_to_pointer(valid, length - LONGEST_NAME / 2));
}

json_t *counts_json(const uint64_t *counts, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)counts[i]));
    return list;
}

void owner_path(const Owners *owners, uint32_t owner, Path *path)
{
    const Owner *row = &owners->rows[owner];
    Access access = {.offset = row->offset,
                     .site = row->step,
                     .variable = row->variable,
                     .size = row->size,
                     .kind = row->kind,
                     .typing = row->typing,
                     .segment = row->segment};
    path->part_count = 0;
    if (row->variable && owners->source->has_typed_variables)
        label_path(owners->tables, &access, path);
}

static json_t *gather(const Findings *findings)
{
    Report report = {.findings = findings,
                     .owners = findings->owners,
                     .tables = findings->owners->tables,
                     .config = &findings->simulation->config};
    figures_init(&report.figures, findings->simulation, findings->owners);
    report.variables = ranking_new(&report.figures, (Traits){{BY_VARIABLE}, 1});
    report.functions = ranking_new(&report.figures, (Traits){{BY_FUNCTION}, 1});
    json_t *data = json_object();
#define X(name) json_object_set_new(data, #name, name##_section(&report));
    FOR_EACH_SECTION(X)
#undef X
    ranking_free(report.functions);
    ranking_free(report.variables);
    figures_deinit(&report.figures);
    return data;
}

/* Without a `<`, no text can end the script element that holds it. */
static int write_escaped(const char *json, size_t size, void *output)
{
    for (const char *angle; (angle = memchr(json, '<', size));) {
        output_write(output, json, angle - json);
        output_write(output, "\\u003c", strlen("\\u003c"));
        size -= angle + 1 - json;
        json = angle + 1;
    }
    output_write(output, json, size);
    return 0;
}

/* Returns what follows the slot. */
static const char *write_up_to(const char *slot, const char *text, Output *output)
{
    const char *found = strstr(text, slot);
    output_write(output, text, found - text);
    return found + strlen(slot);
}

static void write_page(const char *scripts, const json_t *data, Output *output)
{
    const char *rest = write_up_to("@DATA@", page_frame, output);
    json_dump_callback(data, write_escaped, output, JSON_COMPACT);
    rest = write_up_to("@SCRIPTS@\n", rest, output);
    output_write(output, scripts, strlen(scripts));
    output_write(output, rest, strlen(rest));
}

void report_write(const Findings *findings, Output *output)
{
    json_auto_t *data = gather(findings);
    write_page(report_scripts, data, output);
}

void report_write_comparison(json_t *comparison, const CacheConfig *cache, Output *output)
{
    g_autofree char *geometry = geometry_spell(cache);
    json_auto_t *data =
        json_pack("{s{ss ss} s[{ss ss sb}] sO}", "run", "title", "Two runs", "version",
                  PACKAGE_VERSION, "caches", "name", cache->name, "geometry", geometry, "holdsData",
                  true, "comparison", comparison);
    write_page(comparison_scripts, data, output);
}
