#include "names/fetches.h"

typedef struct CodeSet {
    uint64_t line;
    uint64_t era;
} CodeSet;

typedef struct {
    uint64_t line;
    CodeSet *set;
} CodeLine;

bool fetch_goes_on(const Tables *tables, const Merging *merging, uint32_t first, uint32_t bytes,
                   const Step *step)
{
    const Step *start = &tables->steps.rows[first];
    const Instruction *one = &tables->instructions.rows[start->instruction];
    const Instruction *other = &tables->instructions.rows[step->instruction];
    uint64_t line = merging ? merging->line_bytes : 0;
    return line && step->offset == start->offset + bytes &&
           (step->offset + step->size - 1) / line == (step->offset - 1) / line &&
           one->function == other->function &&
           (!merging->keeps_source_lines_apart ||
            (one->source.file == other->source.file && one->source.line == other->source.line));
}

CodeFilter *code_filter_new(const Tables *tables, const Merging *merging)
{
    CodeFilter *filter = g_new(CodeFilter, 1);
    *filter = (CodeFilter){.era = 1,
                           .tables = tables,
                           .line_bytes = merging->line_bytes,
                           .set_count = merging->cache_sets,
                           .exit_storage = g_array_new(FALSE, TRUE, sizeof(FilteredExit)),
                           .lines = g_array_new(FALSE, FALSE, sizeof(CodeLine)),
                           .sets = g_new0(CodeSet, merging->cache_sets)};
    return filter;
}

void code_filter_free(CodeFilter *filter)
{
    g_array_unref(filter->exit_storage);
    g_array_unref(filter->lines);
    g_free(filter->sets);
    g_free(filter);
}

void code_filter_grow(CodeFilter *filter)
{
    g_array_set_size(filter->exit_storage, filter->tables->exits.count);
    filter->exits = (FilteredExit *)filter->exit_storage->data;
}

void code_filter_forget(CodeFilter *filter)
{
    filter->era++;
}

G_GNUC_NO_INLINE static void list_lines(CodeFilter *filter, ExitId id)
{
    const Tables *tables = filter->tables;
    const Exit *exit = &tables->exits.rows[id];
    const Step *step = &tables->steps.rows[tables->blocks.rows[exit->block].first_step];
    uint32_t first = filter->lines->len;
    uint64_t previous = UINT64_MAX;
    for (const Step *end = step + exit->step_count; step < end; step++) {
        if (step->kind != STEP_INSTRUCTION || step->flags & STEP_UNCOUNTED)
            continue;
        uint64_t last = (step->offset + MAX(step->size, 1) - 1) / filter->line_bytes;
        for (uint64_t line = step->offset / filter->line_bytes; line < last + 1; previous = line++)
            if (line != previous)
                g_array_append_vals(filter->lines,
                                    &(CodeLine){line, &filter->sets[line % filter->set_count]}, 1);
    }
    filter->exits[id].first_line = first;
    filter->exits[id].line_count = filter->lines->len - first;
}

void code_filter_fetch(CodeFilter *filter, ExitId id)
{
    FilteredExit *exit = &filter->exits[id];
    if (G_UNLIKELY(!exit->era))
        list_lines(filter, id);
    uint64_t era = exit->era = filter->era;
    bool displaces = false;
    const CodeLine *lines = (const CodeLine *)filter->lines->data + exit->first_line;
    for (uint32_t i = 0; i < exit->line_count; i++) {
        CodeSet *set = lines[i].set;
        displaces |= (set->era == era) & (set->line != lines[i].line);
        *set = (CodeSet){lines[i].line, era};
    }
    filter->era += displaces;
}

uint64_t code_filter_take_runs(CodeFilter *filter, ExitId id)
{
    uint64_t runs = filter->exits[id].runs;
    filter->exits[id].runs = 0;
    return runs;
}
