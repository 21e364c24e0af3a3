#include "analysis/milestones.h"

#include <stdlib.h>

/* From `MARK text at N` or `MARK_A count at N`. */
static const char *mark_text(const char *mark, GStringChunk *texts)
{
    const char *start = mark + strlen("MARK ");
    const char *end = g_strrstr(start, " at ");
    g_autofree char *written = g_strndup(start, end ? (size_t)(end - start) : strlen(start));
    g_autofree char *plain = g_uri_unescape_string(written, NULL);
    return g_string_chunk_insert_const(texts, plain ? plain : written);
}

bool milestone_parse(const char *line, uint32_t thread, GStringChunk *texts, Milestone *milestone)
{
    static const struct {
        const char *word;
        MilestoneKind kind;
        int base;
    } numbered[] = {{" EXIT", MILESTONE_EXIT, 10},
                    {" JOIN ", MILESTONE_JOIN, 10},
                    {" WAKE ", MILESTONE_WAKE, 16},
                    {" WOKEN ", MILESTONE_WOKEN, 16}};
    char *rest;
    if (g_str_has_prefix(line, "X MARK ") || g_str_has_prefix(line, "X MARK_")) {
        *milestone = (Milestone){MILESTONE_MARK, thread, 0, mark_text(line + 2, texts)};
        return true;
    }
    if (g_str_has_prefix(line, "X THREAD_CREATE ")) {
        uint32_t parent = strtoul(line + strlen("X THREAD_CREATE "), &rest, 10);
        *milestone = (Milestone){MILESTONE_CREATE, parent, strtoul(rest + !!*rest, NULL, 10), NULL};
        return *rest == ':';
    }
    thread = strtoul(line + 1, &rest, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(numbered); i++) {
        if (g_str_has_prefix(rest, numbered[i].word)) {
            uint64_t other = strtoull(rest + strlen(numbered[i].word), NULL, numbered[i].base);
            *milestone = (Milestone){numbered[i].kind, thread, other, NULL};
            return true;
        }
    }
    return false;
}
