/* gleipnir advise: says what to change, and what each change would save. */
#include <stdio.h>

#include "cli/cache_options.h"
#include "cli/cpi_options.h"
#include "cli/schedule_options.h"
#include "cli/spelling.h"
#include "cli/study.h"
#include "cli/table.h"

enum {
    PAGE_WIDTH = 96
};

#define INDENT "   "

typedef struct {
    StudyPlan plan;
    TableFormat format;
} Advise;

static void print_wrapped(const char *start, const char *text)
{
    g_autofree char *printable = spell_printable(text, "");
    g_auto(GStrv) words = g_strsplit(printable, " ", 0);
    size_t column = printf("%s", start);
    for (char **word = words; *word; word++) {
        if (word > words && column + 1 + strlen(*word) > PAGE_WIDTH)
            column = printf("\n%s", *start ? INDENT : "") - 1;
        else if (word > words)
            column += printf(" ");
        column += printf("%s", *word);
    }
    putchar('\n');
}

static void print_savings(const Advice *advice, const HierarchyConfig *config)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text, "Saves about %.0f%% of the wait for memory. Misses:", 100 * advice->saved_share);
    for (unsigned i = 0, listed = 0; i < config->count; i++) {
        g_autofree char *before = spell_grouped(advice->before[i]);
        g_autofree char *after = spell_grouped(advice->after[i]);
        if (advice->before[i] != advice->after[i])
            g_string_append_printf(text, "%s %s %s -> %s", listed++ ? ";" : "",
                                   config->caches[i].name, before, after);
    }
    print_wrapped(INDENT, text->str);
}

static void print_advice(const Advice *advice, unsigned rank, const HierarchyConfig *config)
{
    g_autofree char *number = g_strdup_printf("%u. ", rank);
    g_autofree char *file = advice->file ? g_path_get_basename(advice->file) : NULL;
    g_autoptr(GString) heading = g_string_new(NULL);
    if (file)
        g_string_printf(heading, "%s:%u: ", file, advice->line);
    g_string_append(heading, advice->title);
    if (advice->alternative_to)
        g_string_append_printf(heading, " (instead of %u)", advice->alternative_to);
    (void)fputs(rank > 1 ? "\n" : "", stdout);
    print_wrapped(number, heading->str);
    print_wrapped(INDENT, advice->evidence);
    print_savings(advice, config);
    g_auto(GStrv) lines = g_strsplit(advice->code ? advice->code : "", "\n", 0);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = spell_printable(*line, "");
        printf("%s%s%s\n", line == lines ? "\n" : "", **line ? INDENT "    " : "", printable);
    }
    g_autofree char *option = g_strconcat("--what-if=", advice->what_if, NULL);
    g_autofree char *quoted = spell_for_shell((const char *[]){option, NULL});
    g_autofree char *printable = spell_printable(quoted, "");
    printf(INDENT "In detail: gleipnir sim %s\n", printable);
}

static void add_advice(json_t *row, const Advice *advice, const HierarchyConfig *config)
{
    set_text(row, "kind", advice->kind);
    set_text(row, "subject", advice->subject);
    set_text(row, "file", advice->file);
    set_count(row, "line", advice->line);
    set_text(row, "title", advice->title);
    set_text(row, "evidence", advice->evidence);
    g_autofree char *code =
        advice->code ? g_strchomp(g_strdelimit(g_strdup(advice->code), "\n", ' ')) : NULL;
    set_text(row, "code", code);
    set_text(row, "what_if", advice->what_if);
    json_object_set_new(row, "percent_saved", json_real(100 * advice->saved_share));
    set_count(row, "alternative_to", advice->alternative_to);
    for (unsigned i = 0; i < config->count && !config->caches[i].is_tlb; i++) {
        g_autofree char *before = g_strconcat(config->caches[i].name, "_misses", NULL);
        g_autofree char *after = g_strconcat(config->caches[i].name, "_predicted", NULL);
        set_count(row, before, advice->before[i]);
        set_count(row, after, advice->after[i]);
    }
}

static bool advise_on(Trace *trace, void *data)
{
    Advise *advise = data;
    g_autoptr(Study) study = study_new(trace, &advise->plan);
    if (!study)
        return false;
    trace_say_what_it_lacks(trace, study->owners, 0);
    json_auto_t *rows = json_array();
    for (unsigned i = 0; i < study->advice->len; i++) {
        if (advise->format == TABLE_FOR_PEOPLE) {
            print_advice(study->advice->pdata[i], i + 1, &advise->plan.config);
            continue;
        }
        json_t *row = add_row(rows);
        set_count(row, "rank", i + 1);
        add_advice(row, study->advice->pdata[i], &advise->plan.config);
    }
    table_print_rows(advise->format, rows, true);
    if (!study->advice->len && advise->format == TABLE_FOR_PEOPLE)
        print_wrapped("", study->no_advice);
    else if (!study->advice->len)
        say("%s", study->no_advice);
    return true;
}

static int run_advise(const Arguments *arguments)
{
    if (g_strv_length(arguments->paths) > 1)
        fail_usage("give one trace");
    return traces_visit(arguments, study_flags(), advise_on,
                        &(Advise){study_plan(), table_format()});
}

const Command advise_command = {
    .name = "advise",
    .summary = "Say what to change in the program, and how many misses that would save",
    .operands = TRACE_OPERANDS,
    .details = TRACE_DETAILS,
    .options = {table_options, cache_options, schedule_options, cpi_options},
    .run = run_advise,
};
