/* Each part of the page's data is made by one function. All limit how much they give. */
#ifndef GLEIPNIR_REPORT_SECTIONS_H
#define GLEIPNIR_REPORT_SECTIONS_H

#include "names/path.h"
#include "report/figures.h"
#include "report/report.h"

enum {
    COLOURED_GROUPS = 7, /* charts sum the others */
    MOST_VARIABLES = 1200
};

typedef struct {
    const Findings *findings;
    const Owners *owners;
    const Tables *tables;
    const HierarchyConfig *config;
    Figures figures;
    Ranking *variables;
    Ranking *functions;
} Report;

/* X(name) stands for name_section(), whose result is the member `name` of the data. */
#define FOR_EACH_SECTION(X)                                                                        \
    X(run)                                                                                         \
    X(ranks)                                                                                       \
    X(caches)                                                                                      \
    X(advice)                                                                                      \
    X(segments)                                                                                    \
    X(table)                                                                                       \
    X(sets)                                                                                        \
    X(pairs)                                                                                       \
    X(timeline)                                                                                    \
    X(phases)                                                                                      \
    X(curves)                                                                                      \
    X(addresses)                                                                                   \
    X(arrays)                                                                                      \
    X(layouts)                                                                                     \
    X(sources)

#define X(name) json_t *name##_section(const Report *report);
FOR_EACH_SECTION(X)
#undef X

/* From any bytes; NULL gives null. A long name loses its middle. */
json_t *text_json(const char *text);
json_t *name_json(const char *name);

json_t *counts_json(const uint64_t *counts, size_t count);

/* The path of the owner's first access; empty if the trace has no types. */
void owner_path(const Owners *owners, uint32_t owner, Path *path);

static inline uint32_t coloured_count(const Ranking *ranking)
{
    return MIN(ranking->notable, COLOURED_GROUPS);
}

/* The place of the owner's variable, or `most` if that is less. */
static inline uint32_t variable_place(const Report *report, uint32_t owner, uint32_t most)
{
    return MIN(report->variables->by_owner[owner]->place, most);
}

#endif
