/* gleipnir bias: says how much of a miss count is due to where the data happened to lie. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/placement/suspects.h"
#include "cli/cache_options.h"
#include "cli/placing.h"
#include "cli/schedule_options.h"
#include "cli/spelling.h"
#include "cli/table.h"

enum {
    /* A difference counts from this share of the misses, and this number of them. */
    NOTABLE_SHARE = 100,
    NOTABLE_MISSES = 16,
    WIDE_SHARE = 20,
    MINOR_SHARE = 16 /* of the greatest effect, below which an object is left out of a recipe */
};

typedef struct {
    PlacingPlan plan;
    TableFormat format;
} Bias;

typedef struct {
    const Placing *placing;
    const char *level;
    uint64_t totals[MAX_PLACEMENTS + 1];
    Spread spread;
    unsigned best, worst; /* placements */
    GPtrArray *suspects;  /* empty if the placement hardly matters */
} Outcome;

static bool is_notable(uint64_t fewer, uint64_t more)
{
    return more >= fewer + MAX(fewer / NOTABLE_SHARE, NOTABLE_MISSES);
}

/* A narrow spread is worth only half the search. */
static unsigned effort_for(const Outcome *outcome)
{
    const Spread *spread = &outcome->spread;
    unsigned count = outcome->placing->plan->count;
    bool is_wide = spread->greatest - spread->least >= spread->least / WIDE_SHARE;
    return is_wide ? count : MAX(count / 2, MIN_PLACEMENTS);
}

/* The move to tell of: for the stack an exact one, unless another is notably better. */
static Move chosen_move(const Suspect *suspect)
{
    return suspect->pieces || is_notable(suspect->best.misses, suspect->best_exact.misses)
               ? suspect->best
               : suspect->best_exact;
}

static char *spell_position(const Placer *placer, uint64_t start)
{
    uint64_t period = MAX(placer->way_bytes, placer->line);
    return g_strdup_printf("%" PRIu64 " bytes past a multiple of %" PRIu64, start % period, period);
}

static char *spell_move(const Placer *placer, const Suspect *suspect, uint64_t bytes)
{
    if (!bytes)
        return g_strdup("as recorded");
    if (!suspect->pieces)
        return g_strdup_printf("--stack-offset=%" PRIu64, bytes);
    if (suspect->pieces->len > 1)
        return g_strdup_printf("pad each of its blocks by %" PRIu64 " bytes", bytes);
    if (bytes < placer->line && (suspect->start + bytes) % placer->line == 0)
        return g_strdup_printf("align it to %u bytes", placer->line);
    g_autofree char *position = spell_position(placer, suspect->start + bytes);
    return g_strdup_printf("pad by %" PRIu64 " bytes, to %s", bytes, position);
}

static json_t *suspects_table(const Outcome *outcome)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < outcome->suspects->len; i++) {
        const Suspect *suspect = outcome->suspects->pdata[i];
        Move move = chosen_move(suspect);
        g_autofree char *name =
            g_strconcat(suspect->name, suspect->has_company ? " and its neighbours" : "", NULL);
        g_autofree char *how = spell_move(&outcome->placing->placer, suspect, move.bytes);
        json_t *row = add_row(rows);
        set_text(row, "moved", name);
        set_text(row, "source", suspect->source);
        set_count(row, "effect", suspect_effect(suspect));
        set_count(row, "greatest", suspect->worst.misses);
        set_count(row, "least", move.misses);
        set_text(row, "how", how);
    }
    return rows;
}

/* One move is easier to make than a whole placement, so it wins unless that is notably better. */
static json_t *best_placement(const Outcome *outcome)
{
    const Placer *placer = &outcome->placing->placer;
    const uint64_t *shifts = outcome->placing->placements->pdata[outcome->best];
    const Suspect *single = NULL;
    Move move = {0, outcome->spread.recorded};
    for (unsigned i = 0; i < outcome->suspects->len; i++) {
        const Suspect *suspect = outcome->suspects->pdata[i];
        if (chosen_move(suspect).misses < move.misses)
            move = chosen_move(single = suspect);
    }
    bool helps = is_notable(move.misses, outcome->spread.recorded);
    bool is_whole =
        is_notable(outcome->spread.least, helps ? move.misses : outcome->spread.recorded);
    json_t *best = json_object(), *steps = json_array();
    set_count(best, "misses", is_whole ? outcome->spread.least : move.misses);
    json_object_set_new(best, "moves_everything", json_boolean(is_whole));
    json_object_set_new(best, "steps", steps);
    for (unsigned i = 0; i < outcome->suspects->len; i++) {
        const Suspect *suspect = outcome->suspects->pdata[i];
        g_autofree char *how = NULL;
        if (is_whole &&
            suspect_effect(suspect) * MINOR_SHARE < suspect_effect(outcome->suspects->pdata[0]))
            break;
        if (is_whole && suspect->pieces) {
            uint64_t shift = shifts[g_array_index(suspect->pieces, uint32_t, 0)];
            g_autofree char *position = spell_position(placer, suspect->start + shift);
            how = g_strconcat("align and pad it to start ", position,
                              suspect->pieces->len > 1 ? ", and pad its other blocks unevenly" : "",
                              NULL);
        } else if (is_whole || suspect == single) {
            how = spell_move(placer, suspect, is_whole ? -shifts[STACK_PIECE] : move.bytes);
        } else {
            continue;
        }
        json_t *step = add_row(steps);
        set_text(step, "moved", suspect->name);
        set_text(step, "how", how);
    }
    return best;
}

/* With nothing else moved. */
static Move best_stack(const Outcome *outcome)
{
    for (unsigned i = 0; i < outcome->suspects->len; i++)
        if (!((const Suspect *)outcome->suspects->pdata[i])->pieces)
            return chosen_move(outcome->suspects->pdata[i]);
    return (Move){0, outcome->spread.recorded};
}

static bool is_exact(const Outcome *outcome, Move stack)
{
    return stack.bytes % outcome->placing->pieces->exact_stack_step == 0;
}

static void print_count(const char *name, uint64_t count, const Outcome *outcome)
{
    g_autofree char *text = spell_grouped(count);
    printf("%-12s %15s", name, text);
    double recorded = (double)outcome->spread.recorded;
    if (count != outcome->spread.recorded && recorded > 0)
        printf("  %+.1f%%", 100 * ((double)count / recorded - 1));
}

static void print_spread(const Outcome *outcome)
{
    const Spread *spread = &outcome->spread;
    g_autofree char *low = spell_grouped(spread->median_low);
    g_autofree char *high = spell_grouped(spread->median_high);
    print_count("as recorded", spread->recorded, outcome);
    print_count("\nleast       ", spread->least, outcome);
    print_count("\nmedian      ", spread->median, outcome);
    printf("  (95%% confidence: %s to %s)", low, high);
    print_count("\ngreatest    ", spread->greatest, outcome);
    puts("\n");
}

static void print_best(const Outcome *outcome)
{
    json_auto_t *best = best_placement(outcome);
    json_t *steps = json_object_get(best, "steps");
    uint64_t misses = json_integer_value(json_object_get(best, "misses"));
    if (!is_notable(misses, outcome->spread.recorded)) {
        puts("\nNo placement was notably better than the recorded one.");
        return;
    }
    g_autofree char *text = spell_grouped(misses);
    printf("\nThe best placement has %s misses. %s\n", text,
           json_is_true(json_object_get(best, "moves_everything"))
               ? "It moves everything, and these matter most:"
               : "It takes one move:");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        printf("  %s: %s\n", json_string_value(json_object_get(step, "moved")),
               json_string_value(json_object_get(step, "how")));
    }
}

static void print_for_people(const Outcome *outcome, const Trace *trace)
{
    g_autofree char *name = spell_printable(trace->name, "");
    printf("%s: %s misses under %u placements of the stack, heap and globals\n\n", name,
           outcome->level, outcome->placing->plan->count);
    print_spread(outcome);
    if (!outcome->suspects->len) {
        puts("The placement hardly matters: no object is worth moving.");
        return;
    }
    puts("Moving one object at a time:");
    json_auto_t *rows = suspects_table(outcome);
    table_print_rows(TABLE_FOR_PEOPLE, rows, true);
    if (outcome->suspects->len > effort_for(outcome) / PLACEMENTS_PER_SUSPECT)
        puts("More --placements would also try more variables.");
    print_best(outcome);
    Move stack = best_stack(outcome);
    g_autofree char *misses = spell_grouped(stack.misses);
    if (stack.bytes)
        printf("With only --stack-offset=%" PRIu64 " added, and the same environment, a run "
               "will have %s%s misses.\n",
               stack.bytes, is_exact(outcome, stack) ? "" : "about ", misses);
}

static void print_for_programs(const Outcome *outcome, const Trace *trace, TableFormat format)
{
    const Spread *spread = &outcome->spread;
    Move stack = best_stack(outcome);
    json_auto_t *facts = json_object();
    set_text(facts, "trace", trace->name);
    set_text(facts, "level", outcome->level);
    set_count(facts, "recorded", spread->recorded);
    set_count(facts, "least", spread->least);
    set_count(facts, "median", spread->median);
    set_count(facts, "median_low", spread->median_low);
    set_count(facts, "median_high", spread->median_high);
    set_count(facts, "greatest", spread->greatest);
    set_count(facts, "stack_offset", stack.bytes);
    set_count(facts, "misses_at_stack_offset", stack.misses);
    json_object_set_new(facts, "is_exact", json_boolean(is_exact(outcome, stack)));
    json_object_set_new(facts, "objects", suspects_table(outcome));
    json_object_set_new(facts, "best", best_placement(outcome));
    json_t *totals = json_array();
    for (unsigned i = 1; i < outcome->placing->placements->len; i++)
        json_array_append_new(totals, json_integer((json_int_t)outcome->totals[i]));
    json_object_set_new(facts, "placements", totals);
    table_print_facts(format, facts, true);
}

static bool try_suspects(Outcome *outcome, Placing *placing, const Trace *trace)
{
    if (!is_notable(outcome->spread.least, outcome->spread.greatest)) {
        outcome->suspects = g_ptr_array_new();
        return true;
    }
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(g_free);
    outcome->suspects = suspects_choose(&placing->placer, stream_owners(placing->replayed.stream),
                                        placing->replayed.replays, placing->placements,
                                        outcome->worst, effort_for(outcome), trials);
    replayed_deinit(&placing->replayed);
    g_auto(Replayed) tried = {0};
    if (!placing_replay(placing, trace, trials, &tried))
        return false;
    suspects_judge(outcome->suspects, placing->pieces, tried.replays, outcome->spread.recorded,
                   outcome->spread.greatest);
    return true;
}

static bool find_bias(Trace *trace, void *data)
{
    const Bias *bias = data;
    const PlacingPlan *plan = &bias->plan;
    if (!reader_source(trace->reader)->has_typed_variables) {
        say("%s does not say where its objects start; bias needs a trace from 'gleipnir record'",
            trace->name);
        return false;
    }
    g_autoptr(Placing) placing = placing_new(trace, plan, NULL);
    trace_say_what_it_lacks(trace, stream_owners(placing->first), 0);
    if (!stream_owners(placing->first)->count ||
        !placing_replay(placing, trace, placing->placements, &placing->replayed))
        return false;
    Outcome outcome = {.placing = placing, .level = plan->config.caches[plan->cache].name};
    for (unsigned i = 0; i <= plan->count; i++) {
        outcome.totals[i] = replays_total(placing->replayed.replays, i);
        if (outcome.totals[i] < outcome.totals[outcome.best])
            outcome.best = i;
        if (outcome.totals[i] > outcome.totals[outcome.worst])
            outcome.worst = i;
    }
    outcome.spread = spread_of(outcome.totals, plan->count);
    bool is_done = try_suspects(&outcome, placing, trace);
    if (is_done && bias->format == TABLE_FOR_PEOPLE)
        print_for_people(&outcome, trace);
    else if (is_done)
        print_for_programs(&outcome, trace, bias->format);
    g_ptr_array_unref(outcome.suspects);
    return is_done;
}

static int run_bias(const Arguments *arguments)
{
    if (g_strv_length(arguments->paths) > 1)
        fail_usage("give one trace; 'gleipnir diff' compares two");
    Bias bias = {placing_plan(), table_format()};
    return traces_visit(arguments, placing_flags(&bias.plan, false), find_bias, &bias);
}

const Command bias_command = {
    .name = "bias",
    .summary = "Say how much the misses depend on where the stack, heap and globals lie",
    .operands = "TRACE | -- PROGRAM [ARGUMENT...]",
    .details = TRACE_DETAILS,
    .options = {placing_options, table_options, cache_options, schedule_options},
    .run = run_bias,
};
