#include "analysis/advice/evidence.h"

#include <inttypes.h>

#include "analysis/what_if/holders.h"

void burden_add(Burden *burden, const Evidence *evidence, uint32_t owner)
{
    Sum sum = {.all = burden->counts};
    sum_add(&sum, &(Sum){.all = simulation_counts(evidence->simulation, evidence->owners,
                                                  evidence->cache, owner)});
    burden->counts = sum.all;
    burden->cost += evidence->costs[owner];
    if (evidence->costs[owner] > burden->worst_cost) {
        burden->worst_cost = evidence->costs[owner];
        burden->worst = owner;
    }
}

char *spell_burden(const Evidence *evidence, const Burden *burden)
{
    const Owner *worst = &evidence->owners->rows[burden->worst];
    g_autofree char *line =
        spell_source_line(evidence->tables, owner_instruction(evidence->owners, worst)->source);
    return g_strdup_printf(
        "%.0f%% of the %s misses, most %s %s",
        100.0 * (double)burden->counts.misses / (double)MAX(evidence->total_misses, 1),
        evidence->simulation->config.caches[evidence->cache].name, line ? "at" : "in",
        line ? line
             : function_name(evidence->tables,
                             evidence->tables->steps.rows[worst->step].instruction));
}

const char *variable_name(const Evidence *evidence, uint32_t variable)
{
    const Variable *row = &evidence->tables->variables.rows[variable];
    const char *name = tables_string(evidence->tables, row->name);
    if (!row->root)
        return name;
    g_autofree char *both =
        g_strdup_printf("%s (%s)", tables_string(evidence->tables, row->root), name);
    return g_intern_string(both);
}

SourceLine variable_source(const Evidence *evidence, uint32_t variable)
{
    const Variable *row = &evidence->tables->variables.rows[variable];
    return (SourceLine){row->file, row->line};
}

char *spell_subject(const Evidence *evidence, uint32_t variable)
{
    const Variable *rows = evidence->tables->variables.rows;
    const char *name = tables_string(evidence->tables, rows[variable].name);
    for (uint32_t id = 0; rows[variable].line && id < evidence->owners->count; id++) {
        const Variable *other = &rows[evidence->owners->rows[id].variable];
        if (other->name == rows[variable].name && other->line != rows[variable].line)
            return g_strdup_printf("%s@%u", name, rows[variable].line);
    }
    return g_strdup(name);
}

void advice_free(Advice *advice)
{
    g_free(advice->subject);
    g_free(advice->title);
    g_free(advice->file);
    g_free(advice->evidence);
    g_free(advice->code);
    g_free(advice->what_if);
    g_free(advice);
}

void propose(Evidence *evidence, Advice advice, SourceLine where, double potential)
{
    advice.file =
        where.file && where.line ? g_strdup(tables_string(evidence->tables, where.file)) : NULL;
    advice.line = where.line;
    advice.saved_share = potential / evidence->total_cost;
    Advice *kept = g_memdup2(&advice, sizeof advice);
    bool is_new = true;
    for (unsigned i = 0; i < evidence->proposals->len; i++)
        is_new &= strcmp(((Advice *)evidence->proposals->pdata[i])->what_if, advice.what_if) != 0;
    if (is_new && potential >= evidence->least_cost)
        g_ptr_array_add(evidence->proposals, kept);
    else
        advice_free(kept);
}

/* gfortran gives a type the line of its whole unit, so a variable of that type stands in. */
static SourceLine source_of_type(const Evidence *evidence, uint32_t type)
{
    const Type *row = &evidence->tables->types.rows[type];
    for (uint32_t id = 0; (!row->line || row->flags & TYPE_FORTRAN) && id < evidence->owners->count;
         id++) {
        uint32_t variable = evidence->owners->rows[id].variable;
        if (dimensions_of(evidence->tables, variable).element == type)
            return variable_source(evidence, variable);
    }
    return (SourceLine){row->file, row->line};
}

void propose_layout(Evidence *evidence, Advice advice, uint32_t type, bool is_linked,
                    double potential)
{
    g_autoptr(Layout) layout = layout_new(evidence->tables, type);
    g_autoptr(GPtrArray) changes = changes_parse(advice.what_if, NULL);
    bool is_possible = layout && changes;
    for (unsigned i = 0; is_possible && i < changes->len; i++) {
        layout->is_linked = is_linked;
        is_possible = layout_change(layout, changes->pdata[i], evidence->line_bytes, NULL);
    }
    const Type *row = &evidence->tables->types.rows[type];
    advice.subject = g_strdup(tables_string(evidence->tables, row->name));
    advice.code = is_possible ? layout_spell(layout) : NULL;
    propose(evidence, advice, source_of_type(evidence, type), is_possible ? potential : 0);
}

/* NULL unless the rows are one of its dimensions.  */
static char *spell_longer_rows(const Evidence *evidence, uint32_t variable, uint64_t row,
                               uint64_t padding)
{
    const Variable *declared = &evidence->tables->variables.rows[variable];
    Dimensions shape = dimensions_of(evidence->tables, variable);
    const Type *element = &evidence->tables->types.rows[shape.element];
    unsigned padded = 1;
    while (padded < shape.count && shape.strides[padded - 1] != row)
        padded++;
    if (padded >= shape.count || padding % shape.strides[padded] || !element->name)
        return NULL;
    shape.lengths[padded] += padding / shape.strides[padded];

    bool is_block = variable_is_block(declared);
    const char *name = is_block ? tables_string(evidence->tables, declared->root)
                                : variable_name(evidence, variable);
    if (element->flags & TYPE_FORTRAN)
        return spell_fortran(evidence->tables, name, &shape, NULL);
    GString *code = g_string_new(NULL);
    g_string_printf(code, is_block ? "%s (*%s)" : "%s %s",
                    tables_string(evidence->tables, element->name), name);
    for (unsigned i = is_block; i < shape.count; i++)
        g_string_append_printf(code, "[%" PRIu64 "]", shape.lengths[i]);
    return g_string_free(g_string_append(code, ";\n"), FALSE);
}

void propose_longer_rows(Evidence *evidence, Advice advice, uint32_t variable, uint64_t row,
                         uint64_t padding, double potential)
{
    g_autofree char *subject = spell_subject(evidence, variable);
    g_autofree char *before = advice.what_if;
    advice.subject = g_strdup(variable_name(evidence, variable));
    advice.what_if = g_strdup_printf("%s%spad-rows:%s=%" PRIu64 ",%" PRIu64, before ? before : "",
                                     before ? ";" : "", subject, padding, row);
    advice.code = spell_longer_rows(evidence, variable, row, padding);
    propose(evidence, advice, variable_source(evidence, variable), potential);
}
