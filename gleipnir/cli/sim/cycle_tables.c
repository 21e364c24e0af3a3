/* The estimate of cycles, and the stack of what they go to. */
#include <math.h>

#include "cli/sim/tables.h"
#include "cli/spelling.h"

typedef struct {
    char name[24];
    uint64_t cycles;
} Part;

typedef struct {
    CpiStack whole;
    Part parts[MAX_CACHES + 4];
    unsigned count;
} Parts;

static void add_part(Parts *parts, const char *name, const char *suffix, uint64_t cycles)
{
    Part *part = &parts->parts[parts->count++];
    g_snprintf(part->name, sizeof part->name, "%s%s", name, suffix);
    part->cycles = cycles;
}

/* In whole cycles, which agree with the other tables and add up to the last. */
static Parts parts_of(const Simulation *simulation, const Owners *owners)
{
    Parts parts = {.whole = cpi_stack(simulation->cpi)};
    add_part(&parts, "issue", "", llround(parts.whole.issue));
    add_part(&parts, "dependences", "", llround(parts.whole.dependences));
    add_part(&parts, "mispredictions", "", llround(parts.whole.branch_stalls));
    for (unsigned cache = 0; cache < simulation->config.count; cache++)
        add_part(&parts, simulation->config.caches[cache].name, " misses",
                 sum_total(simulation, owners, cache).stall_cycles);
    uint64_t total = 0;
    for (unsigned i = 0; i < parts.count; i++)
        total += parts.parts[i].cycles;
    add_part(&parts, "total", "", total);
    return parts;
}

static uint64_t total_of(const Parts *parts)
{
    return parts->parts[parts->count - 1].cycles;
}

json_t *cycles_table(const View *view)
{
    Parts parts = parts_of(view->simulation, view->owners);
    Parts before = view->unchanged ? parts_of(view->unchanged, view->owners) : (Parts){0};
    json_t *table = json_array();
    for (unsigned i = 0; i < parts.count; i++) {
        uint64_t cycles = parts.parts[i].cycles;
        json_t *row = add_row(table);
        set_text(row, "part", parts.parts[i].name);
        set_count(row, "estimated_cycles", cycles);
        if (view->unchanged)
            set_count(row, "cycles_before", before.parts[i].cycles);
        if (!view->is_for_people) {
            set_ratio(row, "cpi", cycles, parts.whole.instructions);
            continue;
        }
        double cpi = (double)cycles / (double)MAX(parts.whole.instructions, 1);
        json_object_set_new(row, "   CPI", json_sprintf("%6.3f", cpi));
        set_ratio(row, "share %", 100 * cycles, total_of(&parts));
    }
    return table;
}

json_t *estimate_facts(const View *view, const CpiParameters *processor)
{
    Parts parts = parts_of(view->simulation, view->owners);
    json_t *facts = json_object();
    set_count(facts, "cycles", total_of(&parts));
    set_ratio(facts, "cpi", total_of(&parts), parts.whole.instructions);
    set_count(facts, "busiest_core_cycles", llround(parts.whole.busiest_core));
    set_count(facts, "branches", parts.whole.branches);
    set_count(facts, "mispredictions", parts.whole.mispredictions);
    json_object_set_new(facts, "stack", cycles_table(view));
    json_t *parameters = json_object();
#define X(name, usual, least, most) set_count(parameters, #name, processor->name);
    FOR_EACH_CPI_PARAMETER(X)
#undef X
    json_object_set_new(facts, "processor", parameters);
    return facts;
}

char *spell_estimate(const View *view)
{
    CpiStack stack = cpi_stack(view->simulation->cpi);
    if (!stack.instructions)
        return g_strdup("There are no instructions whose cycles could be estimated.");
    g_autofree char *wrong = spell_grouped(stack.mispredictions);
    g_autofree char *branches = spell_grouped(stack.branches);
    g_autofree char *busiest = spell_grouped(llround(stack.busiest_core));
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "An estimate from a model: %.2f cycles per instruction, with %s of %s branches "
                    "mispredicted.",
                    stack.cycles / (double)stack.instructions, wrong, branches);
    if (view->has_several_cores)
        g_string_append_printf(text, "\nCycles are summed over the cores; the busiest has %s.",
                               busiest);
    return g_string_free(text, FALSE);
}
