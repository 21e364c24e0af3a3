#include "cli/dinero/table.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/groups.h"
#include "cli/table.h"

enum {
    COLUMNS = 6,
    TAB = 8,
    LABEL_WIDTH = 3 * TAB
};

typedef struct {
    uint64_t cells[COLUMNS]; /* total, instructions, data, reads, writes, miscellaneous */
} Row;

static Row row_of(const uint64_t *types)
{
    uint64_t data = types[DINERO_READ] + types[DINERO_WRITE] + types[DINERO_MISCELLANEOUS];
    return (Row){{data + types[DINERO_FETCH], types[DINERO_FETCH], data, types[DINERO_READ],
                  types[DINERO_WRITE], types[DINERO_MISCELLANEOUS]}};
}

static Row sum_of(const uint64_t *first, const uint64_t *second)
{
    uint64_t sum[DINERO_ACCESS_TYPES];
    for (unsigned i = 0; i < DINERO_ACCESS_TYPES; i++)
        sum[i] = first[i] + second[i];
    return row_of(sum);
}

static void print_label(unsigned indent, const char *label)
{
    printf("%*s%s", indent, "", label);
    for (size_t column = (indent + strlen(label)) / TAB * TAB; column < LABEL_WIDTH; column += TAB)
        putchar('\t');
}

static double ratio(uint64_t part, uint64_t whole)
{
    return (double)part / (double)MAX(whole, 1);
}

static void print_row(unsigned indent, const char *label, Row row)
{
    print_label(indent, label);
    for (unsigned i = 0; i < COLUMNS; i++)
        printf("%12" PRIu64 "%c", row.cells[i], i < COLUMNS - 1 ? '\t' : '\n');
}

static void print_ratios(unsigned indent, const char *label, Row parts, Row wholes)
{
    print_label(indent, label);
    for (unsigned i = 0; i < COLUMNS; i++)
        printf("%12.4f%c", ratio(parts.cells[i], wholes.cells[i]), i < COLUMNS - 1 ? '\t' : '\n');
}

static void print_fetches(const char *label, const char *fraction, Row row)
{
    uint64_t all = row.cells[0];
    print_row(1, label, row);
    print_ratios(2, fraction, row, (Row){{all, all, all, all, all, all}});
}

typedef struct {
    const char *misses;
    const char *rate;
    const char *classes[DINERO_CLASSES];
    const char *fraction; /* the word after a class */
} Labels;

/* For misses, then for block misses: on demand, of prefetches, and in all. */
static const Labels labels[2][3] = {
    {{"Demand Misses", "Demand miss rate", {"Compulsory", "Capacity", "Conflict"}, "fraction"},
     {"Prefetch Misses", "PF miss rate", {"PF compulsory", "PF capacity", "PF conflict"}, "fract"},
     {.misses = "Total Misses", .rate = "Total miss rate"}},
    {{"Demand Block Misses",
      "DB miss rate",
      {"DB compulsory", "DB capacity", "DB conflict"},
      "fract"},
     {"Prefetch Block Misses", "PFB miss rate", {"PFB comp", "PFB cap", "PFB conf"}, "fract"},
     {.misses = "Total Block Misses", .rate = "Tot blk miss rate"}},
};

/* What stands under one heading: a cache, or the two of a level. */
typedef struct {
    DineroCounts counts;
    bool prefetches;
    bool classifies;
    bool has_sub_blocks;
} Section;

static void print_misses(const Labels *label, const DineroMisses *misses, const uint64_t *fetches,
                         bool with_classes)
{
    print_row(1, label->misses, row_of(misses->misses));
    print_ratios(2, label->rate, row_of(misses->misses), row_of(fetches));
    for (unsigned i = 0; with_classes && i < DINERO_CLASSES; i++) {
        g_autofree char *text = g_strconcat(label->classes[i], " misses", NULL);
        print_row(3, text, row_of(misses->classes[i]));
    }
    for (unsigned i = 0; with_classes && i < DINERO_CLASSES; i++) {
        g_autofree char *text = g_strconcat(label->classes[i], " ", label->fraction, NULL);
        print_ratios(3, text, row_of(misses->classes[i]), row_of(misses->misses));
    }
}

static void print_paragraph(const Section *section, const Labels *label, const DineroMisses *demand,
                            const DineroMisses *prefetch)
{
    const DineroCounts *counts = &section->counts;
    print_misses(&label[0], demand, counts->demand.fetches, section->classifies);
    if (section->prefetches) {
        print_misses(&label[1], prefetch, counts->prefetch.fetches, section->classifies);
        Row misses = sum_of(demand->misses, prefetch->misses);
        print_row(1, label[2].misses, misses);
        print_ratios(2, label[2].rate, misses,
                     sum_of(counts->demand.fetches, counts->prefetch.fetches));
    }
    putchar('\n');
}

static void print_bytes(const char *label, uint64_t bytes, const char *per, uint64_t count)
{
    printf(" %s\t%12" PRIu64 "\n ( / Demand %s)\t%12.4f\n", label, bytes, per, ratio(bytes, count));
}

static void print_section(const Section *section)
{
    const DineroCounts *counts = &section->counts;
    const DineroTally *demand = &counts->demand, *prefetch = &counts->prefetch;
    puts(" Metrics\t\t      Total\t      Instrn\t       Data\t       Read\t      Write\t       "
         "Misc\n"
         " -----------------\t      ------\t      ------\t      ------\t      ------\t      ------"
         "\t      ------");
    Row fetches = row_of(demand->fetches);
    print_fetches("Demand Fetches", "Fraction of total", fetches);
    if (section->prefetches) {
        print_fetches("Prefetch Fetches", "Fraction", row_of(prefetch->fetches));
        print_fetches("Total Fetches", "Fraction", sum_of(demand->fetches, prefetch->fetches));
    }
    putchar('\n');
    print_paragraph(section, labels[0], &demand->of_parts, &prefetch->of_parts);
    if (section->has_sub_blocks)
        print_paragraph(section, labels[1], &demand->of_blocks, &prefetch->of_blocks);

    printf(" Multi-block refs      %12" PRIu64 "\n", counts->multi_block);
    print_bytes("Bytes From Memory", counts->bytes_read, "Fetches", fetches.cells[0]);
    print_bytes("Bytes To Memory", counts->bytes_written, "Writes", demand->fetches[DINERO_WRITE]);
    print_bytes("Total Bytes r/w Mem", counts->bytes_read + counts->bytes_written, "Fetches",
                fetches.cells[0]);
    putchar('\n');
}

static void add_to_section(Section *section, const Dinero *dinero, const DineroFlags *flags,
                           unsigned cache)
{
    uint64_t *sums = (uint64_t *)&section->counts;
    const uint64_t *counts = (const uint64_t *)dinero_counts(dinero, cache);
    for (size_t i = 0; i < sizeof section->counts / sizeof *sums; i++)
        sums[i] += counts[i];
    const CacheConfig *config = &flags->config.caches[cache];
    section->prefetches |= flags->policies[cache].fetch != 'd';
    section->classifies |= flags->policies[cache].classifies;
    section->has_sub_blocks = config->sub_block != config->line;
}

void dinero_print_counts(const Dinero *dinero, const DineroFlags *flags)
{
    for (unsigned cache = 0; cache < flags->config.count; cache++) {
        const CacheConfig *config = &flags->config.caches[cache];
        Section section = {0};
        add_to_section(&section, dinero, flags, cache);
        if (flags->combines && config->holds == HOLDS_CODE) {
            add_to_section(&section, dinero, flags, ++cache);
            printf("l%u-I/Dcaches\n", config->level);
        } else {
            printf("%scache\n", config->name);
        }
        print_section(&section);
    }
}

typedef struct {
    DineroDemand demand;
    const char *name;
} Entry;

static int compare_variables(const void *a, const void *b)
{
    const Entry *first = a, *second = b;
    if (first->demand.misses != second->demand.misses)
        return first->demand.misses < second->demand.misses ? 1 : -1;
    if (first->demand.fetches != second->demand.fetches)
        return first->demand.fetches < second->demand.fetches ? 1 : -1;
    return strcmp(first->name, second->name);
}

static void add_demand(DineroDemand *sum, DineroDemand demand)
{
    sum->fetches += demand.fetches;
    sum->misses += demand.misses;
}

static void add_variable(json_t *rows, const CacheConfig *cache, const Entry *variable)
{
    if (!variable->demand.fetches)
        return;
    g_autofree char *name = g_strconcat(cache->name, "cache", NULL);
    json_t *row = add_row(rows);
    set_text(row, "cache", name);
    set_text(row, "variable", variable->name);
    set_count(row, "fetches", variable->demand.fetches);
    set_count(row, "misses", variable->demand.misses);
    set_ratio(row, "miss%", 100 * variable->demand.misses, variable->demand.fetches);
}

static void add_variables(json_t *rows, const Dinero *dinero, const DineroFlags *flags,
                          unsigned cache, const Owners *owners, Groups *groups)
{
    g_autofree Entry *variables = g_new0(Entry, owners->count);
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        uint32_t group = groups_of(groups, owner);
        variables[group].name = groups_get(groups, group)->name;
        add_demand(&variables[group].demand, dinero_demand(dinero, cache, owner));
    }
    qsort(variables, groups_count(groups), sizeof *variables, compare_variables);
    Entry others = {.name = "(others)"};
    for (uint32_t i = 0; i < groups_count(groups); i++) {
        if (i < flags->variables)
            add_variable(rows, &flags->config.caches[cache], &variables[i]);
        else
            add_demand(&others.demand, variables[i].demand);
    }
    add_variable(rows, &flags->config.caches[cache], &others);
}

void dinero_print_variables(const Dinero *dinero, const DineroFlags *flags, const Owners *owners)
{
    bool has_names = false;
    for (uint32_t owner = 0; owner < owners->count; owner++)
        has_names |= owners->rows[owner].variable != 0;
    if (!has_names || !flags->variables)
        return;
    g_autoptr(Groups) groups = groups_new(owners, BY_VARIABLE);
    json_auto_t *rows = json_array();
    for (unsigned cache = 0; cache < flags->config.count; cache++)
        if (flags->config.caches[cache].holds != HOLDS_CODE)
            add_variables(rows, dinero, flags, cache, owners, groups);
    if (json_array_size(rows)) {
        puts("\n---Demand fetches and misses by variable.");
        table_print_rows(TABLE_FOR_PEOPLE, rows, true);
    }
}
